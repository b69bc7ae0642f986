"""Sum the HRUs' water by subbasin and day. Only the terms that were asked for are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.core.simulator import SUBBASIN_TERMS
from suite.hydro.lanes import Lanes, Span, Struct, lane_count, rare_process, spread
from suite.hydro.lanes.structs import allocate, point


class Recording(Struct):
    """An HRU's share of its subbasin's area, and that subbasin's sums by day and kept term."""

    share: float
    terms: Span[int]
    sums: Span[Lanes]


@rare_process
def record(
    recording: Recording,
    day: int,
    weather: tuple[Lanes, Lanes, Lanes, Lanes],
    flows: tuple[Lanes, Lanes, Lanes, Lanes, Lanes],
    stores: tuple[Lanes, Lanes],
) -> None:
    """Add an HRU's day [mm]. The values stand in the order of `SUBBASIN_TERMS`."""
    none, count = spread(0.0), len(recording.terms)
    values = (
        none + weather[0], none + weather[1], none + weather[2], none + weather[3],
        none + flows[0], none + flows[1], none + flows[2], none + flows[3], none + flows[4],
        none + stores[0], none + stores[1],
    )  # fmt: skip
    for slot in range(count):
        recording.sums[day * count + slot] += recording.share * values[recording.terms[slot]]


@dataclass(frozen=True)
class Record:
    """``sums`` is by lane, day, subbasin and term. ``terms`` keeps alive what the HRUs point to."""

    sums: NDArray[np.float32]
    terms: NDArray[Any]


def start_recording(
    recordings: NDArray[Any], hrus: pd.DataFrame, subbasins: pd.Index, days: int, terms: Sequence[str]
) -> Record:
    """Point each HRU's `Recording` at its subbasin's sums. `hrus` has their ``subbasin`` and ``area_km2``."""
    kept, sums = allocate(int, len(terms)), allocate(Lanes, len(subbasins) * days * len(terms))
    kept[:] = [SUBBASIN_TERMS.index(term) for term in terms]
    position, size = subbasins.get_indexer(hrus["subbasin"]), days * len(terms)
    recordings["share"] = hrus["area_km2"] / hrus.groupby("subbasin")["area_km2"].transform("sum")
    point(recordings["terms"], kept, np.where(position < 0, 0, len(terms)), 0)
    point(recordings["sums"], sums, size, position.clip(0) * size)
    return Record(sums.reshape(len(subbasins), days, len(terms), lane_count.get()).transpose(3, 1, 0, 2), kept)
