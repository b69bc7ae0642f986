"""What reading a table of days or months gives, whatever its form."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from suite.errors import NeedsSettingError
from suite.tables.units import Quantity, unit_factor


@dataclass(frozen=True)
class DatedTable:
    """A table's series, in its own units.

    Attributes:
        values: Floats by ``time``, sorted, with NaN for missing. Days absent from the file stay absent.
        units: For each series, what the table says of its unit outside the series' name. None if it must be asked.
        title: The file's name and the text above the header.
        monthly: Whether the rows are dated by their month alone. They are then indexed by its first day.
        stations: The last row of each station, as `read_table` would give it, if the table has a column of them.
        value_column: The column that all the series were read from, if there is one.
        known_format: Whether an agency's format has settled the codes.
        named: False if the one series has no id, and is named as the file is.
    """

    path: Path
    values: pd.DataFrame
    units: Mapping[str, str | None]
    title: str
    monthly: bool = False
    stations: pd.DataFrame | None = None
    value_column: str | None = None
    known_format: bool = False
    named: bool = True

    def factor(self, name: str, quantity: Quantity, stated: str | None, own_id: str = "") -> float:
        """Return what turns a series into our unit. Its name is searched for a unit too, after its station's id."""
        if self.units[name] is None and not stated:
            remedy = f"Set 'units' in the study to the values' unit, such as {quantity.examples}."
            raise NeedsSettingError(
                "Files of this kind come in several units, and do not say which.", self.path, None, remedy
            )
        heading = f"{name.removeprefix(own_id) if self.named else ''} {self.units[name] or ''}"
        return unit_factor(quantity, stated, heading, self.title, self.path, f"column '{name}'")
