import pytest

from suite.calibration import Observation, sufi2
from suite.hydro import DEFAULT_RANGES, open_simulator, read_project
from suite.tables import read_series


@pytest.mark.parametrize("seed", [1, 15])
def test_santa_lucia_calibrates_to_an_nse_of_0_70(shared_data, real_project, seed):
    folder = real_project("santa-lucia")
    simulator = open_simulator(read_project(folder), engine="embedded")
    observed = read_series(shared_data / "swat2012" / "santa-lucia" / "observed.csv")["flow_m3s"]["2002":"2007"]
    result = sufi2(
        lambda sets: (block["flow"] for block in simulator.simulate(None, sets, [10])),
        [Observation(10, observed)],
        DEFAULT_RANGES,
        seed=seed,
    )
    assert result.best_goal >= 0.70
