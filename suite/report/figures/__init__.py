"""Which figures a run has. Each is a function of the run, to be called inside `figure_style`."""

from collections.abc import Callable, Sequence
from functools import partial

from matplotlib.figure import Figure

from suite.report.figures import calibration, comparison, flow, maps, precipitation
from suite.report.ranking import featured, rain_ranking, repeats
from suite.report.run import Run
from suite.report.series import series

Drawing = Callable[[], Figure]


def figures_of(run: Run, scenarios: Sequence[str] | None = None) -> dict[str, Drawing]:
    """Return the figures that a run has results for, by file name.

    `scenarios` are those to show. By default a figure with a row for each has all, and any other the best few.
    """

    def rows(among: Sequence[str]) -> list[str]:
        return [name for name in (among if scenarios is None else scenarios) if name in among]

    def panels(among: Sequence[str]) -> list[str]:
        return featured(run, list(among)) if scenarios is None else rows(among)

    def has(table: str) -> bool:
        return not run.table_or_empty(table).empty

    figures: dict[str, Drawing] = {}
    if "flows" in run.table_names:
        figures["runoff"] = partial(comparison.runoff_skill, run, rows(run.scenarios))
        if repeats(run).shape[1] > 1:
            figures["matrix"] = partial(comparison.matrix, run, rows(list(repeats(run).index)))
        shown = panels(run.scenarios)
        for reach in (gauge["reach"] for gauge in run.gauges):
            figures[f"hydrographs-reach-{reach}"] = partial(flow.hydrographs, run, shown, reach)
            if series(run, reach)["observed"].count():
                figures[f"duration-reach-{reach}"] = partial(flow.duration_curves, run, shown, reach)
                figures[f"floods-reach-{reach}"] = partial(flow.largest_floods, run, shown, reach)
            if has("band"):
                figures[f"band-reach-{reach}"] = partial(flow.uncertainty_band, run, reach)
        if "et" in run.table_or_empty("water_balance"):
            figures["water-balance"] = partial(comparison.water_balance, run, rows(run.scenarios))
    if calibration.sensitivities(run).size:
        figures["sensitivity"] = partial(calibration.sensitivity, run)
    if has("samples"):
        figures["dotty"] = partial(calibration.dotty_plots, run)
    if len(rain_ranking(run)):
        scored = list(run.table("precipitation")["scenario"].unique())
        if rows(scored):
            figures["precipitation"] = partial(comparison.precipitation_skill, run, rows(scored))
            figures["taylor"] = partial(precipitation.taylor_diagram, run, rows(scored))
            figures["density"] = partial(precipitation.density_scatter, run, panels(scored))
        if rows(scored) and has("precipitation_scales"):
            figures["stations"] = partial(precipitation.station_boxes, run, rows(scored))
            figures["station-maps"] = partial(maps.station_errors, run, panels(scored))
            figures["classes"] = partial(precipitation.by_class, run, panels(scored))
            figures["time-scales"] = partial(precipitation.by_time_scale, run, panels(scored))
    if rows(run.field_names):
        figures["rain-maps"] = partial(maps.mean_rain, run, panels(run.field_names))
    if has("alignment") and (aligned := rows(list(run.table("alignment")["scenario"].unique()))):
        figures["alignment"] = partial(precipitation.alignment, run, aligned)
    return figures
