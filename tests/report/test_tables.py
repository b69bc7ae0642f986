"""The report's own tables, against the same numbers worked out from the run's daily values."""

import numpy as np
import pandas as pd
import pytest

import suite
from suite.report.tables import report_tables
from tests.report.conftest import MANY


@pytest.fixture(scope="module")
def run(format_1):
    return suite.open_run(format_1)


@pytest.fixture(scope="module")
def tables(run):
    return report_tables(run)


@pytest.fixture(scope="module")
def days(format_1):
    flows = pd.read_csv(format_1 / "flows.csv", index_col=0, parse_dates=True)
    return flows.query("scenario == 'SAT' and reach == 2 and period != 'warm-up'").dropna(subset="observed")


def test_a_years_scores_are_those_of_its_days(tables, days):
    rows = tables["flow_by_year"].query("scenario == 'SAT' and reach == 2").set_index("year")
    assert list(rows.index) == [2001, 2002]
    for year, own in days.groupby(days.index.year):
        errors = own["observed"] - own["simulated"]
        nse, pbias = 1 - (errors**2).mean() / own["observed"].var(ddof=0), 100 * errors.sum() / own["observed"].sum()
        assert rows.loc[year, ["n", "nse", "pbias"]].tolist() == pytest.approx([len(own), nse, pbias])


def test_the_regime_and_the_low_flow_are_those_of_the_observed_days(tables, days):
    chosen, days = "scenario == 'SAT' and reach == 2 and period == 'validation'", days.loc["2002"]
    regime = tables["flow_regime"].query(chosen).set_index("month")[["observed", "simulated"]]
    np.testing.assert_allclose(regime, days[["observed", "simulated"]].groupby(days.index.month).mean())
    flows = tables["flow_statistics"].query(chosen).iloc[0]
    assert (days["simulated"] > flows["q95"]).mean() == pytest.approx(0.95, abs=0.005)
    assert (flows["observed_q50"], flows["mean"]) == pytest.approx(
        (days["observed"].median(), days["simulated"].mean())
    )


def test_the_stations_classes_add_up_to_the_pooled_ones(run, tables):
    chosen = "scenario == 'SAT' and period == 'validation' and from_mm == 10"
    stations, [pooled] = (
        tables["precipitation_station_classes"].query(chosen),
        run.table("precipitation_classes").query(chosen).itertuples(),
    )
    assert len(stations) == 6 and stations["n"].sum() == pooled.n
    for score in ("pod", "fbi"):
        assert np.average(stations[score], weights=stations["n"]) == pytest.approx(getattr(pooled, score))


def test_the_stations_mean_and_spread_and_the_monthly_totals(run, tables):
    held_out = run.held_out.sel(scenario="SAT", time="2002")
    errors = np.sqrt(((held_out["predicted"] - held_out["observed"]) ** 2).mean("time")).to_series()
    chosen = "scenario == 'SAT' and period == 'validation'"
    summary = tables["precipitation_station_summary"].query(f"{chosen} and score == 'rmse'").iloc[0]
    assert summary[["mean", "sd", "median"]].tolist() == pytest.approx(
        [errors.mean(), errors.std(), errors.median()], 1e-5
    )
    means = tables["precipitation_station_summary"].query("period == 'validation' and score == 'rmse'")["mean"]
    assert summary["difference"] == pytest.approx(errors.mean() - means.min(), 1e-5)
    totals = held_out["observed"].mean("station").to_series().resample("MS").sum()
    np.testing.assert_allclose(tables["precipitation_monthly"].query(chosen)["observed"], totals, 1e-5)


def test_the_balance_by_subbasin_is_the_yearly_mean_of_the_scored_days(many):
    """The stand-in for SWAT gives the rain as every term."""
    run = suite.open_run(many)
    rows = run.table("subbasin_balance").set_index(["scenario", "subbasin"])
    for name in (MANY[0], MANY[10]):
        assert rows.at[(name, 2), "et"] == pytest.approx(365.25 * run.forcing(name).loc["2001":, 2].mean(), rel=1e-3)
    assert "soil_water" not in rows
