"""The one place that tells a SWAT2012 project from a SWAT+ one."""

from pathlib import Path

import pandas as pd

from suite.errors import InputError, Location
from suite.folders import new_folder
from suite.hydro.core.folder import Folder
from suite.hydro.core.project import Project
from suite.hydro.core.revision import stated_revisions, write_note
from suite.hydro.parameter_sets import Values, as_values
from suite.hydro.parameters import check_sets


def read_project(txtinout: Location, revision: str | int | None = None) -> Project:
    """Read a TxtInOut folder of either model. Nothing in it is changed.

    Args:
        revision: The one to run it as. By default that which wrote the folder's outputs, or else its model's default.
    """
    project = _read(Folder(Path(txtinout)))
    stated = stated_revisions(project.model, project.folder)
    return project.with_revision(revision or next(iter(stated.values()), project.revision))


def _read(files: Folder) -> Project:
    # Imported here, so that only the model in use is loaded.
    if files.find("time.sim") or "SWAT+" in "".join(files.lines("file.cio")[:1]):
        from suite.hydro.swatplus.model import SwatPlusProject

        return SwatPlusProject.read(files.path)
    from suite.hydro.swat2012.model import Swat2012Project

    return Swat2012Project.read(files.path)


def own_rain(project: Project) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each subbasin's gauge rain [mm] as SWAT takes it, and where the generator filled it in."""
    return project.own_rain()


def export_project(
    project: Project,
    to: Location,
    forcing: pd.DataFrame | None = None,
    values: Values | None = None,
) -> Path:
    """Write a TxtInOut that SWAT can run, whole or not at all, into a new or empty folder.

    Args:
        forcing: Rain [mm] by day and subbasin number, in place of the project's gauges.
        values: A number for each parameter name, a list of pySWATPlus's dictionaries, or a calibration.cal.
    """
    to, values = Path(to), {} if values is None else as_values(values)
    if project.folder.resolve() in to.resolve().parents:
        raise InputError("The copy would lie inside the project.", to, None, "Name a folder outside it.")
    check_sets(pd.DataFrame([values]))
    with new_folder(to) as draft:
        project.export(draft, forcing, values)
        write_note(project, draft)
    return to
