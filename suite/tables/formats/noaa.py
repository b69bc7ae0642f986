"""NOAA's daily archives: GHCN-Daily in tenths of a mm, and the Global Summary of the Day in inches."""

import re
from calendar import monthrange

import pandas as pd

from suite.errors import InputError
from suite.tables.formats.document import GAP, Document, Records, columns
from suite.tables.long_form import places_of
from suite.tables.names import find_column

_GHCN_ID = r"[A-Z]{2}[A-Z\d][A-Z\d_-]{8}"
_DLY_ROW = re.compile(rf"({_GHCN_ID})(\d{{4}})(0[1-9]|1[0-2])([A-Z\d*]{{4}})((?:[ \d-]{{4}}\d...){{31}})")
_DLY_WIDTH = 269


def ghcn_dly(file: Document) -> Records | None:
    """A row for each month and element. Each of 31 days has a value in five characters, and three flags."""
    if not file.find(rf"^{_GHCN_ID}\d{{6}}[A-Z\d*]{{4}}[ \d-]{{4}}\d"):
        return None
    rows = []
    for line, text in enumerate(file.text.split("\n"), 1):
        if text[17:21] != "PRCP":
            continue
        if not (found := _DLY_ROW.fullmatch(text.rstrip().ljust(_DLY_WIDTH))):
            raise InputError("The row is not a month of GHCN-Daily.", file.path, f"line {line}", "Download it again.")
        station, year, month, _, days = found.groups()
        for day in range(monthrange(int(year), int(month))[1]):
            cell = days[8 * day : 8 * day + 8]
            rows.append((line, [station, f"{year}-{month}-{day + 1:02}", cell[:5], cell[5].strip(), cell[6].strip()]))
    return _ghcn(file, file.frame(rows, ["id", "date", "PRCP", "measured", "quality"]))


def ghcn_by_element(file: Document) -> Records | None:
    """The archive's files by station and by year: a row for each day and element, usually without a header."""
    if not (mark := file.find(rf'^"?{_GHCN_ID}"?([,;\t])"?\d{{4}}-?\d\d-?\d\d{GAP}[A-Z][A-Z\d]{{3}}{GAP}-?\d')):
        return None
    rows = ((line, [*cells[:2], *cells[3:]]) for line, cells in file.rows(mark[1]) if cells[2:3] == ["PRCP"])
    return _ghcn(file, file.frame(rows, ["id", "date", "PRCP", "measured", "quality"]))


def ghcn_csv(file: Document) -> Records | None:
    """A column for each element. A station's own file is in tenths, but an order from Climate Data Online is in
    inches or in mm, and does not say which."""
    has_marks = "prcp" in file.head.lower() and file.find(
        rf'PRCP_ATTRIBUTES|(?:^|[,;\t])"?(?:GHCND:)?(?-i:{_GHCN_ID})(?<=\d{{3}})"?[,;\t]'
    )
    if not has_marks or not (sheet := file.sheet("STATION", "DATE", "PRCP") or file.sheet("ID", "DATE", "PRCP")):
        return None
    name = file.value_column(sheet.names, "PRCP")
    table = columns(sheet, find_column(sheet.names, "STATION") or "ID", "DATE", name).set_axis(
        ["id", "date", name], axis=1
    )
    attributes = sheet.optional_column(f"{name}_ATTRIBUTES")
    flags = (pd.Series("", table.index) if attributes is None else attributes).str.extract(r"^(\w?),?(\w?)")
    order = [find_column(sheet.names, each) for each in ("STATION", "DATE", "LATITUDE", "LONGITUDE", "ELEVATION")]
    is_station_file = sheet.names[:5] == order and attributes is not None
    unit = "0.1 mm" if is_station_file and table[name].str.fullmatch(r"-?\d*").all() else None
    values = _checked(file, table[name], flags[0], flags[1])
    return Records(table[["date"]], values, unit, table["id"], places_of(sheet))


def _ghcn(file: Document, table: pd.DataFrame) -> Records:
    if table.empty:
        raise InputError("This file of GHCN-Daily has no element PRCP.", file.path, None, "Choose another station.")
    values = _checked(file, table["PRCP"], table["measured"], table["quality"])
    return Records(table[["date"]], values, "0.1 mm", table["id"])


def _checked(file: Document, values: pd.Series, measured: pd.Series, quality: pd.Series) -> pd.Series:
    values = file.without_flagged(values, quality != "", "they failed NOAA's quality checks")
    return file.without_flagged(values, measured == "P", "NOAA only presumes them to be 0", gap="")


def gsod_csv(file: Document) -> Records | None:
    """GSOD has GHCN's column names, and a few of its own. Without those, its ids of eleven characters show it."""
    own = file.find(r"\b(?:FRSHTT|SNDP|DEWP|TEMP_ATTRIBUTES)\b")
    if not (own or file.find(r'^"?[\dA]\d{10}"?[,;\t]')) or not (sheet := file.sheet("STATION", "DATE", "PRCP")):
        return None
    table, flags = columns(sheet, "STATION", "DATE", "PRCP"), sheet.optional_column("PRCP_ATTRIBUTES")
    values = table["PRCP"] if flags is None else _reported(file, table["PRCP"], flags)
    unit = "in" if own or flags is not None else None
    return Records(table[["DATE"]], values, unit, table["STATION"], places_of(sheet), ("99.99",))


def gsod_op(file: Document) -> Records | None:
    """The older files of fixed width. The rain and its flag are the third field from the right."""
    if not file.find(r"^STN---[ ,]+WBAN[ ,]+YEARMODA"):
        return None
    rows = []
    for line, text in enumerate(file.text.split("\n"), 1):
        fields = text.replace(",", " ").split()
        if len(fields) > 5 and fields[0] != "STN---":
            rain = re.sub(r"(?<=\d)(?=[A-I]$)", " ", fields[-3]).split()
            rows.append((line, [fields[0] + fields[1], fields[2], *rain]))
    table = file.frame(rows, ["id", "YEARMODA", "PRCP", "flag"])
    values = _reported(file, table["PRCP"], table["flag"])
    return Records(table[["YEARMODA"]], values, "in", table["id"], missing=("99.99",))


def _reported(file: Document, values: pd.Series, flags: pd.Series) -> pd.Series:
    read = ~values.str.startswith("99")
    file.mention(read & flags.isin(list("ABCE")), "kept, but their reports cover only 6 to 18 hours of the day")
    values = file.without_flagged(values, read & (flags == "H"), "the station reported 0 on a day with rain")
    return file.without_flagged(values, read & (flags == "I"), "the station reported no amount", gap="")
