"""fig.fig: the commands that SWAT executes each day, in order."""

from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate

from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.txtinout.fortran import fixed_row, repeated


class Code(IntEnum):
    """SWAT's command numbers."""

    FINISH = 0
    SUBBASIN = 1
    ROUTE = 2
    ROUTRES = 3
    TRANSFER = 4
    ADD = 5
    RECHOUR = 6
    RECMON = 7
    RECYEAR = 8
    SAVE = 9
    RECDAY = 10
    RECCNST = 11
    STRUCTURE = 12
    APEX = 13
    SAVECONC = 14
    AUTOCAL = 16
    ROUTEUNIT = 17
    ROUTELS = 18


RECORDS = (Code.RECDAY, Code.RECMON, Code.RECYEAR, Code.RECCNST)
_ONE_LINE = (Code.ADD, Code.STRUCTURE, Code.ROUTELS)
_CLEAR_OUTPUT_FIRST = (Code.ROUTE, Code.ADD, Code.STRUCTURE)
_COLUMNS = (*repeated(5, 6, 0, skip=10), (0, 6, 3))


@dataclass(frozen=True)
class Transfer:
    """What a ``transfer`` command says besides its source's number. SWAT does not look at the destination's kind."""

    from_reservoir: bool
    destination: int
    rule: int
    amount: float
    first_month: int
    last_month: int
    hydrograph: int
    finds_no_water: bool = False
    """Its source is a reach that has not yet been routed that day."""


@dataclass(frozen=True)
class Command:
    """One command. ``number`` is its subbasin, reach or reservoir; for ``add`` it is the first hydrograph."""

    code: Code
    output: int
    number: int
    inflow: int
    overland_fraction: float
    file: str
    line: int
    transfer: Transfer | None = None

    @property
    def inflows(self) -> tuple[int, ...]:
        """The hydrographs whose water it passes on."""
        if self.transfer:
            return () if self.transfer.finds_no_water else (self.transfer.hydrograph,)
        if self.code in (Code.ROUTE, Code.ROUTRES):
            return (self.inflow,)
        return {Code.ADD: (self.inflow, self.number), Code.STRUCTURE: (self.number,)}.get(self.code, ())

    @property
    def makes_output(self) -> bool:
        """The other commands use the output's column for something else."""
        return self.code not in (Code.TRANSFER, Code.SAVE, Code.SAVECONC, Code.AUTOCAL)


def read_network(folder: Folder, name: str) -> tuple[Command, ...]:
    """Read the commands up to ``finish``."""
    commands: list[Command] = []
    made: set[int] = set()
    lines = enumerate(folder.lines(name, "file.cio"), 1)
    for line, text in lines:
        if text.startswith("*"):
            continue
        try:
            numbers = fixed_row(text, _COLUMNS)
            code, output, number, inflow = Code(int(numbers[0])), *map(int, numbers[1:4])
        except (ValueError, OverflowError):
            raise folder.fault(name, line, f"'{text.strip()[:40]}' is not a command in SWAT's columns.") from None
        if code == Code.FINISH:
            break
        second = "" if code in _ONE_LINE else next(lines, (0, ""))[1]
        transfer = _read_transfer(folder, name, line, text, second) if code == Code.TRANSFER else None
        if transfer and not transfer.from_reservoir:
            is_routed = any((each.code, each.number) == (Code.ROUTE, number) for each in commands)
            transfer = replace(transfer, finds_no_water=not is_routed)
        command = Command(code, output, number, inflow, numbers[5], second[10:23].strip(), line, transfer)
        if missing := set(command.inflows) - made:
            raise folder.fault(name, line, f"Hydrograph {min(missing)} is used before any command makes it.")
        if code in _CLEAR_OUTPUT_FIRST and output in command.inflows:
            problem = f"Hydrograph {output} is both an input and the output, so SWAT would lose its water."
            raise folder.fault(name, line, problem, "Give the output a number of its own.")
        if command.makes_output:
            made.add(output)
        commands.append(command)
    for code in (Code.SUBBASIN, Code.ROUTE):
        listed = [command.number for command in commands if command.code == code]
        if not listed or len(set(listed)) < len(listed):
            problem = f"There must be at least one '{code.name.lower()}' command, and one only for each number."
            raise folder.fault(name, None, problem, "Write the file again from your SWAT interface.")
    return tuple(commands)


def _read_transfer(folder: Folder, name: str, line: int, first: str, second: str) -> Transfer:
    try:
        _, source_kind, _, _, destination, amount, rule = fixed_row(first, (*_COLUMNS, (0, 9, 0)))
        first_month, last_month, hydrograph = map(int, fixed_row(second, repeated(3, 4, 0, skip=10)))
        return Transfer(source_kind == 2, int(destination), int(rule), amount, first_month, last_month, hydrograph)
    except (ValueError, OverflowError):
        raise folder.fault(name, line, "The transfer's two lines are not in SWAT's columns.") from None


def drained_subbasins(commands: tuple[Command, ...]) -> dict[int, set[int]]:
    """Return for each reach the subbasins whose water passes through it."""
    carried: dict[int, set[int]] = {}
    reaches = {}
    for command in commands:
        if command.makes_output:
            own = {command.number} if command.code == Code.SUBBASIN else set()
            carried[command.output] = own.union(*(carried[inflow] for inflow in command.inflows))
        if command.code == Code.ROUTE:
            reaches[command.number] = carried[command.output]
    return reaches


def subbasins_before(commands: tuple[Command, ...], code: Code) -> list[int]:
    """Count for each reach or reservoir the subbasins that SWAT has run by then."""
    counts = accumulate(int(command.code == Code.SUBBASIN) for command in commands)
    return [count for command, count in zip(commands, counts, strict=True) if command.code == code]
