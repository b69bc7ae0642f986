"""Hand calculations."""

import numpy as np
import pytest
from pytest import approx

from suite.hydro.equations.soil_temperature import (
    bare_surface_temperature,
    cover_insulation,
    damping_depth,
    greatest_damping_depth,
    insulation,
    layer_temperature,
)

CASES = {
    "34 MJ warm bare soil to the day's maximum": (lambda: bare_surface_temperature(10.0, 5.0, 34.0), approx(15)),
    "bare ground has no insulation": (lambda: insulation(cover_insulation(0.0), 0.0), approx(0)),
    "deep snow insulates fully": (lambda: insulation(0.0, 100.0), approx(1)),
    "a loam's greatest damping depth": (lambda: greatest_damping_depth(1.3), approx(2852, abs=1)),
    "the damping depth runs from 500 mm to the greatest": (
        lambda: damping_depth(2500.0, np.log(0.2), np.array([0.0, 1.0])),
        approx([500, 2500]),
    ),
    "the top moves a fifth of the way to the surface": (lambda: layer_temperature(10.0, 20.0, 5.0, 0.0), approx(12)),
    "the depths move a fifth of the way to the yearly mean": (
        lambda: layer_temperature(10.0, 20.0, 5.0, 10.0),
        approx(9),
    ),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    assert np.asarray(calculate()) == expected
