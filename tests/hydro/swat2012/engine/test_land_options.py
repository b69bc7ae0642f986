"""Synthetic basins with the options of `random_land`, against recorded runs of the real programs.

To record them again, with {} for the revision:
python -m tests.hydro.swat2012.engine.test_land_options FOLDER/swat2012-{}
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.hydro.swat2012.engine.test_routes import outlet_flows, sampled
from tests.support.executable import agreement, real_flows
from tests.support.random_land import land_basin

RECORDED = Path(__file__).parent / "reference" / "synthetic_outlet_flow_by_land_option.csv"
CASES = [
    *(("septic_systems", 1, 664), ("septic_systems", 20, 688), ("septic_systems", 7, 692), ("septic_systems", 2, 622)),
    *(("c_farm", 1, 664), ("c_farm", 6, 692), ("century", 5, 664), ("century", 6, 692), ("century", 4, 670)),
    *(("septic_systems+century", 20, 688), ("daily_deposition", 1, 664), ("daily_deposition", 8, 692)),
    *(("eleven_layers", 5, 664), ("eleven_layers", 2, 692), ("flooded_fields", 1, 664), ("flooded_fields", 4, 692)),
    *(("new_drains_by_spacing", 5, 664), ("new_drains_by_spacing", 2, 692)),
    *(("oldest_monthly_deposition", 1, 622), ("tracked_water_table", 1, 622)),
]
"""In the first two, a failing septic system overdraws the soil's nutrients."""


@pytest.mark.parametrize(("option", "seed", "revision"), CASES)
def test_the_outlet_agrees_with_the_real_revision(option, seed, revision, tmp_path):
    recorded = pd.read_csv(RECORDED)[f"{option}_{seed}_rev{revision}"]
    flows = []
    for name, options in {"with": option.split("+"), "without": []}.items():
        (folder := tmp_path / name).mkdir()
        project, values = land_basin(seed, folder, revision, options)
        flows.append(sampled(outlet_flows(project, pd.DataFrame([values]))[0]))
    nse, log_nse, volume = agreement(flows[0], recorded)
    assert nse >= 0.999 and log_nse >= 0.99 and abs(volume) <= 0.5
    assert abs(flows[0] - recorded).sum() < abs(flows[1] - recorded).sum() / 5  # some options change the flow little


@pytest.mark.parametrize("option", ["septic_systems+century", "septic_systems+c_farm", "flooded_fields"])
def test_a_set_gives_the_same_flow_alone_as_among_others(option, tmp_path):
    project, _ = land_basin(20, tmp_path, 692, option.split("+"))
    sets = pd.DataFrame({"r__SOL_K().sol": [0, -0.9, 3], "r__SOL_AWC().sol": [0.2, 0, -0.3]})
    together = outlet_flows(project, sets)
    assert len(np.unique(together.sum("time"))) == 3 and np.isfinite(together).all()
    np.testing.assert_array_equal(outlet_flows(project, sets.iloc[[1]])[0], together[1])


if __name__ == "__main__":
    flows = {}
    for option, seed, revision in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            project, values = land_basin(seed, Path(scratch), revision, option.split("+"))
            real = real_flows(sys.argv[1].format(revision), project, Path(scratch) / "real", values=values)
        flows[f"{option}_{seed}_rev{revision}"] = sampled(real[project.outlet])
    pd.DataFrame(flows).to_csv(RECORDED, index=False)
