"""Yearbook layouts, and the forms of agencies' and spreadsheets' exports."""

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.tables import read_series, read_table
from suite.tables.daily import read_dated
from suite.tables.layout import TableLayout
from suite.tables.units import FLOW, RAIN

DAYS = pd.date_range("2003-01-01", "2004-12-31", name="time")
TRUTH = pd.Series(np.arange(1, len(DAYS) + 1) / 4, DAYS)
BY_DAY = TRUTH.groupby([DAYS.year, DAYS.month, DAYS.day]).first().unstack().rename_axis(["Year", "Month"])
BY_MONTH = TRUTH.groupby([DAYS.year, DAYS.day, DAYS.month]).first().unstack().rename_axis(["Year", "Day"])
SPANISH = ["Ene", "Feb", "Mar", "Abr", "May", "Jun", "Jul", "Ago", "Set", "Oct", "Nov", "Dic"]


def saved(tmp_path, text):
    (tmp_path / "river.csv").write_text(text, encoding="utf-8", newline="")
    return tmp_path / "river.csv"


def hidroweb():
    table = BY_DAY.rename(columns="Vazao{:02}".format).set_axis(DAYS[DAYS.day == 1].strftime("%d/%m/%Y"))
    table = table.rename_axis("Data").reset_index().assign(EstacaoCodigo="river", Maxima=999, Vazao01Status=1)
    return "// Sistema; versão 3\n\n" + table.to_csv(sep=";", decimal=",", index=False)


CALENDARS = {
    "a row a month": BY_DAY.assign(Total=BY_DAY.sum(axis=1)).to_csv(na_rep="-99"),
    "hidroweb": hidroweb(),
    "a row a day": BY_MONTH.set_axis(SPANISH, axis=1).to_csv() + "2004,Media" + ",7" * 12,
    "chinese": BY_MONTH.rename(columns="{}月".format).rename_axis(["年", "日"]).to_csv(na_rep="0"),
}


@pytest.mark.parametrize("form", CALENDARS)
def test_a_calendar_is_unfolded_to_its_days(tmp_path, form):
    series = read_dated(saved(tmp_path, CALENDARS[form]), TableLayout(FLOW, months=True))
    assert series.values["river"].to_dict() == TRUTH.to_dict() and not series.monthly


def test_merged_cells_of_a_workbook_hold_for_the_rows_below(tmp_path):
    pd.concat({"A": BY_DAY, "B": 2 * BY_DAY}, names=["Station"]).to_excel(tmp_path / "book.xlsx")
    values = read_dated(tmp_path / "book.xlsx", TableLayout(RAIN)).values
    assert values.to_dict() == {"A": TRUTH.to_dict(), "B": (2 * TRUTH).to_dict()}
    path = saved(tmp_path, "Jahr;Monat;Tag;q\n2001;1;31;1\n;2;1;2\n;;2;3\n")
    assert list(read_series(path).index.strftime("%F")) == ["2001-01-31", "2001-02-01", "2001-02-02"]


def test_a_row_for_each_year_gives_monthly_means(tmp_path):
    text = f"Year,{','.join(SPANISH)},Annual\n2001,{','.join(map(str, range(1, 13)))},6.5\nMean{',1' * 13}\n"
    series = read_dated(saved(tmp_path, text), TableLayout(FLOW, months=True))
    assert series.monthly and series.values["river"].to_list() == list(series.values.index.month) == [*range(1, 13)]


def test_values_on_days_that_do_not_exist_are_never_passed_over(tmp_path):
    with pytest.raises(InputError, match="line 30, column 'Feb': The month has no such day"):
        read_dated(saved(tmp_path, BY_MONTH.set_axis(SPANISH, axis=1).to_csv(na_rep="5")), TableLayout(FLOW))
    reaches = read_dated(saved(tmp_path, BY_DAY.to_csv(na_rep="5")), TableLayout(FLOW, months=True))
    assert reaches.monthly and reaches.values.shape == (24, 31)


@pytest.mark.parametrize(
    "text",
    [
        "# GRDC STATION DATA FILE\n" * 9
        + "YYYY-MM-DD;hh:mm; Value\n2001-08-13;--:--; 5.000\n2001-08-14;--:--; 6.500\n",
        " ID,Date,Value,SYM\n05BB001,2001/08/13,5,B\n05BB001,2001/08/14,6.5,\n",
        "Fecha;Value\n13-ago-2001;5\n14 août 2001;6,5\n",
        "date,Value\n2001-08-13,5\n2001-08-14,6.5\nSource: the ministry, 2015, page 3\n",
        "date,Value\n2001-08-13,5\n2001-08-14,6.5\nTotal,11.5\n,\nAll values are provisional,\nJ. Smith,\n",
    ],
)
def test_exports_and_notes_below_a_table(tmp_path, text):
    values = read_series(saved(tmp_path, text))
    assert values.to_dict() == {"Value": {pd.Timestamp("2001-08-13"): 5, pd.Timestamp("2001-08-14"): 6.5}}


def test_a_last_row_without_numbers_is_no_note(tmp_path):
    assert len(read_table(saved(tmp_path, "set,x\nfirst,1\n\nsecond,\nthe very last,\n"))) == 3


def test_only_a_workbook_may_have_notes_beside_its_table(tmp_path):
    table = pd.DataFrame([["date", "q", None, None], ["2001-01-13", 5, None, "mean"]])
    table.to_excel(tmp_path / "book.xlsx", header=False, index=False)
    assert read_series(tmp_path / "book.xlsx")["q"].item() == 5
    with pytest.raises(InputError, match="4 cells"):
        read_series(saved(tmp_path, table.to_csv(header=False, index=False)))


def test_a_point_between_semicolons_may_group_thousands(tmp_path):
    text = "date;q\n2001-01-13;987\n2001-01-14;1.234\n"
    with pytest.raises(InputError, match=r"'1\.234' is ambiguous"):
        read_series(saved(tmp_path, text))
    for proof, value in (("98,5", 1234), ("98.5", 1.234)):
        assert read_series(saved(tmp_path, f"{text}2001-01-15;{proof}\n"))["q"].to_list() == [987, value, 98.5]


@pytest.mark.parametrize(
    "text", ["year,month,day,q\n2001,1,30,1\n,,31,2\n,,1,3\n", "year,month,q\n2001,11,1\n,12,2\n,1,3\n"]
)
def test_an_empty_year_or_month_is_not_the_one_above_where_the_count_starts_again(tmp_path, text):
    with pytest.raises(InputError, match="line 4: The year or the month is empty"):
        read_dated(saved(tmp_path, text), TableLayout(FLOW, months=True))


def test_merged_cells_may_run_backwards(tmp_path):
    path = saved(tmp_path, "year,month,day,q\n2001,2,2,3\n,,1,2\n,1,31,1\n")
    assert read_series(path)["q"].to_dict() == dict(zip(pd.date_range("2001-01-31", periods=3), [1, 2, 3], strict=True))
