"""Figures of the parameters."""

import numpy as np
import pandas as pd

from suite.report.drawing.scales import name_rows
from suite.report.drawing.sheet import Key, Sheet, remarks, swatch, symbol
from suite.report.figures.comparison import draw_bars
from suite.report.parameters import SIGNIFICANT_P, objective_name, parameter_table
from suite.report.style import GREY, INK, folded
from suite.runs.reading import Run

LIGHT, BEST = "#b8c0ca", "#B2182B"
MOST_DOTTY_PLOTS = 24
DOT_PLACES = (300, 200)
"""Runs that fall on the same place of a grid this fine would print as one dot, and are drawn as one."""


def sensitivities(run: Run) -> pd.DataFrame:
    """Return whichever of the three analyses were made, for the parameters that varied, the most sensitive first."""
    table = parameter_table(run).drop(
        columns=["low", "high", "best", "on_bound", "near_low", "near_high"], errors="ignore"
    )
    return table.dropna(how="all").dropna(axis=1, how="all")


def sensitivity(run: Run) -> Sheet:
    """A panel for each analysis, and a row for each parameter."""
    table = sensitivities(run)
    analyses = {"t_stat": "Regression", "mu_star": "Morris", "total": "Sobol"}
    analyses = {column: title for column, title in analyses.items() if column in table}
    sheet = Sheet(remarks(run), 0.2 + 0.19 * len(table), len(analyses), len(analyses), share="y")
    heights = np.arange(len(table))
    for axes, column in zip(sheet.panels, analyses, strict=True):
        if column == "t_stat":
            draw_bars(axes, heights, table[column], 0.65, np.where(table["p_value"] < SIGNIFICANT_P, INK, LIGHT))
            axes.set_xlabel(f"t-statistic (dark: p < {SIGNIFICANT_P})")
        else:
            other = "sigma" if column == "mu_star" else "first_order"
            for index, shift, colour in ((column, -0.18, INK), (other, 0.18, LIGHT)):
                draw_bars(axes, heights + shift, table[index], 0.36, colour)
                if f"{index}_conf" in table:
                    ends = table[index] - table[f"{index}_conf"], table[index] + table[f"{index}_conf"]
                    axes.hlines(heights + shift, *ends, BEST, linewidth=0.6)
            axes.set_xlabel("μ* (dark) and σ" if column == "mu_star" else "Total (dark) and first-order index")
        axes.axvline(0, color=GREY, linewidth=0.6)
        axes.grid(axis="x")
    name_rows(sheet.panels[0], list(table.index))
    return sheet.finish(analyses.values())


def one_at_a_time(run: Run) -> Sheet:
    """The objective function as each parameter alone moves through its range."""
    trials, table = run.table("sensitivity_one_at_a_time"), parameter_table(run)
    table = table[table.index.isin(trials["parameter"])].head(MOST_DOTTY_PLOTS)
    sheet = _parameter_panels(run, table)
    for axes, (name, row) in zip(sheet.panels, table.iterrows(), strict=True):
        goals = trials[trials["parameter"] == name].set_index("value")["goal"]
        goals.loc[row["best"]] = run.provenance["steps"]["calibration"]["best_goal"]  # the steps may pass over the peak
        axes.plot(goals.sort_index(), "o-", color=INK, linewidth=0.9, ms=2)
    return _finish(run, sheet, table, [])


def dotty_plots(run: Run) -> Sheet:
    """Each run's objective function value against each parameter's value."""
    samples, table = run.table("samples"), parameter_table(run)
    table = table[table["high"] > table["low"]].head(MOST_DOTTY_PLOTS)
    first = samples["iteration"] == samples["iteration"].min()
    stages = {  # the most numerous lie at the bottom
        ("Optimisation", "#F0B44D"): run.table_or_empty("polish"),
        ("Later iterations", "#56B4E9"): samples[~first],
        ("First iteration", "#332288"): samples[first],
    }
    stages = {look: runs.dropna(subset="goal") for look, runs in stages.items() if len(runs)}
    # A few very poor runs would stretch the axis, and hide the differences among the others.
    low, lower, upper, high = np.quantile(
        np.concatenate([runs["goal"] for runs in stages.values()]), [0, 0.25, 0.75, 1]
    )
    spread = max(6 * (upper - lower), 3 * np.subtract(*samples["goal"][first].quantile([0.75, 0.25])))
    low, high = max(low, lower - spread), min(high, upper + spread)
    sheet, size = _parameter_panels(run, table), 1.5 if len(samples) > 400 else 3
    for axes, name in zip(sheet.panels, table.index, strict=True):
        for (_, colour), runs in stages.items():
            dots = _distinct(runs[name].to_numpy(float), runs["goal"].to_numpy(float).clip(low, high))
            axes.plot(*dots, "o", color=colour, ms=size, mew=0, rasterized=True)
    return _finish(run, sheet, table, [(title, swatch(colour)) for title, colour in reversed(stages)])


def _distinct(values: np.ndarray, goals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    across, up = (
        ((side - side.min(initial=np.inf)) / (np.ptp(side) or 1) * (places - 1)).round()
        for side, places in zip((values, goals), DOT_PLACES, strict=True)
    )
    _, kept = np.unique(across * DOT_PLACES[1] + up, return_index=True)
    return values[kept], goals[kept]


def _parameter_panels(run: Run, table: pd.DataFrame) -> Sheet:
    return Sheet(remarks(run), 1.0 if len(table) > 3 else 1.7, len(table), 4, share="y")


def _finish(run: Run, sheet: Sheet, table: pd.DataFrame, key: Key) -> Sheet:
    for axes, (name, best) in zip(sheet.panels, table["best"].items(), strict=True):
        axes.axvline(best, color=BEST, linewidth=0.9)
        axes.set_xlabel(folded(str(name), 6 / min(len(table), 4)))
    return sheet.finish(key=[*key, ("Calibrated value", symbol(BEST))], y_label=objective_name(run))
