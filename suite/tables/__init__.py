"""The one reader of users' tables, and the writer of ours. docs/reference/tables.md lists what is accepted."""

from suite.tables.daily import read_series
from suite.tables.dates import to_dates
from suite.tables.names import find_column
from suite.tables.numbers import to_numbers
from suite.tables.reading import read_record, read_table
from suite.tables.writing import read_written, write_table

__all__ = [
    "find_column",
    "read_record",
    "read_series",
    "read_table",
    "read_written",
    "to_dates",
    "to_numbers",
    "write_table",
]
