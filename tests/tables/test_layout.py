"""Tables that no known format covers: what is found unaided, and the keys that say the rest."""

import re

import pandas as pd
import pytest
import yaml

from suite.errors import InputError
from suite.tables import read_series, read_table
from suite.tables.daily import read_dated
from suite.tables.layout import Layout, TableLayout
from suite.tables.units import FLOW, RAIN

EXPECTED = {pd.Timestamp("2001-02-03"): 1.5, pd.Timestamp("2001-02-04"): 2}


@pytest.fixture
def read(tmp_path):
    def read_text(text, quantity=FLOW, name="table.csv", **keys):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_dated(tmp_path / name, TableLayout(quantity, stated=Layout(**keys), by_station=quantity is RAIN))

    return read_text


@pytest.mark.parametrize(
    ("text", "key", "keys"),
    [
        ("2001-02-03,1.5\n2001-02-04,2\n", "names", {"names": ["date", "q"]}),
        ("8014\t3\t2\t2001\t1.5\n8014\t4\t2\t2001\t2\n", "names", {"names": ["", "day", "month", "year", "q"]}),
        ("# River\n200102031200 1.5\n200102041200 2\n", "names", {"names": ["date", "q"], "date_format": "%Y%m%d%H%M"}),
        ("2001-02-03 0:00  1.5\n2001-02-04 0:00  2\n", "names", {"names": ["date", "", "q"]}),
        ("River\n2001 34 1.5\n2001 35 2\n", "names|header_line", {"names": ["year", "doy", "q"], "first_line": 2}),
        ("date,q\n03/02/2001,1.5\n04/02/2001,2\n", "date_format", {"date_format": "%d/%m/%Y"}),
        ("date,q\n02.03.01,1.5\n02.04.01,2\n", "date_format", {"date_format": "%m.%d.%y"}),
        ("rok,mies,dzien,q\n2001,2,3,1.5\n2001,2,4,2\n", "date", {"date": ["rok", "mies", "dzien"]}),
        ('date,q\n2001-02-03,"1,500"\n2001-02-04,2\n', "decimal", {"decimal": ","}),
        (
            "date,variable,value\n2001-02-03,Q,1.5\n2001-02-04,Q,2\n2001-02-05,H,9\n",
            "only",
            {"only": {"variable": "q"}},
        ),
        ("date,q\n2001-02-03,1.5\n2001-02-04,2\n2001,1,2,3\n", "last_line", {"last_line": 3}),
        ("date,q\nold,new,raw\n2001-02-03,1.5\n2001-02-04,2\n", "first_line", {"header_line": 1, "first_line": 3}),
        ("date,post,q\n2001-02-03,7,1.5\n2001-02-04,7,2\n2001-02-04,8,5\n", "station", {"station": "post"}),
    ],
)
def test_a_refusal_names_the_key_that_settles_it(read, text, key, keys):
    with pytest.raises(InputError) as refusal:
        read(text)
    offered = yaml.safe_load(re.search(r"'(layout: .*)'", refusal.value.remedy)[1])["layout"]
    assert offered.keys() & set(key.split("|")) and offered.keys() <= Layout.model_fields.keys()
    assert read(text, **keys).values.iloc[:, 0].to_dict() == EXPECTED


def test_a_header_far_down_and_an_odd_separator_can_be_stated(read):
    text = "note, with commas\n" * 300 + "date q\n2001-02-03 1,5\n2001-02-04 2,0\n"
    assert read(text, header_line=301, separator="space").values["q"].to_dict() == EXPECTED


def test_a_two_digit_year_is_not_in_the_future(read):
    assert list(read("date,q\n01/01/65,1\n01/01/05,2\n", date_format="%d/%m/%y").values.index.year) == [1965, 2005]


@pytest.mark.parametrize(
    "title", ["Daily rain, mm", "Date, time and rain", "# Dates: day, month, year\n#", "Month, mm\nYear, 2001, wet"]
)
@pytest.mark.parametrize("others", ["", ",b,c"])
def test_a_title_with_commas_is_no_header(read, title, others):
    cells = re.sub("[bc]", "0", others)
    text = f"{title}\ndate,a{others}\n2001-02-03,1.5{cells}\n2001-02-04,2{cells}\n"
    assert read(text, RAIN).values["a"].to_dict() == EXPECTED


def test_a_title_that_names_a_column_is_no_header(tmp_path):
    (tmp_path / "stations.csv").write_text("Name, position and height\nid,lat,lon\nA,1,2\nB,3,4\n")
    assert read_table(tmp_path / "stations.csv", [("id", "name")])["id"].to_list() == ["A", "B"]


@pytest.mark.parametrize(
    "names",
    [
        *("YEAR,MO,DY", "Yr,Mth,Dy", "Y,M,D", "yy,mm,dd", "Year,M,D", "Anio,Mes,Dia", "agno,mes,día", "a,m,d"),
        *("Ano,Mês,Dia", "AN,MOIS,JOUR", "Annee,Mois,Jour", "aaaa,mm,jj", "JJJJ,MM,TT", "J,M,T", "年,月,日"),
    ],
)
def test_year_month_and_day_under_their_usual_names(read, names):
    assert read(f"{names},q\n2001,2,3,1.5\n2001,2,4,2\n").values.to_dict() == {"q": EXPECTED}


@pytest.mark.parametrize("row", ["*2001-02-05,7", "# 2001-02-05,7", "Total,3.5", "Mean,1.75"])
def test_a_row_with_numbers_does_not_vanish_unannounced(read, caplog, row):
    assert read(f"date,q\n2001-02-03,1.5\n2001-02-04,2\n{row}\n").values["q"].to_dict() == EXPECTED
    assert "line 4" in caplog.text


def test_text_below_the_table_gives_no_notice(read, caplog):
    table = read("date,q\n2001-02-03,1.5\n2001-02-04,2\n\nDISCLAIMER\nThese values may change.\n")
    assert table.values["q"].to_dict() == EXPECTED and not caplog.text


def test_a_comma_between_semicolons_may_group_thousands(tmp_path):
    (tmp_path / "table.csv").write_text("date;q\n2001-01-13;987\n2001-01-14;1,234\n")
    with pytest.raises(InputError, match="'1,234' is ambiguous"):
        read_series(tmp_path / "table.csv")


def test_a_unit_in_the_files_name_is_not_passed_over(read):
    with pytest.raises(InputError, match="speaks of 'mld'"):
        read("date,410001\n2001-02-03,1.5\n", name="streamflow_MLd.csv").factor("410001", FLOW, None)


def test_one_stations_weather_gives_its_rain(read):
    table = read("date,lat,lon,tmax,rain\n2001-02-03,1,2,warm,1.5\n2001-02-04,1,2,20,2\n", RAIN)
    assert table.values.to_dict() == {"table": EXPECTED} and not table.named


@pytest.mark.parametrize("names", ["Year,Month,Date", "年份,月份,日期", "AA,MM,DD", "Años,Meses,Días"])
def test_the_day_may_be_called_a_date_and_names_may_be_plural(read, names):
    assert read(f"{names},q\n2001,2,3,1.5\n2001,2,4,2\n").values.to_dict() == {"q": EXPECTED}


@pytest.mark.parametrize("heading", ["Data", "Day", "Tanggal"])
def test_a_title_is_no_header_whatever_the_dates_are_called(read, heading):
    assert read(f"River, north\n{heading},q\n2001-02-03,1.5\n2001-02-04,2\n").values.to_dict() == {"q": EXPECTED}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("year,bulan,day,q\n2001,2,3,1.5\n2001,2,4,2\n", {"date": ["year", "bulan", "day"]}),
        ("date,year,month,day,q\n2001-02-03,2002,2,3,1.5\n2001-02-04,2002,2,4,2\n", {"date": "date"}),
        ("date;q;temperature\n2001-02-03;1,5\n2001-02-04;2;4\n", {"short_rows": True}),
    ],
)
def test_doubtful_days_and_short_rows_are_read_once_stated(read, text, keys):
    with pytest.raises(InputError, match=f"layout: .*{next(iter(keys))}"):
        read(text)
    assert read(text, **keys).values["q"].to_dict() == EXPECTED


def test_ditto_marks_do_not_take_the_next_row_into_a_cell(read):
    text = 'date,q,note\n2001-02-02,1,ice\n2001-02-03,1.5,"\n2001-02-04,2,"\n'
    assert read(text).values["q"].tolist() == [1, 1.5, 2]


def test_a_quoted_note_may_still_have_several_lines(read):
    text = 'date,q,note\n2001-02-03,1.5,"moved in\n2001"\n2001-02-04,2,\n'
    assert read(text).values["q"].to_dict() == EXPECTED


def test_a_calendars_unnumbered_row_does_not_vanish_unannounced(read, caplog):
    months = ",".join(f"{month}月" for month in range(1, 13))
    assert len(read(f"year,day,{months}\n2001,l{',3' * 12}\n2001,2{',4' * 12}\n").values) == 12
    assert "line 2" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_known_by_its_byte_order_mark(tmp_path, encoding):
    path, text = tmp_path / "table.csv", "date,Peña\n2001-02-03,1.5\n2001-02-04,2\n"
    path.write_text("\ufeff" + text, encoding)
    assert read_series(path).to_dict() == {"Peña": EXPECTED}
    path.write_text(text, encoding)
    with pytest.raises(InputError, match="save it as UTF-8"):
        read_series(path)


@pytest.mark.parametrize(
    "heading",
    ["Q, л/с".encode("cp1251"), "Q (л/с)".encode("koi8-r"), "Q (ℓ/초)".encode("cp949"), "Q ft³/s ".encode() + b"\xe9"],
)
def test_a_garbled_unit_is_not_taken_for_ours(tmp_path, heading):
    (tmp_path / "table.csv").write_bytes(b"date;" + heading + b"\n2001-02-03;1.5\n")
    table = read_dated(tmp_path / "table.csv", TableLayout(FLOW))
    with pytest.raises(InputError, match="cannot be converted"):
        table.factor(table.values.columns[0], FLOW, None)
