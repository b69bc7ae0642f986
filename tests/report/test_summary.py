"""The report across basins, from tables written by hand."""

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import suite
from suite import InputError
from suite.cli import app
from tests.support.written_run import rain_tables, run_of


def edit_study(folder, **keys):
    file = folder / "study.yaml"
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_bytes()) | keys))


@pytest.fixture
def basins(tmp_path):
    """A is clearly best in the north, and level with B in the south."""
    rain = rain_tables({"A": 4.0, "B": 5.0}, [("A", "B", -1.0, -1.5, -0.5)])
    run_of(tmp_path / "north", {"A": 0.8, "B": 0.6}, [("A", "B", 0.2, 0.1, 0.3)], **rain)
    run_of(tmp_path / "south", {"A": 0.7, "B": 0.72}, [("A", "B", -0.02, -0.05, 0.01)])
    return [tmp_path / "north", tmp_path / "south"]


def test_the_command_writes_one_table_and_one_page(basins, tmp_path):
    edit_study(basins[1], name="=<b>south</b>")
    done = CliRunner().invoke(app, ["summary", *map(str, basins), str(basins[0]), "--to", str(tmp_path / "all")])
    assert done.exit_code == 0, done.stderr
    table = pd.read_csv(tmp_path / "all/summary.csv")
    assert table["nse"].tolist() == [0.8, 0.6, 0.7, 0.72] and not table["basin"].str.startswith("=").any()
    assert table["place"].tolist() == ["best", "behind", "not significantly behind", "best"]
    assert table["rain_place"].dropna().tolist() == ["best", "behind"]
    page = (tmp_path / "all/report.html").read_text("utf-8")
    assert "In all 2 basins, A gives the best flow, or is not significantly behind." in page
    assert "A is clearly the best in 1 basin and one of several that may be the best in 1 basin." in page
    assert "B is one of several that may be the best in 1 basin and clearly behind in 1 basin." in page
    assert "<b>south" not in page and "&lt;b&gt;south" in page


def test_a_synthetic_basin_is_labelled_and_counts_for_nothing(basins, tmp_path):
    edit_study(basins[0], synthetic=True)
    assert suite.summarize_basins(basins, tmp_path / "all")["synthetic"].tolist() == [True, True, False, False]
    page = (tmp_path / "all/report.html").read_text("utf-8")
    assert "(Synthetic) north" in page and "These counts leave out north" in page and "clearly the best" not in page


def test_studies_of_one_name_stay_apart_and_nothing_is_overwritten(basins, tmp_path):
    edit_study(basins[0], name="south")
    assert suite.summarize_basins(basins)["basin"].nunique() == 2
    with pytest.raises(InputError, match="not a run folder"):
        suite.summarize_basins([*basins, tmp_path])
    with pytest.raises(InputError, match="not an empty folder"):
        suite.summarize_basins(basins, basins[0])


def test_a_run_of_the_first_release_is_summarised(format_1):
    table = suite.summarize_basins(format_1).set_index("scenario")
    assert table.at["OBS", "nse"] == pytest.approx(0.920, abs=5e-4) and table["rain_rmse"].notna().all()


def test_the_opening_names_the_basins_with_a_poor_model_or_a_failed_check(tmp_path):
    pairs = [("A", "B", 0.2, 0.1, 0.3)]
    run_of(tmp_path / "poor", {"A": 0.3, "B": 0.1}, pairs)
    run_of(tmp_path / "unsure", {"A": 0.8, "B": 0.6}, pairs, checks={("seed", "seed 2"): {"A": 0.6, "B": 0.7}})
    suite.summarize_basins([tmp_path / "poor", tmp_path / "unsure"], tmp_path / "all")
    page = (tmp_path / "all/report.html").read_text("utf-8")
    assert "No scenario gives satisfactory flow in poor." in page and "In unsure, another scenario comes first" in page
