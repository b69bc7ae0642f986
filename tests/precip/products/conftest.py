import numpy as np
import pandas as pd
import pytest
import xarray as xr

from suite.precip import GridSource
from suite.precip.products import RAIN, Request, read_product


@pytest.fixture
def rain():
    axes = {"time": pd.date_range("2020-02-27", periods=4), "lat": [40.5, 41.5], "lon": [-0.5, 0.5]}
    return xr.DataArray(np.arange(16.0).reshape(4, 2, 2), axes, name="precip", attrs={"units": "mm/day"})


@pytest.fixture(scope="session")
def read():
    def read(path, bounds=(-1, 40, 1, 42), quantity=RAIN, to=24, cache=None, period=None, **options):
        return read_product("P", Request(GridSource(path=path, **options), quantity, bounds, period), to, cache)

    return read


@pytest.fixture
def saved(tmp_path):
    def save(data, name="rain.nc", **options):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        data.to_netcdf(tmp_path / name, **options)
        return tmp_path / name

    return save
