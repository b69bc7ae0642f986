"""The layers that SWAT makes of a .sol file: it splits off the top 10 mm, and a septic system's biozone."""

from dataclasses import dataclass

import numpy as np

from suite.hydro.swat2012.engine.setup.values import Array, Values, positive
from suite.hydro.swat2012.parameters import layer_counts
from suite.hydro.swat2012.project import Swat2012Data, has_septic_system
from suite.hydro.swat2012.txtinout.layout import MAX_LAYERS, READABLE_LAYERS

MOST_LAYERS = READABLE_LAYERS + 3
TOP_LAYER_MM = 10.0
_THINNEST_SPLIT_MM = 10.0


def biozone_thickness(project: Swat2012Data) -> Array:
    """Return mm, for each HRU."""
    return positive(project.inputs["sep"]["BZ_THK"], 20)


@dataclass(frozen=True)
class Profiles:
    """Which layers of all HRUs, in one list, belong to which HRU and stem from which column of its .sol file.

    Attributes:
        bottom: Each layer's depth [mm], by lane.
        biozone: For each HRU, the position of that layer, or 0.
    """

    values: Values
    counts: Array
    starts: Array
    hru: Array
    position: Array
    column: Array
    bottom: Array
    biozone: Array

    @classmethod
    def of(cls, values: Values) -> "Profiles":
        """All lanes must have the same `layering`."""
        depths = values["sol", "SOL_Z"]
        split = depths[:, 0, 0] > TOP_LAYER_MM + 0.1
        counts, biozone = layer_counts(depths[..., 0]) + split, np.zeros(len(depths), int)
        columns = np.clip(np.arange(counts.max() + 2) - split[:, None], 0, depths.shape[1] - 1)
        bottoms = depths[np.arange(len(depths))[:, None], columns]
        bottoms[split, 0] = TOP_LAYER_MM
        if (has_system := has_septic_system(values.project.inputs["sep"]) & (counts > 1)).any():
            counts[has_system], columns[has_system], bottoms[has_system], biozone[has_system] = _split_off_biozones(
                values.project, has_system, counts[has_system], columns[has_system], bottoms[has_system]
            )
        starts, hru = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
        position = np.arange(len(hru)) - starts[hru]
        return cls(values, counts, starts, hru, position, columns[hru, position], bottoms[hru, position], biozone)

    @property
    def layering(self) -> bytes:
        """What the lanes of a block must share."""
        listed = (self.values["sol", "SOL_Z"][..., 0] > 0.001).sum(axis=1)
        return np.concatenate([self.counts, self.column, self.biozone, listed]).astype(np.int8).tobytes()

    @property
    def rooms(self) -> Array:
        """How many layers each HRU keeps. SWAT looks at the second even of a soil that has one, and finds zeros."""
        return np.asarray(np.maximum(self.counts, 2))

    @property
    def places(self) -> Array:
        """Each layer's place among the `rooms`."""
        return np.asarray((np.cumsum(self.rooms) - self.rooms)[self.hru] + self.position)

    def __getitem__(self, name: str) -> Array:
        return self.values["sol", name][self.hru, self.column]

    def total(self, by_layer: Array) -> Array:
        return np.add.reduceat(by_layer, self.starts)

    def chemistry(self, name: str) -> Array:
        """Return a row of the .chm files."""
        column = self.position if name == "PPERCO_SUB" else self.column
        # Where any soil of the basin has seven layers or more, SWAT reads two lines for each row, and so slips.
        if ((self.values["sol", "SOL_Z"][..., 0] > 0.001).sum(axis=1) > MAX_LAYERS - 4).any():
            name = {"SOL_NO3": "SOL_NO3", "SOL_ORGN": "SOL_SOLP", "SOL_SOLP": "PPERCO_SUB"}.get(name, "")
            if not name:
                return np.zeros((len(self.hru), 1))
        return self.values["chm", name][self.hru, np.minimum(column, MAX_LAYERS - 1)]


def _split_off_biozones(
    project: Swat2012Data, has_system: Array, counts: Array, columns: Array, bottoms: Array
) -> tuple[Array, Array, Array, Array]:
    """Return the soils' new counts, columns and bottoms, and the biozones' positions.

    A biozone below the soil is raised into it, and a soil too thin for one is deepened.
    """
    rows, positions = np.arange(len(counts)), np.arange(columns.shape[1])
    thickness, depth = biozone_thickness(project)[has_system, None], bottoms[rows, counts - 1]
    top = positive(project.inputs["sep"]["BZ_Z"], 500)[has_system, None]
    deepened = (top + thickness > depth) & (depth <= thickness + _THINNEST_SPLIT_MM)
    top = np.where(deepened, depth, np.minimum(top, depth - thickness))
    bottoms[rows, counts - 1] = depth + thickness * deepened
    for boundary in (top, top + thickness):
        # The first layer that reaches the boundary is split there, unless it ends close to it and so only moves.
        above = bottoms[..., 0] - boundary[:, :1]
        at = 1 + np.argmax(above[:, 1:] > -_THINNEST_SPLIT_MM, axis=1)
        is_split = above[rows, at] >= _THINNEST_SPLIT_MM
        source = positions - (is_split[:, None] & (positions > at[:, None]))
        counts, columns, bottoms = counts + is_split, columns[rows[:, None], source], bottoms[rows[:, None], source]
        bottoms[rows, at] = boundary
    return counts, columns, bottoms, at
