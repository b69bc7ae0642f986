import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pydantic import ValidationError

from suite.calibration import Observation, SearchSettings
from suite.calibration.band import prediction_band
from suite.calibration.evolution import evolve
from tests.support.reservoir import BOUNDS, DAYS, TRUTH, reservoir, search, simulate

METHODS = ["sufi2", "evolution", "dds", "sce-ua", "dream"]
TWELVE = {f"p{number}": (0, 1) for number in range(12)}


def global_states():
    return np.random.get_state()[1].tolist(), np.random.get_state()[2], random.getstate()  # noqa: NPY002


def fragile(sets):
    """Fails wherever more than 70% of the rain runs off."""
    return (block.where(sets["share"][block["set"]].to_numpy()[:, None, None] < 0.7) for block in simulate(sets))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("objective", ["nse", "rmse"])
def test_every_method_follows_the_objective_past_failed_runs_and_gives_the_same_account(method, objective):
    steps, ranges = [], BOUNDS | {"idle": (5.0, 5.0)}
    keys = {"method": method, "objective": objective, "runs": 64, "iterations": 2, "population": 16, "morris": 0}
    result = search(fragile, ranges=ranges, progress=lambda label, *step: steps.append(step), **keys)
    assert result.best.tolist() == pytest.approx([0.4, 0.7, 5], abs=0.04)
    every, count = pd.concat([result.samples, result.polish]), SearchSettings(**keys).run_count(ranges)
    assert every.index.tolist() == list(range(1, count + 1))
    assert steps == sorted(steps)
    assert steps[-1] == (count, count)
    assert result.best_goal == every["goal"].agg("max" if objective == "nse" else "min")
    assert every.loc[result.best.name, list(ranges)].tolist() == result.best.tolist()
    np.testing.assert_allclose(result.best_flow.sel(reach=1), reservoir(*result.best[:2]))
    assert all(every[name].between(*ends).all() for name, ends in ranges.items())
    assert result.failed.index.tolist() == every.index[(every["share"] >= 0.7) | (every["share"] == 0)].tolist()
    assert result.samples["iteration"].value_counts().to_dict() == {1: 64, 2: 64}
    assert len(result.ranges) == 6
    assert set(result.sensitivity.index) == {"share", "recession"}
    assert (result.band["lower"] <= result.band["upper"]).all()


@pytest.mark.parametrize("method", METHODS)
def test_one_seed_drives_every_draw_quietly_and_leaves_the_global_generators_alone(method, capsys):
    def meddling(sets):
        print("run", end="")
        np.random.seed(len(sets)), random.seed()  # noqa: NPY002
        return simulate(sets, size=3)

    keys, before = {"method": method, "runs": 12, "morris": 4, "sobol": 4}, global_states()
    first = search(seed=0, **keys)
    assert global_states() == before
    assert capsys.readouterr() == ("", "")
    again = search(meddling, seed=0, **keys)
    for table in ("samples", "polish", "morris", "sobol"):
        pd.testing.assert_frame_equal(getattr(first, table), getattr(again, table), check_exact=True)
    assert set(capsys.readouterr().out.split("run")) == {""}
    assert not search(seed=2, **keys).samples.equals(first.samples)


@pytest.mark.parametrize("method", METHODS)
def test_the_least_budget_and_one_parameter_are_enough(method):
    result = search(ranges={"share": (0, 1), "recession": (0.7, 0.7)}, method=method, runs=2, iterations=1, polish=3)
    assert (len(result.samples), len(result.polish)) == (2, 3)
    assert np.isfinite(result.best_goal)


def test_the_polish_improves_the_best_set_in_full_batches_and_the_band_closes_in_on_it():
    sizes = []

    def counting(sets):
        sizes.append(len(sets))
        return simulate(sets)

    alone, polished = search(polish=0, morris=0), search(counting, polish=640, morris=0)
    assert 1 - polished.best_goal < (1 - alone.best_goal) / 20
    assert polished.samples[:40].equals(alone.samples[:40])
    assert all(size % 32 == 0 for size in sizes[1:-1])
    assert (sizes[0], sum(sizes[1:-1]), sizes[-1]) == (40, 640, 40)
    below = (polished.samples[40:][list(BOUNDS)] < polished.best).sum()
    assert below[["share", "recession"]].tolist() == [20, 20]
    assert ((polished.band["lower"] <= polished.best_flow) & (polished.best_flow <= polished.band["upper"])).all()


def test_evolution_leaves_a_local_optimum_for_a_narrow_one_in_a_corner():
    def loss(values):
        tried.extend(values)
        wide = 0.3 + ((values[:, 0] - 300) / 450) ** 2
        return np.minimum(wide, np.log(values[:, 0] / 1.5) ** 2) + ((values[:, 1:] - 0.3) ** 2).sum(axis=1)

    tried = []
    evolve(loss, np.array([[1, 450], [0, 1], [0, 1], [0, 1]]), 960, 32, 1, np.array([300, 0.3, 0.3, 0.3]))
    assert len(tried) == 960
    assert loss(np.array(tried)).min() < 0.01


@pytest.mark.parametrize("method", ["sufi2", "evolution"])
def test_the_optimiser_tries_the_start_and_varies_it_within_the_ranges(method):
    result = search(method=method, start={"share": 0.4, "recession": 0.7, "idle": 5000})
    assert result.best.tolist() == [0.4, 0.7, 3000]
    assert result.best_goal == pytest.approx(1)

    partly = search(method=method, start={"idle": 1234})
    tried = (partly.polish if method == "sufi2" else partly.samples)[:16]
    assert 1 < np.isclose(tried["idle"], 1234).sum() < 12
    assert tried["share"].nunique() == 16


def test_no_stage_runs_a_zero_that_swat_would_take_for_its_default():
    asked = []

    def model(sets):
        asked.append(sets)
        return simulate(sets)

    ranges = {"v__EPCO.hru": (0, 1), "v__TIMP.bsn": (0, 0)}
    result = search(model, ranges=BOUNDS | ranges, polish=320, morris=4)
    for tried in (pd.concat(asked), result.polish):
        assert (tried["v__EPCO.hru"] == 0.001).any()
        assert tried["v__EPCO.hru"].all()
        assert not tried["v__TIMP.bsn"].any()
        assert not tried["idle"].all()


def test_an_iteration_has_its_number_of_runs_whatever_the_size_of_a_batch():
    assert search(method="evolution", runs=33).samples["iteration"].value_counts().tolist() == [33, 33]


@pytest.mark.parametrize("method", ["sufi2", "evolution"])
def test_an_iterations_flows_are_held_once_though_some_runs_fail(method):
    days = pd.date_range("1980-01-01", periods=8000, name="time")
    wave = pd.Series(2 + np.sin(np.arange(len(days))), days)

    def model(sets):
        for start in range(0, len(sets), 16):
            share = sets["share"][start : start + 16]
            flow = share.where(share > 0.1).to_numpy()[:, None, None] * wave.to_numpy()[:, None]
            yield xr.DataArray(flow, {"set": share.index, "time": days, "reach": [1]}, ("set", "time", "reach"))

    def peak_bytes(runs):
        tracemalloc.start()
        search(model, [Observation(1, wave / 2)], method=method, runs=runs, polish=0, morris=0)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    # The difference leaves out a block's temporary arrays, of which NumPy makes more on Windows.
    assert peak_bytes(800) - peak_bytes(400) < 1.15 * 400 * wave.nbytes


def test_a_brief_model_makes_every_run_but_those_of_the_band():
    whole = []

    def counting(sets):
        whole.extend(sets.index)
        return simulate(sets)

    result, expected = search(counting, brief=lambda sets: (block[:, :250] for block in simulate(sets))), search()
    assert whole == list(range(41, 81))
    assert result.band.identical(expected.band)
    assert result.polish.equals(expected.polish)


def test_reaches_may_have_any_label():
    labels = pd.Index([("OBS", 1), ("CHIRPS", 1)], tupleize_cols=False)
    result = search(
        lambda sets: (block.assign_coords(reach=("reach", labels.to_numpy())) for block in simulate(sets)),
        [Observation(labels[0], TRUTH), Observation(labels[1], 2 * TRUTH), Observation(labels[1], TRUTH[:0], 0)],
    )
    assert result.best_goal > 0.95
    assert result.iterations["reach"].tolist()[:2] == list(labels)
    assert result.factors(Observation(labels[1], 2 * TRUTH))["n"] == len(DAYS)


@pytest.mark.parametrize(
    ("objective", "threshold", "query"), [("nse", 0.9, "goal >= 0.9"), ("rsr", 0.3, "goal <= 0.3")]
)
def test_the_band_is_that_of_the_behavioural_runs(objective, threshold, query):
    result = search(objective=objective, behavioural_threshold=threshold, polish=0)
    passing = result.samples.query(f"iteration == 2 and {query}")
    assert 2 <= len(passing) == result.behavioural == result.iterations["behavioural"].iloc[-1] < 40
    np.testing.assert_allclose(
        result.band["upper"], prediction_band(next(simulate(passing.rename_axis("set"), 40)))["upper"]
    )


def test_a_threshold_that_no_run_passes_is_told(caplog):
    result = search(behavioural_threshold=1.0, polish=0)
    assert result.behavioural == 0
    assert result.band.identical(search(polish=0).band)
    assert caplog.text.count("0 runs of the last iteration pass") == 1


def test_ranges_drift_to_the_physical_limits_only_in_swat_cups_arithmetic():
    keys = {"ranges": {"share": (0.6, 0.9), "recession": (0.7, 0.7)}, "iterations": 4}
    limits = {"share": (0.45, 1), "recession": (0, 1)}
    assert search(limits=limits, **keys).best["share"] == pytest.approx(0.6)
    drifted = search(limits=limits, arithmetic="swat-cup", **keys)
    assert 0.45 < drifted.best["share"] < 0.46
    assert (drifted.samples["recession"] == 0.7).all()
    assert drifted.polish.empty
    assert drifted.morris is None
    np.testing.assert_allclose(np.sort(drifted.samples["share"][:40]), 0.6 + 0.3 * (np.arange(40) + 0.5) / 40)


def test_with_slow_runs_everything_unasked_stays_within_runs_times_iterations():
    generator = np.random.default_rng(0)
    for _ in range(300):
        runs, iterations = generator.integers([2, 1], [700, 6]).tolist()
        polish = [None, 0, 100, 10**5][generator.integers(4)]
        asked = SearchSettings(runs=runs, iterations=iterations, polish=polish, method=str(generator.choice(METHODS)))
        fitted = asked.within_budget(TWELVE)
        assert runs * iterations - iterations < fitted.run_count(TWELVE) <= runs * iterations
        assert fitted.iterations == iterations
        assert fitted.runs >= max(2, runs // 5)
    assert SearchSettings().within_budget(TWELVE).polish >= 900
    assert SearchSettings(sobol=64).within_budget(TWELVE).run_count(TWELVE) == 2000 + 64 * 14


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"sobol": 100}, "power of two"), ({"morris": 2}, "at least 4"), ({"polish": True}, "integer")],
)
def test_settings_that_cannot_work_are_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        SearchSettings(**keys)
