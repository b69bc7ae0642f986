"""Each kind of gauge file, against values worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from suite.errors import InputError
from suite.precip import GaugeSource
from suite.precip.gauges.files import gauge_files
from suite.precip.gauges.network import read_gauges

STATIONS = "id,lat,lon\nA,45,10\nB,45.1,10.1\n"
CMA = """\
50136 5258 12231    4330 2018  7  1      0    125    125 0 0 0
50136 5258 12231    4330 2018  7  2  32700      0  32700 0 0 0
50136 5258 12231    4330 2018  7  3  32766  32766  32766 8 8 8
56187 3045 10352  105477 2018  7  1      0  30012  30012 0 0 0
56187 3045 10352  105477 2018  7  2  31105      0  31105 0 0 0
56187 3045 10352  105477 2018  7  3  32003      0  32003 0 0 0
"""


@pytest.fixture
def read(tmp_path):
    def read_files(files, **keys):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8")
        paths = {"precipitation": next(iter(files)), "stations": "s.csv" if "s.csv" in files else None} | keys
        source = GaugeSource.model_validate(paths, context={"folder": tmp_path})
        gauges = read_gauges(source)[0]
        assert {path.name for path in gauge_files(source)} == set(files)
        return gauges

    return read_files


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        ("date,A (in),B_mm\n2001-01-13,1,0.3\n", {}),
        ("date,A,B\n,in,mm\n2001-01-13,1,0.3\n", {}),
        ("date,A,B\n13/01/2001,M,0.3\n13/01/2001,25.4,\n", {}),
        ("date,A,B\n2001-01-13,254,3\n", {"units": "0.1 mm"}),
        ("date,station,rain (0.1 mm)\n2001-01-13,a,254\n2001-01-13,b,3\n", {}),
        ("date,station,value,unit\n2001-01-13,A,1,in\n2001-01-13,B,0.3,mm\n", {}),
        ("date,A,B\n2001-01-13,254,32003\n2001-01-14,32700,32766\n", {"units": "tenths"}),
    ],
)
def test_rain_comes_out_in_mm(read, table, keys):
    assert read({"g.csv": table, "s.csv": STATIONS}, **keys).readings.iloc[0].to_dict() == {"A": 25.4, "B": 0.3}


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ("Rainfall in inches\ndate,A,B\n2001-01-13,1,0.3\n", {}, "speaks of 'inches'"),
        ("date,A (in),B (in)\n2001-01-13,1,0.3\n", {"units": "mm"}, "both as 'in' and as 'mm'"),
        ("date,A,B\n2001-01-13,254,32700\n", {}, "may be in tenths"),
        ("date,A,B\n2001-01-13,1,2\n", {"stations": None}, "do not say where their stations are"),
    ],
)
def test_doubtful_rain_is_refused(read, table, keys, message):
    with pytest.raises(InputError, match=message):
        read({"g.csv": table, "s.csv": STATIONS}, **keys)


def test_a_long_table_may_hold_its_own_positions(read):
    table = "STATION,NAME,LATITUDE,LONGITUDE,ELEVATION,DATE,PRCP,TMAX\nUS1,Tifton,31.5,-83.5,116,2001-01-13,0.5,70\n"
    gauges = read({"g.csv": table}, units="in")
    assert gauges.readings["US1"].item() == 12.7
    assert gauges.stations.loc["US1"].to_dict() == {"lat": 31.5, "lon": -83.5, "elevation": 116}


def test_projected_positions(read):
    """A UTM zone's origin is on its meridian, and the meridian's arc to 45° is 4,984,944.4 m, scaled by 0.9996."""
    files = {"g.csv": "date,A,B\n2001-01-13,1,2\n", "s.csv": "id,X (m),Y (m)\nA,500000,1e7\nB,500000,5017049.6\n"}
    np.testing.assert_allclose(read(files, crs="EPSG:32721").points, [[-57, 0], [-57, -45]], atol=1e-5)
    with pytest.raises(InputError, match="coordinate system of x and y is not known"):
        read(files)
    with pytest.raises(InputError, match=r"line 2.*outside the area"):
        read(files | {"s.csv": "id,x,y\nA,6200000,600000\nB,6210000,610000\n"}, crs=32721)
    with pytest.raises(InputError, match="look like degrees"):
        read(files | {"s.csv": STATIONS}, crs="EPSG:32721")
    with pytest.raises(ValidationError, match="EPSG code"):
        read(files, crs="UTM")


def test_arcswat_station_files(read):
    files = {
        "pcp.txt": "ID,NAME,LAT,LONG,ELEVATION\n1,p1,31.7,-83.8,138\n2,p2,31.6,-83.7,131\n",
        "p1.txt": "20000228\n0.0\n12.5\n-99.0\n3\n\n",
        "P2.TXT": "20000301\n1.000\n2.000\n",
    }
    gauges = read(files)
    assert list(gauges.days[[0, -1]]) == [pd.Timestamp("2000-02-28"), pd.Timestamp("2000-03-02")]
    np.testing.assert_array_equal(gauges.readings.T, [[0, 12.5, np.nan, 3], [np.nan, np.nan, 1, 2]])
    assert gauges.stations.loc["p2"].to_list() == [31.6, -83.7, 131]
    for name, text, message in (
        ("p1.txt", "20000228\n0\n\n1\n", "p1.txt, line 3: The line is empty"),
        ("p1.txt", "20000228 30\n0\n", "Sub-daily"),
        ("p1.txt", "20000228\n21.5,10.5\n", "line 2.*not a number"),
        ("pcp.txt", files["pcp.txt"] + "3,../p3,31,-83,1\n", "line 4.*no '../p3.txt'"),
    ):
        with pytest.raises(InputError, match=message):
            read(files | {name: text})


def test_cma_daily_files(read):
    july, august = (f"SURF_CLI_CHN_MUL_DAY-PRE-13011-2018{month}.TXT" for month in ("07", "08"))
    files = {july: CMA, august: "56187 3046 10352    5477 2018  8  1  0  7  7 0 0 0\n"}
    gauges = read(files, precipitation=".")
    np.testing.assert_array_equal(gauges.readings[:3].T, [[12.5, 0, np.nan], [1.2, 10.5, 0.3]])
    np.testing.assert_allclose(gauges.stations, [[52.9667, 122.5167, 433], [30.7667, 103.8667, 547.7]], atol=1e-4)
    assert read({july: CMA}).stations.at["56187", "elevation"] == 547.7
    chosen = read(files | {"s.csv": "id,lat,lon\n50136,53,122.5\n"}, precipitation=".")
    assert chosen.readings.sum().to_dict() == {"50136": 12.5} and chosen.points.tolist() == [[122.5, 53]]
    for changes, message in (
        ({"s.csv": "id,lat,lon\n50137,53,122.5\n"}, "but not here: 50137"),
        ({august: CMA.replace("125 0", "126 0")}, "50136 has 2018-07-01 twice"),
        ({august: CMA[:-30]}, "201808.TXT, line 6"),
    ):
        with pytest.raises(InputError, match=message):
            read(files | changes, precipitation=".")


def rainy_years():
    random, days = np.random.default_rng(0), pd.date_range("2001-01-01", "2003-12-31", name="date")
    mm = random.gamma(0.8, 10, (len(days), 2)).round(1) * (random.random((len(days), 2)) < 0.3)
    return pd.DataFrame(mm, days, ["A", "B"])


@pytest.mark.parametrize(("units", "factor", "digits"), [("in", 1 / 25.4, 2), ("0.1 mm", 10, 0)])
def test_inches_and_tenths_are_not_taken_for_mm(read, units, factor, digits):
    mm = rainy_years()
    files = {"g.csv": (mm * factor).round(digits).to_csv(), "s.csv": STATIONS}
    with pytest.raises(InputError, match=f"may not be mm.*'{units}'"):
        read(files)
    np.testing.assert_allclose(read(files, units=units).readings, mm, atol=0.13)
    for table in (mm.round(), (mm / 3).round(2), (mm * factor).round(digits).add_suffix(" (mm)")):
        np.testing.assert_array_equal(read(files | {"g.csv": table.to_csv()}).unscreened, table.mask(table == 999))


@pytest.mark.parametrize(("units", "factor", "digits"), [("in", 1 / 25.4, 1), ("0.1 mm", 10 / 4, 0)])
def test_coarse_inches_and_tenths_of_light_rain_are_not_taken_for_mm(read, units, factor, digits):
    with pytest.raises(InputError, match=f"may not be mm.*'{units}'"):
        read({"g.csv": (rainy_years() * factor).round(digits).to_csv(), "s.csv": STATIONS})


def test_years_of_drizzle_in_tenths_are_not_taken_for_mm(read):
    random, days = np.random.default_rng(1), pd.date_range("2001-01-01", "2003-12-31", name="date")
    tenths = pd.DataFrame(random.integers(1, 40, (len(days), 2)) * (random.random((len(days), 2)) < 0.4), days)
    with pytest.raises(InputError, match=r"may not be mm.*'0\.1 mm'"):  # 290 mm a year, and no day with 4 mm
        read({"g.csv": tenths.set_axis(["A", "B"], axis=1).to_csv(), "s.csv": STATIONS})


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("g.csv", "Daily rain, mm\ndate,A,B"),
        ("g.csv", "Lluvia diaria en mm,,\ndate,A,B"),
        ("g.csv", "逐日降水量（毫米）\ndate,A,B"),
        ("rain_mm.csv", "date,A,B"),
        ("rain_2001_2010_mm.csv", "date,A,B"),
        ("g.csv", "date,A (mm),B"),
    ],
)
def test_whole_numbers_are_mm_where_the_table_says_so(read, name, head):
    assert read({name: f"{head}\n2001-01-13,25,120\n", "s.csv": STATIONS}).readings.iloc[0].to_list() == [25, 120]


@pytest.mark.parametrize("name", ["rain_x10_mm", "rain_01_mm", "rain_10th_mm", "lluvia_decimas_mm", "rain_yyyy_mm"])
def test_a_file_name_with_a_scale_leaves_whole_numbers_in_doubt(read, name):
    with pytest.raises(InputError, match="'units'"):
        read({f"{name}.csv": "date,A,B\n2001-01-13,25,120\n", "s.csv": STATIONS})


@pytest.mark.parametrize(
    "head",
    [
        "date,A (0.1 mm),B",
        *(
            f"{title}\ndate,A,B"
            for title in (
                *("Dates as yyyy-mm-dd", "Lluvia en décimas de mm", "Rain (mm) x 10", "Rain [mm], scale factor 0.1"),
                *("Niederschlag (mm) in Zehnteln", "Gauge diameter (mm): 200", "Rain (mm)\nMultiply by 0.1"),
            )
        ),
    ],
)
def test_other_mentions_of_mm_leave_whole_numbers_in_doubt(read, head):
    with pytest.raises(InputError, match="'units'"):
        read({"g.csv": f"{head}\n2001-01-13,25,120\n", "s.csv": STATIONS})


@pytest.mark.parametrize("form", ["", "-", "long"])
def test_blanks_that_may_be_dry_days_are_not_taken_for_gaps(read, form):
    mm = rainy_years()
    mm.loc["2002", "A"] = mm.loc["2001-05-05", "B"] = np.nan
    written = mm.assign(A=mm["A"].mask(mm["A"] == 0)).astype(object)
    written.loc["2001-03-01":"2001-03-02", "A"], mm.loc["2001-03-01":"2001-03-02", "A"] = [-99, "NA"], np.nan
    long = written.rename_axis(columns="station").stack().dropna().rename("rain")
    files = {"g.csv": long.to_csv() if form == "long" else written.to_csv(na_rep=form), "s.csv": STATIONS}
    with pytest.raises(InputError, match=r"hardly a reading of 0: A\. .*dry_blanks"):
        read(files)
    np.testing.assert_array_equal(read(files, dry_blanks=["A"]).readings, mm)
    assert read(files, dry_blanks=True).readings.at["2001-05-05", "B"] == 0
    assert not (read(files, dry_blanks=False).readings["A"] == 0).any()
    with pytest.raises(InputError, match="not here: C"):
        read(files, dry_blanks=["C"])


def test_stations_as_a_spreadsheet_or_a_map_gives_them(read):
    stations = "id\tLatitude (DMS)\tlon\n123\t34°22′30″ S\t56,25W\nGary IN\t-0° 30'\t10.5\n"
    gauges = read({"g.csv": "date,00123,Gary IN (mm)\n2001-01-13,1,2\n", "s.csv": stations})
    assert gauges.points.tolist() == [[-56.25, -34.375], [10.5, -0.5]]
    assert gauges.readings.iloc[0].to_dict() == {"123": 1, "Gary IN": 2}


@pytest.mark.parametrize(
    ("values", "units"),
    [([0.34, 0, 0.04, 1.12, 0.07, 99.99], "in"), ([125, 0, 30, 254, 8], "0.1 mm"), ([0.0042, 0, 0.0315], "m of water")],
)
def test_a_doubtful_unit_is_asked_for_in_a_short_record_too(read, values, units):
    table = "date,A,B\n" + "".join(f"2001-01-{day},{value},0\n" for day, value in enumerate(values, 13))
    with pytest.raises(InputError, match=f"may not be mm.*'{units}'"):
        read({"g.csv": table, "s.csv": STATIONS})


@pytest.mark.parametrize("spelling", ["Río", "RI\u0301O", "ＲÍＯ", "RÍO."])
def test_another_way_of_typing_an_id_does_not_make_a_second_station(read, spelling):
    gauges = read({"g.csv": f"station,lat,lon,date,rain\nRÍO,1,2,2001-01-13,1\n{spelling},1,2,2001-01-14,2\n"})
    assert gauges.readings.sum().to_dict() == {"RÍO": 3} and list(gauges.stations.index) == ["RÍO"]


def test_the_positions_show_how_to_read_an_elevation(read):
    stations = "id;lat;lon;elevation\nA;-15,1;-69,8;3.900\nB;-15,2;-69,7;4.050\n"
    assert read({"g.csv": "date,A,B\n2001-01-13,1,2\n", "s.csv": stations}).stations["elevation"].to_list() == [
        3900,
        4050,
    ]
