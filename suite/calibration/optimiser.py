"""An optimiser for wide batches and few runs: damped Gauss-Newton steps from many starting points at once.

It spends no run on derivatives. A set's slopes are regressed on the runs that lie nearest to it, as in the cluster
Gauss-Newton method (Aoki et al., 2022). It uses each run's errors through time, which say far more than its score.
All points are in the unit cube.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from suite.calibration.ranges import latin_hypercube

Evaluate = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Gives (run, parameter) points their losses, infinite for a failed run, and their `folded` errors."""

FOLDED_LENGTH = 256
TRIALS_A_PARENT = 4
BATCH = 16
"""Generations are multiples of this, which is what the embedded engine runs at once."""

_LEAST_GENERATIONS = 4
_MOST_REMEMBERED = 4096
_NEIGHBOURS_A_PARAMETER = 4
_RIDGE = 1e-3
_DAMPING_EXPONENTS = (-2, 1)
_MOST_PLAIN_STEPS = 0.75
"""The share of late trials in which no parameter jumps or rests. Such steps converge fastest."""
_NOISE = 0.2
"""The random part of a step changes the errors by about this share of their size, in each direction."""
_JUMPS, _JUMP_SIZE = 1.5, 0.25
"""The mean number of a trial's parameters that also jump at random, and how far. Slopes do not show other optima."""
_KEPT_OF_GUESS = 0.5
"""The chance that a value of a first run is the guess's. Some optima are too narrow to be found blind, as where GWQMN
equals the aquifer's initial storage, and a project's own values often lie in them."""


class Tried(NamedTuple):
    """Runs that have succeeded. A trial belongs to the family of the run that it was a step from."""

    points: np.ndarray
    losses: np.ndarray
    errors: np.ndarray
    families: np.ndarray

    @staticmethod
    def none(parameters: int) -> "Tried":
        return Tried(np.empty((0, parameters)), np.empty(0), np.empty((0, FOLDED_LENGTH), np.float32), np.empty(0, int))

    @staticmethod
    def of(points: np.ndarray, losses: np.ndarray, errors: np.ndarray, families: np.ndarray) -> "Tried":
        return Tried(points, losses, errors, families).take(np.isfinite(losses))

    def take(self, rows: np.ndarray) -> "Tried":
        return Tried(*(column[rows] for column in self))

    def joined(self, other: "Tried") -> "Tried":
        return Tried(*map(np.concatenate, zip(self, other, strict=True)))

    def best(self, count: int) -> "Tried":
        """Return the best runs. The best of several families come first, so that no one optimum has them all."""
        return self.take(pd.unique(np.append(self.leaders(count // 8), self.losses.argsort(kind="stable")))[:count])

    def leaders(self, count: int) -> np.ndarray:
        """Return the row of the best run in each of the best families, the best first."""
        order = self.losses.argsort(kind="stable")
        _, firsts = np.unique(self.families[order], return_index=True)
        return order[np.sort(firsts)[:count]]


def optimise(
    evaluate: Evaluate,
    tried: Tried,
    first: np.ndarray,
    budget: int,
    size: int,
    generator: np.random.Generator,
    head_start: float = 0.0,
) -> None:
    """Make `budget` runs in search of the least loss, in generations of `size`. The `first` points begin.

    Each generation steps from fewer families, and the last only from the best. `head_start` is the share of the whole
    optimisation that the runs in `tried` have already done.
    """
    first = first[:budget]
    points, families = first, tried.families.max(initial=0) + 1 + np.arange(len(first))
    starts = range(0, budget, size)
    for start, progress in zip(starts, np.linspace(1, head_start, len(starts))[::-1], strict=True):
        parents = tried.leaders(round((size / TRIALS_A_PARENT) ** (1 - progress)))
        if lacking := min(size, budget - start) - len(points):
            steps, kin = trials(tried, parents, lacking, progress, generator)
            points, families = np.vstack([points, steps]), np.append(families, kin)
        remembered = np.union1d(parents, np.arange(len(tried.losses))[-_MOST_REMEMBERED:])
        tried = tried.take(remembered).joined(Tried.of(points, *evaluate(points), families))
        points, families = points[:0], families[:0]


def generation_size(budget: int, population: int) -> int:
    """Return how many runs to make at once. A small budget is better spent on more and smaller generations."""
    return min(TRIALS_A_PARENT * population, max(budget // _LEAST_GENERATIONS // BATCH, 1) * BATCH)


def scattered(guess: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """Return a first guess, then variations on it, then points from anywhere. The guess is NaN where there is none."""
    points = latin_hypercube(np.tile([0.0, 1.0], (len(guess), 1)), count, generator)
    kept = generator.random(points.shape) < _KEPT_OF_GUESS
    kept[0], kept[(count + 1) // 2 :] = True, False
    return np.where(kept & np.isfinite(guess), guess, points)


def folded(errors: np.ndarray) -> np.ndarray:
    """Shorten errors (run, observation) to a fixed length, nearly keeping the distances between runs.

    They get random signs, the same for every run, and are summed in groups: a count sketch.
    """
    runs, length = errors.shape
    padded = np.zeros((runs, -(-length // FOLDED_LENGTH) * FOLDED_LENGTH), np.float32)
    padded[:, :length] = errors * _signs(length)
    return padded.reshape(runs, -1, FOLDED_LENGTH).sum(axis=1)


@lru_cache(maxsize=4)
def _signs(length: int) -> np.ndarray:
    return np.random.default_rng(0).integers(2, size=length) * 2.0 - 1


def trials(
    tried: Tried, parents: np.ndarray, count: int, progress: float, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return `count` points and their families: steps from each of the rows `parents` in turn.

    The steps differ in their damping and their random part, which shrinks as `progress` goes from 0 to 1.
    """
    turns = np.arange(count) % len(parents)
    gradient, curvature = (each[turns] for each in _local_models(tried, parents))
    points, identity = tried.points[parents[turns]], np.eye(tried.points.shape[1])

    dampings = 10 ** generator.uniform(*_DAMPING_EXPONENTS, (count, 1, 1))
    steps = _steps_within_cube(points, gradient, curvature + dampings * identity)
    # The noise is small in the directions that change the flow much.
    root = np.linalg.cholesky(curvature + identity).transpose(0, 2, 1)
    noise = np.linalg.solve(root, generator.normal(size=(*points.shape, 1)))[..., 0]
    steps += noise * _NOISE * (1 - 0.7 * progress) * 10 ** generator.uniform(-0.5, 0.3, (count, 1))
    exploring = generator.random((count, 1)) > min(1.5 * progress, _MOST_PLAIN_STEPS)
    jumping = exploring & (generator.random(points.shape) < _JUMPS / max(points.shape[1], 6))
    steps += np.where(jumping, generator.normal(0, _JUMP_SIZE, points.shape), 0)
    # Some parameters keep their values, since one that sits on a threshold would spoil every step.
    resting = exploring & (generator.random(points.shape) < generator.random((count, 1)))
    resting[np.arange(count), generator.integers(points.shape[1], size=count)] = False
    return np.clip(points + np.where(resting, 0, steps), 0, 1), tried.families[parents[turns]]


def _local_models(tried: Tried, parents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return g and H for each parent, such that a step d multiplies its loss by about 1 + 2 g·d + d·H·d.

    H comes from the errors alone. g comes from the losses, so it holds for any objective function.
    """
    # A perfect fit has a loss of 0. The floor is relative, since some objective functions have units.
    floor = float(np.finfo(np.float32).eps) ** 2 * (np.median(tried.losses) or 1)
    size, losses = tried.points.shape[1], tried.losses[parents, None] + floor
    distances = cdist(tried.points[parents], tried.points, "sqeuclidean")
    distances[distances < 1e-12] = np.inf  # the parent itself, and its copies
    count = min(_NEIGHBOURS_A_PARAMETER * size, len(tried.losses))
    nearest = distances.argpartition(count - 1)[:, :count]
    moves = tried.points[nearest] - tried.points[parents, None]
    changes = (tried.errors[nearest] - tried.errors[parents, None]) / np.sqrt(losses[..., None])
    squares = (changes**2).sum(axis=2)
    weights = (np.take_along_axis(distances, nearest, 1) + squares / 2) ** -2.0  # near in values and in flow
    weights /= (weights * (moves**2).sum(axis=2)).sum(axis=1, keepdims=True) + np.finfo(float).tiny
    weighted = (moves * weights[..., None]).transpose(0, 2, 1)
    regression = np.linalg.solve(weighted @ moves + _RIDGE / size * np.eye(size), weighted)
    slopes, linear_parts = regression @ changes, (tried.losses[nearest] / losses - 1 - squares) / 2
    return (regression @ linear_parts[..., None])[..., 0], slopes @ slopes.transpose(0, 2, 1)


def _steps_within_cube(points: np.ndarray, gradient: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    """Return Newton's steps. A parameter that would leave the cube stops at its face, and the others adapt to that."""
    steps, stopped = np.zeros_like(points), np.zeros(points.shape, bool)
    for _ in range(3):
        equations = np.where(stopped[..., None], np.eye(points.shape[1]), curvature)
        sides = np.where(stopped, np.clip(points + steps, 0, 1) - points, -gradient)
        steps = np.linalg.solve(equations, sides[..., None])[..., 0]
        stopped |= (points + steps < 0) | (points + steps > 1)
    return steps
