"""What SWAT2012 and SWAT+ each provide, so that one runner and one study serve both."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.core.kernel import Kernel
from suite.periods import Period

Source = str | PathLike[str] | None


Ranges = Mapping[str, tuple[float, float]]


class UnsupportedError(InputError):
    """The project's model, or an option that it uses, lacks what was asked for."""


@dataclass(frozen=True, kw_only=True)
class ModelTraits:
    """What holds for every project of one model. Callers ask for a trait, and never for the model.

    Attributes:
        name: ``SWAT2012`` or ``SWAT+``.
        variable: The environment variable that names the executable.
        commands: The executable's usual names on PATH.
        reach_numbering: Ends the sentence "Reaches are numbered ...", as in ``as in fig.fig``.
        polygons: The usual name, without extension, of the shapefile of its subbasins.
        revision_files: The outputs whose heading names the revision that wrote them, the most trusted first.
        revision_pattern: Finds that revision, as its one group, in such a heading and in the executable's bytes.
        keeps_own_start: Whether a run should start with the project's own period, as rotations cannot be moved.
        rounds_gauge_positions: Whether its rain files give latitude and longitude only to about 0.1°.
    """

    name: str
    variable: str
    commands: tuple[str, ...]
    reach_numbering: str
    polygons: str
    revision_files: tuple[str, ...]
    revision_pattern: bytes
    keeps_own_start: bool
    rounds_gauge_positions: bool

    @property
    def how_to_name(self) -> str:
        """The sentence that tells a user how to name an executable."""
        return f"Name one with --executable, with 'executable' under 'swat' in a study, or in {self.variable}."


@dataclass(frozen=True)
class EarlierRun:
    """Mean flow [m³/s] at the outlet, by day, month or year as it was printed."""

    revision: str
    flow: pd.Series
    file: str


@dataclass(frozen=True)
class Remark:
    """A row of the quality table about one of the project's files.

    Attributes:
        action: How our copies put it right. Without one, every build does it, so we do too, and the answer says so.
    """

    file: str
    finding: str
    action: str | None = None


@dataclass(frozen=True)
class GivenRecord:
    """One kind of weather over a project's days, to be joined with the project's own.

    Attributes:
        values: By day, subbasin in rising order, and value: temperature has its maximum and its minimum. NaN is none.
        used: By day and subbasin, whether the given value takes the place of the project's own.
        at_gauges: Whether the values stand for the height of the project's gauges, and not of the subbasins.
    """

    values: NDArray[np.float64]
    used: NDArray[np.bool_]
    at_gauges: bool


class Scratch(Protocol):
    """A private copy of a project that prints as little as it can, and is run again and again by one worker.

    The runner calls `reset`, starts the executable in the folder, and checks its exit status. It then asks for
    `failure`, and for results only if there is none. A reader raises ValueError or OSError if its file is absent,
    short or garbled, which fails that run alone. The runner itself refuses flow that is not finite, or all zero.
    """

    def reset(self, values: Mapping[str, float]) -> None:
        """Apply one parameter set to the project as shipped, and delete the last run's flow and mark of success.

        Only files that change are written. An InputError, as for a value that does not fit, fails that run alone.
        """

    def failure(self, console: str) -> str | None:
        """Say why a run that exited with 0 is not to be trusted, if so. ``console`` is the end of what it printed."""

    def flow(self) -> NDArray[np.floating]:
        """Return m³/s, by day of the whole period and by reach, in the order that they were asked for."""

    def revision(self) -> str:
        """Return the executable's revision as the finished run states it, such as ``692`` or ``62.0.0``."""

    def balance(self) -> pd.DataFrame:
        """Return mm a day over the basin, by day and term, named as the embedded engine's. Only if ``detailed``."""

    def print_subbasins(self, terms: Sequence[str]) -> None:
        """Make the runs print what `subbasin_balance` reads of these terms. Only if ``detailed``."""

    def subbasin_balance(self, terms: Sequence[str]) -> NDArray[np.floating]:
        """Return mm by day, subbasin in rising order, and term."""

    def prove_rain(self) -> None:
        """Raise an InputError unless SWAT used the rain that it was given. Only if ``detailed``, with no values."""


class Extent(Protocol):
    """The subbasins and days that a forcing must cover."""

    @property
    def subbasins(self) -> pd.DataFrame:
        """``area_km2``, ``latitude`` and ``elevation_m`` by ``subbasin``, in rising order: a forcing's columns."""

    @property
    def period(self) -> Period:
        """The first and the last simulated day, warm-up included."""

    @property
    def days(self) -> pd.DatetimeIndex:
        """Every day of the period, named ``time``."""


class Project(Extent, Protocol):
    """A project of either model, read and never changed. A method that checks raises an InputError."""

    @classmethod
    def read(cls, folder: Path) -> Self: ...

    @property
    def model(self) -> ModelTraits: ...

    @property
    def revision(self) -> str:
        """The revision or release that the project is read as, and that its embedded engine follows."""

    def with_revision(self, revision: object) -> Self:
        """Return the same project as another revision runs it. What is no revision's name is an InputError."""

    @property
    def engine_revision(self) -> str | None:
        """The revision that the embedded engine runs for it: the same, an older one's nearest, or None."""

    @property
    def folder(self) -> Path: ...

    @property
    def hrus(self) -> pd.DataFrame:
        """A row for each HRU, with its ``subbasin``."""

    @property
    def input_files(self) -> list[Path]:
        """The files that flow depends on. They key a study's steps."""

    def digest(self, rain: bool) -> str:
        """Hash the values that a run over the period reads, with or without its rain.

        Titles, line ends, print settings and the weather of other days do not count.
        """

    @property
    def reaches(self) -> tuple[int, ...]:
        """The numbers that ``--reach`` and a study may name, in rising order."""

    @property
    def outlet(self) -> int: ...

    def remarks(self) -> list[Remark]:
        """Return what our copies mend in the project's files, and what its revision does to them unasked."""

    def check_drainage(self) -> None:
        """Refuse a subbasin whose water enters no reach."""

    def subbasins_above(self, reach: int) -> list[int]:
        """Return the numbers of the subbasins whose water passes a reach."""

    # The period

    @property
    def warm_up_years(self) -> int: ...

    def weather_period(self, rain: bool = False) -> Period:
        """Return the days that the measured weather covers. Rain is left out unless asked."""

    def record_periods(self) -> dict[str, Period]:
        """Return the days that each file of inflows or releases limits a run to, by its name."""

    def safe_start(self, first: pd.Timestamp) -> pd.Timestamp:
        """Return the first day, from this one on, on which a run may start."""

    def tell_moved_start(self, first: pd.Timestamp) -> None:
        """Warn of what SWAT does, unasked, to a run that starts on this day in place of the project's own."""

    def with_period(self, first: Any, last: Any) -> Self:
        """Return the same project over other days."""

    # Parameters

    def default_ranges(self) -> Ranges:
        """Return the parameters to calibrate, if the study names none."""

    def check_names(self, names: Iterable[Any], source: Source = None) -> object:
        """Refuse a name that no engine can apply to this project."""

    def check_changes(self, sets: pd.DataFrame, source: Source = None) -> None:
        """Refuse what `check_names` does, and a change that this project would ignore."""

    def check_ranges(self, ranges: pd.DataFrame, source: Source = None) -> None:
        """Refuse ends that a calibration cannot use."""

    def check_revision(self, revision: str, names: Sequence[str]) -> None:
        """Warn of parameters that an executable of this revision may mishandle."""

    @property
    def value_limits(self) -> Mapping[str, tuple[float, float]]:
        """The least and the greatest value that a changed parameter is clipped to, as in SWAT-CUP."""

    def with_value_limits(self, file: Path | None) -> Self:
        """Return the project with changed values clipped as SWAT-CUP clips them: by this file, its own or the usual."""

    def own_value(self, name: str) -> float | None:
        """Return the median of the values that a name selects, if it is known."""

    def change_limits(self, ranges: Ranges) -> dict[str, tuple[float, float]] | None:
        """Return the least and greatest change of each name that keeps its values physical, if they are known."""

    def resulting_values(self, values: Mapping[str, float]) -> pd.DataFrame:
        """Return what a set's relative and added changes make of each HRU's or layer's value, where that is known.

        The columns are ``parameter``, ``land_use``, ``soil``, ``before`` and ``after``.
        """

    def not_zero(self, names: Iterable[str]) -> list[str]:
        """Return the names that a search must not give the value 0."""

    # Weather

    @property
    def rain_files(self) -> list[Path]:
        """The files of measured rain. There are none if SWAT generates all of it."""

    def rain_gauges(self, period: Period | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return mm by day and gauge, at least in this period, and a row for each gauge, both numbered from 0.

        The rows hold ``id``, ``lat``, ``lon``, ``elevation`` and ``file``. What the file does not say is empty or NaN.
        """

    def own_rain(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return mm by day and subbasin from the project's gauges, and where SWAT generates it."""

    @property
    def lapses_own_rain(self) -> bool:
        """Whether `own_rain`, given back as a forcing, would lose the gauges' heights that a lapse rate needs."""

    def tell_rain_adjustments(self, forcing: pd.DataFrame | None, label: str) -> None:
        """Warn if the project scales or lapses a forcing, which is meant to be the rain itself."""

    def weather_periods(self) -> dict[str, Period | None]:
        """Return the first and last measured day of each kind of weather that it uses, or None if that is generated.

        The kinds are ``rain``, ``temperature``, ``solar``, ``humidity``, ``wind`` and ``pet``.
        """

    def with_records(self, records: Mapping[str, GivenRecord], values: Mapping[str, float]) -> Self:
        """Return the project with other weather files for its period, which every engine and copy then has.

        Callers use `core.weather.with_weather`, which checks that no day is lacking.
        """

    def generated_variables(self) -> list[str]:
        """Return the variables that `frozen` fixes: those that follow the rain, as SWAT generates them."""

    def check_freezing(self, with_executable: bool) -> None:
        """Raise an `UnsupportedError` if this project cannot be run in frozen weather."""

    def frozen(self, forcing: pd.DataFrame | None, folder: Path) -> "Project":
        """Return the project with the weather generated under this rain as measured. It may use the empty folder."""

    # Running

    def export(self, folder: Path, forcing: pd.DataFrame | None, values: Mapping[str, float]) -> None:
        """Fill an empty folder with a copy over the project's period, which the bare executable and `read` accept."""

    def open_scratch(
        self, folder: Path, forcing: pd.DataFrame | None, reaches: Sequence[int], detailed: bool
    ) -> Scratch:
        """Write a working copy into a folder that does not exist yet.

        The forcing has been through `check_forcing`, or is None for the project's own rain. A detailed copy also prints
        what `Scratch.balance` and `Scratch.prove_rain` read.
        """

    def kernel(self) -> Kernel:
        """Return the embedded engine's kernel. What it cannot run is an InputError that names the option."""

    def earlier_run(self) -> EarlierRun | None:
        """Return the flow of the user's own last run, if the folder holds one that can be read."""


def tell_remarks(project: Project) -> None:
    """Give a notice for each of the project's remarks."""
    for remark in project.remarks():
        action = f"In our copies: {remark.action}" if remark.action else "We reproduce that"
        logging.getLogger(__name__).warning("%s: %s. %s.", remark.file, remark.finding, action)


def check_reaches(project: Project, reaches: Sequence[int] | None) -> list[int]:
    """Return the reaches asked for, each once, or the outlet. One that the project lacks is an InputError."""
    wanted = list(dict.fromkeys(reaches)) if reaches is not None and len(reaches) else [project.outlet]
    if absent := [reach for reach in wanted if reach not in project.reaches]:
        raise InputError(f"There is no reach {absent[0]}.", project.folder, None, describe_reaches(project))
    return wanted


def describe_reaches(project: Project) -> str:
    """Say which numbers name the reaches."""
    reaches = project.reaches
    listed = ", ".join(map(str, reaches[:30])) + (f" … {reaches[-1]}" if len(reaches) > 30 else "")
    return f"Reaches are numbered {project.model.reach_numbering}: {listed}. The outlet is {project.outlet}."
