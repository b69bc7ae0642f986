"""Maps of the study area, of each scenario's precipitation and scores, and of the water balance by subbasin."""

from contextlib import ExitStack
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import shapely
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize

from suite.periods import DAYS_A_YEAR
from suite.report.drawing.base_map import (
    FLOW_GAUGE,
    RAIN_GAUGE,
    add_names,
    bounds_of,
    dot_size,
    map_key,
    new_maps,
    outlines,
    river_layers,
)
from suite.report.drawing.sheet import ColourBar, Sheet, symbol
from suite.report.figures.precipitation import SCORE_TITLES, scores_by_station
from suite.report.style import GREY, INK, shortened
from suite.report.tables.flow import subbasin_balance
from suite.runs import layout
from suite.runs.reading import Run

CELLS_AT_ONCE = 20_000_000
SUBBASIN_TERMS = {"et": ("ET", "YlGn"), "water_yield": ("Water yield", "PuBu")}
LAND = LinearSegmentedColormap.from_list("land", ["#dcebd2", "#f3efc9", "#e0c49a", "#b08d6e"])
FLOW_MARK: dict[str, Any] = {"marker": "s", "ms": 6.5, "mfc": "white", "mew": 1.1}


def study_area(run: Run) -> Sheet:
    """The basin with its rivers, and the gauges of rain and of flow with their names."""
    stations, outlets = run.geometry.get("stations"), river_layers(run).get("outlets")
    points = np.empty((0, 2)) if stations is None else _coordinates(stations)
    names, colours = [] if stations is None else list(stations["id"].astype(str)), [INK] * len(points)
    sheet, bars = new_maps(run, (), 1, bounds_of(run, points), height=4.4), []
    [axes], key = sheet.panels, list(map_key(run))
    if (run.folder / layout.ELEVATION).exists():
        elevation = xr.load_dataarray(run.folder / layout.ELEVATION, engine="scipy")
        bars.append(ColourBar(_draw_grid(axes, elevation, LAND, _scale_of(elevation.to_numpy())), "Elevation (m)"))
    if "subbasins" in run.geometry and (run.geometry["subbasins"].geom_type == "Point").all():
        _fill_subbasins(run, axes, "white")
        key.append(("Subbasins", symbol(GREY, "", marker="o", mfc="white", ms=8, mew=0.5)))
    elif "subbasins" in run.geometry and not bars:
        _fill_subbasins(run, axes, "#f1f3ec")
    if len(points):
        axes.plot(*points.T, linestyle="", color=INK, ms=dot_size(len(points)), zorder=4.5, **RAIN_GAUGE)
        key.append(("Rain gauges", symbol(INK, "", ms=6.5, **RAIN_GAUGE)))
    gauges = {gauge["reach"]: gauge["column"] for gauge in run.gauges}
    if outlets is not None and len(gauged := outlets[outlets["reach"].isin(gauges)]):
        axes.plot(*_coordinates(gauged).T, linestyle="", color=FLOW_GAUGE, zorder=6, **FLOW_MARK)
        key.append(("Discharge gauges", symbol(FLOW_GAUGE, "", **FLOW_MARK)))
        points, colours = np.vstack([_coordinates(gauged), points]), [FLOW_GAUGE] * len(gauged) + colours
        names = [f"{shortened(str(gauges[reach]), 16)} ({reach})" for reach in gauged["reach"]] + names
    sheet.finish(key=key, bars=bars)
    add_names(axes, points, names, colours)
    return sheet


def mean_rain(run: Run, scenarios: list[str]) -> Sheet:
    """Each scenario's mean precipitation, on the days that all of them have."""
    with ExitStack() as stack:
        fields = [stack.enter_context(run.field(name)) for name in scenarios]
        days = reduce(pd.Index.intersection, (field.get_index("time") for field in fields))
        scored = days[days >= min(first for first, _ in run.periods.values())] if run.periods else days
        days = scored if len(scored) else days
        is_yearly = len(days) >= 365  # a season's mean is no yearly rate
        means = [_mean(field, days) * (DAYS_A_YEAR if is_yearly else 1) for field in fields]
    half = run.study["grid"]["resolution"] / 2
    west, east, south, north = _extent(means[0], half)
    sheet, norm = new_maps(run, scenarios, len(scenarios), (west, south, east, north)), _scale_of(np.array(means))
    stations, key = run.geometry.get("stations"), list(map_key(run))
    for axes, mean in zip(sheet.panels, means, strict=True):
        cells = _draw_grid(axes, mean, _pale("YlGnBu"), norm, half)
        if stations is not None:
            axes.plot(*_coordinates(stations).T, linestyle="", c=INK, ms=0.8 * dot_size(len(stations)), **RAIN_GAUGE)
    span = f", {days[0]:%Y-%m} to {days[-1]:%Y-%m}" if len(days) else ""
    bar = ColourBar(cells, f"Precipitation (mm/{'year' if is_yearly else 'day'}){span}")
    if stations is None:
        return sheet.finish(scenarios, key, bars=[bar])
    sheet.finish(scenarios, [*key, ("Rain gauges", symbol(INK, "", ms=6, **RAIN_GAUGE))], bars=[bar])
    add_names(sheet.panels[0], _coordinates(stations), list(stations["id"].astype(str)), [INK] * len(stations))
    return sheet


def station_errors(run: Run, scenarios: list[str]) -> Sheet:
    """Each scenario's daily error at each held-out station."""
    errors = scores_by_station(run)["rmse"].reindex(columns=scenarios)
    return _station_maps(
        run,
        scenarios,
        errors,
        [f"{shortened(name, 30)}: RMSE (mm/day)" for name in scenarios],
        ["rmse"] * len(scenarios),
    )


def station_scores(run: Run, scenario: str) -> Sheet:
    """One scenario's six daily scores at each held-out station."""
    scores = pd.DataFrame({score: scores_by_station(run)[score][scenario] for score in SCORE_TITLES})
    return _station_maps(
        run,
        [scenario],
        scores,
        [f"{shortened(scenario, 30)}: {title}" for title in SCORE_TITLES.values()],
        list(scores),
    )


def subbasins(run: Run, scenarios: list[str], term: str) -> Sheet:
    """A term of the water balance under the first scenario, and each other's difference from that."""
    table = subbasin_balance(run).pivot(index="subbasin", columns="scenario", values=term)
    table = table.reindex(run.geometry["subbasins"]["subbasin"])
    (title, colour_map), (first, *others) = SUBBASIN_TERMS[term], scenarios
    differences = table[others].sub(table[first], axis=0)
    largest = max(np.nan_to_num(np.abs(differences.to_numpy())).max(initial=0), 1)
    depths = ScalarMappable(_scale_of(table[first].to_numpy()), _pale(colour_map))
    changes = ScalarMappable(Normalize(-largest, largest), _pale("BrBG", 0.12, 0.88))
    sheet = new_maps(run, scenarios, len(scenarios), bounds_of(run))
    _fill_subbasins(run, sheet.panels[0], depths.to_rgba(table[first].to_numpy()))
    for axes, name in zip(sheet.panels[1:], others, strict=True):
        _fill_subbasins(run, axes, changes.to_rgba(differences[name].to_numpy()))
    bars = [ColourBar(depths, f"{title} (mm/year)"), ColourBar(changes, "Difference (mm/year)")]
    titles = [f"{title} with {first}", *(f"{name} minus {first}" for name in others)]
    sheet.finish(titles, map_key(run), bars=bars[: len(scenarios)])
    inside = shapely.get_coordinates(shapely.point_on_surface(run.geometry["subbasins"].geometry.to_numpy()))
    add_names(sheet.panels[0], inside, list(map(str, table.index)), [INK] * len(table), beside=False)
    return sheet


def _station_maps(run: Run, scenarios: list[str], values: pd.DataFrame, titles: list[str], scores: list[str]) -> Sheet:
    """Map each column on a colour scale of its own. On a common one, a poor product would be one colour throughout."""
    places = run.held_out[["lon", "lat"]].sel(station=values.index.to_numpy(str))
    points = np.column_stack([places["lon"], places["lat"]])
    sheet, bars = new_maps(run, scenarios, len(titles), bounds_of(run, points), height=2.3), []
    for axes, column, score in zip(sheet.panels, values.to_numpy(float).T, scores, strict=True):
        largest = max(np.nan_to_num(np.abs(column)).max(), 1)
        # Yellow is always the better end.
        colour_map = {"rb": "BrBG", "rmse": "viridis_r", "far": "viridis_r"}.get(score, "viridis")
        look: dict[str, Any] = {"norm": Normalize(-largest, largest) if score == "rb" else _scale_of(column)}
        look |= {"cmap": colour_map, "edgecolors": INK, "linewidths": 0.3, "zorder": 4.5}
        bars.append(ColourBar(axes.scatter(points[:, 0], points[:, 1], s=dot_size(len(points)) ** 2, c=column, **look)))
    sheet.finish(titles, map_key(run), own_bars=bars)
    add_names(sheet.panels[0], points, list(values.index), [INK] * len(points))
    return sheet


def _mean(field: xr.DataArray, days: pd.Index) -> xr.DataArray:
    """Average a field some days at a time, since one can be larger than memory allows."""
    cells = field.sizes["lat"] * field.sizes["lon"]
    step, wanted, total, count = max(1, CELLS_AT_ONCE // cells), field.get_index("time").isin(days), 0, 0
    for start in range(0, len(wanted), step):
        part = field[start : start + step].to_numpy()[wanted[start : start + step]]
        total, count = total + np.nansum(part, axis=0, dtype=float), count + np.isfinite(part).sum(axis=0)
    return xr.DataArray(total / np.where(count, count, np.nan), {name: field[name] for name in field.dims[1:]})


def _extent(grid: xr.DataArray, half_cell: float | None = None) -> tuple[float, float, float, float]:
    lon, lat = grid["lon"].to_numpy(), grid["lat"].to_numpy()
    half = half_cell or (lon[1] - lon[0]) / 2
    return lon.min() - half, lon.max() + half, lat.min() - half, lat.max() + half


def _draw_grid(axes: Axes, grid: xr.DataArray, colour_map: Any, norm: Normalize, half_cell: float | None = None) -> Any:
    cells = grid.sortby("lat").transpose("lat", "lon").to_numpy()
    look: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
    return axes.imshow(cells, colour_map, norm, extent=_extent(grid, half_cell), **look)


def _fill_subbasins(run: Run, axes: Axes, colours: Any) -> None:
    shapes = run.geometry["subbasins"]
    if (shapes.geom_type == "Point").all():
        size = (2 * dot_size(len(shapes))) ** 2
        axes.scatter(shapes.geometry.x, shapes.geometry.y, s=size, c=colours, edgecolors=GREY, linewidths=0.4, zorder=3)
    else:
        paths = [outlines(shape, np.ptp(axes.get_xlim()) / 600) for shape in shapes.geometry]
        axes.add_collection(PathCollection(paths, facecolors=colours, edgecolors="face", linewidths=0.1), autolim=False)


def _coordinates(points: Any) -> np.ndarray:
    return shapely.get_coordinates(points.geometry.to_numpy())


def _pale(colour_map: str, first: float = 0.03, last: float = 0.72) -> LinearSegmentedColormap:
    """Leave out a colour map's darkest part, on which lines and names could not be seen."""
    return LinearSegmentedColormap.from_list("pale", colormaps[colour_map](np.linspace(first, last, 17)))


def _scale_of(values: np.ndarray) -> Normalize:
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    return Normalize(low, high) if high - low > 1e-6 * abs(high) else Normalize(low, high + 1)
