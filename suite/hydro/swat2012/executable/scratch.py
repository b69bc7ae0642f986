"""A worker's copy of a SWAT2012 project."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.swat2012.executable.output import read_balance, read_daily, read_hrus, read_revision
from suite.hydro.swat2012.executable.rain import check_gauges, prove_rain
from suite.hydro.swat2012.export import Copy, change_parameters, copy_with, write_copy, write_lines
from suite.hydro.swat2012.parameters import Edit, check_parameters
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code

PRINT_STEP_LINE = 59
# By line of file.cio: daily from the first day, one variable in each list (FLOW_OUT and PRECIP), one HRU, no extras.
_LEAN = {PRINT_STEP_LINE: "1", 65: "2" + " 0" * 19, 67: "1" + " 0" * 14} | dict.fromkeys((69, 71), "1" + " 0" * 19)
_LEAN |= dict.fromkeys((60, 61, 62, 74, 75, 76, *range(79, 86)), "0")
_EVERY_VARIABLE = {65: "0" + " 0" * 19, 67: "0" + " 0" * 14}
"""For output.rch and output.sub, where a GNU build stops on a shorter list."""
_HRU_VARIABLES_LINE, _HRUS_LINE = 69, 71
_HRU_VARIABLES = {"precipitation": 1, "pet": 5, "et": 6, "snowmelt": 3, "soil_water": 8, "snow": 71}
_HRU_VARIABLES |= {
    "surface_runoff": 17,
    "lateral_flow": 20,
    "groundwater_flow": 21,
    "percolation": 9,
    "water_yield": 22,
}


def read_flow(project: Swat2012Data, folder: Path, reaches: Sequence[int]) -> NDArray[np.float64]:
    """Return a lean run's FLOW_OUT by day and reach. In the list of every variable it follows FLOW_IN."""
    position = 1 if project.behaviours.output_needs_every_variable else 0
    return read_daily(folder / "output.rch", project.days, reaches, position)


class LeanCopy:
    """A `Scratch`. SWAT2012 prints the balance and the rain with any daily run, so every copy is detailed."""

    def __init__(
        self, project: Swat2012Data, folder: Path, forcing: pd.DataFrame | None, reaches: Sequence[int], detailed: bool
    ) -> None:
        self.project, self.folder, self.forcing, self.reaches = project, folder, forcing, reaches
        if detailed:
            check_gauges(project, forcing)
        self._base = copy_with(project, forcing)
        cio = self._base.opened("cio", 0)
        lean = _LEAN | _EVERY_VARIABLE if project.behaviours.output_needs_every_variable else _LEAN
        cio[:] = [lean.get(number, line) for number, line in enumerate(cio, 1)]
        folder.mkdir(parents=True)
        write_copy(self._base, folder, keep_rain=forcing is None)
        self._edits: dict[tuple[str, ...], list[Edit]] = {}
        self._changed: dict[str, list[str]] = {}
        self._kinds = {file.lower(): kind for kind, inputs in project.inputs.items() for file in inputs.files}

    def reset(self, values: Mapping[str, float]) -> None:
        if (names := tuple(values)) not in self._edits:
            self._edits[names] = check_parameters(self.project, names)
        copy = Copy(self.project, over=self._base)
        change_parameters(copy, self._edits[names], pd.DataFrame([dict(values)]))
        for file in self._changed.keys() - copy.lines.keys():
            write_lines(self.folder, copy.as_named(file), self._base.current(file, self._kinds.get(file, "pcp")))
        for file, lines in copy.lines.items():
            if lines != self._changed.get(file):
                write_lines(self.folder, copy.as_named(file), lines)
        self._changed = copy.lines
        for result in ("fin.fin", "output.rch", "output.sub", "output.hru", "output.std"):
            (self.folder / result).unlink(missing_ok=True)

    def failure(self, console: str) -> str | None:
        finished = "successfully completed" in console or (self.folder / "fin.fin").exists()
        return None if finished else "SWAT ended without saying that it had completed"

    def flow(self) -> NDArray[np.float64]:
        return read_flow(self.project, self.folder, self.reaches)

    def revision(self) -> str:
        return read_revision(self.folder / "output.rch")

    def balance(self) -> pd.DataFrame:
        return read_balance(self.folder / "output.std", self.project.days)

    def print_subbasins(self, terms: Sequence[str]) -> None:
        """output.sub has no snow, and spreads some terms over the land alone. So every HRU is printed."""
        cio = self._base.opened("cio", 0)
        cio[_HRU_VARIABLES_LINE - 1] = " ".join([*(str(_HRU_VARIABLES[term]) for term in terms), *["0"] * 20][:20])
        cio[_HRUS_LINE - 1] = " ".join(["0"] * 20)
        write_lines(self.folder, self._base.as_named("file.cio"), cio)

    def subbasin_balance(self, terms: Sequence[str]) -> NDArray[np.float64]:
        project = self.project
        values = read_hrus(self.folder / "output.hru", project.days, len(project.hrus), len(terms))
        member = project.hrus["subbasin"].to_numpy() == project.subbasins.index.to_numpy()[:, None]
        shares = member * project.inputs["hru"]["HRU_FR"]
        return (shares / shares.sum(axis=1, keepdims=True)) @ values

    def prove_rain(self) -> None:
        subbasins = self.project.numbers(Code.SUBBASIN).tolist()
        # Unlike output.rch, output.sub lists them in the order of fig.fig.
        reported = read_daily(self.folder / "output.sub", self.project.days, range(1, len(subbasins) + 1))
        prove_rain(self.project, self.forcing, reported)
