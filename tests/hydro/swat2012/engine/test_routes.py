"""Synthetic basins with the options and parameters of `random_routes`, against recorded runs of the real programs.

To record them again, with {} for the revision: python -m tests.hydro.swat2012.engine.test_routes FOLDER/swat2012-{}
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import collect, open_simulator, read_project
from tests.support.executable import agreement, real_flows
from tests.support.random_routes import routed_basin

RECORDED = Path(__file__).parent / "reference" / "synthetic_outlet_flow_by_option.csv"
CASES = [
    *(("sun_and_humidity", 2), ("bands", 3), ("weather_generator", 6), ("weather_generator", 8)),
    *(("practice_values", 5), ("practice_values", 7), ("flood_seasons", 4), ("carbon_dioxide", 3)),
    *(("storm_shape", 11), ("storm_shape", 12), ("scaled_steps", 13)),
    *(("gaps", 12), ("gaps", 53), ("gaps+scaled_steps", 14), ("generated_storms", 11), ("generated_storms", 13)),
    *(("scoured_steps", 10), ("scoured_steps", 57), ("storm_shape+network_irrigation", 11), ("hourly_steps", 15)),
    *(("hourly_inflow", 5), ("late_subbasins+network_irrigation", 2), ("late_subbasins+network_irrigation", 5)),
    *(("early_reach", 3), ("early_transfer", 5), ("old_transfer", 2), ("subbasin_coefficients", 4)),
]
RECORDED_DAYS = 240


def sampled(flow):
    """Return evenly spread days."""
    return np.asarray(flow)[np.linspace(0, len(flow) - 1, RECORDED_DAYS, dtype=int)]


def outlet_flows(project, sets):
    return collect(open_simulator(project).simulate(None, sets), sets.index).flow[..., 0]


@pytest.mark.parametrize(("option", "seed"), CASES)
def test_the_outlet_agrees_with_the_real_revision(option, seed, tmp_path):
    project, values = routed_basin(seed, tmp_path, option.split("+"))
    recorded = pd.read_csv(RECORDED)[f"{option}_{seed}_rev{project.revision}"]
    flow = sampled(outlet_flows(project, pd.DataFrame([values]))[0])
    nse, log_nse, volume = agreement(flow, recorded)
    assert nse >= 0.999 and log_nse >= 0.99 and abs(volume) <= 0.5
    if values:
        unchanged = sampled(outlet_flows(project, pd.DataFrame([{}]))[0])
        assert abs(flow - recorded).sum() < abs(unchanged - recorded).sum() / 3


@pytest.mark.parametrize(
    ("options", "seed"),
    [("sun_and_humidity+bands+practice_values", 3), ("weather_generator+flood_seasons", 6), ("generated_storms", 11)],
)
def test_a_set_gives_the_same_flow_alone_as_among_others(options, seed, tmp_path):
    project, values = routed_basin(seed, tmp_path, options.split("+"))
    sets = pd.DataFrame([values] * 3) * np.array([[0.5], [1], [0.8]])
    together = outlet_flows(project, sets)
    assert len(np.unique(together.sum("time"))) == 3
    np.testing.assert_array_equal(outlet_flows(project, sets.iloc[[1]])[0], together[1])


@pytest.mark.parametrize(
    ("options", "revision", "file", "line", "value", "cause"),
    [
        (["gaps"], 692, "res", 14, 4, "releases nothing"),
        (["gaps"], 692, "rte", 12, 1, "stores a canal's water and also passes it on"),
        (["gaps", "old_transfer"], 692, "rte", 12, 0, "never delivers it"),
        (["hourly_inflow"], 692, "cio", 15, 0, "loses the inflow of 'rechour'"),
        (["bands"], 622, "res", 14, 5, "never takes the flow over a weir out"),
        (["bands"], 692, "bsn", 131, 1, "lose the flow of all the land"),
        (["bands"], 692, "bsn", 137, 1, "skip the subbasins"),
    ],
)
def test_where_swat_fails_the_cause_is_given_and_no_executable_is_advised(
    tmp_path, options, revision, file, line, value, cause
):
    project = routed_basin(53, tmp_path, options)[0]
    path = project.folder / project.inputs[file].files[0]
    lines = path.read_text("latin-1").splitlines() + ["0"] * 20 * (file == "bsn")
    path.write_text("\n".join([*lines[: line - 1], str(value), *lines[line:]]), "latin-1")
    with pytest.raises(InputError, match=cause) as refusal:
        open_simulator(read_project(project.folder, revision))
    assert "executable" not in refusal.value.remedy


if __name__ == "__main__":
    flows = {}
    for option, seed in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            project, values = routed_basin(seed, Path(scratch), option.split("+"))
            real = real_flows(sys.argv[1].format(project.revision), project, Path(scratch) / "real", values=values)
        flows[f"{option}_{seed}_rev{project.revision}"] = sampled(real[project.outlet])
    pd.DataFrame(flows).to_csv(RECORDED, index=False)
