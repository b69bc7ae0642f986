import numpy as np
import pandas as pd
import pytest
import xarray as xr

from suite.calibration import Observation, SearchSettings, calibrate, diagnose, fit_offset
from suite.calibration.optimiser import BATCH, Tried, folded, optimise, scattered
from tests.support.reservoir import BOUNDS, DAYS, TRUTH, search, simulate

FIFTEEN = {f"p{number}": (0, 1) for number in range(15)}


def linear_problem(seed):
    """Return the slopes of 400 errors, which differ a hundredfold among the parameters, and the errors at zero."""
    generator = np.random.default_rng(seed)
    slopes = np.logspace(-1, 1, 15)[:, None] * (generator.normal(size=(15, 400)) + generator.normal(size=400))
    return slopes, generator.normal(size=400) - generator.uniform(-0.2, 1.2, 15) @ slopes


@pytest.mark.parametrize("seed", range(3))
def test_it_reaches_scipys_solution_of_least_squares_within_bounds(seed):
    from scipy.optimize import lsq_linear

    (slopes, errors_at_zero), generator, losses = linear_problem(seed), np.random.default_rng(seed), []

    def evaluate(points):
        errors = points @ slopes + errors_at_zero
        losses.extend((errors**2).sum(axis=1))
        return np.array(losses[-len(points) :]), folded(errors)

    optimise(evaluate, Tried.none(15), scattered(np.full(15, np.nan), 128, generator), 1024, 128, generator)
    assert len(losses) == 1024
    assert min(losses) == pytest.approx(2 * lsq_linear(slopes.T, -errors_at_zero, (0, 1)).cost, rel=0.01)


def test_folding_keeps_the_size_of_errors_that_persist_through_time():
    errors = np.random.default_rng(0).normal(size=(50, 5000)).cumsum(axis=1)
    np.testing.assert_allclose(np.linalg.norm(folded(errors), axis=1), np.linalg.norm(errors, axis=1), rtol=0.2)


@pytest.mark.parametrize("objective", ["kge", "log-nse", "mns", "ssqr", {"nse": 1, "pbias": 1}])
def test_it_finds_the_truth_under_objectives_that_are_no_sum_of_squares(objective):
    result = search(objective=objective, polish=320, morris=0)
    assert result.best[["share", "recession"]].tolist() == pytest.approx([0.4, 0.7], abs=0.01)


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_it_finds_the_truth_on_a_river_of_any_size_under_an_objective_with_units(scale):
    def model(sets):
        return (scale * block for block in simulate(sets))

    gauges = [Observation(1, scale * TRUTH), Observation(2, 2 * scale * TRUTH)]
    result = search(model, gauges, objective="mult", polish=320, morris=0)
    assert result.best[["share", "recession"]].tolist() == pytest.approx([0.4, 0.7], abs=0.01)


@pytest.mark.parametrize("objective", ["nse", "rsr"])
def test_a_calibration_is_no_worse_than_the_fit_of_the_timing_that_it_goes_on_from(objective):
    gauges = [Observation(1, TRUTH)]
    timing = fit_offset(lambda hours: simulate, gauges, BOUNDS, 320)
    result = calibrate(simulate, gauges, BOUNDS, SearchSettings(runs=8, polish=16, objective=objective), timing=timing)
    nse = result.best_goal if objective == "nse" else 1 - result.best_goal**2
    assert nse >= timing.trials["nse"].max() - 1e-9 > 0.999


def test_a_parameter_that_acts_only_near_the_best_set_is_not_called_idle():
    def model(sets):
        is_near = ((sets["share"] - 0.4).abs() < 0.05).to_numpy()
        return simulate(sets.assign(share=sets["share"] * (1 + is_near * sets["idle"] / 3000)))

    result = search(model, start={"share": 0.4, "recession": 0.7, "idle": 0}, morris=4)
    assert result.morris["mu_star"]["idle"] == 0
    assert "no effect" not in diagnose(result)["kind"].tolist()


def test_a_default_calibration_is_short_and_its_batches_are_wide():
    generator = np.random.default_rng(0)
    slopes, batches = generator.random((15, len(DAYS))), []

    def model(sets):
        batches.append(-(-len(sets) // BATCH))
        return [xr.DataArray((sets.to_numpy() @ slopes)[..., None], {"set": sets.index, "time": DAYS, "reach": [1]})]

    gauges = [Observation(1, pd.Series(0.3 * slopes.sum(axis=0) + generator.normal(0, 0.1, len(DAYS)), DAYS))]
    timing = fit_offset(lambda hours: model, gauges, FIFTEEN)
    calibrate(model, gauges, FIFTEEN, timing=timing, score_runs=False)
    assert sum(batches) * BATCH <= 4100
    rounds = {cores: sum(-(-count // cores) for count in batches) for cores in (1, 8, 16, 64)}
    assert rounds == {1: 252, 8: 33, 16: 24, 64: 19}
