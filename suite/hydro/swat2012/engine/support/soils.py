"""Refusals of soils, nutrients, septic systems and deposition."""

from collections.abc import Iterator

import numpy as np

from suite.errors import InputError
from suite.hydro.swat2012.engine.setup.layering import TOP_LAYER_MM
from suite.hydro.swat2012.parameters import misread_layers
from suite.hydro.swat2012.project import Swat2012Data, has_septic_system


def soil_faults(project: Swat2012Data) -> Iterator[InputError]:
    bsn, sol = project.inputs["bsn"], project.inputs["sol"]
    for name, values in {"CSWAT": (0, 1, 2), "SOL_P_MODEL": (0, 1), "IATMODEP": (0, 1, 2)}.items():
        if bsn.one(name) not in values:
            remedy = f"Choose from {', '.join(map(str, values))}."
            yield project.fault("bsn", 0, "SWAT has no such option.", remedy, f"{name} = {bsn.one(name)}")
    if bsn.one("IATMODEP") == 2 and project.behaviours.has_no_daily_deposition:
        problem = f"Revision {project.revision} has no daily deposition, and would take the file for a monthly one."
        yield project.fault("bsn", 0, problem, "Set IATMODEP to 0, or use a later revision.", "IATMODEP = 2")
    if bsn.one("IATMODEP") == 2 and not project.inputs["cio"].one("ATMOFILE"):
        problem = "IATMODEP is 2, but line 73 of file.cio names no file with a row for each day. SWAT would run no day."
        yield project.fault("bsn", 0, problem, "Name the file, or set IATMODEP to 0.", "IATMODEP = 2")
    old = project.behaviours
    spoils_nitrate = old.monthly_deposition_divides_by_days_before and not old.monthly_deposition_replaces_nitrogen
    if spoils_nitrate and bsn.one("IATMODEP") == 1 and bsn.one("CSWAT"):
        problem = f"Revision {project.revision} divides January's deposition by zero, which spoils the carbon model."
        yield project.fault("bsn", 0, problem, "Set IATMODEP or CSWAT to 0, or use a later revision.", "IATMODEP = 1")
    for position in np.flatnonzero(sol["SOL_Z12"] > 0):
        problem = "With twelve layers in one soil, SWAT misreads every .sol file of the project."
        yield project.fault("sol", position, problem, "Merge layers, to leave eleven at most.", "line 8")
    for position in np.flatnonzero(misread_layers(project, sol["SOL_Z"])):
        yield project.fault("sol", position, "Each layer must be deeper than the one above.", "Correct them.", "line 8")
    yield from _septic_faults(project)


def _septic_faults(project: Swat2012Data) -> Iterator[InputError]:
    sep = project.inputs["sep"]
    for hru in np.flatnonzero(has_septic_system(sep)):
        if sep["ISEP_OPT"][hru] not in (1, 2):
            yield project.fault("sep", hru, "SWAT has no such option.", "Choose from 0, 1, 2.", "ISEP_OPT")
        if (kind := sep["ISEP_TYP"][hru]) not in project.effluents:
            problem = f"The septic database that line 78 of file.cio names has no readable number {kind}."
            yield project.fault("sep", hru, problem, "Correct the number, or restore septwq.dat.", "ISEP_TYP")
        if sep["BZ_AREA"][hru] <= 0:
            problem = "The drain field has no area, and SWAT would divide by it."
            yield project.fault("sep", hru, problem, "Give it one.", "BZ_AREA")
        depths = project.inputs["sol"]["SOL_Z"][hru]
        if 1e-6 < sep["BZ_Z"][hru] <= TOP_LAYER_MM or depths.max() <= TOP_LAYER_MM + 0.1:
            problem = "SWAT cannot put a biozone within the top 10 mm, or into a soil no deeper than that."
            yield project.fault("sep", hru, problem, "Deepen it, or set ISEP_OPT to 0.", "BZ_Z")
