"""Run folders that real releases wrote open whole, and keep their calibrations and trained models through a new run.

Each archive in ``examples`` is a comparison of the same synthetic inputs, with a small network among its scenarios.
Only its paths were made relative. Never make one anew: add another for another format.
"""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

import suite
from suite.hydro import read_project
from suite.precip import Sources
from suite.runs.layout import FORMAT_VERSION
from tests.conftest import contents

EXAMPLES = {"0.1.0": 1, "0.2.0": 1, "format-2": 2}


@pytest.fixture(params=EXAMPLES)
def old(request, tmp_path):
    for name in ("inputs", request.param):
        with tarfile.open(Path(__file__).with_name("examples") / f"synthetic_{name}.tar.xz") as archive:
            archive.extractall(tmp_path, filter="data")
    return tmp_path / f"run-{request.param}"


def test_it_opens_whole_and_its_model_and_calibration_can_be_used_as_they_lie(old, tmp_path):
    before, run = contents(old), suite.open_run(old)
    assert run.provenance["format_version"] == EXAMPLES[old.name.removeprefix("run-")]
    for name in run.table_names:
        assert len(run.table(name)) == len(pd.read_csv(old / run.table_path(name)))
    assert run.field_names == run.scenarios == ["OBS", "SAT", "NET"] and run.answer and run.methods
    assert suite.run_history(old).loc["current", ["calibrated_on", "models"]].tolist() == ["OBS", "NET"]
    for folder in suite.run_history(old)["folder"]:  # the example of format 2 has an earlier calibration too
        assert len(suite.open_run(folder).table("best")) == 1

    sources = Sources(products={"SAT": tmp_path / "satellite.nc"}, subbasins=tmp_path / "subbasins.csv")
    applied = suite.apply_saved_model(run.model("NET"), sources, tmp_path / "applied", provisional=True)
    rain = pd.read_csv(applied / "forcing.csv", index_col="date", parse_dates=True)
    assert len(rain) > 1400 and rain.to_numpy() == pytest.approx(
        run.forcing("NET").loc[rain.index].to_numpy(), abs=0.02
    )

    own = read_project(tmp_path / "TxtInOut").inputs["mgt"]["CN2"]
    exported = read_project(suite.export_scenario(old, "NET", tmp_path / "exported"))
    assert exported.inputs["mgt"]["CN2"] == pytest.approx(own * (1 + run.table("best").at[0, "r__CN2.mgt"]))
    assert contents(old) == before


def test_an_export_keeps_the_runs_revision_and_finds_a_project_that_has_moved(old, tmp_path):
    moved = (tmp_path / "TxtInOut").rename(tmp_path / "moved")
    (moved / "revision.txt").write_text("revision 664\n")
    assert read_project(suite.export_scenario(old, "OBS", tmp_path / "exported", project=moved)).revision == "692"


@pytest.mark.parametrize("old", ["0.2.0"], indirect=True)
def test_its_entry_in_the_history_needs_no_inputs_once_the_study_has_run(old, tmp_path):
    flow = suite.open_run(old).table("flows").query("scenario == 'OBS'")["simulated"]
    suite.calibrate_study(tmp_path / "small.yaml", old)
    (tmp_path / "TxtInOut").rename(tmp_path / "gone")
    predicted = suite.predict_flow(old / "history" / "1").flow["simulated"]
    assert predicted.to_numpy() == pytest.approx(flow.to_numpy(), rel=1e-3, abs=1e-3)


def test_a_new_run_keeps_its_calibration_and_models_and_the_earlier_scores(old, tmp_path, caplog):
    def kept(folder):
        files = contents(folder / "calibration")
        calibration = {
            name: files[name] for name in files if not any(word in name for word in ("set", "checks", "band"))
        }
        return calibration, contents(folder / "models")

    band = suite.open_run(old).table("band")  # it is simulated again, and the engine's last digit may differ
    study, labels = suite.load_study(tmp_path / "small.yaml"), set()
    study = study.changed(calibration={"checks": False})
    before, scores = kept(old), (old / "tables/runoff.csv").read_bytes()
    flow = tmp_path / "flow.csv"
    flow.write_bytes(flow.read_bytes().replace(b"\n", b"\r\n"))  # saved again, with the same numbers
    suite.correct_study(study, old)
    assert kept(old) == before
    run = suite.open_run(suite.compare_study(study, old, progress=lambda label, *_: labels.add(label)))
    assert kept(old) == before and not [label for label in labels if label.startswith(("Calibrating", "Fitting"))]
    pd.testing.assert_frame_equal(run.table("band"), band, rtol=1e-4, atol=1e-6)
    assert run.provenance["format_version"] == FORMAT_VERSION and run.answer and run.methods
    assert scores in [file.read_bytes() for file in old.glob("**/tables/runoff.csv")]
    if EXAMPLES[old.name.removeprefix("run-")] < FORMAT_VERSION:
        assert "The stored calibration is used as it is" in caplog.text and "--update" in caplog.text
