"""Synthetic basins with options and parameters drawn at random, against the real program.

To record a release's reference again: SWATPLUS_EXECUTABLE=... python -m tests.hydro.swatplus.engine.test_random_basins
"""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from suite.hydro import collect, open_simulator, read_project
from suite.hydro.core.revision import revision_of_program
from suite.hydro.lanes import LANES
from suite.hydro.swatplus.model import SwatPlusProject
from suite.hydro.swatplus.parameters import check_parameters
from tests.support.executable import ZEROED_MEMORY, agreement
from tests.support.plus_agreement import is_within_bounds, nudged, running_means
from tests.support.random_plus_basins import PARAMETERS, Basin, random_basin

SEEDS = {"62.0.0": range(44), "61.0.2.61": range(12), "61.0.1": range(12)}  # 44 hold every option drawn
REACHES = [1, 2]
REPEATS = 8


def reference_file(release):
    return Path(__file__).parent / "reference" / f"synthetic_flow_{release}.csv.gz"


def undetermined_file(release):
    return reference_file(release).with_name(f"undetermined_{release}.txt")


@cache
def recorded(release):
    return pd.read_csv(reference_file(release))


def real_flow(executable, project, values, folder):
    scratch = project.open_scratch(folder, None, REACHES, False)
    scratch.reset(values)
    # 61.0.1 reads memory that it never sets.
    subprocess.run([executable], cwd=folder, env=os.environ | ZEROED_MEMORY, capture_output=True, check=True)
    return scratch.flow()


@pytest.mark.parametrize(("release", "seed"), [(release, seed) for release in SEEDS for seed in SEEDS[release]])
def test_the_outlet_and_an_inner_channel_agree_with_recorded_runs(release, seed, tmp_path):
    """Where the executable does not reproduce its own days after a change in the last digits, months must agree."""
    project, values, _ = random_basin(seed, tmp_path, release)
    flow = collect(open_simulator(project).simulate(None, pd.DataFrame([values]), REACHES)).flow[0]
    misses = {}
    for reach in REACHES:
        pair = flow.sel(reach=reach), recorded(release)[f"{seed}_{reach}"].dropna()
        if not is_within_bounds(scores := agreement(*pair)):
            assert f"{seed}_{reach}" in undetermined_file(release).read_text().split(), (reach, scores)
            assert is_within_bounds(agreement(*map(running_means, pair))), reach
            misses[reach] = scores
    if misses:
        pytest.xfail(f"the daily flow misses the bounds: {misses}")


@pytest.mark.parametrize(
    ("release", "seed"), [("62.0.0", 100), ("62.0.0", 103), ("61.0.2.61", 102), ("61.0.2.61", 105), ("61.0.1", 4)]
)
def test_a_set_gives_the_same_flow_in_any_lane_and_batch_and_with_any_workers(release, seed, tmp_path):
    project, values, _ = random_basin(seed, tmp_path, release)
    random = np.random.default_rng(seed)
    sets = pd.DataFrame({name: random.uniform(*PARAMETERS[name[3:-4]][-2:], LANES + 5) for name in values})
    sets = sets.drop(columns=[change.column for change in check_parameters(project, values) if change.idle])

    def run(chosen, workers):
        return collect(open_simulator(project, workers=workers).simulate(None, chosen), chosen.index).flow

    together = run(sets, workers=2)
    assert len(np.unique(together.sum("time"))) == len(sets)
    np.testing.assert_array_equal(run(sets.sample(frac=1, random_state=seed), workers=1).sortby("set"), together)
    np.testing.assert_array_equal(run(sets.iloc[[7]], workers=1)[0], together[7])


@pytest.mark.parametrize("seed", range(3))
def test_the_balance_and_the_flow_under_a_forcing_agree_with_the_executable(seed, tmp_path, swatplus):
    release = revision_of_program(SwatPlusProject.model, Path(swatplus))
    if release != "62.0.0":
        pytest.skip("the basins are those of 62.0.0")
    project, values, _ = random_basin(seed, tmp_path)
    rain = np.random.default_rng(seed).gamma(0.25, 14, (len(project.days), len(project.subbasins))).round(1)
    forcing = pd.DataFrame(rain, project.days, project.subbasins.index)
    ours, real = (
        collect(open_simulator(project, engine, swatplus, 1).simulate(forcing, pd.DataFrame([values]), balance=True))
        for engine in ("embedded", "executable")
    )
    assert agreement(ours.flow[0, :, 0], real.flow[0, :, 0])[0] >= 0.999
    totals = [run.balance[0].astype(float).sum("time").to_series() for run in (ours, real)]
    assert totals[0].to_dict() == pytest.approx(totals[1].to_dict(), rel=0.005, abs=1)


@pytest.mark.parametrize(("roughness", "recorded_peak"), [(0.05, 0.66249), (0.3, 2.87923)])
def test_release_61_0_1_routes_with_the_roughness_of_its_own_calibration_cal(roughness, recorded_peak, tmp_path):
    basin = Basin(0, "61.0.1")  # which has i_fpwet 1
    basin.files["calibration.cal"] = ["1", "changes", f"chn absval {roughness} 0 0 0 0 0 0 0 0"]
    flow = collect(open_simulator(read_project(basin.write(tmp_path / "basin"))).simulate()).flow
    assert float(flow.max()) == pytest.approx(recorded_peak, rel=1e-3)


if __name__ == "__main__":
    program, flows, undetermined = os.environ["SWATPLUS_EXECUTABLE"], {}, []
    its_release = revision_of_program(SwatPlusProject.model, Path(program))
    for number in SEEDS[its_release]:
        with tempfile.TemporaryDirectory() as folder:
            basin, changes, _ = random_basin(number, Path(folder), its_release)
            runs = [changes, *nudged(changes, REPEATS, ("r__awc.sol", "r__k.sol")).to_dict("records")]
            first, *others = (real_flow(program, basin, run, Path(folder, str(at))).T for at, run in enumerate(runs))
        for at, channel in enumerate(REACHES):
            flows[f"{number}_{channel}"] = pd.Series(first[at])
            if not all(is_within_bounds(agreement(other[at], first[at])) for other in others):
                undetermined.append(f"{number}_{channel}\n")
    pd.DataFrame(flows).to_csv(reference_file(its_release), index=False, float_format="%.4g")
    undetermined_file(its_release).write_text("".join(undetermined))
