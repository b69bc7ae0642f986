"""Refusals of schedules, dated practices, drains and potholes."""

import logging
from collections.abc import Iterator

import numpy as np

from suite.errors import InputError
from suite.hydro.swat2012.engine.management.irrigation import REACH, RESERVOIR
from suite.hydro.swat2012.engine.setup.changes import fields_of
from suite.hydro.swat2012.engine.setup.crops import IRRIGATIONS, fertiliser_of, first_plant, with_source
from suite.hydro.swat2012.engine.setup.hrus import drain_design
from suite.hydro.swat2012.engine.setup.soils import impervious_depth
from suite.hydro.swat2012.engine.setup.values import Array, Values
from suite.hydro.swat2012.engine.support.refusal import refuse_others
from suite.hydro.swat2012.project import Swat2012Data, hru_file
from suite.hydro.swat2012.txtinout.dated import Practice
from suite.hydro.swat2012.txtinout.schedule import Action, plants

_WIDEST_SPACING = 28


def management_faults(project: Swat2012Data) -> Iterator[InputError]:
    inputs = project.inputs
    yield from refuse_others(project, "mgt", "IGRO", (0, 1), "this state of growth")
    yield from drain_faults(project, (inputs["mgt"]["DDRAIN"] > 0) | (inputs["bsn"]["DDRAIN_BSN"] > 0))
    yield from pothole_faults(project, inputs["hru"]["POT_FR"] > 1e-6)
    yield from schedule_faults(project)
    yield from practice_faults(project)


def drain_faults(project: Swat2012Data, drained: Array, new_depth: float = 0) -> Iterator[InputError]:
    """``new_depth`` is the DEP_IMP [mm] that comes with new drains."""
    bsn, values = project.inputs["bsn"], Values(project, {})
    for name in ("RE", "SDRAIN") if bsn.one("ITDRN") == 1 else ():
        for hru in np.flatnonzero(drained & (drain_design(values, name)[:, 0] <= 0)):
            problem = f"With ITDRN 1, SWAT would divide by this HRU's {name}, which is 0."
            yield project.fault("mgt", hru, problem, f"Give {name} in an .sdr file, or {name}_BSN in the .bsn file.")
    if bsn.one("ITDRN") == 1 and project.behaviours.single_precision:
        too_far = drain_design(values, "SDRAIN") > _WIDEST_SPACING * (new_depth or impervious_depth(values))
        for hru in np.flatnonzero(drained & too_far[:, 0]):
            problem = f"With SDRAIN over {_WIDEST_SPACING} times DEP_IMP, revision {project.revision} loses its flow."
            yield project.fault("hru", hru, problem, "Correct one of them, or use a later revision.", "DEP_IMP")


def pothole_faults(project: Swat2012Data, has_pothole: Array) -> Iterator[InputError]:
    for hru in np.flatnonzero(has_pothole & project.behaviours.irrigation_fills_pothole).tolist():
        if any(operation.action == Action.IRRIGATE for operation in project.schedules[hru]) or irrigates_from_network(
            project, hru
        ):
            problem = f"Revision {project.revision} divides this pothole's irrigation by an area of zero."
            yield project.fault("mgt", hru, problem, "Use a later revision, or leave the irrigation out.")


def irrigates_from_network(project: Swat2012Data, hru: int) -> bool:
    return any(each.action in IRRIGATIONS and each.mgt2 in (REACH, RESERVOIR) for each in with_source(project, hru))


def schedule_faults(project: Swat2012Data) -> Iterator[InputError]:
    mgt, cio = project.inputs["mgt"], project.inputs["cio"]
    noted = set()
    for hru, operations in enumerate(project.schedules):
        planted = {each.mgt1 for each in operations if plants(each)}
        standing = {int(mgt["PLANT_ID"][hru])} if mgt["IGRO"][hru] == 1 else set()
        needs = (
            ("PLANTDB", project.plants, planted | standing | ({max(first_plant(project, hru), 0)} - {0})),
            ("FERTDB", project.fertilisers, {fertiliser_of(each) for each in operations} - {0}),
            ("TILLDB", project.tillages, {each.mgt1 for each in operations if each.action == Action.TILL} - {0}),
            ("URBANDB", project.urban, {int(mgt["URBLU"][hru])} - {0} if mgt["IURBAN"][hru] > 0 else set()),
        )
        for database, entries, numbers in needs:
            for number in sorted(numbers - entries.keys()):
                problem = f"It uses number {number} of {cio.one(database)}, which is absent there or unreadable."
                if database in ("PLANTDB", "URBANDB"):
                    yield project.fault("mgt", hru, problem, "Correct the number, or that entry.")
                elif (database, number) not in noted:  # SWAT runs such a project, and real ones exist
                    noted.add((database, number))
                    logging.getLogger(__name__).warning("%s: %s Those operations do nothing.", mgt.files[hru], problem)


def practice_faults(project: Swat2012Data) -> Iterator[InputError]:
    for hru, practice in project.practices:
        name, fields = hru_file(project.hru_lines[hru], "ops"), fields_of(practice.code, practice.values)
        if practice.code != Practice.TERRACES and fields.get("curve_number", 1) <= 0:
            problem = "The practice has no curve number, and SWAT would divide by it."
            yield project.files.fault(name, practice.line, problem, "Give it one.")
        if practice.code == Practice.DRAINS:
            yield from drain_faults(
                project, np.arange(len(project.hru_lines)) == hru, fields["impervious_depth"] or 6000
            )
