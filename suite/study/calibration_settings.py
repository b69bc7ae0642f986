"""The study file's ``calibration`` section."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from suite.calibration import OBJECTIVES
from suite.settings import Settings


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("Give the lower bound first, as in [-0.2, 0.2]")
    return ends


def _known_objective(name: str) -> str:
    if name.lower() not in OBJECTIVES:
        raise ValueError(f"There is no objective '{name}'. Choose one of: {', '.join(OBJECTIVES)}")
    return name.lower()


Range = Annotated[tuple[float, float], AfterValidator(_rising)]


class Calibration(Settings):
    """The search for the one parameter set that all scenarios share."""

    forcing: str | None = None
    method: Literal["sufi2"] = "sufi2"
    objective: Annotated[str, AfterValidator(_known_objective)] = "nse"
    runs: int = Field(default=500, ge=2, le=20_000)
    iterations: int = Field(default=4, ge=1, le=50)
    parameters: dict[str, Range] | None = Field(default=None, min_length=1)
