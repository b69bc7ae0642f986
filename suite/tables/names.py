"""Match column names however they are typed."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Only the units that swatsuite works in. "(ft)" or "cfs" stays part of a name, and so is never read as metric.
UNIT = (
    r"-+|%|mm(?:/d(?:ay)?)?|m|m ?a\.?s\.?l\.?|km[2²]|m\^?[3³]/s|cms|m/s|mj/m[2²](?:/d(?:ay)?)?"
    r"|(?:°|deg) ?[cne]?|(?:decimal )?degrees|dd|dms|[ymd]{1,4}[-/.][ymd]{1,4}[-/.][ymd]{1,4}"
)
_UNIT_SUFFIX = re.compile(rf"[(\[](?:{UNIT})[)\]]\s*$")


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """Reduce a name to its letters and digits, and any mark between two digits: station 1.0 is not 10.

    >>> name_key("Paso Pache (m3/s)") == name_key("paso_pache")
    True
    """
    text = unicodedata.normalize("NFKC", _UNIT_SUFFIX.sub("", name.casefold()))
    return re.sub(r"(?<!\d)[\W_]+|[\W_]+(?![\d\W_])", "", text)


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """Return the column that bears the earliest of these names, whatever its case, spacing and metric unit."""
    columns = list(columns)
    keys = [name_key(column) for column in columns]
    for name in names:
        if name in columns:
            return name
        if (key := name_key(name)) and key in keys:
            return columns[keys.index(key)]
    return None


@lru_cache(maxsize=1 << 16)
def id_key(name: str) -> str:
    """Reduce a station's id. Letter case does not matter, nor a closing full stop, nor an archive's prefix, nor the
    zeros that a program adds or drops when it takes an id for a number.

    >>> id_key("USGS-01234") == id_key("1234.0")
    True
    """
    text = re.sub(r"^(?:usgs-|ghcnd:)", "", unicodedata.normalize("NFKC", name).casefold().rstrip("."))
    return re.sub(r"^0*(\d+)(?:\.0)?$", r"\1", text)
