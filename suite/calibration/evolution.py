"""An optimiser that asks for whole batches."""

from collections.abc import Callable

import numpy as np

from suite.calibration.ranges import Cube


def evolve(
    loss: Callable[[np.ndarray], np.ndarray],
    ranges: np.ndarray,
    budget: int,
    population: int,
    seed: int,
    known: tuple[np.ndarray, np.ndarray] | None = None,
) -> None:
    """Make `budget` runs, `population` at a time, in search of the least loss."""
    cube, generator = Cube(ranges), np.random.default_rng(seed)
    best, least = (cube.points(known[0][known[1].argmin()]), known[1].min()) if known else (0.5, np.inf)
    for done in range(0, budget, population):
        shape = min(population, budget - done), cube.size
        moved = generator.random(shape) <= 1 - np.log1p(done) / np.log1p(budget)
        points = np.clip(best + moved * generator.normal(0, 0.2, shape), 0, 1)
        if (losses := loss(cube.values(points))).min() < least:
            best, least = points[losses.argmin()], losses.min()
