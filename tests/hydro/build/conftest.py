import copy

import numpy as np
import pandas as pd
import pytest
import yaml

from suite.hydro.build import build_project
from suite.tables import write_table

BASIN = {
    "weather": {
        "precipitation": "rain.csv",
        "max_temperature": {"file": "weather.csv", "column": "tmax"},
        "min_temperature": {"file": "weather.csv", "column": "tmin"},
    },
    "soils": {
        "loam": {
            "group": "B",
            "layers": [
                {"depth_mm": 300, "available_water": 0.18, "conductivity_mm_h": 20},
                {"depth_mm": 1200, "available_water": 0.14, "conductivity_mm_h": 8},
            ],
        }
    },
    "subbasins": {
        1: {"area_km2": 60, "latitude": 40, "elevation_m": 100, "hrus": [{"cover": "PAST"}]},
        2: {
            "area_km2": 40,
            "latitude": 40,
            "elevation_m": 300,
            "downstream": 1,
            "hrus": [{"cover": "FRST", "share": 0.25}, {"cover": "corn", "share": 0.75}],
        },
    },
}


@pytest.fixture
def basin():
    return copy.deepcopy(BASIN)


@pytest.fixture
def tables():
    """Four years of synthetic weather by file name, to change before building."""
    days, generator = pd.date_range("2001-01-01", "2004-12-31", name="time"), np.random.default_rng(0)
    summer = -np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 20) / 365)
    mean = 14 + 10 * summer + generator.normal(0, 2, len(days))
    rain = generator.gamma(0.8, 12, (len(days), 2)) * (generator.random((len(days), 1)) < 0.3)
    weather = {"tmax": mean + 5, "tmin": mean - 5, "solar": 15 + 8 * summer, "rh": 70 - 10 * summer, "wind": 3.0}
    return {
        "rain.csv": pd.DataFrame(rain, days, ["1", "2"]).round(1),
        "weather.csv": pd.DataFrame(weather, days).round(1),
    }


@pytest.fixture
def build(basin, tables, tmp_path):
    def run(to="TxtInOut"):
        for name, table in tables.items():
            write_table(table, tmp_path / name)
        (tmp_path / "basin.yaml").write_text(yaml.safe_dump(basin, sort_keys=False))
        return build_project(tmp_path / "basin.yaml", tmp_path / to)

    return run
