"""Read a user's table as text, or as a record with clock times."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from suite.errors import InputError, Location
from suite.missing import TRACES
from suite.tables.columns import date_positions, one_row_each, read_values, without_labels, without_remarks
from suite.tables.names import find_column
from suite.tables.sheet import Sheet, parse_sheet
from suite.tables.text import HeaderTest, table_text
from suite.tables.times import clock_columns, read_times, stamp_columns


def read_table(
    path: Location, required: Sequence[str | tuple[str, ...]] = (), sheet: str | None = None
) -> pd.DataFrame:
    """Read a table as stripped strings, indexed by line number.

    Args:
        path: A text table, gzipped or not, or a workbook.
        required: Columns that must be there, in any letter case. Each is a name, or a tuple of aliases whose
            first is the name that the result uses.
        sheet: A workbook's sheet. By default, the only one that has those columns.
    """
    wanted = _with_aliases(required)
    found = _read_sheet(Path(path), partial(_has_all, wanted) if wanted else None, sheet)
    positions = [position for position, name in enumerate(found.names) if name]
    found.require_distinct(positions)
    return found.cells(positions).rename(columns={found.names[found.position(*names)]: names[0] for names in wanted})


def read_record(path: Location, columns: Sequence[str | tuple[str, ...]], keep_first: bool = False) -> pd.DataFrame:
    """Read some columns of a record at any step: floats by ``time``, sorted, with NaN for missing.

    Args:
        columns: Names, or tuples of aliases. The result has them in this order, under the file's own headings.
        keep_first: Where a few times appear twice with different values, keep the first with a notice.
    """
    wanted = _with_aliases(columns)
    sheet = _read_sheet(Path(path), lambda cells: _has_all(wanted, cells) or cells[:2] == ["TIMESTAMP", "RECORD"])
    positions = [sheet.position(*names) for names in wanted]
    if repeated := [sheet.names[position] for position in positions if positions.count(position) > 1]:
        raise InputError(f"The column '{repeated[0]}' is named twice.", path, None, "Give each one role.")
    sheet = without_labels(sheet)
    stamps = stamp_columns(sheet)
    dated_by = stamps or date_positions(sheet)
    timed_by = [] if stamps else [sheet.names.index(name) for name in clock_columns(sheet.names)]
    sheet = without_remarks(sheet, dated_by[0])
    times = read_times(sheet, dated_by, [position for position in timed_by if position not in dated_by + positions])
    # A unit joins its column's name, where callers can check it.
    values = read_values(sheet, positions, TRACES).rename(
        columns=lambda name: f"{name} {sheet.units.get(name, '')}".strip()
    )
    return one_row_each(values, times, path, keep_first)


def _read_sheet(path: Path, is_header: HeaderTest | None, sheet: str | None = None) -> Sheet:
    return parse_sheet(table_text(path, is_header, sheet), path, is_header)


def _with_aliases(columns: Sequence[str | tuple[str, ...]]) -> list[tuple[str, ...]]:
    return [(names,) if isinstance(names, str) else names for names in columns]


def _has_all(wanted: list[tuple[str, ...]], cells: list[str]) -> bool:
    return all(find_column(cells, *names) for names in wanted)
