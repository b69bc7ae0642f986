"""What a study file can say about where its grids and subbasins are."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from suite.precip.gauge_source import GaugeSource
from suite.settings import Settings, UserPath


class _FileSource(Settings):
    """A file with options. The bare path stands for ``{path: ...}``."""

    path: UserPath

    @model_validator(mode="before")
    @classmethod
    def _from_bare_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | Path) else value


class GridSource(_FileSource):
    """Daily CF NetCDF files, by path or glob. ``variable`` and ``units`` override what the files say."""

    variable: str | None = None
    units: str | None = None


class SubbasinSource(_FileSource):
    """Polygons, or a table of points. ``key`` names the column of subbasin numbers."""

    key: str | None = None


class PredictorSources(Settings):
    """What learned methods see besides the products."""

    dem: UserPath | None = None
    evaporation: GridSource | None = None


class GridSettings(Settings):
    """The study grid's cell size in degrees. Its extent is that of the subbasins, or else of the stations."""

    resolution: float = Field(default=0.05, ge=0.005, le=1.0)


class Sources(Settings):
    """Where a study's precipitation data is."""

    gauges: GaugeSource | None = None
    products: dict[str, GridSource] = Field(default_factory=dict)
    predictors: PredictorSources = PredictorSources()
    subbasins: SubbasinSource | None = None
    grid: GridSettings = GridSettings()


class Preparation(Settings):
    """How a model's products were made ready, so that new files get the same. The defaults are those of older models.

    Attributes:
        resampling: How rain came onto the study grid.
        gauge_day_ends: When the gauges' days end, in hours after 00:00 UTC of their date, if the study said.
        day_ends: The same for each product's days, as the model saw them.
        aligned: The products whose days were moved to end then.
        versions: What each product's files said they were.
    """

    resampling: Literal["area", "bilinear"] = "area"
    gauge_day_ends: float | None = None
    day_ends: dict[str, float] = Field(default_factory=dict)
    aligned: tuple[str, ...] = ()
    versions: dict[str, str] = Field(default_factory=dict)
