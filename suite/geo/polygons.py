"""Read layers of polygons or points, and find the cells of a grid that each shape covers.

A layer is named for what it holds, such as ``subbasin``, so that messages can use the user's word.
"""

import logging
from math import ceil
from pathlib import Path

import geopandas
import numpy as np
import pyogrio
import shapely
from exactextract import exact_extract
from exactextract.raster import NumPyRasterSource

from suite.errors import InputError
from suite.geo.grid import Grid
from suite.geo.map_grid import MapGrid
from suite.geo.offline import offline
from suite.wording import listed

VECTOR_SUFFIXES = (".shp", ".gpkg", ".geojson", ".json", ".fgb", ".gml", ".kml", ".zip")


def layer_files(path: Path) -> list[Path]:
    """Return the file, and for a shapefile those beside it that hold its columns and its CRS."""
    suffixes = (".dbf", ".prj") if path.suffix.lower() == ".shp" else ()
    return [path, *(beside for beside in map(path.with_suffix, suffixes) if beside.is_file())]


@offline()
def read_layer(
    path: Path, noun: str, prefix: str, crs: str | None = None, beside: MapGrid | None = None
) -> geopandas.GeoDataFrame:
    """Return a file's only layer, or the one whose name starts with ``prefix``. ``crs`` overrides the layer's own.

    A layer without one takes that of the grid that it goes ``beside``, if it then lies on that grid.
    """
    try:
        layers = [name for name, kind in pyogrio.list_layers(path) if kind]
        named = layers if len(layers) == 1 else [name for name in layers if name.lower().startswith(prefix)]
        if len(named) != 1:
            problem = f"It is not clear which layer holds the {noun}s: {listed(layers) or 'there is none'}."
            raise InputError(problem, path, remedy="Save them to a file of their own.")
        frame = geopandas.read_file(path, layer=named[0])
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, shapely.errors.GEOSException) as error:
        raise InputError(f"The file cannot be read: {error}", path, remedy="Check the path and format.") from error
    if not (crs or frame.crs) and beside and frame.intersects(shapely.box(*beside.bounds)).any():
        logging.getLogger(__name__).warning("%s has no coordinate system, and is taken to have the DEM's.", path.name)
        return frame.set_crs(beside.crs)
    if not (crs or frame.crs):
        remedy = "Restore the .prj file, or state it, as in {path: ..., crs: EPSG:32721}."
        raise InputError("The layer has no coordinate system.", path, remedy=remedy)
    return frame.set_crs(crs, allow_override=True) if crs else frame


def valid_in_degrees(shapes: geopandas.GeoSeries, noun: str, path: Path) -> geopandas.GeoSeries:
    """Return points, or repaired polygons, in longitude and latitude. Any other shape is refused."""
    shapes = shapes.force_2d()
    if not (shapes.geom_type == "Point").all():
        shapes = shapes.make_valid(method="structure", keep_collapsed=False)
        shapes = shapes.where(shapes.geom_type.isin(["Polygon", "MultiPolygon"]))
    if shapes.empty or (faulty := shapes.isna() | shapes.is_empty).any():
        place = None if shapes.empty else f"{noun} {listed(shapes.index[faulty])}"
        raise InputError("There is no polygon.", path, place, f"Give the {noun}s' outlines, not their reaches.")
    # A long straight edge is a curve in degrees.
    shapes = shapes.segmentize(np.maximum(shapely.length(shapes.array) / 200, 1e-9)).to_crs(4326)
    if not (np.abs(shapes.total_bounds) <= (360, 90, 360, 90)).all():
        raise InputError(
            "The coordinates do not fit the layer's coordinate system.", path, remedy="Assign the right one."
        )
    return shapes.translate(-360) if shapes.total_bounds[0] > 180 else shapes


def covered_cells(shapes: geopandas.GeoSeries, grid: Grid) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Return each shape's rows, columns and areas, in cells at the equator. They may lie beyond the grid."""
    if (shapes.geom_type == "Point").all():
        rows, columns, inside = grid.locate(shapely.get_coordinates(shapes.array))
        return [(row, column, np.ones(1)) for row, column in np.where(inside, [rows, columns], -9).T[..., None]]
    # exactextract silently loses what is off its raster, so the raster is widened to hold every polygon.
    outwards = np.array([-grid.cell_width, -grid.cell_height, grid.cell_width, grid.cell_height])
    left, below, right, above = (max(ceil(cells), 0) for cells in (shapes.total_bounds - grid.bounds) / outwards)
    wide = Grid(
        grid.west - left * grid.cell_width,
        grid.south - below * grid.cell_height,
        grid.cell_width,
        grid.cell_height,
        grid.rows + below + above,
        grid.columns + left + right,
    )
    raster = NumPyRasterSource(np.zeros(wide.shape, np.float32), *wide.bounds)
    features = [{"type": "Feature", "geometry": shapely.geometry.mapping(shape)} for shape in shapes]
    cells = []
    for feature in exact_extract(raster, features, ["cell_id", "coverage"]):
        from_north, columns = np.divmod(feature["properties"]["cell_id"].astype(int), wide.columns)
        rows = wide.rows - 1 - from_north
        areas = feature["properties"]["coverage"] * np.cos(np.radians(wide.latitudes[rows]))
        cells.append((rows - below, columns - left, areas))
    return cells
