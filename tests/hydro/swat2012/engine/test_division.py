"""A block that is divided among cores gives the flow of a whole one, bit for bit. The basins are synthetic."""

import numpy as np
import pandas as pd
import pytest

from suite.hydro import collect, open_simulator, read_project
from suite.hydro.build import Basin, write_project
from suite.hydro.running import embedded
from suite.hydro.swat2012.engine import embedded as kernel
from suite.hydro.swat2012.engine.setup.division import divide
from tests.support.random_basins import Draw
from tests.support.random_options import varied_basin

SETS = pd.DataFrame({"r__CN2.mgt": np.linspace(-0.2, 0.2, 5), "v__CH_K2.rte": np.linspace(0, 20, 5)})


@pytest.fixture
def divisions(monkeypatch):
    """Divide even the smallest basin, and list the number of parts of each block that was offered."""
    counts = []

    def counted(*arguments):
        parts = divide(*arguments)
        counts.append(len(parts.models))
        return parts

    monkeypatch.setattr(embedded, "_LEAST_HRU_DAYS_A_PART", 1)
    monkeypatch.setattr(kernel, "divide", counted)
    return counts


def unmanaged_basin(seed, folder):
    """Return a random basin without what joins its subbasins: irrigation, CNOP and seepage from reservoirs."""
    draw = Draw(seed)
    basin = draw.basin(folder)
    for subbasin in basin["subbasins"].values():
        subbasin.get("reservoir", {})["RES_K"] = 0
    for name, schedule in basin["management"].items():
        kept = [each for each in schedule if "irrigate" not in each["operation"]]
        basin["management"][name] = [{key: each[key] for key in each if key != "CNOP"} for each in kept]
    write_project(Basin.model_validate(basin), folder / "TxtInOut")
    draw.add_records(folder / "TxtInOut")
    return read_project(folder / "TxtInOut")


def assert_same_with_any_workers(project, sets=SETS, **asked):
    whole, divided = (
        collect(open_simulator(project, workers=workers).simulate(None, sets, project.reaches, **asked), sets.index)
        for workers in (1, 8)
    )
    assert whole.identical(divided) and whole["flow"].max() > 0


@pytest.mark.parametrize("seed", range(8))
def test_a_divided_block_gives_the_same_flow(seed, tmp_path, divisions):
    project = unmanaged_basin(seed, tmp_path)
    assert_same_with_any_workers(project)
    assert divisions == [len(project.subbasins)]


@pytest.mark.parametrize("parts", [2, 3])
def test_a_part_may_hold_several_subbasins(parts, tmp_path, divisions, monkeypatch):
    project = unmanaged_basin(0, tmp_path)
    monkeypatch.setattr(embedded, "_LEAST_HRU_DAYS_A_PART", len(project.hrus) * len(project.days) // parts)
    assert_same_with_any_workers(project)
    assert divisions == [parts] and parts < len(project.subbasins)


@pytest.mark.parametrize("seed", range(8))
def test_no_option_makes_the_flow_depend_on_the_workers(seed, tmp_path, divisions):
    project, values = varied_basin(seed, tmp_path)
    assert_same_with_any_workers(project, pd.DataFrame([values]))


def test_a_block_stays_whole_if_its_subbasins_share_a_curve_number_or_a_sum(tmp_path, divisions):
    project = unmanaged_basin(0, tmp_path)
    assert_same_with_any_workers(project, SETS.assign(**{"v__CNOP{[],1}.mgt": 80}))
    assert_same_with_any_workers(project, balance=True)
    assert divisions == [0, 0]


def test_a_block_stays_whole_if_its_series_would_take_too_much_memory(tmp_path, divisions, monkeypatch):
    monkeypatch.setattr(embedded, "_DIVIDED_MEMORY_BYTES", 1000)
    assert_same_with_any_workers(unmanaged_basin(0, tmp_path))
    assert divisions == [0]
