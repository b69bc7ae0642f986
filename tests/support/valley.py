"""Synthetic polygons and terrain for the small basin: two subbasins along a valley that runs north at 110.1°E."""

import geopandas
import numpy as np
import rasterio
import shapely


def write_valley(folder, has_divides=True):
    """Write ``subbasins.gpkg`` and ``dem.tif``. Without divides, the land is one slope across the borders."""
    shapes = [shapely.box(110, 30, 110.2, 30.1), shapely.box(110, 30.1, 110.2, 30.2)]
    geopandas.GeoDataFrame({"subbasin": [1, 2]}, geometry=shapes, crs=4326).to_file(folder / "subbasins.gpkg")
    lon, lat = np.meshgrid(109.9025 + 0.005 * np.arange(80), 30.2975 - 0.005 * np.arange(80))
    steepness = 2000 + 150_000 * np.abs(lat % 0.1 - 0.05) if has_divides else 100
    frame = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.005, 0, 109.9, 0, -0.005, 30.3)}
    with rasterio.open(folder / "dem.tif", "w", "GTiff", 80, 80, 1, dtype="float32", **frame) as dem:
        dem.write(steepness * np.abs(lon - 110.1) + 1000 * (30.3 - lat), 1)
