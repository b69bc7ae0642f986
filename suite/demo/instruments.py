"""What imperfect instruments report of the invented truth."""

import numpy as np
import pandas as pd
import xarray as xr

from suite.demo import world

# The first six stand one in each subbasin.
_STATIONS = (
    (-39.83, 30.13), (-39.84, 29.87), (-39.97, 30.02), (-40.12, 30.17), (-40.08, 29.84), (-40.27, 29.98),
    (-40.46, 30.22), (-40.42, 29.73), (-40.21, 30.37), (-39.92, 29.64), (-39.62, 30.31), (-39.57, 29.93),
)  # fmt: skip


def stations() -> pd.DataFrame:
    """Return each rain gauge's ``lon``, ``lat`` and ``elevation``, by ``id``."""
    ids = pd.Index([f"SYN{number:02}" for number in range(1, len(_STATIONS) + 1)], name="id")
    table = pd.DataFrame(_STATIONS, ids, ["lon", "lat"])
    return table.assign(elevation=_at(world.elevation(world.CELL_DEGREES), table).round())


def _at(field: xr.DataArray, places: pd.DataFrame) -> np.ndarray:
    return field.sel({axis: xr.DataArray(places[axis].to_numpy()) for axis in ("lat", "lon")}, method="nearest").data


def gauge_readings() -> pd.DataFrame:
    """Return mm a day. A gauge differs from its cell by about 15%, and those outside the basin have outages."""
    places, draws = stations(), world.random_stream("gauges")
    truth = _at(world.rain(), places)
    readings = (truth * _factor(draws.standard_normal(truth.shape), 0.15)).round(1)
    for station in range(6, len(places)):
        for start, length in zip(draws.uniform(0, len(truth), 3), draws.uniform(10, 90, 3), strict=True):
            readings[int(start) : int(start + length), station] = np.nan
    return pd.DataFrame(readings, world.DAYS, places.index.to_list())


def station_weather() -> pd.DataFrame:
    """Return a weather station's record. Cloud dims the sun and narrows the range of temperature."""
    cloud = world.cloud()
    mean, half_range = 17 + 8 * world.SUMMER + 2 * world.persistent_noise("warmth", 0.7), 7 - 4 * cloud
    solar = (23 + 7.5 * world.SUMMER) * (1 - 0.6 * cloud)
    record = {"tmax_c": mean + half_range, "tmin_c": mean - half_range, "solar_mj_m2": solar}
    return pd.DataFrame(record, world.DAYS).round(1)


def infrared_product() -> xr.DataArray:
    """Return rain as judged from cloud tops: misplaced, too frequent, weak in storms, and blind to the hills."""
    seen = 0.85 * world.storminess() + 0.53 * world.patchy_noise("cloud tops", 5)
    return 1.15 * world.rain_from(seen, threshold=0.25) ** 0.9


def microwave_product() -> xr.DataArray:
    """Return rain as sampled by passing satellites: coarse, noisy, too wet in summer, and on a day that ends later."""
    seen = 0.94 * world.storminess() + 0.34 * world.patchy_noise("overpasses", 4)
    rain = world.rain_from(seen) * _factor(world.patchy_noise("retrieval", 4), 0.4)
    rain *= (1.45 + 0.3 * world.daily(world.SUMMER)) * (1 + 0.0002 * world.elevation(world.CELL_DEGREES))
    rain = _coarser(0.75 * rain + 0.25 * rain.shift(time=-1, fill_value=0))
    return rain.where(rain >= 0.5, 0)


def evaporation() -> xr.DataArray:
    """Return a reanalysis' evaporation [mm a day], which falls with cloud and height."""
    demand = world.daily((3.2 + 1.8 * world.SUMMER) * (1 - 0.5 * world.cloud()))
    cooling = 1 - 0.0002 * world.elevation(world.CELL_DEGREES)
    return _coarser(demand * cooling * _factor(world.patchy_noise("reanalysis", 5), 0.1))


def gauged_flow(true_flow: pd.Series, name: str) -> pd.Series:
    """Return m³/s as a rating curve gives it: off by about 8% for days on end, and with six weeks lost."""
    flow = (true_flow * _factor(world.persistent_noise(name, 0.8), 0.08)).round(2)
    lost = int(world.random_stream(f"outage {name}").uniform(400, len(flow) - 42))
    flow.iloc[lost : lost + 42] = np.nan
    return flow


def _factor(noise: np.ndarray | xr.DataArray, spread: float) -> np.ndarray:
    """Turn standard normal noise into a factor whose mean is 1."""
    return np.exp(spread * noise - spread**2 / 2)


def _coarser(field: xr.DataArray) -> xr.DataArray:
    return field.coarsen(lat=2, lon=2).reduce(np.mean)
