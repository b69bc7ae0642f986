"""The `init` command: a commented study file that fits one project, and takes over its SWAT-CUP set-up."""

import json
import logging
import os
import re
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from suite import hydro
from suite.calibration import SearchSettings
from suite.calibration.swatcup import SwatCupProject, is_swatcup, read_swatcup
from suite.errors import InputError, Location, NeedsSettingError
from suite.periods import DAY, Period, span
from suite.study.inputs.discharge import Discharge, Gauge, read_gauges
from suite.tables import write_table

_NOTHING_OVERWRITTEN = "Name another with --out: nothing is overwritten."

log = logging.getLogger(__name__)


def init_study(
    txtinout: Location,
    out: Location = "study.yaml",
    *,
    discharge: Location | None = None,
    swat_cup: Location | None = None,
    name: str | None = None,
    subbasins: Location | None = None,
) -> Path:
    """Write a study that calibrates a project of either model on its own rain, and return its path.

    Args:
        txtinout: The project, or a SWAT-CUP project that holds it.
        discharge: A table of the flow observed at the outlet. The periods then keep to its days.
        swat_cup: A SWAT-CUP project that lies apart from the TxtInOut.
        name: The study's title. By default that of the project's folder.
        subbasins: The subbasins' polygons, unless they lie where ArcSWAT and QSWAT keep them.
    """
    out, choice = Path(out), hydro.choose(hydro.read_project(txtinout))
    project = choice.project
    printed = max(project.period[0], pd.Timestamp(project.period[0].year + project.warm_up_years, 1, 1))
    imported, asked_start = None, None
    if swat_cup or is_swatcup(txtinout):
        imported, asked_start = read_swatcup(swat_cup or txtinout, printed), project.period[0]
        project = project if swat_cup else _before_swat_cup(project)
    folder, weather = project.folder.resolve(), project.weather_period(rain=True)
    start = project.safe_start(max(weather[0], asked_start or weather[0]))

    entries: list[dict[str, Any]] = []
    observed_file = out.with_name(f"{out.stem}-observed.csv")
    if imported and discharge is None:
        observed, entries = _imported_discharge(imported, observed_file)
        periods = {"calibration": _observed_days(observed, entries[0]["step"], (start, weather[1]), txtinout)}
    else:
        days = _usual_days(project, start, printed)
        if discharge is not None:
            gauge = _outlet_gauge(Path(discharge), project)
            days = _observed_days(gauge.flow, gauge.step, days, discharge)
            entries = [{"file": Path(discharge), "reach": project.outlet}]
        periods = _split(*days)

    usual = SearchSettings().model_dump(include={"objective", "runs", "iterations"})
    ranges = imported.ranges if imported else project.default_ranges()
    # ArcSWAT and QSWAT keep the polygons here, beside Scenarios/NAME/TxtInOut.
    polygons = folder.parent.parent.parent / "Watershed" / "Shapes" / f"{project.model.polygons}.shp"
    polygons = Path(subbasins or polygons)
    rivers = (polygons.with_name(name) for name in ("riv1.shp", "rivs1.shp", "reaches.gpkg"))  # the last is setup's
    name = name or (folder.parent.name if folder.name.lower() in ("txtinout", "backup") else folder.name)
    text = _template(out).render(
        name=name or "Basin",
        weather=span(weather),
        periods=periods,
        model=project.model,
        choice=choice,
        subbasins=len(project.subbasins),
        project=folder,
        polygons=polygons if polygons.is_file() else None,
        rivers=next(filter(Path.is_file, rivers), None),
        start=asked_start,
        warm_up_days=(periods["calibration"][0] - start).days,
        reaches=hydro.describe_reaches(project),
        outlet=project.outlet,
        discharge=entries,
        imported=imported,
        value_limits=next(Path(swat_cup or txtinout).glob("[Aa]bsolute_[Ss][Ww][Aa][Tt]_[Vv]alues.txt"), None),
        settings=usual | (imported.settings if imported else {}),
        ranges=ranges,
        refused=_refused(project, ranges) if imported else {},
    )
    writes_flow = bool(imported and discharge is None)
    if writes_flow and observed_file.exists():
        raise InputError("The study's observed flow would go here.", observed_file, None, _NOTHING_OVERWRITTEN)
    _create(out, text)
    if writes_flow:
        write_table(observed, observed_file)
    if not choice.executable:
        _offer_remedy(project)
    if not entries:
        log.warning("Name your observed flow in the study, under 'discharge'.")
    return out


def _offer_remedy(project: hydro.Project) -> None:
    """Say what would let a project run, if the embedded engine lacks its revision or one of its options."""
    try:
        project.kernel()
    except InputError as refusal:
        log.warning("%s %s", refusal.problem, refusal.remedy or "")


def _outlet_gauge(file: Path, project: hydro.Project) -> Gauge:
    try:
        return read_gauges((Discharge.model_construct(file=file),), project.outlet)[0]
    except NeedsSettingError as error:
        remedy = f"Run init without --discharge, and name the file in the study that it writes. {error.remedy}"
        raise InputError(error.problem, error.file, error.place, remedy) from error


def _before_swat_cup(project: hydro.Project) -> hydro.Project:
    """SWAT-CUP leaves its last run's values in the project's files, and keeps the originals in ``Backup``."""
    backups = [path for path in project.folder.iterdir() if path.name.lower() == "backup" and path.is_dir()]
    if backups and any(path.name.lower() == "file.cio" for path in backups[0].iterdir()):
        return hydro.read_project(backups[0])
    log.warning("There is no Backup folder. If SWAT-CUP has run, the project's files hold the values of its last run.")
    return project


def _imported_discharge(imported: SwatCupProject, file: Path) -> tuple[pd.DataFrame, list[dict[str, Any]]]:
    flows = {f"reach_{each.reach}": each for each in imported.observations}
    entries = [
        {"file": file, "column": column, "reach": each.reach, "step": each.step}
        | ({"weight": each.weight} if each.weight > 0 else {"role": "validate"})
        for column, each in flows.items()
    ]
    return pd.DataFrame({column: each.flow for column, each in flows.items()}).rename_axis("time"), entries


def _refused(project: hydro.Project, ranges: Mapping[str, tuple[float, float]]) -> dict[str, str]:
    """Return why each parameter that cannot be calibrated here cannot, on one line."""
    reasons = {}
    for name in ranges:
        try:
            project.check_changes(pd.DataFrame({name: ranges[name]}), None)
        except InputError as error:
            reasons[name] = " ".join(error.problem.split())
    if reasons:
        log.warning("These parameters are left as comments, each with its reason: %s.", ", ".join(reasons))
    return reasons


def _usual_days(project: hydro.Project, start: pd.Timestamp, printed: pd.Timestamp) -> Period:
    """Return the days that the project itself was set up to score, after a year of warm-up or more."""
    end = project.weather_period(rain=True)[1]
    first, last = max(start + 365 * DAY, printed), min(end, project.period[1])
    if last - first < 30 * DAY:
        return min(start + 365 * DAY, start + (end - start).days // 3 * DAY), end
    return first, last


def _observed_days(flow: pd.Series | pd.DataFrame, step: str, days: Period, source: Location) -> Period:
    if (observed := flow[slice(*days)].index).empty:
        problem = f"It has no flow in {span(days)}, the days that the project can score."
        raise InputError(problem, source, None, "Name another table, or extend the project's period.")
    return observed[0], min(observed[-1] + pd.offsets.MonthEnd(0), days[1]) if step == "monthly" else observed[-1]


def _split(first: pd.Timestamp, last: pd.Timestamp) -> dict[str, Period]:
    """Keep the last third for validation, from a 1 January, if that leaves about a year on each side."""
    turn = pd.Timestamp((first + (last - first) * 2 / 3 + 182 * DAY).year, 1, 1)
    if min(turn - first, last - turn) < 270 * DAY:
        return {"calibration": (first, last)}
    return {"calibration": (first, turn - DAY), "validation": (turn, last)}


def _template(study: Path) -> jinja2.Template:
    environment = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {
        "quoted": _quoted,
        "path": lambda path: _quoted(_relative(path, study)),
        "key": lambda name: name if re.fullmatch(r"\w[\w().]*", name, re.ASCII) else _quoted(name),
        "number": lambda value: np.format_float_positional(value, trim="-"),
    }
    return environment.from_string(files(__package__).joinpath("template.yaml.jinja").read_text("utf-8"))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's strings are YAML's too


def _relative(path: Path, study: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), study.resolve().parent)).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()


def _create(out: Path, text: str) -> None:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with out.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"The file cannot be created: {error.strerror}.", out, None, _NOTHING_OVERWRITTEN) from error
