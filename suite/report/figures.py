"""The figures. Each function draws one from a run folder, inside `figure_style`."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from suite.report.answer import number
from suite.report.run import Run
from suite.report.style import GREY, INK, PALE, WIDTH_INCHES, scenario_colours

FLOW_LABEL = "Flow, m³/s"
SIGNIFICANT_P = 0.05
FLOOD_DAYS = (pd.Timedelta(days=15), pd.Timedelta(days=25))
"""How much to show before and after a peak."""
CLOSE_UP = pd.Timedelta(days=90)


def figures_of(run: Run) -> dict[str, Callable[[], Figure]]:
    """Return the figures that a run has results for, by file name."""
    figures: dict[str, Callable[[], Figure]] = {}
    if len(run.table("tables/precipitation")):
        figures["precipitation"] = partial(precipitation_skill, run)
    if len(run.flows):
        figures |= {"runoff": partial(runoff_skill, run), "sensitivity": partial(sensitivity, run)}
        for gauge in run.gauges:
            for name, draw in (("hydrographs", hydrographs), ("floods", largest_floods), ("band", uncertainty_band)):
                figures[f"{name}-reach-{gauge['reach']}"] = partial(draw, run, gauge["reach"])
    return figures


def runoff_skill(run: Run) -> Figure:
    """Each scenario's flow scores at the main reach, with their 95% intervals."""
    scores = run.table("tables/runoff")
    titles = {"nse": "NSE", "kge": "KGE", "pbias": "PBIAS, % (positive: too little flow)"}
    return _score_panels(run, scores[scores["reach"] == run.main_reach], titles)


def precipitation_skill(run: Run) -> Figure:
    """Each scenario's scores at held-out stations."""
    titles = {"cc": "Correlation", "rmse": "RMSE, mm", "rb": "Bias, %", "csi": "Wet-day CSI"}
    return _score_panels(run, run.table("tables/precipitation"), titles)


def hydrographs(run: Run, reach: int) -> Figure:
    """Observed and simulated flow under each scenario, with that scenario's rain above."""
    flows = run.flows[(run.flows["reach"] == reach) & (run.flows["period"] != "warm-up")]
    scores = run.table("tables/runoff").query("reach == @reach").set_index(["scenario", "period"])["nse"]
    figure, panels = _figure(run, 0.5 + 1.85 * len(run.scenarios), len(run.scenarios), sharex=True, sharey=True)
    for axes, (name, colour) in zip(panels, scenario_colours(run.scenarios).items(), strict=True):
        own = flows[flows["scenario"] == name]
        [observed] = axes.plot(own["observed"], color=INK, linewidth=0.6)
        axes.plot(own["simulated"], color=colour, linewidth=0.8, alpha=0.9)
        axes.set(ylabel=FLOW_LABEL, xlim=own.index[[0, -1]])
        axes.set_ylim(0, 1.4 * flows[["observed", "simulated"]].max(axis=None))
        axes.set_title(name)
        skill = ", ".join(f"{period} {number(scores[name, period])}" for period in run.periods)
        axes.set_title(f"NSE: {skill}", loc="right", fontweight="normal", fontsize=9)
        rain = axes.twinx()
        rain.plot(*_spikes(own["basin_rain"]), color=GREY, linewidth=0.5, alpha=0.7)
        wettest = max(flows["basin_rain"].max(), 1)
        rain.set(ylim=(3.3 * wettest, 0), yticks=[0, float(f"{0.9 * wettest:.1g}")])
        rain.set_ylabel("Rain, mm", loc="top", color=GREY)
        rain.tick_params(labelcolor=GREY)
        key: dict[str, Artist] = {"Observed": observed}
        if "validation" in run.periods:
            key["Validation period"] = axes.axvspan(*run.periods["validation"], color=PALE, alpha=0.55, linewidth=0)
    figure.legend(key.values(), key.keys(), loc="outside upper right", ncols=2)
    return figure


def largest_floods(run: Run, reach: int) -> Figure:
    """All scenarios together, around each period's highest observed flow."""
    flows = run.flows[run.flows["reach"] == reach]
    observed = flows.loc[flows["scenario"] == run.scenarios[0], "observed"]
    periods = {name: days for name, days in run.periods.items() if observed[slice(*days)].count()}
    figure, panels = _figure(run, 3.2 + 0.2 * (len(run.scenarios) // 6), 1, len(periods))
    for axes, (period, days) in zip(panels, periods.items(), strict=True):
        peak = observed[slice(*days)].idxmax()
        window = slice(peak - FLOOD_DAYS[0], peak + FLOOD_DAYS[1])
        lines = axes.plot(observed[window], "o-", color=INK, linewidth=1, markersize=2.5, zorder=3)
        # Earlier lines are wider, so that one shows beneath another that matches it.
        widths = np.linspace(1.1, 3, len(run.scenarios) + 1)[:0:-1] - 0.4
        for (name, colour), width in zip(scenario_colours(run.scenarios).items(), widths, strict=True):
            lines += axes.plot(flows.loc[flows["scenario"] == name, "simulated"][window], color=colour, linewidth=width)
        axes.set(title=f"{period.capitalize()}: the flood of {peak:%Y-%m-%d}", ylabel=FLOW_LABEL, ylim=(0, None))
        axes.margins(x=0)
        axes.grid(axis="y")
    figure.legend(lines, ["Measured flow", *run.scenarios], loc="outside upper right", ncols=min(len(lines), 6))
    return figure


def uncertainty_band(run: Run, reach: int) -> Figure:
    """The 95PPU in each period and in close-up, on a square-root scale that shows low flows beside floods."""
    forcing = run.study["calibration"]["forcing"]
    colour = scenario_colours(run.scenarios)[forcing]
    band = run.table("calibration/band").query("reach == @reach")
    band["observed"] = run.flows.query("reach == @reach and scenario == @forcing")["observed"]
    factors = run.table("tables/uncertainty").query("reach == @reach").set_index("period")
    windows = {period: band[first:last] for period, (first, last) in run.periods.items()}
    highest = max(days[["upper", "best", "observed"]].max(axis=None) for days in windows.values())
    latest = factors.index[factors["n"] > 0][-1]
    peak = windows[latest]["observed"].idxmax()
    windows[f"Close-up: the largest {latest} flood"] = windows[latest][peak - CLOSE_UP : peak + CLOSE_UP]
    figure, panels = _figure(run, 0.4 + 2.5 * len(windows), len(windows))
    for axes, (title, days) in zip(panels, windows.items(), strict=True):
        width = 0.6 if len(days) > 400 else 1.0
        key = {
            "95PPU": axes.fill_between(days.index, days["lower"], days["upper"], color=colour, alpha=0.3, linewidth=0),
            f"Best run, on {forcing}": axes.plot(days["best"], color=colour, linewidth=width)[0],
            "Observed": axes.plot(days["observed"], color=INK, linewidth=width)[0],
        }
        _root_scale(axes, highest)
        axes.set(title=title.capitalize(), ylabel=f"{FLOW_LABEL} (square-root scale)")
        axes.margins(x=0)
        if title in factors.index:
            p_factor, r_factor = (number(factors.loc[title, name]) for name in ("p_factor", "r_factor"))
            axes.set_title(f"p-factor {p_factor}, r-factor {r_factor}", loc="right", fontweight="normal", fontsize=9)
    figure.legend(key.values(), key.keys(), loc="outside upper right", ncols=3)
    return figure


def sensitivity(run: Run) -> Figure:
    """The t-statistic of each parameter, the most sensitive on top."""
    table = run.table("tables/sensitivity")
    figure, [axes] = _figure(run, 0.9 + 0.23 * len(table))
    axes.barh(table.index, table["t_stat"], 0.65, color=np.where(table["p_value"] < SIGNIFICANT_P, INK, "#b8c0ca"))
    axes.set_yticks(table.index, table["parameter"])
    axes.set(xlabel=f"t-statistic (dark where p < {SIGNIFICANT_P})", ylim=(len(table) - 0.4, -0.6))
    axes.axvline(0, color=GREY, linewidth=0.6)
    axes.grid(axis="x")
    return figure


def _figure(
    run: Run, height_inches: float, rows: int = 1, columns: int = 1, **shared: bool
) -> tuple[Figure, list[Axes]]:
    """Start a figure. One of synthetic data says so itself, because figures travel without their page."""
    figure = Figure((WIDTH_INCHES, height_inches))
    if run.study["synthetic"]:
        figure.supxlabel("Synthetic data", x=0.995, ha="right", color="#9a3412", fontweight="bold", fontsize=9)
    return figure, list(np.ravel(figure.subplots(rows, columns, **shared)))  # type: ignore[call-overload]


def _score_panels(run: Run, scores: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """Draw a panel for each score, a row for each scenario, and a dot for each period."""
    names, periods = list(scores["scenario"].unique()), list(scores["period"].unique())
    colours = scenario_colours(run.scenarios)
    figure, panels = _figure(run, 1.0 + 0.42 * len(names), 1, len(titles), sharey=True)
    for axes, (score, title) in zip(panels, titles.items(), strict=True):
        for _, row in scores.iterrows():
            colour, order = colours[row["scenario"]], periods.index(row["period"])
            height = names.index(row["scenario"]) + 0.3 * (order - (len(periods) - 1) / 2)
            if f"{score}_low" in row:
                axes.plot([row[f"{score}_low"], row[f"{score}_high"]], [height] * 2, color=colour, linewidth=1.4)
            face = "white" if row["period"] in ("calibration", "all") else colour
            axes.plot(row[score], height, "o", color=colour, markerfacecolor=face, markeredgewidth=1.4)
        if score in ("pbias", "rb"):
            axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
        axes.set_title(title)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
        axes.margins(x=0.1)
        axes.grid(axis="x")
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    if len(periods) > 1:
        dots = [Line2D([], [], marker="o", linestyle="", color=INK, markerfacecolor=face) for face in ("white", INK)]
        figure.legend(
            dots, [period.capitalize().replace("-", " ") for period in periods], loc="outside upper right", ncols=2
        )
    return figure


def _spikes(rain: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Return one broken line with a stroke for each wet day, which is far lighter than thousands of bars."""
    wet = rain[rain >= 1]
    return np.repeat(wet.index.to_numpy(), 3), np.outer(wet, [0, 1, np.nan]).ravel()


def _root_scale(axes: Axes, highest: float) -> None:
    axes.set_yscale("function", functions=(lambda flow: np.sqrt(np.maximum(flow, 0)), np.square))
    round_flows = np.outer(10.0 ** np.arange(-6, 7), (1, 2, 5)).ravel()
    axes.set(yticks=[0, *round_flows[round_flows <= 1.05 * highest][-6:]], ylim=(0, 1.05 * highest))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda flow, _: f"{flow:g}"))
    axes.grid(axis="y")
