"""Figures with one row for each scenario or reach: its scores, its repeats and its water balance."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Rectangle

from suite.report.drawing.scales import name_rows, name_ticks, slant_names
from suite.report.drawing.sheet import ColourBar, Sheet, remarks, swatch, symbol
from suite.report.ranking import case_title, ranking, repeats
from suite.report.series import all_reaches
from suite.report.style import GREY, INK, WIDTH_INCHES, folded, scenario_colours, scenario_look, shortened, text_inches
from suite.report.words import in_period, number, period_title
from suite.runs.reading import Run

OUTFLOWS = {
    "et": ("ET", "#d9d9d9"),
    "surface_runoff": ("Surface runoff", "#253494"),
    "lateral_flow": ("Lateral flow", "#2c7fb8"),
    "tile_flow": ("Tile flow", "#8c6d31"),
    "groundwater_flow": ("Shallow groundwater", "#7fcdbb"),
    "deep_aquifer_flow": ("Deep groundwater", "#636363"),
}
PBIAS_TITLE = "PBIAS (%, + is too little flow)"
WORST_SHADE = 0.3
"""The matrix is darkest this far in NSE below a column's best."""
MOST_ROWS = 60
"""More reaches or stations than this do not fit on a page."""


def runoff_skill(run: Run, scenarios: list[str]) -> Sheet:
    """Each scenario's flow scores at the main reach, with their 95% intervals."""
    scores = run.table_or_empty("runoff", reach=run.main_reach)
    return _score_panels(run, scenarios, scores, {"nse": "NSE", "kge": "KGE", "pbias": PBIAS_TITLE})


def precipitation_skill(run: Run, scenarios: list[str]) -> Sheet:
    """Each scenario's scores at held-out stations."""
    titles = {"cc": "Correlation", "rmse": "RMSE (mm/day)", "rb": "Bias (%)", "csi": "Wet-day CSI"}
    return _score_panels(run, scenarios, run.table("precipitation"), titles)


def reaches(run: Run, scenarios: list[str]) -> Sheet:
    """Each scenario's NSE and PBIAS at every gauged reach, in the period that ranks the scenarios."""
    rows, shown = run.table_or_empty("runoff", period=ranking(run)["period"].iloc[0]), all_reaches(run)[:MOST_ROWS]
    titles, looks = (
        {"nse": "NSE", "pbias": PBIAS_TITLE},
        {name: scenario_look(run.scenarios, name) for name in scenarios},
    )
    sheet = Sheet(remarks(run, scenarios), 0.2 + 0.135 * len(shown), 2, 2, share="y")
    for axes, score in zip(sheet.panels, titles, strict=True):
        draw_dots(axes, rows.pivot(index="reach", columns="scenario", values=score).reindex(shown), looks)
    sheet.panels[0].set_xlim(hide_very_low_scores(sheet.panels[0].get_xlim(), -1))
    sheet.panels[1].axvline(0, color=GREY, linewidth=0.6, zorder=1)
    name_rows(sheet.panels[0], [f"Reach {reach}" for reach in shown])
    return sheet.finish(titles.values(), dot_key(looks))


def matrix(run: Run, scenarios: list[str]) -> Sheet:
    """NSE in each repeat of the comparison, shaded by how far it is below that repeat's best."""
    scores = repeats(run)
    scores = scores.loc[[name for name in scenarios if name in scores.index]]
    behind, count = scores.max() - scores, scores.shape[1]
    sheet = Sheet(remarks(run, scenarios), 0.26 * len(scores), share="y")
    [axes] = sheet.panels
    edges = np.arange(count + 1) - 0.5, np.arange(len(scores) + 1) - 0.5
    cells = axes.pcolormesh(*edges, behind, cmap="Oranges", vmin=0, vmax=WORST_SHADE, edgecolors="white", lw=0.5)
    for (row, column), value in np.ndenumerate(scores.to_numpy()):
        lag = behind.iat[row, column]
        look: dict[str, Any] = {"color": "white" if lag > 0.6 * WORST_SHADE else INK, "size": min(8, 180 / count)}
        text = number(value, 3 if count < 13 else 2)
        axes.text(column, row, text, ha="center", va="center", weight="bold" if lag == 0 else None, **look)
        if lag == 0:
            axes.add_artist(Rectangle((column - 0.46, row - 0.42), 0.92, 0.84, fill=False, color=INK, linewidth=0.6))
    checks = scores.columns.get_level_values(0)
    for column in np.flatnonzero(checks[1:] != checks[:-1]):
        axes.axvline(column + 0.5, color="white", linewidth=4, zorder=1.1)
    titles = [case_title(*case) for case in scores.columns]
    column_inches = (WIDTH_INCHES - 1.5) / count
    if count > 9 or max(map(text_inches, titles)) > 2.5 * column_inches:
        slant_names(axes, [shortened(title, 34) for title in titles])
    else:
        name_ticks(axes.xaxis, [folded(title, column_inches, most_lines=4) for title in titles])
    name_rows(axes, list(scores.index))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    title = f"NSE at reach {run.main_reach} {in_period(ranking(run)['period'].iloc[0])}"
    return sheet.finish([title], bars=[ColourBar(cells, "NSE below the highest of its column (darkest from 0.3)")])


def water_balance(run: Run, scenarios: list[str]) -> Sheet:
    """Where each scenario's precipitation goes, beside the precipitation itself and the demand for evaporation."""
    balances = run.table("water_balance")
    periods, heights = list(balances["period"].unique()), np.arange(len(scenarios))
    sheet = Sheet(remarks(run, scenarios), 0.1 + 0.27 * len(scenarios), len(periods), 2, share="xy")
    terms = [term for term in OUTFLOWS if term in balances and balances[term].any()]
    for axes, period in zip(sheet.panels, periods, strict=True):
        rows = balances[balances["period"] == period].set_index("scenario").reindex(scenarios)
        ends = rows[terms].cumsum(axis=1)
        for term in terms:
            draw_bars(axes, heights, ends[term], 0.62, OUTFLOWS[term][1], ends[term] - rows[term])
        axes.plot(rows["precipitation"], heights, "|", color=INK, ms=15, mew=1.5)
        if "pet" in rows:
            axes.plot(rows["pet"], heights, "D", color=INK, mfc="white", ms=3.5, mew=0.7)
        axes.grid(axis="x")
    sheet.panels[0].set_xlim(0)
    name_rows(sheet.panels[0], scenarios)
    key = [(OUTFLOWS[term][0], swatch(OUTFLOWS[term][1])) for term in terms]
    key.append(("Precipitation", symbol(INK, "", marker="|", ms=9, mew=1.5)))
    if "pet" in balances:
        key.append(("PET", symbol(INK, "", marker="D", mfc="white", ms=3.5, mew=0.7)))
    return sheet.finish(map(period_title, periods), key, "Depth over the basin (mm/year)")


def draw_bars(axes: Axes, heights: Any, ends: Any, thickness: float, colours: Any, starts: Any = 0) -> None:
    """Draw horizontal bars as one artist. ``Axes.barh`` makes one for each bar."""
    left, right, middle = np.broadcast_arrays(np.asarray(starts, float), np.asarray(ends, float), heights)
    below, above = middle - thickness / 2, middle + thickness / 2
    corners = np.transpose([(left, below), (right, below), (right, above), (left, above)], (2, 0, 1))
    axes.add_collection(PolyCollection(list(corners), facecolors=colours, linewidths=0))
    axes.autoscale_view()


def draw_dots(axes: Axes, values: pd.DataFrame, looks: dict[str, dict[str, Any]]) -> None:
    """Draw each row of a table on its own line, with an open marker for each scenario, so that none hides another."""
    for name, look in looks.items():
        if name in values:
            axes.plot(values[name].to_numpy(float), range(len(values)), linestyle="", mfc="none", ms=4, mew=1, **look)
    axes.margins(x=0.08)
    axes.grid()


def dot_key(looks: dict[str, dict[str, Any]]) -> list[tuple[str, Any]]:
    return [(name, symbol(look["color"], "", marker=look["marker"], mfc="none", mew=1)) for name, look in looks.items()]


def hide_very_low_scores(limits: tuple[float, float], least: float) -> tuple[float, float]:
    """Limit an axis of NSE or KGE, where one very poor score would hide the differences among the others."""
    low, high = limits
    return (max(low, least) if high > least + 0.5 else low), min(high, 1.05)


def _score_panels(run: Run, scenarios: list[str], scores: pd.DataFrame, titles: dict[str, str]) -> Sheet:
    """Draw a panel for each score, a row for each scenario, and a dot for each period."""
    periods, colours = list(scores["period"].unique()), scenario_colours(run.scenarios)
    sheet = Sheet(remarks(run, scenarios), 0.1 + 0.3 * len(scenarios), len(titles), len(titles), share="y")
    rows = scores[scores["scenario"].isin(scenarios)]
    order = rows["period"].map(periods.index).to_numpy(int)
    heights = rows["scenario"].map(scenarios.index).to_numpy(int) + 0.32 * (order - (len(periods) - 1) / 2)
    own = [colours.get(name, GREY) for name in rows["scenario"]]
    fills = np.where(order < len(periods) - 1, "white", own).tolist()
    for axes, score in zip(sheet.panels, titles, strict=True):
        if f"{score}_low" in rows:
            low, high = rows[[f"{score}_low", f"{score}_high"]].to_numpy(float).T
            axes.hlines(heights, low, high, own, linewidth=1.2)
        axes.scatter(rows[score].to_numpy(float), heights, 20, fills, edgecolors=own, lw=1.2, zorder=3)
        if score in ("pbias", "rb"):
            axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
        axes.margins(x=0.1)
        if score in ("nse", "kge") and rows[score].notna().any():
            axes.set_xlim(hide_very_low_scores(axes.get_xlim(), min(rows[score].min(), 0) * 1.5 - 1))
        axes.grid(axis="x")
    name_rows(sheet.panels[0], scenarios)
    key = [
        (period_title(period), symbol(INK, "", marker="o", mfc=INK if period == periods[-1] else "white"))
        for period in periods
    ]
    return sheet.finish(titles.values(), key)
