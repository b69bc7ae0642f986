"""Open a run folder. The report knows nothing else."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from suite.errors import InputError
from suite.tables import read_written

PROVENANCE = "provenance.json"
FORMAT = "swatsuite run"
FORMAT_VERSION = 1


def read_provenance(folder: Path) -> dict[str, Any]:
    """Return a run folder's account of itself, if this release can read that folder."""
    remedy = "Choose another folder with --out."
    try:
        provenance = json.loads((folder / PROVENANCE).read_bytes())
    except (OSError, ValueError):
        provenance = None
    if not isinstance(provenance, dict) or provenance.get("format") != FORMAT:
        raise InputError(f"This is not a run folder: it has no {PROVENANCE} from swatsuite.", folder, None, remedy)
    if provenance.get("format_version") != FORMAT_VERSION:
        problem = f"The folder has format {provenance.get('format_version')}, and this release reads {FORMAT_VERSION}."
        raise InputError(problem, folder, None, f"Upgrade swatsuite. Or: {remedy}")
    return provenance


@dataclass
class Run:
    """A run folder's results. A table that the run has not made is empty."""

    folder: Path

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return read_provenance(self.folder)

    @cached_property
    def study(self) -> dict[str, Any]:
        return yaml.safe_load((self.folder / "study.yaml").read_bytes())

    @cached_property
    def flows(self) -> pd.DataFrame:
        return self.table("flows")

    @property
    def scenarios(self) -> list[str]:
        return list(self.study["scenarios"])

    @property
    def periods(self) -> dict[str, tuple[pd.Timestamp, pd.Timestamp]]:
        given = self.study["periods"] or {}
        return {name: (pd.Timestamp(days[0]), pd.Timestamp(days[1])) for name, days in given.items() if days}

    @property
    def gauges(self) -> list[dict[str, Any]]:
        """The discharge entries, with reach and column filled in."""
        return self.study["discharge"]

    @property
    def main_reach(self) -> int:
        """The reach that ranks the scenarios: the calibration gauge of most weight, and of equals the first."""
        return max((gauge for gauge in self.gauges if gauge["role"] == "calibrate"), key=lambda g: g["weight"])["reach"]

    @property
    def notices(self) -> list[str]:
        sources = [self.provenance, *self.provenance["steps"].values()]
        return list(dict.fromkeys(notice for source in sources for notice in source["notices"]))

    def table(self, name: str) -> pd.DataFrame:
        """Read a table by its path in the folder, without ``.csv``."""
        file = self.folder / f"{name}.csv"
        return read_written(file) if file.exists() else pd.DataFrame()
