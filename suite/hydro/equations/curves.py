"""Curves and distributions that many processes share."""

import numpy as np

from suite.hydro.lanes import Lanes, ceil, equation, exp, log, maximum, sqrt, where

NEAR_ONE = 0.075


@equation
def s_curve(x: Lanes, shape_1: Lanes, shape_2: Lanes) -> Lanes:
    """Return x / (x + exp(shape_1 − shape_2 x)), which rises from 0 to 1. SWAT: ascrv. SWAT+: ascrv."""
    return x / (x + exp(shape_1 - shape_2 * x))


@equation
def s_curve_shape(x_1: Lanes, y_1: Lanes, x_2: Lanes, y_2: Lanes) -> tuple[Lanes, Lanes]:
    """Return the two shape coefficients of the `s_curve` through two points. SWAT: ascrv. SWAT+: ascrv."""
    at_1, at_2 = log(x_1 * (1 - y_1) / y_1), log(x_2 * (1 - y_2) / y_2)
    shape_2 = (at_1 - at_2) / (x_2 - x_1)
    return at_1 + x_1 * shape_2, shape_2


@equation
def power_near_one(change: Lanes, exponent: float) -> Lanes:
    """Return (1 + change) to a power between −0.5 and 1, by the binomial series.

    It is good to 1e-8 for a change of 1%, and to 1e-5 within ±`NEAR_ONE`.
    """
    second = exponent * (exponent - 1) / 2
    return 1 + change * (exponent + change * (second + change * (second * (exponent - 2) / 3)))


@equation
def triangular(low: Lanes, mode: Lanes, high: Lanes, draw: Lanes) -> Lanes:
    """Turn a uniform draw into a fraction from a triangular distribution, rescaled so that its mean is ``mode``.

    SWAT: atri. SWAT+: atri.
    """
    span = high - low
    rising = draw <= (mode - low) / span
    distance = sqrt(maximum(span * where(rising, draw * (mode - low), (1 - draw) * (high - mode)), 0.0))
    value = where(rising, low + distance, high - distance) * 3 * mode / (low + mode + high)
    return where(value >= 1, 0.99, where(value <= 0, 0.001, value))


@equation
def cosine(radians: Lanes) -> Lanes:
    """Return the cosine, to within 1e-6 over a few turns."""
    turns = radians * (0.5 / np.pi)
    turns -= ceil(turns - 0.5)
    x = (0.25 - maximum(turns, -turns)) * (2 * np.pi)  # the angle whose sine it is, within ±π/2
    square = x * x
    upper = 1 / 120 + square * (-1 / 5040 + square * (1 / 362_880 - square * (1 / 39_916_800)))
    return x * (1 + square * (-1 / 6 + square * upper))


def response(rate: Lanes) -> Lanes:
    """Return the share of a linear store that drains in a day, at a rate [1/day].

    SWAT: gwmod, surfst_h2o, substor. SWAT+: sq_surfst, swr_substor.
    """
    return -np.expm1(-np.asarray(rate, float))  # in float32, NumPy's last digit depends on the processor


@equation
def linear_reservoir(outflow: Lanes, inflow: Lanes, response: Lanes) -> Lanes:
    """Return today's outflow from yesterday's. ``response`` is 1 − exp(−α), for a recession constant α [1/day].

    SWAT: gwmod. SWAT+: aqu_1d_control.
    """
    return outflow + response * (inflow - outflow)


@equation
def drain_store(stored: Lanes, response: Lanes) -> tuple[Lanes, Lanes]:
    """Return what stays in a store, and what leaves it today.

    SWAT: surfst_h2o, substor. SWAT+: sq_surfst, swr_substor.
    """
    return stored - stored * response, stored * response
