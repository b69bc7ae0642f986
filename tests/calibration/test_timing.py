import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.signal import lfilter

from suite.calibration import Observation, fit_offset
from tests.support.reservoir import BOUNDS, DAYS, RAIN, TRUTH


def flow(hours, share=0.4, recession=0.7):
    later = np.interp(np.arange(len(RAIN)) - hours / 24, np.arange(len(RAIN)), RAIN)
    return lfilter([share * (1 - recession)], [1, -recession], later)


def fit(observed, budget=800, spoil=1.0, **options):
    made = []

    def model_at(hours):
        def simulate(sets):
            made.extend(sets.index)
            runs = [spoil * flow(hours, *pair) for pair in zip(sets["share"], sets["recession"], strict=True)]
            return [xr.DataArray(np.array(runs)[..., None], {"set": sets.index, "time": DAYS, "reach": [1]})]

        return simulate

    timing = fit_offset(model_at, [Observation(1, observed)], BOUNDS, budget, **options)
    assert len(made) <= budget
    return timing


@pytest.mark.parametrize("hours", [-30, 10, 24, 43])
def test_a_known_offset_is_recovered_within_three_hours(hours):
    noise = np.random.default_rng(1).lognormal(0, 0.1, len(DAYS))
    timing = fit(pd.Series(flow(hours) * noise, DAYS).iloc[::2])
    assert timing.hours == pytest.approx(hours, abs=3)
    assert timing.trials.query("used")["hours"].tolist() == [timing.hours]


@pytest.mark.parametrize("seed", range(3))
def test_no_offset_is_found_where_there_is_none(seed):
    assert fit(TRUTH * np.random.default_rng(seed).lognormal(0, 0.15 * seed, len(DAYS))).hours == 0


@pytest.mark.parametrize(("calibration_runs", "expected"), [(20, 160), (1280, 320), (3664, 640)])
def test_without_an_offset_the_fit_takes_a_quarter_as_many_runs_as_a_short_calibration(calibration_runs, expected):
    noisy = TRUTH * np.random.default_rng(1).lognormal(0, 0.15, len(DAYS))
    timing = fit(noisy, 2560, calibration_runs=calibration_runs)
    assert (timing.hours, timing.runs) == (0, expected)


@pytest.mark.parametrize("hours", [-30, 10, 43])
def test_a_short_calibration_still_recovers_an_offset_in_fewer_runs(hours):
    observed = pd.Series(flow(hours) * np.random.default_rng(1).lognormal(0, 0.1, len(DAYS)), DAYS)
    short, usual = fit(observed, 2560, calibration_runs=384), fit(observed, 2560)
    assert short.hours == pytest.approx(hours, abs=3) and short.runs < 0.7 * usual.runs


@pytest.mark.parametrize(("budget", "spoil"), [(16, 1.0), (200, np.nan)])
def test_a_tiny_budget_or_a_model_that_fails_leaves_the_dates_alone(budget, spoil):
    assert fit(TRUTH, budget, spoil).hours == 0
