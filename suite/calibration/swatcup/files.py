"""The layouts of SWAT-CUP's input files."""

from pathlib import Path

import numpy as np


def read_sample(path: Path, names: list[str], runs: int) -> np.ndarray:
    return np.loadtxt(path, ndmin=2)[:, 1:]
