import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.errors import InputError
from suite.hydro import read_project
from suite.hydro.build import generator
from suite.hydro.build.forms import fixed, forms
from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.txtinout.databases import read_plants
from suite.hydro.swat2012.txtinout.fortran import real
from suite.hydro.swat2012.txtinout.layout import LAYOUTS
from suite.hydro.swat2012.txtinout.schedule import Action, read_schedule


def operations(folder, name):
    return read_schedule(Folder(folder), name, (folder / name).read_text().splitlines()[30:])


def test_the_project_is_the_one_described(build):
    project = read_project(build())
    assert project.period == (pd.Timestamp("2001-01-01"), pd.Timestamp("2004-12-31"))
    assert project.outlet == 1
    assert project.subbasins["area_km2"].to_dict() == {1: 60, 2: 40}
    assert project.inputs["hru"]["HRU_FR"].tolist() == [1, 0.25, 0.75]
    assert project.inputs["mgt"]["CN2"].tolist() == [69, 60, 78]
    assert project.inputs["mgt"]["IGRO"].tolist() == [1, 1, 0]
    assert project.inputs["sol"]["SOL_K"][0, :3].tolist() == [20, 8, 0]
    assert project.inputs["rte"]["CH_W2"].max() == pytest.approx(1.29 * 100**0.6, abs=0.001)


def test_the_nearest_level_sets_an_input(build, basin):
    basin["inputs"] = {"esco": 0.8, "GW_DELAY": 10, "SURLAG.hru": 2, "IGEN": 3, "HRU_SLP": 0.2}
    basin["subbasins"][2]["inputs"] = {"GW_DELAY": 20, "ELEVB": [200, 400], "RFINC": 5, "SUB_SFTMP": 2}
    basin["subbasins"][2]["hrus"][1] |= {"slope": 0.01, "inputs": {"GW_DELAY": 30, "SOL_AWC": 0.123456}}
    inputs = read_project(folder := build()).inputs
    assert inputs["gw"]["GW_DELAY"].tolist() == [10, 20, 30]
    assert inputs["hru"]["HRU_SLP"].tolist() == [0.2, 0.2, 0.01]
    assert (inputs["bsn"].one("ESCO"), inputs["bsn"].one("SURLAG"), inputs["cio"].one("IGEN")) == (0.8, 4, 3)
    assert (inputs["hru"]["ESCO"] == 0.8).all()
    assert (inputs["hru"]["SURLAG"] == 2).all()
    assert inputs["sub"]["ELEVB"][1, :3].tolist() == [200, 400, 0]
    assert inputs["sub"]["RFINC"][1].tolist() == [5] * 12
    assert inputs["sol"]["SOL_AWC"][2, :3].tolist() == [0.123456, 0.123456, 0]
    assert [path.name for path in folder.glob("*.sno")] == ["000020000.sno"]


def test_no_line_of_a_form_is_blank_where_swat_would_skip_it():
    for kind, form in forms().items():
        for number, line in enumerate(form.fill("title", {}).splitlines(), 1):
            assert line.strip() or number in LAYOUTS[kind].literal, (kind, number)


def test_inputs_stand_on_the_lines_that_a_real_project_has_them_on(real_project):
    folder, other_spellings = real_project("santa-lucia"), {"RCN_SUB_BSN", "LATITUDE", "ELEV", "CHW2", "CHD", "WINDSIM"}
    checked = 0
    for kind in ("bsn", "hru", "gw", "rte", "pnd", "mgt", "sub", "cio"):
        ours = forms()[kind].fill("title", {}).splitlines()
        for our, their in zip(ours, min(folder.glob(f"*.{kind}")).read_text("latin-1").splitlines(), strict=False):
            names = [line.partition("|")[2].replace(":", " ").split()[:1] for line in (our, their)]
            if all(names) and names[1][0] not in other_spellings:
                assert names[0] == names[1]
                checked += 1
    assert checked > 250


def test_built_in_plants_have_the_values_of_swats_database(build, real_project):
    ours, theirs = (read_plants(Folder(folder), "plant.dat") for folder in (build(), real_project("little-river")))
    assert (len(ours), len(theirs)) == (144, 118)
    for plant in theirs.values():
        if plant.name in ("WETF", "PEPP"):  # plants.csv says why these differ.
            plant.values.update(ALAI_MIN=0.75, BIO_LEAF=0.3)
    assert theirs == {number: ours[number] for number in theirs}


def test_own_plants_covers_and_rotations(build, basin):
    basin["plants"] = {"VINE": {"like": "RNGE", "blai": 2.2}}
    basin["covers"] = {"vineyard": {"like": "CORN", "plant": "vine", "management": "two_years"}}
    basin["management"] = {
        "two_years": [
            {"operation": "plant", "heat_fraction": 0.15, "HEAT_UNITS": 1234.5},
            {"operation": "end_year"},
            {"operation": "fertilise", "month": 2, "day": 3, "FERT_ID": "urea", "FRT_KG": 75},
        ]
    }
    basin["subbasins"][1]["hrus"] = [{"cover": "vineyard"}]
    sow, _, feed, end = operations(folder := build(), "000010001.mgt")
    plant = read_plants(Folder(folder), "plant.dat")[sow.mgt1]
    assert (plant.name, plant.values["BLAI"], plant.values["BIO_E"]) == ("VINE", 2.2, 34)
    assert (sow.heat_fraction, sow.mgt4, feed.day, feed.mgt1, feed.mgt4) == (0.15, 1234.5, 34, 4, 75)
    assert end.action == Action.END_YEAR


def test_a_southern_crop_is_sown_in_november_with_that_seasons_heat(build, basin, tables):
    basin["subbasins"][2]["latitude"] = -35
    tables["weather.csv"][["tmax", "tmin"]] = [25.0, 15.0]
    harvest, sow, *_ = operations(build(), "000020002.mgt")
    assert (harvest.action, harvest.day, sow.action, sow.day) == (Action.HARVEST_AND_KILL, 91, Action.PLANT, 305)
    assert sow.mgt4 == round(151 * (20 - 8), -1)


def test_generator_statistics_equal_those_from_pandas(tables):
    rain = tables["rain.csv"]["1"].mask(tables["rain.csv"].index.day == 9)
    statistics = generator.rain_statistics(rain.to_numpy(), rain.index.month.to_numpy() - 1)
    march, before = rain[rain.index.month == 3].dropna(), rain.shift()
    wet = march[march > 0]
    expected = {"PCPMM": 31 * march.mean(), "PCPSTD": wet.std(), "PCPSKW": wet.skew(), "PCPD": 31 * (march > 0).mean()}
    expected |= {"PR_W1": (march[before == 0] > 0).mean(), "PR_W2": (march[before > 0] > 0).mean()}
    assert {name: statistics[name][2] for name in expected} == pytest.approx(expected)


def test_radiation_matches_the_worked_example_of_fao_56():
    assert generator.top_of_atmosphere_radiation(-20, np.array([246])) == pytest.approx([32.2], abs=0.05)


def test_a_gap_is_refused_unless_the_generator_may_fill_it(build, basin, tables):
    tables["rain.csv"] = tables["rain.csv"].drop(pd.Timestamp("2002-03-04"))
    with pytest.raises(InputError, match=r"rain.csv, column '1'.*missing on 1 of the days, first on 2002-03-04"):
        build()
    basin["weather"]["gaps"] = "generate"
    assert "2002063-99.0-99.0\n" in (build() / "pcp1.pcp").read_text()


def test_a_day_averaging_zero_degrees_is_not_left_to_the_generator(build, tables):
    tables["weather.csv"].loc["2001-01-02", ["tmax", "tmin"]] = [3.0, -3.0]
    assert "2001002  3.1 -3.0\n" in (build() / "tmp1.tmp").read_text()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("subbasins.1.downstream", 2, "circle"),
        ("subbasins.2.downstream", None, "both outlets"),
        ("subbasins.2.downstream", 7, "no subbasin 7"),
        ("subbasins.1.station", "hilltop", "no column 'hilltop' for subbasin 1"),
        ("subbasins.1.hrus", [{"cover": "PAST", "share": 0.5}], "add up to 0.5"),
        ("subbasins.1.hrus", [{"cover": "MOON"}], r"basin.yaml, key 'subbasins.1.hrus.0'.*no cover 'MOON'"),
        ("subbasins.1.inputs", {"GW_DELAI": 3}, "Choose from: GW_DELAY"),
        ("subbasins.1.inputs", {"IPET": 1}, "no input 'IPET'"),
        ("subbasins.1.inputs", {"WURCH": [1, 2]}, "12 months"),
        ("subbasins.1.inputs", {"ELEVB": [1e9]}, "too large"),
        ("inputs", {"ICN": 0.5}, "whole number"),
        ("inputs", {"IPET": 3}, "more input files"),
        ("inputs", {"NBYR": 3}, "set by the build"),
        ("period", ["2000-01-01", "2004-01-01"], "share 2001-01-01 to 2004-12-31"),
        ("weather.min_temperature.column", "rh", "outside -90 to 60"),
        ("weather.max_temperature.column", "wind", "below the minimum"),
        ("covers", {"NEW": {"plant": "PAST"}}, "not complete"),
        ("management", {"cut_yearly": [{"operation": "kill", "month": 2, "day": 30}]}, "no valid time"),
        ("management", {"cut_yearly": [{"operation": "kill", "month": m, "day": 1} for m in (5, 4)]}, "before the one"),
    ],
)
def test_a_faulty_description_is_refused_and_nothing_is_written(build, basin, tmp_path, key, value, message):
    *path, last = (int(part) if part.isdigit() else part for part in key.split("."))
    for part in path:
        basin = basin[part]
    basin[last] = value
    with pytest.raises(InputError, match=message):
        build()
    assert not (tmp_path / "TxtInOut").exists()


def test_a_folder_in_use_is_left_alone(build):
    (folder := build()).joinpath("file.cio").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        build()
    assert (folder / "file.cio").read_text() == "mine"


@given(st.floats(-999, 9999), st.integers(5, 12))
def test_fortran_reads_back_a_fixed_field(number, width):
    text = fixed(number, width)
    assert len(text) == width
    assert real(text, decimals=3) == pytest.approx(number, abs=0.5 * 10.0 ** (6 - width))
