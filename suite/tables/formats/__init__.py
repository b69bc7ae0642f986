"""Agencies' files, each recognised by its own marks and read by what its agency says of it.

To add one, write a reader that returns `Records`, list it in `FORMATS`,
and give it a row in docs/reference/agency-files.md.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from suite.errors import InputError
from suite.tables import long_form
from suite.tables.columns import decoded
from suite.tables.dated import DatedTable
from suite.tables.dates import to_dates, to_months
from suite.tables.formats import data_sets, noaa, rivers
from suite.tables.formats.document import Document, Records
from suite.tables.layout import TableLayout
from suite.tables.numbers import to_numbers
from suite.tables.units import FLOW, RAIN, Quantity


class Format(NamedTuple):
    """``read`` returns None for a file without the format's marks."""

    name: str
    read: Callable[[Document], Records | None]
    holds: tuple[Quantity, ...]


FORMATS = (
    Format("GRDC", rivers.grdc, (FLOW,)),
    Format("USGS", rivers.usgs_rdb, (FLOW, RAIN)),
    Format("USGS", rivers.usgs_csv, (FLOW, RAIN)),
    Format("USGS", rivers.usgs_renamed, (FLOW, RAIN)),
    Format("HYDAT", rivers.hydat, (FLOW,)),
    Format("NRFA", rivers.nrfa, (FLOW, RAIN)),
    Format("Hidroweb", rivers.hidroweb, (FLOW, RAIN)),
    Format("GSOD", noaa.gsod_csv, (RAIN,)),
    Format("GSOD", noaa.gsod_op, (RAIN,)),
    Format("GHCN-Daily", noaa.ghcn_dly, (RAIN,)),
    Format("GHCN-Daily", noaa.ghcn_by_element, (RAIN,)),
    Format("GHCN-Daily", noaa.ghcn_csv, (RAIN,)),
    Format("NASA POWER", data_sets.power, (RAIN,)),
    Format("CFSR", data_sets.cfsr, (RAIN,)),
    Format("Earth Engine", data_sets.earth_engine, (RAIN,)),
    Format("Earth Engine", data_sets.earth_engine_region, (RAIN,)),
    Format("CAMELS", data_sets.camels_us_flow, (FLOW,)),
    Format("CAMELS", data_sets.camels, (FLOW, RAIN)),
    Format("Caravan", data_sets.caravan, (FLOW, RAIN)),
)


def read_known(document: Document) -> DatedTable | None:
    """Return a file's series, if it is in a known format. A study that states its header has it read as any table."""
    layout = document.layout
    if layout.quantity not in (FLOW, RAIN) or layout.stated.header_line or layout.stated.names:
        return None
    for name, read, holds in FORMATS:
        if records := read(document):
            if layout.quantity not in holds:
                problem = f"This is a file of {name}, which holds no {layout.quantity.names[0]}."
                raise InputError(problem, document.path, None, "Name another file.")
            return _as_table(records, document.path, layout)
    return None


def _as_table(records: Records, path: Path, layout: TableLayout) -> DatedTable:
    lines, name = records.values.index, str(records.values.name)
    if lines.empty:
        raise InputError("The file has no rows of data.", path, None, "Download it again.")
    months = to_months(records.dates, path) if records.monthly else None
    date_format = layout.stated.date_format or records.date_format
    days = to_dates(records.dates, list(records.dates), path, date_format) if months is None else months
    cells = records.values.to_frame()
    cells.attrs = records.values.attrs | {"decimal": layout.stated.decimal or records.decimal}
    codes = replace(layout, missing=layout.missing + records.missing, trace=layout.trace + records.zero).codes
    numbers = decoded(to_numbers(cells, [name], path, (), codes), codes)[name].to_numpy()
    if records.stations is None:
        ids = long_form.ids_by_place(records.places, lines, path)
    else:
        ids = pd.Series(records.stations, lines, object)
    values = long_form.widen(numbers, ids, days, path)
    spelt = long_form.spelt_alike(ids).rename("id").astype(object)
    stations = pd.concat([spelt, records.places], axis=1).drop_duplicates("id", keep="last")
    units = dict.fromkeys(values, records.unit and f"({records.unit})")
    named = records.stations is not None or len(stations) > 1
    return DatedTable(path, values, units, "", months is not None, stations, name, known_format=True, named=named)
