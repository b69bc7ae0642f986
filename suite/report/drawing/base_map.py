"""What every map has: the subbasins, the rivers, the outlet, a scale bar, and names that do not overprint."""

from collections.abc import Iterable, Sequence
from typing import Any

import geopandas
import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from suite.geo.grid import KM_PER_DEGREE, Bounds
from suite.report.drawing.scales import log_ticks, plain, round_ticks
from suite.report.drawing.sheet import LINE, Key, Sheet, remarks, symbol
from suite.report.series import once_for_each_run
from suite.report.style import GREY, INK, shortened, text_inches
from suite.runs import layout
from suite.runs.reading import Run

MOST_OUTLINES = 150
"""More subbasins than this would hide the map, and only the basin is outlined."""
MOST_NAMES = 60
RIVER, FLOW_GAUGE = "#2166ac", "#B2182B"
OUTLET: dict[str, Any] = {"marker": "*", "ms": 10, "mec": "white", "mew": 0.4}
RAIN_GAUGE: dict[str, Any] = {"marker": "^", "mec": "white", "mew": 0.3}
BEHIND_TEXT = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
_SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


@once_for_each_run
def river_layers(run: Run) -> dict[str, geopandas.GeoDataFrame]:
    """Return those of the layers ``rivers`` and ``outlets`` that the run has."""
    file = run.folder / layout.RIVERS
    names = geopandas.list_layers(file)["name"] if file.exists() else ()
    return {name: geopandas.read_file(file, layer=name) for name in names}


def origin_of_rivers(run: Run) -> str | None:
    return river_layers(run)["outlets"]["origin"].iloc[0] if "outlets" in river_layers(run) else None


def bounds_of(run: Run, points: np.ndarray | None = None) -> Bounds:
    """Return a map's edges around the subbasins and some points, with room below for the scale bar."""
    corners = [np.reshape(run.geometry["subbasins"].total_bounds, (2, 2))] if "subbasins" in run.geometry else []
    places = np.vstack(corners if points is None else [*corners, points])
    (west, south), (east, north) = places.min(axis=0), places.max(axis=0)
    side = max(east - west, north - south, 0.1)
    across, up = (max(0.06 * side, (0.45 * side - length) / 2) for length in (east - west, north - south))
    return west - across, south - up - 0.04 * side, east + across, north + up


def new_maps(run: Run, scenarios: Sequence[str], count: int, bounds: Bounds, height: float = 2.8) -> Sheet:
    """Start a figure of maps. What is drawn with a `zorder` under 2 lies beneath their lines."""
    west, south, east, north = bounds
    km_across = (east - west) * KM_PER_DEGREE * np.cos(np.radians((south + north) / 2))
    aspect = (north - south) * KM_PER_DEGREE / km_across
    columns = min(count, 2 if count in (2, 4) or (count <= 6 and aspect < 0.8) else 3)
    sheet = Sheet(remarks(run, scenarios), height, count, columns, share="xy", aspect=aspect)
    borders, rivers = _lines(run, (east - west) / 600)
    scale_km = log_ticks(km_across / 20, km_across / 3.5)[-1]
    for axes in sheet.panels:
        axes.add_artist(PathPatch(borders, fill=False, color=GREY, linewidth=0.45, zorder=2))
        if rivers:
            lines, widths = rivers
            widths = widths * (1.5 if count == 1 else 1)
            axes.add_collection(LineCollection(lines, colors=RIVER, linewidths=widths, capstyle="round"), autolim=False)
        if (outlet := _outlet(run)) is not None:
            axes.plot(*outlet, color=FLOW_GAUGE, zorder=7, **OUTLET)
        end = 0.03 + scale_km / km_across
        bar = Path([(0.03, 0.055), (0.03, 0.035), (end, 0.035), (end, 0.055)])
        axes.add_artist(PathPatch(bar, fill=False, color=INK, linewidth=0.9, transform=axes.transAxes, zorder=5))
        axes.text(end + 0.015, 0.03, f"{plain(scale_km)} km", transform=axes.transAxes, bbox=BEHIND_TEXT, zorder=5)
        axes.spines[["top", "right"]].set_visible(True)
    first = sheet.panels[0]
    first.set(xlim=(west, east), ylim=(south, north))
    first.xaxis.set_major_locator(round_ticks(int(np.clip(2 * min(6.5 / columns, height / aspect) - 1, 2, 7))))
    first.yaxis.set_major_locator(round_ticks(6 if count == 1 else 4))
    first.xaxis.set_major_formatter(lambda lon, _: f"{plain(abs(lon))}°{'W' if lon < 0 else 'E'}")
    first.yaxis.set_major_formatter(lambda lat, _: f"{plain(abs(lat))}°{'S' if lat < 0 else 'N'}")
    return sheet


def map_key(run: Run) -> Key:
    """Return the legend of what `new_maps` draws."""
    key = []
    if "subbasins" in run.geometry and (run.geometry["subbasins"].geom_type != "Point").any():
        key.append(("Subbasins" if len(run.geometry["subbasins"]) <= MOST_OUTLINES else "Basin", symbol(GREY)))
    if "rivers" in river_layers(run):
        is_schematic = origin_of_rivers(run) == layout.SCHEMATIC_RIVERS
        key.append(("Routing (schematic)" if is_schematic else "Rivers", symbol(RIVER)))
    if _outlet(run) is not None:
        key.append(("Outlet", symbol(FLOW_GAUGE, "", **OUTLET)))
    return key


def dot_size(count: int) -> float:
    return float(np.clip(40 / np.sqrt(count), 2.5, 6.5))


def add_names(
    axes: Axes, points: np.ndarray, names: Sequence[str], colours: Iterable[str], beside: bool = True
) -> None:
    """Name some points of a finished map, each on a free side or on the point. A name without room is omitted."""
    if len(names) > MOST_NAMES:
        return
    dpi, gap = axes.figure.dpi, 0.06
    places = axes.transData.transform(points) / dpi
    drawn = [line for each in axes.collections if isinstance(each, LineCollection) for line in each.get_segments()]
    rivers = shapely.MultiLineString([axes.transData.transform(line) / dpi for line in drawn if beside])
    shapely.prepare(rivers)
    frame = shapely.box(*np.array(axes.bbox.extents) / dpi)
    taken = list(shapely.box(*(places - 0.035).T, *(places + 0.035).T)) if beside else []
    sides = np.array(_SIDES if beside else [(0, 0), *_SIDES])
    taken.append(shapely.box(*axes.transAxes.transform([(0, 0), (0.45, 0.08)]).ravel() / dpi))  # the scale bar
    for place, name, colour in zip(places, (shortened(name, 22) for name in names), colours, strict=False):
        half = np.array([text_inches(name) / 2, 0.42 * LINE])
        centres = place + sides * (half + gap)
        boxes = shapely.box(*(centres - half).T, *(centres + half).T)
        free = shapely.contains(frame, boxes) & ~shapely.intersects(boxes[:, None], taken).any(axis=1)
        if free.any():
            best = np.argmax(free * (2 - shapely.intersects(rivers, boxes)))  # one that hides no river, if there is one
            taken.append(boxes[best])
            x, y = axes.transData.inverted().transform(dpi * centres[best])
            axes.text(x, y, name, ha="center", va="center_baseline", color=colour, bbox=BEHIND_TEXT, zorder=4)


def outlines(shapes: Any, detail: float) -> Path:
    """Return the rings of some polygons, with no more detail than prints. Points have none."""
    simple = shapely.orient_polygons(shapely.simplify(shapes, detail))
    points, ring = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(simple)), return_index=True)
    return Path(points, np.where(np.diff(ring, prepend=-1), Path.MOVETO, Path.LINETO))


@once_for_each_run
def _lines(run: Run, detail: float) -> tuple[Path, tuple[list[np.ndarray], np.ndarray] | None]:
    """Return the subbasins' borders, and any rivers with their widths."""
    shapes = run.geometry["subbasins"].geometry.to_numpy() if "subbasins" in run.geometry else np.array([], object)
    borders = outlines(shapely.union_all(shapely.make_valid(shapes)) if len(shapes) > MOST_OUTLINES else shapes, detail)
    if "rivers" not in river_layers(run):
        return borders, None
    rivers = river_layers(run)["rivers"]
    parts, of = shapely.get_parts(shapely.simplify(rivers.geometry.to_numpy(), detail), return_index=True)
    sizes = np.sqrt(rivers["share_drained"].astype(float)).fillna(0.4).to_numpy()
    return borders, ([shapely.get_coordinates(part) for part in parts], 0.35 + 0.9 * sizes[of])


def _outlet(run: Run) -> np.ndarray | None:
    outlets = river_layers(run).get("outlets")
    if outlets is None or not outlets["is_basin_outlet"].any():
        return None
    return shapely.get_coordinates(outlets.geometry[outlets["is_basin_outlet"]].to_numpy())[0]
