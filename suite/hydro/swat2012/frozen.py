"""Freeze the weather that SWAT generates, so that swapping the rain changes nothing else.

SWAT makes wet days cooler, darker and more humid. Its wind does not follow the rain, and needs no freezing.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from suite.hydro.swat2012.export import copy_with, write_copy
from suite.hydro.swat2012.given_weather import give_as_measured
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.weather.daily import BasinWeather

_VARIABLES = {
    "temperature": ("maximum_temperature", "minimum_temperature"),
    "solar": ("solar",),
    "humidity": ("humidity",),
}


def generated_variables(project: Swat2012Data) -> list[str]:
    """Return the variables that follow the rain, because SWAT generates them on some day."""
    weather = BasinWeather(project)

    def has_gaps(variable: str, subbasin: int) -> bool:
        total = weather.measured(variable, subbasin).sum(axis=0)
        return bool(np.isnan(total).any() or (variable == "temperature" and not total.all()))

    return [name for name in _VARIABLES if any(has_gaps(name, at) for at in range(len(weather.numbers)))]


def write_frozen_copy(project: Swat2012Data, forcing: pd.DataFrame | None, folder: Path) -> None:
    """Copy a project into an empty folder, with the weather that SWAT generates under this rain given as measured."""
    # SWAT adds the .sub file's monthly adjustments to measured weather too.
    unadjusted = project.inputs["sub"].replacing(TMPINC=0.0)
    weather = BasinWeather(replace(project, inputs=project.inputs | {"sub": unadjusted}), forcing)
    subbasins = [weather.of(position) for position in range(len(weather.numbers))]
    copy = copy_with(project, None)
    for variable in generated_variables(project):
        values = np.array([[subbasin[name] for name in _VARIABLES[variable]] for subbasin in subbasins], float)
        values = values.transpose(0, 2, 1).round(1 if variable == "temperature" else 3)
        if variable == "temperature":
            values[values.sum(axis=2) == 0, 0] += 0.1  # SWAT would generate that day again
        else:
            values = values.clip(0.01, 0.99) if variable == "humidity" else values.clip(0)
        give_as_measured(copy, variable, values, weather.elevations("temperature"), "Generated weather, frozen")
    write_copy(copy, folder, keep_rain=True)
