"""Studies that a script makes or changes, on the synthetic small basin."""

import pickle
from datetime import date

import numpy as np
import pandas as pd
import pytest

import suite
from suite import InputError
from tests.conftest import contents
from tests.support.small_basin import STUDY, write_study


def test_a_dictionary_of_python_values_gives_the_results_of_its_file(basin, runs, monkeypatch):
    from_file = suite.compare_study(write_study(basin))
    monkeypatch.chdir(basin)
    study = STUDY | {
        "periods": {"calibration": np.array([2001, 2002]), "validation": (pd.Timestamp("2003"), date(2003, 12, 31))},
        "products": {"SAT": basin / "satellite.nc"},
        "seed": np.int64(1),
    }
    [problem] = suite.check_study(study | {"products": {}}).problems
    assert str(problem).startswith("study, key 'scenarios.SAT.products'")
    run = suite.compare_study(study)
    assert run.resolve() == basin / "study-run"
    assert contents(run / "tables") == contents(from_file / "tables")
    assert suite.export_scenario(study, "SAT", "exported").joinpath("file.cio").exists()
    predicted = suite.predict_flow(study, scenario="SAT").flow["simulated"]
    reported = suite.open_run(run).flows["simulated"].sel(scenario="SAT", reach=2)
    np.testing.assert_allclose(predicted, reported[-len(predicted) :], rtol=1e-4)


def test_a_change_keeps_the_rest_of_its_section_and_replaces_a_set_of_names(basin):
    study = suite.load_study(write_study(basin))
    changed = study.changed(calibration={"runs": 16, "timing": None}, scenarios={"OBS": {"method": "gauges"}})
    assert (changed.calibration.runs, changed.calibration.timing) == (16, "auto")
    assert changed.calibration.parameters == study.calibration.parameters and changed.calibration.iterations == 2
    assert list(changed.scenarios) == ["OBS"] and list(study.scenarios) == ["OBS", "SAT"]
    assert changed.changed(calibration={"timing": None}).calibration.timing == "auto"  # it is no longer stated
    one = study.changed(calibration={"parameters": {"v__ESCO.hru": (0.5, 1)}})
    assert one.calibration.parameters == {"v__ESCO.hru": (0.5, 1)}
    assert study.changed().as_yaml() == suite.load_study(study.as_dict()).as_yaml() == study.as_yaml()


def test_a_changed_study_is_checked_again_and_runs_beside_its_file(basin, runs):
    study = suite.load_study(write_study(basin))
    run = suite.correct_study(study.changed(scenarios={"MINE": {"method": "file", "path": "forcing.csv"}}))
    assert run == basin / "small-run" and [file.name for file in (run / "forcings").iterdir()] == ["MINE.csv"]
    with pytest.raises(InputError, match=r"small\.yaml, key 'scenarios\.SAT\.products'"):
        study.changed(products={})
    with pytest.raises(InputError, match="cannot hold a value of the type DataFrame"):
        study.changed(gauges={"precipitation": pd.DataFrame()})


def test_each_wrong_key_is_one_problem_with_the_keys_that_exist(basin):
    study = write_study(basin, Sead=1, grid={"sediment": True})
    first, second = map(str, suite.check_study(study).problems)
    assert first.endswith("key 'grid.sediment': This key is not known. The keys that can stand here are: resolution.")
    assert second.endswith("key 'Sead': This key is not known. Did you mean 'seed'?")
    with pytest.raises(InputError) as caught:
        suite.load_study(study)
    assert "key 'Sead'" in str(caught.value) == str(pickle.loads(pickle.dumps(caught.value)))


def test_a_misspelt_parameter_does_not_hide_an_idle_one(basin):
    parameters = {"r__CN3.mgt": [-0.2, 0.2], "v__PLAPS.sub": [0, 100]}
    problems = suite.check_study(write_study(basin, calibration={"parameters": parameters})).problems
    assert len(problems) == 2 and "CN3" in str(problems[0]) and "no subbasin has elevation bands" in str(problems[1])
