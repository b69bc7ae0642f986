"""Numbers, lists and periods as a reader wants them."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import pandas as pd

SYNTHETIC = "The data is synthetic: these scores show how the software works, not the skill of any product or method."
ALL = 10_000
"""As the `most` of `joined`, this leaves nothing out of a list."""


class Statement(NamedTuple):
    """A sentence or two of the answer, and what they mean for trust in it."""

    text: str
    mark: Literal["fact", "holds", "doubt", "unchecked"] = "fact"


def number(value: float, decimals: int = 2) -> str:
    """Format a number with a true minus sign, and a dash for one that is undefined.

    >>> number(-0.004), number(-1234.5, 1), number(float("nan"))
    ('0.00', '−1,234.5', '–')
    """
    return "–" if pd.isna(value) else f"{value:z,.{decimals}f}".replace("-", "−")


def digits(value: float) -> str:
    """Format a value of any size to three significant digits, or as a whole number."""
    return number(value, 0) if pd.isna(value) or abs(value) >= 100 else f"{value:z.3g}".replace("-", "−")


def gap(difference: float) -> str:
    """Format a difference of scores with enough decimals to show it."""
    if abs(difference) < 0.0001:
        return "less than 0.0001"
    return number(difference, 2 if abs(difference) >= 0.01 else 3 if abs(difference) >= 0.001 else 4)


def joined(words: Iterable[str], most: int = 6, last: str = "and") -> str:
    """List some words, and count those past the `most` that a sentence can hold.

    >>> joined("abc"), joined("abcd", 3)
    ('a, b and c', 'a, b and 2 others')
    """
    words = list(words)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def later(hours: float) -> str:
    """Say how far rain was moved, as in ``42 hours later``."""
    return f"{digits(abs(hours))} {'hour' if abs(hours) == 1 else 'hours'} {'later' if hours > 0 else 'earlier'}"


def period_title(period: str) -> str:
    return "All days" if period == "all" else period.capitalize().replace("-", " ")


def in_period(period: str) -> str:
    return {"all": "on all days", "unseen-days": "on unseen days"}.get(period, f"in the {period} period")


def class_title(from_mm: float, below_mm: float) -> str:
    return f"≥ {from_mm:g}" if pd.isna(below_mm) else f"{from_mm:g}–{below_mm:g}"
