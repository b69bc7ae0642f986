"""A study's precipitation data, each file read once and only when a method needs it."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import shapely

from suite.errors import InputError
from suite.precip.corrector import Predictors
from suite.precip.gauges import Gauges, check_distances, read_gauges
from suite.precip.grid import Bounds, Cube, Grid, Period, bounds_of, padded
from suite.precip.netcdf import matching_files, read_evaporation, read_rain
from suite.precip.quality import Finding, announce, listed
from suite.precip.settings import MOST_CONTEXT_DAYS, LearnedSettings, MethodSettings
from suite.precip.sources import GridSource, Preparation, Sources
from suite.precip.subbasins import Subbasins, read_subbasins, subbasin_files
from suite.precip.terrain import read_terrain
from suite.precip.undercatch.study import correct_gauges
from suite.progress import Progress, silent

LEAST_MARGIN_CELLS = 8
"""Holds the default window, so that scenarios share one reading of each product."""

CONTEXT = pd.Timedelta(days=MOST_CONTEXT_DAYS)
"""How far outside the period a method may look."""


class Inputs:
    """The files named in ``sources``.

    Args:
        subbasin_numbers: The subbasins that the subbasin file must hold.
        period: The days to use, for training too. By default, all that the files have.
        area: What the study grid covers if there are no subbasins. By default, the stations.
    """

    def __init__(
        self,
        sources: Sources,
        subbasin_numbers: Sequence[int] | None = None,
        period: Period | None = None,
        area: Bounds | None = None,
        training: Period | None = None,
        cache: Path | None = None,
    ) -> None:
        self.sources, self.period, self._area = sources, period, area
        self._numbers = None if subbasin_numbers is None else list(subbasin_numbers)
        self._gauge_findings: list[Finding] = []
        self._products: dict[tuple[str, Grid], tuple[Cube, list[Finding]]] = {}
        self._covered: dict[str, list[Finding]] = {}

    @cached_property
    def measured_gauges(self) -> Gauges | None:
        if self.sources.gauges is None:
            return None
        gauges, findings = read_gauges(self.sources.gauges, self.period)
        if self.subbasins:
            findings += check_distances(gauges, self.subbasins.bounds, self.sources.gauges.stations)
        self._gauge_findings = announce(findings)
        return gauges

    @cached_property
    def gauges(self) -> Gauges | None:
        """The readings that every scenario is scored against: corrected for undercatch, if the study says how."""
        measured, source = self.measured_gauges, self.sources.gauges
        if not (measured and source and source.undercatch):
            return measured
        readings, findings = correct_gauges(measured.readings, source.undercatch)
        self._gauge_findings += announce(findings)
        return Gauges(readings, measured.stations)

    def gauges_for(self, method: MethodSettings) -> Gauges | None:
        return self.gauges if method.undercatch else self.measured_gauges

    @cached_property
    def subbasins(self) -> Subbasins | None:
        return read_subbasins(self.sources.subbasins, self._numbers) if self.sources.subbasins else None

    @cached_property
    def grid(self) -> Grid:
        """The study grid. No product or scenario has a say in it."""
        if area := self.subbasins.bounds if self.subbasins else self._area:
            return Grid.covering(area, self.sources.grid.resolution)
        if self.gauges:
            return Grid.covering(bounds_of(self.gauges.points), self.sources.grid.resolution)
        raise InputError("The study has no area.", remedy="Name the subbasins under 'swat', or give 'gauges'.")

    def files(self, method: MethodSettings) -> list[Path]:
        """Return the files that the method's result depends on."""
        sources = self.sources
        files = [sources.gauges.precipitation, sources.gauges.stations] if sources.gauges else []
        files += sources.gauges.undercatch.files if sources.gauges and sources.gauges.undercatch else []
        files += subbasin_files(sources.subbasins) if sources.subbasins else []
        for name in method.product_names:
            files += matching_files(self._source(name).path)
        if sources.predictors.dem and "dem" in method.predictor_names:
            files.append(sources.predictors.dem)
        if sources.predictors.evaporation and "evaporation" in method.predictor_names:
            files += matching_files(sources.predictors.evaporation.path)
        return files

    def predictors(
        self, method: MethodSettings, progress: Progress = silent, preparation: Preparation | None = None
    ) -> tuple[Predictors, list[Finding]]:
        """Return the gridded data that the method uses, and what was found in it and in the gauges."""
        corners = np.reshape(self.grid.bounds, (2, 2))
        points = np.vstack([corners, self.gauges.points]) if self.gauges else corners
        margin = max(LEAST_MARGIN_CELLS, method.window_cells // 2 + 1)
        grid = Grid.covering(bounds_of(points), self.grid.cell_width, margin)
        products, findings = [], list(self._gauge_findings)
        for name in method.product_names:
            product, found = self._product(name, grid, progress)
            products.append(product)
            findings += found
        if not isinstance(method, LearnedSettings):
            return Predictors(grid, products), findings

        # Stations off the products need no windows, and may be far away.
        on_products = np.all([product.grid.locate(points)[2] for product in products], axis=0)
        grid = Grid.covering(bounds_of(np.vstack([corners, points[on_products]])), self.grid.cell_width, margin)
        extras, evaporation = self.sources.predictors, None
        terrain: dict[str, np.ndarray] = {}
        if extras.evaporation and "evaporation" in method.predictor_names:
            cube, found = read_evaporation(extras.evaporation, grid.bounds, self._reading_period, progress)
            evaporation, has_data = _on_grid(cube, grid)
            findings += announce(found) + self._check_extent(has_data, grid, extras.evaporation.path)
        if extras.dem and "dem" in method.predictor_names:
            layers = read_terrain(extras.dem, grid)
            has_data = np.isfinite(layers["dem"])
            findings += self._check_extent(has_data, grid, extras.dem)
            terrain = {name: padded(layer, has_data) for name, layer in layers.items() if name in method.predictors}
        rain = [_on_grid(product, grid)[0] for product in products]
        return Predictors(grid, products, rain, evaporation, terrain), findings

    def check_cover(self, name: str, product: Cube) -> list[Finding]:
        """List the subbasins that overhang a product, with one notice however many scenarios use it."""
        if name not in self._covered:
            self._covered[name] = announce(self.subbasins.check_cover(product, name)) if self.subbasins else []
        return self._covered[name]

    def write_geometry(self, path: Path) -> None:
        """Write the layers ``stations`` and ``subbasins`` that the study has to a GeoPackage, in degrees."""
        if self.gauges:
            stations = self.gauges.stations.reset_index()
            layer = geopandas.GeoDataFrame(stations, geometry=shapely.points(self.gauges.points), crs=4326)
            layer.to_file(path, layer="stations", driver="GPKG")
        if self.subbasins:
            self.subbasins.shapes.rename("geometry").reset_index().to_file(path, layer="subbasins", driver="GPKG")

    @property
    def _reading_period(self) -> Period | None:
        return (self.period[0] - CONTEXT, self.period[1] + CONTEXT) if self.period else None

    def _source(self, name: str) -> GridSource:
        if name not in self.sources.products:
            remedy = f"Add it under 'products', which has {listed(self.sources.products) or 'none'}."
            raise InputError(f"There is no product '{name}'.", remedy=remedy)
        return self.sources.products[name]

    def _product(self, name: str, grid: Grid, progress: Progress) -> tuple[Cube, list[Finding]]:
        if (name, grid) not in self._products:
            source = self._source(name)
            product, findings = read_rain(name, source, grid.bounds, self._reading_period, progress)
            if self.gauges:
                rows, columns, inside = product.grid.locate(self.gauges.points)
                for station in self.gauges.stations.index[~(inside & product.has_data()[rows, columns])]:
                    action = "left out of its training and scores, but still used for interpolation"
                    findings.append(Finding(name, f"station {station}", "off the product's grid", action))
            self._products[name, grid] = product, announce(findings)
        return self._products[name, grid]

    def _check_extent(self, has_data: np.ndarray, grid: Grid, path: Path) -> list[Finding]:
        """Refuse a predictor that misses the study, and list the stations that it misses."""
        if not has_data[grid.locate(self.grid.centres)[:2]].any():
            raise InputError("The file has no data in the study area.", path, remedy="Check its area and its CRS.")
        if not self.gauges:
            return []
        rows, columns, inside = grid.locate(self.gauges.points)
        missed = self.gauges.stations.index[inside & ~has_data[rows, columns]]
        action = "the nearest cell with data stands in"
        return announce(Finding(path.name, f"station {name}", "no data here", action) for name in missed)


def _on_grid(cube: Cube, grid: Grid) -> tuple[Cube, np.ndarray]:
    """Return the cube on ``grid``, padded, and which cells have data of their own."""
    grid.check_size(len(cube.days))
    regridded = cube.regridded(grid)
    has_data = regridded.has_data()
    return Cube(grid, cube.days, padded(regridded.values, has_data)), has_data
