"""Refusals of the commands in fig.fig."""

import logging
from collections.abc import Iterator

from suite.errors import InputError
from suite.hydro.swat2012.engine.support.refusal import REMEDY, lacks
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code, Command


def _command_fault(project: Swat2012Data, command: Command, subbasins: set[int]) -> tuple[str, str] | None:
    """Return what is wrong with a command, and the remedy."""
    if command.code == Code.APEX:
        return "SWAT stops reading the 'apex' file in the run's last year, or earlier.", "Give the flow with 'recday'."
    if command.code == Code.ROUTELS:
        return "SWAT's 'routels' command adds to values that it never set, and loses the flow.", "Route by subbasins."
    if command.code == Code.RECHOUR and project.inputs["cio"].one("IDT") <= 0:
        return "With an IDT of 0, SWAT loses the inflow of 'rechour'.", "Set IDT in file.cio to its step in minutes."
    if command.code == Code.ROUTE and command.number not in subbasins:
        problem = (
            f"There is no subbasin {command.number}, so SWAT gives this reach no cross-section and prints no flow."
        )
        return problem, "Give the reach the number of a subbasin."
    if command.transfer and command.transfer.from_reservoir and project.behaviours.transfer_from_reservoir_fails:
        return f"Revision {project.revision} delivers an undefined amount from a reservoir.", "Use a later revision."
    if command.transfer and not 1 <= command.transfer.destination <= len(project.commands):
        return "The transfer's destination does not exist, and SWAT would write beyond its memory.", "Correct it."
    return None


def network_faults(project: Swat2012Data) -> Iterator[InputError]:
    name, subbasins = project.inputs["cio"].one("FIGFILE"), set(project.numbers(Code.SUBBASIN).tolist())
    for command in project.commands:
        if fault := _command_fault(project, command, subbasins):
            yield project.files.fault(name, command.line, *fault)
        elif command.transfer and command.transfer.finds_no_water:
            message = "%s, line %d: the transfer moves no water, because it comes before reach %d is routed."
            logging.getLogger(__name__).warning(message, name, command.line, command.number)
    for command in project.commands:
        if command.code == Code.ROUTEUNIT:
            yield project.files.fault(name, command.line, lacks("the 'routeunit' command"), REMEDY)
    if min(subbasins) < 1:
        yield project.files.fault(name, None, "A subbasin's number is not positive.", "Number them from 1.")
    for position, subbasin in enumerate(project.inputs["res"]["RES_SUB"].tolist()):
        if max(subbasin, 1) not in subbasins:
            yield project.fault("res", position, f"There is no subbasin {subbasin}.", "Correct it.", "RES_SUB")
