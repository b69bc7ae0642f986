"""What it takes for the embedded SWAT+ engine to agree with the executable, and the parameter sets that try it."""

import numpy as np
import pandas as pd


def is_within_bounds(scores):
    nse, log_nse, volume_percent = scores
    return nse >= 0.999 and log_nse >= 0.99 and abs(volume_percent) <= 0.5


def given_sets(file):
    """Read the four parameter sets that come with a real project."""
    table = pd.read_csv(file)
    methods = table["change_type"].map({"absval": "v__", "abschg": "a__", "pctchg": "r__"})
    sets = table[["s1", "s2", "s3", "s4"]].set_axis(methods + table["parameter"]).T
    return sets / [100 if method == "r__" else 1 for method in methods]


def nudged(values, count, names=("r__awc", "r__k")):
    """Return copies of a parameter set in which two properties of the soils differ by a few parts in a million."""
    steps = np.arange(count)
    changes = 1e-6 * (steps // 2 + 1) * (-1) ** steps
    return pd.DataFrame(dict(values) | {name: values.get(name, 0) + changes for name in names})


def running_means(flow):
    """Return the means of 30 days, which hardly change when a threshold moves a pulse to another day."""
    return np.convolve(flow, np.full(30, 1 / 30), "valid")
