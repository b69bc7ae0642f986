"""The engine against the output of the real revision 692 for six real projects."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from suite.hydro import collect, open_simulator, read_parameter_sets, read_project, simulate_project
from suite.hydro.swat2012.engine.support.checks import check_support
from suite.hydro.swat2012.revisions import PUBLISHED
from suite.hydro.swat2012.weather.daily import BasinWeather
from tests.support.executable import agreement

NAMES = ["huancane", "santa-lucia", "fengshuba", "little-river", "honeyoey", "mississippi-headwaters"]


@pytest.fixture(scope="module")
def engine(real_project):
    return cache(lambda name: open_simulator(read_project(real_project(name))))


@pytest.fixture
def reference(shared_data, name):
    return lambda file: pd.read_csv(shared_data / "swat2012" / name / "reference" / file, index_col=0)


def assert_agrees(simulated, recorded, name):
    nse, log_nse, volume = agreement(simulated, recorded)
    # santa-lucia's reference was made with uninitialised denitrification thresholds (docs/methods/swat2012.md).
    least, most = (0.999, 0.5) if name == "santa-lucia" else (0.9999, 0.05)
    assert nse >= least and log_nse >= least and abs(volume) <= most, (recorded.name, nse, log_nse, volume)


@pytest.mark.parametrize("name", NAMES)
def test_eight_parameter_sets(engine, reference, shared_data, name):
    sets = read_parameter_sets(shared_data / "swat2012" / name / "parameter_sets.csv")
    flow, recorded = collect(engine(name).simulate(None, sets)).flow, reference("flow.csv.gz")
    assert len(sets) == 8 and list(flow.indexes["time"].strftime("%Y-%m-%d")) == list(recorded.index)
    for label in sets.index:
        assert_agrees(flow.sel(set=label)[:, 0], recorded[label], name)


@pytest.mark.parametrize("name", NAMES)
def test_base_run_at_every_reach_and_its_water_balance(engine, reference, name):
    recorded = reference("reaches.csv.gz").rename(columns=lambda column: int(column.removeprefix("reach_")))
    run = collect(engine(name).simulate(reaches=list(recorded), balance=True)).isel(set=0)
    for reach in recorded:
        assert_agrees(run.flow.sel(reach=reach), recorded[reach], name)
    assert_agrees(run.flow.sel(reach=engine(name).project.outlet), reference("flow.csv.gz")["base"], name)

    yearly = run.balance.astype(float).groupby("time.year").sum().to_pandas()
    printed = reference("water_balance.csv").drop(columns="soil_water_end_mm")
    # The recorded snowmelt is output.sub's, a mean over the land alone; the other terms are means over the basin.
    project = engine(name).project
    areas = project.inputs["hru"]["HRU_FR"] * project.inputs["sub"]["SUB_KM"][project.hru_subbasin]
    yearly["snowmelt"] *= areas.sum() / areas[project.hrus["land_use"] != "WATR"].sum()
    for column in printed:
        tolerance = 5 if name == "santa-lucia" else 0.1
        np.testing.assert_allclose(yearly[column.removesuffix("_mm")], printed[column], atol=tolerance, err_msg=column)


@pytest.mark.parametrize("variant", ["IPET_0", "IPET_1", "IPET_2", "ICN_1", "IRTE_1"])
@pytest.mark.parametrize("name", ["fengshuba", "little-river"])
def test_other_pet_runoff_and_routing_methods(engine, reference, name, variant):
    project, (switch, value) = engine(name).project, variant.split("_")
    changed = replace(project, inputs=project.inputs | {"bsn": project.inputs["bsn"].replacing(**{switch: int(value)})})
    flow = collect(open_simulator(changed).simulate()).flow[0, :, 0]
    assert_agrees(flow, reference("flow_variants.csv.gz")[variant], name)


@pytest.mark.parametrize("revision", ["637", "664", "670", "681", "688"])
@pytest.mark.parametrize("name", NAMES[:4])
def test_older_revisions(engine, reference, name, revision):
    flow = collect(open_simulator(engine(name).project.with_revision(revision)).simulate()).flow[0, :, 0]
    nse, log_nse, volume = agreement(flow, reference("flow_by_revision.csv.gz")[revision])
    assert min(nse, log_nse) >= 0.9999 and abs(volume) <= 0.15


@pytest.mark.parametrize("name", NAMES)
def test_no_published_revision_refuses_a_real_project(engine, name):
    for revision in PUBLISHED:
        check_support(engine(name).project.with_revision(revision))


@pytest.mark.parametrize("forcing", ["OBS", "OBS-nearest", "CHIRPS", "CHIRPS-aligned"])
@pytest.mark.parametrize("name", ["santa-lucia"])
def test_swapped_forcings(shared_data, reference, name, forcing):
    folder = shared_data / "swat2012" / name
    flow = simulate_project(
        folder / "TxtInOut",
        parameters=folder / "reference" / "calibrated.csv",
        precipitation=folder / "forcings" / f"{forcing}.csv.gz",
    )
    assert_agrees(flow["best"], reference("scenario_flows.csv.gz")[forcing], name)


def test_generated_solar_radiation_is_what_swat_prints(engine):
    solar = BasinWeather(engine("fengshuba").project).of(0)["solar"]
    assert solar[:3] == pytest.approx([4.090, 7.970, 1.336], abs=6e-4)
