"""Synthetic basins with the revision and the rarer options drawn too, against recorded runs of the real programs.

To record them again, with {} for the revision: python -m tests.hydro.swat2012.engine.test_revisions FOLDER/swat2012-{}
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from suite.hydro import collect, open_simulator
from tests.hydro.swat2012.engine.test_random_basins import assert_agrees
from tests.support.executable import agreement, real_flows
from tests.support.random_basins import random_basin
from tests.support.random_options import sub_daily_basin, varied_basin

RECORDED = Path(__file__).parent / "reference" / "synthetic_outlet_flow_by_revision.csv"
UNDECIDED = 126
SEEDS = [*range(5), *range(10, 24), 87, 88, *(seed for seed in range(100, 142) if seed != UNDECIDED), 300, 302, 308]
"""Those below 100 are sub-daily, from 50 with the newer variable storage, and from 300 the channels degrade."""
EVERY_THIRD_DAY = slice(None, None, 3)


def case(seed, folder):
    if seed < 100:
        project, values = sub_daily_basin(seed, folder, plain=seed < 10), {}
    else:
        project, values = varied_basin(seed, folder, ["degradation"] if seed >= 300 else None)
    return project, values if seed % 2 else {}, f"seed_{seed}_rev{project.revision}"


def outlet_flow(project, values):
    return collect(open_simulator(project).simulate(None, pd.DataFrame([values]))).flow[0, EVERY_THIRD_DAY, 0]


@pytest.mark.parametrize("seed", SEEDS)
def test_the_outlet_agrees_with_the_real_revision(seed, tmp_path):
    project, values, column = case(seed, tmp_path)
    assert_agrees(outlet_flow(project, values), pd.read_csv(RECORDED)[column].dropna())


@pytest.mark.parametrize("seed", [13, 87, 308])
def test_with_the_rarer_routing_a_set_gives_the_same_flow_alone_as_among_others(seed, tmp_path):
    simulator = open_simulator(case(seed, tmp_path)[0])
    sets = pd.DataFrame({"r__CH_N2.rte": [0, 2, -0.5], "r__CH_D.rte": [0, -0.7, 1], "r__SOL_K().sol": [0, -0.9, 3]})
    together = collect(simulator.simulate(None, sets), sets.index).flow
    assert len(np.unique(together.sum("time"))) == 3 and np.isfinite(together).all()
    np.testing.assert_array_equal(collect(simulator.simulate(None, sets.iloc[[1]])).flow[0], together[1])


def test_another_revision_would_not_pass(tmp_path):
    project, values, column = case(100, tmp_path)
    assert agreement(outlet_flow(project.with_revision(692), values), pd.read_csv(RECORDED)[column].dropna())[0] < 0.995


def test_a_run_whose_irrigation_rests_on_a_rounding_error_fails_and_says_so(tmp_path):
    """For the second basin, two GNU builds of revision 692 differ by 11% of volume."""
    (second := tmp_path / "second").mkdir()
    for project in (case(UNDECIDED, tmp_path)[0], random_basin(131, second)[0]):
        run = collect(open_simulator(project).simulate())
        assert "rounding error" in run.status.item() and run.flow.isnull().all()


@pytest.mark.parametrize(("seed", "cause"), [(1065, "leaf"), (1090, "DDRAIN"), (1151, "DDRAIN")])
def test_a_set_with_which_the_real_revision_computes_nan_fails(tmp_path, seed, cause):
    project, values = varied_basin(seed, tmp_path)
    simulator = open_simulator(project)
    assert cause in collect(simulator.simulate(None, pd.DataFrame([values]))).status.item()
    assert collect(simulator.simulate()).status.item() == "ok"


@pytest.mark.parametrize(("revision", "returns"), [(681, False), (688, True)])
def test_up_to_681_a_reservoir_returns_none_of_its_withdrawal_in_the_flood_season(tmp_path, revision, returns):
    project = random_basin(250, tmp_path)[0].with_revision(revision)
    flooding = project.inputs["res"].replacing(IRESCO=2, STARG=0, IFLOD1R=1, IFLOD2R=2, MORES=1, IYRES=2004)
    project = replace(project, inputs=project.inputs | {"res": flooding})
    flow = collect(open_simulator(project).simulate(None, pd.DataFrame({"v__WURTNF.res": [0, 0.4]}))).flow
    gain = (flow[1] - flow[0]).sel(time=slice("2005", None)).mean().item()
    most = 2 * 0.4 * 3000 / 86400  # two reservoirs, from each of which 3,000 m³ are taken a day
    assert most / 2 < gain <= most if returns else abs(gain) < most / 100


def test_swat2009_has_no_flow_from_the_deep_aquifer(demo):
    runs = (collect(open_simulator(demo.with_revision(each)).simulate(balance=True)) for each in (2009, 528, 591))
    assert [run.balance.sel(term="deep_aquifer_flow").any().item() for run in runs] == [False, False, True]


if __name__ == "__main__":
    flows = {}
    for seed in SEEDS:
        with tempfile.TemporaryDirectory() as scratch:
            project, values, column = case(seed, Path(scratch))
            real = real_flows(sys.argv[1].format(project.revision), project, Path(scratch) / "real", values=values)
        flows[column] = real[project.outlet][EVERY_THIRD_DAY].reset_index(drop=True)
    pd.DataFrame(flows).to_csv(RECORDED, index=False)
