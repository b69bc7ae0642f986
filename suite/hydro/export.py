"""Write a copy of a project with another forcing, other parameter values or another period."""

import re
import shutil
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.folders import new_folder, require_empty
from suite.hydro.forcing import check_forcing, forcing_elevations
from suite.hydro.parameters import apply_edits, check_parameters, check_sets
from suite.hydro.project import MEASURED, Project
from suite.hydro.txtinout import series
from suite.hydro.txtinout.folder import ENCODING
from suite.hydro.txtinout.inputs import numbered_lines, write_value
from suite.hydro.txtinout.layout import LAYOUTS
from suite.hydro.txtinout.network import Code

# Results of an earlier run would pass for the copy's own.
_OUTPUTS = re.compile(
    r"output[2b]?\..*|.*\.out|input\.std|fin\.fin|chan\.deg|swat\.qst|(watout|hru|rch|rsv|sub)\.dat|fort\.\d+", re.I
)


class _Copy:
    """The files that differ from the project's, as lines."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.lines: dict[str, list[str]] = {}

    def put(self, kind: str, position: int, name: str, value: Any) -> None:
        """Change one input, unless it already has this value."""
        inputs, layout = self.project.inputs[kind], LAYOUTS[kind]
        if np.array_equal(value, inputs[name][position]):
            return
        try:
            write_value(self.opened(kind, position), layout.fields[name], name, value)
        except InputError as error:
            raise self.project.fault(kind, position, error.problem, "Choose a smaller change.", name) from None

    def opened(self, kind: str, position: int) -> list[str]:
        file = self.project.inputs[kind].files[position]
        if file.lower() not in self.lines:
            self.lines[file.lower()] = numbered_lines(self.project.files.lines(file), LAYOUTS[kind])[0]
        return self.lines[file.lower()]


def export_project(
    project: Project,
    to: str | PathLike[str],
    forcing: pd.DataFrame | None = None,
    values: Mapping[str, float] | pd.Series | None = None,
) -> Path:
    """Write a TxtInOut that SWAT can run, whole or not at all, into a new or empty folder.

    Args:
        forcing: Rain [mm] by day and subbasin number, in place of the project's gauges.
        values: A number for each SWAT-CUP-style name.
    """
    to = Path(to)
    require_empty(to)
    if project.folder.resolve() in to.resolve().parents:
        raise InputError("The copy would lie inside the project.", to, None, "Name a folder outside it.")
    copy = _Copy(project)
    _change_period(copy)
    if values is not None:
        _change_parameters(copy, pd.DataFrame([dict(values)]))
    if forcing is not None:
        _change_rain(copy, check_forcing(forcing, project))
    with new_folder(to) as draft:
        _write(copy, draft, keep_rain=forcing is None)
    return to


def _change_period(copy: _Copy) -> None:
    project = copy.project
    first, last = project.period
    years = last.year - first.year + 1
    for name, value in {"NBYR": years, "IYR": first.year, "IDAF": first.day_of_year, "IDAL": last.day_of_year}.items():
        copy.put("cio", 0, name, value)
    # SWAT takes a file without dates to start with the run.
    for file in (file for files in project.weather.values() for file in files if not file.dated):
        if start := file.rows(project.days).start:
            copy.lines[file.path.name.lower()] = file.lines[: file.form.header] + file.lines[file.form.header + start :]
    for record in project.records.values():
        if record.step.endswith("release") and (start := record.rows_before(first)):
            record.read(project.days)
            copy.lines[record.path.name.lower()] = record.lines[:1] + record.lines[1 + start :]


def _change_parameters(copy: _Copy, one_set: pd.DataFrame) -> None:
    check_sets(one_set)
    project = copy.project
    for (kind, name), values in apply_edits(project, check_parameters(project, one_set.columns), one_set).items():
        shared: dict[str, Any] = {}
        for position, (file, value) in enumerate(zip(project.inputs[kind].files, values[..., 0], strict=True)):
            if not np.array_equal(shared.setdefault(file.lower(), value), value):
                problem = "Several places share this file, and the parameters give them different values."
                raise project.fault(kind, position, problem, "Give each its own file.", name)
            copy.put(kind, position, name, value)


def _change_rain(copy: _Copy, forcing: pd.DataFrame) -> None:
    project = copy.project
    numbers = project.numbers(Code.SUBBASIN)
    rain = forcing[numbers].to_numpy()[..., None]
    files = series.gauge_files("Rain for each subbasin", forcing.index, rain, forcing_elevations(project), series.RAIN)
    names = [f"pcp{number}.pcp" for number in range(1, len(files) + 1)]
    copy.lines |= zip(names, files, strict=True)
    for position in range(len(numbers)):
        copy.put("sub", position, "IRGAGE", position + 1)
    settings = {"PCPSIM": MEASURED, "NRGAGE": len(names), "NRTOT": len(numbers)}
    for name, value in (settings | {"NRGFIL": min(len(numbers), series.GAUGES_A_FILE)}).items():
        copy.put("cio", 0, name, value)
    for row, line in enumerate(LAYOUTS["cio"].fields["RFILE"].lines):
        copy.opened("cio", 0)[line - 1] = "".join(name.ljust(13) for name in names[6 * row : 6 * row + 6]).rstrip()


def _write(copy: _Copy, folder: Path, keep_rain: bool) -> None:
    project = copy.project
    replaced = set() if keep_rain else {file.path.name for file in project.weather.get("rain", ())}
    # SWAT lower-cases every name before it opens the file, except that of the deposition file.
    deposition = project.inputs["cio"].one("ATMOFILE")
    for source in project.folder.iterdir():
        name = source.name
        needless = name in replaced or (_OUTPUTS.fullmatch(name) and name not in project.files.used)
        if source.is_file() and project.files.find(name) == name and not needless and name.lower() not in copy.lines:
            shutil.copyfile(source, folder / (deposition if name.lower() == deposition.lower() else name.lower()))
    for name, lines in copy.lines.items():
        (folder / name).write_text("\n".join(lines) + "\n", ENCODING)
