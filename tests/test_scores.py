import numpy as np
import pandas as pd
import pytest

from suite.scores import flow_score_table, flow_scores, moriasi_rating, precipitation_scores


def daily(values, start="2001-01-01"):
    return pd.Series(values, pd.date_range(start, periods=len(values)), dtype=float)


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


def test_a_table_scores_all_columns_on_the_same_days_and_a_failed_run_takes_none_away():
    observed = daily([1, 3, 2, 194])
    flow = pd.DataFrame({"a": daily([2, 6, 2, 194]), "gap": daily([1, 3, np.nan, 194]), "failed": np.nan})
    table = flow_score_table(flow, observed)
    assert table["n"].tolist() == [3, 3, 0] and table.loc["failed"].drop("n").isna().all()
    logs = np.log(np.array([[1, 3, 194], [2, 6, 194]]) + 0.66)
    assert table.loc["a", "log_nse"] == pytest.approx(1 - np.mean((logs[0] - logs[1]) ** 2) / logs[0].var())


@pytest.mark.parametrize(
    ("scores", "rating"),
    [
        ((0.81, 0.86, 4.9), "very good"),
        ((0.80, 0.86, 0), "good"),
        ((0.9, 0.9, -5), "good"),
        ((0.72, 0.75, 0), "satisfactory"),
        ((0.51, 0.61, 14.9), "satisfactory"),
        ((0.5, 0.9, 0), "unsatisfactory"),
        ((0.9, 0.9, -15), "unsatisfactory"),
        ((-1, np.nan, 0), "unsatisfactory"),
        ((np.nan, np.nan, 0), None),
    ],
)
def test_a_rating_is_the_worst_of_the_three_published_ones(scores, rating):
    assert moriasi_rating(*scores) == rating
