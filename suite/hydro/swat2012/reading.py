"""Read a SWAT2012 project's folder. This one reader feeds the embedded engine and the file editor."""

from pathlib import Path

import numpy as np
import pandas as pd

from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.project import (
    MEASURED,
    Swat2012Data,
    has_septic_system,
    hru_file,
    read_schedules,
    stated_period,
)
from suite.hydro.swat2012.txtinout import databases, series
from suite.hydro.swat2012.txtinout.dated import LAND_USE, read_dated_changes
from suite.hydro.swat2012.txtinout.doubts import tell_doubts
from suite.hydro.swat2012.txtinout.inputs import FileInputs, read_inputs
from suite.hydro.swat2012.txtinout.names import check_file_names
from suite.hydro.swat2012.txtinout.network import Code, Command, read_network
from suite.hydro.swat2012.txtinout.series import FlowRecord, Step, WeatherFile

_INFLOW_STEPS: dict[Code, Step] = {
    Code.RECHOUR: "hour",
    Code.RECDAY: "day",
    Code.RECMON: "month",
    Code.RECYEAR: "year",
    Code.RECCNST: "constant",
}


def read_data(txtinout: Path) -> Swat2012Data:
    """Read a TxtInOut folder. Nothing in it is changed."""
    folder = Folder(txtinout)
    cio = read_inputs(folder, "cio", [("file.cio", None)])
    period = stated_period(cio, folder)
    network = cio.one("FIGFILE")
    commands = read_network(folder, network)

    def named_by(code: Code) -> list[tuple[str, str]]:
        return [(command.file, network) for command in commands if command.code == code]

    listed: list[list[str]] = []
    sub = read_inputs(folder, "sub", named_by(Code.SUBBASIN), listed)
    for name, count, lines in zip(sub.files, sub["HRUTOT"], listed, strict=True):
        if not 1 <= count <= len(lines):
            raise folder.fault(name, 53, f"HRUTOT is {count}, but {len(lines)} lines of HRU files follow.")
    hru_subbasin = np.repeat(np.arange(len(sub)), sub["HRUTOT"])
    hru_lines = tuple(line for count, lines in zip(sub["HRUTOT"], listed, strict=True) for line in lines[:count])

    inputs = {"cio": cio, "sub": sub, "bsn": read_inputs(folder, "bsn", [(cio.one("BSNFILE"), "file.cio")])}
    inputs["rte"] = read_inputs(folder, "rte", named_by(Code.ROUTE))
    inputs["res"] = read_inputs(folder, "res", named_by(Code.ROUTRES))
    for kind in ("wgn", "pnd", "wus", "sno"):
        # Where a project has no snow file, its line holds a heading.
        names = [name if kind != "sno" or folder.find(name) else "" for name in sub[f"{kind.upper()}FILE"].tolist()]
        inputs[kind] = read_inputs(folder, kind, list(zip(names, sub.files, strict=True)))
    operations: list[list[str]] = []
    for kind in ("hru", "mgt", "sol", "chm", "gw", "sep", "sdr"):
        pairs = [(hru_file(line, kind), sub.files[at]) for line, at in zip(hru_lines, hru_subbasin, strict=True)]
        inputs[kind] = read_inputs(folder, kind, pairs, operations if kind == "mgt" else None)
    schedule_lines = tuple(map(tuple, operations))
    for line, at in zip(hru_lines, hru_subbasin, strict=True):
        if name := hru_file(line, "ops"):
            folder.lines(name, sub.files[at])
    for update in read_dated_changes(folder, LAND_USE) if folder.find(LAND_USE) else ():
        if folder.find(update.file):
            folder.lines(update.file)

    check_file_names(folder, inputs)
    tell_doubts(inputs, hru_subbasin, listed)

    plants = databases.read_plants(folder, cio.one("PLANTDB"))
    inputs["plant"] = databases.plant_inputs(plants, cio.one("PLANTDB"))
    if cio.one("ATMOFILE") and inputs["bsn"].one("IATMODEP") in (0, 1, 2):
        folder.lines(cio.one("ATMOFILE"), "file.cio")
    needs_effluents = has_septic_system(inputs["sep"]).any() and cio.one("SEPTDB")
    return Swat2012Data(
        files=folder,
        period=period,
        commands=commands,
        inputs=inputs,
        hru_subbasin=hru_subbasin,
        hru_lines=hru_lines,
        schedule_lines=schedule_lines,
        schedules=read_schedules(folder, inputs["mgt"], schedule_lines),
        plants=plants,
        fertilisers=databases.read_fertilisers(folder, cio.one("FERTDB")),
        tillages=databases.read_tillages(folder, cio.one("TILLDB")),
        urban=databases.read_urban(folder, cio.one("URBANDB")),
        effluents=databases.read_effluents(folder, cio.one("SEPTDB")) if needs_effluents else {},
        weather=_weather_files(folder, cio, inputs["bsn"], period[0]),
        records=_flow_records(folder, commands, inputs["res"], cio, period[0]),
    )


def _weather_files(
    folder: Folder, cio: FileInputs, bsn: FileInputs, start: pd.Timestamp
) -> dict[str, tuple[WeatherFile, ...]]:
    def opened(name: str, form: series.WeatherFormat, gauges: int, named_in: str = "file.cio") -> WeatherFile:
        if not 1 <= gauges <= 10_000:
            raise folder.fault("file.cio", None, f"It gives '{name}' {gauges} gauges.", "Correct lines 18 to 30.")
        lines = folder.lines(name, named_in)
        return WeatherFile(folder.path / str(folder.find(name)), lines, form, gauges, start)

    weather = {}
    for variable, switch, x, form in (
        ("rain", "PCPSIM", "R", series.RAIN),
        ("temperature", "TMPSIM", "T", series.TEMPERATURE),
    ):
        if cio.one(switch) == MEASURED:
            files, each = min(cio.one(f"N{x}GAGE"), 18), cio.one(f"N{x}GFIL") or 10
            total = cio.one(f"N{x}TOT") or files * each
            counts = [each] * (files - 1) + [total - each * (files - 1)]
            names = [cio.one(f"{x}FILE")[13 * file : 13 * file + 13].strip() for file in range(len(counts))]
            weather[variable] = tuple(opened(name, form, count) for name, count in zip(names, counts, strict=True))
    for variable, x, total in (("solar", "SLR", "NSTOT"), ("humidity", "RH", "NHTOT"), ("wind", "WND", "NWTOT")):
        if cio.one(f"{x}SIM") == MEASURED and (variable != "wind" or bsn.one("IPET") == 1):
            weather[variable] = (opened(cio.one(f"{x}FILE"), series.SOLAR_HUMIDITY_WIND, cio.one(total)),)
    if bsn.one("IPET") == 3:
        weather["evaporation"] = (opened(bsn.one("PETFILE"), series.EVAPORATION, 1, bsn.files[0]),)
    return weather


def _flow_records(
    folder: Folder, commands: tuple[Command, ...], res: FileInputs, cio: FileInputs, start: pd.Timestamp
) -> dict[int, FlowRecord]:
    def opened(name: str, named_in: str, step: Step, since: pd.Timestamp = start) -> FlowRecord:
        lines = folder.lines(name, named_in)
        rows_a_day = 1440 // cio.one("IDT") if step == "hour" and 0 < cio.one("IDT") <= 1440 else 1
        return FlowRecord(folder.path / str(folder.find(name)), lines, step, start, since, rows_a_day)

    records = {}
    reservoirs = iter(range(len(res)))
    for position, command in enumerate(commands):
        if command.code in _INFLOW_STEPS:
            records[position] = opened(command.file, cio.one("FIGFILE"), _INFLOW_STEPS[command.code])
        elif command.code == Code.ROUTRES:
            row = next(reservoirs)
            if res["IRESCO"][row] == 1:
                records[position] = opened(str(res["RESMONO"][row]), command.file, "monthly release")
            elif res["IRESCO"][row] == 3:
                since = pd.Timestamp(np.clip(res["IYRES"][row], 1, 9999), np.clip(res["MORES"][row], 1, 12), 1)
                records[position] = opened(str(res["RESDAYO"][row]), command.file, "daily release", since)
    return records
