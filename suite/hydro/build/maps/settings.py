"""The keys under ``maps``."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from suite.geo.crs import Crs
from suite.hydro.build.description import Name, Percent
from suite.settings import Settings, UserPath

MAX_BANDS = 10
_HRU_RULES = ("hru_thresholds_ha", "least_hru_ha", "least_hru_percent", "target_hrus", "dominant_classes")


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


class _FromPath(Settings):
    """A bare path stands for ``{path: ...}``."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str | Path) else given


class MapFile(_FromPath):
    path: UserPath
    crs: Crs | None = None


class DemFile(MapFile):
    nodata: float | None = None
    elevation_unit: Literal["m", "ft", "dm", "cm"] | None = None
    cell_size_m: PositiveFloat | None = None


class BurnedStreams(MapFile):
    depth_m: float = Field(default=50, gt=0, le=1000)


class Place(_FromPath):
    """A point on a river in degrees, or as x and y, or a layer of points. Without ``crs``, x and y are the DEM's."""

    path: UserPath | None = None
    lon: float | None = Field(default=None, ge=-180, le=360)
    lat: float | None = Field(default=None, ge=-90, le=90)
    x: float | None = None
    y: float | None = None
    crs: Crs | None = None
    name: str | None = None
    area_km2: PositiveFloat | None = None

    @model_validator(mode="after")
    def _given_once(self) -> Self:
        given = {key for key in ("path", "lon", "lat", "x", "y") if getattr(self, key) is not None}
        if given not in ({"path"}, {"lon", "lat"}, {"x", "y"}):
            raise ValueError("Give a file of points, or 'lon' and 'lat', or 'x' and 'y'")
        return self


class Inlet(Place):
    inflow_m3s: float = Field(default=0, ge=0)


class ClassMap(MapFile):
    """A raster, or polygons with their class in ``column``. Of several lookups, a later one overrides the earlier."""

    column: str | None = None
    nodata: float | None = None
    lookup: Annotated[list[dict[str, str] | UserPath], BeforeValidator(_as_list)] = Field(default=[])


class SoilMap(ClassMap):
    usersoil: UserPath


class SoilGrids(Settings):
    soilgrids: UserPath


class Maps(Settings):
    dem: DemFile
    outlet: Place
    gauges: Annotated[list[Place], BeforeValidator(_as_list)] = Field(default=[])
    inlets: Annotated[list[Inlet], BeforeValidator(_as_list)] = Field(default=[])
    streams: BurnedStreams | None = None
    outline: MapFile | None = None
    stream_threshold_ha: PositiveFloat | None = None
    snap_distance_m: float | None = Field(default=None, gt=0, le=50_000)
    beyond_edge: Literal["refuse", "ignore"] = "refuse"
    land_use: ClassMap | None = None
    soil: SoilMap | SoilGrids | None = None
    slope_classes_percent: list[Annotated[float, Field(ge=0.01, lt=1000)]] = Field(default=[], max_length=9)
    hru_thresholds_percent: tuple[Percent, Percent, Percent] = (0, 0, 0)
    hru_thresholds_ha: tuple[NonNegativeFloat, NonNegativeFloat, NonNegativeFloat] = (0, 0, 0)
    least_hru_ha: NonNegativeFloat = 0
    least_hru_percent: Percent = 0
    target_hrus: PositiveInt | None = None
    dominant_hru: bool = False
    dominant_classes: bool = False
    exempt_land_uses: tuple[Name, ...] = ()
    elevation_bands: int | None = Field(default=None, ge=0, le=MAX_BANDS)

    @field_validator("soil", mode="wrap")
    @classmethod
    def _by_its_keys(cls, given: Any, _: Any, info: Any) -> Any:
        """A union would list the faults of both kinds."""
        kind = SoilGrids if isinstance(given, dict) and "soilgrids" in given else SoilMap
        return given if given is None else kind.model_validate(given, context=info.context)

    @field_validator("slope_classes_percent", mode="before")
    @classmethod
    def _inner_limits(cls, limits: Any) -> Any:
        """QSWAT shows the limits between 0 and 9999, and people copy those too."""
        return [limit for limit in _as_list(limits) if limit not in (0, 9999)]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(round(low, 2) >= round(high, 2) for low, high in pairwise(self.slope_classes_percent)):
            raise ValueError("The limits in 'slope_classes_percent' must rise")
        if bool(self.land_use) != bool(self.soil):
            raise ValueError("HRUs need both 'land_use' and 'soil'. Add the other, or remove this one")
        rules = [key for key in _HRU_RULES if getattr(self, key) != Maps.model_fields[key].default]
        if self.dominant_hru or any(self.hru_thresholds_percent):  # The first of these overrides the second.
            rules.append("dominant_hru" if self.dominant_hru else "hru_thresholds_percent")
        if len(rules) > 1:
            raise ValueError(f"'{rules[0]}' and '{rules[1]}' are two rules for small HRUs. Keep one")
        return self
