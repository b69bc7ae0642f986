"""Hand calculations."""

import numpy as np
import pytest
from pytest import approx

from suite.hydro.equations.growth import (
    aeration_stress,
    dry_soil_factor,
    expanded_leaf_area,
    fixation_share,
    harvest_index,
    intercepted_light,
    nutrient_curve,
    nutrient_stress,
    optimal_nutrient_share,
    radiation_use,
    roots_between,
    temperature_stress,
    uptake_above,
)

CASES = {
    "no growth at the base or as far above the best": (
        lambda: temperature_stress(np.array([8.0, 25.0, 42.0]), 8.0, 25.0),
        approx([0, 1, 0]),
    ),
    "the factor is 0.9 halfway to the best": (lambda: temperature_stress(16.5, 8.0, 25.0), approx(0.9, abs=0.0001)),
    "Beer's law on half of the sunlight": (lambda: intercepted_light(20.0, 0.5, 1.95), approx(10 * (1 - 1 / np.e))),
    "dry air lowers radiation use to its least": (
        lambda: radiation_use(39.0, 10.0, 7.0, np.array([0.5, 3.0, 9.0])),
        approx([39, 25, 10]),
    ),
    "stress slows leaves by its root": (lambda: expanded_leaf_area(0.0, 4.0, 0.1, 0.25), approx(0.2)),
    "a mature, watered crop nearly has its best index": (
        lambda: harvest_index(0.5, 0.3, 1.0, 200.0, 200.0),
        approx(0.485, abs=0.001),
    ),
    "a crop with no late water has its least index": (lambda: harvest_index(0.5, 0.3, 1.0, 0.0, 200.0), approx(0.3)),
    "all roots lie above the root depth": (lambda: roots_between(0.0, 1.0), approx(1, abs=0.0001)),
    "the nitrogen curve of maize passes through its mid-season share": (
        lambda: optimal_nutrient_share(0.5, 0.047, *nutrient_curve(0.047, 0.0177, 0.0138)),
        approx(0.0177),
    ),
    "the top tenth of the roots meets 1 - 1/e of the demand": (
        lambda: uptake_above(0.1, 10.0),
        approx(0.632, abs=0.001),
    ),
    "uptake falls below a quarter of field capacity": (
        lambda: dry_soil_factor(np.array([0.2, 0.25, 1.0])),
        approx([1 / np.e, 1, 1]),
    ),
    "soil that is 85% saturated still has air": (lambda: aeration_stress(0.85, 0.85), approx(1)),
    "saturated soil stops nearly all growth": (lambda: aeration_stress(1.0, 0.85), approx(0.004, abs=0.001)),
    "nutrients are diluted from the young to the mature share": (
        lambda: optimal_nutrient_share(np.array([0.0, 1.0]), 0.04, 0.01, 0.0, 30.0),
        approx([0.04, 0.01]),
    ),
    "stress runs from half of the optimum to all of it": (
        lambda: nutrient_stress(np.array([50.0, 100.0]), 100.0),
        approx([0, 1]),
    ),
    "fixation peaks in mid-season": (
        lambda: fixation_share(np.array([0.1, 0.4, 0.65, 0.8]), 1.0, 0.0),
        approx([0, 1, 0.5, 0]),
    ),
    "much nitrate stops fixation": (lambda: fixation_share(0.4, 1.0, 301.0), approx(0)),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    assert np.asarray(calculate()) == expected
