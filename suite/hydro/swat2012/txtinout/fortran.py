"""Numbers as Fortran reads them. A reader raises ValueError where Fortran would report an error, and for NaN."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.errors import InputError

_SEPARATORS = re.compile(r"[\s,;/]+")
_REAL = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))(?:[edq]([+-]?\d+)|([+-]\d+))?", re.IGNORECASE | re.ASCII)


def words(line: str) -> list[str]:
    """Split a free-format line."""
    return _SEPARATORS.split(line.strip().rstrip(","))


def real(text: str, decimals: int = 0) -> float:
    """Read one number. Blanks count for nothing, and without a point the last ``decimals`` digits are a fraction.

    >>> real("  12", 1), real("12.0", 1), real("    ", 1), real("1.5D2")
    (1.2, 12.0, 0.0, 150.0)
    """
    text = "".join(text.split())
    if text in ("", ".", "-", "+"):
        return 0.0
    match = _REAL.fullmatch(text)
    if not match:
        raise ValueError(text)
    return float(f"{match[1]}e{int(match[2] or match[3] or 0) - (0 if '.' in match[1] else decimals)}")


@lru_cache(maxsize=1 << 14)
def free_row(line: str, count: int) -> tuple[float, ...]:
    """Read the first numbers of a free-format line."""
    found = words(line)[:count]
    if len(found) < count:
        raise ValueError(line)
    return tuple(real(word) for word in found)


@lru_cache(maxsize=1 << 14)
def fixed_row(line: str, columns: tuple[tuple[int, int, int], ...]) -> tuple[float, ...]:
    """Read fixed columns, each given as characters to skip, width and implied decimals. A comma ends a field early."""
    row, position = [], 0
    for skip, width, decimals in columns:
        text, comma, _ = line[position + skip : position + skip + width].partition(",")
        position += skip + (len(text) + 1 if comma else width)
        row.append(real(text, decimals))
    return tuple(row)


def repeated(count: int, width: int, decimals: int, skip: int = 0) -> tuple[tuple[int, int, int], ...]:
    """Describe ``count`` touching fields after ``skip`` characters, for `fixed_row`."""
    return ((skip, width, decimals),) + ((0, width, decimals),) * (count - 1)


def fixed(number: float, width: int) -> str:
    """Write a number with as many decimals as fit, and always a point, since Fortran would otherwise imply one."""
    if len(text := repr(float(number) + 0.0)) <= width and "e" not in text:
        return text.rjust(width)
    room = width - (width > 6)  # a wide field keeps a blank before it
    for decimals in range(room - 2, -1, -1):
        if len(text := f"{number:#.{decimals}f}") <= room:
            return text.rjust(width)
    raise InputError(f"{number:g} is too large for SWAT's {width} characters.", remedy="Check its unit.")


def as_written(values: NDArray[Any], width: int) -> NDArray[Any]:
    """Round to the decimals that `fixed` has room for, so that the engine and an executable get the same."""
    digits = np.floor(np.log10(np.maximum(np.abs(values), 1))) + 1 + (values < 0)
    scale = 10 ** np.maximum(width - (width > 6) - 1 - digits, 0)
    return np.asarray(np.rint(values * scale) / scale)
