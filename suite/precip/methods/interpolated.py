"""Method ``gauges``: the day's readings, interpolated."""

from dataclasses import astuple

import numpy as np
import pandas as pd

from suite.precip.corrector import Corrector, Predictors, State
from suite.precip.gauges import Gauges
from suite.precip.methods.interpolation import Correlogram, fit_correlogram, inverse_distance, krige
from suite.precip.settings import GaugesSettings


class Interpolated(Corrector):
    """Inverse distance squared, or ordinary kriging, of the gauges that report each day."""

    reads_gauges = True

    @classmethod
    def learn(cls, settings: GaugesSettings, gauges: Gauges, predictors: Predictors, seed: int) -> State:
        if settings.interpolation != "kriging":
            return {}
        return {"correlogram": np.array(astuple(fit_correlogram(gauges.points, gauges.readings.to_numpy())))}

    def predict(self, gauges: Gauges, predictors: Predictors, days: pd.DatetimeIndex, points: np.ndarray) -> np.ndarray:
        readings = gauges.on_days(days)
        if self.settings.interpolation != "kriging":
            return inverse_distance(gauges.points, readings, points)
        return np.maximum(krige(Correlogram(*self.state["correlogram"]), gauges.points, readings[None], points)[0], 0)
