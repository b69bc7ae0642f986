import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from suite.decoding import read_text
from suite.errors import InputError
from suite.tables import find_column, read_series, read_table, to_numbers

CLEAN = "date,a,b\n2001-01-12,1.5,\n2001-01-13,0,2.25\n"
EXPECTED = pd.DataFrame(
    {"a": [1.5, 0.0], "b": [np.nan, 2.25]}, pd.DatetimeIndex(["2001-01-12", "2001-01-13"], name="time")
)


@pytest.fixture
def save(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "table.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n") + ",,,\n\n",
        CLEAN.replace(",", ";").replace(".", ","),
        "Rain, Uruguay\nTime series, daily\n\n" + CLEAN.replace(",", ";").replace(".", ","),
        "# Exported: 2020-01-01\nDate,2020-01-01\nGauges,,\n" + CLEAN + "Mean,0.75,2.25\nTotal,1.5,2.25\n",
        'DATE,"a","b"\n,mm,mm\n"2001-01-12","1,5",NA\n\n2001-01-13,T,"2,25"\n',
        "Time series\n,a,b\n2001-01-13,0,2.25\n2001-01-12,1.5,-99\n",
        "Year Month Day    a     b\n2001     1  12  1.5 -9999\n2001     1  13  0.0  2.25\n",
        "year,doy,a,b\n2001,12,1.5,n/a\n2001,13,0,2.25\n",
        'b,Fecha,a,Remarks\n,12/01/2001,1.5,"wet,\nwindy"\n2.25,13/01/2001,0,\n',
        CLEAN + "2001-01-13,0,\n" + CLEAN,
        'date,a,flag,b,flag\n,mm\n2001-01-12,1.5,5" gauge,,"lost\n2001-01-13,0,ok,2.25,ok\n',
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("1.5", "１.５"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(save, text):
    pd.testing.assert_frame_equal(read_series(save(text)).sort_index(axis=1), EXPECTED)


@pytest.mark.parametrize(
    "spelling",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%Y",
        "%Y/%m/%d",
        "%Y%m%d",
        "%Y%j",
        "%d-%b-%Y",
        "%d%b%Y",
        '"%B %d, %Y"',
        "%Y年%m月%d日",
        "%Y-%m-%dT23:00:00-03:00",
        "%m/%d/%Y 12:00:00 AM",
    ],
)
def test_date_spellings(save, spelling):
    days = pd.date_range("2003-12-25", "2004-03-05")
    escaped = spelling.encode("unicode_escape").decode()  # On Windows, strftime takes only the locale's letters.
    text = "date,a\n" + "".join(f"{day.strftime(escaped).encode().decode('unicode_escape')},1\n" for day in days)
    assert list(read_series(save(text)).index) == list(days)


def test_spreadsheet_day_numbers(save):
    assert read_series(save("date,a\n36526,1\n")).index[0] == pd.Timestamp("2000-01-01")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("date,a\n01/02/2001,1\n02/02/2001,1\n", "line 2.*day or month comes first"),
        ("date,a\n13/02/2001,1\n02/14/2001,1\n", "line 3.*month first.*line 2"),
        ("date,a\n2001-12-02,1\n13/02/2001,1\n2001-01-03,1\n2001-02-03,1\n", "line 3.*swapped"),
        ("date,a\n13/02/01,1\n", "two-digit year"),
        ("date,a\n2001-02-28,1\n2001-02-29,1\n", "line 3.*not a date"),
        ("year,doy,a\n2001,366,1\n", "not a date"),
        (CLEAN + "2001-01-12,1.6,\n", "line 4, column 'a'.*twice.*line 2"),
        (CLEAN + "2001-01-14,about 3,\n", "line 4, column 'a'.*not a number"),
        (CLEAN + "2001-01-14,inf,\n", "line 4.*not a number"),
        ("date,a\n2001-01-14,3 mm\n", "'3 mm' is not a number"),
        ("date,a\n,cfs\n2001-01-14,3\n", "line 2"),
        (CLEAN + "2001-01-14,1,5,2,5\n", "line 4.*5 cells"),
        (CLEAN + "2001-01-14,1\n", "line 4.*2 cells"),
        (CLEAN + '2001-01-14,"1,2\n', "line 4.*'\"1' is not a number"),
        ('date,a\n2001-01-14,"1,234"\n', "thousands separator"),
        ("date;a\n2001-01-14;2,650\n2001-01-15;22.053\n2001-01-16;0,5\n", "thousands separator"),
        ("date,a,a\n2001-01-14,1,2\n", "Two columns are named 'a'"),
        ("2001-01-14,1\n2001-01-15,2\n", "no header"),
        ("A,2001-01-14,1\nA,2001-01-15,2\n", "no header"),
        ("id,a\nx,1\n", "no dates"),
        ("date,a\n", "no rows"),
        ("\n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "CSV UTF-8"),
    ],
)
def test_doubtful_tables_are_refused_with_the_cause(save, text, message):
    with pytest.raises(InputError, match=message):
        read_series(save(text))


@pytest.mark.parametrize("cells", [("1,234", "12.5"), ("1.234,0", "12,5"), ("1 234", "12,5"), ("1,234.0", "12.5")])
def test_thousands_separators_are_read_where_the_table_settles_them(save, cells):
    text = "date\ta\n2001-01-01\t{}\n2001-01-02\t{}\n".format(*cells)
    assert read_series(save(text))["a"].tolist() == [1234, 12.5]


@pytest.mark.parametrize(
    ("header", "legacy"),
    [
        ("fecha;Año Nuevo;Río Negro", "cp1252"),
        ("Fecha;Peñarol;Estación 2", "cp1252"),
        ("Datum;Größe;Süßen", "cp1252"),
        ("Datum;Größe;München", "cp1252"),
        ("Datum;Höhe;Abfluss (m³/s)", "cp1252"),
        ("date;precipitação;B", "cp1252"),
        ("Data;Precipitação;São João", "cp1252"),
        ("日期;硚口;滘口", "gbk"),  # beyond GB2312
        ("日期;醴陵;渌水", "gbk"),
        ("date;长沙;B", "gbk"),
        ("date;Уфа;B", "utf-8"),
    ],
)
@pytest.mark.parametrize("days", [1, 400])
def test_a_table_reads_the_same_in_each_encoding(save, header, legacy, days):
    rows = [f"{day:%Y-%m-%d};1,5;2" for day in pd.date_range("2001-01-01", periods=days)]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", legacy):
        table = read_series(save("\r\n".join([header, *rows]).encode(encoding)))
        assert table.to_numpy().tolist() == [[1.5, 2]] * days
        assert list(table) == header.split(";")[1:], encoding


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("浉河", "utf-8"),
        ("Ош", "utf-8-sig"),
        ("醴陵", "gbk"),
        ("卢氏", "gbk"),
        ("醴陵大西滩", "gbk"),
        ("Ñ", "cp1252"),
    ],
)
def test_a_name_that_every_row_repeats_is_read(save, name, encoding):
    table = read_table(save(("station,date,mm\n" + 300 * f"{name},2001-01-01,1.5\n").encode(encoding)))
    assert set(table["station"]) == {name}


NAMES = {
    "cp1252": "Cañuelas|Jujuy|Zárate|Ñorquín|Cuautitlán|Piñón|São Gonçalo|Três Corações|Itaú|Poção|Ji-Paraná|Créteil"
    "|Île-Rousse|Châteauroux|Moëlan|Bœrsch|Großröhrsdorf|Gößweinstein|Müß|Öblarn|Jülich|Altötting",
    "gbk": "黄陂|蕲春|岙底|溧阳|邛崃|垟头|犍为|珲春|漯河|鄱阳|磡头|拉萨|昌都|丽江|桂林|佛山|三水|高要"
    "|石角|博罗|沙|洣水",
}
TOO_SHORT = pytest.mark.xfail(reason="these few bytes are as likely Windows-1252", raises=AssertionError, strict=True)


def assert_names_survive(save, ids, encoding):
    wide = ",".join(["date", *ids]) + ("\n2001-01-01" + ",12.5" * len(ids)) * 3000
    long = "id;date;mm" + "".join(f"\n{name};2001-01-01;0,5" * 300 for name in ids)
    assert [read_text(save(text.encode(encoding))) == text for text in (wide, long)] == [True, True], ids


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        pytest.param(name, encoding, marks=[TOO_SHORT] if name in ("垟头", "磡头", "沙") else [])
        for encoding, names in NAMES.items()
        for name in names.split("|")
    ],
)
def test_one_name_among_many_digits_is_read(save, name, encoding):
    assert_names_survive(save, [name], encoding)


@pytest.mark.parametrize("encoding", NAMES)
def test_any_three_names_are_read(save, encoding):
    random = np.random.default_rng(19)
    for _ in range(50):
        assert_names_survive(save, random.choice(NAMES[encoding].split("|"), 3, replace=False), encoding)


def test_required_columns_match_by_alias_and_keep_their_lines(save):
    path = save("Stations\n\nName;LAT (°);Long\n 007 ;−34,378;-99\n\nB;-34,240;-9999\n")
    table = read_table(path, [("id", "name"), "lat", ("lon", "long")])
    assert table["id"].to_dict() == {4: "007", 6: "B"}
    np.testing.assert_array_equal(to_numbers(table, ["lat", "lon"], path), [[-34.378, -99], [-34.24, np.nan]])
    with pytest.raises(InputError, match=r"no column 'elevation'.*Name, LAT"):
        read_table(path, ["elevation"])


def test_a_mark_between_digits_tells_stations_apart():
    assert find_column(["1.0", "Gauge 10"], "10", "gauge_10") == "Gauge 10"


def test_a_foreign_unit_is_not_taken_for_metric():
    assert find_column(["Elevation (m)"], "elevation") == "Elevation (m)"
    assert find_column(["Elevation (ft)"], "elevation") is None


def test_gzip_is_read_and_its_expansion_is_bounded(tmp_path):
    path = tmp_path / "table.csv.GZ"
    path.write_bytes(gzip.compress(CLEAN.encode()))
    pd.testing.assert_frame_equal(read_series(path), EXPECTED)
    with pytest.raises(InputError, match="larger than"):
        read_text(path, max_bytes=20)
    path.write_bytes(path.read_bytes()[:20])
    with pytest.raises(InputError, match="cannot be read"):
        read_series(path)


@given(st.text(alphabet='date,;\t"\n 0123-/.#`T', max_size=60), st.sampled_from(["", "date,a\n", CLEAN]))
def test_any_text_is_read_or_refused_with_a_message(tmp_path_factory, tail, start):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_text(start + tail, encoding="utf-8")
    try:
        assert read_series(path).index.is_monotonic_increasing
    except InputError as error:
        assert error.file == path and error.remedy


def test_real_gauges_read_as_pandas_reads_them_and_survive_a_european_export(shared_data, save):
    path = shared_data / "precip" / "santa-lucia" / "gauges.csv"
    expected = pd.read_csv(path, index_col="date", parse_dates=True).astype(float).rename_axis("time")
    pd.testing.assert_frame_equal(read_series(path), expected)
    exported = expected.rename_axis("Datum").to_csv(sep=";", decimal=",", date_format="%d.%m.%Y")
    pd.testing.assert_frame_equal(read_series(save(exported)), expected)
