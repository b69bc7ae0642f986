"""Refusals of soils, nutrients, septic systems and deposition."""

from collections.abc import Iterator

import numpy as np

from suite.errors import InputError
from suite.hydro.swat2012.engine.support.refusal import REMEDY, lacks, refuse_others, refuse_where
from suite.hydro.swat2012.parameters import misread_layers
from suite.hydro.swat2012.project import Swat2012Data


def soil_faults(project: Swat2012Data) -> Iterator[InputError]:
    bsn, sep = project.inputs["bsn"], project.inputs["sep"]
    yield from refuse_others(project, "bsn", "CSWAT", (0,), "the C-FARM or Century carbon model")
    yield from refuse_others(project, "bsn", "SOL_P_MODEL", (0, 1), "this phosphorus model")
    yield from refuse_others(project, "bsn", "IATMODEP", (0, 1), "daily atmospheric deposition")
    faulty = project.behaviours.monthly_deposition_replaces_nitrogen & (bsn["IATMODEP"] == 1)
    yield from refuse_where(
        project, "bsn", "IATMODEP", faulty, f"the faulty monthly deposition of revision {project.revision}"
    )
    yield from refuse_where(
        project, "sep", "ISEP_OPT", (sep["ISEP_TYP"] > 0) & (sep["ISEP_OPT"] != 0), "septic systems"
    )
    for position in np.flatnonzero(project.inputs["sol"]["SOL_Z11"] > 0):
        yield project.fault("sol", position, lacks("soils of more than ten layers"), REMEDY, "line 8")
    for position in np.flatnonzero(misread_layers(project, project.inputs["sol"]["SOL_Z"])):
        yield project.fault("sol", position, "Each layer must be deeper than the one above.", "Correct them.", "line 8")
