"""Real gauges and products, against figures that were computed independently of this package."""

import pandas as pd
import pytest

from suite import precip


def open_inputs(folder, products, **more):
    gauges = {"precipitation": folder / "gauges.csv", "stations": folder / "stations.csv"}
    gauges["quality"] = {"false_zeros": "flag"}  # those figures count every reading
    products = {name: folder / f"{name}.nc" for name in products}
    return precip.Inputs(
        precip.Sources(gauges=gauges, products=products, predictors={"dem": folder / "dem.tif"}, **more)
    )


def score(inputs, product, training=None, periods=None):
    methods = (
        precip.GaugesSettings(),
        precip.RawSettings(products=product),
        precip.MergeSettings(products=list(inputs.sources.products)),
    )
    results = {each.method: precip.correct(inputs, each, name=each.method, training=training) for each in methods}
    held_out = precip.gather_held_out(inputs.gauges, {name: result.held_out for name, result in results.items()})
    return results, precip.score_held_out(held_out, periods).set_index("scenario")


def test_santa_lucia(shared_data):
    project = shared_data / "swat2012" / "santa-lucia"
    inputs = open_inputs(shared_data / "precip" / "santa-lucia", ["chirps"], subbasins=project / "subbasins.gpkg")
    training, validation = (
        tuple(pd.to_datetime(days)) for days in (["2000-01-01", "2007-12-31"], ["2008-01-01", "2011-12-31"])
    )
    results, scores = score(inputs, "chirps", training, {"validation": validation})
    assert set(scores["n"]) == {20_149}
    assert list(scores["rmse"][:2]) == pytest.approx([4.54, 9.40], abs=0.005)
    assert scores.at["merge", "rmse"] <= 4.45 and abs(scores.at["merge", "rb"]) < 5
    for method, name, tolerance_mm in (("raw", "CHIRPS", 0.07), ("gauges", "OBS", 0.7)):
        reference = pd.read_csv(project / "forcings" / f"{name}.csv.gz", index_col=0).to_numpy()
        assert abs(results[method].forcing.to_numpy()[: len(reference)] - reference).max() < tolerance_mm


def test_valparaiso(shared_data):
    _, scores = score(open_inputs(shared_data / "precip" / "valparaiso", ["chirps", "persiann_cdr"]), "persiann_cdr")
    assert set(scores["n"]) == {8_125}
    assert list(scores["rmse"][:2]) == pytest.approx([2.65, 5.32], abs=0.005)
    assert scores.at["merge", "rmse"] <= 2.58
