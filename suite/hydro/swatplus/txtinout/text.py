"""SWAT+'s input files: a title, a header, and rows whose values count by position, not by their heading."""

import math
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from suite.errors import InputError
from suite.hydro.core.folder import read_lines

# SWAT+ hands file names to the system as bytes, so they are in the system's encoding. Other bytes pass unchanged.
ENCODING, ERRORS = "locale", "surrogateescape"
NULL = "null"
UPGRADE = "Open the project in a newer SWAT+ Editor, and write its files again."
MOST_OBJECTS = 10_000_000
_VALUE = re.compile(r""""[^"]*"|'[^']*'|[^\s,]+""", re.ASCII)
_UP_TO_SLASH = re.compile(r"""(?:(?<![^\s,])(?:"[^"]*"|'[^']*')|[^/])*""", re.ASCII)


def split(line: str) -> list[str]:
    """Return a line's values, without their quotes.

    >>> split("s1,  'my gauge.pcp'\\t0")
    ['s1', 'my gauge.pcp', '0']
    """
    if line.isascii() and not ("," in line or "'" in line or '"' in line):
        return line.split()  # Five times as fast.
    return [value.strip("\"'") for value in _VALUE.findall(line)]


def to_number(word: str) -> float:
    """Read a number as Fortran writes it, or return NaN."""
    try:
        return float(word.lower().replace("d", "e"))
    except ValueError:
        return math.nan


def with_value(line: str, position: int, value: str) -> str:
    """Return the line with one value replaced, or added if it comes just after the last."""
    found = list(_VALUE.finditer(line))
    if position == len(found):
        return f"{line.rstrip()}  {value}"
    return line[: found[position].start()] + value + line[found[position].end() :]


@dataclass(frozen=True)
class Row:
    """A line that holds something, and where it stands."""

    path: Path
    line: int
    text: str

    @cached_property
    def values(self) -> list[str]:
        return split(self.text)

    @cached_property
    def values_read(self) -> list[str]:
        """The values before a slash outside quotes, at which SWAT+ stops reading.

        >>> Row(Path(), 1, "'/=' 2 corn/soy 4").values_read
        ['/=', '2', 'corn']
        """
        before = _UP_TO_SLASH.match(self.text) if "/" in self.text else None
        return split(before[0]) if before and before[0] != self.text else self.values

    def word(self, position: int, name: str) -> str:
        if position >= len(self.values):
            raise self.fault(f"The line ends before {name}, its value number {position + 1}.")
        return self.values[position]

    def number(self, position: int, name: str) -> float:
        word = self.word(position, name)
        if math.isfinite(number := to_number(word)):
            return number
        raise self.fault(f"{name} is '{word}', which is not a number.")

    def integer(self, position: int, name: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,9}", word := self.word(position, name)):
            raise self.fault(f"{name} is '{word}', which is not a whole number.")
        return int(word)

    def ids(self, count_at: int) -> list[int]:
        """Read a count and that many ids. A negative one closes a range."""
        ids: list[int] = []
        for position in range(count_at + 1, count_at + 1 + self.integer(count_at, "the number of ids")):
            if abs(number := self.integer(position, "an id")) > MOST_OBJECTS:
                raise self.fault(f"There is no id {abs(number)}.")
            ids += range(ids[-1] + 1, 1 - number) if number < 0 and ids else [abs(number)]
        return ids

    def with_values(self, values: Mapping[int, str]) -> "Row":
        """Return the row with the values at some positions replaced."""
        text = self.text
        for position, value in values.items():
            text = with_value(text, position, value)
        return replace(self, text=text)

    def take(self, rows: Iterator["Row"], count: int) -> list["Row"]:
        """Return the lines that this one announces."""
        if len(taken := list(islice(rows, max(count, 0)))) < count:
            raise self.fault(f"{count} lines should follow this one, but the file ends after {len(taken)}.")
        return taken

    def fault(self, problem: str, remedy: str = "Correct the line.") -> InputError:
        return InputError(problem, self.path, f"line {self.line}", remedy)


def read_rows(path: Path, at_least: int = 3) -> list[Row]:
    """Read a file from its title on. Blank lines do not count, as in SWAT+."""
    rows = [Row(path, line, text) for line, text in enumerate(read_lines(path, ENCODING), 1) if text.strip()]
    if len(rows) < at_least:
        problem = f"The file has {len(rows)} lines, and SWAT+ needs at least {at_least}."
        raise InputError(problem, path, None, "Write the project again with the SWAT+ Editor.")
    return rows


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("\n".join(lines) + "\n", ENCODING, ERRORS)


def search_finds(names: Sequence[str], name: str) -> bool:
    """Say whether a name is found by bisection, which is how SWAT+ looks up stations and weather files.

    >>> search_finds(["p1", "p10", "p2"], "p10"), search_finds(["p1", "p2", "p10"], "p10")
    (True, False)
    """
    low, high = 0, len(names) - 1
    while high - low > 1:
        middle = (low + high) // 2
        if names[middle] == name:
            return True
        low, high = (low, middle) if names[middle] > name else (middle, high)
    return bool(names) and name in (names[low], names[high])


def require_listed(row: Row, name: str, names: Container[str], listing: str, otherwise: str) -> None:
    """Refuse a row that refers to a name which another file lacks."""
    if name not in names:
        raise row.fault(f"'{name}' is not in {listing}, so SWAT+ would {otherwise}.", "Add it, or correct the name.")
