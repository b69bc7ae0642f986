"""Figures of the flow by month and by year, and of the precipitation through time."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from suite.report.drawing.scales import date_axis, name_ticks, round_ticks
from suite.report.drawing.sheet import Sheet, remarks, swatch, symbol
from suite.report.figures.comparison import PBIAS_TITLE, hide_very_low_scores
from suite.report.figures.flow import VALIDATION, draw_scenarios, scenario_key, shade_validation
from suite.report.figures.precipitation import look_of
from suite.report.ranking import rain_period
from suite.report.series import monthly_means
from suite.report.style import GREY, INK, scenario_look
from suite.report.tables import flow, precipitation
from suite.report.words import period_title
from suite.runs.reading import Run

MONTHS = "JFMAMJJASOND"


def monthly_hydrograph(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """Each month's mean flow at a daily gauge."""
    observed, simulated = monthly_means(run, reach)
    sheet, months = Sheet(remarks(run, scenarios), 2.0, share="y"), observed.index.to_numpy()
    [axes] = sheet.panels
    axes.plot(months, observed.to_numpy(), "o-", color=INK, linewidth=0.8, ms=2, zorder=3)
    draw_scenarios(run, axes, scenarios, months, simulated)
    key = [*scenario_key(run, scenarios, symbol(INK, marker="o", ms=2)), *shade_validation(run, axes)]
    date_axis(axes, months[0] - pd.Timedelta(days=15), months[-1] + pd.Timedelta(days=15))
    axes.set_ylim(0)
    axes.grid(axis="y")
    return sheet.finish(key=key, y_label="Monthly mean flow (m³/s)")


def regime(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """The mean flow of each calendar month in each period."""
    periods = dict(list(flow.regime(run).query(f"reach == {reach}").groupby("period", sort=False)))
    sheet = Sheet(remarks(run, scenarios), 1.9, len(periods), 2, share="xy", aspect=0.6)
    for axes, rows in zip(sheet.panels, periods.values(), strict=True):
        observed = rows.groupby("month")["observed"].first().reindex(range(1, 13))
        simulated = rows.pivot(index="month", columns="scenario", values="simulated").reindex(observed.index)
        axes.plot(observed.to_numpy(), "o-", color=INK, linewidth=1, ms=3, zorder=3)
        draw_scenarios(run, axes, scenarios, range(12), simulated)
        axes.grid(axis="y")
    _month_axis(sheet.panels[0])
    key = scenario_key(run, scenarios, symbol(INK, marker="o", ms=3))
    return sheet.finish([period_title(str(name)) for name in periods], key, "Month", "Mean flow (m³/s)")


def scores_by_year(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """NSE and PBIAS in each calendar year. Of a year that two periods share, the longer part is drawn."""
    rows = (
        flow.by_year(run).query(f"reach == {reach}").sort_values("n").drop_duplicates(["scenario", "year"], keep="last")
    )
    years = np.arange(rows["year"].min(), rows["year"].max() + 1)
    validation = rows["year"][rows["period"] == "validation"]
    sheet, titles = Sheet(remarks(run, scenarios), 1.8, 2, 2, share="x"), {"nse": "NSE", "pbias": PBIAS_TITLE}
    looks = {name: scenario_look(run.scenarios, name) for name in scenarios}
    for axes, score in zip(sheet.panels, titles, strict=True):
        values = rows.pivot(index="year", columns="scenario", values=score).reindex(years, columns=scenarios)
        for name in scenarios:
            axes.plot(years, values[name].to_numpy(float), linewidth=0.9, ms=3.5, **looks[name])
        if len(validation):
            axes.axvspan(validation.min() - 0.5, validation.max() + 0.5, color=VALIDATION, linewidth=0, zorder=0)
        axes.grid(axis="y")
    sheet.panels[0].set_ylim(hide_very_low_scores(sheet.panels[0].get_ylim(), -1))
    sheet.panels[1].axhline(0, color=GREY, linewidth=0.6, zorder=1)
    sheet.panels[0].set_xlim(years[0] - 0.5, years[-1] + 0.5)
    sheet.panels[0].xaxis.set_major_locator(round_ticks(6, integer=True))
    key = [(name, symbol(look["color"], marker=look["marker"], ms=3.5)) for name, look in looks.items()]
    if len(validation):
        key.append(("Validation period", swatch(VALIDATION)))
    return sheet.finish(titles.values(), key, "Year")


def daily_rain(run: Run, scenarios: list[str]) -> Sheet:
    """The mean of the held-out stations on each day, with the gauges upward and each scenario downward."""
    observed, estimated = precipitation.mean_of_stations(run, rain_period(run))
    height = float(np.clip(3.6 / len(scenarios), 0.8, 2))
    sheet, days = Sheet(remarks(run, scenarios), height, len(scenarios), share="xy"), observed.index.to_numpy()
    for axes, name in zip(sheet.panels, scenarios, strict=True):
        axes.plot(days, observed.to_numpy(), color=INK, linewidth=0.4)
        axes.plot(days, -estimated[name].to_numpy(), color=look_of(run, name)["color"], linewidth=0.4)
        axes.grid(axis="y")
    highest = 1.05 * max(observed.max(), estimated[scenarios].max(axis=None), 1)
    sheet.panels[0].set_ylim(-highest, highest)
    sheet.panels[0].yaxis.set_major_formatter(lambda depth, _: f"{abs(depth):g}")
    date_axis(sheet.panels[0], *days[[0, -1]])
    key = [("Gauge readings, upward", symbol(INK)), ("Estimates are in colour, downward", None)]
    return sheet.finish(scenarios, key, y_label="mm/day")


def monthly_rain(run: Run, scenarios: list[str]) -> Sheet:
    """The monthly precipitation at the held-out stations, and its mean annual cycle."""
    rows = precipitation.monthly(run)
    rows = rows[rows["period"] == rain_period(run)]
    totals = rows.pivot(index="month", columns="scenario", values="estimated").reindex(columns=scenarios).asfreq("MS")
    observed = rows.groupby("month")["observed"].first().reindex(totals.index)
    sheet, calendar_months = Sheet(remarks(run, scenarios), 1.8, 2, 2), pd.DatetimeIndex(totals.index).month
    cycles = [each.groupby(calendar_months).mean().reindex(range(1, 13)) for each in (observed, totals)]
    for axes, x, (gauges, estimates) in zip(
        sheet.panels, (totals.index.to_numpy(), np.arange(12)), ((observed, totals), cycles), strict=True
    ):
        axes.plot(x, gauges.to_numpy(), "o-", color=INK, linewidth=0.8, ms=2, zorder=3)
        for name, width in zip(scenarios, np.linspace(1.8, 0.7, len(scenarios)), strict=True):
            axes.plot(x, estimates[name].to_numpy(), color=look_of(run, name)["color"], linewidth=width)
        axes.set_ylim(0)
        axes.grid(axis="y")
    half_month = pd.Timedelta(days=15)
    date_axis(sheet.panels[0], totals.index[0] - half_month, totals.index[-1] + half_month, most=6)
    _month_axis(sheet.panels[1])
    key = [("Gauge readings", symbol(INK, marker="o", ms=2)), ("Estimated by:", None)]
    key += [(name, symbol(look_of(run, name)["color"])) for name in scenarios]
    return sheet.finish(["Each month", "Mean annual cycle"], key, y_label="Precipitation (mm/month)")


def _month_axis(axes: Axes) -> None:
    name_ticks(axes.xaxis, MONTHS)
    axes.set(xlim=(-0.5, 11.5), ylim=(0, None))
