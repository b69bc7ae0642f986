"""From an outlet on a map to a SWAT project and its study. docs/reference/setup.md is the manual."""

import logging
import shutil
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from suite.errors import InputError, Location, naming
from suite.folders import new_folder
from suite.geo.files import matching_files
from suite.hydro.build import Basin, write_project
from suite.hydro.build.calendars import TROPICAL_INPUTS, TROPICS_DEGREES, tropical_management
from suite.hydro.build.description import BasinSettings
from suite.hydro.build.maps.describe import describe_basin
from suite.hydro.build.maps.hrus import Land, divide_land, shares_percent
from suite.hydro.build.maps.watershed import Watershed, delineate
from suite.notices import recorded_notices
from suite.progress import Progress, silent
from suite.settings import read_settings, validated
from suite.setup.picture import draw_basin
from suite.setup.settings import MappedBasin, Weather
from suite.tables import write_table
from suite.wording import counted, listed

__all__ = ["setup_project"]

_HEADING = """\
# Written by swatsuite setup. docs/reference/build.md explains every key.
# Change it as you like, and then run: swatsuite build basin.yaml --to NEW_FOLDER
"""


def setup_project(basin_yaml: Location, to: Location, *, progress: Progress = silent) -> Path:
    """Write all that a description with ``maps`` allows into a new or empty folder, and return that folder.

    ``setup.txt`` in it has the facts to check, and every warning.
    """
    basin = read_settings(Path(basin_yaml), MappedBasin)
    maps, land = basin.maps, None
    with naming(basin_yaml), new_folder(Path(to)) as draft, recorded_notices() as notices:
        watershed = delineate(maps, progress)
        layers = {"subbasins": watershed.subbasins, "reaches": watershed.reaches, "outlets": watershed.points}
        for name, layer in layers.items():
            layer.to_file(draft / f"{name}.gpkg", layer=name)
        if maps.land_use and maps.soil:
            land = divide_land(maps.land_use, maps.soil, maps, basin, watershed)
            write_table(land.hrus.round({"area_ha": 4, "slope": 4}), draft / "hrus.csv")
        if land and basin.weather:
            _write_project(basin, basin.weather, watershed, land, draft, progress)
        elif basin.weather:
            logging.getLogger(__name__).warning("The weather is not used: a project also needs 'land_use' and 'soil'.")
        draw_basin(basin.name, watershed, land, draft / "basin.png")
        lines = [*_facts(watershed, land), *(f"Warning: {notice}" for notice in notices), ""]
        (draft / "setup.txt").write_text("\n".join(lines), "utf-8")
    return Path(to)


def _write_project(
    basin: MappedBasin, weather: Weather, watershed: Watershed, land: Land, folder: Path, progress: Progress
) -> None:
    """Write a description with its own copy of the weather, so that the folder can be moved, and build from that."""
    from suite.setup.weather import assign_weather  # These are slow to import, and a DEM alone does not need them.
    from suite.study import init_study

    period = basin.period and (pd.Timestamp(basin.period[0]), pd.Timestamp(basin.period[1]))
    assigned = assign_weather(weather, watershed.subbasins, period, progress)
    originals: dict[Any, Path] = {}
    for key, table in assigned.tables.items():
        write_table(table, folder / "weather" / f"{key}.csv")
        originals[f"{key}.csv"] = getattr(weather, key).file
    description = basin.model_dump(include=set(BasinSettings.model_fields), exclude_unset=True)
    description["weather"] = assigned.description(weather)
    if abs(watershed.subbasins["latitude"].mean()) < TROPICS_DEGREES:
        description["management"] = tropical_management(assigned.monthly_rain_mm()) | description.get("management", {})
        description["inputs"] = TROPICAL_INPUTS | basin.inputs
    description |= describe_basin(watershed, land, basin.maps.elevation_bands, basin.inputs)
    for number, subbasin in description["subbasins"].items():
        stations = {variable: columns[number] for variable, columns in assigned.stations.items()}
        description["subbasins"][number] = {"station": stations} | subbasin
    path = folder / "basin.yaml"
    path.write_text(_HEADING + _as_yaml(description), "utf-8")
    discharge = basin.discharge and folder / f"discharge{''.join(basin.discharge.suffixes[-2:])}"
    try:
        write_project(validated(description, Basin, path), folder / "TxtInOut")
        if basin.discharge and discharge:
            originals[discharge.name] = matching_files(basin.discharge)[0]
            shutil.copyfile(originals[discharge.name], discharge)
        polygons = folder / "subbasins.gpkg"
        init_study(folder / "TxtInOut", folder / "study.yaml", discharge=discharge, name=basin.name, subbasins=polygons)
    except InputError as error:  # The copies vanish with the draft, so the message names the user's own file.
        file = error.file and originals.get(Path(error.file).name)
        raise InputError(error.problem, file, error.place, error.remedy) from error


class _Dumper(yaml.CSafeDumper):
    """Repeats what is shared, so that each part can be edited alone, and keeps an HRU on one line."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        return super().represent_mapping(tag, mapping, "cover" in mapping or flow_style)


def _as_yaml(description: dict[str, Any]) -> str:
    return yaml.dump(
        description, Dumper=_Dumper, sort_keys=False, default_flow_style=None, width=160, allow_unicode=True
    )


def _facts(watershed: Watershed, land: Land | None) -> list[str]:
    subbasins = watershed.subbasins
    facts = [
        f"The {point.name} was moved {point.moved_m:,.0f} m, and drains {point.drained_km2:,.2f} km². It "
        + (
            f"flows into subbasin {point.subbasin}."
            if point.role == "inlet"
            else f"is the end of reach {point.subbasin}."
        )
        for point in watershed.points.itertuples()
    ]
    facts.append(
        f"The basin has {subbasins['area_km2'].sum():,.2f} km² in {counted(len(subbasins), 'subbasin')}, from"
        f" {subbasins['lowest_m'].min():,.0f} to {subbasins['highest_m'].max():,.0f} m. Streams begin at"
        f" {watershed.threshold_ha:,.1f} ha."
    )
    if land:
        facts.append(f"It has {counted(len(land.hrus), 'HRU')}. These are their shares, after any thresholds:")
        for title, level in (("Land use", "land_use"), ("Soil", "soil"), ("Slope [%]", "slope_class")):
            shares = shares_percent(land.hrus, level)
            facts.append(f"{title}: {listed(f'{name} {share:.1f}%' for name, share in shares.items())}.")
    return facts
