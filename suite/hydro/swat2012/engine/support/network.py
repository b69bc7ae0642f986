"""Refusals of the commands in fig.fig."""

from collections.abc import Iterator

from suite.errors import InputError
from suite.hydro.swat2012.engine.support.refusal import REMEDY, lacks
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code

_REFUSED_COMMANDS = (Code.APEX, Code.ROUTEUNIT, Code.ROUTELS)


def network_faults(project: Swat2012Data) -> Iterator[InputError]:
    name, subbasins = project.inputs["cio"].one("FIGFILE"), set(project.numbers(Code.SUBBASIN).tolist())
    done: dict[Code, set[int]] = {code: set() for code in Code}
    for command in project.commands:
        problem = None
        if command.code in _REFUSED_COMMANDS:
            problem = lacks(f"the '{command.code.name.lower()}' command")
        elif command.transfer and command.transfer.from_reservoir and project.behaviours.transfer_from_reservoir_fails:
            problem = f"Revision {project.revision} delivers an undefined amount from a reservoir."
        elif command.transfer and not 1 <= command.transfer.destination <= len(project.commands):
            problem = lacks("a transfer to a reach or reservoir that does not exist")
        if problem:
            yield project.files.fault(name, command.line, problem, REMEDY)
        done[command.code].add(command.number)
    if min(subbasins) < 1:
        yield project.files.fault(name, None, "A subbasin's number is not positive.", "Number them from 1.")
    for position, subbasin in enumerate(project.inputs["res"]["RES_SUB"].tolist()):
        if max(subbasin, 1) not in subbasins:
            yield project.fault("res", position, f"There is no subbasin {subbasin}.", "Correct it.", "RES_SUB")
