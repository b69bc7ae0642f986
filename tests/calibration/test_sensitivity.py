import numpy as np
import pytest
from SALib.analyze import morris

from suite.calibration import diagnose
from suite.calibration.sensitivity import morris_indices, sobol_indices
from tests.support.reservoir import BOUNDS, search, simulate

NAMES = ["a", "b", "c"]


def ishigami(points):
    a, b, c = (2 * points.T - 1) * np.pi
    return np.sin(a) + 7 * np.sin(b) ** 2 + 0.1 * c**4 * np.sin(a)


def failing(goals_at, every):
    return lambda points: np.where(np.arange(len(points)) % every == 0, np.nan, goals_at(points))


@pytest.mark.parametrize("goals_at", [ishigami, failing(ishigami, 101)])
def test_sobol_indices_of_the_ishigami_function_with_and_without_failed_runs(goals_at):
    table = sobol_indices(goals_at, NAMES, 4096, seed=1)
    assert table.index.tolist() == NAMES
    # The closed-form values, for coefficients 7 and 0.1.
    assert table["first_order"].tolist() == pytest.approx([0.314, 0.442, 0], abs=0.03)
    assert table["total"].tolist() == pytest.approx([0.558, 0.442, 0.244], abs=0.03)


def test_morris_effects_of_a_plane_are_its_slopes(caplog):
    table = morris_indices(failing(lambda points: points @ [1, -5, 0], 17), NAMES, 10, seed=1)
    assert table.index.tolist() == ["b", "a", "c"]
    np.testing.assert_allclose(table[["mu_star", "mu", "sigma"]], [[5, -5, 0], [1, 1, 0], [0, 0, 0]], atol=1e-12)
    assert "3 of the 10 Morris trajectories" in caplog.text


@pytest.mark.parametrize("seed", range(3))
def test_morris_indices_are_those_that_salib_finds_for_the_same_runs(seed):
    asked = []
    table = morris_indices(lambda points: asked.append(points) or ishigami(points), NAMES, 200, seed).loc[NAMES]
    [points] = asked
    expected = morris.analyze({"num_vars": 3, "names": NAMES}, points, ishigami(points), num_resamples=2000, seed=1)
    for index in ("mu_star", "sigma", "mu"):
        np.testing.assert_allclose(table[index], expected[index], atol=1e-9)
    np.testing.assert_allclose(table["mu_star_conf"], expected["mu_star_conf"], rtol=0.1, atol=1e-9)  # a bootstrap
    steps = np.diff(points.reshape(200, 4, 3), axis=1) != 0
    assert (steps.sum(axis=1) == 1).all() and (steps.sum(axis=2) == 1).all()
    assert steps.mean(axis=0) == pytest.approx(1 / 3, abs=0.12)  # any parameter may move at any step
    assert np.bincount(np.rint(3 * points).astype(int).ravel()) / points.size == pytest.approx([0.25] * 4, abs=0.06)


@pytest.mark.parametrize("indices", [morris_indices, sobol_indices])
def test_indices_are_empty_rather_than_zero_if_too_many_runs_fail(indices):
    assert indices(failing(ishigami, 3), NAMES, 8, seed=1).isna().all(axis=None)


@pytest.mark.parametrize("indices", [{"morris": 8}, {"morris": 0, "sobol": 16}])
def test_a_best_value_on_a_bound_and_a_parameter_without_effect_are_named(indices):
    findings = diagnose(search(ranges=BOUNDS | {"share": (0.5, 0.9), "fixed": (1, 1)}, polish=320, **indices))
    assert findings[["kind", "subject"]].to_numpy().tolist() == [["bound", "share"], ["no effect", "idle"]]
    assert "lower end of its range, 0.5 to 0.9" in findings["message"][0]


@pytest.mark.parametrize("indices", [{"morris": 8}, {"morris": 0, "sobol": 16}])
def test_a_parameter_that_wrecks_the_model_does_not_make_the_others_idle(indices):
    result = search(wrecked_above_2000, **indices)
    assert "no effect" not in diagnose(result)["kind"].tolist()


def wrecked_above_2000(sets):
    return simulate(sets.assign(share=sets["share"].where(sets["idle"] < 2000, 1000)))


def test_a_sound_calibration_has_no_finding():
    assert diagnose(search(ranges=BOUNDS | {"idle": (1, 1)}, morris=8)).empty
