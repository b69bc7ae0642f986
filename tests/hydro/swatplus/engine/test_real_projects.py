"""Six real projects, against the flows recorded from the real program and against that program itself."""

import pandas as pd
import pytest

from suite.hydro import choose, collect, open_simulator, read_project
from tests.support.executable import agreement

NAMES = ("little_river", "usa_river", "huron", "oulanka", "stroubles", "osu")
BOUNDS = (0.999, 0.99)  # NSE, and NSE of log flow
# Known misses, which must not get worse and are reported as expected failures.
# Their aquifers go on and off at flo_min, and one day's difference in the last digit shifts the later pattern.
ON_A_THRESHOLD = {
    ("little_river", "s1"): (0.997, 0.98),
    ("little_river", "s3"): (0.997, 0.98),
    ("osu", "base"): (0.999, 0.9),
    ("oulanka", "s3"): (0.999, 0.97),  # it also turns on the last digit, at a threshold not yet found
}
LEAST_BY_RELEASE = {
    **dict.fromkeys([(name, "61.0.2.61") for name in ("little_river", "usa_river", "huron", "stroubles")], 0.995),
    **dict.fromkeys([(name, "61.0.1") for name in ("little_river", "usa_river", "osu")], 0.995),
    ("oulanka", "61.0.1"): 0.99,  # known misses: see docs/measurements/swatplus.md
    ("oulanka", "61.0.2.61"): 0.0,
}


def given_sets(shared_data, name):
    table = pd.read_csv(shared_data / "swatplus" / name / "parameter_sets.csv")
    methods = table["change_type"].map({"absval": "v__", "abschg": "a__", "pctchg": "r__"})
    sets = table[["s1", "s2", "s3", "s4"]].set_axis(methods + table["parameter"]).T
    return sets / [100 if method == "r__" else 1 for method in methods]


def assert_agrees(simulated, real, least=BOUNDS):
    nse, log_nse, volume = agreement(simulated, real)
    assert nse >= least[0] and log_nse >= least[1] and abs(volume) <= 0.5, (nse, log_nse, volume)


@pytest.mark.parametrize("name", NAMES)
def test_the_outlet_agrees_with_recorded_runs(name, plus_project, shared_data):
    simulator = open_simulator(read_project(plus_project(name), "62.0.0"))
    reference = pd.read_csv(shared_data / "swatplus" / name / "reference" / "flow.csv.gz")
    sets = given_sets(shared_data, name)
    flows = [*collect(simulator.simulate()).flow, *collect(simulator.simulate(None, sets), sets.index).flow]
    missed = []
    for column, flow in zip(["base", *sets.index], flows, strict=True):
        assert_agrees(flow[:, 0], reference[column], ON_A_THRESHOLD.get((name, column), BOUNDS))
        nse, log_nse, _ = agreement(flow[:, 0], reference[column])
        if nse < BOUNDS[0] or log_nse < BOUNDS[1]:
            missed.append(f"{column} has NSE {nse:.4f} and log NSE {log_nse:.3f}")
    if missed:
        pytest.xfail(f"known miss: {'; '.join(missed)}")


@pytest.mark.parametrize(("name", "release"), LEAST_BY_RELEASE)
def test_older_releases_agree_with_recorded_runs(name, release, plus_project, shared_data):
    flow = collect(open_simulator(read_project(plus_project(name), release)).simulate()).flow[0, :, 0]
    reference = pd.read_csv(shared_data / "swatplus" / name / "reference" / "flow_by_release.csv.gz")
    nse = agreement(flow, reference[release])[0]
    assert nse >= LEAST_BY_RELEASE[name, release]
    if nse < 0.995:
        pytest.xfail(f"known miss: NSE {nse:.3f}")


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
        assert_agrees(simulated, reference)
