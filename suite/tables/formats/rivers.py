"""The files of river agencies: GRDC, the USGS, Canada's HYDAT, the UK's NRFA and Brazil's Hidroweb."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.tables.dates import looks_like_date, month_number, to_dates
from suite.tables.formats.document import GAP, Document, Records, columns, dates_of
from suite.tables.long_form import UNITS
from suite.tables.names import find_column, id_key
from suite.tables.numbers import BLANKS
from suite.tables.sheet import announce_dropped
from suite.tables.text import CELL
from suite.tables.units import FLOW, RAIN

_USGS_GAPS = ("-999999", "dis", "fld", "mnt", "pr", "rat", "tst")
_USGS_ZEROS = ("dry", "zfl")
_DAILY_VALUES = "Download the daily values."


def grdc(file: Document) -> Records | None:
    """The Global Runoff Data Centre's station files. Older daily and all monthly ones have two series and a flag."""
    if not (sheet := file.sheet("YYYY-MM-DD", "hh:mm")) or not find_column(sheet.names, "Value", "Calculated"):
        return None
    station = file.find(r"GRDC-No\.?:\s*(\d+)")
    monthly = bool(file.find(r"MEAN MONTHLY DISCHARGE")) or file.path.suffix.lower() == ".mon"
    dates = columns(sheet, "YYYY-MM-DD").replace(r"-0[01]$" if monthly else "-00$", "", regex=True)
    chosen = file.chosen_column(sheet.names)
    if chosen or not find_column(sheet.names, "Calculated"):
        values = sheet.column(chosen or "Value")
    else:
        original, calculated, flags = (cells for _, cells in columns(sheet, "Original", "Calculated", "Flag").items())
        if monthly:  # The flag is the percentage of days that the calculated mean rests on.
            values = original.mask(original.str.startswith("-999") & (flags.map(id_key) == "100"), calculated)
        else:
            values = calculated.mask(calculated.str.startswith("-999"), original)
    if not monthly and (marks := sheet.optional_column("Flag")) is not None:
        values = file.without_flagged(values, marks.str.fullmatch(r"99([.,]0*)?"), "the provider advises against them")
    by_month = len(dates.iloc[0, 0]) == len("2001-01")
    return Records(dates, values, "m3/s", station[1] if station else None, monthly=by_month)


def usgs_rdb(file: Document) -> Records | None:
    """The USGS's tab-separated daily values. Each site has a header, whose columns end in parameter and statistic."""
    if not (mark := file.find(rf'^"?agency_cd{GAP}site_no"?(.)"?datetime')) or not file.find(r"^\W*agency_cd.*_\d{5}"):
        return None
    code, rows, name, position = "_".join(_usgs_codes(file)), [], "", None
    for line, cells in file.rows(mark[1]):
        if cells[0].lower() == "agency_cd":
            series = [each for each in cells if each.endswith(code)]
            chosen = find_column(series, *filter(None, (file.layout.value_column, file.layout.series)))
            if len(series) > 1 and not chosen:
                raise file.ask_for_column(f"The site on line {line} has several series.", series)
            position = cells.index(chosen or series[0]) if series else None
            name = chosen or name or "".join(series)
        elif position and len(cells) > 2 and not re.match(r"#|\d+s$", cells[0]):
            rows.append((line, [*cells[1:3], *cells[position : position + 1]]))
    if not rows:
        raise InputError(f"The file has no daily values whose column ends in {code}.", file.path, None, _DAILY_VALUES)
    table = file.frame(rows, ["site_no", "datetime", name])
    unit = "cfs" if file.wants_flow else "in"
    return Records(table[["datetime"]], table[name], unit, table["site_no"], None, _USGS_GAPS, _USGS_ZEROS)


def usgs_csv(file: Document) -> Records | None:
    """The USGS Water Data API's daily values, in which a row may be of any parameter and statistic.

    Users choose its columns. Without the parameter's, only a column of units tells the unit.
    """
    if not (sheet := file.sheet("monitoring_location_id", "time", "value")):
        return None
    for name, code in zip(("parameter_code", "statistic_id"), _usgs_codes(file), strict=True):
        if (codes := sheet.optional_column(name)) is not None:
            sheet = replace(sheet, rows=sheet.rows[codes.map(id_key) == id_key(code)])  # A spreadsheet drops zeros.
        if sheet.rows.empty:
            raise InputError(f"No row has the {name} {code}.", file.path, None, _DAILY_VALUES)
    is_coded = find_column(sheet.names, "parameter_code")
    if not is_coded and find_column(sheet.names, *UNITS):
        return None
    unit = None if not is_coded else "cfs" if file.wants_flow else "in"
    sites = sheet.column("monitoring_location_id")
    return Records(columns(sheet, "time"), sheet.column("value"), unit, sites, None, _USGS_GAPS, _USGS_ZEROS)


def usgs_renamed(file: Document) -> Records | None:
    """The USGS's values under a name such as ``Flow``, as R's dataRetrieval saves them. Users often convert them."""
    names = (FLOW if file.wants_flow else RAIN).names
    if not (sheet := file.sheet("agency_cd", "site_no")) or not find_column(sheet.names, *names):
        return None
    name = file.value_column(sheet.names, *names)
    values, sites = sheet.column(name), sheet.optional_column("site_no")
    unit = name if (FLOW if file.wants_flow else RAIN).units_in(name) else None
    return Records(dates_of(sheet), values, unit, sites, None, _USGS_GAPS, _USGS_ZEROS)


def _usgs_codes(file: Document) -> tuple[str, str]:
    """Return the parameter and the statistic: mean discharge, or total precipitation."""
    return ("00060", "00003") if file.wants_flow else ("00045", "00006")


def hydat(file: Document) -> Records | None:
    """The Water Survey of Canada's daily and monthly exports, which list water levels below the flows."""
    if not (sheet := file.sheet("ID", "PARAM") or file.sheet("ID", "Parameter/Paramètre")):
        return None
    parameter = find_column(sheet.names, "PARAM", "Parameter/Paramètre") or ""
    kinds = sheet.column(parameter).map(id_key)
    if not (flows := kinds.isin(["1", "6", "47"]) | kinds.str.startswith("discharge")).any():
        raise InputError("The file has no discharge, only water levels.", file.path, None, "Download the flow.")
    sheet = replace(sheet, rows=sheet.rows[flows])
    ids = sheet.column("ID")
    if months := [name for name in sheet.names if month_number(name)]:
        cells = columns(sheet, *months).set_axis([str(month_number(name)) for name in months], axis=1).stack()
        cells = cells[~cells.isin(BLANKS)]
        lines, days = cells.index.get_level_values(0), sheet.optional_column("DD")
        dates = columns(sheet, "Year").loc[lines].assign(month=cells.index.get_level_values(1))
        dates = dates if days is None else dates.assign(DD=days[lines].to_numpy())
        return Records(dates, cells.set_axis(lines).rename("Value"), "m3/s", ids[lines], monthly=days is None)
    values = sheet.column(file.value_column(sheet.names, "Value", "Flow", "Value/Valeur", "Valeur", "Débit"))
    if find_column(sheet.names, "MM--YYYY"):
        return Records(columns(sheet, "MM--YYYY"), values, "m3/s", ids, monthly=True)
    return Records(dates_of(sheet), values, "m3/s", ids)


def nrfa(file: Document) -> Records | None:
    """The National River Flow Archive's files: rows that describe the series, then date, value and perhaps a flag."""
    if not (mark := file.find(rf'^"?dataType"?([,;\t]) *"?units{GAP}([^,;\t"\n]+)')):
        return None
    kind = file.find(rf'^"?dataType{GAP}parameter{GAP}(flow|rainfall|stage)\b')
    if kind and kind[1].lower() != ("flow" if file.wants_flow else "rainfall"):
        raise InputError(f"This file of the NRFA holds {kind[1].lower()}.", file.path, None, "Name another file.")
    described = ("file", "database", "station", "datatype", "data")
    rows = [(line, cells) for line, cells in file.rows(mark[1]) if cells[0].lower() not in described]
    dated = {line: cells for line, cells in rows if re.match(r"\d", cells[0]) or looks_like_date(cells[0])}
    announce_dropped(pd.Series({line: CELL.join(cells) for line, cells in rows if line not in dated}), file.path)
    table = file.frame(dated.items(), ["date", "value"])
    station = file.find(rf'^"?station{GAP}id{GAP}(\w+)')
    monthly = bool(file.find(rf'^"?dataType{GAP}period{GAP}month'))
    return Records(table[["date"]], table["value"], mark[2], station[1] if station else None, monthly=monthly)


def hidroweb(file: Document) -> Records | None:
    """The series of Brazil's water agency: a row for each month, as read (level 1) and again once checked (level 2)."""
    if not (sheet := file.sheet("EstacaoCodigo", "NivelConsistencia")):
        return None
    prefix = "Vazao" if file.wants_flow else "Chuva"
    names = [f"{prefix}{day:02}" for day in range(1, 32)]
    if not find_column(sheet.names, names[0]):
        remedy = f"Name the station's file of {'vazoes' if file.wants_flow else 'chuvas'}."
        raise InputError(f"This file of Hidroweb has no column {names[0]}.", file.path, "header", remedy)
    rows = columns(sheet, "EstacaoCodigo", "NivelConsistencia", find_column(sheet.names, "DataHora") or "Data")
    rows.columns = pd.Index(["id", "level", "month"])
    # The day is always the first, so a spreadsheet that swaps day and month does no harm.
    firsts = rows["month"].str.replace(r"^(?:0?1/(\d\d?)|(\d\d?)(?:/0?1)?)/(\d{4}).*", r"\3-\1\2-01", regex=True)
    rows["month"] = to_dates(firsts.to_frame("Data"), ["Data"], file.path).to_period("M")
    if (is_mean := sheet.optional_column("MediaDiaria")) is not None:  # A daily mean outranks a reading at one hour.
        rows["level"] += is_mean
    rows = rows[rows["level"] == rows.groupby(["id", "month"])["level"].transform("max")]
    exists = np.arange(31) < rows["month"].dt.days_in_month.to_numpy()[:, None]
    row, day = np.nonzero(exists)
    lines = rows.index[row]

    def by_day(names: list[str]) -> pd.Series:
        return pd.Series(columns(sheet, *names).loc[rows.index].to_numpy()[exists], lines, object, prefix)

    values = by_day(names).str.replace(",", ".")
    if not file.wants_flow and find_column(sheet.names, "Chuva31Status"):
        summed = by_day([f"{name}Status" for name in names]).map(id_key) == "4"
        values = file.without_flagged(values, summed, "they are marked as totals of several days")
    days = rows["month"].dt.start_time.to_numpy("M8[D]")[row] + day
    dates = pd.DataFrame({"Data": days.astype(str)}, lines)
    numbers = pd.to_numeric(values, errors="coerce").groupby([rows["id"][lines].to_numpy(), days])
    in_dispute = numbers.transform("min") < numbers.transform("max")
    values = file.without_flagged(values, in_dispute, "their day has another value at the same level of checking")
    return Records(dates, values, "m3/s" if file.wants_flow else "mm", rows["id"][lines], decimal=".")
