"""When the day that a daily reading covers ends."""

import re
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer

_DAYS = {"previous": -1, "same": 0, "next": 1}
_SPELLING = re.compile(
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d) ?(?:utc|gmt)"
    r"(?: ?(?P<sign>[-+]) ?(?P<zone_hour>\d\d?)(?::?(?P<zone_minute>[0-5]\d))?)?"
    r"(?:,? (?:on )?(?:the )?(?P<day>previous|same|next) day)?"
)
_EXAMPLES = "as in '07:00 UTC-3 next day' or '20:00 UTC+8 same day'"


def day_end_hours(spelling: object) -> float:
    """Return when a reading's day ends, in hours after 00:00 UTC of the reading's date. The UTC day ends at 24.

    >>> day_end_hours("07:00 UTC-3 next day"), day_end_hours("20:00 UTC+8 same day"), day_end_hours("24:00 UTC")
    (34.0, 12.0, 24.0)
    """
    # Numbers are refused: YAML reads a bare 7:00 as 420, and a bare 7 has neither zone nor date.
    text = " ".join(spelling.lower().replace("−", "-").split()) if isinstance(spelling, str) else ""
    if not (parts := _SPELLING.fullmatch(text)):
        raise ValueError(f"Give the time of day, its offset from UTC, and the day, {_EXAMPLES}")
    clock = 60 * int(parts["hour"]) + int(parts["minute"])
    zone = (60 * int(parts["zone_hour"] or 0) + int(parts["zone_minute"] or 0)) * (-1 if parts["sign"] == "-" else 1)
    if clock > 24 * 60 or not -12 * 60 <= zone <= 14 * 60:
        raise ValueError("Times run from 00:00 to 24:00, and offsets from UTC-12 to UTC+14")
    if not parts["day"] and clock != 24 * 60:
        raise ValueError(f"Say if that time is on the reading's own date or on the day after it, {_EXAMPLES}")
    hours = 24 * _DAYS[parts["day"] or "same"] + (clock - zone) / 60
    if not -24 < hours <= 48:
        raise ValueError("That day would lie almost wholly outside its date. Check 'same day' and 'next day'")
    return round(hours * 60) / 60


def spell_day_end(hours: float) -> str:
    """Return the spelling in UTC that `day_end_hours` reads back.

    >>> spell_day_end(34.0)
    '10:00 UTC next day'
    """
    day, minutes = divmod(round(hours * 60) - 1, 24 * 60)
    hour, minute = divmod(minutes + 1, 60)
    return f"{hour:02}:{minute:02} UTC {list(_DAYS)[day + 1]} day"


DayEnd = Annotated[float, BeforeValidator(day_end_hours), PlainSerializer(spell_day_end, return_type=str)]
"""Typed as ``07:00 UTC-3 next day``, and held as hours after 00:00 UTC of the reading's date."""
