"""What a table of rain may leave unsaid: that it is not in mm, and that its dry days are blank."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from suite.errors import InputError, NeedsSettingError
from suite.wording import listed

LEAST_HEAVY_MM, MANY_WET_DAYS = 6.0, 100
"""Of so many wet days, the wettest seldom has less than this many mm, or as many inches."""

LEAST_HEAVY_DRIZZLE_MM, DESERT_MM_A_DAY = 3.0, 150 / 365
"""Where it only drizzles, the wettest days have less. Such a record is credible if it is wetter than a desert's."""

WET_DAY_MM = 1.0
MOST_METRES = 0.3
_SAMPLE = 200_000
_CODES, _BELOW_CODES = (99.99, 999, 999.9), 3000
LEAST_GAPS, GAPS_A_READING, MOST_WET_SHARE = 20, 0.1, 0.7
FEW_ZEROS = 0.25
"""Of a gauge's readings. Where dry days are blank, a trace may still be 0."""


def check_scale(values: np.ndarray, path: Path) -> None:
    """Refuse readings without a stated unit that could be inches, metres or tenths of a mm, however few they are."""
    sample = values[:: 1 + values.size // _SAMPLE]
    wet = _wet(sample)
    check_not_metres(wet, path)
    if not len(wet):
        return
    is_whole, heavy = not (wet % 1).any(), np.quantile(wet, 1 - 1 / MANY_WET_DAYS, method="higher")
    # Tenths are ruled out if they would leave a short record without a wet day, or a long one without heavy rain.
    is_desert = wet.sum() / 10 < DESERT_MM_A_DAY * np.isfinite(sample).sum()
    least_heavy = LEAST_HEAVY_MM if is_desert else LEAST_HEAVY_DRIZZLE_MM
    if is_whole and heavy / 10 >= (least_heavy if len(wet) >= MANY_WET_DAYS else WET_DAY_MM):
        raise _in_doubt("whole numbers", "0.1 mm", wet, path)
    if not is_whole and heavy < LEAST_HEAVY_MM:
        raise _in_doubt(f"nearly all under {LEAST_HEAVY_MM:g}", "in", wet, path)


def check_not_metres(values: np.ndarray, path: Path) -> None:
    """Refuse values without a stated unit that look like metres, as those cut from ERA5 are."""
    if not (values >= MOST_METRES).any() and ((wet := _wet(values)).round(2) != wet).any():
        raise _in_doubt("all very small", "m of water", wet, path)


def _wet(values: np.ndarray) -> np.ndarray:
    wet = values[(values > 0) & (values < _BELOW_CODES)]
    return wet[~np.isin(wet, _CODES)]


def _in_doubt(form: str, unit: str, wet: np.ndarray, path: Path) -> InputError:
    problem = f"The readings are {form}, with a median of {np.median(wet):.3g} on wet days, and so may not be mm."
    return NeedsSettingError(
        problem, path, None, f"Set 'units' beside the file's name in the study to '{unit}' or 'mm'."
    )


def check_dry_days(readings: pd.DataFrame, path: Path) -> None:
    """Refuse gauges with many short gaps and hardly a 0. If the gaps are dry days, every mean would be far too wet."""
    values, skips = readings.to_numpy(), np.diff(readings.index) > np.timedelta64(1, "D")
    read = np.isfinite(values)
    gaps, count = (read[:-1] & (~read[1:] | skips[:, None])).sum(axis=0), read.sum(axis=0)
    first, last = readings.index[read.argmax(axis=0)], readings.index[len(read) - 1 - read[::-1].argmax(axis=0)]
    patchy = (gaps >= np.maximum(LEAST_GAPS, GAPS_A_READING * count)) & (count < MOST_WET_SHARE * (last - first).days)
    wet_only = patchy & ((values == 0).sum(axis=0) < FEW_ZEROS * count)
    if wet_only.any():
        problem = (
            f"These stations have many short gaps and hardly a reading of 0: {listed(readings.columns[wet_only])}."
        )
        remedy = (
            "If a blank, a dash or an absent row is a dry day, set 'dry_blanks' under 'gauges' to true, or to a list "
            "of such stations. If it is a missing one, set it to false. Monthly totals cannot be used."
        )
        raise InputError(problem, path, None, remedy)


def with_dry_days(readings: pd.DataFrame, coded: pd.DataFrame, stations: Collection[str]) -> pd.DataFrame:
    """Put 0 in some stations' gaps, except where ``coded`` as missing, and in years without any reading."""
    daily = readings.asfreq("D")
    working = daily.notna().groupby(daily.index.year).transform("any")
    blank = daily.isna() & ~coded.reindex(daily.index, fill_value=False)
    return daily.mask(blank & working & daily.columns.isin(stations), 0.0)
