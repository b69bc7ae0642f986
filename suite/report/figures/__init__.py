"""Which figures a run has. Each is a function of the run, to be called inside `figure_style`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pandas as pd

from suite.report.drawing.sheet import Sheet
from suite.report.figures import calibration, comparison, flow, maps, precipitation, seasons
from suite.report.ranking import featured, rain_period, rain_ranking, ranking, repeats
from suite.report.series import all_reaches, drawn_reaches, scored_flows
from suite.report.tables import flow as flow_tables
from suite.report.tables import precipitation as rain_tables
from suite.runs.reading import Run

Drawing = Callable[[], Sheet]
Chosen = Sequence[str] | None
Figures = Iterator[tuple[str, Drawing]]

PARTS = ("flow", "calibration", "precipitation")


def figures_of(
    run: Run, scenarios: Chosen = None, parts: Sequence[str] = PARTS, every_reach: bool = False
) -> dict[str, Drawing]:
    """Return the report's figures by file name: those that the run has results for.

    Args:
        scenarios: Those to show. By default a figure with a row for each has all, and any other the best few.
        every_reach: Whether to add the figures that the report leaves out at the other reaches.
    """
    reaches = (all_reaches(run) if every_reach else drawn_reaches(run)) if run.has_scored_flows else []
    figures = {
        "flow": _of_flow(run, scenarios, reaches, every_reach),
        "calibration": _of_calibration(run, reaches),
        "precipitation": _of_precipitation(run, scenarios),
    }
    return {name: drawing for part in parts for name, drawing in figures[part]}


def _of_flow(run: Run, chosen: Chosen, reaches: list[int], every_reach: bool) -> Figures:
    if run.geometry:
        yield "study-area", partial(maps.study_area, run)
    if "flows" not in run.table_names:
        return
    ranked = ranking(run)
    rows, shown = _rows(run.scenarios, chosen), _panels(run.scenarios, chosen, ranked)
    if run.has_scored_flows:
        yield "runoff", partial(comparison.runoff_skill, run, rows)
        scores = repeats(run)
        if scores.shape[1] > 1:
            yield "matrix", partial(comparison.matrix, run, _rows(list(scores.index), chosen))
        if len(run.gauges) > len(drawn_reaches(run)) and len(ranked):
            yield "reaches", partial(comparison.reaches, run, shown)
    for reach in reaches:
        for kind, draw in _of_reach(run, reach, in_full=every_reach or reach == run.main_reach):
            yield f"{kind}-reach-{reach}", partial(draw, run, shown, reach)
    if "et" in run.table_or_empty("water_balance"):
        yield "water-balance", partial(comparison.water_balance, run, rows)
    stored = set(flow_tables.subbasin_balance(run).get("scenario", ())) if "subbasins" in run.geometry else set()
    # The others are mapped as differences from the first.
    if mapped := [name for name in dict.fromkeys(chosen or [run.reference, *shown]) if name in stored]:
        yield "subbasin-et", partial(maps.subbasins, run, mapped, "et")
        yield "subbasin-yield", partial(maps.subbasins, run, mapped, "water_yield")


def _of_reach(run: Run, reach: int, in_full: bool) -> Iterator[tuple[str, Callable[[Run, list[str], int], Sheet]]]:
    yield "hydrographs", flow.hydrographs
    if not scored_flows(run, reach):
        return
    yield "duration", flow.duration_curves
    yield "floods", flow.largest_floods
    if run.table_or_empty("prediction", reach=reach).get("n", pd.Series()).any():
        yield "prediction", flow.prediction_intervals
    if in_full:
        yield "scatter", flow.scatter
        yield "regime", seasons.regime
        if run.step(reach) == "daily":
            yield "monthly", seasons.monthly_hydrograph
        if reach in set(flow_tables.by_year(run).get("reach", ())):
            yield "years", seasons.scores_by_year


def _of_calibration(run: Run, reaches: list[int]) -> Figures:
    """These must not depend on the other scenarios, since a run keeps them as long as its calibration."""
    if "band" in run.table_names:
        for reach in reaches:
            yield f"band-reach-{reach}", partial(flow.uncertainty_band, run, reach)
    if calibration.sensitivities(run).size:
        yield "sensitivity", partial(calibration.sensitivity, run)
    if "samples" in run.table_names:
        yield "dotty", partial(calibration.dotty_plots, run)
    if "sensitivity_one_at_a_time" in run.table_names:
        yield "one-at-a-time", partial(calibration.one_at_a_time, run)


def _of_precipitation(run: Run, chosen: Chosen) -> Figures:
    """These must not depend on the flow, since a run keeps them as long as its gridded scenarios."""
    ranked = rain_ranking(run)
    scored = list(ranked.sort_index().get("scenario", ()))
    if rows := _rows(scored, chosen):
        shown = _panels(scored, chosen, ranked)
        yield "precipitation", partial(comparison.precipitation_skill, run, rows)
        yield "taylor", partial(precipitation.taylor_diagram, run, rows)
        yield "density", partial(precipitation.density_scatter, run, shown)
        yield "rain-daily", partial(seasons.daily_rain, run, shown)
        if rain_period(run) in set(rain_tables.monthly(run).get("period", ())):
            yield "rain-monthly", partial(seasons.monthly_rain, run, shown)
        if len(run.table_or_empty("precipitation_scales")):
            best = shown[0] if chosen else ranked["scenario"].iloc[0]
            yield "stations", partial(precipitation.station_boxes, run, rows)
            yield "station-scores", partial(precipitation.named_stations, run, shown)
            yield "station-maps", partial(maps.station_errors, run, shown)
            yield "score-maps", partial(maps.station_scores, run, best)
            yield "classes", partial(precipitation.by_class, run, shown)
            yield "time-scales", partial(precipitation.by_time_scale, run, shown)
    if shown := _panels(run.field_names, chosen, ranked):
        yield "rain-maps", partial(maps.mean_rain, run, shown)
    if aligned := _rows(list(dict.fromkeys(run.table_or_empty("alignment").get("scenario", ()))), chosen):
        yield "alignment", partial(precipitation.alignment, run, aligned)


def _rows(among: list[str], chosen: Chosen) -> list[str]:
    return [name for name in (among if chosen is None else chosen) if name in among]


def _panels(among: list[str], chosen: Chosen, ranked: pd.DataFrame) -> list[str]:
    return featured(among, ranked) if chosen is None else _rows(among, chosen)
