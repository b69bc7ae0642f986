"""SWAT2012 as the rest of the program sees it."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from suite.errors import naming
from suite.hydro.core.project import ModelTraits, Remark, Source, UnsupportedError
from suite.hydro.parameters import replacing
from suite.hydro.swat2012 import basin, frozen, given_weather, parameters, revisions
from suite.hydro.swat2012.digest import digest
from suite.hydro.swat2012.engine.embedded import Swat2012Kernel
from suite.hydro.swat2012.executable import earlier, ignored, rain, scratch
from suite.hydro.swat2012.export import export_project, require_daily_rain
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.reading import read_data
from suite.hydro.swat2012.txtinout import gauges
from suite.hydro.swat2012.txtinout.network import Code, drained_subbasins
from suite.hydro.swat2012.weather.daily import own_rain
from suite.periods import Period

ZERO_MEANS_DEFAULT = (
    *("ESCO", "EPCO", "SURLAG", "SLSUBBSN", "SMFMX", "SMFMN"),
    *("TIMP", "SNOCOVMX", "SNO50COV", "SOL_K", "SOL_BD"),
)
"""SWAT reads a 0 in these as "take the default", so that a best EPCO of 0 would in truth be 1."""


class Swat2012Project(Swat2012Data):
    """A SWAT2012 project's data, with what `core.project.Project` asks for. That protocol describes each method."""

    model = ModelTraits(
        name="SWAT2012",
        variable="SWAT2012_EXECUTABLE",
        commands=("swat2012", "SWAT2012", "SWAT_64rel"),
        reach_numbering="as in fig.fig",
        polygons="subs1",
        revision_files=("output.rch", "output.std", "output.sub", "output.hru", "input.std"),
        revision_pattern=rb"VER(?:SION)? ?(?:\d{4}/Rev\.? *)?([1-9]\d\d|200[059])(?![\d/])",
        keeps_own_start=False,
        rounds_gauge_positions=True,
    )
    default_ranges = basin.default_ranges
    subbasins_above = basin.subbasins_above
    resulting_values = basin.resulting_values
    check_ranges = parameters.check_ranges
    change_limits = parameters.change_limits
    tell_rain_adjustments = rain.tell_adjustments
    generated_variables = frozen.generated_variables
    weather_periods = given_weather.weather_periods
    with_records = given_weather.with_records
    export = export_project
    digest = digest
    earlier_run = earlier.read_earlier_run

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**vars(read_data(folder)))

    @property
    def engine_revision(self) -> str | None:
        return revisions.followed(self.revision)

    def check_drainage(self) -> None:
        routed = set().union(*drained_subbasins(self.commands).values())
        if lost := [each for each in self.commands if each.code == Code.SUBBASIN and each.number not in routed]:
            problem = f"Subbasin {lost[0].number} drains nowhere: no 'route' command takes its water."
            remedy = "Look for a blank line or a 'finish' before the last command, as SWAT stops reading there."
            raise self.files.fault(self.inputs["cio"].one("FIGFILE"), lost[0].line, problem, remedy)
        areas = self.subbasins["area_km2"]
        if len(elsewhere := areas.drop(self.subbasins_above(self.outlet))):
            logging.getLogger(__name__).warning(
                "The water of %.0f%% of the area, such as subbasin %d, does not reach the outlet, reach %d. "
                "Unless the project has several outlets, look for a missing 'add' command in %s.",
                *(100 * elsewhere.sum() / areas.sum(), elsewhere.index[0], self.outlet),
                self.inputs["cio"].one("FIGFILE"),
            )

    def tell_moved_start(self, first: pd.Timestamp) -> None:
        own, moved = ((day.year, day.day_of_year) for day in (self.period[0], first))
        if earlier := [name for name, lines in self.dated_changes.items() if lines and own <= lines[0][:2] < moved]:
            logging.getLogger(__name__).warning(
                "The run starts on %s, after the first change in %s%s. Earlier changes are made on its first days.",
                *(first.date(), earlier[0], f" and {len(earlier) - 1} more files" if len(earlier) > 1 else ""),
            )

    def check_names(self, names: Iterable[Any], source: Source = None) -> None:
        parameters.check_parameters(self, names, source)

    def check_changes(self, sets: pd.DataFrame, source: Source = None) -> None:
        """A column that gives every value back as it is passes, even where the project would ignore it."""
        with naming(source):
            if source:  # the sets of a search come from no file, and their ranges have had the notice
                parameters.tell_clipping(self, sets)
            parameters.tell_band_shares(self, sets)
            ignored.check_effective(self, sets.columns.drop(list(ignored.neutral(self, sets))))

    def remarks(self) -> list[Remark]:
        return []

    def check_revision(self, revision: str, names: Sequence[str]) -> None:
        """No revision is known to mishandle a parameter."""

    def own_value(self, name: str) -> float:
        edits = [edit for edit in parameters.check_parameters(self, [name]) if edit.selected.any()]
        in_force = edits[-1]  # an HRU's own value outranks the basin's
        return float(np.median(in_force.shipped[in_force.selected]))

    def not_zero(self, names: Iterable[str]) -> list[str]:
        return replacing(names, ZERO_MEANS_DEFAULT)

    @property
    def rain_files(self) -> list[Path]:
        return [file.path for file in self.weather.get("rain", ())]

    def rain_gauges(self, period: Period | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
        files = self.weather["rain"]
        readings = pd.concat([gauges.readings(file, period) for file in files], axis=1, sort=True, ignore_index=True)
        return readings, pd.concat(map(gauges.stations, files), ignore_index=True)

    def own_rain(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        require_daily_rain(self)
        return own_rain(self)

    @property
    def lapses_own_rain(self) -> bool:
        return bool(self.inputs["sub"]["PLAPS"][self.banded].any())

    def check_freezing(self, with_executable: bool) -> None:
        if with_executable and len(self.subbasins) > given_weather.MOST_GAUGES:
            most = given_weather.MOST_GAUGES
            raise UnsupportedError(f"An executable reads fixed weather for at most {most:,} subbasins.")

    def frozen(self, forcing: pd.DataFrame | None, folder: Path) -> Self:
        frozen.write_frozen_copy(self, forcing, folder)
        return self.read(folder).with_revision(self.revision)

    def open_scratch(
        self, folder: Path, forcing: pd.DataFrame | None, reaches: Sequence[int], detailed: bool
    ) -> scratch.LeanCopy:
        return scratch.LeanCopy(self, folder, forcing, reaches, detailed)

    def kernel(self) -> Swat2012Kernel:
        return Swat2012Kernel(self)
