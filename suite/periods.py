"""Spans of days, and the length of a year."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

Period = tuple[pd.Timestamp, pd.Timestamp]
"""The first and the last day."""

DAY = pd.Timedelta(days=1)
DAYS_A_YEAR = 365.25
LEAST_SHARE_OF_YEAR = 0.9
"""A year has a total if this share of its days has data."""


def span(days: Sequence[Any] | pd.Index) -> str:
    """Spell a period, or the ends of a run of days, for a message."""
    return f"{days[0]:%Y-%m-%d} to {days[-1]:%Y-%m-%d}"


def annual_totals(daily: pd.Series) -> pd.Series:
    """Return totals by year, scaled to the whole year, of those years that have enough days."""
    years = daily.groupby(pd.DatetimeIndex(daily.index).year)
    lengths = pd.Series({year: pd.Timestamp(year, 12, 31).day_of_year for year in years.groups})
    return (years.mean() * lengths)[years.count() >= LEAST_SHARE_OF_YEAR * lengths]


def stated_periods(section: Mapping[str, Sequence[Any] | None]) -> dict[str, Period]:
    """Return the periods that a study's ``periods`` section states, by name."""
    return {name: (pd.Timestamp(days[0]), pd.Timestamp(days[1])) for name, days in section.items() if days}
