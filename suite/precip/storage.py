"""Fields as CF NetCDF, and models as JSON with plain arrays."""

import zlib
from pathlib import Path
from typing import Annotated, Any
from zipfile import BadZipFile

import numpy as np
import pyproj
import xarray as xr
from pydantic import Field, ValidationError, field_validator

from suite.errors import InputError
from suite.geo.grid import Bounds, Cube
from suite.precip.methods.corrector import Corrector, State, corrector_class
from suite.precip.settings import AnyMethod, MethodSettings
from suite.precip.sources import Preparation
from suite.settings import Settings

MODEL_FORMAT = 1
UNLISTED: dict[str, dict[str, Any]] = {"lstm": {"window": 1}, "quantile-mapping": {"highest_quantile": 1.0}}
"""A card lists every setting. One that lacks these is older than they are, and its model was trained like this."""


class _ModelCard(Settings):
    format: Annotated[int, Field(ge=MODEL_FORMAT, le=MODEL_FORMAT)]
    settings: Annotated[AnyMethod, Field(discriminator="method")]
    resolution: float
    predictors: list[str]
    preparation: Preparation = Preparation()
    area: Bounds | None = None
    look_ahead_days: int | None = None  # for people to read: the settings decide

    @field_validator("settings", mode="before")
    @classmethod
    def _as_trained(cls, settings: Any) -> Any:
        return UNLISTED.get(str(settings.get("method")), {}) | settings if isinstance(settings, dict) else settings


def labelled_field(field: Cube, method: MethodSettings) -> xr.DataArray:
    coordinates = {
        "time": ("time", field.days, {"standard_name": "time", "axis": "T"}),
        "lat": ("lat", field.grid.latitudes, {"standard_name": "latitude", "units": "degrees_north", "axis": "Y"}),
        "lon": ("lon", field.grid.longitudes, {"standard_name": "longitude", "units": "degrees_east", "axis": "X"}),
    }
    attributes = {
        "standard_name": "lwe_precipitation_rate",
        "long_name": "daily precipitation",
        "units": "mm day-1",
        "cell_methods": "time: mean",
        "source": f"swatsuite, method {method.method}",
        "look_ahead_days": method.context_days[1],
    }
    return xr.DataArray(field.values, coordinates, ("time", "lat", "lon"), "precipitation", attributes)


def write_field(field: xr.DataArray, path: Path | str) -> None:
    """Write a field as CF NetCDF, which a GIS can place and a study can read as a product."""
    dataset = field.assign_attrs(grid_mapping="crs").to_dataset()
    dataset["crs"] = xr.DataArray(np.int32(0), attrs=pyproj.CRS(4326).to_cf())
    dataset.attrs = {"Conventions": "CF-1.8", "title": "Daily precipitation"}
    encoding: dict = {
        field.name: {"zlib": True, "complevel": 1},
        "time": {"units": "days since 1970-01-01", "calendar": "standard", "dtype": "int32"},
        "lat": {"_FillValue": None},
        "lon": {"_FillValue": None},
    }
    dataset.to_netcdf(path, engine="h5netcdf", encoding=encoding)


def save_model(model: Corrector, folder: Path, area: Bounds | None = None) -> None:
    """Write ``model.json`` and ``state.npz`` into ``folder``. ``area`` is where to apply it if nothing else says."""
    card = _ModelCard(
        format=MODEL_FORMAT,
        settings=model.settings,
        resolution=model.resolution,
        predictors=model.predictor_names,
        preparation=model.preparation,
        area=area,
        look_ahead_days=model.settings.context_days[1],
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.json").write_text(card.model_dump_json(indent=2), encoding="utf-8")
    arrays: dict = model.state  # No "allow_pickle" here: numpy 2.0 would store it as one more array.
    np.savez_compressed(folder / "state.npz", **arrays)


def load_model(folder: Path) -> Corrector:
    """Read what ``save_model`` wrote."""
    card, state = _read_model(folder)
    corrector = corrector_class(card.settings.method)
    return corrector(card.settings, state, card.resolution, card.predictors, card.preparation)


def saved_area(folder: Path) -> Bounds | None:
    return _read_model(folder)[0].area


def _read_model(folder: Path) -> tuple[_ModelCard, State]:
    try:
        card = _ModelCard.model_validate_json((folder / "model.json").read_bytes())
        with (folder / "state.npz").open("rb") as file:
            return card, dict(np.load(file, allow_pickle=False))
    except (OSError, ValidationError, ValueError, EOFError, BadZipFile, zlib.error) as error:
        remedy = "Give a folder from a run's 'models', made by this version or an earlier one."
        raise InputError("This is not a saved model, or it is damaged.", folder, remedy=remedy) from error
