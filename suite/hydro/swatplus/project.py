"""A SWAT+ project in memory: its period, its objects and how they connect, and its weather."""

import calendar
import re
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.swatplus.releases import LATEST, written_for
from suite.hydro.swatplus.txtinout.columns import COLUMNS, OF_ONE_ROW, typed
from suite.hydro.swatplus.txtinout.index import PLACES, Index, find_file, is_plain
from suite.hydro.swatplus.txtinout.inputs import Inputs
from suite.hydro.swatplus.txtinout.recall import drop_empty_recall
from suite.hydro.swatplus.txtinout.text import NULL, UPGRADE, Row, require_listed
from suite.hydro.swatplus.txtinout.weather import YEARS, WeatherStations, read_weather
from suite.periods import Period

HRU, UNIT, AQUIFER, RESERVOIR, CHANNEL = "hru.con", "rout_unit.con", "aquifer.con", "reservoir.con", "chandeg.con"
RECALL, EXCO = "recall.con", "exco.con"
TYPES = {"hru": HRU, "ru": UNIT, "aqu": AQUIFER, "res": RESERVOIR, "sdc": CHANNEL}
STATION = 8
"""The position of an object's weather station in its row."""
# Each kind's column in object.cnt, and the files without which it is simulated wrongly.
_KINDS = {
    HRU: ("hru", "hru-data.hru hydrology.hyd topography.hyd soils.sol landuse.lum cntable.lum plants.plt snow.sno"),
    UNIT: ("rtu", "rout_unit.def rout_unit.ele rout_unit.rtu ls_unit.ele"),
    AQUIFER: ("aqu", "aquifer.aqu"),
    RESERVOIR: ("res", "reservoir.res hydrology.res"),
    RECALL: ("rec", ""),
    EXCO: ("exco", ""),
    "delratio.con": ("dlr", ""),
    "outlet.con": ("out", ""),
    CHANNEL: ("lcha", "channel-lte.cha hyd-sed-lte.cha"),
}
_UNSUPPORTED = {
    "lhru": "HRUs of the kind hru-lte",
    "gwfl": "the gwflow module",
}
# Results of an earlier run, which can be gigabytes, and would pass for a copy's own.
_NOT_INPUT = re.compile(
    r".*_(sub)?(day|mon|yr|aa)\.(txt|csv)|.*\.(out|fin|exe|dll|sqlite)|(mgt_out|hydcon|yield)\.(txt|csv)|fort\.\d+",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(
    r"\..*|.*\.(txt|csv|ya?ml|md|log|bak|db|pdf|docx?|xlsx?|html|png|zip|py|r|bat|sh)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class SwatPlusData:
    """An unmodified SWAT+ TxtInOut. Its reaches are the channels by id, and its subbasins the routing units.

    Attributes:
        inputs: The files as tables, with the values that SWAT+ reads from our copies.
        objects: The rows of each .con file, by the file's usual name. Ids count the rows from 1.
        hrus: ``subbasin`` (0 outside any), ``area_km2``, ``elevation_m``, ``station`` and ``basin_share``, by id.
        lapse_mm_per_km: What SWAT+ adds to every day's rain for height above the gauge. None if lapse is off.
    """

    inputs: Inputs
    period: Period
    warm_up_years: int
    objects: dict[str, list[Row]]
    hrus: pd.DataFrame
    weather: WeatherStations
    lapse_mm_per_km: float | None
    revision: str

    @property
    def index(self) -> Index:
        return self.inputs.index

    @property
    def folder(self) -> Path:
        return self.index.folder

    @cached_property
    def days(self) -> pd.DatetimeIndex:
        return pd.date_range(*self.period, name="time")

    @cached_property
    def _named(self) -> dict[Path, str]:
        """Each file that the project names, with the name by which SWAT+ opens it in a copy."""
        index = self.index
        names = ["file.cio", *self.inputs["recall.rec"]["file"]]
        named = {path: name for name in names if is_plain(name) and (path := find_file(index.files, name))}
        return named | {path: str(index.name(usual)) for usual in PLACES if (path := index.find(usual))}

    @cached_property
    def plain_files(self) -> dict[str, Path]:
        """The inputs other than weather records, by the name that SWAT+ opens."""
        skipped = {file.path for files in self.weather.files.values() for file in files.values()} | set(self._named)
        skipped |= {self.folder / name for row in self.index.optional_rows("object.prt") for name in row.values[4:5]}
        taken = {name.lower() for name in self._named.values()}
        paths = [path for path in self.folder.iterdir() if path not in skipped and path.name.lower() not in taken]
        others = {path.name: path for path in paths if path.is_file() and not _NOT_INPUT.fullmatch(path.name)}
        return dict(sorted((others | {name: path for path, name in self._named.items()}).items(), key=itemgetter(1)))

    @property
    def input_files(self) -> list[Path]:
        """SWAT+ opens many files by a fixed name, and leaves empty ones behind where it finds none."""
        files = [path for path in self.plain_files.values() if path.stat().st_size]
        read = [path for path in files if path in self._named or not _DOCUMENT.fullmatch(path.name)]
        return [*read, *(file.path for file in self.weather.used(rain=True))]

    @property
    def reaches(self) -> tuple[int, ...]:
        return tuple(range(1, len(self.objects[CHANNEL]) + 1))

    @cached_property
    def outlet(self) -> int:
        """Of the channels with no other downstream, the one that drains the largest area."""

        def reaches_a_channel(row: Row, passed: frozenset[int]) -> bool:
            below = receivers(row)
            lakes = {number for kind, number in below if kind == RESERVOIR} - passed
            return any(kind == CHANNEL for kind, _ in below) or any(
                reaches_a_channel(self.objects[RESERVOIR][number - 1], passed | lakes) for number in lakes
            )

        ranks = [(not reaches_a_channel(row, frozenset()), row.number(3, "area")) for row in self.objects[CHANNEL]]
        return ranks.index(max(ranks)) + 1

    @cached_property
    def subbasins(self) -> pd.DataFrame:
        """``area_km2``, ``latitude``, ``longitude``, ``elevation_m`` (the mean of its HRUs) and the unit's ``id``."""
        units = places(self.objects[UNIT]).reset_index(names="id").set_axis(_numbers(self.objects[UNIT])).sort_index()
        weights = self.hrus["area_km2"].groupby(self.hrus["subbasin"]).sum()
        heights = (self.hrus["area_km2"] * self.hrus["elevation_m"]).groupby(self.hrus["subbasin"]).sum() / weights
        return units.assign(elevation_m=heights.reindex(units.index).fillna(units["elevation_m"]).round(3))

    def receivers_of(self, subbasin: int, kind: str) -> list[int]:
        """Return the ids of the aquifers, channels or reservoirs that a subbasin drains straight into."""
        row = self.objects[UNIT][self.subbasins.at[subbasin, "id"] - 1]
        return [number for to, number in receivers(row) if to == kind]

    def downstream_of(self, unit: int) -> set[tuple[str, int]]:
        """Return the kind and id of all that a routing unit's water passes. The kind is empty for an outlet."""
        passed, ahead = set[tuple[str, int]](), {(UNIT, unit)}
        while ahead:
            passed |= ahead
            rows = [self.objects[kind][number - 1] for kind, number in ahead if kind]
            ahead = {receiver for row in rows for receiver in self._receivers[row]} - passed
        return passed

    @cached_property
    def _receivers(self) -> dict[Row, list[tuple[str, int]]]:
        return {row: receivers(row) for kind in TYPES.values() for row in self.objects[kind]}

    def weather_period(self, rain: bool = False) -> Period:
        """Return the days on which some station measures each variable. Rain is left out unless asked."""
        spans: dict[str, Period] = {}
        for file in self.weather.used(rain):
            if span := file.coverage():
                first, last = spans.get(file.variable, span)
                spans[file.variable] = min(first, span[0]), max(last, span[1])
        if not spans:
            return self.period if rain else (pd.Timestamp(YEARS[0], 1, 1), pd.Timestamp(YEARS[-1], 12, 31))
        firsts, lasts = zip(*spans.values(), strict=True)
        return max(firsts), min(lasts)

    def safe_start(self, first: pd.Timestamp) -> pd.Timestamp:
        """SWAT+ may start on any day."""
        return first

    def with_period(self, first: Any, last: Any) -> Self:
        """Return the same project over other days. Rotations start again with the first year, as in SWAT+."""
        first, last = pd.Timestamp(first), pd.Timestamp(last)
        if first > last:
            raise InputError(
                f"The run would end on {last:%Y-%m-%d}, before its start on {first:%Y-%m-%d}.", self.folder
            )
        return replace(self, period=(first, last))


def read_data(folder: Path) -> SwatPlusData:
    """Read a SWAT+ TxtInOut. Whatever SWAT+ would silently replace with a default is an InputError."""
    inputs = Inputs(index := Index(folder))
    for row in [*index.cio[1 : PLACES["ls_unit.ele"][0] + 1], *index.optional_rows("recall.rec")]:
        index.files.require_inside(row.values, row.path.name, row.line)  # SWAT+ creates a file that it cannot find
    _check_kinds(inputs)
    for usual in OF_ONE_ROW:
        index.rows(usual)
    _check_format(index)
    _check_gwflow(inputs)
    drop_empty_recall(inputs)
    _switch_off_soft_calibration(index)
    period, objects = read_period(inputs), _read_objects(inputs)
    weather = read_weather(index, {row.values[STATION] for rows in objects.values() for row in rows})
    for kind, rows in objects.items():
        for row in rows:
            if kind in TYPES.values() or row.values[STATION] != NULL:  # The others have no use for weather.
                require_listed(row, row.values[STATION], weather.stations, "weather-sta.cli", "use another station")
    basin = inputs["parameters.bsn"].iloc[0]
    plaps = float(basin["plaps"]) if inputs["codes.bsn"].at[0, "lapse"] == 1 else None
    warm_up = index.rows("print.prt")[0].integer(0, "nyskip")
    release = written_for(index.cio[0].text) or LATEST
    return SwatPlusData(inputs, period, warm_up, objects, _read_hrus(inputs, objects), weather, plaps, release)


def places(rows: list[Row]) -> pd.DataFrame:
    """Return where the objects of a .con file lie, by id."""
    table = typed(rows, COLUMNS[HRU]).set_axis(np.arange(1, len(rows) + 1))
    columns = {"latitude": table["lat"], "longitude": table["lon"], "elevation_m": table["elev"]}
    return pd.DataFrame({"area_km2": table["area"] / 100, **columns})


def _numbers(units: list[Row]) -> pd.Index:
    """Number routing units by gis_id, as their map does. Ids could pass for QSWAT+'s subbasins, in another order."""
    numbers = pd.Index([row.integer(2, "gis_id") for row in units], name="subbasin")
    mapped = len(numbers) > 1 and numbers.is_unique and numbers.min() > 0
    return numbers if mapped else pd.Index(np.arange(1, len(units) + 1), name="subbasin")


def receivers(row: Row) -> list[tuple[str, int]]:
    """Return the kind and id of each object that this one drains to."""
    starts = range(13, 13 + 4 * row.integer(12, "out_tot"), 4)
    return [(TYPES.get(row.word(start, "obj_typ"), ""), row.integer(start + 1, "obj_id")) for start in starts]


def read_period(inputs: Inputs) -> Period:
    time = inputs["time.sim"].iloc[0]
    if time["step"] > 1:
        raise time["row"].fault("The run is sub-daily, which is not supported.", "Set step to 0.")
    ends = []
    for end in ("start", "end"):
        day, year = int(time[f"day_{end}"]), int(time[f"yrc_{end}"])
        length = 365 + calendar.isleap(year)
        if year not in YEARS or not 0 <= day <= (366 if end == "end" else length):
            problem = f"day_{end} {day} of yrc_{end} {year} is not a day from {YEARS[0]} to {YEARS[-1]}."
            raise time["row"].fault(problem)
        day = min(day or length, length) if end == "end" else max(day, 1)
        ends.append(pd.Timestamp(year, 1, 1) + pd.Timedelta(days=day - 1))
    if ends[0] > ends[1]:
        raise time["row"].fault("The run ends before it starts.")
    return ends[0], ends[1]


def _check_kinds(inputs: Inputs) -> None:
    """Refuse a model whose objects we cannot drive. That comes first, as it lacks files that others must have."""
    fault, counts = inputs.index.rows("object.cnt")[0].fault, inputs["object.cnt"].iloc[0]
    if counts["cha"]:
        problem = "The project uses channels of the old kind, in channel.con. From release 61, SWAT+ skips them."
        raise fault(problem, "Set the project up again with a newer SWAT+ Editor, which writes chandeg.con.")
    if counts["lcha"] <= 0:
        raise fault("It counts nothing in chandeg.con, so there is no river flow.", "A project needs a channel.")
    for column, what in _UNSUPPORTED.items():
        if counts[column]:
            raise fault(f"The project uses {what}, which is not supported.", "Run it with SWAT+ itself.")
    for kind in (HRU, UNIT):
        if counts[_KINDS[kind][0]] <= 0:
            raise fault(f"It counts nothing in {kind}.", "A project needs HRUs, and routing units to take the rain.")


def _check_format(index: Index) -> None:
    """Refuse files from before Editor 1.2, which later releases read without complaint, in another sense."""
    headers = [row for usual in ("aquifer.aqu", "plants.plt") for row in index.whole(usual)[1:2]]
    old = [row for row in headers if {"gw_dp", "gw_ht", "plnt_hu"} & set(row.text.lower().split())]
    old += [row for row in index.rows("parameters.bsn")[:1] if row.values[0].isalpha() and row.values[0] != NULL]
    if old:
        raise old[0].fault("The file is in the format of 2019 or before, which releases from 60.5 misread.", UPGRADE)


def _check_gwflow(inputs: Inputs) -> None:
    """gwflow replaces the aquifers that object.cnt counts. Without its files, SWAT+ switches it off again."""
    codes, files = inputs["codes.bsn"].iloc[0], ("chancell.gw", "gwflow.chancells", "gwflow.input")
    if codes["gwflow"] == 1 and any(map(inputs.path, files)):
        raise codes["row"].fault(
            "The project uses the gwflow module, which is not supported.", "Run it with SWAT+ itself."
        )


def _switch_off_soft_calibration(index: Index) -> None:
    """SWAT+ would follow each run with others, with parameters of its own choice, and print their flow too."""
    rows = index.optional_rows("codes.sft")
    if rows and (rows[0].values[0] != "n" or "y" in rows[0].values):
        off = rows[0].with_values(dict.fromkeys(range(len(rows[0].values)), "n"))
        finding = "soft calibration is on, with which SWAT+ runs the project again with other parameters"
        index.mend("codes.sft", [off, *rows[1:]], finding, "switched off")


def _read_objects(inputs: Inputs) -> dict[str, list[Row]]:
    counts, objects = inputs["object.cnt"].iloc[0], {}
    for kind, (column, needed) in _KINDS.items():
        count = counts[column]
        objects[kind] = rows = inputs.index.rows(kind)[:count] if count > 0 else []
        if len(rows) < count:
            raise counts["row"].fault(f"It counts {count} objects, but {kind} has {len(rows)}.")
        for usual in needed.split() if rows else ():
            inputs.index.rows(usual)
            if usual in COLUMNS or usual == "soils.sol":
                inputs[usual]  # Reading a table checks it.
        for number, row in enumerate(rows, 1):
            if row.integer(0, "id") != number:
                raise row.fault(f"The id is not {number}. SWAT+ finds an object by its row, whatever its id.")
    for row in (row for rows in objects.values() for row in rows):
        for kind, number in receivers(row):
            if kind and not 1 <= number <= len(objects[kind]):
                raise row.fault(f"It drains to id {number}, which is not in {kind}.")
    return objects


def _read_hrus(inputs: Inputs, objects: dict[str, list[Row]]) -> pd.DataFrame:
    count = len(objects[HRU])

    def hrus_of(usual: str) -> NDArray[np.intp]:
        """Return each element's HRU id, or 0 if it is something else."""
        elements = inputs[usual]
        is_hru = elements["obj_typ"] == "hru"
        for element in elements[is_hru & ~elements["obj_id"].between(1, count)].itertuples():
            raise element.row.fault(f"There is no HRU {element.obj_id} in hru.con.")
        return elements["obj_id"].where(is_hru, 0).to_numpy()

    units, shares, hrus = np.zeros(count + 1, int), np.zeros(count + 1), hrus_of("rout_unit.ele")
    for unit, (_, members, row) in zip(_numbers(objects[UNIT]), inputs.members("rout_unit.def"), strict=False):
        if absent := [number for number in members if not 1 <= number <= len(hrus)]:
            raise row.fault(f"There is no element {absent[-1]} in rout_unit.ele.")
        units[hrus[np.array(members, int) - 1]] = unit
    shares[hrus_of("ls_unit.ele")] = inputs["ls_unit.ele"]["bsn_frac"]
    stations = [row.values[STATION] for row in objects[HRU]]
    return places(objects[HRU]).assign(subbasin=units[1:], station=stations, basin_share=shares[1:])
