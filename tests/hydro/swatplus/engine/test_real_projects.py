"""Six real projects, against the flows recorded from the real program and against that program itself."""

import pandas as pd
import pytest

from suite.hydro import choose, collect, open_simulator, read_project
from tests.support.executable import agreement
from tests.support.plus_agreement import given_sets, is_within_bounds, running_means

NAMES = ("little_river", "usa_river", "huron", "oulanka", "stroubles", "osu")
BY_RELEASE = (
    *((name, "61.0.2.61") for name in ("little_river", "usa_river", "huron", "oulanka", "stroubles")),
    *((name, "61.0.1") for name in ("little_river", "usa_river", "oulanka", "osu")),
)
# In these runs the executable misses the bounds against itself once the seventh digit of an input is changed, because
# aquifers or reservoirs go on and off at a threshold (docs/measurements/swatplus.md). Their months must agree,
# and a daily miss is reported as an expected failure.
UNDETERMINED = {
    *(("little_river", "s1"), ("little_river", "s3"), ("osu", "base")),
    *(("oulanka", "s3"), ("oulanka", "61.0.2.61")),
}


@pytest.mark.parametrize("name", NAMES)
def test_the_outlet_agrees_with_recorded_runs(name, plus_project, shared_data):
    simulator = open_simulator(read_project(plus_project(name), "62.0.0"))
    reference = pd.read_csv(shared_data / "swatplus" / name / "reference" / "flow.csv.gz")
    sets = given_sets(shared_data / "swatplus" / name / "parameter_sets.csv")
    flows = [*collect(simulator.simulate()).flow, *collect(simulator.simulate(None, sets), sets.index).flow]
    misses = {}
    for column, flow in zip(["base", *sets.index], flows, strict=True):
        pair = flow[:, 0], reference[column]
        if not is_within_bounds(scores := agreement(*pair)):
            assert (name, column) in UNDETERMINED and scores[0] >= 0.995, (column, scores)
            assert is_within_bounds(agreement(*map(running_means, pair))), column
            misses[column] = scores
    if misses:
        pytest.xfail(f"the daily flow misses the bounds: {misses}")


@pytest.mark.parametrize(("name", "release"), BY_RELEASE)
def test_older_releases_agree_with_recorded_runs(name, release, plus_project, shared_data):
    flow = collect(open_simulator(read_project(plus_project(name), release)).simulate()).flow[0, :, 0]
    pair = flow, pd.read_csv(shared_data / "swatplus" / name / "reference" / "flow_by_release.csv.gz")[release]
    nse, _, volume_percent = agreement(*pair)
    assert abs(volume_percent) <= 0.5
    if nse < 0.995 and (name, release) in UNDETERMINED:
        assert agreement(*map(running_means, pair))[0] >= 0.995
        pytest.xfail(f"the daily NSE is {nse:.3f}")
    assert nse >= 0.995


@pytest.mark.parametrize("name", ["little_river", "usa_river"])
def test_inner_channels_agree_with_the_executable(name, plus_project, swatplus):
    project = choose(read_project(plus_project(name)), "executable", swatplus).project
    if not project.engine_revision:
        pytest.skip("the engine lacks the executable's release")
    ours, real = (
        collect(open_simulator(project, engine, swatplus, 1).simulate(None, None, project.reaches[::3])).flow[0]
        for engine in ("embedded", "executable")
    )
    for simulated, reference in zip(ours.T, real.T, strict=True):
        assert is_within_bounds(agreement(simulated, reference))
