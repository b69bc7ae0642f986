"""What the embedded engine refuses. An option is refused by name where it is active and would change flow."""

import logging
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from suite.errors import InputError
from suite.hydro.core.folder import read_lines
from suite.hydro.swat2012.engine.management.irrigation import REACH, RESERVOIR
from suite.hydro.swat2012.engine.setup.changes import fields_of
from suite.hydro.swat2012.engine.setup.crops import IRRIGATIONS, fertiliser_of, first_plant, with_source
from suite.hydro.swat2012.engine.setup.hrus import drain_design
from suite.hydro.swat2012.engine.setup.soils import impervious_depth
from suite.hydro.swat2012.engine.setup.values import Array, Values
from suite.hydro.swat2012.parameters import misread_layers
from suite.hydro.swat2012.project import Swat2012Data, hru_file
from suite.hydro.swat2012.revisions import LAST, PUBLISHED, followed
from suite.hydro.swat2012.txtinout.dated import Practice
from suite.hydro.swat2012.txtinout.network import RECORDS, Code
from suite.hydro.swat2012.txtinout.schedule import Action, plants

_REMEDY = (
    "Switch it off, or name a SWAT2012 executable: with --executable, with 'executable' under 'swat' in a study, "
    "or in SWAT2012_EXECUTABLE."
)
_REFUSED_COMMANDS = (Code.RECHOUR, Code.APEX, Code.ROUTEUNIT, Code.ROUTELS)
_STORMWATER_FILES = slice(50, 59, 2)
"""The lines of a .pnd file that name its detention ponds, filters and the like."""
_LOW_IMPACT_SWITCHES = (0, 17, 44, 56)
"""The rows of values that turn on green roofs, rain gardens, cisterns and porous pavements."""
NEED_AN_EXECUTABLE = frozenset({"RADINC", "HUMINC"})
"""The parameter sets of a block share their solar radiation and humidity."""
_WIDEST_SPACING = 28
_SWITCHES = (
    ("bsn", "IEVENT", (0, 1), "this kind of sub-daily run"),
    ("bsn", "IPET", (0, 1, 2, 3), "this PET method"),
    ("bsn", "ICN", (0, 1, 2), "this curve number method"),
    ("bsn", "IRTE", (0, 1), "this routing method"),
    ("bsn", "CSWAT", (0,), "the C-FARM or Century carbon model"),
    ("bsn", "SOL_P_MODEL", (0, 1), "this phosphorus model"),
    ("bsn", "IATMODEP", (0, 1), "daily atmospheric deposition"),
    ("bsn", "IROUTUNIT", (0,), "routing units"),
    ("cio", "ISPROJ", (0, 1), "special projects"),
    ("cio", "PCPSIM", (1, 2), "this source of rain"),
    ("cio", "TMPSIM", (1, 2), "this source of temperature"),
    ("cio", "SLRSIM", (1, 2), "this source of solar radiation"),
    ("cio", "RHSIM", (1, 2), "this source of humidity"),
    ("mgt", "IGRO", (0, 1), "this state of growth"),
    ("res", "IRESCO", (0, 1, 2, 3, 4, 5), "this release rule"),
)


def check_support(project: Swat2012Data) -> None:
    """Raise an InputError for the first thing that the engine cannot run as SWAT would."""
    checks = (_options, _sub_daily, _network, _management, _practices, _values)
    if fault := next((fault for check in checks for fault in check(project)), None):
        raise fault


def check_brought_in(project: Swat2012Data, names: set[str]) -> None:
    """Raise an InputError for parameters that the engine lacks, or that bring drains or potholes that it refuses."""
    if lacking := names & NEED_AN_EXECUTABLE:
        raise InputError(_lacks(f"changes of {min(lacking)}"), project.folder, None, _REMEDY)
    if project.steps_a_day and "PRECIPITATION" in names:
        raise InputError(_lacks("changes of PRECIPITATION in a sub-daily run"), project.folder, None, _REMEDY)
    everywhere = np.ones(len(project.hru_lines), bool)
    drains = _drains(project, everywhere & bool(names & {"DDRAIN", "DDRAIN_BSN"}))
    if fault := next(chain(drains, _potholes(project, everywhere & ("POT_FR" in names))), None):
        raise fault


def _lacks(what: str) -> str:
    return f"The embedded engine does not support {what}."


def _where(project: Swat2012Data, kind: str, name: str, active: Array, what: str) -> Iterator[InputError]:
    for position in np.flatnonzero(active):
        place = f"{name} = {project.inputs[kind][name][position]:g}"
        yield project.fault(kind, position, _lacks(what), _REMEDY, place)


def _options(project: Swat2012Data) -> Iterator[InputError]:
    if followed(project.revision) is None:
        problem = f"The embedded engine follows revisions {PUBLISHED[0]} to {LAST}, and this is {project.revision}."
        remedy = f"Name your executable, or accept the flow of an earlier revision, with --revision {LAST}."
        yield InputError(problem, project.folder, None, remedy)
    cio, bsn, sep = (project.inputs[kind] for kind in ("cio", "bsn", "sep"))
    for kind, name, supported, what in _SWITCHES:
        yield from _where(project, kind, name, ~np.isin(project.inputs[kind][name], supported), what)
    yield from _where(
        project, "cio", "WNDSIM", ~np.isin(cio["WNDSIM"], (1, 2)) & (bsn["IPET"] == 1), "this source of wind"
    )
    forecast = (cio["FCSTFILE"] != "") & (cio["FCSTDAY"] > 0) & (cio["FCSTYR"] > 0)
    yield from _where(
        project, "cio", "FCSTYR", forecast & (cio["FCSTYR"] <= project.period[1].year), "forecast weather"
    )
    yield from _drains(project, (project.inputs["mgt"]["DDRAIN"] > 0) | (bsn["DDRAIN_BSN"] > 0))
    old, revision = project.behaviours, f"of revision {project.revision}"
    yield from _where(
        project,
        "bsn",
        "IATMODEP",
        old.monthly_deposition_replaces_nitrogen & (bsn["IATMODEP"] == 1),
        f"the faulty monthly deposition {revision}",
    )
    yield from _where(
        project,
        "res",
        "IRESCO",
        old.weir_has_first_formula & (project.inputs["res"]["IRESCO"] == 5),
        f"the weir {revision}",
    )
    saved = (bsn["ISUB_SAV"] != 0) & (not old.has_no_saved_subbasins)
    yield from _where(project, "bsn", "ISUB_SAV", saved, "saved subbasin output")
    yield from _potholes(project, project.inputs["hru"]["POT_FR"] > 1e-6)
    yield from _where(project, "sep", "ISEP_OPT", (sep["ISEP_TYP"] > 0) & (sep["ISEP_OPT"] != 0), "septic systems")
    for line, subbasin in zip(project.hru_lines, project.hru_subbasin, strict=True):
        if line[104:110].strip(" 0"):
            yield project.fault("sub", subbasin, _lacks("routing between landscape units"), _REMEDY, "HRU list")


def _sub_daily(project: Swat2012Data) -> Iterator[InputError]:
    """A sub-daily run has routines of its own for much else, and the engine has only the commonest."""
    inputs, bsn = project.inputs, project.inputs["bsn"]
    if bsn.one("IEVENT") != 1:
        return
    minutes = inputs["cio"]["IDT"]
    yield from _where(
        project, "cio", "IDT", (minutes < 1) | (minutes > 60) | (60 % np.maximum(minutes, 1) > 0), "this time step"
    )
    old = np.array([project.behaviours.has_first_sub_daily_routines])
    yield from _where(project, "bsn", "IEVENT", old, f"the sub-daily runs of revision {project.revision}")
    for kind, name, active, what in (
        ("cio", "PCPSIM", inputs["cio"]["PCPSIM"] != 1, "generated rain"),
        ("bsn", "IDEG", bsn["IDEG"] == 1, "channel degradation"),
        ("rte", "ICANAL", inputs["rte"]["ICANAL"] == 1, "canals"),
        ("res", "IRESCO", inputs["res"]["IRESCO"] > 3, "this release rule"),
    ):
        yield from _where(project, kind, name, active, f"{what} in a sub-daily run")
    if bsn.one("IRTE") == 0 and not project.behaviours.steps_are_routed_by_stored_volume:
        losing = {Code.ROUTRES, Code.STRUCTURE, *(RECORDS if project.behaviours.variable_storage_loses_records else ())}
        losing &= {command.code for command in project.commands}
        if losing or project.behaviours.variable_storage_loses_the_steps:
            water = f"the water of the '{min(losing).name.lower()}' command" if losing else "most of the water"
            problem = f"In a sub-daily run, the variable storage routing of revision {project.revision} loses {water}."
            yield project.fault("bsn", 0, problem, "Set IRTE to 1, for Muskingum routing.", "IRTE")
    if any(command.transfer for command in project.commands) or any(
        _from_network(project, hru) for hru in range(len(project.schedules))
    ):
        yield project.fault(
            "bsn", 0, _lacks("transfers or irrigation from reaches in a sub-daily run"), _REMEDY, "IEVENT"
        )
    for ponds in filter(project.files.find, inputs["pnd"].files):
        names = [name.strip() for name in project.files.lines(ponds)[_STORMWATER_FILES]]
        for position, name in enumerate(names):
            if found := project.files.find(name):
                lines = read_lines(project.folder / found)
                if _has_stormwater_practice(project, lines, is_low_impact=position == 4):
                    yield project.files.fault(name, None, _lacks("urban stormwater practices"), _REMEDY)


def _has_stormwater_practice(project: Swat2012Data, lines: list[str], is_low_impact: bool) -> bool:
    if is_low_impact:  # its labels are often a line out of place, and SWAT goes by position
        rows = [line for line in lines[2:] if line.strip()][
            0 if project.behaviours.low_impact_file_has_no_names else 1 :
        ]
        switches = [row for position, row in enumerate(rows) if position in _LOW_IMPACT_SWITCHES]
    else:
        switches = [line for line in lines if "ONOFF" in line.upper()]
    return not switches or any(re.match(r"[\s\d,]*1", switch.partition("|")[0]) for switch in switches)


def _drains(project: Swat2012Data, drained: Array) -> Iterator[InputError]:
    bsn, values = project.inputs["bsn"], Values(project, {})
    if drained.any() and project.behaviours.water_table_has_first_formula:
        for name in ("IWTDN", "ISMAX"):
            yield from _where(project, "bsn", name, bsn[name] != 0, f"this routine of revision {project.revision}")
    for name in ("RE", "SDRAIN") if bsn.one("ITDRN") == 1 else ():
        for hru in np.flatnonzero(drained & (drain_design(values, name)[:, 0] <= 0)):
            problem = f"With ITDRN 1, SWAT would divide by this HRU's {name}, which is 0."
            yield project.fault("mgt", hru, problem, f"Give {name} in an .sdr file, or {name}_BSN in the .bsn file.")
    if bsn.one("ITDRN") == 1 and project.behaviours.single_precision:
        too_far = drain_design(values, "SDRAIN") > _WIDEST_SPACING * impervious_depth(values)
        for hru in np.flatnonzero(drained & too_far[:, 0]):
            problem = f"With SDRAIN over {_WIDEST_SPACING} times DEP_IMP, revision {project.revision} loses its flow."
            yield project.fault("hru", hru, problem, "Correct one of them, or use a later revision.", "DEP_IMP")


def _potholes(project: Swat2012Data, has_pothole: Array) -> Iterator[InputError]:
    for hru in np.flatnonzero(has_pothole & project.behaviours.irrigation_fills_pothole).tolist():
        if any(operation.action == Action.IRRIGATE for operation in project.schedules[hru]) or _from_network(
            project, hru
        ):
            problem = f"Revision {project.revision} divides this pothole's irrigation by an area of zero."
            yield project.fault("mgt", hru, problem, "Use a later revision, or leave the irrigation out.")


def _from_network(project: Swat2012Data, hru: int) -> bool:
    return any(each.action in IRRIGATIONS and each.mgt2 in (REACH, RESERVOIR) for each in with_source(project, hru))


def _network(project: Swat2012Data) -> Iterator[InputError]:
    name, subbasins = project.inputs["cio"].one("FIGFILE"), set(project.numbers(Code.SUBBASIN).tolist())
    from_network = any(_from_network(project, hru) for hru in range(len(project.schedules)))
    done: dict[Code, set[int]] = {code: set() for code in Code}
    for command in project.commands:
        problem = None
        if command.code in _REFUSED_COMMANDS:
            problem = _lacks(f"the '{command.code.name.lower()}' command")
        elif command.transfer and command.transfer.from_reservoir and project.behaviours.transfer_from_reservoir_fails:
            problem = f"Revision {project.revision} delivers an undefined amount from a reservoir."
        elif command.transfer and project.behaviours.transfer_has_first_formula:
            problem = _lacks(f"the transfers of revision {project.revision}")
        elif (
            command.transfer
            and command.number not in done[Code.ROUTRES if command.transfer.from_reservoir else Code.ROUTE]
        ):
            problem = _lacks("a transfer that comes before its source is routed")
        elif command.transfer and not 1 <= command.transfer.destination <= len(project.commands):
            problem = _lacks("a transfer to a reach or reservoir that does not exist")
        elif command.code == Code.ROUTE and command.number not in done[Code.SUBBASIN]:
            problem = _lacks("a reach that does not follow a subbasin of its own number")
        elif command.code == Code.SUBBASIN and done[Code.ROUTE] and from_network:
            problem = _lacks("irrigation from reaches or reservoirs with subbasins listed after the first reach")
        if problem:
            yield project.files.fault(name, command.line, problem, _REMEDY)
        done[command.code].add(command.number)
    if min(subbasins) < 1:
        yield project.files.fault(name, None, "A subbasin's number is not positive.", "Number them from 1.")
    for position, subbasin in enumerate(project.inputs["res"]["RES_SUB"].tolist()):
        if max(subbasin, 1) not in subbasins:
            yield project.fault("res", position, f"There is no subbasin {subbasin}.", "Correct it.", "RES_SUB")


def _management(project: Swat2012Data) -> Iterator[InputError]:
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
        if len({project.plants[number].name == "WATR" for number in planted}) > 1:
            yield project.fault("mgt", hru, _lacks("a rotation of open water and plants"), _REMEDY)


def _practices(project: Swat2012Data) -> Iterator[InputError]:
    for hru, practice in project.practices:
        name, problem = hru_file(project.hru_lines[hru], "ops"), None
        if practice.code == Practice.DRAINS and project.inputs["bsn"].one("ITDRN") == 1:
            problem, remedy = _lacks("new drains in a run with ITDRN 1"), _REMEDY
        elif practice.code != Practice.TERRACES and fields_of(practice).get("curve_number", 1) <= 0:
            problem, remedy = "The practice has no curve number, and SWAT would divide by it.", "Give it one."
        if problem:
            yield project.files.fault(name, practice.line, problem, remedy)
        if practice.code == Practice.DRAINS:
            yield from _drains(project, np.arange(len(project.hru_lines)) == hru)


def _values(project: Swat2012Data) -> Iterator[InputError]:
    """Find what SWAT itself cannot run, or misreads."""
    for kind, name in (("sub", "SUB_KM"), ("rte", "CH_W2"), ("rte", "CH_D")):
        for position in np.flatnonzero(~(project.inputs[kind][name] > 0)):
            yield project.fault(kind, position, "The value must be above zero.", "Correct it.", name)
    for position in np.flatnonzero(project.inputs["sol"]["SOL_Z11"] > 0):
        yield project.fault("sol", position, _lacks("soils of more than ten layers"), _REMEDY, "line 8")
    pnd = project.inputs["pnd"]
    for subbasin, heading in enumerate(pnd["WET_HEADING"].tolist()):
        # One line early, WET_FR stands in the heading's place, and SWAT takes the wetland's area for it.
        share = re.match(r"\d*\.?\d+", heading)
        if share and "WET_FR" in heading.upper() and (float(share[0]) > 0 or pnd["WET_FR"][subbasin] > 0):
            problem = "WET_FR belongs on line 29, so SWAT would misread every value of the wetland."
            yield project.fault("pnd", subbasin, problem, "Restore line 25, PND_D50; it may be blank.", "line 28")
    for inputs in project.inputs.values():
        yield from inputs.misread
    for position in np.flatnonzero(misread_layers(project, project.inputs["sol"]["SOL_Z"])):
        yield project.fault("sol", position, "Each layer must be deeper than the one above.", "Correct them.", "line 8")
