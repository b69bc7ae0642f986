"""Elementary functions of lanes."""

import numpy as np

from suite.hydro.lanes.marks import compiled_form, equation
from suite.hydro.lanes.vectors import Lanes, maximum, minimum

_LN2 = 0.6931471805599453
_ROUNDER = 1.5 * 2**23  # adding it to a float32 leaves the nearest integer in the low bits


def exp(x: Lanes) -> Lanes:
    """Return eˣ. Compiled, it is good to 2e-7 near 0, and x is held within ±80."""
    return np.exp(x)


def moderate_exp(x: Lanes) -> Lanes:
    """Return eˣ for an x that is known to lie within ±80. It saves holding x there."""
    return np.exp(x)


def log(x: Lanes) -> Lanes:
    """Return the natural logarithm. Compiled, it is good to 3e-7 near 1, and x is held above 1e-30."""
    return np.log(x)


# These three exist only in compiled code.
def times_two_to(value: Lanes, rounded: Lanes) -> Lanes:
    """Return value × 2ⁿ, where ``rounded`` is n + `_ROUNDER`."""


def binary_exponent(value: Lanes) -> Lanes:
    """Return the n for which value / 2ⁿ lies between 2/3 and 4/3."""


def binary_fraction(value: Lanes) -> Lanes:
    """Return that value / 2ⁿ."""


@compiled_form(exp)
def _exp(x: Lanes) -> Lanes:
    return moderate_exp(minimum(maximum(x, -80.0), 80.0))


# The polynomials are least-squares fits at Chebyshev nodes, grouped so that their terms can be computed side by side.
@compiled_form(moderate_exp)
def _moderate_exp(x: Lanes) -> Lanes:
    rounded = x * (1 / _LN2) + _ROUNDER
    r = x - (rounded - _ROUNDER) * _LN2
    square = r * r
    upper = (0.49999141 + 0.166681143 * r) + square * (0.041898732 + 0.008261531 * r)
    return times_two_to((1.0 + 0.999999532 * r) + square * upper, rounded)


@compiled_form(log)
def _log(x: Lanes) -> Lanes:
    x = maximum(x, 1e-30)
    f = binary_fraction(x) - 1.0
    square = f * f
    upper = (0.197189408 - 0.197134754 * f) + square * 0.175025416
    lower = (0.999999249 - 0.500038938 * f) + square * (0.333422162 - 0.247940941 * f)
    return f * (lower + square * square * upper) + binary_exponent(x) * _LN2


@equation
def power(base: Lanes, exponent: Lanes) -> Lanes:
    """Raise a positive number to a power."""
    return exp(exponent * log(base))


@equation
def clip(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """Hold a value within limits."""
    return minimum(maximum(value, low), high)
