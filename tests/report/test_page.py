"""The page and its figures, made from a run folder whose inputs are gone."""

import re
import shutil

import pandas as pd
import pytest
from matplotlib import image

import suite
from suite.report import write_report
from suite.report.figures import hydrographs, uncertainty_band
from suite.report.run import Run
from suite.report.style import figure_style
from tests.study.small_basin import STUDY, Reservoir, write_inputs, write_study


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The second gauge has no observation in the calibration period, and one parameter is fixed."""
    inputs, out = tmp_path_factory.mktemp("inputs"), tmp_path_factory.mktemp("out")
    write_inputs(inputs)
    pd.read_csv(inputs / "flow.csv")[["date", "upper"]].tail(200).to_csv(inputs / "upper.csv", index=False)
    discharge = [*STUDY["discharge"], {"file": "upper.csv", "reach": 1, "role": "validate"}]
    parameters = STUDY["calibration"]["parameters"] | {"v__ESCO.hru": [0.9, 0.9]}
    study = write_study(inputs, discharge=discharge, calibration=STUDY["calibration"] | {"parameters": parameters})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("suite.hydro.open_simulator", lambda project, *_: Reservoir(project, []))
        suite.compare_study(study, out)
    shutil.rmtree(inputs)
    write_report(out, out)
    return out


def test_the_page_needs_no_other_file(out):
    page = (out / "report.html").read_text("utf-8")
    assert all(target.startswith(("data:", "#")) for target in re.findall(r'(?:src|href)="([^"]*)"', page))
    assert set(re.findall(r'href="#(\w+)"', page)) <= set(re.findall(r'id="(\w+)"', page))
    assert page.count("<img") == len(list((out / "figures").glob("*.svg"))) == 9


def test_the_page_shows_the_tables_numbers_and_where_they_came_from(out):
    text = re.sub(r"<[^>]*>", " ", (out / "report.html").read_text("utf-8")).replace("−", "-")
    words = set(text.split())
    for table, column, decimals in (("runoff", "nse", 3), ("precipitation", "rmse", 2), ("sensitivity", "t_stat", 2)):
        assert {f"{value:.{decimals}f}" for value in pd.read_csv(out / f"tables/{table}.csv")[column].dropna()} <= words
    assert "engine: reservoir" in text and "The data is synthetic" in text and "v__ESCO.hru" in words
    assert "Reach 1 has no observed flow in the calibration period" in text
    assert not words & {"nan", "None", "NaT"}


def test_every_figure_is_saved_twice_and_says_that_it_is_synthetic(out):
    for svg in (out / "figures").glob("*.svg"):
        assert "Synthetic data" in svg.read_text("utf-8")
        assert image.imread(svg.with_suffix(".png")).shape[1] == 2000


def test_figures_draw_the_runs_series_with_one_colour_a_scenario(out):
    with figure_style():
        panels, band = hydrographs(Run(out), 2).axes, uncertainty_band(Run(out), 2).axes
    flows = pd.read_csv(out / "flows.csv").query("reach == 2 and period != 'warm-up'")
    for axes, name in zip(panels, ["OBS", "SAT"], strict=False):
        assert axes.lines[1].get_ydata() == pytest.approx(flows.loc[flows.scenario == name, "simulated"].to_numpy())
    assert band[0].lines[0].get_color() == panels[0].lines[1].get_color() != panels[1].lines[1].get_color()
    factors = pd.read_csv(out / "tables/uncertainty.csv").query("reach == 2").iloc[1]
    assert band[1].get_title("right") == f"p-factor {factors.p_factor:.2f}, r-factor {factors.r_factor:.2f}"
