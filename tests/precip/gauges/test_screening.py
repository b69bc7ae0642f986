"""Quality control. Synthetic rain tests behaviour here, and the real basins test the verdicts."""

import numpy as np
import pandas as pd
import pytest
import shapely
from scipy.stats import mannwhitneyu

from suite import precip
from suite.precip.gauges import neighbours
from suite.precip.gauges.network import read_gauges, screened
from suite.precip.gauges.screening import Screening
from suite.precip.gauges.settings import Quality
from suite.precip.methods.thiessen import nearest_reading, subbasin_means
from suite.precip.quality import announce, findings_table

DAYS = pd.date_range("2001-01-01", "2010-12-31", name="time")
STATIONS = pd.DataFrame({"lon": 10 + np.arange(6) / 10, "lat": 45.0}, list("ABCDEF"))


def synthetic_rain(stormy_share=0.25, hit=0.97, seed=0):
    random = np.random.default_rng(seed)
    storms = random.gamma(1, 12, (len(DAYS), 1)) * (random.random((len(DAYS), 1)) < stormy_share)
    local = random.lognormal(0, 0.3, (len(DAYS), 6)) * (random.random((len(DAYS), 6)) < hit)
    return pd.DataFrame((storms * local).round(1), DAYS, STATIONS.index)


def screen(readings, **rules):
    stations = STATIONS.loc[readings.columns]
    return screened(readings, stations, Screening(readings, stations.to_numpy(), Quality(false_zeros="drop", **rules)))


def found(gauges, words):
    table = findings_table(gauges.screening.findings("gauges"))
    return table[table["finding"].str.contains(words)]


def source(folder, **more):
    return precip.GaugeSource(precipitation=folder / "gauges.csv", stations=folder / "stations.csv", **more)


def test_the_false_zeros_of_santa_lucia_are_found_unaided(shared_data):
    folder = shared_data / "precip" / "santa-lucia"
    gauges, findings = read_gauges(source(folder, quality={"false_zeros": "drop"}))
    dropped = [(each.subject[-4:], f"{each.first:%Y-%m}") for each in findings if each.action == "dropped"]
    assert dropped == [*(("2757", f"2010-{month:02}") for month in (2, 3, 5, 6, 8, 9, 11, 12)), ("2715", "2010-11")]
    assert gauges.readings.loc["2010-02":"2010-03", "2757"].isna().all()
    kept, findings = read_gauges(source(folder))
    np.testing.assert_array_equal(kept.readings, pd.read_csv(folder / "gauges.csv", index_col=0))
    assert [each.action for each in findings if "false zeros" in each.finding] == ["flagged"] * 9


def test_the_dry_summer_of_valparaiso_is_kept(shared_data):
    gauges, findings = read_gauges(source(shared_data / "precip" / "valparaiso", quality={"false_zeros": "drop"}))
    assert (gauges.readings.resample("MS").sum(min_count=20) == 0).sum(axis=None) > 60
    assert gauges.withheld.isna().all(axis=None) and not any("month of 0" in each.finding for each in findings)


@pytest.mark.parametrize(("stormy_share", "hit"), [(0.02, 0.95), (0.15, 0.4)], ids=["arid", "patchy"])
def test_true_dry_months_are_kept(stormy_share, hit):
    readings = synthetic_rain(stormy_share, hit)
    assert (readings.resample("MS").sum() == 0).sum(axis=None) > 80
    assert screen(readings).withheld.isna().all(axis=None)


def test_a_rain_shadow_is_flagged_and_kept():
    readings = synthetic_rain()
    readings["C"] = (readings["C"] - 35).clip(lower=0)
    gauges = screen(readings)
    assert gauges.withheld.isna().all(axis=None) and len(found(gauges, "may be true")) > 20


def test_a_gauge_outside_the_monsoon_keeps_its_dry_summers():
    readings = synthetic_rain()
    readings.loc[DAYS.month.isin([6, 7, 8, 9]), "C"] = 0
    readings.loc["2008-02", "C"] = 0
    dropped = screen(readings).withheld["C"].dropna()["2002-07":]  # by then, each summer month has had storms
    assert dropped.index.equals(pd.date_range("2008-02-01", "2008-02-29"))


def test_many_extreme_values_share_one_notice(caplog):
    readings = synthetic_rain()[["A"]]
    readings.iloc[:20, 0] = 501.0 + np.arange(20)
    announce(screen(readings).screening.findings("gauges"))
    assert caplog.messages == ["gauges, station A: 501, 502, 503 and 17 more mm is extreme (20 daily values); kept."]


def test_a_warning_counts_the_same_daily_values_as_the_table(caplog):
    readings = synthetic_rain()
    dry_days = readings.index[readings.sum(axis=1) == 0][:12]
    readings.loc[dry_days, "A"] = [30.0, 40.0, *np.linspace(12, 21, 10)]
    findings = announce(screen(readings).screening.findings("gauges"))
    in_table = sum(each.count for each in findings if "neighbours' median" in each.finding)
    [warning] = [message for message in caplog.messages if "neighbours' median" in message]
    assert in_table >= 12 and f"({in_table} daily values)" in warning


def test_no_verdict_depends_on_a_held_out_station_or_a_later_day():
    readings = synthetic_rain()[["A", "B"]]
    readings.loc["2005-03":"2005-04", "A"] = 0
    gauges = screen(readings)
    assert gauges.readings["A"].isna().sum() == 61
    assert gauges.without(np.array([False, True])).readings["A"].equals(readings["A"])
    for last in ("2005-03-31", "2005-04-10"):
        changed = readings.copy()
        changed[changed.index > last] = 30.0
        before, after = (screen(each).during((DAYS[0], pd.Timestamp(last))) for each in (readings, changed))
        assert before.readings.equals(after.readings) and before.readings["A"].isna().sum() == 31


@pytest.mark.parametrize("seed", range(3))
def test_a_part_of_the_network_is_judged_as_if_it_were_all(seed):
    random, readings = np.random.default_rng(seed), synthetic_rain(seed=seed)
    readings[random.random((120, 6))[neighbours.month_numbers(DAYS)] < 0.1] = 0
    readings[random.random(readings.shape) < 0.05] = np.nan
    rules = dict.fromkeys(["neighbours", "incomplete"][:seed], "drop")
    gauges, held = screen(readings, **rules), np.arange(6) % 3 == seed
    period = tuple(DAYS[sorted(random.integers(len(DAYS), size=2))])
    expected = screen(readings.loc[period[0] : period[1], ~held], **rules).readings
    pd.testing.assert_frame_equal(gauges.without(held).during(period).readings, expected)
    doubled = gauges.with_values(2 * gauges.unscreened)
    pd.testing.assert_frame_equal(doubled.without(held).during(period).readings, 2 * expected)


def test_a_held_out_gauge_does_not_reach_its_own_estimate_through_quality_control(basin):
    basin.stations, basin.readings = basin.stations[:2], basin.readings[["S0", "S1"]].copy()
    basin.readings.loc["2001-08", "S0"] = 0
    sources = basin.inputs().sources
    dropping = sources.gauges.model_copy(update={"quality": Quality(false_zeros="drop")})
    inputs = precip.Inputs(sources.model_copy(update={"gauges": dropping}))
    result = precip.correct(inputs, precip.GaugesSettings(), name="X")
    assert "false zeros" in "".join(result.findings["finding"])
    assert (result.held_out.loc["2001-08", "S1"] == 0).all()
    np.testing.assert_allclose(result.forcing.loc["2001-08", 1], basin.readings.loc["2001-08", "S1"], rtol=1e-5)


def test_completeness_is_judged_over_a_stations_own_span():
    readings = synthetic_rain()
    readings.loc[:"2008", "A"] = readings.loc["2004", "B"] = np.nan
    assert found(screen(readings), "own span")[["subject", "count"]].to_numpy().tolist() == [["station B", 366]]
    gauges = screen(readings, incomplete="drop")
    assert gauges.readings.count().to_list() == [730, 0, 3652, 3652, 3652, 3652]
    assert gauges.blanked(DAYS.month == 1).readings["C"].count() == 3652 - 310


def test_the_papers_rules_flag_unless_asked_to_drop():
    rows = [
        [30, 0, 1, 9, 50],
        [3, 0, 1, 9, 50],
        [90, 5, 5, 0, 0],
        [30, 0, np.nan, np.nan, 0],
        [600, 400, 400, 400, 400],
    ]
    readings = pd.DataFrame(rows, DAYS[:5], list("ABCDE"), dtype=float)
    assert screen(readings).readings.equals(readings)
    assert found(screen(readings), "median").query("subject == 'station A'")["first"].to_list() == [DAYS[0]]
    dropped = screen(readings, neighbours="drop", extremes="drop").readings["A"]
    np.testing.assert_array_equal(dropped, [np.nan, 3, 90, 30, np.nan])


def test_a_moved_gauge_a_copy_and_one_in_other_units_are_flagged():
    readings = synthetic_rain()
    assert found(screen(readings), "change point|units|copy").empty
    readings.loc["2006":, "B"] *= 0.6
    readings["F"] /= 25.4
    readings["D"] = readings["E"]
    assert found(screen(readings), "copy")["subject"].to_list() == ["station D (as E)", "station E (as D)"]
    [change] = found(screen(readings), "change point").itertuples()
    assert change.subject == "station B" and abs(change.first - pd.Timestamp("2006")).days < 100
    assert int(change.finding.split("by ")[1].split("%")[0]) == pytest.approx(-40, abs=5)
    assert found(screen(readings), "units")["subject"].to_list() == ["station F"]


def test_pettitts_statistic_is_the_largest_of_mann_and_whitneys():
    values = np.random.default_rng(1).integers(9, size=40) + 2 * (np.arange(40) > 25)
    each = [abs(2 * mannwhitneyu(values[:at], values[at:]).statistic - at * (40 - at)) for at in range(1, 40)]
    chance = 2 * np.exp(-6 * max(each) ** 2 / (40**3 + 40**2))
    assert neighbours.pettitt(values) == pytest.approx((np.argmax(each) + 1, chance))


def test_thiessen_weights_are_the_areas_of_each_days_voronoi_cells():
    random = np.random.default_rng(2)
    stations, shape = (
        random.uniform(-0.3, 0.3, (15, 2)),
        shapely.Polygon([(-0.2, -0.1), (0.1, -0.2), (0, 0), (0.1, 0.2)]),
    )
    readings = np.where(random.random((30, 15)) < 0.5, random.uniform(0, 10, (30, 15)), np.nan)
    readings[0] = np.nan
    thiessen, nearest = (subbasin_means(stations, readings, np.array([shape]), area)[:, 0] for area in (True, False))
    assert np.isnan([thiessen[0], nearest[0]]).all()
    for day, read in list(enumerate(np.isfinite(readings)))[1:]:
        cells = shapely.voronoi_polygons(shapely.multipoints(stations[read]), extend_to=shape, ordered=True).geoms
        assert thiessen[day] == pytest.approx(
            [(cell & shape).area for cell in cells] @ readings[day, read] / shape.area, abs=0.03
        )
        assert nearest[day] == readings[day, read][[cell.contains(shape.centroid) for cell in cells]].item()
    at_a_point = subbasin_means(stations, readings, shapely.points(stations[:1]), True)
    np.testing.assert_array_equal(at_a_point, nearest_reading(stations, readings, stations[:1]))


def test_nearest_gives_the_reference_forcing_of_santa_lucia(shared_data):
    project = shared_data / "swat2012" / "santa-lucia"
    gauges = source(shared_data / "precip" / "santa-lucia", quality={"false_zeros": "flag"})
    inputs = precip.Inputs(precip.Sources(gauges=gauges, subbasins=project / "subbasins.gpkg"))
    forcing = precip.correct(inputs, precip.GaugesSettings(interpolation="nearest"), name="X").forcing
    np.testing.assert_allclose(
        forcing, pd.read_csv(project / "forcings" / "OBS-nearest.csv.gz", index_col=0), atol=0.051
    )
