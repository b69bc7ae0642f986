"""The wording of a refusal."""

from collections.abc import Iterator

import numpy as np

from suite.errors import InputError
from suite.hydro.swat2012.engine.setup.values import Array
from suite.hydro.swat2012.project import Swat2012Data

REMEDY = (
    "Switch it off, or name a SWAT2012 executable: with --executable, with 'executable' under 'swat' in a study, "
    "or in SWAT2012_EXECUTABLE."
)


def lacks(what: str) -> str:
    return f"The embedded engine does not support {what}."


def refuse_where(project: Swat2012Data, kind: str, name: str, active: Array, what: str) -> Iterator[InputError]:
    for position in np.flatnonzero(active):
        place = f"{name} = {project.inputs[kind][name][position]:g}"
        yield project.fault(kind, position, lacks(what), REMEDY, place)


def refuse_others(
    project: Swat2012Data, kind: str, name: str, supported: tuple[int, ...], what: str
) -> Iterator[InputError]:
    """Refuse the values of a switch that are not among the supported ones."""
    return refuse_where(project, kind, name, ~np.isin(project.inputs[kind][name], supported), what)


def swat_fails_where(
    project: Swat2012Data, kind: str, name: str, active: Array, problem: str, remedy: str = "Set it to 0."
) -> Iterator[InputError]:
    """Refuse an input with which an executable would be of no use either."""
    for position in np.flatnonzero(active):
        yield project.fault(kind, position, problem, remedy, f"{name} = {project.inputs[kind][name][position]:g}")
