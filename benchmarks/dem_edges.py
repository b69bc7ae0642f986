"""Count how often `setup` refuses a basin at the edge of its DEM, rightly and wrongly.

    python benchmarks/dem_edges.py DEM [DEM ...] [--basins 20] [--crs EPSG:3035]

It draws basins of 1,200 to 60,000 cells that lie well inside each DEM, and then cuts the DEM in several ways. A basin
counts as whole if its area stays within 8%, and as cut if it loses more.
"""

import argparse
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
from scipy import ndimage

from suite.errors import InputError
from suite.hydro.build.maps.drainage import Drainage, find_drainage
from suite.hydro.build.maps.edge import check_edge
from suite.hydro.build.maps.outlets import RiverPoint
from suite.hydro.build.maps.settings import Maps
from suite.progress import silent

WHOLE = ("bounding box", "outline", "outline with a margin", "outline of a larger basin")


def drainage_of(dem: Path, crs: str | None = None) -> Drainage:
    keys = {"dem": {"path": dem, "crs": crs, "elevation_unit": "m"}, "outlet": {"x": 0, "y": 0}}
    return find_drainage(Maps.model_validate(keys), silent)


def basin_of(drainage: Drainage, cell: int) -> np.ndarray:
    return drainage.network.basins(np.array([cell])) > 0


def box(area: np.ndarray, margin: int = 0) -> tuple[slice, ...]:
    return tuple(slice(max(s.start - margin, 0), s.stop + margin) for s in ndimage.find_objects(area.view("u1"))[0])


def kept_areas(
    drainage: Drainage, outlet: int, is_inner: np.ndarray, random: np.random.Generator
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the kinds of cut, each with the cells that it keeps."""
    basin, drained = basin_of(drainage, outlet), drainage.drained_cells.ravel()
    tight, wide = np.zeros((2, *basin.shape), bool)
    tight[box(basin)] = wide[box(basin, 20)] = True
    yield from {"bounding box": tight, "outline": basin}.items()
    yield "outline with a margin", ndimage.binary_dilation(basin, iterations=2)
    below = drainage.network.path(np.array([outlet]))[0][0]
    for cell in below[(drained[below] > 2 * drained[outlet]) & is_inner[below]][:1]:
        yield "outline of a larger basin", basin_of(drainage, cell)
    for cell in np.flatnonzero(basin.ravel() & (abs(drained / drained[outlet] - 0.45) < 0.25))[:1]:
        yield "outline without an upper basin", basin & ~basin_of(drainage, cell)
    rows, columns = np.indices(basin.shape)
    side = np.sqrt(basin.sum())
    for kind in 2 * ("straight", "straight, in a bounding box", "oblique", "ragged"):
        angle = random.integers(4) * np.pi / 2 if kind.startswith("straight") else random.uniform(0, 2 * np.pi)
        across = rows * np.cos(angle).round(6) + columns * np.sin(angle).round(6)
        for length, amplitude in ((0.15, 0.08), (0.03, 0.025)) if kind == "ragged" else ():
            noise = ndimage.gaussian_filter(random.normal(size=across[box(wide)].shape), length * side)
            across[box(wide)] += amplitude * side * (noise - noise.mean()) / noise.std()
        limit = np.quantile(across[basin], random.choice([0.9, 0.8, 0.7, 0.5]))
        if across.ravel()[outlet] < limit - 5:
            yield kind, (across <= limit) & (tight if kind.endswith("box") else wide)


def judged(drainage: Drainage, outlet: int, kept: np.ndarray, file: Path) -> tuple[float, bool]:
    """Return the share of the basin that is left, and whether it is refused."""
    rows, columns = box(kept)
    heights = np.where(kept, drainage.elevation_m, np.nan)[rows, columns]
    place = {"crs": drainage.grid.crs, "transform": drainage.grid.part(rows, columns).transform}
    with rasterio.open(file, "w", "GTiff", *heights.shape[::-1], 1, dtype="float32", **place) as raster:
        raster.write(heights, 1)
    cut = drainage_of(file)
    cell = int(np.ravel_multi_index(np.rint(cut.grid.cell_at(*drainage.centres(outlet))).astype(int), cut.grid.shape))
    share = float(cut.drained_km2(cell) / drainage.drained_km2(outlet))
    point = RiverPoint("outlet", "outlet", 0, 0, cell=cell, drained_km2=float(cut.drained_km2(cell)))
    try:
        check_edge(cut, basin_of(cut, cell), [point], refuse=True)
    except InputError:
        return share, True
    return share, False


def trials(dem: Path, crs: str | None, count: int, file: Path) -> Iterator[tuple[str, bool]]:
    drainage, random, seen = drainage_of(dem, crs), np.random.default_rng(1), []
    at_edge = ndimage.maximum_filter(np.isnan(drainage.elevation_m), 3)
    is_inner, drained = drainage.network.accuflux(at_edge.astype("f4")).ravel() <= 5, drainage.drained_cells.ravel()
    for outlet in random.permutation(np.flatnonzero(is_inner & (drained > 1200) & (drained < 60_000)))[: 4 * count]:
        basin = basin_of(drainage, outlet)
        if len(seen) == count or any((basin & other).sum() > 0.7 * (basin | other).sum() for other in seen):
            continue
        seen.append(basin)
        for kind, kept in kept_areas(drainage, outlet, is_inner, random):
            share, refused = judged(drainage, outlet, kept, file)
            if abs(share - 1) <= 0.08 if kind in WHOLE else 0.1 < share < 0.92:
                yield f"{'whole' if kind in WHOLE else 'cut'}: {kind}", refused


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dems", type=Path, nargs="+")
    parser.add_argument("--basins", type=int, default=20)
    parser.add_argument("--crs")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "dem.tif"
        rows = [row for dem in options.dems for row in trials(dem, options.crs, options.basins, file)]
    print(pd.DataFrame(rows, columns=["DEM", "refused"]).groupby("DEM")["refused"].agg(refused="sum", of="size"))


if __name__ == "__main__":
    main()
