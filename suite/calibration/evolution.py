"""An optimiser that asks for whole batches: adaptive differential evolution on islands that shrink, then join.

The moves and their adaptation are those of JADE (Zhang and Sanderson, 2009). Flow models have many local optima, often
on a bound, so trials that leave the ranges stay on their edge, and independent islands get a chance each.
"""

from collections.abc import Callable

import numpy as np

from suite.calibration.ranges import UnitCube, latin_hypercube

_MOST_ISLANDS = 8
_GENERATIONS_A_PARAMETER = 5
"""A further island is worth its runs only once each gets this many generations for each parameter, and 60 in all."""
_JOIN_AT = 0.9
_LAST_MEMBERS = 8
_LEADING_SHARE = 0.15
_LEARNING_RATE = 0.15
_JUMPS, _JUMP_SIZE = 0.5, 0.25
"""The mean number of a trial's parameters that also jump at random, and how far. It keeps an island looking."""
_KEPT_OF_START = 0.5
"""The chance that a value of the last island's first runs is the start's. Some optima are too narrow to be found blind,
as where GWQMN equals the aquifer's initial storage, and a project's own values often lie in them."""


def evolve(
    loss: Callable[[np.ndarray], np.ndarray],
    ranges: np.ndarray,
    budget: int,
    population: int,
    seed: int,
    start: np.ndarray | None = None,
) -> None:
    """Make `budget` runs in search of the least loss, in batches of `population` for each island.

    Args:
        loss: Gives each of some (run, parameter) values a loss, which is infinite for a failed run.
        start: A first guess of each parameter, or NaN. The last island starts from it, and from variations on it.
    """
    cube, generator = UnitCube(ranges, logarithmic=True), np.random.default_rng(seed)
    count = int(np.clip(budget // (population * _GENERATIONS_A_PARAMETER * max(cube.size, 12)), 1, _MOST_ISLANDS))
    islands = [_Island(cube.size, generator) for _ in range(count)]
    scattered = int(np.clip(budget // (population * count * 12), 1, 4))  # the generations that are drawn at random
    done = generation = 0
    while done < budget:
        if done >= _JOIN_AT * budget:
            for other in islands[1:]:
                islands[0].admit(other.points, other.losses)
            islands = islands[:1]
        size = min(population * count, budget - done)
        shares = np.array_split(np.arange(size), len(islands))
        if generation < scattered:
            trials = latin_hypercube(np.tile([0.0, 1.0], (cube.size, 1)), size, generator)
            if start is not None:
                guess = cube.points(start.clip(*ranges.T)[None])
                kept = generator.random((len(shares[-1]), cube.size)) < _KEPT_OF_START
                kept[:1] |= generation == 0
                trials[shares[-1]] = np.where(kept & np.isfinite(guess), guess, trials[shares[-1]])
        else:
            members = round(population + (_LAST_MEMBERS - population) * done / budget)
            trials = np.vstack([each.propose(len(share), members) for each, share in zip(islands, shares, strict=True)])
        losses = loss(cube.values(trials))
        for island, share in zip(islands, shares, strict=True):
            (island.admit if generation < scattered else island.select)(trials[share], losses[share])
        done, generation = done + size, generation + 1


class _Island:
    """A population in the unit cube, which learns the step and the crossover rate that succeed."""

    def __init__(self, size: int, generator: np.random.Generator) -> None:
        self.generator = generator
        self.points, self.losses = np.empty((0, size)), np.empty(0)
        self._replaced = np.empty((0, size))
        self._step, self._crossover, self._turn = 0.5, 0.7, 0

    def admit(self, points: np.ndarray, losses: np.ndarray) -> None:
        self.points, self.losses = np.vstack([self.points, points]), np.append(self.losses, losses)

    def propose(self, count: int, members: int) -> np.ndarray:
        """Keep the best `members`, and return `count` trials, for each of them in turn."""
        kept = np.sort(self.losses.argsort(kind="stable")[:members])
        self.points, self.losses = self.points[kept], self.losses[kept]
        draw, (members, size) = self.generator, self.points.shape
        self._parents, self._turn = (self._turn + np.arange(count)) % members, self._turn + count
        self._steps = np.clip(self._step + 0.1 * draw.standard_cauchy(count), 0.1, 1)
        self._crossovers = np.clip(draw.normal(self._crossover, 0.1, count), 0, 1)

        parents, leading = self.points[self._parents], max(2, int(_LEADING_SHARE * members))
        leaders = draw.choice(self.points[self.losses.argsort(kind="stable")[:leading]], count)
        spread = draw.choice(self.points, count) - draw.choice(np.vstack([self.points, self._replaced]), count)
        crossed = draw.random((count, size)) < self._crossovers[:, None]
        crossed[np.arange(count), draw.integers(size, size=count)] = True
        jumps = (draw.random((count, size)) < _JUMPS / max(size, 4)) * draw.normal(0, _JUMP_SIZE, (count, size))
        return np.clip(parents + crossed * self._steps[:, None] * (leaders - parents + spread) + jumps, 0, 1)

    def select(self, trials: np.ndarray, losses: np.ndarray) -> None:
        """Let each of the latest trials replace its parent if it is better."""
        won = losses < self.losses[self._parents]
        if not won.any():
            return
        steps = self._steps[won]
        self._step += _LEARNING_RATE * ((steps**2).sum() / steps.sum() - self._step)
        self._crossover += _LEARNING_RATE * (self._crossovers[won].mean() - self._crossover)
        self._replaced = np.vstack([self._replaced, self.points[self._parents[won]]])[-max(len(self.points), 16) :]
        for parent, trial, loss in zip(self._parents[won], trials[won], losses[won], strict=True):
            if loss < self.losses[parent]:
                self.points[parent], self.losses[parent] = trial, loss
