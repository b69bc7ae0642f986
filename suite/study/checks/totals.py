"""Set a study's sources of water beside each other, so that a wrong unit shows before any training."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.periods import DAYS_A_YEAR
from suite.study.inputs.discharge import Gauge
from suite.study.plan import AreaRain, Engines, StudyInputs, Timeline
from suite.study.settings.study import FileSettings
from suite.study.statistics.depths import basin_mean, yearly_depth_mm

UNIT_FACTOR = 8.0
"""Two sources this far apart differ in their units: the least such slip is 10, and products are seldom 3 times off."""

RUNOFF_FACTOR = 4.0
"""Glaciers and gauges in dry valleys can give more runoff than rain, but not this many times as much."""

USUAL_RUNOFF_SHARE = 0.35
"""Of the rain, roughly as over all the world's land."""

LEAST_COMPARED_DAYS = 60
LEAST_COMPARED_MM = 200.0
"""Over less rain than this, a few showers that one source misses could give any ratio."""

_ESCAPE = "If the amounts are right, set 'check_totals: false'."


def scenario_sources(inputs: StudyInputs, name: str) -> Iterator[AreaRain]:
    """Yield the file or the products that a scenario brings in."""
    method = inputs.study.scenarios[name]
    if isinstance(method, FileSettings):
        rain = inputs.read_file_scenario(method)
        mean = basin_mean(rain, inputs.shipped_project) if inputs.study.swat else rain.mean(axis=1)
        yield AreaRain(f"scenario '{name}'", method.path, mean)
    elif method.product_names:
        cubes = inputs.precipitation.predictors(method, inputs.progress)[0].products
        for product, cube in zip(method.product_names, cubes, strict=True):
            known = np.isfinite(cube.values)
            sums = pd.Series(cube.values.sum(axis=(1, 2), where=known, dtype=float), cube.days)
            yield AreaRain(f"product '{product}'", inputs.study.products[product].path, sums / known.sum(axis=(1, 2)))


def check_scenario_totals(timeline: Timeline, name: str) -> None:
    """Refuse rain that is many times more or less than what the ground has."""
    if not timeline.finished_scenario(name):
        for source in scenario_sources(timeline.inputs, name):
            _compare(source, timeline.inputs.ground_rain)


def check_gauge_totals(inputs: StudyInputs) -> None:
    """Refuse gauges that have many times more or less rain than the project."""
    if inputs.study.gauges and (gauges := inputs.ground_rain):
        _compare(gauges, inputs.project_rain)


def check_runoff(engines: Engines, gauge: Gauge) -> None:
    """Refuse discharge that carries off far more water than the whole basin gets."""
    project, ground = engines.inputs.shipped_project, engines.inputs.ground_rain
    if not ground or ground.daily_mm.count() < DAYS_A_YEAR or len(gauge.flow) < LEAST_COMPARED_DAYS:
        return
    runoff, rain = yearly_depth_mm(gauge.flow.mean(), project), ground.daily_mm.mean() * DAYS_A_YEAR
    _refuse_likely_depth(gauge, runoff, rain)
    beyond_doubt = runoff > RUNOFF_FACTOR * rain
    # A dry basin's flow in cfs comes to little more than its rain, but to many times the model's flow.
    if not (0 < rain < runoff and (beyond_doubt or not gauge.entry.units)) or gauge.reach not in project.reaches:
        return
    # Only a run tells whether the project takes in a river from outside.
    simulated = hydro.collect(
        engines.open_simulator(engines.inputs.swat.engine, project).simulate(None, None, [gauge.reach])
    )
    if gauge.flow.mean() > (RUNOFF_FACTOR if beyond_doubt else UNIT_FACTOR) * simulated["flow"].mean():
        problem = (
            f"Read as m³/s, the flow comes to {runoff:,.0f} mm a year over the whole basin, and {ground.label} to "
            f"{rain:,.0f} mm."
        )
        remedy = f"State its 'units', such as l/s, cfs or m3/s. {_ESCAPE}"
        raise InputError(problem, gauge.entry.file, f"column '{gauge.column}'", remedy)


def _refuse_likely_depth(gauge: Gauge, runoff_mm: float, rain_mm: float) -> None:
    """Caravan's ``streamflow`` is in mm a day. Cut out of its file, only its size tells it from one in m³/s."""
    if gauge.column.casefold() != "streamflow" or gauge.entry.units or gauge.entry.area_km2 or runoff_mm * rain_mm <= 0:
        return
    depth_mm, usual_mm = gauge.flow.mean() * DAYS_A_YEAR, USUAL_RUNOFF_SHARE * rain_mm
    if abs(np.log(depth_mm / usual_mm)) < abs(np.log(runoff_mm / usual_mm)):
        problem = (
            f"The flow may be in mm a day, as Caravan's is. It then comes to {depth_mm:,.0f} mm a year, of "
            f"{rain_mm:,.0f} mm of rain. Read as m³/s, it comes to {runoff_mm:,.0f} mm over the whole basin."
        )
        remedy = "Set 'units' in its entry to m3/s, or to mm/d with 'area_km2'."
        raise InputError(problem, gauge.entry.file, f"column '{gauge.column}'", remedy)


def _compare(source: AreaRain, reference: AreaRain | None) -> None:
    if reference is None:
        return
    both = pd.concat([source.daily_mm, reference.daily_mm], axis=1, sort=True)
    if len(shared := both.dropna()) >= LEAST_COMPARED_DAYS:
        both = shared
    elif both.count().min() < DAYS_A_YEAR:
        return
    own, other = both.mean() * DAYS_A_YEAR
    if other > 0 and both.sum().max() >= LEAST_COMPARED_MM and max(own, other) > UNIT_FACTOR * min(own, other):
        problem = f"The rain of {source.label} comes to {own:,.4g} mm a year, and {reference.label} to {other:,.4g}."
        raise InputError(problem, source.file, None, f"One of them has other 'units' than it was read in. {_ESCAPE}")
