"""Against FAO Irrigation and Drainage Paper 56 (Allen et al., 1998), and hand calculations."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from suite.hydro.equations.evaporation import (
    canopy_resistance,
    co2_conductance,
    drying_power,
    evaporation_above,
    hargreaves,
    layer_evaporation,
    open_water_pet,
    penman_monteith,
    priestley_taylor,
    reference_crop,
    share_demand,
    stomatal_opening,
    transpiration_demand,
    wind_conductance,
)

CASES = {
    "alfalfa has resistances of 114/u and 49 s/m": (lambda: reference_crop(2 / 0.17**0.2, 330.0), approx((1 / 57, 49))),
    "FAO-56 example 20": (lambda: hargreaves(40.6 * 30 / 37.59, 20.7, 11.8, 2.45), approx(5.0, abs=0.05)),
    "FAO-56 example 18": (
        lambda: penman_monteith(13.28, 0.122, 0.0666, 2.45, drying_power(16.9, 0.589, 0.0666), 2.078 / 208, 70.0),
        approx(3.88, abs=0.02),
    ),
    "FAO-56 box 4, with wind at 2 m 0.748 of that at 10 m": (
        lambda: wind_conductance(0.12),
        approx(0.748 / 208, abs=2e-05),
    ),
    "FAO-56 box 5": (lambda: canopy_resistance(1 / 100, 2.88, 330.0), approx(70, abs=1)),
    "Priestley-Taylor is 1.28 times equilibrium evaporation": (
        lambda: priestley_taylor(10.0, 0.18, 0.06, 2.5),
        approx(3.84),
    ),
    "a net loss of radiation evaporates nothing": (lambda: priestley_taylor(-1.0, 0.18, 0.06, 2.5), approx(0)),
    "open water at 20 degrees, where the slope is 1.45 hPa a degree": (
        lambda: open_water_pet(20.0, 20.0),
        approx(6.57, abs=0.03),
    ),
    "doubled CO2 cuts conductance by 40% (Morison, 1987)": (lambda: co2_conductance(660.0), approx(0.6)),
    "stomata close above 1 kPa, to a tenth at most": (
        lambda: stomatal_opening(np.array([0.5, 3.0, 20.0]), 0.1),
        approx([1, 0.8, 0.1]),
    ),
    "demand rises with leaf area up to 3": (lambda: transpiration_demand(4.0, np.array([1.5, 5.0])), approx([2, 4])),
    "the top 10 mm meet half of the demand and 100 mm 95%": (
        lambda: evaporation_above(np.array([10.0, 100.0])),
        approx([0.5, 0.95], abs=0.001),
    ),
    "a layer at 0.6 of field capacity gives 1/e": (lambda: layer_evaporation(1.0, 10.0, 0.6), approx(0.368, abs=0.001)),
    "a layer keeps a fifth of its water": (lambda: layer_evaporation(5.0, 1.0, 1.0), approx(0.8)),
}


@pytest.mark.parametrize(("calculate", "expected"), CASES.values(), ids=CASES)
def test_an_equation_gives_the_known_value(calculate, expected):
    assert np.asarray(calculate()) == expected


@given(st.floats(0, 10), st.floats(0, 1), st.floats(0, 1))
def test_soil_and_plants_together_get_at_most_pet(pet, soil_share, plant_share):
    with np.errstate(all="ignore"):
        soil, plant = share_demand(np.float64(pet), pet * soil_share, pet * plant_share)
    assert soil >= 0 and plant >= 0 and soil + plant <= pet + 1e-9


def test_demands_are_cut_as_by_swats_three_steps():
    pet, soil_share, plant_share = np.random.default_rng(2).random((3, 1000)) * [[8], [1], [1.5]]
    soil, plant = pet * soil_share, pet * plant_share
    cut = share_demand(pet, soil, plant)
    soil = np.minimum(soil, soil * pet / (soil + plant))
    over = soil + plant > pet
    soil = np.where(over, pet * soil / (soil + plant), soil)
    plant = np.where(over, pet * plant / (soil + plant), plant)
    np.testing.assert_allclose(cut, (np.clip(pet - plant, 0, soil), plant), atol=1e-12)
