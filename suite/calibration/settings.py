"""How to search, and how many runs that takes."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from suite.calibration.objectives import OBJECTIVES, OTHER_NAMES
from suite.settings import Settings, UserPath

Ranges = Mapping[str, tuple[float, float]]

MAX_RUNS = 1_000_000
LEAST_TRAJECTORIES, USUAL_TRAJECTORIES = 4, 20
_SPELLINGS = {"sufi-2": "sufi2", "sceua": "sce-ua", "swatcup": "swat-cup"}


def _as_listed(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    name = name.strip().lower().replace("_", "-")
    return (_SPELLINGS | OTHER_NAMES).get(name, name)


def _known_objective(name: str) -> str:
    if name not in OBJECTIVES:
        raise ValueError(f"There is no objective '{name}'. Choose from: {', '.join(OBJECTIVES)}")
    return name


def _power_of_two(samples: int) -> int:
    if samples == 1 or samples & (samples - 1):
        raise ValueError("A Sobol sequence is balanced only at a power of two. Give one such as 256, 512 or 1024, or 0")
    return samples


_AnyCase = BeforeValidator(_as_listed)


class SearchSettings(Settings):
    """The keys of a search. docs/calibration.md explains each."""

    method: Annotated[Literal["sufi2", "evolution", "dds", "sce-ua", "dream"], _AnyCase] = "sufi2"
    objective: Annotated[str, _AnyCase, AfterValidator(_known_objective)] = "nse"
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

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.runs * self.iterations > MAX_RUNS:
            raise ValueError(f"Ask for at most {MAX_RUNS:,} runs in all, as runs × iterations")
        if 0 < (self.morris or 0) < LEAST_TRAJECTORIES:
            raise ValueError(f"Give 'morris' at least {LEAST_TRAJECTORIES} trajectories, or 0 for none")
        if self.first_sample and self.method != "sufi2":
            raise ValueError("Only the method sufi2 starts from a 'first_sample'. Remove one of the two keys")
        return self

    @property
    def swat_cup(self) -> bool:
        return self.arithmetic == "swat-cup"

    @property
    def polish_runs(self) -> int:
        """The optimiser's runs after the search. Unasked, it follows only our own SUFI-2, with twice its runs."""
        if self.polish is not None:
            return self.polish
        return 2 * self.runs * self.iterations if self.method == "sufi2" and not self.swat_cup else 0

    def morris_trajectories(self, ranges: Ranges, share: float = 0.15) -> int:
        """Unasked, the Morris screening takes at most this share of runs × iterations, or is left out."""
        if self.morris is not None:
            return self.morris
        affordable = int(share * self.runs * self.iterations) // (_free(ranges) + 1)
        return min(affordable, USUAL_TRAJECTORIES) if affordable >= LEAST_TRAJECTORIES and not self.swat_cup else 0

    def run_count(self, ranges: Ranges) -> int:
        """Return how many runs a calibration of these ranges makes."""
        indices = self.morris_trajectories(ranges) * (_free(ranges) + 1) + self.sobol * (_free(ranges) + 2)
        return self.runs * self.iterations + self.polish_runs + indices

    def without_indices(self) -> Self:
        """Return the same search without Morris and Sobol, for a calibration that is repeated."""
        return self.model_copy(update={"morris": 0, "sobol": 0})

    def within_budget(self, ranges: Ranges) -> Self:
        """Return settings for slow runs: the search, its polish and an unasked screening share runs × iterations.

        Indices that the user asked for come on top.
        """
        trajectories = self.morris_trajectories(ranges, share=0.05)
        if self.first_sample:  # it fixes the size of an iteration
            return self.model_copy(update={"polish": 0, "morris": self.morris or 0})
        left = self.runs * self.iterations - (trajectories * (_free(ranges) + 1) if self.morris is None else 0)
        polish = self.polish_runs
        if self.polish is None and polish:
            polish = left // 2 if left >= 8 * self.population else 0  # a few generations would only waste runs
        polish = min(polish, 3 * left // 4)  # the band needs runs too
        runs = max((left - polish) // self.iterations, 2)
        polish = polish and max(left - runs * self.iterations, 0)
        return self.model_copy(update={"runs": runs, "polish": polish, "morris": trajectories})


def _free(ranges: Ranges) -> int:
    return sum(low < high for low, high in ranges.values())
