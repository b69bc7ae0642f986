"""The undercatch figures. Each function draws one from the results, inside `figure_style`."""

from itertools import pairwise

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, Normalize

from suite.report.drawing.scales import date_axis, name_rows, name_ticks, slant_names
from suite.report.drawing.sheet import SYNTHETIC_DATA, ColourBar, Sheet, swatch, symbol
from suite.report.style import GREY, INK, folded, scenario_colours, shortened
from suite.report.undercatch.results import FEATURES, METHODS, Results
from suite.report.words import number

COLOURS = scenario_colours(["xgboost", "refit", "published"]) | {"uncorrected": GREY, "reference": INK}
LABELS = {"reference": "Reference"} | METHODS
INTENSITY_EDGES_MM = np.array([0, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, np.inf])
MOST_DOTS = 3000
_RATIO = LinearSegmentedColormap.from_list("ratio", ["#5fa5d2", "#f7f7f7", "#e0785f"])


def cumulative(results: Results) -> Sheet:
    """Each site's running total through its validation part."""
    sheet, series = Sheet(_remarks(results), 2.1, len(results.sites), 2, aspect=0.68), ["reference", *results.methods]
    widths = dict.fromkeys(series, 1.2) | {"reference": 2.6}
    for axes, (_, steps) in zip(sheet.panels, results.validation.groupby("site", sort=False), strict=True):
        totals, times = steps[series].cumsum(), steps["time"].to_numpy()
        for name in series:
            axes.step(times, totals[name].to_numpy(), where="post", color=COLOURS[name], linewidth=widths[name])
        ends = "\n".join(f"{LABELS[name]}: {number(totals[name].iloc[-1], 0)} mm" for name in series)
        axes.text(0.03, 0.97, ends, transform=axes.transAxes, va="top")
        axes.set_ylim(0)
        date_axis(axes, times[0], times[-1], most=5)
    key = [(LABELS[name], symbol(COLOURS[name], linewidth=widths[name])) for name in series]
    return sheet.finish(results.sites, key, y_label="Total (mm)", right=0.3)


def scatter(results: Results) -> Sheet:
    """Each method against the reference, step by step."""
    count = len(results.methods)
    sheet = Sheet(_remarks(results), 2.2, len(results.sites) * count, count, aspect=1)
    panels, titles = iter(sheet.panels), []
    for site, steps in results.validation.groupby("site", sort=False):
        top = 1.04 * steps[["reference", *results.methods]].to_numpy().max()
        for method, axes in zip(results.methods, panels, strict=False):
            axes.plot([0, top], [0, top], color=INK, linewidth=0.6)
            axes.plot(steps["reference"], steps[method], ".", color=COLOURS[method], ms=3, alpha=0.4, rasterized=True)
            axes.set(xlim=(0, top), ylim=(0, top))
            titles.append(f"{METHODS[method]}, {site}" if len(results.sites) > 1 else METHODS[method])
    return sheet.finish(titles, (), "Reference (mm)", "Gauge (mm)", right=0.1)


def intensity(results: Results) -> Sheet:
    """How much precipitation each series has in each class of step amounts."""
    series = ["reference", *results.methods]
    amounts = results.validation[series]
    edges = INTENSITY_EDGES_MM[: INTENSITY_EDGES_MM.searchsorted(amounts.to_numpy().max(), "right") + 1]
    classes = [f"{low:g}–\n{high:g}".replace("–\ninf", "+") for low, high in pairwise(edges)]
    sheet = Sheet(_remarks(results), 1.9, len(results.sites), 2, aspect=0.6)
    for axes, (_, steps) in zip(sheet.panels, amounts.groupby(results.validation["site"], sort=False), strict=True):
        for order, name in enumerate(series):
            totals = np.histogram(steps[name], edges, weights=steps[name])[0]
            places = np.arange(len(classes)) + 0.8 * ((order + 0.5) / len(series) - 0.5)
            axes.bar(places, totals, 0.8 / len(series), color=COLOURS[name])
        name_ticks(axes.xaxis, classes)
    key = [(LABELS[name], swatch(COLOURS[name])) for name in series]
    return sheet.finish(results.sites, key, f"Amount in {results.summary['step']} (mm)", "Total (mm)")


def features(results: Results) -> Sheet:
    """The cross-validated error as the selection adds one feature after another."""
    added = results.selection.dropna(subset="order").sort_values("order")
    height = 0.3 + 0.25 * len(added)
    sheet = Sheet(_remarks(results), height, aspect=height / 2.2)
    [axes] = sheet.panels
    axes.plot(added["rmse"].to_numpy(), range(len(added)), "o-", color=COLOURS["xgboost"], linewidth=1)
    name_rows(axes, [f"{count}: {FEATURES.get(name, name)}" for count, name in enumerate(added["feature"], 1)])
    axes.locator_params("x", nbins=4)
    axes.grid(axis="x")
    return sheet.finish(x_label="Cross-validated RMSE (mm)")


def shap(results: Results) -> Sheet:
    """One dot for each step and feature: what the feature added to the corrected amount, coloured by its value."""
    by_feature = results.shap.groupby("feature")
    sizes = results.shap["contribution_mm"].abs().groupby(results.shap["feature"]).mean().sort_values(ascending=False)
    sheet, jitter = Sheet(_remarks(results), 0.2 + 0.5 * len(sizes), share="y"), np.random.default_rng(0)
    [axes] = sheet.panels
    for height, name in enumerate(sizes.index):
        steps = by_feature.get_group(name)
        steps = steps.sample(min(len(steps), MOST_DOTS), random_state=0)
        heights, ranks = height + jitter.uniform(-0.3, 0.3, len(steps)), 100 * steps["value"].rank(pct=True)
        dots = axes.scatter(steps["contribution_mm"], heights, 5, ranks, vmin=0, vmax=100, lw=0, rasterized=True)
    axes.axvline(0, color=GREY, linewidth=0.6)
    name_ticks(
        axes.yaxis, [f"{shortened(FEATURES.get(str(name), str(name)), 24)}\n{mm:.3f} mm" for name, mm in sizes.items()]
    )
    axes.set_ylim(len(sizes) - 0.5, -0.5)
    bars = [ColourBar(dots, "The feature's value (percentile)")]
    return sheet.finish(x_label="Contribution to the corrected amount (mm)", bars=bars)


def transfer(results: Results) -> Sheet:
    """RMSE and bias of every model at every site, under those of the gauge itself."""
    sources, sites = list(results.scores["trained_on"].unique()), results.sites
    scores = results.scores.set_index(["method", "trained_on", "site"])
    fixed = [(method, sources[0]) for method in results.methods if method in ("uncorrected", "published")]
    labels = [METHODS[method] for method, _ in fixed] + [f"Trained on {source}" for source in sources]
    columns = 2 if len(sites) <= 4 else 1
    sheet = Sheet(_remarks(results), 0.34 * len(labels), 2, columns, share="y")
    for axes, method in zip(sheet.panels, ("refit", "xgboost"), strict=True):
        rows = [*fixed, *((method, source) for source in sources)]
        rmse, bias = (
            pd.DataFrame([[scores.at[(*row, site), score] for site in sites] for row in rows]).to_numpy()
            for score in ("rmse", "rb")
        )
        shares = rmse / np.maximum(rmse[0], 1e-9)
        cells = axes.imshow(shares, _RATIO, Normalize(0, 2), aspect="auto", interpolation="none")
        for (row, column), value in np.ndenumerate(rmse):
            text = f"{number(value, 3)} mm\n{number(bias[row, column], 1)}%"
            axes.text(column, row, text, ha="center", va="center", fontsize=min(8, 80 / len(sites)))
        if len(sites) > 8:
            slant_names(axes, [shortened(site, 24) for site in sites])
        else:
            name_ticks(axes.xaxis, [folded(site, 5.4 / columns / len(sites)) for site in sites])
    name_rows(sheet.panels[0], labels)
    bars = [ColourBar(cells, "RMSE over that of the uncorrected gauge")]
    return sheet.finish([METHODS["refit"], METHODS["xgboost"]], x_label="Scored at", bars=bars)


def _remarks(results: Results) -> list[str]:
    return [SYNTHETIC_DATA] if results.synthetic else []
