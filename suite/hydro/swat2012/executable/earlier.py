"""The flow of the user's own last run, if its output.rch or a saved hydrograph is still in the project."""

import re

import pandas as pd

from suite.errors import InputError
from suite.hydro.core.folder import ENCODING, read_lines
from suite.hydro.core.project import EarlierRun
from suite.hydro.swat2012.executable.output import number, read_revision
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code

_STEPS = {0: "M", 1: "D", 2: "Y"}
_WIDTH = 12
_SAVED_ROW = re.compile(r" *(\d{4}) +(\d+) +0+ +(\S+)")  # year, day, no step within the day, and m³/s


def read_earlier_run(project: Swat2012Data) -> EarlierRun | None:
    """Read output.rch or the outlet's saved hydrograph, such as watout.dat, whichever has more values."""
    saved = _read_saved(project)
    try:
        printed = _read_reaches(project)
    except InputError:
        if saved:
            return saved
        raise
    return max(filter(None, (printed, saved)), key=lambda run: len(run.flow), default=None)


def _read_saved(project: Swat2012Data) -> EarlierRun | None:
    outlet = [command.output for command in project.commands if command.code == Code.ROUTE][-1]
    names = [each.file for each in project.commands if each.code == Code.SAVECONC and each.output == outlet]
    if not (name := next(filter(None, map(project.files.find, names)), None)):
        return None
    rows = [found.groups() for line in read_lines(project.folder / name)[6:] if (found := _SAVED_ROW.match(line))]
    flow = pd.Series({int(year) * 1000 + int(day): number(value) for year, day, value in rows}, dtype=float)
    days = project.days.to_period("D")
    flow = flow.reindex(days.year * 1000 + days.day_of_year).set_axis(days).dropna()
    if not len(flow):
        return None
    headed = filter(None, map(project.files.find, ("output.std", "input.std")))  # the file itself names no revision
    return EarlierRun(next((read_revision(project.folder / each) for each in headed), "unknown"), flow, name)


def _read_reaches(project: Swat2012Data) -> EarlierRun | None:
    """An output.rch that file.cio's period and print settings do not fit is an InputError."""
    if not (name := project.files.find("output.rch")) or not (file := project.folder / name).stat().st_size:
        return None
    cio, remedy = project.inputs["cio"], "Run SWAT on the project as it stands, printing FLOW_OUT with ILOG 0."
    column, rows = 0, []
    with file.open(encoding=ENCODING) as lines:
        for line in lines:
            if not column and "AREAkm2" in line and "FLOW_OUTcms" in line:
                column = round((line.index("FLOW_OUTcms") + 11 - line.index("AREAkm2") - 7) / _WIDTH)
            elif line.startswith("REACH") and line[5:12].split()[:1] == [str(project.outlet)]:
                rows.append(line[5:].split()[2:])
    if not column or cio.one("ILOG"):
        raise InputError("It holds no plain FLOW_OUT.", file, None, remedy)

    dated = cio.one("ICALEN") == 1
    step = "D" if dated else _STEPS.get(cio.one("IPRINT"), "D")
    periods = project.days[project.days.year >= project.period[0].year + project.warm_up_years].to_period(step).unique()
    stamps = {"D": periods.day_of_year, "M": periods.month, "Y": periods.year}[step]
    wanted = [[str(each.month), str(each.day), str(each.year)] for each in periods] if dated else []
    wanted = wanted or [[str(stamp)] for stamp in stamps]
    width = 3 if dated else 1
    # Yearly rows stand among the monthly ones, and the closing means have a fraction for a date.
    kept = [
        row for row in rows if len(row) > width + column and row[0].isdigit() and (step != "M" or int(row[0]) <= 12)
    ]
    if cio.one("IDAL") > project.period[1].day_of_year:  # With IDAL 366 in a common year, SWAT runs a day too many.
        kept = kept[:-1]
    if not wanted or [row[:width] for row in kept] != wanted:
        raise InputError("Its dates are not those that file.cio now gives.", file, None, remedy)
    flow = pd.Series([number(row[width + column]) for row in kept], periods)
    # Revision 692 divides a common year's February by 27 days.
    return EarlierRun(read_revision(file), flow[(step != "M") | (periods.month != 2) | periods.is_leap_year], name)
