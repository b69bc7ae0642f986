"""What a study says about a table, and the error that asks it to say more."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field

from suite.errors import InputError, Location, NeedsSettingError
from suite.missing import NO_READING, SERIES_CODES, TRACES
from suite.settings import ONE_OR_MANY, Settings
from suite.tables.names import id_key
from suite.tables.units import FLOW, RAIN, Quantity

Texts = Annotated[tuple[str, ...], ONE_OR_MANY]
LineNumber = Annotated[int, Field(ge=1, le=10**8)]


class Layout(Settings):
    """The ``layout`` of a table that cannot be read without help. Lines count from 1, as in an editor.

    Attributes:
        names: The columns' names, for a table without a header or in place of its own.
        date: The column of dates, or those of year, month and day, or of year and day of year.
        short_rows: Whether a row may end early, so that its last columns are empty.
        only: The rows to read, by what they hold in some columns.
    """

    header_line: LineNumber | None = None
    first_line: LineNumber | None = None
    last_line: LineNumber | None = None
    names: Texts = ()
    separator: Literal[",", ";", "|", "tab", "space"] | None = None
    decimal: Literal[".", ","] | None = None
    date: Annotated[Texts, Field(max_length=3)] = ()
    date_format: Annotated[str, Field(pattern=r"^(?:[^%]|%[YymdjbBHIMSfp])*$")] | None = None
    station: str | None = None
    short_rows: bool = False
    only: dict[str, Texts] | None = None

    @property
    def separator_mark(self) -> str | None:
        return {"tab": "\t", "space": " "}.get(self.separator or "", self.separator)

    def __hash__(self) -> int:
        return hash(self.model_dump_json())


UNSTATED = Layout()


@dataclass(frozen=True)
class TableLayout:
    """What is known of a table beforehand.

    Attributes:
        value_column: The column of values, if the table has others.
        missing, trace: The table's own codes for no reading, and for 0.
        months: Whether rows may be dated by their month alone.
        by_station: Whether a table of one station is long too, so that its series bears the station's id.
        lost: The value of a cell that says its reading is missing, for a table whose blanks mean something else.
        series: The only series that is wanted: a column, or a station.
        ids: The stations that are expected.
        value_key: What the study calls ``value_column``.
    """

    quantity: Quantity | None = None
    sheet: str | None = None
    value_column: str | None = None
    missing: tuple[str, ...] = ()
    trace: tuple[str, ...] = ()
    months: bool = False
    by_station: bool = False
    lost: float | None = None
    stated: Layout = UNSTATED
    series: str | None = None
    ids: tuple[str, ...] = ()
    value_key: str = "value_column"

    @cached_property
    def codes(self) -> dict[str, float]:
        missing = dict.fromkeys(self.missing, math.nan)
        if self.lost is not None:
            missing = dict.fromkeys([*NO_READING, *map(str, SERIES_CODES), *self.missing], self.lost)
        return ({} if self.quantity is FLOW else TRACES) | missing | dict.fromkeys(self.trace, 0.0)

    @cached_property
    def _id_keys(self) -> set[str]:
        return set(map(id_key, self.ids))

    def expects(self, heading: str) -> bool:
        """Tell whether a heading, with or without a unit, names one of the expected stations."""
        return id_key(heading) in self._id_keys or id_key(RAIN.without_units(heading)) in self._id_keys


class LayoutError(InputError):
    """A fault that a study can settle. ``keys`` is an example of its ``layout``, for the tables that can have one."""

    def __init__(
        self, problem: str, file: Location | None, place: str | None, remedy: str | None, keys: str = ""
    ) -> None:
        super().__init__(problem, file, place, remedy)
        self.keys = keys


class NoNumberError(InputError):
    """A cell among numbers holds something else."""


@contextmanager
def offering_keys(layout: TableLayout) -> Iterator[None]:
    """Name the key that settles a fault, if the table is one of those that a study describes."""
    try:
        yield
    except (LayoutError, NoNumberError) as error:
        if layout.quantity is None:
            raise
        if isinstance(error, LayoutError):
            offer = f"Or say it beside the file's name in the study, as in 'layout: {{{error.keys}}}'."
        else:
            offer = "Or list it in the study under 'missing'."
            offer += f" If another column has the values, name that as '{layout.value_key}'."
        raise NeedsSettingError(error.problem, error.file, error.place, f"{error.remedy} {offer}") from error
