"""The ranges that a study calibrates, and the stages in which it does so."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from suite import hydro
from suite.errors import InputError
from suite.runs.layout import CALIBRATION
from suite.study.inputs.given_values import read_values
from suite.study.settings.calibration import CalibrationSettings
from suite.tables import read_table, to_numbers

Ranges = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Stage:
    """One search: its parameters, the gauged reaches that choose them, and what its progress bar adds."""

    ranges: Ranges
    reaches: Collection[int]
    title: str = ""


def basin_ranges(settings: CalibrationSettings, project: hydro.Project) -> Ranges:
    """Return the parameters to calibrate, after those that ``values`` beside them fixes."""
    earlier = last_ranges(settings.continue_from) if settings.continue_from else {}
    if not (stated := earlier | (settings.parameters or {})):
        return dict(project.default_ranges())
    given = read_values(settings.values).items() if settings.values else ()
    fixed = {str(name): (value, value) for name, value in given if name not in stated}
    return {hydro.spelt_out(project, name): ends for name, ends in (fixed | stated).items()}


def earlier_table(folder: Path, name: str) -> Path:
    """Return where a table lies in a run folder, or in a copy of its ``calibration`` folder."""
    file = (folder / CALIBRATION if (folder / CALIBRATION).is_dir() else folder) / f"{name}.csv"
    if not file.is_file():
        remedy = "Give 'continue_from' a run folder that has a calibration, or a copy of its calibration folder."
        raise InputError(f"There is no {name}.csv here.", folder, None, remedy)
    return file


def last_ranges(folder: Path) -> Ranges:
    """Return the ranges of an earlier calibration's last iteration. The user may have edited them."""
    file = earlier_table(folder, "ranges")
    table = read_table(file, ["iteration", "parameter", "low", "high"])
    numbers = to_numbers(table, ["iteration", "low", "high"], file, missing_codes=()).set_axis(table["parameter"])
    last = numbers[numbers["iteration"] == numbers["iteration"].max()]
    if len(wrong := last.index[~(last["low"] <= last["high"])]):
        raise InputError(f"The range of {wrong[0]} is not from low to high.", file, None, "Correct it.")
    return {str(name): (float(row["low"]), float(row["high"])) for name, row in last.iterrows()}


def nested_stages(
    ranges: Mapping[str, tuple[float, float]], reaches: Sequence[int], project: hydro.Project
) -> list[Stage]:
    """Give each gauge, from upstream down, its own copy of the parameters for the subbasins that it adds.

    The last also takes the subbasins that no gauge sees. What holds for the whole basin is left to the first.
    """
    above, left = {reach: set(project.subbasins_above(reach)) for reach in reaches}, set(project.subbasins.index)
    regional = [name for name, (low, high) in ranges.items() if low < high and _narrowed(project, name, left)]
    waiting, stages = {name: ends for name, ends in ranges.items() if name not in regional}, []
    order = sorted(above, key=lambda reach: len(above[reach]))
    for reach in order:
        region = set(left) if reach == order[-1] else above[reach] & left
        waiting |= {own: ranges[name] for name in regional if (own := _narrowed(project, name, region))}
        left -= region
        if any(low < high for low, high in waiting.values()):
            alike = [other for other in above if above[other] == above[reach]]
            stages.append(Stage(waiting, alike, f", reach {reach}"))
            waiting = {}
    return stages


def _narrowed(project: hydro.Project, name: str, subbasins: Collection[int]) -> str | None:
    """Return a name for some subbasins alone, unless it selects nothing there or cannot be selected by subbasin."""
    if own := hydro.within_subbasins(name, subbasins):
        try:
            project.check_names([own])
        except InputError:
            return None
    return own
