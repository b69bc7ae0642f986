"""A simulate function and observations to parameters, bands and sensitivities. It knows nothing of SWAT.

    result = sufi2(simulate, [Observation(reach=3, flow=observed[first:last])], {"r__CN2.mgt": (-0.2, 0.2)},
                   runs=500, iterations=4, objective="nse", seed=1)

``simulate(sets)`` gets a DataFrame with one row a run and one column a parameter. It returns an iterator of
DataArrays (set, time, reach), in any order, whose ``set`` labels are the frame's index. A failed run is NaN.

Pass only the observations that may choose parameters: those of the calibration period, at calibration gauges. The band
and the best flow cover every day and reach that ``simulate`` returns, so `band_factors` scores any other period or
gauge afterwards:

    at_reach = result.band.sel(reach=3).to_pandas()
    band_factors(at_reach["lower"], at_reach["upper"], observed[validation_first:validation_last])

`Calibration` lists what comes back, and `OBJECTIVES` holds the objectives by name.
"""

from suite.calibration.band import band_factors
from suite.calibration.objectives import OBJECTIVES, Observation
from suite.calibration.search import Calibration, Simulate, sufi2
from suite.calibration.sensitivity import t_statistics

__all__ = ["OBJECTIVES", "Calibration", "Observation", "Simulate", "band_factors", "sufi2", "t_statistics"]
