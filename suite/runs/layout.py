"""Where each result lies in a run folder. The study writes through these names, and the report reads through them."""

import re
from pathlib import Path

FORMAT = "swatsuite run"
FORMAT_VERSION = 2

PROVENANCE, STUDY, REPORT, WORK = "provenance.json", "study.yaml", "report.html", ".work"
FLOWS, HELD_OUT, GEOMETRY = "flows.csv", "held_out.nc", "geometry.gpkg"
CALIBRATION, TABLES, FIGURES, PARTS = "calibration", "tables", "figures", "parts"
FORCINGS, FIELDS, MODELS = "forcings", "fields", "models"
PROJECT, WEATHER, HISTORY = "project.zip", "weather", "history"
BIBTEX = f"{TABLES}/references.bib"
RIVERS, ELEVATION = f"{PARTS}/rivers.gpkg", f"{PARTS}/elevation.nc"
"""What the maps show besides the results. The layers ``rivers`` and ``outlets`` state their ``origin``."""
GIVEN_RIVERS, TRACED_RIVERS, SCHEMATIC_RIVERS = "given", "terrain", "schematic"
PROVENANCE_COPY = f"{WORK}/provenance-copy.json"

SINCE_FORMAT_2 = (PROJECT, WEATHER)
OF_STEPS = frozenset(
    {STUDY, REPORT, FLOWS, HELD_OUT, GEOMETRY, *SINCE_FORMAT_2}
    | {CALIBRATION, TABLES, FIGURES, PARTS, FORCINGS, FIELDS, MODELS}
)
RESULTS = OF_STEPS | {PROVENANCE, WORK, HISTORY}
"""The names that a run may write or delete. Anything else in the folder is left alone."""

_OF_THE_SEARCH = (
    *("best", "sets", "samples", "polish", "failures", "ranges", "iterations", "band"),
    *("scores", "spread", "offsets", "resulting_values", "reference_error_model"),
)
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*%]|^[. ]|[. ]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|$)).', re.I)


def file_stem(name: str) -> str:
    """Turn a scenario's name into a file name that is valid on every system, and that no other name has.

    >>> [file_stem(name) for name in ("IMERG-A", "渌水", "../x", "NUL")]
    ['IMERG-A', '渌水', '%2E.%2Fx', '%4EUL']
    """
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)


def table_file(folder: Path, name: str) -> Path:
    """Return where a table lies, by the name that `Run.table` takes.

    >>> [table_file(Path(), name).as_posix() for name in ("flows", "best", "runoff")]
    ['flows.csv', 'calibration/best.csv', 'tables/runoff.csv']
    """
    if name == "flows":
        return folder / FLOWS
    return folder / (CALIBRATION if name in _OF_THE_SEARCH else TABLES) / f"{name}.csv"


def check_set_file(folder: Path, name: str) -> Path:
    """Return where the parameter set lies that a check of the ranking has calibrated."""
    return folder / CALIBRATION / "checks" / f"{file_stem(name)}.csv"


def forcing_file(folder: Path, scenario: str) -> Path:
    return folder / FORCINGS / f"{file_stem(scenario)}.csv"


def weather_file(folder: Path, scenario: str, role: str, variable: str) -> Path:
    """Return where a table lies that extends or replaces the project's weather in a scenario."""
    return folder / WEATHER / file_stem(scenario) / file_stem(f"{role}_{variable}.csv")


def field_file(folder: Path, scenario: str) -> Path:
    return folder / FIELDS / f"{file_stem(scenario)}.nc"


def model_folder(folder: Path, scenario: str) -> Path:
    return folder / MODELS / file_stem(scenario)


def part_file(folder: Path, scenario: str, kind: str) -> Path:
    """Return where a scenario's share of a joint table lies."""
    return folder / PARTS / file_stem(scenario) / f"{kind}.csv"


def subbasin_balance_file(folder: Path, scenario: str) -> Path:
    """Return where a scenario's calibrated balance lies, with a variable (time, subbasin) for each term."""
    return folder / PARTS / file_stem(scenario) / "subbasin_balance.nc"


def flow_file(folder: Path, scenario: str) -> Path:
    """Return where a scenario's ``flow`` (set, time, reach) and calibrated ``balance`` (time, term) lie."""
    return folder / PARTS / file_stem(scenario) / "flow.nc"
