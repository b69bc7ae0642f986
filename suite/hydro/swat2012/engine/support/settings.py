"""Refusals of the revision, of switches, and of values that SWAT cannot run."""

import re
from collections.abc import Iterator

import numpy as np

from suite.errors import InputError
from suite.hydro.swat2012.engine.support.refusal import refuse_others, refuse_where, swat_fails_where
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.revisions import LAST, PUBLISHED, followed
from suite.hydro.swat2012.txtinout.network import Code

_SWITCHES = (
    ("bsn", "IEVENT", (0, 1), "this kind of sub-daily run"),
    ("bsn", "IPET", (0, 1, 2, 3), "this PET method"),
    ("bsn", "ICN", (0, 1, 2), "this curve number method"),
    ("bsn", "IRTE", (0, 1), "this routing method"),
    ("cio", "ISPROJ", (0, 1, 3), "special projects"),
    ("cio", "PCPSIM", (1, 2), "this source of rain"),
    ("cio", "TMPSIM", (1, 2), "this source of temperature"),
    ("cio", "SLRSIM", (1, 2), "this source of solar radiation"),
    ("cio", "RHSIM", (1, 2), "this source of humidity"),
    ("res", "IRESCO", (0, 1, 2, 3, 4, 5), "this release rule"),
)


def setting_faults(project: Swat2012Data) -> Iterator[InputError]:
    if followed(project.revision) is None:
        problem = f"The embedded engine follows revisions {PUBLISHED[0]} to {LAST}, and this is {project.revision}."
        remedy = f"Name your executable, or accept the flow of an earlier revision, with --revision {LAST}."
        yield InputError(problem, project.folder, None, remedy)
    cio, bsn = project.inputs["cio"], project.inputs["bsn"]
    for kind, name, supported, what in _SWITCHES:
        yield from refuse_others(project, kind, name, supported, what)
    yield from refuse_where(
        project, "cio", "WNDSIM", ~np.isin(cio["WNDSIM"], (1, 2)) & (bsn["IPET"] == 1), "this source of wind"
    )
    forecast = (cio["FCSTFILE"] != "") & (cio["FCSTDAY"] > 0) & (cio["FCSTYR"] > 0)
    yield from refuse_where(
        project, "cio", "FCSTYR", forecast & (cio["FCSTYR"] <= project.period[1].year), "forecast weather"
    )
    yield from _lost_water(project)


def _lost_water(project: Swat2012Data) -> Iterator[InputError]:
    bsn, old = project.inputs["bsn"], project.behaviours
    weirs = old.weir_has_first_formula & (project.inputs["res"]["IRESCO"] == 5)
    problem = f"Revision {project.revision} never takes the flow over a weir out of the reservoir."
    yield from swat_fails_where(project, "res", "IRESCO", weirs, problem, "Choose another rule, or a later revision.")
    saved = (bsn["ISUB_SAV"] != 0) & (not old.has_no_saved_subbasins)
    yield from swat_fails_where(
        project, "bsn", "ISUB_SAV", saved, "SWAT would skip the subbasins, and lose their flow."
    )
    if all(command.code != Code.ROUTEUNIT for command in project.commands):
        problem = "Without 'routeunit' commands, SWAT would lose the flow of all the land."
        yield from swat_fails_where(project, "bsn", "IROUTUNIT", bsn["IROUTUNIT"] == 1, problem)
    for line, subbasin in zip(project.hru_lines, project.hru_subbasin, strict=True):
        if line[104:110].strip(" 0"):
            problem = "SWAT's routine for landscape units overwrites other results, and can lose whole subbasins' flow."
            yield project.fault("sub", subbasin, problem, "Remove the number after the HRU's files.", "HRU list")


def value_faults(project: Swat2012Data) -> Iterator[InputError]:
    """Find what SWAT itself cannot run, or misreads."""
    for kind, name in (("sub", "SUB_KM"), ("rte", "CH_W2"), ("rte", "CH_D")):
        for position in np.flatnonzero(~(project.inputs[kind][name] > 0)):
            yield project.fault(kind, position, "The value must be above zero.", "Correct it.", name)
    pnd = project.inputs["pnd"]
    for subbasin, heading in enumerate(pnd["WET_HEADING"].tolist()):
        # One line early, WET_FR stands in the heading's place, and SWAT takes the wetland's area for it.
        share = re.match(r"\d*\.?\d+", heading)
        if share and "WET_FR" in heading.upper() and (float(share[0]) > 0 or pnd["WET_FR"][subbasin] > 0):
            problem = "WET_FR belongs on line 29, so SWAT would misread every value of the wetland."
            yield project.fault("pnd", subbasin, problem, "Restore line 25, PND_D50; it may be blank.", "line 28")
    for inputs in project.inputs.values():
        yield from inputs.misread
