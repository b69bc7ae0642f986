"""What chose a stored calibration or scenario, and whether a study still asks for the same.

A result is kept while the values that it read and the settings that the user states stay the same. A new default or a
new release never ends it: the user is told what would differ, and asks for that with ``--update``.
"""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any, Self

import pandas as pd
from pydantic import BaseModel

CALIBRATION, RAIN = "calibration", "rain"

CHANGES: tuple[tuple[str, str], ...] = (
    (
        CALIBRATION,
        "The 95PPU would lie around the best set, and the rain's timing would be fitted unless it is stated.",
    ),
    (CALIBRATION, "An agency's file of discharge would be read by its own units and flags."),
    (RAIN, "An agency's gauge file, and IMERG's GIS rasters, would be read by their own units and flags."),
    ("merge", "A day on which all gauges read 0.1 mm would always be wet."),
    *((method, "It would train in float32 on every processor.") for method in ("cnn-lstm", "a-cnn-lstm")),
    ("SWAT+", "The project would run with its plants as written, which GNU builds misread."),
    ("SWAT2012", "Impossible parameter values, and in a SWAT-CUP project those beyond its limits, would be clipped."),
    ("SWAT+", "The embedded engine would follow the channels, wetlands and manure of releases before 62 more closely."),
    ("SWAT2012", "An executable would no longer read denitrification rates from uninitialised memory."),
    (CALIBRATION, "A faster optimisation would give other parameters for the same seed."),
    ("SWAT+", "Soft calibration would be switched off in the working copies."),
    *(
        (method, "A faster training would give other weights for the same seed.")
        for method in ("lstm", "cnn-lstm", "a-cnn-lstm", "transformer")
    ),
    (CALIBRATION, "A short calibration would fit the time offset in fewer runs."),
    ("SWAT2012", "In a sub-daily run, a rounding error would no longer keep paved ground wet."),
    ("SWAT2012", "A run would fail if SWAT computes NaN with its snow cover, drains or leaf curve."),
    (CALIBRATION, "The Morris screening would make other runs, and the optimisation and the checks may make fewer."),
)
"""Each change of results since format 1, oldest first, with what it bears on.

That is every `CALIBRATION` or those of one model, and every scenario's `RAIN` or that of one method.

Only ever append: a stored result knows how many of these it already had.
"""


class Basis(BaseModel):
    """The settings and the inputs of one result.

    Attributes:
        settings: By their dotted keys in the study, with every default.
        stated: The settings that the user wrote.
        read: For each input, the marks that it is known by: first that of its files, then that of the values in use.
            It is the same input if either is the same.
        periods: The study's periods. Only the band of a calibration follows those that are not in `settings`.
        changes: How many of `CHANGES` the result has.
        identity: Stays with a result wherever it is copied, and however often it is used again.
        made: When it was made, in UTC. Format 1 did not record that.
    """

    settings: dict[str, Any]
    stated: list[str] = []
    read: dict[str, list[Any]]
    periods: Any = None
    changes: int = len(CHANGES)
    identity: str = ""
    made: str | None = None

    def differences(self, stored: Self) -> list[str]:
        """Name the settings and inputs that the user has changed since a result was stored. With none, it stands."""
        chosen = dict.fromkeys([*self.stated, *stored.stated])
        settings = [key for key in chosen if self.settings.get(key) != stored.settings.get(key)]
        inputs = [
            name
            for name in self.read | stored.read
            if not any(mark in stored.read.get(name, ()) for mark in self.read.get(name, ()))
        ]
        return [*(f"'{key}'" for key in settings), *inputs]

    def has_same_files(self, stored: Self) -> bool:
        """Whether a result that stands also has all the same days and files, those of the validation included."""
        same_files = all(marks[0] == stored.read[name][0] for name, marks in self.read.items())
        return same_files and self.periods == stored.periods

    def news_since(self, stored: Self, *subjects: str) -> list[str]:
        """Say, in sentences, what this release would do otherwise than the one that made a result that stands."""
        news = [sentence for subject, sentence in CHANGES[stored.changes :] if subject in subjects]
        for key, value in self.settings.items():
            if value != (earlier := stored.settings.get(key, value)):
                plain = not isinstance(value, dict | list | None) and earlier is not None
                news.append(f"'{key}' would be {value} in place of {earlier}." if plain else f"'{key}' would differ.")
        return news


def settings_under(study: Mapping[str, Any], *sections: str) -> dict[str, Any]:
    """Return the values in some sections of a study, by their dotted keys. The parameters' ranges are one value.

    >>> settings_under({"seed": 1, "calibration": {"runs": 8, "parameters": {"CN2": [0, 1]}}}, "calibration")
    {'calibration.runs': 8, 'calibration.parameters': {'CN2': [0, 1]}}
    """

    def leaves(key: str, value: Any, wanted: bool) -> Iterator[tuple[str, Any]]:
        wanted = wanted or key in sections
        if isinstance(value, dict) and key != "calibration.parameters":
            for name, child in value.items():
                yield from leaves(f"{key}.{name}", child, wanted)
        elif wanted:
            yield key, value

    return dict(leaf for key, value in study.items() for leaf in leaves(key, value, False))


def table_mark(table: pd.DataFrame | pd.Series) -> str:
    """Hash the days and the numbers of a table, to a ten-thousandth."""
    days = pd.DatetimeIndex(table.index).to_numpy("datetime64[D]")
    numbers = table.astype(float).round(4).fillna(-1).to_numpy() + 0.0  # adding 0 turns -0 into 0
    return hashlib.sha256(days.tobytes() + numbers.tobytes()).hexdigest()[:24]
