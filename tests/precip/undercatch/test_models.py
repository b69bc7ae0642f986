import json
import shutil

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.precip.undercatch import apply_undercatch, fit_undercatch, transfer_undercatch
from suite.precip.undercatch.model import UndercatchModel
from suite.report.undercatch import report_undercatch
from suite.tables import read_written
from tests.support.undercatch import OFFERED, PAIR_COLUMNS, pairs

STATION = {name: column for name, column in PAIR_COLUMNS.items() if name != "reference"}
OPTIONS = PAIR_COLUMNS | OFFERED | {"trials": 4, "synthetic": True}


def saved(table, path):
    table.to_csv(path)
    return path


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    fit_undercatch(saved(pairs(), folder / "site.csv"), folder / "results", shield="single-alter", **OPTIONS)
    return folder / "results"


def test_selection_finds_the_third_variable_and_the_trees_beat_the_function(fitted):
    assert set(UndercatchModel.load(fitted).trees.features) == {"measured", "wind", "temperature", "humidity"}
    scores = read_written(fitted / "scores.csv").set_index("method")
    assert scores["rmse"].idxmin() == "xgboost"
    assert scores["rmse"].idxmax() == "uncorrected"
    assert abs(scores.at["refit", "rb"]) < abs(scores.at["published", "rb"])
    assert abs(scores.at["xgboost", "rb"]) < 5
    later = pairs()[365 * 24 :].query("reference > 0")
    assert scores.at["uncorrected", "rb"] == pytest.approx(100 * (later["gauge"].sum() / later["reference"].sum() - 1))


def test_nothing_in_the_validation_half_reaches_the_model(fitted, tmp_path):
    changed = pairs()
    changed[365 * 24 :] = pairs(seed=9)[365 * 24 :]
    fit_undercatch(saved(changed, tmp_path / "site.csv"), tmp_path / "results", shield="single-alter", **OPTIONS)
    for name in ("model.json", "trees.json", "selection.csv", "search.csv"):
        assert (tmp_path / "results/model" / name).read_bytes() == (fitted / "model" / name).read_bytes()


def test_shap_values_add_up_to_the_correction(fitted):
    model = UndercatchModel.load(fitted)
    wet = pairs(seed=4).rename(columns={"gauge": "measured", "air": "temperature"}).query("measured > 0")
    contributions = model.trees.contributions(wet)
    np.testing.assert_allclose(contributions.sum(axis=1), model.correct(wet, "xgboost")[0], atol=1e-3)
    assert contributions["humidity"].corr(wet["humidity"]) < -0.5 < 0.5 < contributions["wind"].corr(wet["wind"])


def test_a_saved_model_corrects_as_it_was_scored_and_is_all_text(fitted):
    validation = read_written(fitted / "validation.csv")
    for using in ("xgboost", "refit"):
        corrected = apply_undercatch(fitted.parent / "site.csv", model=fitted, using=using, **STATION)
        np.testing.assert_allclose(corrected["precipitation"][validation["time"]], validation[using], atol=1e-5)
        assert not corrected.query("measured == 0")["precipitation"].any()
    assert "learner" in json.loads((fitted / "model/trees.json").read_text())
    assert {file.suffix for file in (fitted / "model").iterdir()} == {".json", ".csv"}


def test_missing_weather_stays_measured_and_a_missing_feature_gets_the_function(fitted, tmp_path, caplog):
    table = pairs(seed=5, days=60).query("gauge > 0").drop(columns=["reference", "pressure", "satellite"])
    table.loc[table.index[:3], "wind"] = table.loc[table.index[3:5], "air"] = np.nan
    table.loc[table.index[5:9], "humidity"] = np.nan
    trees, function = (
        apply_undercatch(saved(table, tmp_path / "gappy.csv"), model=fitted, using=using, **STATION)
        for using in (None, "refit")
    )
    assert trees["precipitation"][:5].tolist() == table["gauge"][:5].tolist()
    assert trees["uncorrected_steps"].sum() == 5
    assert trees["precipitation"][5:9].equals(function["precipitation"][5:9])
    assert "4 wet steps lack a feature" in caplog.text


def test_a_daily_model_sums_the_record_first_and_refuses_a_finer_result(tmp_path):
    table = saved(pairs(), tmp_path / "site.csv")
    scores = fit_undercatch(table, tmp_path / "daily", step="1d", target="amount", form="phase", **OPTIONS)
    assert scores.set_index("method")["rb"][["refit", "xgboost"]].abs().max() < 10
    corrected = apply_undercatch(table, model=tmp_path / "daily", **STATION)
    assert len(corrected) == 730
    assert not corrected["missing_steps"].any()
    with pytest.raises(InputError, match="corrects steps of 24 h"):
        apply_undercatch(table, model=tmp_path / "daily", step="6h", **STATION)


def test_a_satellite_stands_in_for_a_dead_anemometer(tmp_path):
    table = pairs().assign(wind=3.0, satellite=lambda table: 0.7 * table["reference"])
    fit_undercatch(saved(table, tmp_path / "site.csv"), tmp_path / "results", **OPTIONS)
    features = UndercatchModel.load(tmp_path / "results").trees.features
    assert "satellite" in features
    assert "wind" not in features


def test_transfer_scores_every_pair_and_reports_it(tmp_path):
    (winters := tmp_path / "calm & cold").mkdir()
    calm = pairs(seed=2, days=300, mean_wind=1.5)
    saved(calm[:4000], winters / "first.csv")
    saved(calm[3990:].rename(columns={"gauge": "pluvio"}), winters / "second.csv")
    windy = saved(pairs(days=300, mean_wind=4.5), tmp_path / "007.csv")
    options = PAIR_COLUMNS | {"column": "gauge|pluvio", "trials": 2, "synthetic": True, "split": "2016-03-01"}
    scores = transfer_undercatch([winters, windy], tmp_path / "results", **options)
    scores = scores.set_index(["trained_on", "site", "method"])["rmse"].unstack()
    assert scores.shape == (6, 3)
    assert scores.notna().all(axis=None)
    assert scores["uncorrected"].groupby("site").nunique().eq(1).all()
    assert (scores.loc["all", "xgboost"] < scores.loc["all", "uncorrected"]).all()

    answer = report_undercatch(tmp_path / "results")
    page = (tmp_path / "results/report.html").read_text("utf-8")
    assert "of 2 pairs" in answer[0]
    assert "synthetic" in answer[-1]
    assert "calm &amp; cold" in page
    assert "calm & cold" not in page
    assert "validated on 2016-03-0" in page
    assert page.count("<figure") == len(list((tmp_path / "results/figures").glob("*.png"))) == 6


def test_unusable_pairs_and_models_are_refused(fitted, tmp_path):
    short = saved(pairs(days=10), tmp_path / "short.csv")
    with pytest.raises(InputError, match="training part has"):
        fit_undercatch(short, tmp_path / "results", **OPTIONS)
    assert not (tmp_path / "results").exists()
    with pytest.raises(InputError, match="named twice"):
        fit_undercatch(short, tmp_path / "results", **OPTIONS | {"features": ["Reference"]})
    with pytest.raises(InputError, match="not an empty folder"):
        fit_undercatch(short, fitted, **OPTIONS)
    with pytest.raises(InputError, match="not distinct"):
        transfer_undercatch([short, short], tmp_path / "results", **OPTIONS)
    with pytest.raises(InputError, match="no model"):
        apply_undercatch(short, model=tmp_path, **STATION)

    copy = shutil.copytree(fitted / "model", tmp_path / "copy")
    (copy / "model.json").write_text(
        (copy / "model.json").read_text().replace('"wind_unit": null', '"wind_unit": "mph"')
    )
    with pytest.raises(InputError, match="fitted with --wind-unit mph"):
        apply_undercatch(short, model=copy, **STATION)
    (copy / "trees.json").write_bytes((copy / "trees.json").read_bytes()[:500])
    with pytest.raises(InputError, match="damaged"):
        apply_undercatch(short, model=copy, **STATION)


def test_the_ratio_extends_to_storms_larger_than_any_in_training(fitted):
    storm = pd.DataFrame({"measured": [40.0], "wind": 5.0, "temperature": -8.0, "humidity": 75.0})
    assert UndercatchModel.load(fitted).correct(storm, "xgboost")[0][0] > 60


def test_weather_outside_the_training_gets_a_notice(fitted, tmp_path, caplog):
    table = pairs().query("gauge > 0")[:50]
    apply_undercatch(saved(table, tmp_path / "seen.csv"), model=fitted, **STATION)
    assert "outside the model's training" not in caplog.text
    table.loc[table.index[:3], "air"] = 45
    apply_undercatch(saved(table, tmp_path / "hot.csv"), model=fitted, **STATION)
    assert "3 wet steps have temperature outside the model's training" in caplog.text
