"""Figures of the precipitation at held-out stations, in the period that ranks it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

from suite.report.drawing.scales import name_rows, name_ticks, plain, root_ticks
from suite.report.drawing.sheet import ColourBar, Sheet, panel_columns, remarks, symbol
from suite.report.figures.comparison import MOST_ROWS, dot_key, draw_dots
from suite.report.ranking import rain_period, station_scores
from suite.report.series import held_out_rain, once_for_each_run
from suite.report.style import GREY, INK, PALE, scenario_look
from suite.report.tables.precipitation import STATION_SCORES, intensity_classes
from suite.report.words import class_title, number
from suite.runs.reading import Run

SCORE_TITLES = {
    "cc": "Correlation",
    "rmse": "RMSE (mm/day)",
    "rb": "Bias (%)",
    "pod": "POD",
    "far": "FAR",
    "csi": "CSI",
}
CORRELATIONS = (0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
DENSITY_BINS = 45


@once_for_each_run
def look_of(run: Run, name: str) -> dict[str, Any]:
    """Return the colour and marker of a scenario or a baseline."""
    baselines = [each for each in run.table("precipitation")["scenario"].unique() if each not in run.scenarios]
    return scenario_look(run.scenarios, name, baselines)


def taylor_diagram(run: Run, scenarios: list[str]) -> Sheet:
    """Correlation as an angle, and relative spread as a radius. The distance to the gauges is then the error."""
    with np.errstate(all="ignore"):
        points = {
            name: (np.corrcoef(estimate, gauge)[0, 1], estimate.std() / gauge.std())
            for name, (estimate, gauge) in zip(scenarios, _pairs(run, scenarios), strict=True)
        }
    points = {name: point for name, point in points.items() if np.isfinite(point).all()}
    radius = 1.12 * max([1.15, *(spread for _, spread in points.values())])
    is_half = any(correlation < 0 for correlation, _ in points.values())
    sheet = Sheet(remarks(run, scenarios), 3.1, aspect=0.5 if is_half else 1)
    [axes] = sheet.panels
    angles = np.linspace(0, np.pi if is_half else np.pi / 2, 120)
    axes.plot(radius * np.cos(angles), radius * np.sin(angles), color=GREY, linewidth=0.6)
    axes.plot(np.cos(angles), np.sin(angles), "--", color=GREY, linewidth=0.6)
    for correlation in sorted({*CORRELATIONS, *(-each for each in CORRELATIONS if is_half)}):
        x, y = radius * correlation, radius * np.sqrt(1 - correlation**2)
        axes.plot([0, x], [0, y], color=PALE, linewidth=0.6, zorder=0)
        axes.text(1.055 * x, 1.04 * y, plain(correlation), ha="center", va="center")
    axes.text(0.86 * radius, 0.86 * radius, "Correlation", rotation=-45, ha="center", va="center")
    circle = np.exp(1j * np.linspace(0, np.pi, 200))
    for error in np.arange(1, 5) * 0.25 * max(1, round(radius / 1.5)):
        arc = np.where(abs(1 + error * circle) <= radius, 1 + error * circle, np.nan)
        axes.plot(arc.real, arc.imag, ":", color=GREY, linewidth=0.7)
        axes.text(arc[172].real, arc[172].imag, f"{error:g}", color=GREY, clip_on=True)
    axes.plot(1, 0, "*", color=INK, ms=10, clip_on=False)
    key = [("Gauge readings", symbol(INK, "", marker="*", ms=9))]
    for name, (correlation, spread) in points.items():
        place, look = (spread * correlation, spread * np.sqrt(max(1 - correlation**2, 0))), look_of(run, name)
        axes.plot(*place, linestyle="", ms=7, mfc="none", mew=1.3, clip_on=False, **look)
        key += dot_key({name: look})
    edge = 1.09 * radius  # the labels of the correlation lie inside it
    axes.set(xlim=(-edge if is_half else 0, edge), ylim=(0, edge))
    axes.spines["bottom"].set_bounds(-radius if is_half else 0, radius)
    axes.spines["left"].set_bounds(0, 0 if is_half else radius)
    axes.yaxis.set_visible(False)
    ticks = [tick for tick in np.arange(-8, 9) * 0.5 * max(1, round(radius / 2)) if abs(tick) <= radius]
    name_ticks(axes.xaxis, [plain(abs(tick)) for tick in ticks], ticks)
    key.append(("Normalised centred RMSE", symbol(GREY, ":")))
    return sheet.finish(key=key, x_label="Standard deviation over that of the gauges")


def density_scatter(run: Run, scenarios: list[str]) -> Sheet:
    """Estimates against readings, as counts of station-days, on square-root axes that spread out the light rain."""
    pairs = list(_pairs(run, scenarios))
    highest = max(1, *(side.max(initial=0) for pair in pairs for side in pair))
    edges = np.linspace(0, 1.001 * np.sqrt(highest), DENSITY_BINS + 1)
    counts = [np.histogram2d(np.sqrt(estimate), np.sqrt(gauge), edges)[0] for estimate, gauge in pairs]
    norm = LogNorm(1, max(10, *(each.ravel()[1:].max() for each in counts)))  # the first holds all the dry days
    scores = run.table_or_empty("precipitation", period=rain_period(run)).set_index("scenario")
    sheet = Sheet(remarks(run, scenarios), 2.3, len(scenarios), panel_columns(len(scenarios)), share="xy", aspect=1)
    for axes, name, count in zip(sheet.panels, scenarios, counts, strict=True):
        shown, extent = np.ma.masked_equal(count, 0), (0, edges[-1], 0, edges[-1])
        cells = axes.imshow(shown, "viridis", norm, origin="lower", extent=extent, aspect="auto", interpolation="none")
        axes.plot(edges[[0, -1]], edges[[0, -1]], color=INK, linewidth=0.6)
        cc, rmse, bias = scores.loc[name, ["cc", "rmse", "rb"]]
        text = f"r {number(cc)}\nRMSE {number(rmse)} mm\nBias {number(bias, 1)}%"
        box = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 1}
        axes.text(0.04, 0.97, text, transform=axes.transAxes, va="top", bbox=box)
    ticks = root_ticks(highest, least_gap=0.18)
    for axis in (sheet.panels[0].xaxis, sheet.panels[0].yaxis):
        name_ticks(axis, list(map(plain, ticks)), list(np.sqrt(ticks)))
    bars = [ColourBar(cells, "Station-days")]
    return sheet.finish(scenarios, (), "Gauge reading (mm/day)", "Estimate (mm/day)", bars)


def station_boxes(run: Run, scenarios: list[str]) -> Sheet:
    """The spread of the daily scores over the stations."""
    sheet = Sheet(remarks(run, scenarios), 0.1 + 0.2 * len(scenarios), len(SCORE_TITLES), 3, share="y")
    own, heights = [look_of(run, name)["color"] for name in scenarios], np.arange(len(scenarios))
    for axes, score in zip(sheet.panels, SCORE_TITLES, strict=True):
        # One artist for all boxes: `Axes.boxplot` makes seven for each.
        quartiles = scores_by_station(run)[score].reindex(columns=scenarios).quantile([0, 0.25, 0.5, 0.75, 1])
        least, lower, median, upper, most = quartiles.to_numpy()
        axes.hlines(heights, least, most, own, linewidth=0.8)
        axes.hlines(heights, lower, upper, own, linewidth=8)
        axes.plot(median, heights, "|", color=INK, markersize=10, markeredgewidth=1.1)
        if score == "rb":
            axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
        axes.grid(axis="x")
    name_rows(sheet.panels[0], scenarios)
    return sheet.finish(SCORE_TITLES.values())


def named_stations(run: Run, scenarios: list[str]) -> Sheet:
    """Each scenario's daily scores at each station."""
    tables, looks = scores_by_station(run), {name: look_of(run, name) for name in scenarios}
    stations, scores = list(tables["rmse"].index[:MOST_ROWS]), ("cc", "rmse", "mae", "pod", "far", "csi")
    sheet = Sheet(remarks(run, scenarios), 0.1 + 0.135 * len(stations), len(scores), 3, share="y")
    for axes, score in zip(sheet.panels, scores, strict=True):
        draw_dots(axes, tables[score].loc[stations], looks)
    name_rows(sheet.panels[0], stations)
    return sheet.finish([SCORE_TITLES.get(score, "MAE (mm/day)") for score in scores], dot_key(looks))


@once_for_each_run
def scores_by_station(run: Run) -> dict[str, pd.DataFrame]:
    """Return a table of stations by scenarios for each daily score."""
    rows = station_scores(run).astype({"station": str})
    table = rows.pivot(index="station", columns="scenario", values=list(STATION_SCORES)).astype(float)
    return {score: pd.DataFrame(table[score]).loc[rows["station"].unique()] for score in STATION_SCORES}


def by_class(run: Run, scenarios: list[str]) -> Sheet:
    """Scores from light rain to storms."""
    rows = intensity_classes(run, rain_period(run))
    rows["group"] = [class_title(*ends) for ends in zip(rows["from_mm"], rows["below_mm"], strict=True)]
    titles = {
        "rb": "Bias (%)",
        "rmse": "RMSE (mm/day)",
        "fbi": "Frequency bias",
        "pod": "POD",
        "far": "FAR",
        "csi": "CSI",
    }
    return _profiles(run, scenarios, rows, titles, "Intensity class (mm/day)")


def by_time_scale(run: Run, scenarios: list[str]) -> Sheet:
    """Scores of ever longer totals, pooled over the stations."""
    rows = run.table_or_empty("precipitation_scales", period=rain_period(run), scope="pooled")
    rows["group"] = rows["scale"].map({"daily": "Day", "monthly": "Month", "seasonal": "Season", "annual": "Year"})
    titles = {"cc": "Correlation", "kge": "KGE", "rmse": "RMSE (mm)"}
    return _profiles(run, scenarios, rows[rows["n"] > 0], titles, "Length of the total")


def alignment(run: Run, scenarios: list[str]) -> Sheet:
    """The daily error of each corrected product: raw, only shifted in time, and corrected."""
    rows = run.table("alignment")
    rows = rows[rows["scenario"].isin(scenarios)]
    if (rows["period"] == rain_period(run)).any():
        rows = rows[rows["period"] == rain_period(run)]
    height = 0.2 + 0.3 * len(rows)
    sheet = Sheet(remarks(run, scenarios), height, aspect=height / 2.7)
    [axes], heights = sheet.panels, np.arange(len(rows))
    errors = rows[["raw_rmse", "aligned_rmse", "corrected_rmse"]]
    axes.hlines(heights, errors.min(axis=1), errors.max(axis=1), GREY, linewidth=0.8)
    [raw] = axes.plot(rows["raw_rmse"], heights, "o", color=INK, mfc="white", ms=6)
    [shifted] = axes.plot(rows["aligned_rmse"], heights, "|", color=INK, ms=10, mew=1.4)
    axes.scatter(
        rows["corrected_rmse"], heights, 36, [look_of(run, name)["color"] for name in rows["scenario"]], zorder=3
    )
    has_one_product = rows["product"].nunique() == 1
    name_rows(axes, list(rows["scenario"] if has_one_product else rows["scenario"] + " (" + rows["product"] + ")"))
    axes.margins(x=0.08)
    axes.grid(axis="x")
    key = [("Raw product", raw), ("Only shifted in time", shifted), ("Corrected", symbol(GREY, "", marker="o", ms=6))]
    return sheet.finish(key=key, x_label="RMSE at held-out stations (mm/day)")


def _pairs(run: Run, scenarios: list[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each scenario's estimates and the readings [mm] on the station-days that the tables score."""
    days = held_out_rain(run, rain_period(run))
    for name in scenarios:
        estimates = days["predicted"].sel(scenario=name).to_numpy()
        yield estimates[np.isfinite(estimates)], days["observed"].to_numpy()[np.isfinite(estimates)]


def _profiles(run: Run, scenarios: list[str], rows: pd.DataFrame, titles: dict[str, str], x_label: str) -> Sheet:
    """Draw a panel for each score, and in it a line for each scenario along the rows' ``group``."""
    sheet = Sheet(remarks(run, scenarios), 1.3, len(titles), 3, share="x")
    groups, looks = list(rows["group"].unique()), {name: look_of(run, name) for name in scenarios}
    table = rows.pivot(index="group", columns="scenario", values=list(titles)).reindex(groups)
    for axes, score in zip(sheet.panels, titles, strict=True):
        lines = [axes.plot(table[score, name].to_numpy(float), lw=1, ms=3.5, **looks[name])[0] for name in scenarios]
        if score in ("rb", "fbi"):
            axes.axhline(1 if score == "fbi" else 0, color=GREY, linewidth=0.6, zorder=1)
        axes.grid(axis="y")
    name_ticks(sheet.panels[0].xaxis, groups)
    sheet.panels[0].set_xlim(-0.3, len(groups) - 0.7)
    return sheet.finish(titles.values(), list(zip(scenarios, lines, strict=True)), x_label)
