"""Built projects, judged by what the real SWAT2012 makes of them."""

import numpy as np
import pandas as pd
import pytest

from suite.hydro import collect, open_simulator, read_project
from suite.hydro.build.calendars import TROPICAL_INPUTS, tropical_management
from suite.hydro.build.description import Database
from suite.hydro.build.library import Library
from tests.support.executable import execute, real_flows


@pytest.fixture
def run(build, basin, swat_executable):
    def outputs(to="TxtInOut"):
        basin["warm_up_years"] = 0
        folder = build(to)
        execute(swat_executable, folder, zeroed_memory=True)
        count = len(basin["subbasins"])
        flow = [float(line[37:49]) for line in (folder / "output.rch").read_text().splitlines()[9:]]
        land = [line.split()[-4:] for line in (folder / "output.sub").read_text().splitlines()[9:]]
        rain, pet, evaporation, water = np.array(land, float).reshape(-1, count, 4).transpose(2, 0, 1)
        return {"flow": np.reshape(flow, (-1, count)), "rain": rain, "pet": pet, "et": evaporation, "yield": water}

    return outputs


def test_swat_gets_the_rain_and_routes_all_the_water(run, tables):
    result = run()
    np.testing.assert_allclose(result["rain"], tables["rain.csv"], atol=0.06)
    assert result["flow"][:, 0].sum() * 86.4 == pytest.approx(result["yield"].sum(axis=0) @ [60, 40], rel=0.02)
    assert (result["et"] + result["yield"]).sum() == pytest.approx(result["rain"].sum(), rel=0.06)


@pytest.mark.parametrize("latitude", [40, -35, 5])
def test_every_built_in_cover_grows_and_has_a_plausible_water_balance(run, basin, tables, latitude):
    if latitude < 0:
        tables["weather.csv"][:] = np.roll(tables["weather.csv"], 182, axis=0)
    covers = ["AGRL", "CORN", "SOYB", "WWHT", "PAST", "RNGE", "FRST", "FRSE", "URHD", "URLD", "WATR"]
    site = {"area_km2": 10, "latitude": latitude, "elevation_m": 100, "station": "1"}
    basin["subbasins"] = {
        number: site | {"downstream": number - 1, "hrus": [{"cover": cover}]} for number, cover in enumerate(covers, 1)
    }
    result = run()
    shares = pd.Series(result["et"][730:].sum(axis=0) / result["pet"][730:].sum(axis=0), covers)
    assert np.isfinite(result["flow"]).all()
    assert shares.between(0.45, 0.8).all()
    assert shares["FRSE"] > shares["PAST"] > shares["URHD"]
    assert result["yield"][:, -1].sum() == 0  # SWAT's open water gives no flow


def test_generated_weather_has_the_climate_of_the_record(run, basin):
    basin["weather"] |= {
        key: {"file": "weather.csv", "column": column}
        for key, column in (("solar", "solar"), ("humidity", "rh"), ("wind", "wind"))
    }
    measured = run("measured")
    basin["weather"]["generate"] = ["precipitation", "temperature", "solar", "humidity", "wind"]
    generated = run("generated")
    assert not np.array_equal(generated["rain"], measured["rain"])
    for name in ("rain", "pet"):
        assert generated[name].mean() == pytest.approx(measured[name].mean(), rel=0.15)


def test_more_gauges_than_one_file_holds(run, basin, tables):
    tables["rain.csv"] = pd.DataFrame(
        tables["rain.csv"][["1"]].to_numpy() + np.arange(400) / 10, tables["rain.csv"].index, range(1, 401)
    )
    basin["period"] = ["2001-01-01", "2001-01-20"]
    basin["subbasins"] = {n: basin["subbasins"][1] | {"downstream": n // 2} for n in range(1, 401)}
    np.testing.assert_allclose(run()["rain"], tables["rain.csv"][:20], atol=0.06)


def test_a_constant_inflow_passes_and_a_reservoir_holds_back_floods(run, basin):
    before = run("before")["flow"]
    basin["subbasins"][2]["inflow_m3s"] = 2
    assert (run("inflow")["flow"] - before).mean(axis=0) == pytest.approx([2, 2], rel=0.03)
    basin["subbasins"][2] |= {"inflow_m3s": 0, "reservoir": {"RES_PVOL": 5000, "RES_EVOL": 9000, "RES_RR": 1}}
    assert run("reservoir")["flow"][:, 0].max() < 0.8 * before[:, 0].max()


def test_every_operation_runs_and_irrigation_adds_its_water(run, basin):
    steps = [
        {"operation": "till", "TILL_ID": "plough"},
        {"operation": "plant"},
        {"operation": "fertilize", "FERT_ID": "urea", "FRT_KG": 100},
        {"operation": "auto_fertilise", "AFERT_ID": "nitrate", "AUTO_NSTRS": 0.8},
        {"operation": "pesticide", "PST_KG": 1},
        {"operation": "continuous_pesticide", "PEST_DAYS": 5, "IPST_FREQ": 1, "CPST_KG": 1},
        {"operation": "continuous_fertilise", "CFRT_ID": "manure", "FERT_DAYS": 5, "IFRT_FREQ": 1, "CFRT_KG": 10},
        {"operation": "auto_irrigate", "AUTO_WSTRS": 0.01},
        {"operation": "graze", "GRZ_DAYS": 5, "BIO_EAT": 10},
        {"operation": "sweep"},
        {"operation": "impound", "IMP_TRIG": 1},
        {"operation": "harvest"},
        {"operation": "burn", "BURN_FRLB": 0.5},
        {"operation": "kill"},
    ]
    steps = [step | {"month": 4 + at // 2, "day": 1 + 14 * (at % 2)} for at, step in enumerate(steps)]
    basin["management"] = {"all": steps}
    basin["subbasins"][1]["hrus"] = [{"cover": "CORN", "management": "all"}]
    dry = run("dry")
    steps.insert(8, {"operation": "irrigate", "month": 7, "day": 20, "IRR_AMT": 40, "IRR_SC": 5})
    wet = run("wet")
    added = (wet["et"] + wet["yield"] - dry["et"] - dry["yield"])[:, 0].sum()
    assert added == pytest.approx(4 * 40, rel=0.15)


@pytest.mark.parametrize("latitude", [45, 8])
def test_the_engine_agrees_on_every_plant_and_urban_type(build, basin, swat_executable, tmp_path, latitude):
    covers = list(Library(Database()).covers)
    site = {"area_km2": 10, "latitude": latitude, "elevation_m": 100, "station": "1"}
    basin["subbasins"] = {
        number: site | {"downstream": int(number > 1), "hrus": [{"cover": cover}]}
        for number, cover in enumerate(["PAST", *covers], 1)
    }
    if latitude < 20:
        basin["inputs"] = TROPICAL_INPUTS
        basin["management"] = tropical_management(np.array([5, 5, 20, 70, 150, 250, 300, 280, 150, 70, 20, 5]))
    project = read_project(build())
    real = real_flows(swat_executable, project, tmp_path / "run")
    ours = collect(open_simulator(project, engine="embedded").simulate(None, None, list(real)))["flow"][0].to_pandas()
    errors = ((ours - real).abs().sum() / (real.sum() + 1e-6)).set_axis(["outlet", *covers])
    assert errors[~(errors < 0.01)].to_dict() == {}


def test_tropical_trees_stay_green_or_follow_the_rains(build, basin, tables, swat_executable):
    tables["weather.csv"][["tmax", "tmin"]] = 31.0, 21.0
    hrus = [{"cover": "FOEB", "share": 0.5}, {"cover": "FODB", "share": 0.5}]
    basin["subbasins"] = {1: {"area_km2": 10, "latitude": 5, "elevation_m": 100, "station": "1", "hrus": hrus}}

    def leaf_area_of_last_year(name):
        folder = build(name)
        lines = (folder / "file.cio").read_text().splitlines()
        lines[68], lines[70] = "  65" + "   0" * 19, "   1   2" + "   0" * 18
        (folder / "file.cio").write_text("\n".join(lines))
        execute(swat_executable, folder, zeroed_memory=True)
        printed = [float(line.split()[-1]) for line in (folder / "output.hru").read_text().splitlines()[9:]]
        return np.reshape(printed, (-1, 2))[-366:].T

    assert leaf_area_of_last_year("left")[0].min() == 0.75  # The evergreen forest is bare in December.
    basin["inputs"] = TROPICAL_INPUTS
    basin["management"] = tropical_management(np.array([5, 5, 20, 70, 150, 250, 300, 280, 150, 70, 20, 5]))
    evergreen, deciduous = leaf_area_of_last_year("renewed")
    assert evergreen.min() >= 4
    assert deciduous[60] < 1.5 and deciduous[240] > 3


def test_standing_forests_do_not_starve(build, basin, swat_executable):
    basin["subbasins"][1]["hrus"] = [{"cover": "FRSE", "share": 0.5}, {"cover": "WETF", "share": 0.5}]
    folder = build()
    lines = (folder / "file.cio").read_text().splitlines()
    lines[68], lines[70] = "  65" + "   0" * 19, "   1   2" + "   0" * 18
    (folder / "file.cio").write_text("\n".join(lines))
    execute(swat_executable, folder, zeroed_memory=True)
    printed = [float(line.split()[-1]) for line in (folder / "output.hru").read_text().splitlines()[9:]]
    leaf_area = np.reshape(printed, (-1, 2))[-366:]
    assert (leaf_area.max(axis=0) > 4).all() and leaf_area.min() >= 0.75  # Both plants can reach 5.
