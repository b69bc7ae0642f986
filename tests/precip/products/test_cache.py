import os
import re

import numpy as np
import pandas as pd
import pytest

from suite import precip
from suite.precip.products import cache as caching
from suite.precip.products import reading


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that were read."""
    names, steps_in = [], reading.steps_in
    monkeypatch.setattr(reading, "steps_in", lambda path, request: names.append(path.name) or steps_in(path, request))
    return names


def test_a_second_study_reads_the_cache_and_nothing_is_written_beside_the_files(basin, tmp_path_factory, opened):
    basin.satellite[5, 0, 0] = -9999
    sources, cache = basin.inputs().sources, tmp_path_factory.mktemp("cache")
    before, bars = sorted(basin.folder.iterdir()), []
    first, second = (
        precip.Inputs(sources, cache=cache).predictors(method, lambda *bar: bars.append(bar))
        for method in (precip.RawSettings(products="SAT"), precip.BoostingSettings(products="SAT", predictors=()))
    )
    assert opened == ["satellite.nc"] and bars == [("Reading SAT", 1, 1)] and sorted(basin.folder.iterdir()) == before
    (one,), (other,) = first[0].products, second[0].products
    np.testing.assert_array_equal(one.values, other.values)
    assert one.grid == other.grid and one.days.equals(other.days) and first[1] == second[1]


def test_whatever_changes_the_answer_misses_the_cache(rain, read, saved, tmp_path):
    cache, path = tmp_path / "cache", saved(rain[:2], "days/a.nc")
    pattern, stat = path.parent / "*.nc", path.stat()
    assert read(pattern, cache=cache).cube.values.sum() == 28
    assert read(pattern, cache=cache, units="cm").cube.values.sum() == 280
    assert read(pattern, (-3, 40, -2, 42), cache=cache).cube.grid.columns == 1
    assert len(read(pattern, cache=cache, period=(pd.Timestamp("2020-02-28"),) * 2).cube.days) == 1
    saved(rain[:2].copy(data=2 * rain[:2]), "days/a.nc")
    if os.name != "nt":  # Elsewhere even a file of the same size and date is noticed.
        os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert read(pattern, cache=cache).cube.values.sum() == 56
    saved(rain[2:], "days/b.nc")
    assert len(read(pattern, cache=cache).cube.days) == 4


def test_the_day_end_matters_only_to_shorter_steps(rain, read, saved, tmp_path, opened):
    daily, halves = (
        saved(rain, "daily.nc"),
        saved(rain.assign_coords(time=pd.date_range("2020", periods=4, freq="12h"))),
    )
    for day_ends, mm in ((24, 2), (36, 6), (24, 2)):
        read(daily, to=day_ends, cache=tmp_path / "cache")
        assert read(halves, to=day_ends, cache=tmp_path / "cache", step_hours=12).cube.values[0, 0, 0] == mm
    assert opened == ["daily.nc", "rain.nc", "rain.nc"]


def test_a_damaged_or_unwritable_cache_costs_only_time(rain, read, saved, tmp_path, caplog):
    path, cache = saved(rain), tmp_path / "cache"
    read(path, cache=cache)
    (entry,) = cache.iterdir()
    whole = entry.read_bytes()
    newer = re.sub(rb"(PK\x01\x02-.)-", b"\\1\xff", whole)  # asks for a ZIP version that does not exist
    assert newer != whole
    for damaged in (whole[:-99], whole.replace(np.float32(15).tobytes(), bytes(4)), newer):
        entry.write_bytes(damaged)
        np.testing.assert_array_equal(read(path, cache=cache).cube.values, rain)
    np.testing.assert_array_equal(read(path, cache=path).cube.values, rain)
    assert "cannot be written" in caplog.text


def test_the_cache_drops_only_its_own_oldest_entries(rain, read, saved, tmp_path, monkeypatch):
    path = saved(rain)
    read(path, cache=tmp_path)
    (old,) = tmp_path.glob("*.npz")
    os.utime(old, (0, 0))
    monkeypatch.setattr(caching, "MAX_CACHE_BYTES", 1.5 * old.stat().st_size)
    read(path, cache=tmp_path, units="cm")
    assert not old.exists() and path.exists() and len(list(tmp_path.glob("*.npz"))) == 1
