"""Method ``a-cnn-lstm``: a network that turns windows of satellite rain into gauge rain, and then needs no gauge."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from math import ceil

import numpy as np
import pandas as pd
import torch
from numpy.lib.stride_tricks import sliding_window_view

from suite.precip.corrector import Corrector, Predictors, State, check_enough_days
from suite.precip.gauges import Gauges
from suite.precip.grid import Cube
from suite.precip.methods.a_cnn_lstm import AttentionCnnLstm
from suite.precip.methods.dry_days import cut_dry_days, fit_dry_day_cut
from suite.precip.methods.training import RUN_DAYS, estimate_runs, train
from suite.precip.settings import NetworkSettings

CHECKED_SHARE = 6
"""One run of days in this many, at all stations alike, is kept out of fitting to decide when to stop."""

MOST_CHECKED_RUNS = 600
MOST_CALIBRATED_RUNS = 4000
SEQUENCES_PER_BATCH = 1024
DAYS_PER_ENCODING = 8
WINDOW_COST_IN_CELLS = 15
ELEVATION_SCALE_M = 1000.0
"""Fixed, since standardised elevation on a plain would only serve to recognise the stations."""


class Network(Corrector):
    """The A-CNN-LSTM with its input scaling, volume factor and dry-day cut."""

    @classmethod
    def learn(cls, settings: NetworkSettings, gauges: Gauges, predictors: Predictors, seed: int) -> State:
        targets = np.where(predictors.cover(gauges.days, gauges.points), gauges.readings, np.nan)
        check_enough_days(targets, "Gauges and products share")
        scale_mm = max(float(np.nanstd(targets)), 1.0)
        state = {"scaling": _fit_scaling(predictors, gauges.days, gauges.points, np.isfinite(targets))}

        # A sample is a run of days at one station. Runs without any reading are dropped.
        runs = np.pad(targets, ((0, -len(targets) % RUN_DAYS), (0, 0)), constant_values=np.nan)
        runs = runs.reshape(-1, RUN_DAYS, targets.shape[1]).transpose(0, 2, 1)
        blocks, stations = np.nonzero(np.isfinite(runs).any(axis=2))
        observed_mm = runs[blocks, stations]
        rows, columns = _window_corners(predictors, gauges.points[stations], settings.window)
        steps = np.arange(-settings.days_before, RUN_DAYS + settings.days_after)

        def run_windows(chosen: np.ndarray) -> torch.Tensor:
            picks = blocks[chosen, None] * RUN_DAYS + steps, rows[chosen, None], columns[chosen, None]
            return _channels(predictors, state["scaling"], gauges.days[0], picks, (settings.window,) * 2)

        random = np.random.default_rng(seed)
        checked = np.unique(blocks, return_inverse=True)[1] % CHECKED_SHARE == 1
        fitting, checking = np.flatnonzero(~checked), random.permutation(np.flatnonzero(checked))[:MOST_CHECKED_RUNS]
        sample = random.permutation(len(blocks))[:MOST_CALIBRATED_RUNS]
        with _one_thread():
            observed = torch.from_numpy(observed_mm / scale_mm).float()
            network = _layers(settings, len(state["scaling"]))
            network = train(network, run_windows, observed, fitting, checking, scale_mm, settings, seed)
            estimated = np.maximum(estimate_runs(network, run_windows, sample).numpy().astype(float), 0)

        # The MAE term pulls towards the median, which is dry: give the gauges' volume back.
        known = np.isfinite(observed_mm[sample])
        estimated, gauge_mm = estimated[known], observed_mm[sample][known]
        state["output_mm"] = np.array(gauge_mm.sum() / estimated.sum() if estimated.any() else 0.0)
        state["cut"] = fit_dry_day_cut(estimated * state["output_mm"], gauge_mm, settings.wet_day_ratio)
        return state | {f"layers.{name}": weights.numpy() for name, weights in network.state_dict().items()}

    @cached_property
    def network(self) -> AttentionCnnLstm:
        network = _layers(self.settings, len(self.state["scaling"]))
        network.load_state_dict({name: torch.tensor(self.state[f"layers.{name}"]) for name in network.state_dict()})
        return network

    def predict(self, gauges: Gauges, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray) -> np.ndarray:
        covered = predictors.cover(days, points)
        wanted = covered.any(axis=0)
        estimated = np.zeros(covered.shape)
        if wanted.any():
            with _one_thread(), torch.no_grad():
                batches = self._encode(predictors, days, points[wanted]).split(ceil(SEQUENCES_PER_BATCH / len(days)))
                estimated[:, wanted] = torch.cat([self.network.read(batch) for batch in batches]).numpy().T
        return np.where(covered, cut_dry_days(estimated * self.state["output_mm"], self.state["cut"]), np.nan)

    def _encode(self, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray) -> torch.Tensor:
        """Return features (place, day, 32): window by window for scattered places, by whole maps for dense ones."""
        window, channels = self.settings.window, partial(_channels, predictors, self.state["scaling"], days[0])
        steps = np.arange(-self.settings.days_before, len(days) + self.settings.days_after)
        rows, columns = _window_corners(predictors, points, window)
        around = np.ptp(rows) + window, np.ptp(columns) + window
        if len(rows) * WINDOW_COST_IN_CELLS < np.prod(around):
            windows = (channels((steps, *corner), (window, window)) for corner in zip(rows, columns, strict=True))
            return torch.stack([self.network.encode_windows(place) for place in windows])
        maps = channels((steps, rows.min(), columns.min()), around).split(DAYS_PER_ENCODING)
        features = [self.network.encode_maps(part)[:, rows - rows.min(), columns - columns.min()] for part in maps]
        return torch.cat(features).transpose(0, 1)


def _layers(settings: NetworkSettings, channels: int) -> AttentionCnnLstm:
    return AttentionCnnLstm(channels, settings.window, settings.days_before + 1 + settings.days_after)


def _daily_cubes(predictors: Predictors) -> list[Cube]:
    return [*predictors.rain, *([predictors.evaporation] if predictors.evaporation else [])]


def _fit_scaling(predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return each channel's (centre, scale), from the training station-days alone."""
    roots = [np.sqrt(cube.at(days, points)[known]) for cube in _daily_cubes(predictors)]
    scaling = [(np.nanmean(values), max(np.nanstd(values), 0.1)) for values in roots]
    if predictors.elevation is not None:
        rows, columns, _ = predictors.grid.locate(points[known.any(axis=0)])
        scaling.append((predictors.elevation[rows, columns].mean(), ELEVATION_SCALE_M))
    return np.array(scaling, np.float32)


def _channels(
    predictors: Predictors, scaling: np.ndarray, origin: pd.Timestamp, picks: tuple, shape: tuple[int, int]
) -> torch.Tensor:
    """Cut scaled inputs (..., channel, row, column) out of the predictors. Gaps take the training mean.

    ``picks`` broadcast together: days counted from ``origin``, and the first rows and columns of boxes of ``shape``.
    """
    steps, rows, columns = np.broadcast_arrays(*picks)
    layers = []
    for cube in _daily_cubes(predictors):
        days = steps + (origin - cube.days[0]).days
        recorded = np.clip(days, 0, len(cube.days) - 1)
        boxes = sliding_window_view(cube.values, (1, *shape))[recorded, rows, columns, 0]
        boxes[days != recorded] = np.nan
        layers.append(np.sqrt(boxes))
    if predictors.elevation is not None:
        layers.append(sliding_window_view(predictors.elevation, shape)[rows, columns])
    scaled = [(layer - centre) / scale for layer, (centre, scale) in zip(layers, scaling, strict=True)]
    return torch.from_numpy(np.stack(scaled, axis=-1, dtype=np.float32)).nan_to_num_().movedim(-1, -3)


def _window_corners(predictors: Predictors, points: np.ndarray, window: int) -> tuple[np.ndarray, np.ndarray]:
    rows, columns, _ = predictors.grid.locate(points)
    return rows - window // 2, columns - window // 2


@contextmanager
def _one_thread() -> Iterator[None]:
    """Folds run side by side, and sums split over threads would round differently from machine to machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
