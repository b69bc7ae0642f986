import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.errors import InputError
from suite.tables import read_record, read_table, sheet, write_table

TIMES = pd.date_range("2021-01-12 22:00", "2021-01-13 13:00", freq="30min", name="time", unit="s")
EXPECTED = pd.DataFrame({"bucket": np.arange(len(TIMES)) / 4}, TIMES)


def read(folder, text, columns=("bucket",), **options):
    (folder / "record.csv").write_text(text, "utf-8")
    return read_record(folder / "record.csv", columns, **options)


def spelled(header, spelling):
    return f"{header},bucket\n" + "".join(f"{time:{spelling}},{value}\n" for time, value in EXPECTED["bucket"].items())


@pytest.mark.parametrize(
    ("header", "spelling"),
    [
        ("time_utc", "%Y-%m-%dT%H:%M"),
        ("Date/Time", '"%Y-%m-%d %H:%M:%S"'),
        ("time", "%Y-%m-%dT%H:%M:%S.000Z"),
        ("time", "%Y-%m-%d %H:%M:%S-06:00"),
        ("date", "%d.%m.%Y %H:%M"),
        ("date", "%m/%d/%Y %I:%M:%S %p"),
        ("date", "%d %b %Y %H:%M"),
        ("timestamp", "%Y%m%d%H%M"),
        ("date,time", "%d/%m/%Y,%H:%M"),
        ("time,date", "%I:%M %p,%Y-%m-%d"),
        ("year,month,day,hour,minute", "%Y,%m,%d,%H,%M"),
        ("year,doy,hhmm", "%Y,%j,%H%M"),
        ("TIMESTAMP_START,TIMESTAMP_END", "202001010000,%Y%m%d%H%M"),
        ("stamp,year,month,day,hour", "%Y-%m-%d %H:%M,%Y,%m,%d,%H"),
        ("site,time", "Col,%Y-%m-%d %H:%M"),
    ],
)
def test_time_spellings(tmp_path, header, spelling):
    pd.testing.assert_frame_equal(read(tmp_path, spelled(header, spelling)), EXPECTED, check_freq=False)


@pytest.mark.parametrize(
    ("cells", "times"),
    [
        (["2021-01-12 23:30", "2021-01-12 24:00"], ["2021-01-12 23:30", "2021-01-13 00:00"]),
        (["13/01/2021", "13/01/2021 0:30"], ["2021-01-13 00:00", "2021-01-13 00:30"]),
        (["44208.97917", "44209"], ["2021-01-12 23:30", "2021-01-13 00:00"]),
        (["2021-10-31T02:30+02:00", "2021-10-31T02:00+01:00"], ["2021-10-31 02:30", "2021-10-31 03:00"]),
    ],
)
def test_midnight_spreadsheet_numbers_and_summer_time(tmp_path, cells, times):
    record = read(tmp_path, "time,bucket\n{},1\n{},2\n".format(*cells))
    assert list(record.index) == list(pd.to_datetime(times))


def test_a_campbell_logger_file_keeps_its_units(tmp_path):
    text = (
        '"TOA5","Col","CR1000","1","Std.32","CPU:gauge.CR1","5","Table"\n"TIMESTAMP","RECORD","Bucket","WS"\n'
        '"TS","RN","mm","km/h"\n"","","Smp","Avg"\n"2021-01-12 22:00:00",0,1.5,"NAN"\n"2021-01-12 22:30:00",1,2,7\n'
    )
    record = read(tmp_path, text, ["ws", "bucket"])
    assert list(record) == ["WS (km/h)", "Bucket (mm)"]
    np.testing.assert_array_equal(record, [[np.nan, 1.5], [7, 2]])


def test_a_row_of_units_joins_the_names(tmp_path):
    record = read(tmp_path, "time_utc,bucket\nUTC,inches\n44208.5,1\n")
    assert record["bucket (inches)"].to_dict() == {pd.Timestamp("2021-01-12 12:00"): 1}


def test_an_archive_file_with_a_block_of_description(tmp_path):
    text = (
        "/* DATA DESCRIPTION:\nCitation:\tA, B (2019): Synthetic\nParameter(s):\tDATE/TIME (Date/Time) * GEOCODE\n"
        "\tPrecipitation [mm] (Precip) * COMMENT: R2P\n*/\nDate/Time\tPrecip [mm] (R2P)\tPrecip [mm] (R3AP)\n"
        "2016-01-01T00:30\t0.5\t\n2016-01-01T01:00\t0.25\t0.1\n"
    )
    record = read(tmp_path, text, [("Precip [mm] (R2G)", "Precip [mm] (R2P)")])
    assert record["Precip [mm] (R2P)"].tolist() == [0.5, 0.25]


def test_a_repeated_time_is_refused_or_on_request_kept_once(tmp_path, caplog):
    text = spelled("time", "%Y-%m-%d %H:%M") + "2021-01-12 22:30,9\n"
    with pytest.raises(InputError, match=r"line 33.*22:30 appears twice.*line 3"):
        read(tmp_path, text)
    assert read(tmp_path, text, keep_first=True)["bucket"].tolist() == EXPECTED["bucket"].tolist()
    assert "first row of each repeated time" in caplog.text
    with pytest.raises(InputError, match="appears twice"):
        read(tmp_path, spelled("date", "%Y-%m-%d"), keep_first=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,bucket\n2021-01-12 25:00,1\n", "line 2.*not a time"),
        ("time,bucket\n2021-01-12 10:61,1\n", "not a time"),
        ("time,bucket\n2021-02-30 10:00,1\n", "line 2.*not a date"),
        ("time,bucket\n10:00,1\n", "not a date"),
        ("date,time,bucket\n2021-01-12,noon,1\n", "column 'time'.*not a time"),
        ("time,bucket\n01/02/2021 10:00,1\n", "day or month"),
        ("time,bucket\n2021-01-12 10:00,full\n", "not a number"),
        ("time,weight\n2021-01-12 10:00,1\n", "no column 'bucket'.*time, weight"),
    ],
)
def test_doubtful_records_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@given(st.lists(st.sampled_from(["1,2", '"3",4', "", ",", "x,5", '6,"a\nb"', '7,"c,d"', "a,b", "8"]), max_size=30))
def test_the_number_of_rows_parsed_at_once_changes_nothing(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "blocks.csv"
    path.write_text("\n".join(["a,b", "0,0", *rows, "Total,9"]))
    whole = read_table(path, ["a", "b"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sheet, "CELLS_AT_ONCE", 4)
        pd.testing.assert_frame_equal(read_table(path, ["a", "b"]), whole)


@given(st.text(alphabet="0129-/.:,T+ pm\n", max_size=40), st.sampled_from(["time", "date,time", "date,hour,minute"]))
def test_any_text_is_read_or_refused(tmp_path_factory, tail, header):
    try:
        assert read(tmp_path_factory.getbasetemp(), f"{header},bucket\n2021-01-12{tail},1").index.is_unique
    except InputError as error:
        assert error.remedy


def test_a_long_record_is_read_back_as_written(tmp_path):
    times = pd.date_range("2020-01-01", periods=120_000, freq="min", name="time", unit="s")
    record = pd.DataFrame({"bucket": np.random.default_rng(1).normal(300, 9, len(times)).round(3)}, times)
    record.iloc[::997] = np.nan
    write_table(record.reset_index(), tmp_path / "long.csv")
    pd.testing.assert_frame_equal(read_record(tmp_path / "long.csv", ["bucket"]), record, check_freq=False)
