"""Against the tables of the Soil Conservation Service (TR-55, 1986; NEH-4), and hand calculations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from suite.hydro.equations.runoff import (
    concentration_hours,
    curve_number_runoff,
    dry_and_wet_retention,
    frozen_soil_retention,
    peak_rate,
    ponded_infiltration,
    random_half_hour_share,
    retention_shape,
    soil_water_retention,
    tributary_outflow,
    unit_hydrograph,
    urban_curve_number,
    wetting_front_suction,
)

CASES = {
    "TR-55 table 2-1, 5 inches at curve number 80": (
        lambda: curve_number_runoff(5 * 25.4, 25400 / 80 - 254) / 25.4,
        approx(2.89, abs=0.005),
    ),
    "NEH-4 table 10.1, curve number 80 when dry and wet": (
        lambda: 25400 / (np.array(dry_and_wet_retention(80.0)) + 254),
        approx([63, 91], abs=0.6),
    ),
    "retention passes through its three points": (
        lambda: soil_water_retention(np.array([0, 100, 180]), 150.0, *retention_shape(150.0, 25.0, 100.0, 180.0)),
        approx([150, 25, 2.54]),
    ),
    "frost leaves about an eighth of 150 mm": (
        lambda: frozen_soil_retention(150.0, 150.0, 0.000862),
        approx(18.19, abs=0.01),
    ),
    "TR-55 table 2-2a, one-acre lots on soil group B": (
        lambda: urban_curve_number(61.0, 98.0, 0.2, 0.2),
        approx(68, abs=0.5),
    ),
    "TR-55 figure 2-4, three quarters unconnected": (
        lambda: urban_curve_number(61.0, 98.0, 0.2, 0.05),
        approx(66, abs=0.5),
    ),
    "overland and channel time add up": (
        lambda: concentration_hours(10.0, 1.0, 0.1, 2.0, 1.0, 1.0, 1.0),
        approx(1 / 18 + 1.24, abs=0.0001),
    ),
    "the least draw gives evenly spread rain, rescaled to the mean": (
        lambda: random_half_hour_share(0.0, (1 + 1 / 48) / 2, 0.0),
        approx(1 / 48, abs=1e-05),
    ),
    "the rational formula, with three quarters in the first hour": (
        lambda: peak_rate(20.0, 0.5, 1.0, 360.0),
        approx(15),
    ),
    "a sealed bed takes nothing": (lambda: tributary_outflow(np.float64(3600), 1.0, 0.0, 5.0), approx((3600, 1))),
    "a slight loss is the slope of Lane's line alone": (
        lambda: tributary_outflow(3600.0, 1.0, 10.0, 1.0)[0],
        approx(3600 * (1 - 26.466 / 3600) ** 2.22),
    ),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    with np.errstate(invalid="ignore"):  # `where` also computes the value that it does not choose
        assert np.asarray(calculate()) == expected


@given(st.floats(0, 500), st.floats(3, 1000))
def test_runoff_is_at_most_the_rain(rain, retention):
    assert 0 <= curve_number_runoff(rain, retention) <= rain


def test_ponded_infiltration_solves_green_and_ampts_equation():
    # K t = F − S ln(1 + F / S), with K t 6.5 mm and S 56.8 mm, has F = 31.7 mm.
    infiltrated = 6.5
    for _ in range(50):
        infiltrated = ponded_infiltration(infiltrated, 0.0, 6.5, 56.8)
    assert infiltrated == approx(31.7, abs=0.05)
    assert infiltrated - 56.8 * np.log1p(infiltrated / 56.8) == approx(6.5)


def test_a_sand_sucks_less_than_a_clay():
    assert 10 < wetting_front_suction(0.43, 5, 90) < 100 < wetting_front_suction(0.47, 50, 15)


def test_a_unit_hydrograph_keeps_the_water():
    # A triangle of 8 steps that peaks at 3 has the ordinates 1/3, 2/3, 1, 4/5 ... 0, and an area of 4.
    triangle = unit_hydrograph(np.array([8.0]), 60, None, 72)[:, 0]
    assert triangle * 4 == approx([1 / 6, 1 / 2, 5 / 6, 0.9, 0.7, 0.5, 0.3, 0.1])
    assert unit_hydrograph(np.array([3.0, 8.0]), 30, 2.5, 144).sum(axis=0) == approx([1, 1])
