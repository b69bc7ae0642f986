"""Discharge tables, a project's own gauges, and the real tables however they are saved."""

import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.precip import GaugeSource
from suite.precip.gauges.network import read_gauges as read_rain
from suite.scores import flow_scores
from suite.study.inputs.discharge import Discharge, check_gauge, gauge_findings, read_gauges
from suite.study.inputs.project_gauges import read_project_gauges

MONTHS = pd.date_range("2001-01", "2002-12", freq="MS")
PERIODS = {"calibration": (pd.Timestamp("2001-01-01"), pd.Timestamp("2001-12-31"))}
USGS = """\
# Data provided for site 02317797
#    TS   parameter     statistic     Description
#  35012       00060     00003     Discharge, cubic feet per second (Mean)
agency_cd\tsite_no\tdatetime\t35012_00060_00003\t35012_00060_00003_cd
5s\t15s\t20d\t14n\t10s
USGS\t02317797\t2001-01-13\t1000\tA
USGS\t02317797\t2001-01-14\tIce\tP
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, **keys):
        (tmp_path / "flow.csv").write_text(text, encoding="utf-8")
        return read_gauges((Discharge(file=tmp_path / "flow.csv", **keys),), 1)[0]

    return read_text


def daily(values):
    days = pd.date_range("2001-01-01", periods=len(values), name="date")
    return pd.Series(values, days, name="q").to_csv(lineterminator="\n")


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("date,q\n2001-01-13,1000\n", {"units": "cfs"}),
        ("date,Flow (cfs),Stage (ft)\n2001-01-13,1000,3\n", {"column": "flow"}),
        ("date,q\nyyyy-mm-dd,l/s\n2001-01-13,28316.85\n", {}),
        ("date,q,unit\n2001-01-13,2446.576,ML/d\n", {}),
        ("date,site,stage,flow_cfs\n2001-01-13,7,3,5\n2001-01-13,8,3,1000\n", {"column": 8}),
        ("date,station,flow,stage\n2001-01-13,Pache,28.31685,3\n", {"column": "flow"}),
        (USGS, {}),
        (USGS.replace("Ice", "Fld"), {"missing": "Fld"}),
        (USGS, {"missing": "Ice", "column": "02317797"}),
    ],
)
def test_discharge_comes_out_in_cubic_metres_a_second(read, text, keys):
    assert read(text, **keys).flow.to_dict() == {pd.Timestamp("2001-01-13"): pytest.approx(28.31685, rel=1e-6)}


@pytest.mark.parametrize(
    ("text", "keys", "message"),
    [
        ("Daily flow in cfs\ndate,q\n2001-01-13,1\n", {}, "speaks of 'cfs'"),
        ("Runoff in mm/day\ndate,q\n2001-01-13,1\n", {}, "speaks of 'mm/day'"),
        ("date,q\n,mm/day\n2001-01-13,1\n", {}, "depth in mm a day.*area_km2"),
        ("date,q\n,ft\n2001-01-13,1\n", {}, "'ft' cannot be converted"),
        ("date,q\n2001-01-13,1\n2001-01-14,T\n", {}, "'T' is not a number.*'missing'"),
        ("date,q_cfs\n2001-01-13,1\n", {"units": "m3/s"}, "both as 'cfs' and as 'm3/s'"),
        ("date,q,unit\n2001-01-13,1,cfs\n2001-01-14,1,m3/s\n", {}, "both as"),
        ("date,q\n2001-01,1\n", {"step": "daily"}, "dated by months"),
        ("year,month,q\n2001,13,1\n", {}, "year and a month"),
    ],
)
def test_doubtful_discharge_is_refused(read, text, keys, message):
    with pytest.raises(InputError, match=message):
        read(text, **keys)


@pytest.mark.parametrize(
    ("header", "spelling", "keys"),
    [
        *(("date", each, {}) for each in ("%Y-%m", "%b %Y", "%m/%Y", "%Y%m", "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y")),
        ("Month", "%Y-%m", {}),
        ("year,month", "%Y,%m", {}),
        ("Year,Month", "%Y,%B", {}),
        ("date", "%Y-%m-15", {"step": "monthly"}),
    ],
)
def test_monthly_means_are_indexed_by_first_days(read, header, spelling, keys):
    gauge = read(f"{header},q\n" + "".join(f"{day.strftime(spelling)},{day.month}\n" for day in MONTHS), **keys)
    assert gauge.step == "monthly" and gauge.flow.to_dict() == dict(zip(MONTHS, MONTHS.month, strict=True))
    check_gauge(gauge, PERIODS)
    assert not list(gauge_findings(gauge, PERIODS))
    assert gauge.within((pd.Timestamp("2001-01-02"), pd.Timestamp("2001-04-29"))).to_list() == [2, 3]


def test_one_value_a_month_on_other_days_may_be_single_gaugings(read):
    text = "date,q\n" + "".join(f"{day:%Y-%m}-{day.month + 3},{day.month}\n" for day in MONTHS)
    with pytest.raises(InputError, match=r"step: monthly.*step: daily"):
        check_gauge(read(text), PERIODS)
    check_gauge(read(text, step="daily"), PERIODS)


def test_monthly_means_repeated_on_each_day_are_not_scored_as_days(read):
    text = daily(pd.date_range("2001-01-01", "2001-12-31").month.to_list())
    with pytest.raises(InputError, match="only from month to month"):
        check_gauge(read(text), PERIODS)
    assert read(text, step="monthly").flow.to_list() == [*range(1, 13)]


@pytest.mark.parametrize("peak", [440, 5500, 20_000])
def test_nines_are_neither_kept_nor_dropped_until_the_study_says(read, peak):
    text = daily([5, 9999, peak, 999])
    with pytest.raises(InputError, match=r"'missing: \[9999, 999\]'.*'real_flows: \[9999, 999\]'"):
        read(text)
    with pytest.raises(InputError, match=r": 999 may be a flow"):
        read(text, missing=9999)
    assert read(text, missing=9999, real_flows=999).flow.to_list() == [5, peak, 999]


def test_a_depth_is_a_flow_once_the_area_is_known(read):
    """1 mm a day over 86.4 km² is 86,400 m³ in 86,400 s."""
    assert read(daily([2.5]), units="mm/d", area_km2=86.4).flow.item() == pytest.approx(2.5)


def test_columns_that_nobody_asked_for_are_not_judged(read):
    text = "date,stage,q,note,note\n2001-01-13,1 m,5,a,b\n2001-01-14,2,6,c,d\n"
    assert read(text, column="q").flow.to_list() == read(text, value_column="q").flow.to_list() == [5, 6]


def test_daily_flow_asked_for_by_month_gives_the_means_of_whole_months(read):
    gauge = read(daily([*range(1, 32), *[5] * 27, -1, 9]), step="monthly")
    assert gauge.flow.to_dict() == {MONTHS[0]: 16}


@pytest.mark.parametrize(("spikes", "action", "largest"), [("flag", "flagged", 51), ("drop", "dropped", 50)])
def test_spikes_are_kept_unless_asked(read, spikes, action, largest):
    gauge = read(daily([10, 10, 10, 51, 10, 10, 10, 10, 50, 10, 10, 10]), spikes=spikes)
    [spike] = [each for each in gauge_findings(gauge, PERIODS) if "median" in each.finding]
    assert (spike.first.day, spike.count, spike.action, gauge.flow.max()) == (4, 1, action, largest)


def test_gaps_in_observed_flow_are_left_out_of_both_series_and_counted(read):
    simulated = pd.Series(np.arange(365.0), pd.date_range("2001-01-01", "2001-12-31"))
    observed = simulated.to_list()
    observed[40:43] = [np.nan, -9999, -1]
    gauge = read(daily(observed).replace("2001-03-01,59.0\n", ""))
    simulated.iloc[[40, 41, 42, 59]] = 1e6
    scores = flow_scores(simulated, gauge.within(PERIODS["calibration"]))
    assert (scores["n"], scores["nse"]) == (361, 1)
    assert [(each.count, each.action) for each in gauge_findings(gauge, PERIODS)] == [(3, "not scored"), (1, "dropped")]


def project_rain(source):
    return read_rain(source, given=read_project_gauges(source))


def test_the_gauges_of_a_swat2012_project(real_project, tmp_path, caplog):
    folder = shutil.copytree(real_project("huancane"), tmp_path / "TxtInOut", copy_function=shutil.copyfile)
    source = GaugeSource(precipitation=folder)
    gauges = project_rain(source)[0]
    assert gauges.readings.loc["2010-01-01"].to_dict() == {"pcp_00001": 0.2, "pcp_00002": 0.7, "pcp_00003": 0.1}
    assert gauges.stations.loc["pcp_00002"].to_list() == [-14.8, -69.8, 4312] and "0.1°" in caplog.text
    [file] = read_project_gauges(source).files
    lines = file.read_text().splitlines()
    file.write_text("\n".join([*lines[:2], "Long   -100.5 -99.8-101.0", *lines[3:]]))
    assert project_rain(GaugeSource(precipitation=file))[0].stations["lon"].to_list() == [-100.5, -99.8, -101]
    file.write_text("\n".join(["Rain", "", "", *lines[3:]]))
    with pytest.raises(InputError, match="does not give the latitude and longitude of the project's gauge '1'"):
        project_rain(GaugeSource(precipitation=folder))
    (tmp_path / "stations.csv").write_text("id,lat,lon\n2,-14.83,-69.75\n")
    chosen = project_rain(GaugeSource(precipitation=folder, stations=tmp_path / "stations.csv"))[0]
    assert chosen.readings["2"].equals(gauges.readings["pcp_00002"]) and chosen.points.tolist() == [[-69.75, -14.83]]


def test_the_gauges_of_a_swatplus_project(shared_data, tmp_path):
    with tarfile.open(shared_data / "swatplus" / "little_river" / "TxtInOut.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    source = GaugeSource(precipitation=tmp_path / "TxtInOut")
    gauges = project_rain(source)[0]
    assert gauges.stations.loc["pcp144"].to_list() == [31.727, -83.738, 137.465]
    year, day, mm = np.loadtxt(read_project_gauges(source).files[0], skiprows=3).T
    np.testing.assert_array_equal(gauges.readings["pcp144"], np.where(mm < 0, np.nan, mm))
    assert (gauges.days.year == year).all() and (gauges.days.day_of_year == day).all()


def as_text(*changes, **options):
    def save(table, path):
        text = table.to_csv(index=False, lineterminator="\n", **options)
        for change in changes:
            text = change(text)
        path.write_bytes(text.encode())

    return save


SAVED = {
    "semicolons": as_text(sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": as_text(sep="\t", date_format="%m/%d/%Y"),
    "title": as_text(lambda text: "Santa Lucía, Uruguay\n\n" + text, date_format="%d-%b-%Y"),
    "empty rows": as_text(lambda text: text.replace("\n", "\n\n,,,\n", 9) + ",,,\n", date_format="%Y%m%d"),
    "letter case": as_text(str.swapcase),
    "windows": as_text(lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "xlsx": lambda table, path: table.to_excel(path, index=False),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_tables_of_santa_lucia_give_the_same_however_they_are_saved(shared_data, tmp_path, form):
    def results(folder, suffix):
        rain, stations, flow = (folder / f"{name}{suffix}" for name in ("gauges", "stations", "discharge"))
        gauges, findings = read_rain(GaugeSource(precipitation=rain, stations=stations))
        [gauge] = read_gauges((Discharge(file=flow, column="paso_pache"),), 1)
        frames = gauges.readings.rename(columns=str.upper), gauges.stations.rename(str.upper), gauge.flow.to_frame("q")
        return frames, [(each.subject.upper(), each.first, each.count, each.action) for each in findings]

    folder, suffix = shared_data / "precip" / "santa-lucia", ".xlsx" if form == "xlsx" else ".csv"
    for name in ("gauges", "stations", "discharge"):
        table = pd.read_csv(folder / f"{name}.csv", parse_dates=None if name == "stations" else ["date"])
        SAVED[form](table, tmp_path / f"{name}{suffix}")
    (frames, findings), (expected, expected_findings) = results(tmp_path, suffix), results(folder, ".csv")
    assert findings == expected_findings
    for frame, clean in zip(frames, expected, strict=True):
        pd.testing.assert_frame_equal(frame, clean, check_exact=True)
