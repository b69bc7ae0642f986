"""The `init` command: a commented study file that fits one project."""

import json
import os
from os import PathLike
from pathlib import Path

import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.hydro.kinds import describe_reaches
from suite.study.discharge import Discharge, read_gauges
from suite.study.periods import Period, span

Location = str | PathLike[str]
DAY = pd.Timedelta(days=1)

_TEMPLATE = """\
# A swatsuite study. Paths are relative to this file, and docs/study-file.md explains every key.
# Next: `swatsuite check` on this file, then `swatsuite run`.
name: {name}

# The project's weather covers {weather}. Simulated days before the first period are warm-up.
periods:
{periods}

# A {kind} project. Subbasins: {subbasins}.
swat:
  project: {project}
  {polygons}    # polygons, or a table of points; gridded scenarios need them
  engine: auto    # {engine}
  # executable: path/to/the/program    # or set {variable}{warm_up}

# Observed daily flow: a table with a date column and m3/s.
# {reaches}
{discharge}

# Without a gauge table, OBS is the rain inside the project. To compare other rain with it, fill in what follows.
# gauges:
#   precipitation: gauges.csv    # daily mm, one column a station
#   stations: stations.csv       # id, lat, lon
# products:
#   IMERG: imerg/*.nc4
# predictors:
#   dem: dem.tif
scenarios:
  OBS: {{method: gauges}}
  # IMERG: {{method: raw, products: [IMERG]}}
  # IMERG-A: {{method: a-cnn-lstm, products: [IMERG]}}    # needs the gauge table
  # MERGED: {{method: merge, products: [IMERG]}}          # needs the gauge table
  # MINE: {{method: file, path: forcing.csv}}             # date, and mm for each subbasin number

calibration:
  forcing: OBS
  objective: nse
  runs: 500    # in each iteration
  iterations: 4
  parameters:    # v__ replaces a value, a__ adds to it, r__ multiplies it by 1 + the number
{parameters}

seed: 1
"""


def init_study(txtinout: Location, out: Location = "study.yaml", *, discharge: Location | None = None) -> Path:
    """Write a study that calibrates a project of either kind on its own rain, and return its path.

    Args:
        discharge: A table of the flow observed at the outlet. The periods then keep to its days.
    """
    out, project = Path(out), hydro.read_project(txtinout)
    kind, folder = hydro.kind_of(project), project.folder.resolve()
    weather = project.weather_period(rain=True)
    start, entry = project.safe_start(weather[0]), f"{{file: flow.csv, reach: {project.outlet}}}"
    # The days that the project itself was set up to score, after a year of warm-up or more.
    printed = pd.Timestamp(project.period[0].year + project.warm_up_years, 1, 1)
    first, last = max(start + 365 * DAY, project.period[0], printed), min(weather[1], project.period[1])
    if last - first < 30 * DAY:
        first, last = min(start + 365 * DAY, start + (weather[1] - start).days // 3 * DAY), weather[1]
    if discharge is not None:
        [gauge] = read_gauges((Discharge.model_construct(file=Path(discharge)),), project.outlet)
        if (observed := gauge.flow[first:last].index).empty:
            problem = f"It has no flow in {span((first, last))}, the days that the project can score."
            raise InputError(problem, discharge, None, "Name another table, or extend the project's period.")
        first, last = observed[0], observed[-1]
        entry = f"{{file: {_path(Path(discharge), out)}, reach: {project.outlet}}}"

    # ArcSWAT and QSWAT keep the polygons here, beside Scenarios/NAME/TxtInOut.
    polygons = folder.parent.parent.parent / "Watershed" / "Shapes" / "subs1.shp"
    embeddable, warm_up = isinstance(project, hydro.Project), (first - start).days
    text = _TEMPLATE.format(
        name=_quoted((folder.parent.name if folder.name.lower() == "txtinout" else folder.name) or "Basin"),
        weather=span(weather),
        periods="\n".join(f"  {name}: [{a:%Y-%m-%d}, {b:%Y-%m-%d}]" for name, (a, b) in _split(first, last).items()),
        kind=kind.name,
        subbasins=len(project.subbasins),
        project=_path(folder, out),
        polygons=f"subbasins: {_path(polygons, out)}"
        if embeddable and polygons.is_file()
        else f"# subbasins: {'subs1' if embeddable else 'lsus1'}.shp",
        engine="the embedded engine, and your executable if there is one" if embeddable else "needs an executable",
        variable=kind.variable,
        warm_up=f"\n  minimum_warm_up_days: {warm_up}    # the record is too short for a year" * (warm_up < 365),
        reaches=describe_reaches(project),
        discharge=f"discharge:\n  {'# ' * (discharge is None)}- {entry}",
        parameters="\n".join(f"    {name}: [{a:g}, {b:g}]" for name, (a, b) in kind.default_ranges(project).items()),
    )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        remedy = "Name another with --out: nothing is overwritten."
        raise InputError(f"The file cannot be created: {error.strerror}.", out, None, remedy) from error
    return out


def _split(first: pd.Timestamp, last: pd.Timestamp) -> dict[str, Period]:
    """Keep the last third for validation, from a 1 January, if that leaves about a year on each side."""
    turn = pd.Timestamp((first + (last - first) * 2 / 3 + 182 * DAY).year, 1, 1)
    if min(turn - first, last - turn) < 270 * DAY:
        return {"calibration": (first, last)}
    return {"calibration": (first, turn - DAY), "validation": (turn, last)}


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's strings are YAML's too


def _path(path: Path, study: Path) -> str:
    try:
        return _quoted(Path(os.path.relpath(path.resolve(), study.resolve().parent)).as_posix())
    except ValueError:  # on another Windows drive
        return _quoted(path.resolve().as_posix())
