"""Workbooks, long tables, units and day ends."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError

from suite.errors import InputError
from suite.tables import long_form, read_series, read_table, workbook
from suite.tables.daily import read_dated
from suite.tables.day_end import DayEnd
from suite.tables.layout import TableLayout
from suite.tables.units import FLOW, RAIN

DAYS = pd.date_range("2001-01-12", periods=3, name="time")
WIDE = pd.DataFrame({"a": [1.5, 0, 2.125], "2757": [np.nan, 2.25, 0]}, DAYS)
ROWS = [["date", "a", 2757], [datetime.date(2001, 1, 12), 1.5], [DAYS[1], "T", 2.25], [DAYS[2], 2.125, 0]]
LONG = [(f"{day:%Y-%m-%d}", name, f"{WIDE.at[day, name]}") for name in WIDE for day in DAYS]
CFS = 0.028316846592


@pytest.fixture
def book(tmp_path):
    def write(**sheets):
        made = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = made.create_sheet(name)
            for row in rows:
                sheet.append(row)
        made.save(tmp_path / "book.XLSX")
        return tmp_path / "book.XLSX"

    return write


def rewritten(path, old, new):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in content for content in members.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content.replace(old, new))
    return path


def text(tmp_path, header, rows):
    (tmp_path / "table.csv").write_text("\n".join([header, *rows]), encoding="utf-8")
    return tmp_path / "table.csv"


def test_each_table_of_a_workbook_is_found_by_its_header(book):
    titled = [['The "north"\nbasin; rain'], [], *([None, *row] for row in ROWS)]
    path = book(notes=[["Read me"]], rain=titled, places=[["id", "lat"], [2757, -34.378]])
    pd.testing.assert_frame_equal(read_series(path), WIDE, check_freq=False)
    assert read_table(path, ["id", "lat"]).to_dict("index") == {2: {"id": "2757", "lat": "-34.378"}}


def test_two_dated_sheets_need_a_name(book):
    path = book(Rain=ROWS, Flow=[["date", "q"], [DAYS[0], 7]])
    with pytest.raises(InputError, match="any of these sheets: Rain, Flow"):
        read_series(path)
    assert read_dated(path, TableLayout(sheet="flow")).values["q"].item() == 7
    with pytest.raises(InputError, match=r"no sheet 'snow'.*Rain, Flow"):
        read_dated(path, TableLayout(sheet="snow"))


def test_faults_in_a_workbook_are_named_by_row(book, tmp_path):
    with pytest.raises(InputError, match="line 6, column 'a': '#DIV/0!' is not a number"):
        read_series(book(rain=[[], *ROWS, ["2001-01-15", "#DIV/0!"]]))
    (tmp_path / "text.xlsx").write_text("date,a")
    for name in ("text.xlsx", "absent.xlsx"):
        with pytest.raises(InputError, match="workbook cannot be read"):
            read_series(tmp_path / name)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'<c r="C4"', b'<c r="XFD1048576"', "spans more than"),
        (b'<c r="C4"', b"<c s='0' r = 'xfd1048576'", "spans more than"),
        (b"</sheetData>", b'<row r="1048576">' + b"<c><v>1</v></c>" * 50 + b"</row></sheetData>", "spans more than"),
        (b"</sheetData>", b" " * 2_000_000 + b"</sheetData>", "unpacks to more than"),
    ],
    ids=["far cell", "other spelling", "no addresses", "padding"],
)
def test_a_workbook_that_would_fill_the_memory_is_refused(book, monkeypatch, old, new, message):
    monkeypatch.setattr(workbook, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match=message):
        read_series(rewritten(book(rain=ROWS), old, new))


def test_a_far_cell_with_only_a_format_does_no_harm(book):
    far = b'<row r="1048576"><c r="XFD1048576" s="0"/></row></sheetData>'
    assert read_series(rewritten(book(rain=ROWS), b"</sheetData>", far)).shape == (3, 2)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("date,station,value", "{0},{1},{2}"),
        ("ID;Fecha;Lluvia;Nota", "{1};{0};{2};ok"),
        ("STATION,NAME,LATITUDE,LONGITUDE,ELEVATION,DATE,PRCP,TMAX", '{1},"X, US",1.5,2.5,3,{0},{2},20'),
    ],
)
def test_a_long_table_is_the_wide_one(tmp_path, header, row):
    path = text(tmp_path, header, [row.format(*cells) for cells in [*LONG, LONG[0]]])
    pd.testing.assert_frame_equal(read_dated(path, TableLayout(RAIN)).values, WIDE, check_freq=False)


@given(st.permutations(LONG))
def test_the_order_of_a_long_table_does_not_matter(tmp_path_factory, rows):
    path = text(tmp_path_factory.getbasetemp(), "date,site,mm", [",".join(row) for row in rows])
    pd.testing.assert_frame_equal(read_series(path)[["a", "2757"]], WIDE, check_freq=False)


def test_counters_and_quality_codes_do_not_make_a_table_long(tmp_path):
    rows = [f"{number},{day:%Y-%m-%d},{number / 2},{'AP'[number % 2]}" for number, day in enumerate(DAYS)]
    assert list(read_series(text(tmp_path, "id,date,flow,code", rows))) == ["id", "flow"]


def test_faults_of_a_long_table_are_named(tmp_path, monkeypatch):
    rows = [",".join(row) for row in LONG]
    with pytest.raises(InputError, match=r"line 8: Station 'a' has 2001-01-13 twice.*line 3"):
        read_series(text(tmp_path, "date,station,mm", [*rows, "2001-01-13,A,9"]))
    path = text(tmp_path, "date,station,low,high", [f"{row},7" for row in rows])
    with pytest.raises(InputError, match=r"which column has the values.*low, high"):
        read_series(path)
    assert (read_dated(path, TableLayout(value_column="High")).values == 7).all(axis=None)
    monkeypatch.setattr(long_form, "MAX_VALUES", 5)
    with pytest.raises(InputError, match="2 stations on 3 days are more than"):
        read_dated(path, TableLayout(value_column="high"))


@pytest.mark.parametrize("cells", [("Ice", "-1,0", "8888", "2,5"), ("8888.0", "-1", "", "2.5")])
def test_a_tables_own_codes(tmp_path, cells):
    path = text(tmp_path, "date;a", [f"2001-01-{day};{cell}" for day, cell in enumerate(cells, 13)])
    values = read_dated(path, TableLayout(missing=("ice", "8888"), trace=("-1",))).values
    np.testing.assert_array_equal(values["a"], [np.nan, 0, np.nan, 2.5])


@pytest.mark.parametrize(
    ("quantity", "factor", "headings"),
    [
        (FLOW, 1, ["q", "Q (m³/s)", "flow_m3s", "Q [m^3 s^-1]", "Q_cms", "Paso (old site)", "Flow in Ames (IA/US)"]),
        (
            FLOW,
            CFS,
            ["flow_cfs", "Q (ft³/s)", "Qcfs", "Discharge, cubic feet per second", "14_00060_00003", "Q cusecs"],
        ),
        (FLOW, 0.001, ["Q (l/s)", "Caudal L/s", "flow_l_s", "Q_ls", "Q [L s-1]", "q (litres per second)"]),
        (FLOW, 1, ["Rio L.S.", "LS", "Lake M3", "ML01", "Q (м3/с)"]),
        (FLOW, CFS, ["00060_Mean"]),
        (FLOW, 0.001, ["Q (lt/sn)", "Q (л/с)"]),
        (FLOW, 1 / 86.4, ["Discharge (ML/day)", "flow_ML_d", "Flow MLD"]),
        (FLOW, 1 / 86_400, ["Q (m3/d)", "flow_m3_day"]),
        (FLOW, 0.0438126, ["Flow (MGD)"]),
        (FLOW, 0.0142764, ["Flow (acre-ft/day)"]),
        (RAIN, 1, ["S1", "S1 (mm)", "Rain in Rome", "Berlin", "P (mm/day)", "P [kg/m²]"]),
        (RAIN, 25.4, ["S1 (in)", "prcp_in", "Rain, inches", "P (in/day)"]),
        (RAIN, 0.1, ["S1 (0.1 mm)", "RR [0,1mm]", "PRCP (tenths of mm)", "降水量(0.1毫米)"]),
        (RAIN, 0.1, ["P (décimas de mm)", "P (décimos de mm)", "RR (dixièmes de mm)", "N (Zehntel mm)"]),
        (RAIN, 0.254, ["P (hundredths of an inch)"]),
        (FLOW, None, ["Q (mm/d)", "q_mm", "Q (hm3/month)", "Q (1000 cfs)", "Q 10^4 m3/d", "Flow ML", "Stage (ft)"]),
        (FLOW, None, ["Q (l/s/km2)", "flow_mm_day", "Q (×10³ m³/s)", "Q (万m3)"]),
        (RAIN, None, ["P (mm/h)", "P (m)", "P (0.01 mm)", "P (kg m-2 s-1)"]),
    ],
)
def test_a_headings_unit_is_converted_or_refused(tmp_path, quantity, factor, headings):
    path = text(tmp_path, "\t".join(["date", *headings]), ["2001-01-13" + "\t1" * len(headings)])
    series = read_dated(path, TableLayout(quantity))
    for name in headings:
        if factor:
            assert series.factor(name, quantity, None) == pytest.approx(factor, rel=1e-5), name
        else:
            with pytest.raises(InputError, match="cannot be converted"):
                print(name, series.factor(name, quantity, None))


@pytest.mark.parametrize(
    ("spelling", "hours"),
    [("07:00 UTC-3 next day", 34), ("20:00 utc+8, same day", 12), ("8:30 GMT+05:30 same day", 3), ("24:00 UTC-3", 27)],
)
def test_a_day_end_counts_from_midnight_utc_and_survives_yaml(spelling, hours):
    adapter = TypeAdapter(DayEnd)
    assert adapter.validate_python(yaml.safe_load(spelling)) == hours
    assert adapter.validate_python(yaml.safe_load(yaml.safe_dump(adapter.dump_python(hours)))) == hours


@pytest.mark.parametrize("spelling", ["7:00", "7", "07:00 UTC-3", "07:00 next day", "25:00 UTC same day"])
def test_a_day_end_that_leaves_doubt_is_refused(spelling):
    with pytest.raises(ValidationError):
        TypeAdapter(DayEnd).validate_python(yaml.safe_load(spelling))
