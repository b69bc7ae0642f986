"""The whole stage on a synthetic basin. These test behaviour, and are no evidence of skill on real rain."""

import json
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from multiprocessing import get_context

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
import torch
import xarray as xr

from suite import precip
from suite.errors import InputError
from suite.precip import CrossValidation, GaugesSettings, MergeSettings, NetworkSettings, RawSettings
from suite.precip.methods.corrector import corrector_class
from suite.precip.methods.networks.network import Network

GAUGES, KRIGING = GaugesSettings(), GaugesSettings(interpolation="kriging")
RAW, MERGE = RawSettings(products="SAT"), MergeSettings(products="SAT")
NETWORK = NetworkSettings(products="SAT", sample_budget=1000)
TREES, QUANTILES = precip.BoostingSettings(products="SAT"), precip.QuantileSettings(products="SAT")
TRANSFORMER = precip.TransformerSettings(products="SAT", sample_budget=1000, days_before=5)
OTHER_NETWORKS = (
    precip.LstmSettings(products="SAT", sample_budget=1000, ensemble=2, predictors=["dem", "slope"]),
    precip.CnnLstmSettings(products="SAT", sample_budget=1000, window=7),
    NetworkSettings(products="SAT", sample_budget=1000, window=11, attention="equations"),
    TRANSFORMER,
)


def each(*methods):
    return pytest.mark.parametrize("method", methods, ids=lambda method: method.method)


def run(basin, method, inputs=None, folds=2, **options):
    options = {"name": "X", "cross_validation": CrossValidation(folds=folds), "training": basin.training} | options
    return precip.correct(inputs or basin.inputs(), method, **options)


def rmse(result, basin):
    return np.sqrt(((result.held_out - basin.readings)["2001-10":].iloc[:, :9] ** 2).mean(axis=None))


@each(KRIGING, MERGE, NETWORK, TREES, QUANTILES)
def test_no_leak_from_a_held_out_station(basin, method):
    before = run(basin, method)
    basin.readings["S2"] = basin.readings["S2"].to_numpy()[::-1] * 3
    after = run(basin, method)
    pd.testing.assert_frame_equal(before.held_out.iloc[:, ::2], after.held_out.iloc[:, ::2], check_exact=True)
    assert not before.held_out["S1"].equals(after.held_out["S1"])


@each(KRIGING, MERGE, NETWORK, TREES, QUANTILES)
def test_no_leak_from_validation_days(basin, method):
    before = run(basin, method)
    basin.readings.loc["2001-10":] += 40
    after = run(basin, method)
    np.testing.assert_equal(before.model.state, after.model.state)
    pd.testing.assert_frame_equal(before.held_out[:"2001-09-29"], after.held_out[:"2001-09-29"], check_exact=True)


def test_no_leak_from_an_unseen_fortnight(basin):
    before = run(basin, TREES, training=None, unseen_days=True)
    basin.readings.loc["2001-06-01"] += 80
    after = run(basin, TREES, training=None, unseen_days=True)
    assert before.unseen_days.loc["2001-06-01"].equals(after.unseen_days.loc["2001-06-01"])
    changed = ((before.unseen_days - after.unseen_days).abs() > 0).any(axis=1)
    assert changed.any() and not changed.iloc[151 % 42 :: 42].any()
    assert after.unseen_days.iloc[:, :9].notna().all(axis=None)


@each(MERGE, NETWORK, TRANSFORMER)
def test_the_seed_matters_and_the_number_of_workers_does_not(basin, method):
    one, three = (run(basin, method, workers=workers) for workers in (1, 3))
    xr.testing.assert_identical(one.field, three.field)
    pd.testing.assert_frame_equal(one.held_out, three.held_out, check_exact=True)
    assert not one.field.equals(run(basin, method, seed=2).field)


def test_folds_give_the_same_in_another_process(basin):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        for method in (MERGE, NETWORK):
            here, there = run(basin, method), run(basin, method, executor=executor)
            xr.testing.assert_identical(here.field, there.field)
            pd.testing.assert_frame_equal(here.held_out, there.held_out, check_exact=True)


@each(GAUGES, KRIGING, RAW, MERGE, NETWORK, TREES, QUANTILES, *OTHER_NETWORKS)
def test_a_saved_model_gives_the_same_field_again(basin, method, tmp_path):
    result = run(basin, method)
    precip.save_model(result.model, tmp_path / "model")
    inputs = basin.inputs() if result.model.reads_gauges else basin.inputs(gauges=None)
    xr.testing.assert_allclose(precip.apply_model(precip.load_model(tmp_path / "model"), inputs), result.field)
    assert result.field.min() >= 0 and list(result.forcing) == [1, 2] and result.forcing.notna().all(axis=None)
    assert result.forcing.sum().min() > basin.readings.sum().mean() / 4  # however briefly a network has trained


def test_a_model_refuses_other_inputs_and_damaged_files(basin, tmp_path):
    model = run(basin, MERGE).model
    for changes in ({"predictors": {}}, {"grid": {"resolution": 0.05}}):
        with pytest.raises(InputError, match=r"fitted with a resolution of 0.1°, dem"):
            precip.apply_model(model, basin.inputs(**changes))
    precip.save_model(model, tmp_path)
    (tmp_path / "state.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(InputError, match="damaged"):
        precip.load_model(tmp_path)


@pytest.mark.parametrize("resolution", [0.03, 0.25])
def test_raw_stays_raw_on_any_study_grid(basin, resolution):
    result = run(basin, RAW, basin.inputs(grid={"resolution": resolution}))
    cells = basin.satellite[:, 2:6, 2:5]
    expected = cells.weighted(np.cos(np.radians(cells.lat))).mean(["lat", "lon"])
    np.testing.assert_allclose(result.forcing[1], expected, rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(result.held_out["S1"], basin.satellite[:, 1, 5], rtol=1e-6)


def test_a_written_field_is_a_product_with_the_same_forcing(basin, tmp_path):
    result = run(basin, GAUGES)
    precip.write_field(result.field, tmp_path / "field.nc")
    again = run(basin, RAW, basin.inputs(products={"SAT": tmp_path / "field.nc"}))
    pd.testing.assert_frame_equal(again.forcing, result.forcing, atol=1e-3)


def test_another_product_changes_nothing(basin, tmp_path):
    before = run(basin, MERGE)
    basin.satellite[:100, ::2, ::2].to_netcdf(tmp_path / "coarse.nc")
    inputs = basin.inputs(products={"COARSE": tmp_path / "coarse.nc", "SAT": tmp_path / "satellite.nc"})
    coarse = run(basin, RawSettings(products="COARSE"), inputs)
    xr.testing.assert_identical(run(basin, MERGE, inputs).field, before.field)
    assert coarse.field.lon.equals(before.field.lon) and tmp_path / "coarse.nc" not in inputs.files(MERGE)


def test_a_station_off_the_product_is_not_scored_but_feeds_interpolation(basin, caplog):
    inputs = basin.inputs()
    results = {method.method: run(basin, method, inputs) for method in (GAUGES, RAW, MERGE, NETWORK)}
    assert results["raw"].held_out["S9"].isna().all() and results["a-cnn-lstm"].held_out["S9"].isna().all()
    assert caplog.text.count("station S9: off the product's grid") == 1
    held_out = precip.gather_held_out(inputs.gauges, {name: result.held_out for name, result in results.items()})
    scores = precip.score_held_out(held_out, {"calibration": basin.training})
    assert list(scores["n"]) == [9 * 273] * 4
    basin.readings["S9"] += 50
    assert run(basin, MERGE).forcing[2].sum() != results["merge"].forcing[2].sum()
    xr.testing.assert_identical(run(basin, NETWORK).field, results["a-cnn-lstm"].field)


@pytest.mark.parametrize(
    ("method", "empty"),
    [(GAUGES, [10, 30]), (RAW, [20, 30]), (NETWORK, [20, 30]), (TREES, [20, 30]), (QUANTILES, [20, 30]), (MERGE, [30])],
    ids=str,
)
def test_a_day_without_data_stays_empty(basin, method, empty):
    basin.readings.iloc[[10, 30]] = np.nan
    basin.satellite[[20, 30]] = np.nan
    result = run(basin, method)
    assert list(np.flatnonzero(result.forcing[1].isna())) == empty
    assert result.findings.query("subject == 'subbasin 1'")["count"].item() == len(empty)


def test_the_period_cuts_the_results(basin):
    period = pd.Timestamp("2001-02-01"), pd.Timestamp("2002-06-01")
    forcing = run(basin, MERGE, basin.inputs(period)).forcing
    assert (forcing.index.name, forcing.index[0], len(forcing)) == ("time", period[0], 334)


def test_merge_learns_the_relief_that_kriging_misses(basin):
    assert rmse(run(basin, MERGE, folds=5), basin) < 0.85 * rmse(run(basin, KRIGING, folds=5), basin)


def test_merge_stays_with_kriging_when_the_product_is_noise(basin):
    basin.satellite.values = np.random.default_rng(3).gamma(0.3, 20, basin.satellite.shape)
    merged = run(basin, MERGE, basin.inputs(predictors={}), folds=5)
    assert rmse(merged, basin) < 1.02 * rmse(run(basin, KRIGING, folds=5), basin)


def test_merge_turns_to_the_satellite_when_the_gauges_stop(basin):
    truth = basin.readings["2001-10":].mean(axis=1)
    basin.readings = basin.readings[:"2001-09"]
    result = run(basin, MERGE)
    estimate = result.forcing["2001-10":].mean(axis=1)
    assert estimate.corr(truth) > 0.9 and estimate.sum() == pytest.approx(truth.sum(), rel=0.2)
    assert result.findings.query("subject == 'all stations'")["count"].item() == 92


@each(*(network.model_copy(update={"sample_budget": 20_000}) for network in (NETWORK, TRANSFORMER)), TREES)
def test_a_model_learns_that_the_satellite_is_a_day_late(basin, method):
    basin.satellite = basin.satellite.roll(time=1)
    result = run(basin, method)
    assert rmse(result, basin) < 0.6 * basin.readings["2001-10":].stack().std()
    wet = (result.held_out.iloc[:, :9] > 0).mean(axis=None) / (basin.readings.iloc[:, :9] > 0).mean(axis=None)
    assert 0.75 < wet < 1.25


@each(NETWORK, TREES, *OTHER_NETWORKS)
def test_a_cell_gets_the_same_rain_alone_as_in_a_field(basin, method):
    inputs = basin.inputs()
    predictors, _ = inputs.predictors(method)
    model = corrector_class(method.method).fit(method, inputs.gauges, predictors, 1)
    centres, days = inputs.grid.centres, inputs.gauges.days[:40]
    field = model.predict(inputs.gauges, predictors, days, centres)
    alone = model.predict(inputs.gauges, predictors, days[7:], centres[[9]])
    np.testing.assert_allclose(alone[:, 0], field[7:, 9], atol=1e-3)
    assert alone.any()


@each(GAUGES, KRIGING, MERGE)
def test_a_single_gauge_makes_a_forcing_but_no_score(basin, method):
    basin.stations, basin.readings = basin.stations.iloc[[2]], basin.readings[["S2"]]
    result = run(basin, method)
    assert result.forcing[1].sum() == pytest.approx(basin.readings["S2"].sum(), rel=0.1)
    assert result.held_out.isna().all(axis=None) and "not scored" in set(result.findings["action"])


@each(TREES, QUANTILES, TRANSFORMER)
def test_a_single_gauge_and_constant_predictors_give_the_gauges_volume(basin, method):
    basin.stations, basin.readings = basin.stations.iloc[[2]], basin.readings[["S2"]]
    basin.satellite[:], basin.elevation[:] = 2.0, 100.0
    forcing = run(basin, method, training=None).forcing
    assert list(forcing.sum()) == pytest.approx([basin.readings["S2"].sum()] * 2, rel=0.02)


@each(GAUGES, KRIGING, MERGE, TREES)
def test_coincident_gauges_and_a_dry_year_are_no_trouble(basin, method):
    basin.stations.loc[[1, 2], ["lat", "lon"]] = basin.stations.loc[0, ["lat", "lon"]].to_numpy(float)
    basin.readings = basin.readings.reindex(pd.date_range("2000", "2001-12-31", name="date"), fill_value=0.0)
    basin.satellite = basin.satellite.reindex(time=basin.readings.index.rename("time"), fill_value=0.0)
    forcing = run(basin, method, basin.inputs(predictors={}), training=None).forcing
    assert forcing[:"2000-12-28"].max(axis=None) == 0
    assert forcing.sum().mean() == pytest.approx(basin.readings.sum().mean(), rel=0.25)


def test_quantile_mapping_undoes_a_distortion_that_changes_with_the_season(basin):
    days = pd.date_range("1998", "2001-12-31", name="time")
    truth = pd.Series(np.maximum(np.random.default_rng(1).normal(0, 15, len(days)), 0).round(1), days)
    seen = (np.sqrt(truth) * np.where(days.month <= 6, 2, 9) + 0.3).to_numpy()[:, None, None]
    basin.satellite = basin.satellite.reindex(time=days).copy(data=seen * np.ones((10, 10)))
    basin.readings = pd.DataFrame(dict.fromkeys(basin.readings, truth)).rename_axis("date")
    rain = run(
        basin, precip.QuantileSettings(products="SAT", seasonal=True, highest_quantile=1), training=None
    ).forcing[1]
    chosen = days.month.isin([3, 4, 9, 10]) & (truth < 30)
    np.testing.assert_allclose(rain[chosen], truth[chosen], atol=0.5, rtol=0.03)


def test_a_missing_gpu_and_a_window_too_small_are_named(basin, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA device"):
        run(basin, NetworkSettings(products="SAT", device="cuda"))
    with pytest.raises(ValueError, match="needs padding"):
        NetworkSettings(products="SAT", window=9, padding=False)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no CUDA device")
@each(NETWORK, *OTHER_NETWORKS)
def test_a_network_trained_on_a_gpu_repeats_and_gives_the_same_rain_without_one(basin, method, monkeypatch):
    trained = run(basin, method.model_copy(update={"device": "cuda"}))
    assert trained.field.equals(run(basin, method.model_copy(update={"device": "cuda"})).field)
    assert rmse(trained, basin) < 1.25 * rmse(run(basin, method), basin)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    del trained.model.networks
    difference = abs(precip.apply_model(trained.model, basin.inputs()) - trained.field)
    assert difference.mean() < 0.01 * trained.field.mean()


def test_bfloat16_is_used_only_when_asked_for_and_refused_on_a_processor_without_it(basin, monkeypatch):
    enabled = []
    monkeypatch.setattr("torch.autocast", lambda _, **how: enabled.append(how["enabled"]) or nullcontext())
    monkeypatch.setattr("suite.precip.methods.networks.network.has_bfloat16", lambda: True)
    inputs, usual = basin.inputs(), NetworkSettings(products="SAT", sample_budget=1000)
    asking, predictors = usual.model_copy(update={"precision": "bfloat16"}), inputs.predictors(usual)[0]
    Network.fit(usual, inputs.gauges, predictors, 1)
    assert set(enabled) == {False}
    Network.fit(asking, inputs.gauges, predictors, 1)
    assert True in enabled
    monkeypatch.setattr("suite.precip.methods.networks.network.has_bfloat16", lambda: False)
    with pytest.raises(InputError, match="no bfloat16 arithmetic"):
        Network.fit(asking, inputs.gauges, predictors, 1)


@each(KRIGING, MERGE)
def test_a_dry_record_gives_no_rain(basin, method):
    basin.readings[:] = 0.0
    assert (run(basin, method).forcing == 0).all(axis=None)


@each(NETWORK, TREES, QUANTILES)
def test_a_model_that_could_never_give_rain_is_refused(basin, method):
    basin.readings.loc[:"2001-09"] = 0.0
    with pytest.raises(InputError, match="scenario 'X': The gauges have no rain on any training day"):
        run(basin, method)


def test_a_product_without_rain_is_not_mapped_to_a_dry_forcing(basin):
    basin.satellite[:] = 0.0
    with pytest.raises(InputError, match="the products give none"):
        run(basin, QUANTILES)


def test_merge_makes_up_no_dry_days_after_a_dry_training_period(basin):
    basin.readings.loc[:"2001-09"], basin.readings.loc["2001-12":] = 0.0, np.nan
    forcing = run(basin, MERGE).forcing
    assert forcing["2001-10":"2001-11"].sum().min() > 0 and forcing["2001-12":].isna().all(axis=None)


def test_a_listed_predictor_that_the_study_lacks_is_named(basin):
    inputs = basin.inputs(predictors={"dem": basin.inputs().sources.predictors.dem})
    listed = TREES.model_copy(update={"predictors": ("evaporation",)})
    assert "evaporation" in set(run(basin, listed, inputs).findings["subject"])
    assert "evaporation" not in set(run(basin, TREES, inputs).findings["subject"])


def test_a_scenario_that_cannot_be_scored_does_not_stop_the_others(basin):
    basin.stations, basin.readings = basin.stations.iloc[[2]], basin.readings[["S2"]]
    inputs = basin.inputs()
    predictions = {method.method: precip.hold_out(inputs, method) for method in (GAUGES, RAW)}
    assert list(precip.score_held_out(precip.gather_held_out(inputs.gauges, predictions))["n"]) == [0, 365]


def test_an_lstm_saved_without_a_window_sees_one_cell(basin, tmp_path):
    result = run(basin, precip.LstmSettings(products="SAT", sample_budget=1000, window=1))
    precip.save_model(result.model, tmp_path / "model")
    card = json.loads((tmp_path / "model" / "model.json").read_text())
    del card["settings"]["window"]
    (tmp_path / "model" / "model.json").write_text(json.dumps(card))
    xr.testing.assert_allclose(precip.apply_model(precip.load_model(tmp_path / "model"), basin.inputs()), result.field)


def test_what_a_method_lacks_is_named(basin):
    with pytest.raises(InputError, match="needs rain gauges"):
        run(basin, MERGE, basin.inputs(gauges=None))
    with pytest.raises(InputError, match="no product 'IMERG'"):
        run(basin, RawSettings(products="IMERG"))
    with pytest.raises(InputError, match="scenario 'X': Gauges and products share 0 days"):
        run(basin, NETWORK, training=(pd.Timestamp("1990"), pd.Timestamp("1991")))
    basin.subbasins[2] = shapely.box(10.5, 45.2, 11.2, 45.6)
    with pytest.raises(InputError, match="subbasin 2: Product 'SAT'"):
        run(basin, NETWORK)
    assert run(basin, MERGE).forcing.notna().all(axis=None)


def test_geometry_is_written_in_degrees(basin, tmp_path):
    basin.inputs().write_geometry(tmp_path / "geometry.gpkg")
    stations, subbasins = (
        geopandas.read_file(tmp_path / "geometry.gpkg", layer=name) for name in ("stations", "subbasins")
    )
    assert stations.set_index("id").geometry["S9"].coords[0] == pytest.approx((11.15, 45.55))
    assert list(subbasins["subbasin"]) == [1, 2] and subbasins.crs == 4326


def test_importing_the_package_loads_no_learning_library():
    code = "import sys, suite.precip; print({'torch', 'xgboost'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"
