"""Management for the tropics, where the rains set the calendar.

By default SWAT drops every tree's leaves on the shortest day, even at the equator. With that turned off, nothing
restarts a perennial's heat units, so these schedules renew it when the rains begin.
"""

from typing import Any

import numpy as np

TROPICS_DEGREES = 23.5
TROPICAL_INPUTS = {"DORM_HR": -1}
"""This selects SWAT's rule by latitude, which has no dormancy within 20° of the equator."""

CROP_MONTHS = 5
WET_MONTH_MM = 60
"""Köppen's limit of a dry month in the tropics."""

EVERGREEN_LEAF_AREA = 4
_FEEDING = {"AFERT_ID": "NITRATE", "AUTO_NSTRS": 0.9, "AUTO_NAPP": 50, "AUTO_NYR": 300}
_TREE_FEEDING = _FEEDING | {"NSTRESS": 1, "AUTO_NAPP": 20}  # library.yaml says why.


def tropical_management(monthly_rain_mm: np.ndarray) -> dict[str, list[dict[str, Any]]]:
    """Return schedules in place of the built-in ones, given the mean rain of January to December.

    Crops grow in the five wettest months in a row. Grass and deciduous trees stay green for two months more than there
    are wet ones, and other trees always.
    """
    first = int(np.argmax([np.roll(monthly_rain_mm, -month)[:CROP_MONTHS].sum() for month in range(12)]))
    onset = first
    while monthly_rain_mm[(onset - 1) % 12] >= WET_MONTH_MM and first - onset < 12 - CROP_MONTHS:
        onset -= 1
    green_months = int(np.clip(np.count_nonzero(monthly_rain_mm >= WET_MONTH_MM) + 2, CROP_MONTHS, 12))

    def on(month: int, day: int, operation: str, **inputs: Any) -> dict[str, Any]:
        return {"operation": operation, "month": month % 12 + 1, "day": day, **inputs}

    def growing(month: int, operation: str, feeding: dict[str, Any], **inputs: Any) -> list[dict[str, Any]]:
        return [on(month, 1, operation, **inputs), on(month, 2, "auto_fertilise", **feeding)]

    crop = [*growing(first, "plant", _FEEDING), on(first + CROP_MONTHS, 1, "harvest_and_kill")]
    seasonal = {"season_days": round(30.4 * green_months), "LAI_INIT": 0.75, "BIO_INIT": 1000}
    # A season longer than a year never ends, so the leaves never fall.
    evergreen = growing(onset, "renew", _TREE_FEEDING, season_days=450, LAI_INIT=EVERGREEN_LEAF_AREA, BIO_INIT=10_000)
    schedules = {
        "SUMMER_CROP": crop,
        "WINTER_CROP": crop,
        "CUT_YEARLY": growing(onset, "renew", _FEEDING, **seasonal),
        "DECIDUOUS": growing(onset, "renew", _TREE_FEEDING, **seasonal),
        "UNHARVESTED": evergreen,
    }
    return {name: sorted(steps, key=lambda step: (step["month"], step["day"])) for name, steps in schedules.items()}
