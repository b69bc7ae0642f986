"""The terrain that a model was trained with. It is kept beside the model, so that applying it needs no DEM."""

import zlib
from dataclasses import astuple
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from suite.errors import InputError
from suite.geo.grid import Grid
from suite.geo.terrain import read_terrain

TERRAIN = "terrain.npz"


def save_terrain(layers: dict[str, np.ndarray], grid: Grid, folder: Path) -> None:
    """Write a model's layers of terrain into its folder, if it has any."""
    if layers:
        arrays: dict = {"grid": astuple(grid), **layers}
        np.savez_compressed(folder / TERRAIN, **arrays)


def saved_terrain(folder: Path) -> Path | None:
    """Return what stands for the DEM in a model's folder. Models of releases up to 0.2.0 have none."""
    return folder / TERRAIN if (folder / TERRAIN).exists() else None


def terrain_on(grid: Grid, dem: Path) -> dict[str, np.ndarray]:
    """Return the layers of a DEM, or those that `save_terrain` wrote, with NaN where there are none."""
    if dem.name != TERRAIN:
        return read_terrain(dem, grid)
    try:
        with dem.open("rb") as file:
            layers = dict(np.load(file, allow_pickle=False))
        west, south, width, height, rows, columns = layers.pop("grid").tolist()
    except (OSError, ValueError, EOFError, KeyError, BadZipFile, zlib.error) as error:
        raise InputError("The file is damaged.", dem, None, "Give the DEM with --dem.") from error
    down, across, inside = Grid(west, south, width, height, int(rows), int(columns)).locate(grid.centres)
    if not inside.all():
        raise InputError("The model's terrain does not cover this area.", dem, None, "Give a DEM with --dem.")
    return {name: layer[down, across].reshape(grid.shape) for name, layer in layers.items()}
