"""How much later each scenario's rain is put: its line-up with the reference's, plus the calibration's offset."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suite import precip
from suite.periods import DAY, Period
from suite.runs.layout import forcing_file
from suite.runs.reading import Run
from suite.study.plan import Timeline, calibration_scenarios, reference_scenario
from suite.tables import read_written

LEAST_LINE_UP_HOURS = 3
"""A smaller difference between two records' days is within the noise of its estimate."""
_FURTHEST_MOVE = 14 * DAY
"""A gap this near to the simulated days could be moved into them."""


def timing_hours(folder: Path, name: str, reference: str, calibration: Mapping[str, Any], period: Period) -> float:
    """Return the hours by which to move a scenario's forcing, from the facts of a calibration and its period.

    A calibration without ``offset_hours`` takes all dates as they are.
    """
    if (offset := calibration.get("offset_hours")) is None:
        return 0.0
    if name == reference:
        return offset
    means = (read_written(forcing_file(folder, each))[slice(*period)].mean(axis=1) for each in (reference, name))
    ours, theirs = means
    earlier = (precip.estimate_offset(ours.to_frame(), theirs.to_frame()) if len(theirs) else None) or 0.0
    return _closest_to_moved(ours, offset, theirs, offset - earlier) if abs(earlier) >= LEAST_LINE_UP_HOURS else offset


def _closest_to_moved(reference: pd.Series, offset: float, rain: pd.Series, about: float) -> float:
    """Return the hours, within half a day of `about`, that make rain most like the reference's as the model gets it.

    Moving by a part of a day divides each day's rain between two. Two such moves do not simply add up.
    """

    def later(series: pd.Series, hours: float) -> pd.Series:
        daily = series.asfreq("D")
        days = np.arange(len(daily))
        return pd.Series(np.interp(days - hours / 24, days, daily), daily.index)

    target, candidates = later(reference, offset), about + np.arange(-12, 13)
    return float(max(candidates, key=lambda hours: target.corr(later(rain, hours))))


def study_timing(timeline: Timeline, folder: Path, name: str, calibration: Mapping[str, Any]) -> float:
    """Return `timing_hours` for one of a study's scenarios."""
    if calibration.get("offset_hours") is None or why_not_moved(timeline, name):
        return 0.0
    study = timeline.study
    return timing_hours(folder, name, reference_scenario(study), calibration, study.named_periods["calibration"])


def stored_timing(run: Run, name: str) -> float:
    """Return `timing_hours` for a scenario of a run folder."""
    steps = run.provenance["steps"]
    if f"flow {name}" in steps:
        return steps[f"flow {name}"].get("timing_hours", 0.0)
    return timing_hours(run.folder, name, run.reference, steps["calibration"], run.periods["calibration"])


def inherited_runs(calibration: Mapping[str, Any]) -> int:
    """Return how many runs of the timing's fit a calibration went on from. A fair check makes as many more."""
    return calibration["timing_runs"] if calibration.get("continues_timing") else 0


def fits_timing(timeline: Timeline) -> bool:
    """Whether the calibration is to find the offset. SWAT-CUP's figures are reproduced on the dates as they are."""
    study, settings = timeline.study, timeline.study.calibration
    return (
        settings.timing == "auto"
        and study.discharge_day_ends is None
        and not (settings.swat_cup or settings.first_sample)
        and any(gauge.step == "daily" and gauge.calibration_weight for gauge in timeline.inputs.gauges)
        and not any(why_not_moved(timeline, name) for name in calibration_scenarios(study))
    )


def why_not_moved(timeline: Timeline, name: str) -> str | None:
    """Say why a scenario's rain cannot be moved in time, in words that follow "the project's own rain"."""
    return _why_own_rain_stays(timeline) if timeline.study.is_own_rain(name) else None


@lru_cache(maxsize=1)
def _why_own_rain_stays(timeline: Timeline) -> str | None:
    project, (first, last) = timeline.inputs.shipped_project, timeline.period
    if not project.rain_files:
        return "is all generated"
    if project.lapses_own_rain or any("__plaps" in each.lower() for each in timeline.inputs.ranges):
        return "is lapsed by PLAPS"
    rain = timeline.inputs.shipped_rain[0][first - _FURTHEST_MOVE : last + _FURTHEST_MOVE]
    if len(gaps := rain.index[rain.isna().any(axis=1)]):
        return f"has gaps that SWAT+ generates, the first on {gaps[0]:%Y-%m-%d}"
    return None
