"""Parameters that SWAT reads, and then has no use for in a given project."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.hydro.core.project import Source
from suite.hydro.swat2012.parameters import apply_edits, check_parameters
from suite.hydro.swat2012.project import Swat2012Data


def check_effective(project: Swat2012Data, names: Iterable[Any], source: Source = None) -> None:
    """Refuse a name that is unknown, or that cannot change anything in this project."""
    edits = check_parameters(project, names, source)
    brought_in = {edit.name for edit in edits if edit.how != "r"}
    reasons = {name: reason for group, reason in _unused(project, brought_in) for name in group.split()}
    for column in dict.fromkeys(edit.column for edit in edits):
        own = [edit for edit in edits if edit.column == column]
        reason, remedy = reasons.get(own[0].name), "Leave it out, or switch on what it belongs to."
        if (
            not reason
            and own[0].how == "r"
            and own[0].name not in brought_in
            and not any(edit.shipped[edit.selected].any() for edit in own)
        ):
            reason, remedy = "its value is 0, and so is any multiple of that", "Use v__ or a__ in place of r__."
        if reason:
            raise InputError(f"SWAT would ignore it: {reason}.", source, f"parameter '{column}'", remedy)


def neutral(project: Swat2012Data, sets: pd.DataFrame) -> Iterator[str]:
    """Yield the columns that, in every set, write back the values that are there."""
    edits = check_parameters(project, sets.columns)
    for column in sets.columns:
        ends = pd.DataFrame({column: [sets[column].min(), sets[column].max()]})
        own = [edit for edit in edits if edit.column == column]
        if own[0].how != "v":
            if not ends[column].any():
                yield column
        elif all(
            (apply_edits(project, [edit], ends)[edit.file, edit.name] == edit.shipped[..., None]).all() for edit in own
        ):
            yield column


def _unused(project: Swat2012Data, brought_in: set[str]) -> Iterator[tuple[str, str]]:
    """Yield groups of names, and why they do nothing. Another parameter can bring in what they need, such as ponds."""
    bsn = project.inputs["bsn"]

    def lacks(kind: str, name: str) -> bool:
        return name not in brought_in and not np.any(project.inputs[kind][name] > 0)

    yield "EVPOT TDRAIN_BSN GDRAIN_BSN", "no revision uses it"
    if not project.behaviours.retention_is_adjusted:
        yield "R2ADJ R2ADJ_BSN", f"revision {project.revision} does not use it"
    if bsn.one("ITDRN") != 1:
        yield "RE SDRAIN DRAIN_CO LATKSATF RE_BSN SDRAIN_BSN LATKSATF_BSN", "the drains have no spacing (ITDRN is 0)"
    if lacks("hru", "POT_FR"):
        yield "POT_VOLX POT_VOL POT_TILE POT_K EVLAI", "no HRU has a pothole (POT_FR is 0)"
    if bsn.one("IRTE") == 0:
        yield "MSK_CO1 MSK_CO2 MSK_X", "the project does not use Muskingum routing (IRTE is 0)"
    if bsn.one("ICN") == 0:
        yield "CNCOEF SMXCO", "the curve number follows soil water (ICN is 0)"
    if not project.steps_a_day:
        yield "TB_ADJ UHALPHA BFLO_DIST IABSTR SILT", "the run is daily (IEVENT is 0)"
    elif bsn.one("IUH") != 2:
        yield "UHALPHA", "the unit hydrograph is a triangle (IUH is 1)"
    if bsn.one("IPET") != 1:
        yield "WNDAV", "only Penman-Monteith uses the wind (IPET 1)"
    if (project.inputs["sub"]["SUB_LAT"] >= 1e-4).all():
        yield "WLATITUDE", "every subbasin has its own northern latitude"
    if ((project.inputs["wgn"]["PR_W2"] > project.inputs["wgn"]["PR_W1"]) & (project.inputs["wgn"]["PR_W1"] > 0)).all():
        yield "PCPD", "the number of wet days follows from PR_W1 and PR_W2"
    if not project.banded.any():
        yield "TLAPS PLAPS WELEV", "no subbasin has elevation bands"
    if lacks("mgt", "DDRAIN") and lacks("bsn", "DDRAIN_BSN"):
        yield "TDRAIN GDRAIN DRAIN_CO_BSN", "no HRU has tile drains (DDRAIN is 0)"
    if "DEP_IMP" not in brought_in and (project.inputs["hru"]["DEP_IMP"] > 0).all():
        yield "DEPIMP_BSN", "every .hru file has its own DEP_IMP"
    pond_sizes, wetland_sizes = ("PND_FR", "PND_PSA", "PND_PVOL"), ("WET_FR", "WET_NSA", "WET_NVOL")
    if all(lacks("pnd", name) for name in pond_sizes):
        yield "PND_K NDTARG PNDEVCOEFF IFLOD1 IFLOD2", "no subbasin has ponds"
    if all(lacks("pnd", name) for name in wetland_sizes):
        yield "WET_K WETEVCOEFF", "no subbasin has wetlands"
