"""The page and its figures, from a run with odd names, a monthly gauge and every check, whose inputs are gone."""

import html
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import suite
from tests.report.conftest import SCENARIOS, STATIONS


@pytest.fixture(scope="module")
def markup(out):
    """The page without its scripts."""
    return (out / "report.html").read_text("utf-8").partition("</main>")[0]


def test_the_page_loads_no_other_file_and_links_every_figure(out, markup):
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', markup))
    links = set(re.findall(r'<a [^>]*href="([^"]*)"', markup))
    assert {link[1:] for link in links if link[0] == "#"} <= set(re.findall(r'id="(\w+)"', markup))
    assert all((out / link).is_file() for link in links if link[0] != "#" and "doi.org" not in link)
    assert {f"figures/{file.name}" for file in (out / "figures").iterdir()} <= links


def test_the_page_shows_the_tables_numbers_and_where_they_came_from(out, markup):
    text = re.sub(r"<[^>]*>", " ", markup).replace("−", "-")
    words = set(text.split())
    shown = {"runoff": "nse", "runoff_monthly": "nse", "precipitation": "cc", "sensitivity_morris": "mu_star"}
    for table, column in shown.items():
        assert {f"{value:z.3f}" for value in pd.read_csv(out / f"tables/{table}.csv")[column].dropna()} <= words
    for told in (
        "follows Linear reservoir",
        "80 runs in 2 iterations",
        "32 further runs",
        "Another 1 had a fixed value",
    ):
        assert told in text
    assert "repeated with seed 2" in text
    assert "not checked with fixed weather" in text
    assert "is synthetic" in text
    assert not words & {"nan", "None", "NaT"}


def test_odd_names_stay_text_in_the_page_the_figures_and_the_tables(out, markup):
    assert [path.name for path in out.parent.iterdir()] == ["run"]
    assert "<script" not in markup
    assert "<i>" not in markup
    cells = {html.unescape(cell) for cell in re.findall(r">([^<>]+)</t[hd]>", markup)}
    assert {*SCENARIOS, *STATIONS} <= cells
    for name in ("runoff", "floods-reach-2", "matrix"):
        assert set(SCENARIOS) <= set(ElementTree.parse(out / f"figures/{name}.svg").getroot().itertext())
    assert set(suite.open_run(out).table("ranking")["scenario"]) == set(SCENARIOS)
    for table in out.glob("tables/*.csv"):
        assert not pd.read_csv(table, dtype=str).stack().str.startswith("=").any()


def test_every_figure_is_saved_for_print_and_says_that_it_is_synthetic(out):
    names = suite.open_run(out).figure_names
    assert {"matrix", "sensitivity", "dotty", "alignment", "taylor", "station-maps", "band-reach-1"} <= set(names)
    for name in names:
        assert "Synthetic data" in (out / f"figures/{name}.svg").read_text("utf-8")
        with Image.open(out / f"figures/{name}.png") as picture:
            assert picture.width == 2250
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_a_monthly_gauge_is_drawn_by_month_and_a_scenario_keeps_its_colour(out, markup):
    run = suite.open_run(out)
    observed, simulated = run.figure("hydrographs-reach-1", ["../x"]).axes[0].lines
    days = pd.read_csv(out / "flows.csv", index_col=0, parse_dates=True).query("reach == 1 and scenario == '../x'")
    months = days["2001":].resample("MS")
    np.testing.assert_allclose(simulated.get_ydata(), months["simulated"].mean())
    np.testing.assert_allclose(observed.get_ydata(), months["observed"].first())
    colour = to_hex(simulated.get_color())
    assert to_hex(run.figure("duration-reach-2").axes[0].lines[3].get_color()) == colour
    assert f'background: {colour.upper()}"></span>../x<' in markup


def cells(markup, after):
    """Return the rows of the first table after some text."""
    table = markup.partition(after)[2].partition("</table>")[0].partition("<tbody>")[2]
    rows = [re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", row, re.S) for row in table.split("</tr>")[:-1]]
    return [[html.unescape(re.sub(r"<[^>]*>", "", cell)).replace("−", "-") for cell in row] for row in rows]


def test_the_stages_of_the_calibration_end_with_the_reported_result(out, markup):
    *stages, last = cells(markup, "The stages of the calibration")
    runoff = pd.read_csv(out / "tables/runoff.csv").query("period == 'calibration' and reach == 2")
    assert sorted(row[0] for row in stages) == ["Iteration 1", "Iteration 2", "Optimisation"]
    assert last[:3] == ["Reported result", f"{runoff['nse'].iloc[0]:.3f}", "112"]
    assert max(row[1] for row in stages) == last[1]


def test_each_forcings_own_parameters_are_those_of_its_calibration(out, markup):
    rows = {name: values for name, *values in cells(markup, "The parameters calibrated on each scenario")}
    own = pd.read_csv(out / "calibration/checks/own =1+1.csv").iloc[0]
    assert float(rows["r__CN2.mgt"][1]) == pytest.approx(own["r__CN2.mgt"], rel=0.01)
    assert (
        pd.read_csv(out / "tables/parameters_by_forcing.csv", index_col=0).at["r__CN2.mgt", "own =1+1"] == own.iloc[1]
    )
    # 0.8 of the rain needs a larger share to run off, and the range ends at 0.2.
    assert float(rows["r__CN2.mgt"][0]) == pytest.approx(0.1, abs=0.03) and float(rows["r__CN2.mgt"][2]) > 0.18


def test_the_summary_of_the_findings_has_the_quality_tables_counts(out, markup):
    counts = [row[4] for row in cells(markup, '<h2 id="quality">')]
    total = sum(int(count.replace(",", "")) for count in counts if count != "–")
    assert total == pd.read_csv(out / "tables/quality.csv")["count"].sum() > 0
