"""What a model's embedded engine provides. Threads, blocks, labels and stopping are left to `running.embedded`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd
from numpy.typing import NDArray


class Code(Protocol):
    """Machine code that takes a block through all its days."""

    def load(self, on_compiling: Callable[[], object] = ...) -> object:
        """Load it. If it is not on the disk, call ``on_compiling`` and compile it."""

    def __call__(self, address: int) -> None:
        """Run the model at this address. Several threads may do so at once."""


class BlockState(Protocol):
    """The memory of a block, which has one parameter set in each lane."""

    @property
    def model(self) -> NDArray[Any]:
        """The struct that the code runs. The code returns early once its ``stop`` is set."""

    @property
    def hrus(self) -> NDArray[Any]:
        """Structs with a ``recording``, in the order of the project's HRUs."""

    @property
    def flow(self) -> NDArray[Any]:
        """m³/s, by reach, day and lane."""

    @property
    def balance(self) -> NDArray[Any]:
        """For each day, a struct of the kernel's ``balance_terms`` [mm]."""

    def stayed_finite(self) -> NDArray[Any]:
        """Say for each lane whether a finished run's numbers are finite."""


@dataclass(frozen=True)
class Parts:
    """Work of a block that threads can do side by side: structs like its ``model``, and what those point to."""

    models: Sequence[NDArray[Any]] = ()
    memory: Sequence[NDArray[Any]] = ()


@dataclass(frozen=True)
class ReadyBlock:
    """A block on its first day.

    Attributes:
        hrus: Gives each HRU's ``subbasin`` and ``area_km2``.
        faults: Gives, after the run, groups of lanes that failed, each with the reason.
        divide: Takes the most parts and the most extra bytes, and gives the parts, if there are any.
            They must all run before the block's own ``model``, which does the rest, and be kept until it has.
    """

    state: BlockState
    hrus: Callable[[], pd.DataFrame]
    faults: Callable[[], Iterable[tuple[Any, str]]]
    divide: Callable[[int, int], Parts] = lambda most_parts, most_bytes: Parts()


SetUpBlock = Callable[[Any, list[int], bool, pd.DataFrame], ReadyBlock | str]
"""Takes the prepared weather, the reaches, whether to keep the balance, and a set for each lane.

It may be called from several threads at once. If none of the sets can run, it returns the reason.
"""


class Kernel(Protocol):
    """The compiled model of one project.

    Attributes:
        lanes: The number of parameter sets in a block.
        wide_lanes: The same, or a multiple where this processor runs wider blocks faster.
        block_bytes: About how much memory a block takes.
    """

    lanes: int
    wide_lanes: int
    block_bytes: int
    balance_terms: Sequence[str]

    @property
    def code(self) -> Code: ...

    def prepare_weather(self, forcing: pd.DataFrame | None) -> Any:
        """Return all that follows from a checked forcing, or from the project's own rain, and from no parameter."""

    def groups(self, sets: pd.DataFrame) -> Iterable[Sequence[int]]:
        """Divide the rows into groups whose sets may share a block."""

    def set_up(self, names: pd.Index) -> SetUpBlock:
        """Check the parameters' names, and prepare what all blocks share."""
