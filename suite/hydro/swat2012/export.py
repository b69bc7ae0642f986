"""Write a copy of a project with another forcing, other parameter values or another period."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.hydro.core.folder import ENCODING
from suite.hydro.core.forcing import check_forcing
from suite.hydro.equations.atmosphere import scaled_rain
from suite.hydro.swat2012 import operation_values
from suite.hydro.swat2012.parameters import (
    NO_THICKNESS,
    OPERATIONS,
    Edit,
    apply_edits,
    check_parameters,
    misread_layers,
)
from suite.hydro.swat2012.project import MEASURED, Swat2012Data, forcing_elevations, hru_file
from suite.hydro.swat2012.txtinout import series, sub_daily
from suite.hydro.swat2012.txtinout.databases import write_plant_value
from suite.hydro.swat2012.txtinout.dated import LAND_USE, with_date
from suite.hydro.swat2012.txtinout.inputs import MAY_BE_ABSENT, numbered_lines, write_value
from suite.hydro.swat2012.txtinout.layout import LAYOUTS
from suite.hydro.swat2012.txtinout.network import Code

# Results of an earlier run would pass for the copy's own.
_OUTPUTS = re.compile(
    r"output[2b]?\..*|.*\.out|input\.std|fin\.fin|chan\.deg|swat\.qst|(watout|hru|rch|rsv|sub)\.dat|fort\.\d+", re.I
)
_LETTERS = {"pcp": "R", "tmp": "T"}
_OVERWRITE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Copy:
    """The files that differ from the project's, as lines. A copy made ``over`` another holds only its own changes."""

    def __init__(self, project: Swat2012Data, over: "Copy | None" = None) -> None:
        self.project, self.over = project, over
        self.lines = {} if over else {file: list(lines) for file, lines in project.rewritten.items()}
        self.rain_files: list[series.WeatherFile] = []  # those of a forcing
        self._shipped: dict[str, list[str]] = {}
        spelt = (project.inputs["cio"].one("ATMOFILE"), *project.inputs["sno"].files)
        spelt += tuple(update.file for update in project.dated_changes.get(LAND_USE, ()))
        self._spelt: dict[str, str] = {name.lower(): name for name in spelt}

    def as_named(self, file: str) -> str:
        """SWAT lower-cases every name before it opens the file, except those of deposition, snow and land use."""
        return self._spelt.get(file.lower(), file.lower())

    def put(self, kind: str, position: int, name: str, value: Any) -> None:
        """Change one input, unless it already has this value."""
        if not np.array_equal(value, self.project.inputs[kind][name][position]):
            self.write(kind, position, name, value)

    def write(self, kind: str, position: int, name: str, value: Any) -> None:
        try:
            write_value(self.opened(kind, position), LAYOUTS[kind], name, value)
        except InputError as error:
            raise self.project.fault(kind, position, error.problem, "Choose a smaller change.", name) from None

    def name_files(self, name: str, files: Sequence[str]) -> None:
        """Write one of file.cio's lists of files, which have six names a line."""
        for row, line in enumerate(LAYOUTS["cio"].fields[name].lines):
            self.opened("cio", 0)[line - 1] = "".join(file.ljust(13) for file in files[6 * row : 6 * row + 6]).rstrip()

    def opened(self, kind: str, position: int) -> list[str]:
        file = self.project.inputs[kind].files[position].lower()
        if file not in self.lines:
            self.lines[file] = list((self.over or self).current(file, kind))
        return self.lines[file]

    def current(self, file: str, kind: str) -> list[str]:
        """Return a file's lines as they stand, without marking it as changed."""
        if file not in self.lines and file not in self._shipped:
            absent = kind in MAY_BE_ABSENT and file and not self.project.files.find(file)
            lines = [] if absent else self.project.files.lines(file)
            self._shipped[file] = numbered_lines(lines, LAYOUTS[kind])[0] if kind in LAYOUTS else lines
        return self.lines[file] if file in self.lines else self._shipped[file]


def export_project(
    project: Swat2012Data, folder: Path, forcing: pd.DataFrame | None, values: Mapping[str, float]
) -> None:
    """See `Project.export`."""
    copy = copy_with(project, forcing)
    change_parameters(copy, check_parameters(project, values), pd.DataFrame([values]))
    write_copy(copy, folder, keep_rain=forcing is None)


def copy_with(project: Swat2012Data, forcing: pd.DataFrame | None) -> Copy:
    """Return the changes that every copy needs: its period, its rain, and the values that SWAT would leave unset."""
    copy = Copy(project)
    _change_period(copy)
    _complete_hru_files(copy)
    if forcing is not None:
        require_daily_rain(project)
        _change_rain(copy, check_forcing(forcing, project))
    return copy


def require_daily_rain(project: Swat2012Data) -> None:
    """Refuse a project whose rain files have several rows a day."""
    if project.inputs["bsn"].one("IEVENT") > 0:
        problem = "The project runs on sub-daily rain, and swatsuite's scenarios are daily."
        raise project.fault("bsn", 0, problem, "Set IEVENT to 0, and give the project daily rain.", "IEVENT")


def _complete_hru_files(copy: Copy) -> None:
    """Where a .hru file ends before CDN and SDNCO, SWAT takes whatever its memory held. A 0 means the basin's value."""
    if copy.project.behaviours.nutrient_rates_from_basin_only:
        return
    (line,) = LAYOUTS["hru"].fields["SDNCO"].lines
    for hru, file in enumerate(copy.project.inputs["hru"].files):
        if len(copy.current(file.lower(), "hru")) < line:
            copy.write("hru", hru, "SDNCO", 0)


def _change_period(copy: Copy) -> None:
    project = copy.project
    first, last = project.period
    years = last.year - first.year + 1
    for name, value in {"NBYR": years, "IYR": first.year, "IDAF": first.day_of_year, "IDAL": last.day_of_year}.items():
        copy.put("cio", 0, name, value)
    # SWAT prints nothing in the years that it skips, and holds monthly deposition at its first month.
    if project.warm_up_years >= years or project.inputs["bsn"].one("IATMODEP") == 1:
        copy.put("cio", 0, "NYSKIP", 0)
    # SWAT takes a file without dates to start with the run.
    for file in (file for files in project.weather.values() for file in files if not file.dated):
        if start := file.rows(project.days).start:
            copy.lines[file.path.name.lower()] = file.lines[: file.form.header] + file.lines[file.form.header + start :]
    for record in project.records.values():
        if (start := record.rows_before(first)) and not record.dated:
            record.read(project.days)
            header = series.RECORD_FORMATS[record.step][0]
            copy.lines[record.path.name.lower()] = record.lines[:header] + record.lines[header + start :]
    for name, changes in project.dated_changes.items():
        for change, own in zip(changes, project.own_dated_changes[name], strict=True):
            if change != own:
                text = copy.lines.setdefault(name.lower(), list(project.files.lines(name)))
                text[change.line - 1] = with_date(text[change.line - 1], change)
    if first.year != project.inputs["cio"].one("IYR"):
        fixed_part = LAYOUTS["mgt"].required
        for hru, (name, lines) in enumerate(zip(project.inputs["mgt"].files, project.schedule_lines, strict=True)):
            if tuple(copy.current(name.lower(), "mgt")[fixed_part:]) != lines:
                copy.opened("mgt", hru)[fixed_part:] = lines


def change_parameters(copy: Copy, edits: Sequence[Edit], one_set: pd.DataFrame) -> None:
    """Write the inputs that a set changes, and no others."""
    project = copy.project
    changes = apply_edits(project, edits, one_set)
    if ("sol", "SOL_Z") in changes and misread_layers(project, changes["sol", "SOL_Z"][..., 0]).any():
        raise InputError(f"{NO_THICKNESS}.", remedy="Change all the layers by the same share, with r__SOL_Z().sol.")
    if scales := [(edit, changes.pop((edit.file, edit.name))[:, 0]) for edit in edits if edit.file == "pcp"]:
        scale_rain(copy, scales)
    for (kind, name), applied in changes.items():
        if kind == OPERATIONS:
            _change_operations(copy, name, applied[:, 0])
            continue
        if kind == "ops":
            _change_practices(copy, name, applied[:, 0])
            continue
        inputs, values = project.inputs[kind], applied[..., 0]
        if kind == "plant":
            for position in _differing(values, inputs[name]):
                write_plant_value(copy.opened(kind, position), list(project.plants)[position], name, values[position])
            continue
        lines = LAYOUTS[kind].fields[name].lines
        owners: dict[str, int] = {}
        owner = [owners.setdefault(file.lower(), position) for position, file in enumerate(inputs.files)]
        if shared := _differing(values, values[owner]):
            problem = "Several places share this file, and the parameters give them different values."
            raise project.fault(kind, shared[0], problem, "Give each its own file.", name)
        # Most files repeat the same few lines and values, so each line is formatted once.
        formatted: dict[tuple[bytes, str], str] = {}
        for position in _differing(values, inputs[name]):
            text = copy.opened(kind, position)
            if len(lines) > 1 or len(text) < lines[0]:
                copy.write(kind, position, name, values[position])
            elif (key := (values[position].tobytes(), text[lines[0] - 1])) in formatted:
                text[lines[0] - 1] = formatted[key]
            else:
                copy.write(kind, position, name, values[position])
                formatted[key] = text[lines[0] - 1]


def _change_operations(copy: Copy, column: str, values: np.ndarray) -> None:
    table, files = copy.project.operations, copy.project.inputs["mgt"].files
    if len(set(map(str.lower, files))) < len(files):
        raise InputError(
            "Several HRUs share a .mgt file, so an operation cannot be changed.", remedy="Give each its own."
        )
    hrus, lines = table["hru"].to_numpy(), table["line"].to_numpy() + LAYOUTS["mgt"].required
    for row in _differing(values, table[column].to_numpy(float)):
        text = copy.opened("mgt", hrus[row])
        text[lines[row]] = operation_values.write_value(text[lines[row]], OPERATIONS, column, values[row])


def _change_practices(copy: Copy, column: str, values: np.ndarray) -> None:
    project, given = copy.project, dict[tuple[str, int], float]()
    for (hru, practice), value in zip(project.all_practices, values, strict=True):
        file, row = hru_file(project.hru_lines[hru], "ops").lower(), practice.line - 1
        if given.setdefault((file, row), value) != value:
            problem = "Several HRUs share this file, and the parameters give them different values."
            raise project.files.fault(file, practice.line, problem, "Give each its own file.")
        if value != practice.values[int(column.removeprefix("mgt"))]:
            text = copy.lines.setdefault(file, list((copy.over or copy).current(file, "ops")))
            text[row] = operation_values.write_value(text[row], "ops", column, value)


def scale_rain(copy: Copy, scales: list[tuple[Edit, np.ndarray]]) -> None:
    """Rewrite the rain of the simulated days. Gaps stay gaps."""
    project, base = copy.project, copy.over or copy
    stamps = np.asarray(project.days.year * 1000 + project.days.day_of_year)
    first_gauge = 1
    gauge_of = np.arange(1, len(project.subbasins) + 1) if base.rain_files else project.inputs["sub"]["IRGAGE"]
    for file in base.rain_files or project.weather.get("rain", ()):
        steps = project.steps_a_day
        rain = sub_daily.read_steps(file, project.days, steps) if steps else file.read(project.days)[:, 0]
        for edit, factors in scales:
            days = (edit.days[0] <= stamps) & (stamps <= edit.days[1])
            for gauge, factor in dict(
                zip(gauge_of[edit.selected] - first_gauge, factors[edit.selected], strict=True)
            ).items():
                if 0 <= gauge < file.gauges:
                    rain[gauge, days] = scaled_rain(rain[gauge, days], factor, 100 if steps else 10)
        rain = np.nan_to_num(rain, nan=-99.0)
        rows = (
            sub_daily.step_rows(project.days, rain)
            if steps
            else series.weather_rows(project.days, rain.T[..., None], series.RAIN)
        )
        copy.lines[file.path.name.lower()] = file.lines[: file.form.header] + rows
        first_gauge += file.gauges


def _differing(first: np.ndarray, second: np.ndarray) -> list[int]:
    same = (first == second) | (np.isnan(first) & np.isnan(second))
    return np.flatnonzero(~same.reshape(len(first), -1).all(axis=1)).tolist()


def _change_rain(copy: Copy, forcing: pd.DataFrame) -> None:
    project = copy.project
    numbers = project.numbers(Code.SUBBASIN)
    rain = forcing[numbers].to_numpy()[..., None]
    files = series.gauge_files("Rain for each subbasin", forcing.index, rain, forcing_elevations(project), series.RAIN)
    for position in range(len(numbers)):
        copy.put("sub", position, "IRGAGE", position + 1)
    name_gauge_files(copy, "pcp", files, len(numbers))
    for at, lines in enumerate(files):
        gauges = min(len(numbers) - at * series.GAUGES_A_FILE, series.GAUGES_A_FILE)
        copy.rain_files.append(
            series.WeatherFile(Path(f"pcp{at + 1}.pcp"), lines, series.RAIN, gauges, project.period[0])
        )


def name_gauge_files(copy: Copy, extension: Literal["pcp", "tmp"], files: list[list[str]], gauges: int) -> None:
    """Make the files of `series.gauge_files` the copy's measured rain or temperature."""
    names, x = [f"{extension}{number}.{extension}" for number in range(1, len(files) + 1)], _LETTERS[extension]
    copy.lines |= zip(names, files, strict=True)
    settings = {f"{extension.upper()}SIM": MEASURED, f"N{x}GAGE": len(names), f"N{x}TOT": gauges}
    for name, value in (settings | {f"N{x}GFIL": min(gauges, series.GAUGES_A_FILE)}).items():
        copy.put("cio", 0, name, value)
    copy.name_files(f"{x}FILE", names)


def write_copy(copy: Copy, folder: Path, keep_rain: bool) -> None:
    """Write every file of the copy into a folder."""
    project = copy.project
    replaced = set() if keep_rain else {file.path.name for file in project.weather.get("rain", ())}
    for source in project.folder.iterdir():
        name = source.name
        needless = name in replaced or (_OUTPUTS.fullmatch(name) and name not in project.files.used)
        if source.is_file() and project.files.find(name) == name and not needless and name.lower() not in copy.lines:
            shutil.copyfile(source, folder / copy.as_named(name))
    for name, lines in copy.lines.items():
        write_lines(folder, copy.as_named(name), lines)


def write_lines(folder: Path, name: str, lines: list[str]) -> None:
    """Write one file. Overwriting in place spares the flush that file systems make of a file emptied first."""
    if "/" in name or "\\" in name:
        raise InputError(f"The project names the file '{name}' in another folder.", remedy="Give only its name.")
    with open(os.open(f"{folder}/{name}", _OVERWRITE, 0o666), "wb") as file:  # noqa: PTH123 (it opens a descriptor)
        file.write((os.linesep.join(lines) + os.linesep).encode(ENCODING))
        file.truncate()
