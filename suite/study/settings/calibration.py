"""The study file's ``calibration`` section."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationInfo, field_validator

from suite.calibration import SearchSettings
from suite.calibration.timing import MOST_RUNS
from suite.errors import InputError
from suite.hydro import ONE_SET_SUFFIXES, from_pyswatplus, read_ranges
from suite.settings import Settings, UserPath
from suite.study.inputs.targets import TargetSource

ALL = "all"
"""As ``forcing``, one parameter set is fitted to every scenario at once. A scenario of this name goes first."""
OTHER_SEEDS = 2
LUSHUI = "lushui"
"""As ``parameters``, the twelve of that paper."""
LUSHUI_RANGES = {
    "r__CN2.mgt": (-0.3, 0.3),
    "v__ALPHA_BF.gw": (0.01, 1.0),
    "v__GW_DELAY.gw": (0.1, 450.0),
    "v__GW_REVAP.gw": (0.02, 0.2),
    "v__CANMX.hru": (0.0, 20.0),
    "v__CH_N2.rte": (0.01, 0.3),
    "v__CH_K2.rte": (0.0, 200.0),
    "r__SOL_K().sol": (-0.5, 0.8),
    "v__GWQMN.gw": (0.0, 5000.0),
    "v__ESCO.hru": (0.01, 1.0),
    "v__SURLAG.bsn": (0.05, 24.0),
    "v__SOL_BD().sol": (0.9, 2.5),
}
"""The paper gives no ranges. These hold the four optima of its Table 4, where SOL_BD is a density in g/cm³."""
MOST_OFFSET_HOURS = 240
LEAST_RUNS_FOR_TIMING = 256
"""With a smaller budget, an executable leaves the dates as they are."""


def _both_ends(ends: Any) -> Any:
    return (ends, ends) if isinstance(ends, int | float | str) else ends


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("Give the lower bound first, as in [-0.2, 0.2]")
    return ends


Range = Annotated[tuple[float, float], BeforeValidator(_both_ends), AfterValidator(_rising)]


def _shares(ends: tuple[float, float]) -> tuple[float, float]:
    if not 0 <= ends[0] < ends[1]:
        raise ValueError("Give the least and the greatest share, as in [0.2, 0.5]")
    if ends[0] > 1:
        raise ValueError("Give shares and not percentages, as in [0.2, 0.5]")
    return ends


class Limits(Settings):
    """The shares of the basin's water balance that a set should keep to, over the calibration period."""

    baseflow_index: Annotated[tuple[float, float], AfterValidator(_shares)] | None = None
    et_share: Annotated[tuple[float, float], AfterValidator(_shares)] | None = None


class Checks(Settings):
    """The three checks of the ranking. One that is not stated is on, unless an executable makes the search."""

    own_forcing: bool | None = None
    other_seeds: int | None = Field(default=None, ge=0, le=20)
    frozen_weather: bool | None = None

    @field_validator("other_seeds", mode="before")
    @classmethod
    def _yes_or_no(cls, count: Any) -> Any:
        return (OTHER_SEEDS if count else 0) if isinstance(count, bool) else count


NO_CHECKS = Checks(own_forcing=False, other_seeds=0, frozen_weather=False)


class CalibrationSettings(SearchSettings):
    """Where the one parameter set that all scenarios share comes from, and how the ranking under it is checked."""

    model_config = ConfigDict(serialize_by_alias=True)

    forcing: str | None = None
    other_run: UserPath | None = Field(default=None, alias="from")
    values: UserPath | None = None
    parameters: dict[str, Range] | None = Field(default=None, min_length=1)
    continue_from: UserPath | None = None
    nested: bool = False
    limits: Limits = Limits()
    targets: tuple[TargetSource, ...] = Field(default=(), max_length=20)
    timing: Literal["auto", "stated"] | float = "auto"
    checks: Checks = Checks()

    @field_validator("parameters", mode="before")
    @classmethod
    def _named_list(cls, parameters: Any) -> Any:
        return dict(LUSHUI_RANGES) if isinstance(parameters, str) and parameters.lower() == LUSHUI else parameters

    @field_validator("targets", mode="before")
    @classmethod
    def _one_or_more(cls, targets: Any) -> Any:
        return [targets] if isinstance(targets, dict) else targets

    @field_validator("timing", mode="before")
    @classmethod
    def _word_or_hours(cls, timing: Any) -> Any:
        if type(timing) in (int, float) and abs(timing) <= MOST_OFFSET_HOURS:
            return timing
        if (word := str(timing).strip().lower()) in ("auto", "stated"):
            return word
        raise ValueError(f"Give auto, stated, or the hours by which to put the rain later, at most {MOST_OFFSET_HOURS}")

    @field_validator("parameters", mode="before")
    @classmethod
    def _from_pyswatplus(cls, parameters: Any, info: ValidationInfo) -> Any:
        if isinstance(parameters, str) and parameters.lower().endswith(ONE_SET_SUFFIXES):
            try:
                return read_ranges(TypeAdapter(UserPath).validate_python(parameters, context=info.context))
            except InputError as error:
                raise ValueError(str(error).rstrip(".")) from error
        try:
            return from_pyswatplus(parameters) if isinstance(parameters, list) else parameters
        except InputError as error:
            raise ValueError(f"A list is read as pySWATPlus's dictionaries. In {error}".rstrip(".")) from error

    @field_validator("checks", mode="before")
    @classmethod
    def _all_or_none(cls, checks: Any) -> Any:
        return dict.fromkeys(Checks.model_fields, checks) if isinstance(checks, bool | None) else checks

    @property
    def needs_forcing(self) -> bool:
        """Whether the shared set is calibrated here. Beside ``parameters``, the user's ``values`` only fix others."""
        if self.other_run:
            return False
        return self.values is None or self.parameters is not None or self.continue_from is not None

    @property
    def searches(self) -> bool:
        """Whether anything is calibrated, so that the ranges matter."""
        return self.needs_forcing or bool(self.checks.own_forcing)

    @property
    def stated_offset(self) -> dict[str, float]:
        """The fact of a calibration that a ``timing`` in hours gives."""
        return {} if isinstance(self.timing, str) else {"offset_hours": self.timing}

    @property
    def has_penalty(self) -> bool:
        """Whether the water balance has a say in the search."""
        return bool(self.targets) or self.limits != Limits()

    def timing_runs(self, engine: str) -> int:
        """Return the most runs that fitting the offset may take. An executable gives it a quarter of its budget."""
        budget = self.runs * self.iterations
        if engine == "executable":
            return budget // 4 if budget >= LEAST_RUNS_FOR_TIMING else 0
        return MOST_RUNS

    def for_engine(self, engine: str, ranges: Mapping[str, tuple[float, float]], timing_runs: int = 0) -> Self:
        """Return the search that an engine makes. The executable's stays within runs × iterations."""
        return self.within_budget(ranges, timing_runs) if engine == "executable" else self

    def checks_made(self, executable: bool) -> Checks:
        """Return the checks with their defaults. The user's own values have no seed, and ask for no calibration."""
        cheap, calibrated = not executable, self.needs_forcing
        usual = Checks(own_forcing=cheap and calibrated, other_seeds=OTHER_SEEDS if cheap else 0, frozen_weather=cheap)
        stated = self.checks.model_dump(exclude_none=True)
        return usual.model_copy(update=stated if calibrated else stated | {"other_seeds": 0})

    def faults(self, scenarios: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """Yield the key, the problem and the remedy of each setting that cannot work with these scenarios."""
        if self.other_run and (self.values or self.parameters or self.continue_from):
            remedy = "Remove 'values', 'parameters' and 'continue_from'. To search on, use 'continue_from' alone."
            yield "calibration.from", "This takes a finished calibration, so nothing else can choose values.", remedy
        if self.forcing not in (None, ALL, *scenarios):
            remedy = f"Choose one of: {', '.join(scenarios)}. Or fit one set to all of them, with '{ALL}'."
            yield "calibration.forcing", f"There is no scenario '{self.forcing}'.", remedy
        if (
            self.searches
            and self.parameters
            and not self.continue_from
            and all(low == high for low, high in self.parameters.values())
        ):
            remedy = (
                "Give at least one a range. To use your own values without calibration, name a file under 'values'."
            )
            yield "calibration.parameters", "No parameter is free to change.", remedy
