"""Synthetic basins with options and parameters drawn at random, against the real executable.

To record the references again: SWAT2012_EXECUTABLE=... python -m tests.hydro.swat2012.engine.test_random_basins
"""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from suite.hydro import collect, open_simulator
from suite.hydro.lanes import LANES, WIDE_LANES
from tests.support.executable import agreement, real_flows
from tests.support.random_basins import Draw, random_basin

RECORDED = Path(__file__).parent / "reference" / "synthetic_outlet_flow_rev692.csv"
RECORDED_SEEDS = [*range(12), 231]
"""In 231, the monthly deposition of common years decides on which days the crop is irrigated."""


def assert_agrees(simulated, real):
    nse, log_nse, volume = agreement(simulated, real)
    assert nse >= 0.995 and log_nse >= 0.99 and abs(volume) <= 1, (real.name, nse, log_nse, volume)


@pytest.mark.parametrize("seed", range(40))
def test_every_reach_agrees_with_the_executable(seed, tmp_path, swat_executable):
    project, values = random_basin(seed, tmp_path)
    for name, changes in {"base": {}, "changed": values}.items():
        real = real_flows(swat_executable, project, tmp_path / name, values=changes)
        flow = collect(open_simulator(project).simulate(None, pd.DataFrame([changes]), project.reaches)).flow[0]
        for reach in real.columns[real.std() > 0]:
            assert_agrees(flow.sel(reach=reach), real[reach])


@pytest.mark.parametrize("seed", RECORDED_SEEDS)
def test_the_outlet_agrees_with_recorded_runs(seed, tmp_path):
    project, values = random_basin(seed, tmp_path)
    flow = collect(open_simulator(project).simulate(None, pd.DataFrame([values]))).flow[0, :, 0]
    assert_agrees(flow, pd.read_csv(RECORDED)[f"seed_{seed}"].dropna())


@pytest.mark.parametrize("seed", range(100, 110))
def test_a_set_gives_the_same_flow_in_any_lane_and_batch_and_with_any_workers(seed, tmp_path):
    project, _ = random_basin(seed, tmp_path)
    ends = pd.DataFrame([Draw(seed).parameters(project, 60)] * (LANES + 5))
    random = np.random.default_rng(seed)
    sets = ends * random.choice([0, 0.3, 0.7, 1], ends.shape, p=[0.05, 0.3, 0.3, 0.35])

    def run(chosen, workers):
        return collect(open_simulator(project, workers=workers).simulate(None, chosen), chosen.index).flow

    together = run(sets, workers=2)
    assert len(np.unique(together.sum("time"))) > LANES / 2
    np.testing.assert_array_equal(run(sets.sample(frac=1, random_state=seed), workers=1).sortby("set"), together)
    for row in (0, 7, LANES + 2):
        np.testing.assert_array_equal(run(sets.iloc[[row]], workers=1)[0], together[row])


def test_a_pasture_on_soil_at_the_wilting_point_is_still_fed_and_grazed(tmp_path):
    project = random_basin(250, tmp_path)[0].with_period("2002-10-01", "2003-06-28")
    et = collect(open_simulator(project).simulate(by_subbasin=["et"])).subbasin_balance[0, -2:, 0, 0]
    assert et.values == pytest.approx([2.304, 3.030], abs=0.002)  # from output.hru of revision 692


def test_a_set_whose_plants_gain_nitrogen_with_age_fails_alone(tmp_path):
    simulator = open_simulator(random_basin(20, tmp_path)[0])
    run = collect(simulator.simulate(None, pd.DataFrame({"a__BN3.plant.dat": [0, 0.25]})))
    assert "curve" in run.status[1].item() and run.flow[1].isnull().all()
    np.testing.assert_array_equal(run.flow[0], collect(simulator.simulate()).flow[0])


@pytest.mark.parametrize(("revision", "failing"), [(664, [0.95, 0.952, 0.97]), (692, [0.95, 0.952])])
def test_a_set_fails_where_swats_snow_melt_is_not_a_number(tmp_path, revision, failing):
    project, shares = random_basin(22, tmp_path)[0].with_revision(revision), np.array([0.94, 0.95, 0.952, 0.97, 0.99])
    run = collect(open_simulator(project).simulate(None, pd.DataFrame({"v__SNO50COV.bsn": shares})))
    assert shares[run.status.str.contains("SNO50COV")].tolist() == failing  # as in output.std of the real programs
    assert (run.status == "ok").sum() == len(shares) - len(failing)


@pytest.mark.parametrize("seed", range(12))
def test_a_wide_block_gives_the_same_results_as_ordinary_ones(seed, tmp_path):
    project, values = random_basin(seed, tmp_path)
    project = project.with_period(project.days[0], project.days[500])
    sets = pd.DataFrame([values] * WIDE_LANES) * np.linspace(0.8, 1, WIDE_LANES)[:, None]
    results = []
    for width in (LANES, WIDE_LANES):
        simulator = open_simulator(project, workers=1)
        simulator.kernel.wide_lanes = width
        results.append(collect(simulator.simulate(None, sets, project.reaches, True, ["et"]), sets.index))
    assert results[0].identical(results[1]) and np.isfinite(results[0]["flow"]).any()


if __name__ == "__main__":
    flows = {}
    for seed in RECORDED_SEEDS:
        with tempfile.TemporaryDirectory() as scratch:
            project, values = random_basin(seed, Path(scratch))
            real = real_flows(os.environ["SWAT2012_EXECUTABLE"], project, Path(scratch) / "real", values=values)
        flows[f"seed_{seed}"] = real[project.outlet]
    pd.DataFrame(flows).to_csv(RECORDED, index_label="date")
