"""How to search, and how many runs that takes."""

from collections.abc import Mapping
from math import ceil, inf
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from suite.calibration.objectives import OBJECTIVES, OTHER_NAMES, WEIGHABLE
from suite.calibration.optimiser import BATCH
from suite.settings import Settings, UserPath

Ranges = Mapping[str, tuple[float, float]]

MAX_RUNS = 1_000_000
LEAST_TRAJECTORIES, USUAL_TRAJECTORIES = 4, 20
RUNS_TO_CONVERGE = 512
"""After this many runs of the optimiser, SUFI-2's later iterations hardly ever find a better set."""
LEAST_RUNS_AFTER_TIMING = 384
"""Three generations. A fit of the timing that takes longer has itself nearly converged."""
_SPELLINGS = {"sufi-2": "sufi2", "sceua": "sce-ua", "swatcup": "swat-cup"}


def _as_listed(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    name = name.strip().lower().replace("_", "-")
    return (_SPELLINGS | OTHER_NAMES).get(name, name)


def _known_objective(given: Any) -> Any:
    """Take a name, or names with their weights."""
    if not isinstance(given, dict):
        if not isinstance(given, str) or _as_listed(given) not in OBJECTIVES:
            raise ValueError(f"There is no objective '{given}'. Choose from: {', '.join(OBJECTIVES)}")
        return _as_listed(given)
    weights = {_known_objective(name): weight for name, weight in given.items()}
    if len(weights) < len(given) or weights.keys() - WEIGHABLE.keys():
        raise ValueError(f"Weigh only objectives without units, each once: {', '.join(WEIGHABLE)}")
    if not weights or not all(type(weight) in (int, float) and 0 < weight < inf for weight in weights.values()):
        raise ValueError("Give each objective a positive weight, as in {nse: 2, log-nse: 1}")
    return weights


def _power_of_two(samples: int) -> int:
    if samples == 1 or samples & (samples - 1):
        raise ValueError("A Sobol sequence is balanced only at a power of two. Give one such as 256, 512 or 1024, or 0")
    return samples


_AnyCase = BeforeValidator(_as_listed)


class SearchSettings(Settings):
    """The keys of a search. docs/reference/calibration.md explains each."""

    method: Annotated[Literal["sufi2", "evolution", "dds", "sce-ua", "dream"], _AnyCase] = "sufi2"
    objective: Annotated[str | dict[str, float], BeforeValidator(_known_objective)] = "nse"
    runs: int = Field(default=500, ge=2)
    iterations: int = Field(default=4, ge=1)
    polish: int | None = Field(default=None, ge=0, le=MAX_RUNS, strict=True)
    population: int = Field(default=32, ge=8, le=4096)
    behavioural_threshold: float | None = None
    arithmetic: Annotated[Literal["standard", "swat-cup"], _AnyCase] = "standard"
    first_sample: UserPath | None = None
    measurement_error_percent: float = Field(default=0.0, ge=0, le=100)
    mns_power: float = Field(default=1.0, gt=0, le=10)
    morris: int | None = Field(default=None, ge=0, le=1000, strict=True)
    sobol: Annotated[int, AfterValidator(_power_of_two)] = Field(default=0, ge=0, le=2**15, strict=True)
    one_at_a_time: int = Field(default=0, ge=0, le=1000, strict=True)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.runs * self.iterations > MAX_RUNS:
            raise ValueError(f"Ask for at most {MAX_RUNS:,} runs in all, as runs × iterations")
        if 0 < (self.morris or 0) < LEAST_TRAJECTORIES:
            raise ValueError(f"Give 'morris' at least {LEAST_TRAJECTORIES} trajectories, or 0 for none")
        if self.one_at_a_time == 1:
            raise ValueError("Give 'one_at_a_time' at least 2 values for each parameter, or 0 for none")
        if self.first_sample and self.method != "sufi2":
            raise ValueError("Only the method sufi2 starts from a 'first_sample'. Remove one of the two keys")
        return self

    @property
    def swat_cup(self) -> bool:
        return self.arithmetic == "swat-cup"

    @property
    def polish_runs(self) -> int:
        """The optimiser's runs after the search. Unasked, it follows only our own SUFI-2, with 5/6 of its runs."""
        if self.polish is not None:
            return self.polish
        usual = max(5 * self.runs * self.iterations // 6 // BATCH, 2) * BATCH
        return usual if self.method == "sufi2" and not self.swat_cup else 0

    @property
    def search_runs(self) -> int:
        """The runs that can give the best set."""
        return self.runs * self.iterations + self.polish_runs

    @property
    def polish_follows_iteration(self) -> int:
        """In our own SUFI-2 it follows the first, so that the band lies around its set. Otherwise it comes last."""
        return 1 if self.method == "sufi2" and not self.swat_cup else self.iterations

    def morris_trajectories(self, ranges: Ranges, share: float = 0.15) -> int:
        """Unasked, the Morris screening takes at most this share of runs × iterations, or is left out."""
        if self.morris is not None:
            return self.morris
        affordable = int(share * self.runs * self.iterations) // (_free(ranges) + 1)
        return min(affordable, USUAL_TRAJECTORIES) if affordable >= LEAST_TRAJECTORIES and not self.swat_cup else 0

    def values_alone(self, ranges: Ranges) -> int:
        """How many values of each parameter to try alone in the best set. A screening is checked at the two ends."""
        return self.one_at_a_time or (2 if self.sobol or self.morris_trajectories(ranges) else 0)

    def stage_runs(self, ranges: Ranges) -> dict[str, int]:
        """Return how many runs each stage of a calibration of these ranges makes."""
        return {
            "search": self.runs * self.iterations,
            "polish": self.polish_runs,
            "morris": self.morris_trajectories(ranges) * (_free(ranges) + 1),
            "sobol": self.sobol * (_free(ranges) + 2),
            "one at a time": self.values_alone(ranges) * _free(ranges),
        }

    def run_count(self, ranges: Ranges) -> int:
        """Return how many runs a calibration of these ranges makes."""
        return sum(self.stage_runs(ranges).values())

    @property
    def can_be_shortened(self) -> bool:
        """Whether the optimisation is so long that, from a good start, a shorter one fits as well."""
        is_usual = self.method == "sufi2" and not (self.swat_cup or self.first_sample)
        return is_usual and self.polish_runs >= 2 * RUNS_TO_CONVERGE

    def for_best_set(self, inherited_runs: int = 0, has_good_start: bool = False) -> Self:
        """Return the same search without the runs that serve only its band and its sensitivities.

        To be compared with a search that went on from `inherited_runs` of a timing's fit, it makes as many itself.
        A good start, such as the best set for other rain, replaces most of the sample and some of the optimisation.
        """
        polish = self.after(inherited_runs).polish_runs + inherited_runs if self.polish_runs else 0
        changes = {"morris": 0, "sobol": 0, "one_at_a_time": 0, "polish": polish}
        if polish >= RUNS_TO_CONVERGE:
            changes["iterations"] = self.polish_follows_iteration
        if has_good_start and self.can_be_shortened:
            changes |= {"runs": _share_of(self.runs, 0.25), "polish": _share_of(polish, 0.75)}
        return self.model_copy(update=changes)

    def after(self, runs: int) -> Self:
        """Return the search that follows an optimisation of the same objective function, and counts its runs in."""
        if self.polish is not None or self.polish_runs <= RUNS_TO_CONVERGE:
            return self
        return self.model_copy(update={"polish": max(self.polish_runs - runs, LEAST_RUNS_AFTER_TIMING)})

    def within_budget(self, ranges: Ranges, spent: int = 0) -> Self:
        """Return settings for slow runs: the search, its polish and an unasked screening share runs × iterations.

        Indices that the user asked for come on top. `spent` runs have gone to something else.
        """
        trajectories = self.morris_trajectories(ranges, share=0.05)
        if self.first_sample:  # it fixes the size of an iteration
            return self.model_copy(update={"polish": 0, "morris": self.morris or 0})
        screening = trajectories * (_free(ranges) + 1) + 2 * _free(ranges) if trajectories else 0
        left = self.runs * self.iterations - spent - (screening if self.morris is None else 0)
        polish = self.polish_runs
        if self.polish is None and polish:
            polish = left // 2 if left >= 8 * self.population else 0  # a few generations would only waste runs
        polish = min(polish, 3 * left // 4)  # the band needs runs too
        runs = max((left - polish) // self.iterations, 2)
        polish = polish and max(left - runs * self.iterations, 0)
        return self.model_copy(update={"runs": runs, "polish": polish, "morris": trajectories})


def _share_of(runs: int, share: float) -> int:
    """Round up to the sets that the embedded engine can run at once, but never beyond all the runs."""
    return min(ceil(share * runs / (2 * BATCH)) * 2 * BATCH, runs)


def _free(ranges: Ranges) -> int:
    return sum(low < high for low, high in ranges.values())
