"""What was dropped, left out or flagged on the way from the user's files to a forcing."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import islice

import numpy as np
import pandas as pd

RECORD_DAY_MM = 1825.0
"""The most rain ever measured in 24 hours (Foc-Foc, La Réunion, January 1966)."""

SUSPICIOUS_DAY_MM = 500.0
MISSING_CODES = (999.0, 999.9)
MOST_NOTICES = 10


@dataclass(frozen=True)
class Finding:
    """One row of the quality table: ``count`` days or values of ``subject``, a station or subbasin, in ``source``."""

    source: str
    subject: str
    finding: str
    action: str
    first: pd.Timestamp | None = None
    last: pd.Timestamp | None = None
    count: int | None = None


def finding_on_days(source: str, subject: str, finding: str, action: str, days: pd.Index) -> Finding:
    return Finding(source, subject, finding, action, days[0], days[-1], len(days))


def announce(findings: Iterable[Finding]) -> list[Finding]:
    """Give the user one notice for each kind of finding, and return the findings."""
    findings = list(findings)
    kinds: dict[tuple[str, str, str], list[Finding]] = {}
    for each in findings:
        kinds.setdefault((each.source, each.finding, each.action), []).append(each)
    for (source, finding, action), group in islice(kinds.items(), MOST_NOTICES):
        subjects = listed(dict.fromkeys(each.subject for each in group))
        count = sum(each.count or 0 for each in group)
        times = f" ({count:,} times)" if count > 1 else ""
        logging.getLogger(__name__).warning("%s, %s: %s%s; %s.", source, subjects, finding, times, action)
    if len(kinds) > MOST_NOTICES:
        logging.getLogger(__name__).warning("The quality table lists %d more findings.", len(kinds) - MOST_NOTICES)
    return findings


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    table = pd.DataFrame([vars(each) for each in findings], columns=[field.name for field in fields(Finding)])
    table = table.astype({"first": "datetime64[ns]", "last": "datetime64[ns]", "count": "Int64"})
    return table[["source", "subject", "first", "last", "count", "finding", "action"]]


def listed(names: Iterable[object], most: int = 10) -> str:
    """Return the first few names for a message."""
    words = [str(name) for name in names]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def screen_readings(readings: pd.DataFrame, source: str) -> tuple[pd.DataFrame, list[Finding]]:
    """Drop the daily readings [mm] that cannot be rain and flag the doubtful ones, listing each run of equal values."""
    impossible = (readings < 0) | (readings > RECORD_DAY_MM) | readings.isin(MISSING_CODES)
    doubtful = (readings > SUSPICIOUS_DAY_MM) & ~impossible
    findings = []
    for marked, verdict, action in (
        (impossible, "cannot be a day's rain", "dropped"),
        (doubtful, "is extreme", "kept"),
    ):
        for station in readings.columns[marked.any()]:
            values = readings[station][marked[station]]
            starts = (values.diff() != 0) | (values.index.to_series().diff() != pd.Timedelta(days=1))
            for _, run in values.groupby(np.cumsum(starts)):
                finding = f"{run.iloc[0]:g} mm {verdict}"
                findings.append(finding_on_days(source, f"station {station}", finding, action, run.index))
    return readings.mask(impossible), findings
