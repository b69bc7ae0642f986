"""Read daily CF NetCDF files, cropped to the study, as mm a day."""

from dataclasses import replace
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.precip.grid import DAYS_PER_BLOCK, Bounds, Cube, Grid, Period, days_of
from suite.precip.quality import RECORD_DAY_MM, Finding, finding_on_days, listed
from suite.precip.sources import GridSource
from suite.precip.units import millimetres_per_day
from suite.progress import Progress, silent

RAIN_NAMES = ("precipitation", "precipitationcal", "precip", "prcp", "pr", "tp", "rain", "rainfall", "pre", "rr")
EVAPORATION_NAMES = ("e", "evaporation", "evap", "evspsbl", "et", "pev", "pet")
PACKING_NOISE_MM = 0.01
"""Integer packing turns zeros into tiny negative numbers."""

_ONE_DAY = pd.Timedelta(days=1)
_NOT_DAILY = "Give daily values: sum shorter steps to days first."


def matching_files(pattern: Path) -> list[Path]:
    """Return the file, or the files that a glob matches. Folders that exist are taken literally, brackets and all."""
    if pattern.is_file():
        return [pattern]
    folder = next((parent for parent in pattern.parents if parent.is_dir()), None)
    files = sorted(path for path in folder.glob(str(pattern.relative_to(folder))) if path.is_file()) if folder else []
    if not files:
        raise InputError("No file matches.", pattern, remedy="Give a NetCDF file, or a pattern such as 'imerg/*.nc4'.")
    return files


def read_rain(
    name: str, source: GridSource, bounds: Bounds, period: Period | None = None, progress: Progress = silent
) -> tuple[Cube, list[Finding]]:
    """Read a product. Values that cannot be rain, undeclared fill values among them, become NaN and are listed."""
    cube = _read_cube(name, source, RAIN_NAMES, bounds, period, progress)
    impossible = (cube.values < -PACKING_NOISE_MM) | (cube.values > RECORD_DAY_MM)
    findings = []
    if impossible.any():
        finding = f"values below 0 or above {RECORD_DAY_MM:g} mm, such as {cube.values.flat[impossible.argmax()]:g}"
        dated = finding_on_days(name, "grid", finding, "dropped", cube.days[impossible.any(axis=(1, 2))])
        findings.append(replace(dated, count=int(impossible.sum())))
        cube.values[impossible] = np.nan
    np.maximum(cube.values, 0, out=cube.values)
    return cube, findings + _empty_days(name, cube, source)


def read_evaporation(
    source: GridSource, bounds: Bounds, period: Period | None = None, progress: Progress = silent
) -> tuple[Cube, list[Finding]]:
    """Read evaporation as a positive loss. ECMWF counts it negative, which its mean shows; condensation becomes 0."""
    cube = _read_cube("evaporation", source, EVAPORATION_NAMES, bounds, period, progress)
    cube.values[np.abs(cube.values) > 90] = np.nan  # fill values from -99 on
    findings = _empty_days("evaporation", cube, source)
    np.maximum(cube.values * (-1 if np.nansum(cube.values) < 0 else 1), 0, out=cube.values)
    return cube, findings


def _empty_days(name: str, cube: Cube, source: GridSource) -> list[Finding]:
    empty = np.isnan(cube.values).all(axis=(1, 2))
    if empty.all():
        raise InputError("Every value in the study area is missing.", source.path, remedy="Check the area and units.")
    return [finding_on_days(name, "grid", "a day without data", "left empty", cube.days[empty])] if empty.any() else []


def _read_cube(
    name: str, source: GridSource, usual: tuple[str, ...], bounds: Bounds, period: Period | None, progress: Progress
) -> Cube:
    files = matching_files(source.path)
    grid: Grid | None = None
    maps: dict[pd.Timestamp, tuple[np.ndarray, Path]] = {}
    for done, path in enumerate(files, 1):
        file_grid, days, values = _read_file(path, source, usual, bounds, period)
        grid = grid or file_grid
        if grid.shape != file_grid.shape or not np.allclose(grid.bounds, file_grid.bounds, 0, grid.cell_width / 20):
            raise InputError(f"The grid is not that of {files[0].name}.", path, remedy="Use one grid for a product.")
        for day, day_map in zip(days, values, strict=True):
            earlier, earlier_path = maps.setdefault(day, (day_map, path))
            if earlier is not day_map and not np.array_equal(earlier, day_map, equal_nan=True):
                remedy = "Narrow the pattern to one version of the product, with daily values."
                raise InputError(f"{earlier_path.name} has other values for this day.", path, f"{day:%Y-%m-%d}", remedy)
        grid.check_size(len(maps), source.path)
        progress(f"Reading {name}", done, len(files))
    if grid is None or not maps:
        raise InputError("No day falls in the study's period.", source.path, remedy="Check the files and the periods.")
    found = pd.DatetimeIndex(sorted(maps))
    if len(found) > 1 and (step := (found[1:] - found[:-1]).min()) > _ONE_DAY:
        raise InputError(f"The values are {step.days} or more days apart.", source.path, remedy="Give daily values.")
    days = days_of((found[0], found[-1]))
    grid.check_size(len(days), source.path)
    empty = (np.full(grid.shape, np.nan, np.float32),)
    return Cube(grid, days, np.stack([maps.get(day, empty)[0] for day in days]))


def _read_file(
    path: Path, source: GridSource, usual: tuple[str, ...], bounds: Bounds, period: Period | None
) -> tuple[Grid, pd.DatetimeIndex, np.ndarray]:
    try:
        with netCDF4.Dataset(path) as dataset:
            _check_complete(dataset, path)
            variable = _choose_variable(dataset, source.variable, usual, path)
            factor = _factor(variable, source.units, path)
            axes = _axes(dataset, variable)
            if len(axes) < 3 or variable.size != np.prod([axis.size for axis in axes.values()]):
                problem = f"Its dimensions are ({', '.join(variable.dimensions)}), not time, latitude and longitude."
                raise InputError(problem, path, f"variable '{variable.name}'", "Give one value per day and cell.")
            days = _read_days(dataset, axes["time"], path)
            wanted = np.flatnonzero((days >= period[0]) & (days <= period[1])) if period else np.arange(len(days))
            grid, rows, columns = _crop(axes, bounds, path)
            grid.check_size(len(wanted), path)
            values = np.empty((len(wanted), *grid.shape), np.float32)
            for start in range(0, len(wanted), DAYS_PER_BLOCK):
                block = slice(start, start + DAYS_PER_BLOCK)
                picks = {axes["time"].name: wanted[block], axes["lat"].name: rows, axes["lon"].name: columns}
                with np.errstate(over="ignore"):  # an undeclared fill value may overflow; it is dropped later
                    values[block] = _read_values(variable, picks) * factor
            return grid, days[wanted], values
    except (OSError, RuntimeError) as error:
        problem = f"The file cannot be read as NetCDF: {getattr(error, 'strerror', None) or error}."
        raise InputError(problem, path, remedy="Download it again, or convert it to daily CF NetCDF.") from error


def _check_complete(dataset: netCDF4.Dataset, path: Path) -> None:
    """The library reads the lost end of a classic file as zeros, which would be dry days."""
    if dataset.data_model.startswith("NETCDF3"):
        needed = sum(variable.size * variable.dtype.itemsize for variable in dataset.variables.values())
        if path.stat().st_size < needed:
            raise InputError("The file is cut short.", path, remedy="Download it again.")


def _axes(dataset: netCDF4.Dataset, variable: netCDF4.Variable) -> dict[str, netCDF4.Variable]:
    """Return the variable's coordinates as ``time``, ``lat`` and ``lon``, known by their units or else their names."""
    axes = {}
    for name in variable.dimensions:
        if (axis := dataset.variables.get(name)) is not None and axis.ndim == 1:
            units = str(getattr(axis, "units", "")).lower()
            if " since " in units:
                axes["time"] = axis
            elif units.startswith(("degrees_n", "degree_n")) or name.lower() in ("lat", "latitude"):
                axes["lat"] = axis
            elif units.startswith(("degrees_e", "degree_e")) or name.lower() in ("lon", "longitude"):
                axes["lon"] = axis
    return axes


def _choose_variable(
    dataset: netCDF4.Dataset, name: str | None, usual: tuple[str, ...], path: Path
) -> netCDF4.Variable:
    maps = [key for key, variable in dataset.variables.items() if {"lat", "lon"} <= _axes(dataset, variable).keys()]
    if not maps:
        remedy = "Give CF NetCDF on a longitude-latitude grid."
        raise InputError("No variable has latitude and longitude axes.", path, remedy=remedy)
    chosen = [key for key in maps if key == name] if name else [key for key in maps if key.lower() in usual]
    if not name and len(maps) == 1 and maps[0].lower() not in RAIN_NAMES + EVAPORATION_NAMES:
        chosen = maps
    if len(chosen) != 1:
        problem = f"There is no variable '{name}'." if name else "It is not clear which variable to read."
        raise InputError(problem, path, remedy=f"Name one of {listed(maps)}, as in {{path: ..., variable: {maps[0]}}}.")
    return dataset.variables[chosen[0]]


def _factor(variable: netCDF4.Variable, units: str | None, path: Path) -> float:
    units = units or str(getattr(variable, "units", ""))
    factor = millimetres_per_day(units)
    if factor is None:
        problem = f"The units '{units}' are not known." if units else "No units are stated."
        remedy = "State them as mm/day, mm/h, m, in or kg m-2 s-1, as in {path: ..., units: mm/day}."
        raise InputError(problem, path, f"variable '{variable.name}'", remedy)
    return factor


def _read_days(dataset: netCDF4.Dataset, axis: netCDF4.Variable, path: Path) -> pd.DatetimeIndex:
    """Return each step's date: its stamp's, or that of the middle of its bounds, since a stamp may end its day."""
    place = f"variable '{axis.name}'"

    def decode(numbers: np.ndarray) -> pd.DatetimeIndex:
        if np.ma.is_masked(numbers):
            raise ValueError("some are missing")
        # Dates are taken as printed: IMERG says 'julian', and converting that would move it by 13 days.
        stamps = netCDF4.num2date(numbers, axis.units, getattr(axis, "calendar", "standard"))
        return pd.DatetimeIndex([stamp.isoformat() for stamp in np.asarray(stamps).flat]).as_unit("ns").round("s")

    try:
        stamps = decode(axis[:])
        edges = dataset.variables.get(getattr(axis, "bounds", ""))
        if edges is not None and edges.shape == (axis.size, 2):
            starts, ends = decode(edges[:, 0]), decode(edges[:, 1])
            if (ends > starts).any():
                if (abs(ends - starts - _ONE_DAY) > _ONE_DAY / 8).any():
                    raise InputError("The time bounds are not one day long.", path, place, _NOT_DAILY)
                stamps = starts + (ends - starts) / 2
    except (ValueError, OverflowError, TypeError) as error:
        raise InputError(f"The dates cannot be read: {error}.", path, place, "Use the standard calendar.") from error
    days = stamps.normalize()
    if days.has_duplicates:
        raise InputError(f"{days[days.duplicated()][0]:%Y-%m-%d} has more than one step.", path, place, _NOT_DAILY)
    return days


def _crop(axes: dict[str, netCDF4.Variable], bounds: Bounds, path: Path) -> tuple[Grid, np.ndarray, np.ndarray]:
    """Return the part of the grid around ``bounds``, and its rows and columns in the file, both ascending."""
    west, south, east, north = bounds
    latitudes, longitudes = (np.ma.filled(axes[name][:].astype(float), np.nan) for name in ("lat", "lon"))
    height, width = _spacing(latitudes, path), _spacing(np.unwrap(longitudes, period=360), path)
    height, width = height or width, width or height
    if not height:
        raise InputError("The grid has one cell, so its size is unknown.", path, remedy="Download a wider area.")
    longitudes -= 360 * np.round((longitudes - (west + east) / 2) / 360)
    rows = _between(latitudes, south - 1.5 * height, north + 1.5 * height)
    columns = _between(longitudes, west - 1.5 * width, east + 1.5 * width)
    if not len(rows) or not len(columns):
        problem = f"The grid misses the study area, at {south:.2f} to {north:.2f}° N and {west:.2f} to {east:.2f}° E."
        raise InputError(problem, path, remedy="Check the area, and the signs of the stations' coordinates.")
    _spacing(longitudes[columns], path)
    west, south = round(float(longitudes[columns[0]]) - width / 2, 6), round(float(latitudes[rows[0]]) - height / 2, 6)
    return Grid(west, south, width, height, len(rows), len(columns)), rows, columns


def _spacing(centres: np.ndarray, path: Path) -> float:
    """Return an axis's step in degrees, 0 for one cell."""
    if len(centres) < 2:
        return 0.0
    ordered = np.sort(centres)
    step = (ordered[-1] - ordered[0]) / (len(ordered) - 1)
    if not np.abs(ordered - ordered[0] - step * np.arange(len(ordered))).max() < step / 10:
        raise InputError("The cells are not evenly spaced.", path, remedy="Resample to a regular grid first.")
    return float(step)


def _between(centres: np.ndarray, low: float, high: float) -> np.ndarray:
    ascending = np.unique(centres, return_index=True)[1]
    return ascending[(centres[ascending] >= low) & (centres[ascending] <= high)]


def _read_values(variable: netCDF4.Variable, picks: dict[str, np.ndarray]) -> np.ndarray:
    """Return the values at the picked indices of each dimension, in the picks' order, NaN where masked."""
    # One slice an axis is far faster than a list of indices.
    slices = {name: slice(indices.min(), indices.max() + 1) for name, indices in picks.items()}
    block = variable[tuple(slices.get(name, 0) for name in variable.dimensions)]
    stored = [name for name in variable.dimensions if name in picks]
    block = block.transpose([stored.index(name) for name in picks])
    block = block[np.ix_(*(indices - indices.min() for indices in picks.values()))]
    return np.ma.filled(block.astype(np.float64), np.nan)
