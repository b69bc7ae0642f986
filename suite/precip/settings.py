"""What a study file can say about precipitation: where the data is, and how each method runs."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from suite.settings import Settings


def _beside_settings_file(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path()) / path.expanduser()


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names or len(set(names)) < len(names):
        raise ValueError("List one or more products, each once")
    return names


UserPath = Annotated[Path, AfterValidator(_beside_settings_file)]
"""A path that is relative to the settings file."""

ProductNames = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_distinct)]


class GaugeSource(Settings):
    """A table of daily mm with a column per station, and a table of the stations' positions."""

    precipitation: UserPath
    stations: UserPath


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


class CrossValidation(Settings):
    """How stations are held out. Unset, it is the stations file's ``fold`` column if there is one, else 5 folds."""

    folds: int | Literal["leave-one-out", "column"] | None = None

    @field_validator("folds", mode="before")
    @classmethod
    def _known(cls, value: Any) -> Any:
        if value in (None, "leave-one-out", "column") or (isinstance(value, int) and value >= 2):
            return value
        raise ValueError("Give a whole number from 2 up, 'leave-one-out' or 'column'")


class MethodSettings(Settings):
    """What every method's settings offer."""

    method: str

    @property
    def product_names(self) -> tuple[str, ...]:
        """The products that the method reads."""
        return getattr(self, "products", ())

    @property
    def predictor_names(self) -> tuple[str, ...]:
        """The predictors that the method reads, if the study has them."""
        return getattr(self, "predictors", ())

    @property
    def needs_gauges(self) -> bool:
        """Whether the method cannot run without a gauge table."""
        return True


class GaugesSettings(MethodSettings):
    """Interpolate the gauges that report each day."""

    method: Literal["gauges"] = "gauges"
    interpolation: Literal["inverse-distance", "kriging"] = "inverse-distance"


class RawSettings(MethodSettings):
    """One product, as it comes."""

    method: Literal["raw"] = "raw"
    products: ProductNames

    @field_validator("products")
    @classmethod
    def _only_one(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(names) > 1:
            raise ValueError("Method 'raw' takes one product. Make a scenario for each")
        return names

    @property
    def needs_gauges(self) -> bool:
        return False


class LearnedSettings(MethodSettings):
    """What the learned methods share. ``wet_day_ratio`` caps wet days, as a multiple of the gauges'; null is no cap."""

    products: ProductNames
    wet_day_ratio: float | None = Field(default=1.15, ge=0.5, le=10)


class NetworkSettings(LearnedSettings):
    """The A-CNN-LSTM. Training ends after ``epochs`` passes or ``sample_budget`` station-days, whichever is first."""

    method: Literal["a-cnn-lstm"] = "a-cnn-lstm"
    predictors: tuple[Literal["dem", "evaporation"], ...] = ("dem", "evaporation")
    window: int = Field(default=15, ge=11, le=31)
    days_before: int = Field(default=2, ge=0, le=14)
    days_after: int = Field(default=1, ge=0, le=14)
    epochs: int = Field(default=30, ge=1)
    sample_budget: int = Field(default=80_000, ge=1_000)
    learning_rate: float = Field(default=0.002, gt=0, le=0.1)
    alpha: float = Field(default=0.8, ge=0, le=1)

    @field_validator("window")
    @classmethod
    def _odd(cls, cells: int) -> int:
        if cells % 2 == 0:
            raise ValueError("The window needs a centre cell. Give an odd number")
        return cells


class MergeSettings(LearnedSettings):
    """Kriging of the day's gauges, refined by learning from the products and the terrain."""

    method: Literal["merge"] = "merge"
    predictors: tuple[Literal["dem"], ...] = ("dem",)


AnyMethod = GaugesSettings | RawSettings | NetworkSettings | MergeSettings
"""Every method's settings, told apart by ``method``."""


class Sources(Settings):
    """Where a study's precipitation data is."""

    gauges: GaugeSource | None = None
    products: dict[str, GridSource] = Field(default_factory=dict)
    predictors: PredictorSources = PredictorSources()
    subbasins: SubbasinSource | None = None
    grid: GridSettings = GridSettings()
