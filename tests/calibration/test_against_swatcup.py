"""One SUFI-2 iteration as SWAT-CUP itself computed it: 10 runs, 4 parameters, KGE at three gauges."""

import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

from suite.calibration import OBJECTIVES, Observation, band_factors
from suite.calibration.objectives import goals
from suite.calibration.ranges import confidence_margins, recentre

DAYS = pd.date_range("2007-01-01", "2009-12-31", name="time")


@pytest.fixture(scope="module")
def project(shared_data):
    return shared_data / "swatcup" / "parallelswat_zhang"


def rows_of_numbers(path, width):
    rows = (line.split() for line in path.read_text(encoding="latin-1").splitlines())
    return np.array([row for row in rows if len(row) == width and row[0][-1].isdigit()], float)


@pytest.fixture(scope="module")
def bands(project):
    """SWAT-CUP's observed, lower, upper, best and mean flow at each gauge."""
    rows = rows_of_numbers(project / "SUFI2.OUT" / "95ppu.txt", 5)[: 3 * len(DAYS)]
    return [pd.DataFrame(gauge, DAYS) for gauge in rows.reshape(3, len(DAYS), 5)]


def test_goals(project, bands):
    flow = [rows_of_numbers(project / "SUFI2.OUT" / f"FLOW_OUT_{gauge}.txt", 2)[:, 1] for gauge in (1, 2, 3)]
    runs = xr.DataArray(np.stack(flow, -1).reshape(10, -1, 3), {"set": range(10), "time": DAYS, "reach": range(3)})
    observations = [Observation(reach, band[0]) for reach, band in enumerate(bands)]
    echoed = re.findall(r"goal=\s*(\S+)", (project / "Echo" / "echo_goal_fn.txt").read_text(encoding="latin-1"))
    expected = np.array(echoed, float).reshape(10, -1)[:, -1]  # running totals, then each run's goal
    np.testing.assert_allclose(goals(runs, observations, OBJECTIVES["kge"]), expected, atol=2e-6)


def test_p_and_r_factors(project, bands):
    summary = (project / "SUFI2.OUT" / "summary_stat.txt").read_text(encoding="latin-1")
    for band, expected in zip(bands, re.findall(r"FLOW_OUT_\d\s+(\S+)\s+(\S+)", summary), strict=True):
        factors = band_factors(band[1], band[2], band[0], measurement_error=0.1)
        assert (f"{factors['p_factor']:.2f}", f"{factors['r_factor']:.2f}") == expected


def test_new_ranges(project):
    def last_two_columns(path):
        lines = path.read_text(encoding="latin-1").splitlines()
        return np.array([line.split()[-2:] for line in lines if "v__" in line], float)

    runs = np.loadtxt(project / "SUFI2.OUT" / "goal.txt", skiprows=4)
    values, goal = runs[:, 1:-1], runs[:, -1]
    # SWAT-CUP takes Student's t from a coarse table, which has 2.306 for these six degrees of freedom.
    margins = confidence_margins(values, goal) * 2.306 / stats.t.ppf(0.975, 6)
    ranges = recentre(last_two_columns(project / "SUFI2.IN" / "par_inf.txt"), values[goal.argmax()], margins)
    np.testing.assert_allclose(ranges, last_two_columns(project / "SUFI2.OUT" / "new_pars.txt"), atol=1e-5)
