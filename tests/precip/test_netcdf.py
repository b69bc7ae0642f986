import numpy as np
import pandas as pd
import pytest
import xarray as xr

from suite.errors import InputError
from suite.precip import GridSource
from suite.precip.netcdf import read_evaporation, read_rain
from suite.precip.units import millimetres_per_day

BOUNDS = (-1, 40, 1, 42)


@pytest.fixture
def rain():
    axes = {"time": pd.date_range("2020-02-27", periods=4), "lat": [40.5, 41.5], "lon": [-0.5, 0.5]}
    return xr.DataArray(np.arange(16.0).reshape(4, 2, 2), axes, name="precip", attrs={"units": "mm/day"})


def read(path, bounds=BOUNDS, **options):
    return read_rain("P", GridSource(path=path, **options), bounds)


def saved(data, folder, name="rain.nc", **options):
    data.to_netcdf(folder / name, **options)
    return folder / name


@pytest.mark.parametrize(
    "layout",
    [
        lambda rain: rain,
        lambda rain: rain.transpose("lon", "time", "lat"),
        lambda rain: rain.isel(lat=[1, 0], time=[3, 1, 2, 0]),
        lambda rain: rain.assign_coords(lon=[359.5, 0.5]).sortby("lon"),
        lambda rain: rain.rename(lat="latitude", lon="Longitude", time="valid_time").expand_dims(level=[0]),
        lambda rain: rain.assign_coords(time=rain.time + pd.Timedelta(hours=12)),
        lambda rain: rain.convert_calendar("julian"),
        lambda rain: (rain / 86400).assign_attrs(units="kg m-2 s-1"),
        lambda rain: (rain / 1000).assign_attrs(units="m").rename("anything"),
    ],
)
def test_every_layout_gives_the_same_cube(rain, tmp_path, layout):
    cube, findings = read(saved(layout(rain), tmp_path))
    np.testing.assert_allclose(cube.values, rain, rtol=1e-6)
    assert cube.grid.bounds == BOUNDS and list(cube.days) == list(rain.indexes["time"]) and not findings


@pytest.mark.parametrize(
    ("units", "factor"),
    [("mm d-1", 1), ("mm day^-1", 1), ("mm/hr", 24), ("kg m**-2 s**-1", 86400), ("m of water equivalent", 1000),
     ("Millimeters per day", 1), ("inches", 25.4), ("kg/m2/s", 86400), ("mm/month", None), ("mm/3h", None),
     ("0.1 mm", None), ("K", None), ("", None)],
)  # fmt: skip
def test_units(units, factor):
    assert millimetres_per_day(units) == factor


def test_unknown_units_are_refused_until_stated(rain, tmp_path):
    path = saved(rain.assign_attrs(units="buckets"), tmp_path)
    with pytest.raises(InputError, match="'buckets' are not known"):
        read(path)
    assert read(path, units="cm")[0].values.max() == 150


def test_fill_values_are_missing_and_the_undeclared_are_listed(rain, tmp_path):
    rain[0, 0] = [np.nan, -9999]
    cube, (finding,) = read(saved(rain, tmp_path, encoding={"precip": {"_FillValue": 999.0}}))
    assert np.isnan(cube.values[0, 0]).all() and np.isnan(cube.values).sum() == 2
    assert (finding.count, finding.action) == (1, "dropped") and "-9999" in finding.finding


def test_a_day_absent_from_a_glob_is_missing_not_dry(rain, tmp_path):
    folder = tmp_path / "rain [v7]"
    folder.mkdir()
    for day in (0, 1, 3):
        saved(rain.isel(time=[day]), folder, f"{9 - day}.nc")
    cube, (finding,) = read(folder / "*.nc")
    np.testing.assert_array_equal(cube.values[:, 0, 0], [0, 4, np.nan, 12])
    assert finding.first == pd.Timestamp("2020-02-29")


def test_time_bounds_date_a_stamp_that_ends_its_day(rain, tmp_path):
    ends = rain.indexes["time"]
    dataset = rain.to_dataset().assign(edges=(("time", "side"), np.c_[ends - pd.Timedelta(days=1), ends]))
    dataset.time.attrs["bounds"], dataset.time.encoding["units"] = "edges", "days since 2020-01-01"
    assert read(saved(dataset, tmp_path))[0].days[0] == pd.Timestamp("2020-02-26")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda rain: rain.assign_coords(time=pd.date_range("2020", periods=4, freq="6h")), "more than one step"),
        (lambda rain: rain.assign_coords(time=pd.date_range("2020", periods=4, freq="MS")), "29 or more days apart"),
        (lambda rain: rain.assign_coords(lat=[-40.5, -41.5]), "misses the study area"),
        (lambda rain: rain.reindex(lon=[-0.5, 0.5, 0.7]), "not evenly spaced"),
        (lambda rain: rain.expand_dims(member=[1, 2]), "not time, latitude and longitude"),
        (lambda rain: rain.rename(lat="y", lon="x"), "No variable has latitude"),
        (lambda rain: xr.Dataset({"a": rain, "b": rain}), "Name one of a, b"),
        (lambda rain: rain.copy(data=np.full(rain.shape, -9999.0)), "Every value"),
    ],
)
def test_faults_are_named(rain, tmp_path, fault, message):
    with pytest.raises(InputError, match=message):
        read(saved(fault(rain), tmp_path))


def test_files_that_disagree_on_a_day_are_refused(rain, tmp_path):
    saved(rain, tmp_path, "final.nc")
    saved(rain[2:].copy(data=rain[2:] + 1), tmp_path, "late.nc")
    with pytest.raises(InputError, match=r"late.nc, 2020-02-29: final.nc has other values"):
        read(tmp_path / "*.nc")


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_truncated_download_is_refused(basin, tmp_path, kind):
    path = saved(basin.satellite, tmp_path, format=kind)
    path.write_bytes(path.read_bytes()[:-20_000])
    with pytest.raises(InputError, match="Download it again"):
        read(path, (10, 45, 11, 46))


@pytest.mark.parametrize("sign", [1, -1])
def test_evaporation_is_a_positive_loss_in_either_convention(rain, tmp_path, sign):
    metres = (sign * (rain - 2) / 1000).rename("e").assign_attrs(units="m of water equivalent")
    cube, _ = read_evaporation(GridSource(path=saved(metres, tmp_path)), BOUNDS)
    np.testing.assert_allclose(cube.values, np.maximum(rain - 2, 0), rtol=1e-6)


@pytest.mark.parametrize(
    ("pattern", "lat", "lon", "day", "mm"),
    [
        ("imerg_v07_daily_2023-05-31.nc4", 14.65, 120.85, "2023-05-31", 18.590),
        ("3B-DAY*.nc4", 13.15, -103.35, "2015-06-01", 536.257),
        ("3B-DAY*.nc4", 16.85, -83.35, "2015-06-02", 479.438),
        ("CHIRPS25_2024-12_Nevada.nc", 35.375, -114.625, "2024-12-26", 6.657),
        ("era5_daily_sum_2020.nc", 18.25, 106.25, "2020-10-19", 78.999),
    ],
)
def test_providers_daily_files(shared_data, pattern, lat, lon, day, mm):
    cube, _ = read(shared_data / "formats" / pattern, (lon - 1, lat - 1, lon + 1, lat + 1))
    assert cube.at(pd.DatetimeIndex([day]), np.array([[lon, lat]])).item() == pytest.approx(mm, abs=1e-3)
