"""Figures of the flow at one reach, day by day."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from suite.report.drawing.scales import date_axis, log_axis, root_axis, round_ticks
from suite.report.drawing.sheet import Key, Sheet, panel_columns, remarks, swatch, symbol
from suite.report.series import Scored, observed_and_simulated, scored_flows, series
from suite.report.style import GREY, INK, scenario_colours, shortened
from suite.report.words import digits, number, period_title
from suite.runs.reading import Run

FLOW_LABELS = {"daily": "Flow (m³/s)", "monthly": "Monthly flow (m³/s)"}
ROOT = ",\nsquare-root scale"
OBSERVED = "Observed flow"
VALIDATION = "#eef1f5"
FLOODS_A_PERIOD = 3
FLOOD_STEPS = {"daily": (7, 12), "monthly": (4, 5)}
"""How many days or months to show before and after a peak."""
CLOSE_UP = pd.Timedelta(days=90)
RAIN_SHARE = 0.24
"""How far the wettest day hangs down into its panel."""


def hydrographs(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """Observed and simulated flow under each scenario, with that scenario's precipitation above."""
    observed, simulated = observed_and_simulated(run, reach)
    rain, colours = series(run, reach)["basin_rain"].sel(scenario=scenarios), scenario_colours(run.scenarios)
    scores = run.table_or_empty("runoff", reach=reach).set_index(["scenario", "period"])["nse"]
    sheet, wettest = _stack(run, scenarios), max(float(rain.max()), 1)
    for axes, name in zip(sheet.panels, scenarios, strict=True):
        _draw_observed(axes, observed, 0.5)
        axes.plot(simulated.index.to_numpy(), simulated[name].to_numpy(), c=colours[name], linewidth=0.6, alpha=0.9)
        _draw_rain(axes, rain.sel(scenario=name).to_series(), wettest)
        _add_note(axes, "NSE: " + ", ".join(f"{period} {number(score)}" for period, score in scores[name].items()))
        shade = shade_validation(run, axes)
    root_axis(sheet.panels[0], np.nanmax([observed.max(), simulated[scenarios].max(axis=None)]) or 1, headroom=1.6)
    date_axis(sheet.panels[0], *observed.index[[0, -1]])
    key = [(OBSERVED, symbol(INK)), ("Simulated flow is in colour", None), ("Precipitation", swatch(GREY, 0.8)), *shade]
    return sheet.finish(_simulated_with(scenarios), key, y_label=FLOW_LABELS[run.step(reach)] + ROOT, right=0.55)


def prediction_intervals(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """Each scenario's 95% prediction interval in the period that judges it."""
    period, colours = list(scored_flows(run, reach))[-1], scenario_colours(run.scenarios)
    flows = series(run, reach).sel(time=slice(*run.periods[period]), scenario=scenarios)
    scores = run.table_or_empty("prediction", reach=reach, period=period).set_index("scenario").dropna()
    sheet, days, observed = _stack(run, scenarios), flows["time"].to_numpy(), flows["observed"].to_series()
    for axes, name in zip(sheet.panels, scenarios, strict=True):
        own = flows.sel(scenario=name)
        _draw_band(axes, days, own["interval_lower"].to_numpy(), own["interval_upper"].to_numpy(), colours[name])
        axes.plot(days, own["simulated"].to_numpy(), color=colours[name], linewidth=0.6)
        _draw_observed(axes, observed, 0.5)
        if name in scores.index:
            coverage, score = scores.loc[name, ["coverage", "interval_score"]]
            _add_note(axes, f"Coverage {coverage:.0%} in {period}, interval score {digits(score)} m³/s")
    root_axis(sheet.panels[0], np.nanmax([observed.max(), flows["interval_upper"].max()]) or 1)
    date_axis(sheet.panels[0], *days[[0, -1]])
    key = [
        (OBSERVED, symbol(INK)),
        ("Simulated flow is in colour", None),
        ("95% prediction interval", swatch(GREY, 0.3)),
    ]
    return sheet.finish(_simulated_with(scenarios), key, y_label=FLOW_LABELS[run.step(reach)] + ROOT)


def uncertainty_band(run: Run, reach: int) -> Sheet:
    """The 95PPU band in each period and in close-up."""
    colour = scenario_colours(run.scenarios)[run.reference]
    band = series(run, reach)[["observed", "lower", "upper", "best"]].to_pandas()
    factors = run.table_or_empty("uncertainty", reach=reach).set_index("period")
    windows = {period: band[first:last] for period, (first, last) in run.periods.items()}
    highest = np.nanmax([0, *(days.max(axis=None) for days in windows.values())]) or 1
    gauged = [period for period, days in windows.items() if days["observed"].count()]
    if gauged and run.step(reach) == "daily":
        peak = windows[gauged[-1]]["observed"].idxmax()
        windows[f"around the largest {gauged[-1]} flood"] = windows[gauged[-1]][peak - CLOSE_UP : peak + CLOSE_UP]
    sheet = Sheet(remarks(run, [run.reference]), 1.35, len(windows), share="y")
    for axes, (title, days) in zip(sheet.panels, windows.items(), strict=True):
        width, dates = 0.5 if len(days) > 400 else 0.9, days.index.to_numpy()
        _draw_band(axes, dates, days["lower"].to_numpy(), days["upper"].to_numpy(), colour)
        axes.plot(dates, days["best"].to_numpy(), color=colour, linewidth=width)
        _draw_observed(axes, days["observed"], width)
        date_axis(axes, *dates[[0, -1]])
        if title in factors.index:
            p_factor, r_factor = (number(factors.loc[title, name]) for name in ("p_factor", "r_factor"))
            _add_note(axes, f"p-factor {p_factor}, r-factor {r_factor}")
    root_axis(sheet.panels[0], highest)
    key = [(OBSERVED, symbol(INK)), (_simulated_with([run.reference])[0], symbol(colour))]
    key.append(("95PPU band", swatch(colour, 0.3)))
    return sheet.finish(
        [title.capitalize() for title in windows], key, y_label=FLOW_LABELS[run.step(reach)] + ROOT, right=0.25
    )


def duration_curves(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """How often each flow is exceeded in each period, on the observed days only."""
    periods = scored_flows(run, reach)
    sheet = Sheet(remarks(run, scenarios), 2.2, len(periods), 2, share="y", aspect=0.68)
    for axes, (observed, simulated) in zip(sheet.panels, periods.values(), strict=True):
        percent = 100 * np.arange(len(observed), 0, -1) / (len(observed) + 1)  # Weibull's plotting position
        axes.plot(percent, np.sort(observed), "--", color=INK, linewidth=1.2, zorder=3)
        draw_scenarios(run, axes, scenarios, percent, pd.DataFrame(np.sort(simulated, 0), columns=simulated.columns))
        axes.set_xlim(0, 100)
        axes.grid()
    if limits := _log_limits(periods.values(), scenarios):
        log_axis(sheet.panels[0], "y", *limits)
    key = scenario_key(run, scenarios, symbol(INK, "--"))
    return sheet.finish(map(period_title, periods), key, "Time equalled or exceeded (%)", FLOW_LABELS[run.step(reach)])


def scatter(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """Simulated against observed flow in the period that judges it."""
    period, flows = list(scored_flows(run, reach).items())[-1]
    scores = run.table_or_empty("runoff", reach=reach, period=period).set_index("scenario")
    sheet = Sheet(remarks(run, scenarios), 2.3, len(scenarios), panel_columns(len(scenarios)), share="xy", aspect=1)
    low, high = _log_limits([flows], scenarios) or (0.1, 10)
    colours, is_dense = scenario_colours(run.scenarios), len(flows.observed) > 300
    for axes, name in zip(sheet.panels, scenarios, strict=True):
        if name in flows.simulated:
            points = np.maximum([flows.observed, flows.simulated[name]], 1.1 * low)
            look: dict[str, Any] = {"ms": 2, "alpha": 0.5, "rasterized": True} if is_dense else {"ms": 3.5}
            axes.plot(*points, "o", color=colours[name], mew=0, **look)
            nse, r2, pbias = scores.loc[name, ["nse", "r2", "pbias"]]
            text = f"NSE {number(nse)}\nR² {number(r2)}\nPBIAS {number(pbias, 1)}%"
            axes.text(0.04, 0.97, text, transform=axes.transAxes, va="top")
        axes.plot([low, high], [low, high], color=INK, linewidth=0.6)
    for which in "xy":
        log_axis(sheet.panels[0], which, low, high, most=5)
    return sheet.finish(_simulated_with(scenarios), (), "Observed flow (m³/s)", "Simulated flow (m³/s)")


def largest_floods(run: Run, scenarios: list[str], reach: int) -> Sheet:
    """All scenarios together, around each period's highest observed flows."""
    (observed, simulated), step = observed_and_simulated(run, reach), run.step(reach)
    before, after = FLOOD_STEPS[step]
    peaks = [
        (period, peak)
        for period in scored_flows(run, reach)
        for peak in flood_peaks(run, reach, period, observed[slice(*run.periods[period])])
    ]
    sheet = Sheet(remarks(run, scenarios), 1.35, len(peaks), FLOODS_A_PERIOD, share="xy")
    for axes, (_, peak) in zip(sheet.panels, peaks, strict=True):
        at = int(observed.index.searchsorted(peak))
        window = slice(max(at - before, 0), at + after + 1)
        steps = np.arange(len(observed.iloc[window])) - min(at, before)
        axes.plot(steps, observed.iloc[window].to_numpy(), "o-", color=INK, linewidth=0.9, ms=2.2, zorder=3)
        draw_scenarios(run, axes, scenarios, steps, simulated.iloc[window])
        axes.grid(axis="y")
    sheet.panels[0].set(ylim=(0, None), xlim=(-before, after))
    sheet.panels[0].xaxis.set_major_locator(round_ticks(5, integer=True))
    titles = [f"{peak:{'%Y-%m-%d' if step == 'daily' else '%Y-%m'}}, {period}" for period, peak in peaks]
    x_label = f"{'Days' if step == 'daily' else 'Months'} from the observed peak"
    return sheet.finish(
        titles, scenario_key(run, scenarios, symbol(INK, marker="o", ms=2.2)), x_label, FLOW_LABELS[step]
    )


def flood_peaks(run: Run, reach: int, period: str, observed: pd.Series) -> list[pd.Timestamp]:
    """Return the peaks of the floods that the comparison scored, or else the highest that lie well apart."""
    floods = run.table_or_empty("floods", reach=reach, period=period, scenario=run.scenarios[0])
    if len(floods) and run.step(reach) == "daily":
        return list(pd.to_datetime(floods.nlargest(FLOODS_A_PERIOD, "observed_peak")["peak_date"]))
    peaks, apart, left = list[pd.Timestamp](), max(FLOOD_STEPS[run.step(reach)]), observed.copy()
    while len(peaks) < FLOODS_A_PERIOD and left.count():
        at = int(left.argmax())
        peaks.append(left.index[at])
        left.iloc[max(at - apart, 0) : at + apart + 1] = np.nan
    return peaks


def draw_scenarios(run: Run, axes: Axes, scenarios: list[str], x: Any, values: pd.DataFrame) -> None:
    """Draw each scenario's column. Earlier lines are wider, so that one shows beneath another that matches it."""
    colours = scenario_colours(run.scenarios)
    for name, width in zip(scenarios, np.linspace(0.5, 1.9, len(scenarios) + 1)[:0:-1], strict=True):
        if name in values:
            axes.plot(x, values[name].to_numpy(), color=colours[name], linewidth=width)


def scenario_key(run: Run, scenarios: list[str], observed: Line2D) -> Key:
    """Tell the observed flow from the simulated, since a scenario of gauges is often named ``OBS``."""
    colours = scenario_colours(run.scenarios)
    return [(OBSERVED, observed), ("Simulated with:", None), *((name, symbol(colours[name])) for name in scenarios)]


def shade_validation(run: Run, axes: Axes) -> Key:
    """Shade the validation period on an axis of dates, and return its entry for the legend."""
    if "validation" not in run.periods:
        return []
    axes.axvspan(*run.periods["validation"], color=VALIDATION, linewidth=0, zorder=0)
    return [("Validation period", swatch(VALIDATION))]


def _stack(run: Run, scenarios: list[str]) -> Sheet:
    return Sheet(remarks(run, scenarios), float(np.clip(5 / len(scenarios), 0.95, 2.2)), len(scenarios), share="xy")


def _simulated_with(scenarios: Sequence[str]) -> list[str]:
    return [f"Simulated with {shortened(name, 30)}" for name in scenarios]


def _add_note(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="right", fontweight="normal")


def _log_limits(periods: Collection[Scored], scenarios: list[str]) -> tuple[float, float] | None:
    """Return the ends of a logarithmic axis, if any flow was observed. A model's near-zero flows do not stretch it."""
    gauged = np.concatenate([observed for observed, _ in periods])
    if not (gauged > 0).any():
        return None
    flows = np.concatenate([gauged, *(simulated.filter(scenarios).to_numpy().ravel() for _, simulated in periods)])
    return max(flows.min(), gauged[gauged > 0].min() / 5) / 1.5, 1.5 * flows.max()


def _draw_band(axes: Axes, days: np.ndarray, lower: np.ndarray, upper: np.ndarray, colour: str) -> None:
    # Unlike a line, an area is never simplified.
    axes.fill_between(days, lower, upper, color=colour, alpha=0.3, linewidth=0, rasterized=len(days) > 4000)
    axes.grid(axis="y")


def _draw_observed(axes: Axes, flow: pd.Series, width: float) -> None:
    """An observation between two gaps makes no line, and so gets a dot."""
    known = np.pad(flow.notna().to_numpy(), 1)
    alone = known[1:-1] & ~known[:-2] & ~known[2:]
    dots: dict[str, Any] = {"marker": "o", "markersize": 1.5, "markevery": alone} if alone.any() else {}
    axes.plot(flow.index.to_numpy(), flow.to_numpy(), color=INK, linewidth=width, **dots)


def _draw_rain(axes: Axes, rain: pd.Series, wettest: float) -> None:
    """Hang a stroke for each wet day from the top of a panel, with a scale on the right.

    One path is far lighter than thousands of bars. Of days that would print on top of each other, the wettest is drawn.
    """
    starts = np.unique(np.linspace(0, len(rain), 1200, endpoint=False).astype(int))
    depths = np.maximum.reduceat(rain.fillna(0).to_numpy(), starts)
    days, depths = date2num(rain.index.to_numpy()[starts][depths >= 1]), depths[depths >= 1]
    ends = np.column_stack([days, np.ones(len(days)), days, 1 - RAIN_SHARE * depths / wettest]).reshape(-1, 2)
    strokes = Path(ends, np.tile([Path.MOVETO, Path.LINETO], len(days)))
    width = float(np.clip(350 / len(rain), 0.4, 6))
    axes.add_artist(PathPatch(strokes, fill=False, color=GREY, linewidth=width, transform=axes.get_xaxis_transform()))
    mark = float(f"{0.8 * wettest:.1g}")
    depth = 1 - RAIN_SHARE * mark / wettest
    bracket = Path([(1.002, 1), (1.007, 1), (1.007, depth), (1.002, depth)])
    axes.add_artist(PathPatch(bracket, fill=False, color=GREY, linewidth=0.6, transform=axes.transAxes, clip_on=False))
    axes.text(1.012, (1 + depth) / 2, f"{mark:g} mm", transform=axes.transAxes, va="center", color=GREY)
