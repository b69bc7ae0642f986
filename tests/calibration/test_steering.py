"""Weighted objectives, limits, the balance of the band, and what is known of each run."""

import numpy as np
import pytest
from pydantic import ValidationError

from suite.calibration import Observation, SearchSettings, calibrate, diagnose, spread
from suite.scores import flow_score_table
from suite.study.settings.calibration import CalibrationSettings
from tests.support.reservoir import BOUNDS, DAYS, TRUTH, reservoir, search, simulate

NOISY = [Observation(1, TRUTH * np.random.default_rng(0).lognormal(0, 0.2, len(DAYS)))]


def test_narrowing_stops_while_the_band_still_holds_most_observations():
    factors = search(observations=NOISY, runs=100, iterations=8, polish=320).iterations["p_factor"]
    assert factors.iloc[-1] == pytest.approx(0.75, abs=0.06)


def test_a_weighted_goal_is_the_mean_of_its_parts():
    result = search(observations=NOISY, objective={"NS": 2, "log_nse": 1, "pbias": 1}, polish=0)
    scores = result.scores
    expected = (2 * scores["nse"] + scores["log_nse"] + 1 - scores["pbias"].abs() / 100) / 4
    np.testing.assert_allclose(result.samples["goal"], expected)


@pytest.mark.parametrize("objective", [{}, {"nse": 0}, {"rmse": 1}, {"nse": 1, "ns": 1}, {"nse": "much"}, ["nse"]])
def test_weights_that_cannot_be_used_are_refused(objective):
    with pytest.raises(ValidationError):
        SearchSettings(objective=objective)


@pytest.mark.parametrize("objective", ["nse", "rmse"])
def test_a_penalty_holds_against_the_fit(objective):
    def with_penalty(sets):
        cost = 10 * (0.45 - sets["share"]).clip(0).to_xarray()
        return (block.where(block.reach == 1, cost.sel(set=block["set"])) for block in simulate(sets))

    result = calibrate(with_penalty, NOISY, BOUNDS, SearchSettings(runs=80, objective=objective), penalty=2)
    assert result.best["share"] == pytest.approx(0.455, abs=0.01)


def test_each_run_has_its_scores_at_each_calibration_gauge():
    result = search(observations=[Observation(1, TRUTH), Observation(2, TRUTH[:99]), Observation(2, TRUTH, 0)])
    flow = TRUTH * 0 + 2 * reservoir(*result.samples.loc[57, ["share", "recession"]])
    assert len(result.scores) == 160
    expected = flow_score_table(flow.to_frame(), TRUTH[:99])["kge"].item()
    assert result.scores.query("run == 57 and reach == 2")["kge"].item() == pytest.approx(expected)


def test_one_parameter_at_a_time_moves_through_its_range():
    result = search(one_at_a_time=6, polish=320)
    table = result.one_at_a_time
    assert table.loc["share", "value"].tolist() == pytest.approx([0, 0.2, 0.4, 0.6, 0.8, 1])
    assert table.loc["share"].set_index("value")["goal"].idxmax() == pytest.approx(0.4)
    assert (table.loc["idle", "goal"] == result.best_goal).all()


def test_the_sets_that_fit_nearly_as_well_span_an_idle_parameter_and_pin_the_others():
    table = spread(search(polish=640))
    assert 0.35 < table.at["share", "near_low"] < 0.4 < table.at["share", "near_high"] < 0.45
    assert table.at["idle", "near_high"] - table.at["idle", "near_low"] > 2000


def test_a_physical_limit_is_not_to_be_widened():
    result = search(ranges=BOUNDS | {"share": (0.1, 0.3)}, polish=320)
    assert "Widen" in diagnose(result, {"share": (0, 1)})["message"].iloc[0]
    assert "physical limit" in diagnose(result, {"share": (0, 0.3)})["message"].iloc[0]


def test_the_lushui_ranges_hold_the_optima_of_that_papers_table_4():
    optima = [
        [-0.269, 0.980, 0.175, 0.159, 11.172, 0.124, 189.913, -0.498, 1232.480, 0.452, 6.057, 1.805],
        [-0.068, 0.954, 1.352, 0.184, 2.715, 0.166, 74.931, -0.489, 1207.927, 0.265, 10.407, 2.270],
        [0.031, 0.857, 0.609, 0.052, 6.373, 0.171, 173.221, -0.462, 850.960, 0.316, 17.375, 1.928],
        [0.255, 0.059, 373.428, 0.154, 18.297, 0.081, 102.023, -0.276, 4307.956, 0.797, 9.651, 1.178],
    ]
    ranges = CalibrationSettings(parameters="lushui").parameters.values()
    assert all(low <= value <= high for row in optima for value, (low, high) in zip(row, ranges, strict=True))
