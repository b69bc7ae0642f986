"""Hand calculations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from suite.hydro.equations.soil_water import (
    depression_storage,
    drainage_shares,
    equivalent_depth,
    hooghoudt_flow,
    kirkham_flow,
    leakage_share,
    starting_wetness,
    tile_drainage,
    water_contents,
    water_table_height,
)

CASES = {
    "a loam of half the particle density": (lambda: water_contents(20.0, 1.325, 0.15), approx((0.106, 0.256, 0.5))),
    "field capacity stays below porosity": (lambda: water_contents(60.0, 1.325, 0.2), approx((0.25, 0.45, 0.5))),
    "1000 mm a year start the soil half full": (lambda: starting_wetness(1000.0), approx(0.5, abs=0.001)),
    "a travel time of a day on level ground": (
        lambda: drainage_shares(48.0, 200.0, 2.0, 0.0, 1.0),
        approx((1 - 1 / np.e, 0)),
    ),
    "kinematic storage over a sealed base": (
        lambda: drainage_shares(50.0, 250.0, 10.0, 0.1 / 50, 0.0),
        approx((0, 0.0048)),
    ),
    "an impervious layer stops percolation only when near": (
        lambda: leakage_share(np.array([0.0, 6.0])),
        approx([0, 1], abs=0.001),
    ),
    "the water table is halfway up": (lambda: water_table_height(150.0, 100.0, 200.0, 2000.0), approx(1000)),
    "drains take their share of the water above them": (lambda: tile_drainage(40.0, 1000.0, 750.0, 0.5), approx(5)),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    assert np.asarray(calculate()) == expected


@given(st.floats(1, 200), st.floats(0.01, 2000), st.floats(0, 0.1))
def test_a_layer_loses_at_most_its_drainable_water(drainable, conductivity, gradient):
    assert sum(drainage_shares(drainable, 500.0, conductivity, gradient, 1.0)) <= 1 + 1e-12


def test_hooghoudts_flow_by_hand():
    # q = (8 K d m + 4 K m²) / L², with K 1.2 m a day, d 1 m, m 0.5 m and L 20 m.
    assert hooghoudt_flow(50.0, 500.0, 1000.0, 20_000.0) == approx(1000 * (8 * 1.2 * 0.5 + 4 * 1.2 * 0.25) / 400)


def test_the_equivalent_depth_is_near_hooghoudts_own_formula():
    # d = D / (1 + 8 D / (π L) ln(D / (π r))) gives 1.36 m for D 2 m, L 20 m and r 0.1 m.
    assert equivalent_depth(2000.0, 20_000.0, 100.0) == approx(1360, rel=0.1)
    assert equivalent_depth(8000.0, 20_000.0, 100.0) == 8000


def test_kirkhams_flow_by_hand():
    assert kirkham_flow(10.0, 1000.0, 6.0, 20_000.0) == approx(4 * 3.14159 * 240 * 1000 / 120_000, rel=1e-5)


def test_depression_storage_is_onstads():
    assert depression_storage(20.0, 0.02) == approx(0.112 * 2 + 0.031 * 4 - 0.012 * 2 * 2)
