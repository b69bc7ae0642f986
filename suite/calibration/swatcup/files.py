"""The layouts of SWAT-CUP's input files. In a line, a colon starts a comment."""

import logging
import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suite.decoding import read_text
from suite.errors import InputError

MAX_FILE_BYTES = 100_000_000
OBJECTIVE_CODES = ("mult", "sum", "r2", "chi2", "nse", "br2", "ssqr", "pbias", "kge", "rsr", "mns")
"""In the order of SWAT-CUP 2019. Older releases number them otherwise, and say so beside the number."""

STEP_CODES = ("daily", "monthly", "yearly")
_LAST_DIGIT = 1e-4
_YEAR = re.compile(r"(18|19|20|21)\d\d")
_COMMENT = re.compile(r"(?<!\d):|:(?!\d)")  # not the colon of a time of day in a row's label


class Line(NamedTuple):
    """A line that holds something, with its place for messages."""

    path: Path
    number: int
    words: list[str]
    text: str

    def fault(self, problem: str, remedy: str = "Correct the line.") -> InputError:
        return InputError(problem, self.path, f"line {self.number}", remedy)

    def real(self, what: str, position: int = 0) -> float:
        with suppress(ValueError, IndexError):
            number = float(self.words[position])
            if math.isfinite(number):
                return number
        remedy = "Write decimals with a point, and part the columns by spaces or tabs."
        raise self.fault(f"{what} must be a number, but the line reads '{' '.join(self.words)[:60]}'.", remedy)

    def whole(self, what: str, most: int = 10**6, position: int = 0) -> int:
        number = self.real(what, position)
        if number % 1 or not 1 <= number <= most:
            raise self.fault(f"{what} must be a whole number from 1 to {most}, but is {number:g}.")
        return int(number)


def _words(line: str) -> list[str]:
    """Spaces part the words, or commas in a row of a CSV file. Any other comma may be a decimal one, and stays."""
    words = _COMMENT.split(line, 1)[0].split()
    if len(words) == 1 and re.fullmatch(r"\d+,[^,;]+,[^;]*", words[0]):
        return words[0].rstrip(",").split(",")
    return words


class Lines:
    """A file's lines without their comments, to be taken in order."""

    def __init__(self, path: Path) -> None:
        text = read_text(path, MAX_FILE_BYTES)
        self.path, self._taken = path, 0
        self._lines = [
            Line(path, number, words, line)
            for number, line in enumerate(text.split("\n"), 1)
            if (words := _words(line)) and not words[0].startswith(("//", "\x1a"))
        ]

    def take(self, what: str) -> Line:
        if self._taken == len(self._lines):
            raise InputError(f"The file ends before {what}.", self.path, None, "Correct its counts, or restore it.")
        self._taken += 1
        return self._lines[self._taken - 1]

    def take_while(self, single: bool) -> list[Line]:
        """Take the next lines that start with a number: those with a `single` word, or those with more."""
        ahead = (self._lines[at] for at in range(self._taken, len(self._lines)))
        taken = list(
            takewhile(lambda line: line.words[0][0] in "+-.0123456789" and single != (len(line.words) > 1), ahead)
        )
        self._taken += len(taken)
        return taken

    def rest(self) -> list[Line]:
        return self._lines[self._taken :]


Ranges = dict[str, tuple[float, float]]


def read_ranges(path: Path) -> tuple[Ranges, int]:
    """Read SUFI-2's par_inf.txt: the ranges, and the runs of an iteration."""
    lines = Lines(path)
    count = lines.take("the number of parameters").whole("The number of parameters")
    runs = lines.take("the number of simulations").whole("The number of simulations")
    return _counted_ranges(lines, count), runs


def read_swarm_ranges(path: Path) -> tuple[Ranges, float]:
    """Read PSO's par_inf.txt: the ranges, and the behavioural threshold. The swarm's settings come first."""
    lines = Lines(path)
    if len(settings := lines.take_while(single=True)) < 4:
        remedy = "Compare it with the par_inf.txt of a new PSO project."
        raise InputError("The settings of the swarm and the number of parameters must come first.", path, None, remedy)
    count = settings[-1].whole("The number of parameters")
    return _counted_ranges(lines, count), settings[2].real("The behavioural threshold")


def read_listed_ranges(path: Path) -> Ranges:
    """Read the ranges of GLUE, ParaSol or MCMC: a table with a header, which for MCMC also has its error model."""
    lines = Lines(path)
    header = [word.lower() for word in lines.take("its header").words]
    if "minimum" not in header:
        raise InputError("The header has no column 'Minimum'.", path, None, "Restore the file's first line.")
    ranges: Ranges = {}
    for line in takewhile(lambda line: "__" in line.words[0], lines.rest()):
        ranges[line.words[0]] = _range(line, header.index("minimum"), ranges)
        if dict(zip(header, line.words, strict=False)).get("actestim") == "F":  # MCMC holds it at its value.
            ranges[line.words[0]] = (line.real("Its value", 1),) * 2
    if not ranges:
        raise InputError("No parameter follows the header.", path, None, "List them, as in r__CN2.mgt -0.2 0.2.")
    return ranges


def _counted_ranges(lines: Lines, count: int) -> Ranges:
    """Rows beyond the stated number are notes."""
    ranges: Ranges = {}
    for position in range(1, count + 1):
        line = lines.take(f"parameter {position} of {count}")
        if "__" not in line.words[0]:
            problem = (
                f"Parameter {position} of {count} is expected here, but the line starts with '{line.words[0][:40]}'."
            )
            raise line.fault(problem, "Correct the number of parameters above.")
        ranges[line.words[0]] = _range(line, 1, ranges)
    return ranges


def _range(line: Line, position: int, earlier: Ranges) -> tuple[float, float]:
    name = line.words[0]
    low, high = line.real(f"The lower end of {name}", position), line.real(f"The upper end of {name}", position + 1)
    if name in earlier:
        raise line.fault(f"{name} appears twice.", "Remove one, and lower the number of parameters.")
    if low > high:
        raise line.fault(f"The range of {name} runs from {low:g} down to {high:g}.", "Put the lower end first.")
    return low, high


def read_sample(path: Path, ranges: Mapping[str, Sequence[float]], runs: int) -> np.ndarray:
    """Read par_val.txt as (run, parameter) values. It names no column, so only the ranges can show a wrong order."""
    lines, remedy = Lines(path).rest(), "List the parameters as that iteration's par_inf.txt does, in its order."
    if wrong := [line for line in lines if len(line.words) != len(ranges) + 1]:
        expected = f"A run's number and {len(ranges)} values are expected"
        raise wrong[0].fault(f"{expected}, but the line has {len(wrong[0].words)} columns.", remedy)
    if len(lines) != runs:
        raise InputError(f"It holds {len(lines)} runs, but an iteration has {runs}.", path, None, "Set 'runs' to that.")
    values = np.array([[line.real(name, column) for column, name in enumerate(ranges, 1)] for line in lines])
    inside = values.clip(*np.transpose(list(ranges.values())))
    outside = ~np.isclose(values, inside, rtol=1e-6, atol=_LAST_DIGIT)
    if outside.any():
        row, column = np.argwhere(outside)[0]
        name, (low, high) = list(ranges.items())[column]
        raise lines[row].fault(f"{name} is {values[row, column]:g}, outside its range of {low:g} to {high:g}.", remedy)
    return inside


class ObservedSeries(NamedTuple):
    """An observed variable. Each row holds a serial number, a label and a value."""

    name: str
    weight: float
    separated: bool
    error_percent: float | None
    rows: list[Line]


class Observed(NamedTuple):
    """What observed.txt holds."""

    objective: str
    threshold: float
    power: float
    series: list[ObservedSeries]


def read_observed(path: Path) -> Observed:
    """Read observed.txt. Its fourth line, the power of MNS, is absent from older projects."""
    lines = Lines(path)
    count = lines.take("the number of variables").whole("The number of observed variables")
    objective = _objective(lines.take("the objective"))
    threshold = lines.take("the threshold").real("The behavioural threshold")
    powers = [line.real("The power of MNS") for line in lines.take_while(single=True)]
    series = [_read_series(lines, f"variable {position} of {count}") for position in range(1, count + 1)]
    return Observed(objective, threshold, powers[0] if powers else 1.0, series)


def _objective(line: Line) -> str:
    """Return the objective that the line's own legend gives its number."""
    code = line.whole("The objective function type", len(OBJECTIVE_CODES))
    legend = {int(number): name.lower() for number, name in re.findall(r"(\d{1,2}) ?= ?([a-zA-Z]\w*)", line.text)}
    name = legend.get(code, OBJECTIVE_CODES[code - 1])
    if (name := {"ns": "nse"}.get(name, name)) not in OBJECTIVE_CODES:
        raise line.fault(f"The objective '{name}' is not known.", "Choose another, such as 5 for NS.")
    return name


def read_observed_reaches(path: Path) -> list[ObservedSeries]:
    """Read observed_rch.txt, which has the series without weights, in the order in which they are extracted."""
    lines, series = Lines(path), []
    count = lines.take("the number of variables").whole("The number of observed variables")
    for position in range(1, count + 1):
        name = lines.take(f"variable {position} of {count}").words[0]
        series.append(ObservedSeries(name, 1.0, False, None, _rows(lines, name, lines.take(f"the rows of {name}"))))
    return series


def _read_series(lines: Lines, what: str) -> ObservedSeries:
    title, heading = lines.take(what), lines.take_while(single=True)
    if len(heading) != 7:
        problem = f"The name of {what} and seven lines of settings are expected here, but {len(heading)} follow."
        raise title.fault(problem, "Compare it with the observed.txt of a new SWAT-CUP project.")
    name = title.words[0]
    weight, dynamic, constant, low_weight, high_weight, error, _ = (line.real("This setting") for line in heading)
    if weight < 0 or not 0 <= error <= 100:
        raise title.fault(f"{name} has the weight {weight:g} and an error of {error:g}%.", "Correct the lines below.")
    separated = (dynamic == 1 or constant > 0) and low_weight != high_weight
    return ObservedSeries(name, weight, separated, error, _rows(lines, name, heading[-1], 4 if dynamic == 1 else 3))


def _rows(lines: Lines, name: str, stated: Line, columns: int = 3) -> list[Line]:
    """Take as many rows of a series as the line ``stated`` says."""
    count, rows = stated.whole("The number of data points"), lines.take_while(single=False)
    if len(rows) < count:
        raise stated.fault(f"{name} should have {count} data points, but {len(rows)} rows follow.")
    if len(rows) > count:
        message = "%s: only the first %d of the %d rows of %s are read, as its number of data points says."
        logging.getLogger(__name__).warning(message, lines.path, count, len(rows), name)
    for row in rows[:count]:  # in '1 Jan 1992 3.5' the year would pass for the flow
        if len(row.words) > columns and row.words[-1][-1].isdigit() and not _YEAR.search(row.words[1]):
            problem = f"Three columns are expected, but the line reads '{' '.join(row.words)[:60]}'."
            raise row.fault(problem, "Write each label without spaces, like FLOW_OUT_1_1993.")
    return rows[:count]


class Extraction(NamedTuple):
    """What extract_rch.def takes from output.rch: a (column, reach) for each series, from a year, at a step."""

    series: list[tuple[int, int]]
    first_year: int
    step: str


def read_extraction(path: Path) -> Extraction:
    """Read a method's extract_rch.def. A list of numbers may run over several lines."""
    lines = Lines(path)

    def number(what: str, most: int = 10**6) -> int:
        return lines.take(what.lower()).whole(what, most)

    def numbers(what: str, count: int) -> list[int]:
        found: list[int] = []
        while len(found) < count:
            line = lines.take(what.lower())
            line = line._replace(words=re.findall(r"[^, ]+", " ".join(line.words)) or line.words)
            if line.words[0].lower() == "all":
                return list(range(1, count + 1))
            found += [line.whole(what, position=at) for at in range(min(len(line.words), count - len(found)))]
        return found

    lines.take("the output file's name")
    columns = numbers("A column number", number("The number of variables", 100))
    total = number("The total number of reaches", 100_000)
    series = [
        (column, reach)
        for column in columns
        for reach in numbers("A reach number", number("The number of reaches to get", total))
    ]
    first_year, _ = number("The beginning year", 2200), number("The end year", 2200)
    return Extraction(series, first_year, STEP_CODES[number("The time step", len(STEP_CODES)) - 1])
