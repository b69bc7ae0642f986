"""Write a copy of a SWAT+ project that holds all it needs, with another forcing, period or parameter values."""

import logging
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from suite.hydro.core.forcing import check_forcing
from suite.hydro.swatplus.parameters import check_parameters, parameter_files
from suite.hydro.swatplus.project import SwatPlusData, read_period
from suite.hydro.swatplus.rain import rain_file, rain_file_name, split_stations
from suite.hydro.swatplus.releases import LATEST, drops_inflow, written_for
from suite.hydro.swatplus.txtinout.columns import COLUMNS, columns_of, with_number
from suite.hydro.swatplus.txtinout.text import read_rows, with_value, write_lines
from suite.hydro.swatplus.txtinout.weather import RAIN, VARIABLES

Files = dict[str, list[str]]
"""The lines of files, by their usual names."""


def flow_file(channel: int) -> str:
    return f"channel_{channel}.out"


def object_prt(channels: Sequence[int], own: Sequence[str] = ()) -> list[str]:
    """Return an object.prt that prints the daily outflow of some channels, after any rows that it already has."""
    rows = [f"{row} sdc {number} tot {flow_file(number)}" for row, number in enumerate(channels, len(own) + 1)]
    return ["Daily outflow [m3], chosen by swatsuite", "id obj_typ obj_typ_no hyd_typ filename", *own, *rows]


def export_project(
    project: SwatPlusData, folder: Path, forcing: pd.DataFrame | None, values: Mapping[str, float]
) -> None:
    """See `Project.export`. The copy also prints the outlet's daily flow."""
    files = parameter_files(project, check_parameters(project, values), values) if values else {}
    own = [row.text for row in project.index.optional_rows("object.prt")]
    if not any(flow_file(project.outlet) in row for row in own):
        files["object.prt"] = object_prt([project.outlet], own)
    if project.warm_up_years > project.period[1].year - project.period[0].year:  # SWAT+ divides by the years after it.
        files["print.prt"] = project.index.text("print.prt", [project.index.rows("print.prt")[0].with_values({0: "0"})])
    altered = write_copy(project, folder, None if forcing is None else check_forcing(forcing, project), files)
    logging.getLogger(__name__).info("These files differ from the project's: %s.", ", ".join(sorted(altered.values())))


def write_copy(
    project: SwatPlusData, folder: Path, forcing: pd.DataFrame | None, files: Files, lean: bool = False
) -> dict[str, str]:
    """Fill an empty folder. Return the name there of each file that differs, weather records aside, by usual name.

    Args:
        files: What to write in place of the project's files.
        lean: Whether to cut the weather records to the period.
    """
    index, inputs = project.index, project.inputs
    for file in project.weather.used(rain=forcing is None):
        file.measured(project.days)
    files = (
        {usual: index.text(usual) for usual in index.mended} | files | _write_weather(project, folder, forcing, lean)
    )
    if drops_inflow(project.revision, inputs["codes.bsn"].at[0, "i_fpwet"]):
        codes = with_number(inputs["codes.bsn"].at[0, "row"], columns_of(COLUMNS["codes.bsn"]), "i_fpwet", 1)
        files["codes.bsn"] = index.text("codes.bsn", [codes])
    if project.period != read_period(inputs):
        first, last = project.period
        dates = f"{first.day_of_year} {first.year} {last.day_of_year} {last.year} 0"
        files["time.sim"] = _with_rows(project, "time.sim", [dates])
    names = {usual: index.name(usual) or usual for usual in files}
    cio = index.lines({usual: usual for usual in files if index.name(usual) is None})
    if not lean and project.revision != (written_for(cio[0]) or LATEST):
        cio[0] = f"file.cio: exported by swatsuite for SWAT+ rev.{project.revision}"
    if cio != [row.text for row in read_rows(index.cio[0].path)]:
        files["file.cio"], names["file.cio"] = cio, "file.cio"
    written = {path.name.lower() for path in folder.iterdir()} | {name.lower() for name in names.values()}
    for name, source in project.plain_files.items():
        if name.lower() not in written:
            shutil.copyfile(source, folder / name)
    for usual, lines in files.items():
        write_lines(folder / names[usual], lines)
    return names


def _with_rows(project: SwatPlusData, usual: str, rows: list[str]) -> list[str]:
    return [*(row.text for row in project.index.whole(usual)[:2]), *rows]


def _write_weather(project: SwatPlusData, folder: Path, forcing: pd.DataFrame | None, lean: bool) -> Files:
    """Write the records into the folder itself, and return the lists that have to change with them."""
    weather, files = project.weather, {}
    stations = {name: row.text for name, row in weather.stations.items()}
    cut = set(weather.used(rain=True) if lean else ())
    taken = {name.lower() for name in project.plain_files}
    for variable, position in VARIABLES.items():
        if variable == RAIN and forcing is not None:
            stamps = list(map("{} {}".format, project.days.year, project.days.day_of_year))
            for subbasin, rain in forcing.items():
                write_lines(folder / rain_file_name(subbasin), rain_file(project, subbasin, rain, stamps))
            files["pcp.cli"] = listing(list(map(rain_file_name, forcing)))
            continue
        renamed = {}
        for listed, file in weather.files[variable].items():
            renamed[listed] = _safe_name(listed, variable, taken)
            if file in cut or file.given:
                write_lines(folder / renamed[listed], file.given or file.lines_for(project.period))
            else:
                shutil.copyfile(file.path, folder / renamed[listed])
        if any(old != new for old, new in renamed.items()):
            files[f"{variable}.cli"] = listing(list(renamed.values()))
            for name, row in weather.stations.items():
                if row.values[position] in renamed:
                    stations[name] = with_value(stations[name], position, renamed[row.values[position]])
    rows = list(stations.values())
    if forcing is not None:
        rows, connections = split_stations(project, stations)
        for kind, lines in connections.items():
            if lines != [row.text for row in project.objects[kind]]:
                files[kind] = _with_rows(project, kind, lines)
    if rows != [row.text for row in weather.stations.values()]:
        files["weather-sta.cli"] = _with_rows(project, "weather-sta.cli", rows)
    return files


def listing(names: list[str]) -> list[str]:
    """Return the lines of a list of weather files, such as tmp.cli."""
    return ["Weather files, listed by swatsuite in the order that SWAT+ searches", "filename", *sorted(names)]


def _safe_name(listed: str, variable: str, taken: set[str]) -> str:
    """Return a free name that SWAT+ reads whole, and that Windows does not take for a temporary file's."""
    name, number = re.sub(r"\.tmp$", ".tem", listed, flags=re.IGNORECASE), len(taken)
    while name.lower() in taken or not re.fullmatch(r"\w[\w.+-]*", name, re.ASCII):
        number += 1
        name = f"gauge{number:06}.{variable.replace('tmp', 'tem')}"
    taken.add(name.lower())
    return name
