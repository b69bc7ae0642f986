"""Units of rain and of discharge, as a study, a table's heading or a gridded file states them.

No library of units reads what people write here. Pint and UDUNITS take ``mm/3h`` for a length times a time.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from suite.errors import Location, NeedsSettingError

_MOST_TITLE_CHARACTERS = 20_000
METRES_PER_FOOT = 0.3048
_VOLUMES_M3 = {
    r"m ?3|м3|cu\.? ?m|mc|cubic met(?:er|re)s?|立方米": 1.0,
    r"l|lts?|л|lit(?:er|re)s?|dm3": 1e-3,
    r"ml|megalit(?:er|re)s?|dam3": 1e3,
    r"gl|hm3|mcm": 1e6,
    r"ft ?3|cf|cu\.? ?ft|cubic f(?:ee|oo)t": METRES_PER_FOOT**3,
    r"ac(?:re)?[- ]?f(?:ee)?t|af": 43_560 * METRES_PER_FOOT**3,
}
_TIMES_S = {
    r"s|secs?|seg|sn|det|с|seconds?|秒": 1,
    r"min|minutes?": 60,
    r"h|hrs?|hours?": 3600,
    r"d|da?ys?|d[ií]a": 86_400,
}
_A_DAY = r"(?:(?: ?/ ?| per | )(?:d|day|d[ií]a|24 ?h)(?:-1)?)?"
_MM = r"(?:mm|millimet(?:er|re)s?|毫米)"
_TENTHS = r"(?:tenths? (?:of )?(?:a )?|(?:d[eé]cim[ao]s?|dixi[eè]mes?) de |zehntel[ -]?)"
_MASS = r"(?:kg ?/ ?m2|kg[ .]?m-2|l ?/ ?m2)"
_CM = r"(?:cm|centimet(?:er|re)s?)"
_INCH = r"(?:in|inch|inches|pulgadas|polegadas)"
_DEPTHS_MM = {_MM: 1.0, _MASS: 1.0, _CM: 10.0, _INCH: 25.4, r"m|met(?:er|re)s?": 1000.0}
_DEPTH_OR_RATE = re.compile(
    rf"(?P<scale>0\.0*1)?(?P<depth>{'|'.join(_DEPTHS_MM)})"
    rf"(?:(?:(?P<slash>/)|\.?)(?P<count>[1-9]\d?)?(?P<time>{'|'.join(_TIMES_S)})(?(slash)|-1))?"
)
_BRACKET = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_UNIT_LIKE = (
    r"(?:mm|in|cm|[hkd]?m3|ft3|m?l)(?: ?/ ?\w+)+|mm ?(?:d|day)?|cubic \w+|(?<= )(?:ml|h?m3|mcm|gpm|ac\w* ft)"
    # A rate in another script, or one that another encoding has garbled. A name such as Köln/Süd is none.
    rf"|(?=[!-~]{{0,6}}[^ -~])[^\s(\[]{{1,4}}/(?:{'|'.join(_TIMES_S)}|[^\s)\]])(?![^\s)\]])"
)
_MULTIPLIER = r"(?:10+|10 ?[2-9]|1e\d|thousands?|millions?|万|亿)(?: of)? ?[x×*]? ?"


@dataclass(frozen=True, eq=False)
class Quantity:
    """What a table measures.

    Attributes:
        names: What its column of values is usually called.
        factors: What turns each unit into ours, by the pattern of its spellings.
        foreign: What looks like a unit, and so must not be passed over if it is not one of ``factors``.
        examples: Units to offer in a message.
        initials: Spellings that are as likely part of a name. They count in brackets, or beside the quantity's name.
    """

    names: tuple[str, ...]
    factors: Mapping[str, float]
    foreign: str
    examples: str
    initials: str | None = None

    def factor(self, unit: str) -> float | None:
        """Return what turns values in this unit into ours, or None if it is not known."""
        return _look_up(self.factors, _plain(unit))

    def checked(self, unit: str) -> str:
        """Refuse a study file's unit that is not known."""
        if self.factor(unit) is None:
            raise ValueError(f"This unit is not known. Give one such as {self.examples}")
        return unit

    def units_in(self, text: str) -> list[str]:
        """Return the units that a heading or a title holds, known or not.

        >>> FLOW.units_in("Flow_cfs"), FLOW.units_in("Q (mm/d)"), FLOW.units_in("Paso L.S. (old site)")
        (['cfs'], ['mm/d'], [])
        >>> FLOW.units_in("流量/(m3/s)"), FLOW.units_in("流量/cfs"), RAIN.units_in("日降水量/0.1mm")
        (['m3/s'], ['cfs'], ['0.1mm'])
        >>> FLOW.units_in("长江/宜昌"), FLOW.units_in("Köln/Süd")
        ([], [])
        """
        text = _plain(text)
        bracketed = [part.strip() for part in _BRACKET.findall(text)]
        whole = [part for part in bracketed if self.factor(part) or re.fullmatch(self.foreign, part)]
        rest = _BRACKET.sub(lambda part: "," if part[1].strip() in whole else part[0], text)
        found = self._among_words.findall(rest)
        if self.initials and {*self.names, "unit", "units"}.isdisjoint(re.split(r"\W+", text)):
            found = [unit for unit in found if not re.fullmatch(self.initials, unit)]
        return whole + found

    def without_units(self, heading: str) -> str:
        """Return a heading's name alone, as it is spelt."""
        parts = re.fullmatch(r"(.+?)[\s_]*(?:[(\[（]([^()\[\]]+)[)\]）]|[\s_,]([^\s_,]+))", heading)
        return parts[1].rstrip(",") if parts and self.factor(parts[2] or parts[3]) else heading

    @cached_property
    def _among_words(self) -> re.Pattern[str]:
        not_a_preposition = r"(?!in(?:-| [^(,]))"
        known = "|".join(reversed(list(self.factors)))  # so 'tenths of an inch' wins
        unit = f"(?:{_MULTIPLIER})?(?:{known}|{_UNIT_LIKE})"
        return re.compile(rf"(?<![a-z0-9./]){not_a_preposition}({unit})(?![a-z0-9/])")


def unit_factor(quantity: Quantity, stated: str | None, heading: str, title: str, path: Location, place: str) -> float:
    """Return what turns a column into our unit, from the study's ``stated`` unit and the table's own words.

    The title above a table may speak of anything, so another unit there is never applied, and never passed over.
    """
    in_heading = quantity.units_in(heading)
    known = {factor: unit for unit in [*in_heading, *filter(None, [stated])] if (factor := quantity.factor(unit))}
    remedy = f"Set 'units' in the study to the values' unit, such as {quantity.examples}, or convert them."
    if len(known) > 1:
        problem = f"The unit is given both as {' and as '.join(repr(unit) for unit in known.values())}."
        raise NeedsSettingError(problem, path, place, "Correct the heading, or 'units' in the study.")
    if not stated:
        if unknown := [unit for unit in in_heading if not quantity.factor(unit)]:
            raise NeedsSettingError(f"The heading's unit '{unknown[0]}' cannot be converted.", path, place, remedy)
        if not known and (other := _other_unit(quantity, title[:_MOST_TITLE_CHARACTERS])):
            raise NeedsSettingError(
                f"The file's name or the text above the table speaks of '{other}'.", path, place, remedy
            )
    return next(iter(known), 1.0)


@lru_cache(maxsize=8)
def _other_unit(quantity: Quantity, title: str) -> str | None:
    """Return a unit in a title that is not ours. One that is not known counts if it is a rate, and ours is absent."""
    factors = {unit: quantity.factor(unit) for unit in quantity.units_in(title)}
    rates = [] if 1 in factors.values() else [unit for unit in factors if "/" in unit or " per " in unit]
    return next((unit for unit, factor in factors.items() if factor not in (1, None) or unit in rates), None)


@dataclass(frozen=True)
class DepthUnit:
    """A value of 1 is ``millimetres`` in ``seconds``, or in its step if that is None.

    Attributes:
        step: The step [s] that the units imply: nobody writes ``mm/3h`` for anything but three-hour totals.
    """

    millimetres: float
    seconds: int | None
    step: int | None

    def millimetres_in(self, step: int) -> float:
        """Return the factor from a value to the mm that fell in its step of ``step`` seconds."""
        return self.millimetres * (step / self.seconds if self.seconds else 1)


def depth_unit(unit: str) -> DepthUnit | None:
    """Return what the unit of a depth or a rate of water means, or None if it is not known.

    >>> depth_unit("kg m-2 s-1").millimetres_in(3 * 3600)
    10800.0
    """
    text = re.sub(r"of water(?: equivalent)?|[ *(){}]", "", re.sub(r"\bper\b", "/", _plain(unit)))
    if not (parts := _DEPTH_OR_RATE.fullmatch(text)):
        return None
    millimetres = float(parts["scale"] or 1) * (_look_up(_DEPTHS_MM, parts["depth"]) or 0)
    seconds = int(parts["count"] or 1) * int(_look_up(_TIMES_S, parts["time"] or "") or 0)
    return DepthUnit(millimetres, seconds or None, seconds if parts["count"] else None)


def _look_up(factors: Mapping[str, float], text: str) -> float | None:
    return next((factor for pattern, factor in factors.items() if re.fullmatch(pattern, text)), None)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).casefold().replace("−", "-").replace("^", "").replace("**", "")
    text = re.sub(r"(?<=[a-jl-z])(?=cfs\b)", " ", text)
    return " ".join(re.sub(r"(?<=\d),(?=\d)", ".", re.sub("[_·]|(?<=量)/", " ", text)).split())  # 流量/cfs


RAIN = Quantity(
    (
        "precipitation",
        "precip",
        "prcp",
        "pcp",
        "prec",
        "pre",
        "rain",
        "rainfall",
        "precipitación",
        "lluvia",
        "降水量",
        *("rainfall amount", "precipitacion", "precipitação", "chuva", "précipitations", "pluie", "rr", "niederschlag"),
    ),
    {
        rf"(?:{_MM}|{_MASS}){_A_DAY}": 1.0,
        rf"(?:(?:0\.1 ?|1/10 ?|{_TENTHS}){_MM}|mm ?/ ?10|mm ?[x×*] ?10|tenths){_A_DAY}": 0.1,
        rf"{_CM}{_A_DAY}": 10.0,
        r"m of water(?: equivalent)?": 1000.0,
        rf"{_INCH}{_A_DAY}": 25.4,
        rf"(?:0\.1 ?|1/10 ?|tenths of (?:an )?)(?:in|inch|inches){_A_DAY}": 2.54,
        rf"(?:0\.01 ?|1/100 ?|hundredths of (?:an )?)(?:in|inch|inches){_A_DAY}": 0.254,
    },
    r"m|ft|points?|[\d.]+ ?(?:mm|cm|in)|(?:mm|cm|m|in|kg)\b.*(?:/|-1|\bper\b).*",
    "mm, 0.1 mm, cm or in",
)
"""A day's depth, to mm."""

FLOW = Quantity(
    ("discharge", "flow", "streamflow", "q", "caudal", "vazão", "débit", "abfluss", "流量"),
    {
        **{
            rf"(?:{volume})(?: ?/ ?| per |[ .每]|(?<=3))(?:{time})(?:-1)?": m3 / seconds
            for volume, m3 in _VOLUMES_M3.items()
            for time, seconds in _TIMES_S.items()
        },
        r"cms|cumecs?": 1.0,
        r"cfs|cusecs?|00060 (?:00003|mean)": METRES_PER_FOOT**3,  # the USGS's codes for daily mean cfs
        r"kcfs": 1000 * METRES_PER_FOOT**3,
        r"lps|ls": 1e-3,
        r"mld": 1e3 / 86_400,
        r"mgd": 3785.411784 / 86_400,
    },
    rf"m|mm|cm|ft|feet|in|inches|ml|gl|mcm|gpm|af|ac(?:re)?[- ]?f(?:ee)?t|.*(?:m|ft) ?3.*|{_MULTIPLIER}c[fm]s"
    rf"|.*(?:/ ?| per )(?:{'|'.join(_TIMES_S)}|mo|mon|month|mes|y|yr|year|km2|ha)",
    "m3/s, cfs, l/s or ML/d",
    r"ls|ml|m3|(?:l|lts?|af|mc|cf)[ .]\w+",
)
"""A mean flow, to m³/s."""


def flow_from(area_km2: float) -> Quantity:
    """Return `FLOW` with the unit mm a day, for a gauge that drains this area.

    >>> flow_from(864).factor("mm/day")
    10.0
    """
    return replace(FLOW, factors={**FLOW.factors, rf"{_MM}{_A_DAY}|mmd": area_km2 / 86.4})


def names_a_level(text: str) -> bool:
    """Tell whether a heading or a label is that of a water level, which agencies list beside the flow.

    >>> names_a_level("Water level"), names_a_level("stage_ft"), names_a_level("Stage Creek")
    (True, True, False)
    """
    level = r"(?:water ?|gau?ge ?)?(?:level|stage|height)|niveau|n[ií]vel|cota|wasserstand|水位"
    return bool(re.fullmatch(rf"(?:{level})(?:[ (\[]+(?:[cm]?m|ft|feet)[)\]]?)?", _plain(text)))
