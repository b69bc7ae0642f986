"""A short description of a basin to a complete SWAT2012 TxtInOut. docs/reference/build.md is the reference."""

from pathlib import Path

from suite.errors import Location, naming
from suite.folders import new_folder
from suite.hydro.build.assembly import Assembly
from suite.hydro.build.description import Basin
from suite.settings import read_settings

__all__ = ["Basin", "build_project", "write_project"]


def build_project(basin_yaml: Location, to: Location) -> Path:
    """Write the project that a YAML file describes into a new or empty folder, and return that folder."""
    with naming(basin_yaml):
        return write_project(read_settings(Path(basin_yaml), Basin), to)


def write_project(basin: Basin, to: Location) -> Path:
    """Do the same for a description made in Python, as by ``Basin.model_validate(a_dict)``."""
    with new_folder(Path(to)) as draft:
        for name, text in Assembly(basin).files.items():
            (draft / name).write_bytes(text.encode("ascii", "replace"))
    return Path(to)
