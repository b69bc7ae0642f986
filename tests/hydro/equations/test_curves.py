"""Hand calculations and properties."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from suite.hydro.equations.curves import (
    NEAR_ONE,
    cosine,
    drain_store,
    linear_reservoir,
    power_near_one,
    response,
    s_curve,
    s_curve_shape,
    triangular,
)

CASES = {
    "what leaves a store is what it loses": (lambda: drain_store(8.0, 0.25), approx((6, 2))),
    "a store with a half-life of a day drains half": (lambda: response(np.log(2)), approx(0.5)),
    "outflow moves towards inflow by the response": (lambda: linear_reservoir(2.0, 10.0, 0.25), approx(4)),
    "the s-curve is a half where its two terms are equal": (lambda: s_curve(1.0, 3.0, 3.0), approx(0.5)),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    assert np.asarray(calculate()) == expected


@given(st.floats(0.05, 0.4), st.floats(0.01, 0.4), st.floats(0.45, 1), st.floats(0.5, 0.99))
def test_an_s_curve_passes_through_its_two_points(x_1, y_1, x_2, y_2):
    assert s_curve(np.array([x_1, x_2]), *s_curve_shape(x_1, y_1, x_2, y_2)) == approx([y_1, y_2])


def test_the_triangular_draw_has_the_mode_as_its_mean():
    assert triangular(0.1, 0.3, 0.8, (np.arange(10_000) + 0.5) / 10_000).mean() == approx(0.3, abs=1e-4)


def test_the_cosine_is_good_over_several_turns():
    radians = np.linspace(-20, 20, 4001)
    assert cosine(radians) == approx(np.cos(radians), abs=1e-6)


@pytest.mark.parametrize("exponent", [-0.5, -0.3833, 0.5, 1.0])
def test_the_binomial_series_gives_a_power_near_one(exponent):
    change = np.linspace(-NEAR_ONE, NEAR_ONE, 101)
    np.testing.assert_allclose(power_near_one(change, exponent), (1 + change) ** exponent, rtol=1e-5)
    assert power_near_one(0.01, exponent) == approx(1.01**exponent, rel=1e-8)
