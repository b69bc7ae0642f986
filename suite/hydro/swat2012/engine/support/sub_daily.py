"""Refusals in a sub-daily run."""

import re
from collections.abc import Iterator

import numpy as np

from suite.errors import InputError
from suite.hydro.core.folder import read_lines
from suite.hydro.swat2012.engine.support.refusal import REMEDY, lacks, refuse_where, swat_fails_where
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import RECORDS, Code

_STORMWATER_FILES = slice(50, 59, 2)
"""The lines of a .pnd file that name its detention ponds, filters and the like."""
_LOW_IMPACT_SWITCHES = (0, 17, 44, 56)
"""The rows of values that turn on green roofs, rain gardens, cisterns and porous pavements."""


def sub_daily_faults(project: Swat2012Data) -> Iterator[InputError]:
    """A sub-daily run has routines of its own for much else, and SWAT left some of them unfinished."""
    inputs, bsn = project.inputs, project.inputs["bsn"]
    if bsn.one("IEVENT") != 1:
        return
    minutes = inputs["cio"]["IDT"]
    yield from refuse_where(
        project, "cio", "IDT", (minutes < 1) | (minutes > 60) | (60 % np.maximum(minutes, 1) > 0), "this time step"
    )
    old = np.array([project.behaviours.has_first_sub_daily_routines])
    yield from refuse_where(project, "bsn", "IEVENT", old, f"the sub-daily runs of revision {project.revision}")
    canals = inputs["rte"]["ICANAL"] == 1
    problem = "In a sub-daily run, SWAT stores a canal's water and also passes it on."
    yield from swat_fails_where(project, "rte", "ICANAL", canals, problem)
    problem = "In a sub-daily run, SWAT releases nothing under this rule, however full the reservoir is."
    yield from swat_fails_where(project, "res", "IRESCO", inputs["res"]["IRESCO"] > 3, problem, "Choose 0 to 3.")
    for command in project.commands:
        if command.transfer and not command.transfer.finds_no_water:
            problem = "In a sub-daily run, SWAT takes a transfer off its source, and never delivers it."
            yield project.files.fault(inputs["cio"].one("FIGFILE"), command.line, problem, "Remove the transfer.")
    if bsn.one("IRTE") == 0 and not project.behaviours.steps_are_routed_by_stored_volume:
        losing = {Code.ROUTRES, Code.STRUCTURE, *(RECORDS if project.behaviours.variable_storage_loses_records else ())}
        losing &= {command.code for command in project.commands}
        if losing or project.behaviours.variable_storage_loses_the_steps:
            water = f"the water of the '{min(losing).name.lower()}' command" if losing else "most of the water"
            problem = f"In a sub-daily run, the variable storage routing of revision {project.revision} loses {water}."
            yield project.fault("bsn", 0, problem, "Set IRTE to 1, for Muskingum routing.", "IRTE")
    for ponds in filter(project.files.find, inputs["pnd"].files):
        names = [name.strip() for name in project.files.lines(ponds)[_STORMWATER_FILES]]
        for position, name in enumerate(names):
            if found := project.files.find(name):
                lines = read_lines(project.folder / found)
                if _has_stormwater_practice(project, lines, is_low_impact=position == 4):
                    yield project.files.fault(name, None, lacks("urban stormwater practices"), REMEDY)


def _has_stormwater_practice(project: Swat2012Data, lines: list[str], is_low_impact: bool) -> bool:
    if is_low_impact:  # its labels are often a line out of place, and SWAT goes by position
        rows = [line for line in lines[2:] if line.strip()][
            0 if project.behaviours.low_impact_file_has_no_names else 1 :
        ]
        switches = [row for position, row in enumerate(rows) if position in _LOW_IMPACT_SWITCHES]
    else:
        switches = [line for line in lines if "ONOFF" in line.upper()]
    return not switches or any(re.match(r"[\s\d,]*1", switch.partition("|")[0]) for switch in switches)
