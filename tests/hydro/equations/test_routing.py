"""Hand calculations."""

import numpy as np
import pytest
from pytest import approx

from suite.hydro.equations.routing import (
    area_exponent,
    manning_flow,
    muskingum_weights,
    pond_target,
    share_loss,
    storage_coefficient,
    surface_area,
    weir_head,
)

CASES = {
    "Manning at a radius of 8 m, n 0.03 and a slope of 0.0001": (
        lambda: manning_flow(30.0, 8.0, 0.03 / 0.01),
        approx(40, abs=0.01),
    ),
    "a day's travel time passes half of the water": (lambda: storage_coefficient(86.4, 1.0), approx(0.5)),
    "Muskingum at K of 30 hours and X of 0.2": (
        lambda: muskingum_weights(30.0, 0.2, 0),
        approx((24, 1 / 6, 1 / 2, 1 / 3)),
    ),
    "a quick reach takes shorter steps": (lambda: muskingum_weights(5.0, 0.2, 0)[0], approx(6)),
    "outflow and storage bear a loss in proportion": (lambda: share_loss(10.0, 60.0, 40.0), approx((54, 36))),
    "a cone's area grows as the two-thirds power of its volume": (
        lambda: area_exponent(1000.0, 8000.0, 1.0, 4.0),
        approx(2 / 3),
    ),
    "area is a power of volume": (lambda: surface_area(10_000.0, 0.02, 0.5), approx(2)),
    "dry soil lets a pond fill half of its flood storage": (
        lambda: pond_target(100.0, 200.0, np.array([0.0, 1.5])),
        approx([150, 100]),
    ),
    "SWAT's stage curve at the principal volume": (lambda: weir_head(1.0, 3.0, 2.0), approx(1.5)),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    assert np.asarray(calculate()) == expected
