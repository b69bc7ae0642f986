from itertools import count

import pandas as pd
import pytest

from suite.calibration import Observation, SearchSettings, calibrate, sufi2
from suite.hydro import DEFAULT_RANGES, open_simulator, read_project
from suite.hydro.parameters import own_values
from suite.hydro.running.checkpoints import resumable
from suite.tables import read_series


@pytest.fixture(scope="module")
def basin(shared_data, real_project):
    """Give a project that ends with its calibration years, and its outlet's flow in them."""

    def opened(name, first, last):
        project = read_project(real_project(name))
        observed = read_series(shared_data / "swat2012" / name / "observed.csv")["flow_m3s"][first:last]
        return project.with_period(project.days[0], f"{last}-12-31"), [Observation(project.outlet, observed)]

    return opened


def model(project, workers=None, wrap=lambda simulate: simulate):
    simulator = open_simulator(project, "embedded", workers=workers)
    simulate = wrap(lambda sets: simulator.simulate(None, sets))
    return lambda sets: (block["flow"] for block in simulate(sets))


def test_sufi2_alone_calibrates_santa_lucia_to_an_nse_of_0_70(basin):
    project, gauges = basin("santa-lucia", "2002", "2007")
    assert sufi2(model(project), gauges, DEFAULT_RANGES, seed=15).best_goal >= 0.70


def test_the_default_polish_lifts_huancane_well_above_sufi2(basin):
    project, gauges = basin("huancane", "2011", "2013")
    start = own_values(project, DEFAULT_RANGES)
    assert (start["r__CN2.mgt"], start["v__GWQMN.gw"], start["v__SURLAG.bsn"]) == (0, 1000, 2)  # as in its files
    result = calibrate(model(project), gauges, DEFAULT_RANGES, start=start, not_zero=project.not_zero(DEFAULT_RANGES))
    assert result.samples.query("iteration == 1")["goal"].max() < 0.86
    assert result.best_goal > 0.874
    assert {"r__CN2.mgt", "v__ESCO.hru"} <= set(result.morris.index[:4])


def test_a_calibration_killed_in_its_polish_resumes_to_the_same_result_on_other_workers(basin, tmp_path):
    project, gauges = basin("huancane", "2011", "2011")
    made, batches = [], count(1)

    def mortal(simulate):
        def counted(sets):
            for block in simulate(sets):
                if next(batches) == 5:
                    raise KeyboardInterrupt
                made.extend(block["set"].to_numpy())
                yield block

        return resumable(counted, tmp_path)

    def search(simulate):
        return calibrate(simulate, gauges, DEFAULT_RANGES, SearchSettings(runs=40, iterations=2))

    with pytest.raises(KeyboardInterrupt):
        search(model(project, 3, mortal))
    assert 40 < len(made) < 40 + 64
    resumed, whole = search(model(project, 2, mortal)), search(model(project, 1))
    pd.testing.assert_frame_equal(resumed.polish, whole.polish, check_exact=True)
    assert sorted(made) == list(range(1, 2 * 40 + 64 + 1))
