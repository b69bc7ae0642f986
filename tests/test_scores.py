import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from suite.scores import FLOW_SCORES, flow_score_intervals, flow_scores, paired_nse_difference, precipitation_scores


def daily(values, start="2001-01-01"):
    return pd.Series(values, pd.date_range(start, periods=len(values)), dtype=float)


def persistent_noise(generator, days):
    return daily(lfilter([0.45], [1, -0.9], generator.normal(size=days)))


def test_flow_scores_by_hand_on_the_dates_that_both_have():
    observed = daily([1, 2, np.nan, 3, 50], "2001-01-02")
    simulated = daily([9, 2, 4, 9, 6])
    # Twice the flow: perfectly correlated, so only NSE and not R2 sees the bias.
    expected = {"n": 3, "nse": -6, "r2": 1, "rmse": (14 / 3) ** 0.5, "kge": 1 - 2**0.5, "pbias": -100}
    assert flow_scores(simulated, observed) == pytest.approx(expected)


def test_undefined_scores_are_nan():
    assert flow_scores(daily([1]), daily([1], "2005-01-01"))["n"] == 0
    assert np.isnan(flow_scores(daily([1, 2, 3]), daily([0.1, 0.1, 0.1]))["nse"])
    dry = precipitation_scores([0, 1], [0, 0])
    assert np.isnan([dry["cc"], dry["rb"], dry["pod"], dry["fbi50"]]).all() and dry["far"] == 1


def test_precipitation_scores_by_hand():
    scores = precipitation_scores([0, 0.1, 60, 0, 50, np.nan], [0, 0, 55, 5.1, 40, 7])
    expected = {"n": 5, "mae": 4.04, "rmse": (151.02 / 5) ** 0.5, "rb": 1000 / 100.1}
    expected |= {"pod": 2 / 3, "far": 1 / 3, "csi": 2 / 4, "fbi50": 2}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def test_precipitation_tables_are_joined_on_their_labels():
    observed = pd.DataFrame({"a": daily([1, 2]), "b": daily([5, 0])})
    scores = precipitation_scores(observed[["b", "a"]].iloc[::-1], observed)
    assert (scores["n"], scores["rmse"], scores["cc"]) == (4, 0, pytest.approx(1))


def test_intervals_equal_a_plain_bootstrap_of_quarters():
    generator = np.random.default_rng(0)
    observed = 5 + persistent_noise(generator, 2191)
    simulated = 0.9 * observed + 0.5 * persistent_noise(generator, 2191)
    quarters = list(observed.groupby(observed.index.to_period("Q")).indices.values())
    draws = [np.concatenate([quarters[k] for k in generator.integers(24, size=24)]) for _ in range(600)]
    plain = pd.DataFrame(flow_scores(daily(simulated.array[days]), daily(observed.array[days])) for days in draws)
    intervals = flow_score_intervals(simulated, observed, seed=1)
    for name in FLOW_SCORES:
        low, high = plain[name].quantile([0.025, 0.975])
        ends = [intervals[f"{name}_low"], intervals[f"{name}_high"]]
        assert ends == pytest.approx([low, high], abs=0.12 * (high - low))
    assert intervals == flow_score_intervals(simulated, observed, seed=1)


def test_a_short_record_has_no_interval():
    assert np.isnan(list(flow_score_intervals(daily(range(100)), daily(range(100)), 1).values())).all()


def test_equally_good_models_are_seldom_told_apart_and_a_worse_one_is():
    covered = 0
    for seed in range(100):
        generator = np.random.default_rng(seed)
        observed, one, other = (persistent_noise(generator, 1461) for _ in range(3))
        result = paired_nse_difference(observed + 0.5 * one, observed + 0.5 * other, observed, seed)
        covered += result["low"] <= 0 <= result["high"]
    assert covered >= 88
    result = paired_nse_difference(observed + 0.5 * one, observed + other, observed, 0)
    assert 0 < result["low"] < result["difference"] < result["high"]
