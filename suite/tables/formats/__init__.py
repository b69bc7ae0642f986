"""Agencies' files, each recognised by its own marks and read by what its agency says of it.

To add one, write a reader that returns `Records`, list it in `FORMATS`,
and give it a row in docs/reference/agency-files.md.
"""

from collections.abc import Callable
from typing import NamedTuple

from suite.errors import InputError
from suite.tables.formats import data_sets, noaa, rivers
from suite.tables.formats.document import Document, Records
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


def read_known(document: Document) -> Records | None:
    """Return a file's records, if it is in a known format. A study that states its header has it read as any table."""
    layout = document.layout
    if layout.quantity not in (FLOW, RAIN) or layout.stated.header_line or layout.stated.names:
        return None
    for name, read, holds in FORMATS:
        if records := read(document):
            if layout.quantity not in holds:
                problem = f"This is a file of {name}, which holds no {layout.quantity.names[0]}."
                raise InputError(problem, document.path, None, "Name another file.")
            return records
    return None
