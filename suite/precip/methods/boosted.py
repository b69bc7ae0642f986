"""Method ``xgboost``: boosted trees that turn summaries of the satellite's windows into gauge rain."""

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter

from suite.precip.corrector import Corrector, Predictors, State, training_targets
from suite.precip.gauges import Gauges
from suite.precip.grid import day_blocks, days_of
from suite.precip.methods.boosting import fit_trees, predict_trees, sample_cells
from suite.precip.methods.finishing import finish, fit_finish, volume_factor
from suite.precip.methods.windows import box_means, square
from suite.precip.settings import BoostingSettings

RIDGE = 0.05


class Boosted(Corrector):
    """The mean of the trees and a ridge regression on the same features, which is smooth where they step."""

    @classmethod
    def learn(cls, settings: BoostingSettings, gauges: Gauges, predictors: Predictors, seed: int) -> State:
        targets = training_targets(gauges, predictors)
        chosen = np.zeros(targets.shape, bool)
        chosen[sample_cells(np.isfinite(targets), seed)] = True
        features = np.concatenate(
            [
                window_features(settings, predictors, block, gauges.points)[chosen[gauges.days.get_indexer(block)]]
                for block in day_blocks(gauges.days)
            ]
        )
        observed = targets[chosen]
        state = {"trees": fit_trees(features, observed, seed)} | _fit_ridge(features, observed)
        estimated = _estimate(state, features)
        state["factor"] = volume_factor(estimated, observed)
        return state | fit_finish(estimated * state["factor"], observed, settings)

    def predict(self, gauges: Gauges, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray) -> np.ndarray:
        covered = predictors.cover(days, points)
        features = window_features(self.settings, predictors, days, points)[covered]
        estimated = np.full(covered.shape, np.nan)
        estimated[covered] = _estimate(self.state, features) * self.state["factor"]
        return finish(estimated, self.state, self.settings)


def _terms(features: np.ndarray) -> np.ndarray:
    """Return each feature and its signed root. Only a gradient can be missing where there is data, and is then 0."""
    features = np.nan_to_num(features)
    return np.hstack([features, np.copysign(np.sqrt(np.abs(features)), features)])


def _fit_ridge(features: np.ndarray, observed: np.ndarray) -> State:
    terms = _terms(features).astype(float)
    limits, means = np.array([terms.min(axis=0), terms.max(axis=0)], np.float32), terms.mean(axis=0)
    terms -= means
    products = terms.T @ terms
    slopes = np.linalg.solve(products + np.diag(RIDGE * np.diag(products) + 1.0), terms.T @ observed)
    return {"slopes": slopes, "intercept": np.array(observed.mean() - means @ slopes), "limits": limits}


def _estimate(state: State, features: np.ndarray) -> np.ndarray:
    # A slope found between the gauges' heights or depths says nothing of a peak or a storm far beyond them.
    terms = np.clip(_terms(features), *state["limits"])
    return (predict_trees(state["trees"], features) + terms @ state["slopes"] + state["intercept"]) / 2


def window_features(
    settings: BoostingSettings, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray
) -> np.ndarray:
    """Return (day, place, feature): each product's means, gradients and maximum on each day, then the predictors."""
    rows, columns, _ = predictors.grid.locate(points)
    before, after, half = settings.days_before, settings.days_after, settings.window // 2
    around = days_of((days[0] - pd.Timedelta(days=before), days[-1] + pd.Timedelta(days=after)))
    sides = sorted({1, 3, settings.window // 4 | 1, half | 1, settings.window})
    halves = [(-half, -1, -half, half), (1, half, -half, half), (-half, half, -half, -1), (-half, half, 1, half)]
    features = []
    for cube in predictors.rain:
        maps = cube.on_days(around)
        *means, south, north, west, east = box_means(maps, rows, columns, [*map(square, sides), *halves])
        peak = maximum_filter(np.nan_to_num(maps), half | 1, axes=(1, 2))[:, rows, columns]
        for summary in (*means, north - south, east - west, np.where(np.isnan(means[0]), np.nan, peak)):
            # Trees that never met a gap would send it anywhere, so the day itself stands in for a missing neighbour.
            day = summary[before : before + len(days)]
            others = (summary[step : step + len(days)] for step in range(before + 1 + after))
            features += [np.where(np.isnan(other), day, other) for other in others]
    if predictors.evaporation:
        features.append(predictors.evaporation.at(days, points))
    features += [layer[rows, columns] for layer in predictors.terrain.values()]
    return np.stack(np.broadcast_arrays(*features), axis=-1, dtype=np.float32)
