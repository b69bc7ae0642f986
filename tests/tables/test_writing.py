import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.errors import InputError
from suite.tables import read_series, read_written, write_table

DAYS = pd.date_range("2001-01-01", periods=2, name="time")


def test_daily_floats_are_written_in_their_shortest_form(tmp_path):
    write_table(pd.DataFrame({1: [0.1, np.nan], 2: [-2.0, 1234.5]}, DAYS, dtype="float32"), tmp_path / "flow.csv")
    assert (tmp_path / "flow.csv").read_bytes() == b"date,1,2\n2001-01-01,0.1,-2.0\n2001-01-02,,1234.5\n"


@given(st.lists(st.floats(), min_size=2, max_size=2), st.sampled_from(["a.csv", "a.csv.gz"]))
def test_floats_come_back_exactly(tmp_path_factory, numbers, name):
    frame, path = pd.DataFrame({"flow": numbers}, DAYS), tmp_path_factory.getbasetemp() / name
    write_table(frame, path)
    pd.testing.assert_frame_equal(read_written(path), frame, check_exact=True, check_freq=False)


@pytest.mark.parametrize("text", ["=1+1", "-x", "@a", "'quoted", "007", "1e3", "NA", "True", 'a,"b"\nc', "渌水"])
def test_text_stays_text(tmp_path, text):
    frame = pd.DataFrame({"scenario": [text, text], text: [-1, 2], "nse": [-0.5, np.nan]})
    write_table(frame, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(read_written(tmp_path / "table.csv"), frame)
    raw = pd.read_csv(tmp_path / "table.csv", dtype=str, keep_default_na=False)
    assert not any(cell.startswith(tuple("=+-@")) for cell in [*raw.columns, *raw["scenario"]])


def test_a_table_of_several_types_keeps_the_released_format(tmp_path):
    frame = pd.DataFrame({"station": [None, "007"], "note": ["a;=1", None], "n": pd.array([None, 3], "Int64")})
    frame = frame.assign(nse=np.float32([0.1, np.nan]), last=pd.to_datetime(["2001-01-31 18:30", None]))
    write_table(frame, tmp_path / "table.csv")
    released = b'station,note,n,nse,last\n"","a;=1",,0.1,2001-01-31T18:30:00\n"007",,3,,\n'
    assert (tmp_path / "table.csv").read_bytes() == released
    assert read_written(tmp_path / "table.csv")["station"][1] == "007"


def test_a_long_gzipped_table_comes_back_whole(tmp_path):
    frame = pd.DataFrame(np.arange(250_000.0).reshape(-1, 50)).rename(columns=str)
    write_table(frame, tmp_path / "long.csv.gz")
    pd.testing.assert_frame_equal(read_written(tmp_path / "long.csv.gz"), frame)


def test_an_index_is_written_on_request_and_empty_tables_keep_their_header(tmp_path):
    frame = pd.DataFrame({"x": [0.5]}, pd.Index(["best"], name="set"))
    write_table(frame, tmp_path / "sets.csv", index=True)
    assert (tmp_path / "sets.csv").read_text() == "set,x\nbest,0.5\n"
    write_table(frame.iloc[:0], tmp_path / "sets.csv")
    assert read_written(tmp_path / "sets.csv").columns.tolist() == ["x"]


def test_what_is_written_is_a_valid_input(tmp_path):
    frame = pd.DataFrame({"1": [1e-7, 3.0]}, DAYS)
    write_table(frame, tmp_path / "new" / "forcing.csv")
    pd.testing.assert_frame_equal(read_series(tmp_path / "new" / "forcing.csv"), frame, check_freq=False)


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "taken.csv").mkdir()
    with pytest.raises(InputError, match="cannot be written"):
        write_table(pd.DataFrame({"x": [1]}), tmp_path / "taken.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.csv"]


def test_a_long_record_is_not_held_as_text(tmp_path, monkeypatch):
    monkeypatch.setattr("suite.tables.writing._CELLS_AT_ONCE", 1000)
    record = pd.DataFrame({"time": pd.date_range("2001-01-01", periods=50_000, freq="min"), "rain": 0.5})
    tracemalloc.start()
    try:
        write_table(record, tmp_path / "record.csv")
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 60 * len(record)  # NumPy's text of one time alone takes 152 bytes.
    assert (tmp_path / "record.csv").read_text().endswith("\n2001-02-04T17:19:00,0.5\n")
