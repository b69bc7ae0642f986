"""A short description of a basin to a complete SWAT2012 TxtInOut. docs/build.md is the reference."""

from os import PathLike
from pathlib import Path

from suite.errors import InputError
from suite.folders import new_folder
from suite.hydro.build.assembly import project_files
from suite.hydro.build.description import Basin
from suite.settings import read_settings

__all__ = ["Basin", "build_project", "write_project"]


def build_project(basin_yaml: str | PathLike[str], to: str | PathLike[str]) -> Path:
    """Write the project that a YAML file describes into a new or empty folder, and return that folder."""
    try:
        return write_project(read_settings(Path(basin_yaml), Basin), to)
    except InputError as error:
        raise InputError(error.problem, error.file or basin_yaml, error.place, error.remedy) from None


def write_project(basin: Basin, to: str | PathLike[str]) -> Path:
    """Do the same for a description made in Python, as by ``Basin.model_validate(a_dict)``."""
    with new_folder(Path(to)) as draft:
        for name, text in project_files(basin).items():
            (draft / name).write_bytes(text.encode("ascii", "replace"))
    return Path(to)
