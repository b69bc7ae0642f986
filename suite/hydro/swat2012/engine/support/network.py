"""Refusals of the commands in fig.fig."""

from collections.abc import Iterator

from suite.errors import InputError
from suite.hydro.swat2012.engine.support.management import irrigates_from_network
from suite.hydro.swat2012.engine.support.refusal import REMEDY, lacks
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code

_REFUSED_COMMANDS = (Code.RECHOUR, Code.APEX, Code.ROUTEUNIT, Code.ROUTELS)


def network_faults(project: Swat2012Data) -> Iterator[InputError]:
    name, subbasins = project.inputs["cio"].one("FIGFILE"), set(project.numbers(Code.SUBBASIN).tolist())
    from_network = any(irrigates_from_network(project, hru) for hru in range(len(project.schedules)))
    done: dict[Code, set[int]] = {code: set() for code in Code}
    for command in project.commands:
        problem = None
        if command.code in _REFUSED_COMMANDS:
            problem = lacks(f"the '{command.code.name.lower()}' command")
        elif command.transfer and command.transfer.from_reservoir and project.behaviours.transfer_from_reservoir_fails:
            problem = f"Revision {project.revision} delivers an undefined amount from a reservoir."
        elif command.transfer and project.behaviours.transfer_has_first_formula:
            problem = lacks(f"the transfers of revision {project.revision}")
        elif (
            command.transfer
            and command.number not in done[Code.ROUTRES if command.transfer.from_reservoir else Code.ROUTE]
        ):
            problem = lacks("a transfer that comes before its source is routed")
        elif command.transfer and not 1 <= command.transfer.destination <= len(project.commands):
            problem = lacks("a transfer to a reach or reservoir that does not exist")
        elif command.code == Code.ROUTE and command.number not in done[Code.SUBBASIN]:
            problem = lacks("a reach that does not follow a subbasin of its own number")
        elif command.code == Code.SUBBASIN and done[Code.ROUTE] and from_network:
            problem = lacks("irrigation from reaches or reservoirs with subbasins listed after the first reach")
        if problem:
            yield project.files.fault(name, command.line, problem, REMEDY)
        done[command.code].add(command.number)
    if min(subbasins) < 1:
        yield project.files.fault(name, None, "A subbasin's number is not positive.", "Number them from 1.")
    for position, subbasin in enumerate(project.inputs["res"]["RES_SUB"].tolist()):
        if max(subbasin, 1) not in subbasins:
            yield project.fault("res", position, f"There is no subbasin {subbasin}.", "Correct it.", "RES_SUB")
