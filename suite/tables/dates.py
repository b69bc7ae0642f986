"""Cells of text to days, never guessing between day-month and month-day."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from suite.errors import InputError, Location
from suite.tables.layout import LayoutError
from suite.tables.names import find_column

_DATE = ("date", "datetime", "dates", "fecha", "datum", "日期", "time", "timestamp", "时间", "mess_datum", "yyyymmdd")
_YEAR_WORDS = ("year", "año", "años", "anio", "agno", "ano", "année", "annee", "jahr", "年", "年份")
_MONTH_WORDS = ("month", "mes", "meses", "mês", "mois", "monat", "月", "月份")
_DAY_WORDS = ("day", "dia", "día", "días", "dias", "jour", "tag", "日")
YEAR = (*_YEAR_WORDS, "years", "yr", "yrs", "yyyy", "yy", "an", "aaaa", "jjjj")
_MONTH = (*_MONTH_WORDS, "months", "mon", "mnth", "mth", "mo", "mm", "mn")
DAY = (*_DAY_WORDS, "days", "day of month", "dd", "dy", "da", "jj", "tt")
_INITIALS = ("y", "m", "d"), ("a", "m", "d"), ("aa", "mm", "dd"), ("aa", "mm", "jj"), ("a", "m", "j"), ("j", "m", "t")
"""Those of year, month and day. They count only together, as each alone is as likely the name of a station."""
_DAY_OF_YEAR = ("doy", "day of year", "jday", "julian day", "julian", "yday", "dia juliano", "jour julien")

_MONTHS = (  # in English, Spanish, Portuguese, French and German
    "january enero janeiro janvier januar",
    "february febrero fevereiro février februar",
    "march marzo março mars märz mrz",
    "april abril avril",
    "may mayo maio mai",
    "june junio junho juin juni",
    "july julio julho juillet juli",
    "august agosto août",
    "september septiembre setiembre setembro septembre",
    "october octubre outubro octobre oktober",
    "november noviembre novembro novembre",
    "december diciembre dezembro décembre dezember",
)
_WORD = "[a-zçéûä]{3,10}"
_CLOCK = re.compile(r"(?:t|,?\s+)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]m)?\s*(?:z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$")
_RESPELLINGS = {
    r"(?<=\d)(?:st|nd|rd|th)\b|日$": "",
    r"^(\d{5}|\d{7,8})[.,]\d+$": r"\1",
    r"^(\d{4})(\d\d)(\d\d)$|^(\d\d?)([a-z]{3})(\d{4})$": r"\1\4-\2\5-\3\6",
    r"[-/.,\s年月]+": "-",
}
"""Applied in this order, they leave a date's three fields with dashes between them, or a number of days."""
_YEAR_LAST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{4}", re.ASCII)
_MONTH_FIELDS = re.compile(rf"(\d{{4}})(?:[-/.\s年]*|m)(\d\d?|{_WORD})月?|(\d\d?|{_WORD})[-/.,\s]+(\d{{4}})")
_WRITE_ISO = "Write dates as year-month-day, such as 2001-01-31."


@lru_cache(maxsize=1024)
def month_number(name: str) -> int | None:
    """Return the month that a word names, in full or by three letters or more.

    >>> month_number("Ago."), month_number("3月"), month_number("jui"), month_number("Marble")
    (8, 3, None, None)
    """
    word = name.lower().rstrip(".")
    found = [
        number
        for number, names in enumerate(_MONTHS, 1)
        if word == f"{number}月" or (len(word) > 2 and any(each.startswith(word) for each in names.split()))
    ]
    return found[0] if len(found) == 1 else None


def filled_down(cells: pd.Series) -> pd.Series:
    """Repeat a cell in the empty ones below it, as cells that were merged leave them."""
    return cells.mask(cells == "").ffill().fillna("")


def looks_like_date(cell: str) -> bool:
    """Tell whether a cell is plainly a date, such as 2001-01-31 or 31 Jan 2001."""
    year, part = r"(?:1[89]|2[01])\d\d", rf"(?:\d\d?|{_WORD})"
    return not cell.strip().isdigit() and bool(
        re.fullmatch(f"{year}-{part}-\\d\\d?|{part}-{part}-{year}", _dashed(cell))
    )


def date_columns(names: Sequence[str]) -> list[str]:
    """Return the columns that are named as giving the day: a date; year, month and day; or year and day of year."""
    whole, year, month, day, day_of_year = (
        find_column(names, *aliases) for aliases in (_DATE, YEAR, _MONTH, DAY, _DAY_OF_YEAR)
    )
    by_initials = [[find_column(names, letter) for letter in letters] for letters in _INITIALS]
    mixed = [year, month or find_column(names, "m"), day or find_column(names, "d", "j")]
    for columns in ([year, month, day], [whole], mixed, [year, day_of_year], [year, day], *by_initials):
        if all(columns):
            return [str(column) for column in columns]
    return []


def month_columns(names: Sequence[str]) -> list[str]:
    """Return the columns that are named as giving the month: year and month, or one for both."""
    year, month = find_column(names, *YEAR), find_column(names, *_MONTH, "year month", "yyyymm", "period")
    if month is None or (year is None and find_column([month], "mm", "mn", "mo")):
        return []
    return [year, month] if year else [month]


def to_months(table: pd.DataFrame, path: Location) -> pd.DatetimeIndex | None:
    """Return first days, if every row names a whole month: 2001-01, Jan 2001, or a year and a month. Else None."""

    def first_day(cell: str) -> str:
        if not (fields := _MONTH_FIELDS.fullmatch(cell.lower())) or len(cell) == 5:  # Five digits count days.
            return ""
        month = fields[2] or fields[3]
        return f"{fields[1] or fields[4]}-{month_number(month) or month}-1"

    if not first_day("-".join(table.iloc[0])):
        return None
    days = _as_days(_joined(table).map(first_day), "%Y-%m-%d")
    return None if days.hasnans else _in_sequence(days, table, path)


def calendar_columns(names: Sequence[str]) -> set[str]:
    """Return every column that is named for a part of the calendar, and so holds no measurement."""
    return {
        name for name in names if find_column([name], *_DATE, *_YEAR_WORDS, *_MONTH_WORDS, *_DAY_WORDS, *_DAY_OF_YEAR)
    }


def to_dates(
    table: pd.DataFrame, columns: Sequence[str], path: Location, date_format: str | None = None
) -> pd.DatetimeIndex:
    """Convert a date column of `read_table`'s result, or its year, month and day columns, to days. Clock times go."""
    table = table[list(columns)]
    cells = _joined(table) if len(columns) > 1 else table.iloc[:, 0]
    codes = pd.factorize(cells, use_na_sentinel=False)[0]  # A long table or a logger repeats each day many times.
    cells = cells.iloc[np.unique(codes, return_index=True)[1]].astype(str).str.strip()
    if len(columns) == 2:
        cells = cells.str.replace(r"^(\d{4})-(\d+)$", lambda parts: parts[1] + parts[2].zfill(3), regex=True)
    column = "column '" + "', '".join(columns) + "'"
    if date_format:
        days = _as_stated(cells, date_format, path, column)
    elif any(map(_YEAR_LAST.fullmatch, cells[:1])) or (days := _as_days(cells, "%Y-%m-%d")).hasnans:
        days = _parse_spellings(cells, path, column)
    return _in_sequence(days.iloc[codes], table, path)


def _joined(table: pd.DataFrame) -> pd.Series:
    """Join the parts of each date with dashes. An empty year or month is the one above, and 2001.0 is 2001."""
    parts = [*(filled_down(cells) for _, cells in table.iloc[:, :-1].items()), table.iloc[:, -1]]
    codes, spellings = pd.MultiIndex.from_arrays(parts).factorize()
    joined = ["-".join(re.sub(r"[.,]0+$", "", str(part).strip()) for part in spelling) for spelling in spellings]
    return pd.Series(np.array(joined, object)[codes], table.index, object)


def _in_sequence(days: pd.Series, table: pd.DataFrame, path: Location) -> pd.DatetimeIndex:
    """Refuse an empty year or month where the count starts again, because there it cannot be the one above."""
    index = pd.DatetimeIndex(days, name="time")
    is_empty = (table.to_numpy()[:, :-1] == "").any(axis=1)
    starts_again = is_empty[1:] & (index[1:] < index[:-1])
    if starts_again.any() and not (index.is_monotonic_decreasing and len(index) > 2):
        problem = "The year or the month is empty, and with the one above, this date would be earlier than the last."
        raise InputError(
            problem, path, f"line {table.index[1 + starts_again.argmax()]}", "Write the year and the month in this row."
        )
    return index


def _as_stated(cells: pd.Series, date_format: str, path: Location, column: str) -> pd.Series:
    """A two-digit year is the latest that is not in the future."""
    try:
        days = _as_days(cells, date_format).dt.normalize()
    except (ValueError, re.error) as error:
        raise InputError(f"'{date_format}' is no date format.", path, column, "Write it as in %d/%m/%Y.") from error
    if days.isna().any():
        row = days.isna().argmax()
        problem = f"'{cells.iloc[row][:40]}' does not fit the date format '{date_format}'."
        raise InputError(problem, path, f"line {cells.index[row]}, {column}", "Correct the date or the format.")
    return days.mask(days > pd.Timestamp.now(), days - pd.DateOffset(years=100)) if "%y" in date_format else days


def _parse_spellings(cells: pd.Series, path: Location, column: str) -> pd.Series:
    def refuse(where: pd.Series, problem: str) -> None:
        if where.any():
            line, cell = where.idxmax(), cells.iloc[where.argmax()][:40]
            mark, year = (re.findall("[-/.]", cell) or "/")[0], "%Y" if re.search(r"\d{4}", cell) else "%y"
            keys = f'date_format: "%d{mark}%m{mark}{year}"'
            raise LayoutError(f"'{cell}' {problem}", path, f"line {line}, {column}", _WRITE_ISO, keys)

    day_first, month_first = _both_readings(cells)
    unreadable = day_first.isna() & month_first.isna()
    refuse(unreadable & cells.str.fullmatch(r"\d\d?\W\w{1,3}\W\d\d"), "has a two-digit year, which is ambiguous.")
    refuse(unreadable, "is not a date.")
    if day_first.isna().any() and month_first.isna().any():
        line, cell = month_first.isna().idxmax(), cells.iloc[month_first.isna().argmax()]
        refuse(day_first.isna(), f"has the month first, but '{cell}' on line {line} has the day first.")
    if day_first.notna().all() and month_first.notna().all():
        # The first of each month, over years, is no record of just the first twelve days of each January.
        monthly = [days for days in (day_first, month_first) if (days.dt.day == 1).all() and days.nunique() > 12]
        if monthly:
            return monthly[0]
        refuse(day_first != month_first, "is ambiguous: no date in the column shows if day or month comes first.")
    days = month_first if day_first.isna().any() else day_first
    year_last = cells.str.match(r"\d\d?\W\d")
    if 0 < year_last.sum() < len(cells) and not days.is_monotonic_decreasing:
        # A spreadsheet set to the other order converts only the dates that it can, and swaps their day and month.
        refuse(days.diff() < pd.Timedelta(0), "is out of order among mixed spellings: day and month may be swapped.")
    return days


def _both_readings(cells: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return the days if the day comes before the month, and if it does not. NaT where a cell is no such date."""
    dashed = cells.map(_dashed).reset_index(drop=True)  # Several dates may be from one line.
    day_first, month_first = _as_days(dashed, "%d-%m-%Y"), _as_days(dashed, "%m-%d-%Y")
    others = dashed[day_first.isna() & month_first.isna()]
    counted = pd.to_numeric(others.where(others.str.fullmatch("[0-9]{5}")))
    days = pd.to_datetime(counted, unit="D", origin="1899-12-30").dt.as_unit("us")  # as a spreadsheet counts them
    by_number = _as_days(others, "%Y%j")  # as SWAT writes them. Day 366 of a common year would be the next 1 January.
    days = days.fillna(by_number.where(by_number.dt.strftime("%Y%j") == others))
    for date_format in ("%Y-%m-%d", "%Y-%b-%d", "%d-%b-%Y", "%b-%d-%Y"):
        days = days.fillna(_as_days(others, date_format))
    return day_first.fillna(days).set_axis(cells.index), month_first.fillna(days).set_axis(cells.index)


def _as_days(cells: pd.Series, date_format: str) -> pd.Series:
    return pd.to_datetime(cells, format=date_format, errors="coerce").dt.as_unit("us")


def _dashed(cell: str) -> str:
    """Drop a date's clock time, put dashes between its fields, and give its month's name in English.

    >>> _dashed("1st Ago. 2001, 6:30 PM"), _dashed("20010801"), _dashed("2001年8月1日")
    ('1-aug-2001', '2001-08-01', '2001-8-1')
    """
    if _YEAR_LAST.fullmatch(cell):  # as most are, at a tenth of the cost
        return cell.replace("/", "-").replace(".", "-")
    text = _CLOCK.sub("", unicodedata.normalize("NFKC", cell[:60]).strip().lower())
    for pattern, replacement in _RESPELLINGS.items():
        text = re.sub(pattern, replacement, text)
    return re.sub(_WORD, lambda word: _MONTHS[number - 1][:3] if (number := month_number(word[0])) else word[0], text)
