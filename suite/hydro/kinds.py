"""Tell a SWAT2012 project from a SWAT+ one. Each kind is a module that holds a `Kind` named ``KIND``."""

from importlib import import_module
from pathlib import Path
from typing import Any

from suite.hydro.executables.seam import Basin, Kind
from suite.hydro.project import Project
from suite.hydro.txtinout.folder import Folder


def kind_in(folder: Path) -> Kind[Any]:
    """Return the kind of the project in a folder."""
    files = Folder(folder)
    return _kind(plus=bool(files.find("time.sim")) or "SWAT+" in "".join(files.lines("file.cio")[:1]))


def kind_of(project: Basin) -> Kind[Any]:
    """Return the kind of a project that has been read."""
    return _kind(plus=not isinstance(project, Project))


def _kind(plus: bool) -> Kind[Any]:
    return import_module("suite.hydro.swatplus" if plus else "suite.hydro.executables.swat2012").KIND
