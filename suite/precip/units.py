"""The units in which gridded files state a day's water."""

import re

_MILLIMETRES = {"mm": 1.0, "kg/m2": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}
_PER_DAY = {"": 1.0, "/d": 1.0, "/h": 24.0, "/s": 86400.0}
_FACTORS = {depth + time: mm * count for depth, mm in _MILLIMETRES.items() for time, count in _PER_DAY.items()}
_SPELLINGS = (
    (r"of water equivalent|[*^()]", ""),
    (r"millimet(er|re)s?", "mm"),
    (r"\bmet(er|re)s?", "m"),
    (r"inch(es)?", "in"),
    (r"\bper\b", "/"),
    (r"days?", "d"),
    (r"h(ou)?rs?", "h"),
    (r"sec(ond)?s?", "s"),
    (r"[ .]*m-2", "/m2"),
    (r"[ .]*([dhs])-1", r"/\1"),
    (r" ", ""),
)


def millimetres_per_day(units: str) -> float | None:
    """Return the factor from a day's depth or mean rate in ``units`` to mm, or None if the units are unknown.

    >>> millimetres_per_day("kg m-2 s-1")
    86400.0
    """
    text = units.lower()
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return _FACTORS.get(text)
