"""Open a run folder. The report knows nothing else."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote

import pandas as pd
import xarray as xr
import yaml

from suite.errors import InputError
from suite.periods import Period, stated_periods
from suite.runs import layout
from suite.runs.labels import ALL_STATIONS, MODEL
from suite.runs.migration import migrate_table
from suite.runs.provenance import read_provenance
from suite.tables import read_written

if TYPE_CHECKING:
    from geopandas import GeoDataFrame

Choice = TypeVar("Choice")


class Run:
    """A run folder's results, as pandas and xarray objects. Each file is read when it is first asked for."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._read: dict[str, pd.DataFrame] = {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return read_provenance(self.folder, "Give the folder that a run wrote.")

    @cached_property
    def study(self) -> dict[str, Any]:
        """The study as it ran, with every default. A result of an earlier release has the defaults of that time."""
        study, steps = yaml.safe_load((self.folder / layout.STUDY).read_bytes()), self.provenance["steps"]
        sections = {"calibration": ("calibration", study["calibration"])}
        for name, method in study.get("scenarios", {}).items():
            sections[f"scenario {name}"] = f"scenarios.{name}", method
        for step, (prefix, section) in sections.items():
            if "basis" in steps.get(step, {}) and steps[step]["key"]:
                used = steps[step]["basis"]["settings"]
                section |= {key: used[f"{prefix}.{key}"] for key in section if f"{prefix}.{key}" in used}
        return study

    @property
    def scenarios(self) -> list[str]:
        return list(self.study["scenarios"])

    @cached_property
    def labels(self) -> dict[str, str]:
        """What a reader should see for each scenario: its name, and a remark if it is a merge of the gauges alone."""
        labels = {name: name for name in self.scenarios}
        for name, settings in self.study["scenarios"].items():
            subjects = set(self.table_or_empty("quality", source=name).get("subject", ()))
            if settings["method"] == "merge" and MODEL in subjects:
                labels[name] += f" (satellite {'only fills gaps' if ALL_STATIONS in subjects else 'added nothing'})"
        return labels

    @property
    def periods(self) -> dict[str, Period]:
        return stated_periods(self.study["periods"] or {})

    @property
    def gauges(self) -> list[dict[str, Any]]:
        """The discharge entries, with reach and column filled in."""
        return self.study["discharge"]

    @property
    def has_scored_flows(self) -> bool:
        """Whether the scenarios were simulated, and compared with a discharge record."""
        return "flows" in self.table_names and bool(self.gauges)

    @property
    def main_reach(self) -> int:
        """The reach that ranks the scenarios: the calibration gauge of most weight, and of equals the first."""
        return max(self.gauges, key=lambda gauge: (gauge["role"] == "calibrate", gauge["weight"]))["reach"]

    @property
    def calibrated_on(self) -> list[str]:
        """The scenarios whose rain chose the shared parameters. The user's own values have none."""
        return self.provenance["steps"]["calibration"]["calibrated_on"]

    @property
    def reference(self) -> str:
        """The scenario whose rain gave the band."""
        return self.provenance["steps"]["calibration"]["reference"]

    @property
    def notices(self) -> list[str]:
        sources = [self.provenance, *self.provenance["steps"].values()]
        return list(dict.fromkeys(notice for source in sources for notice in source.get("notices", ())))

    @property
    def table_names(self) -> list[str]:
        return list(self._table_files)

    def table(self, name: str) -> pd.DataFrame:
        """Return ``flows``, or a table of ``tables/`` or ``calibration/``, by its name without ``.csv``."""
        self._choose("table", name, self._table_files)
        return self.table_or_empty(name)

    def table_or_empty(self, name: str, **values: object) -> pd.DataFrame:
        """Return the rows of a table that have some values. A table that the run has not made has no rows."""
        if name not in self._table_files:
            return pd.DataFrame()
        if name not in self._read:
            self._read[name] = migrate_table(name, read_written(self._table_files[name]))
        rows = self._read[name]
        for column, value in values.items():
            rows = rows[rows[column] == value]
        return rows.copy()

    def table_path(self, name: str) -> str:
        """Return where a table is, or would be, relative to the run folder."""
        return layout.table_file(Path(), name).as_posix()

    def step(self, reach: int) -> str:
        """Say whether a reach is observed and scored ``daily`` or ``monthly``."""
        scores = self.table_or_empty("runoff", reach=reach)
        return scores["step"].iloc[0] if len(scores) else "daily"

    @cached_property
    def flows(self) -> xr.Dataset:
        """``simulated`` and ``observed`` flow [m³/s], ``basin_rain`` [mm], and the ``period`` of each day.

        ``lower`` and ``upper`` are the 95% prediction interval, if the run has one.
        """
        rows = self.table("flows").set_index(["scenario", "reach"], append=True)
        reaches = [gauge["reach"] for gauge in self.gauges]
        cube = xr.Dataset.from_dataframe(
            rows.filter(["simulated", "observed", "basin_rain", "lower", "upper"]).astype(float)
        )
        cube = cube.sel(scenario=self.scenarios, reach=reaches).transpose("scenario", "reach", "time")
        labels = rows["period"].groupby("time").first().to_numpy(str)
        return cube.assign(
            simulated=cube["simulated"].assign_attrs(units="m3 s-1"),
            observed=cube["observed"].isel(scenario=0, drop=True).assign_attrs(units="m3 s-1"),
            basin_rain=cube["basin_rain"].isel(reach=0, drop=True).assign_attrs(units="mm day-1"),
        ).assign_coords(period=("time", labels))

    @cached_property
    def held_out(self) -> xr.Dataset:
        """The gauges' readings, and each scenario's predictions by the fold without that station [mm]."""
        file = self._choose("file", layout.HELD_OUT, self._files(".", "*.*", suffix=True))
        return xr.load_dataset(file, engine="h5netcdf")

    def forcing(self, scenario: str) -> pd.DataFrame:
        """Return a scenario's rain [mm], days by subbasin numbers."""
        rain = read_written(self._choose("forcing", scenario, self._files(layout.FORCINGS, "*.csv")))
        return rain.rename(columns=lambda name: int(name) if name.isdecimal() else name)

    def subbasin_balance(self, scenario: str) -> xr.Dataset:
        """Return a scenario's water balance under the shared set: each term in mm, by day and subbasin."""
        files = {name: layout.subbasin_balance_file(self.folder, name) for name in self.scenarios}
        stored = {name: file for name, file in files.items() if file.exists()}
        return xr.load_dataset(self._choose("balance by subbasin for", scenario, stored), engine="scipy")

    @property
    def field_names(self) -> list[str]:
        """The scenarios that have a grid."""
        files = self._files(layout.FIELDS, "*.nc")
        return [name for name in self.scenarios if name in files]

    def field(self, scenario: str) -> xr.DataArray:
        """Open a scenario's grid [mm a day]. It is read in parts as you use it, so close it or use ``with``."""
        dataset = xr.open_dataset(
            self._choose("field", scenario, self._files(layout.FIELDS, "*.nc")), engine="h5netcdf"
        )
        grid = dataset["precipitation"]
        grid.set_close(dataset.close)
        return grid

    def model(self, scenario: str) -> Path:
        """Return the folder of a scenario's trained model, which `apply_saved_model` takes."""
        return self._choose("model", scenario, self._files(layout.MODELS, "*", suffix=True))

    @cached_property
    def geometry(self) -> dict[str, "GeoDataFrame"]:
        """Those of the layers ``stations`` and ``subbasins`` that the study has, in degrees."""
        import geopandas

        file = self.folder / layout.GEOMETRY
        layers = geopandas.list_layers(file)["name"] if file.exists() else ()
        return {layer: geopandas.read_file(file, layer=layer) for layer in layers}

    @cached_property
    def _table_files(self) -> dict[str, Path]:
        files = self._files(".", layout.FLOWS) | self._files(layout.CALIBRATION, "*.csv")
        files |= self._files(layout.TABLES, "*.csv")
        if self.provenance.get("simulated_period"):
            return files
        # A study without SWAT leaves an earlier calibration in its place, but that is none of its results.
        steps = self.provenance["steps"].values()
        earlier = {self.folder / file for step in steps if step.get("waiting") for file in step["files"]}
        return {name: file for name, file in files.items() if file not in earlier}

    def _files(self, folder: str, pattern: str, suffix: bool = False) -> dict[str, Path]:
        """List files by the names that they stand for. A name is looked up among them, and never made into a path."""
        return {
            unquote(file.name if suffix else file.stem): file
            for file in sorted(self.folder.glob(f"{folder}/{pattern}"))
        }

    def _choose(self, kind: str, name: str, choices: Mapping[str, Choice]) -> Choice:
        if name not in choices:
            remedy = f"It has: {', '.join(choices)}." if choices else None
            raise InputError(f"The run has no {kind} '{name}'.", self.folder, None, remedy)
        return choices[name]
