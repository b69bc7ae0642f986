"""What was dropped, left out or flagged on the way from the user's files to a forcing."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from itertools import islice

import pandas as pd

from suite.wording import listed

MOST_NOTICES = 10


@dataclass(frozen=True)
class Finding:
    """One row of the quality table: ``count`` days or values of ``subject``, a station or subbasin, in ``source``.

    A ``routine`` one is met in sound data too, and gives no warning by itself.
    """

    source: str
    subject: str
    finding: str
    action: str
    first: pd.Timestamp | None = None
    last: pd.Timestamp | None = None
    count: int | None = None
    routine: bool = False


def finding_on_days(source: str, subject: str, finding: str, action: str, days: pd.Index) -> Finding:
    return Finding(source, subject, finding, action, days[0], days[-1], len(days))


def announce(findings: Iterable[Finding]) -> list[Finding]:
    """Give the user one notice for each kind of finding, and return the findings."""
    findings = list(findings)
    kinds: dict[tuple[str, str, str], list[Finding]] = {}
    for each in findings:
        # Were each extreme value a kind of its own, they would crowd out the rest.
        kinds.setdefault((each.source, re.sub(r"^\S+ mm ", "", each.finding), each.action), []).append(each)
    # Routine findings count too, so that a warning agrees with the table.
    kinds = {kind: group for kind, group in kinds.items() if not all(each.routine for each in group)}
    for (source, kind, action), group in islice(kinds.items(), MOST_NOTICES):
        values = dict.fromkeys(each.finding.removesuffix(f" mm {kind}") for each in group)
        finding = kind if kind in values else f"{listed(values, 3)} mm {kind}"
        subjects = listed(dict.fromkeys(each.subject for each in group))
        count = sum(each.count or 0 for each in group)
        values_in_all = f" ({count:,} daily values)" if count > 1 else ""
        logging.getLogger(__name__).warning("%s, %s: %s%s; %s.", source, subjects, finding, values_in_all, action)
    if len(kinds) > MOST_NOTICES:
        logging.getLogger(__name__).warning("The quality table lists %d more findings.", len(kinds) - MOST_NOTICES)
    return findings


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    table = pd.DataFrame([vars(each) for each in findings], columns=[field.name for field in fields(Finding)])
    table = table.astype({"first": "datetime64[ns]", "last": "datetime64[ns]", "count": "Int64"})
    return table[["source", "subject", "first", "last", "count", "finding", "action"]]
