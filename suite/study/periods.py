"""A span of days."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

Period = tuple[pd.Timestamp, pd.Timestamp]


def span(period: Sequence[Any]) -> str:
    """Spell a period for a message."""
    return f"{period[0]:%Y-%m-%d} to {period[1]:%Y-%m-%d}"
