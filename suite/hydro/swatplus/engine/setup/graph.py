"""Who sends water to whom, and in which order SWAT+ takes the objects.

Routing units only add and divide, so each HRU's outlets lead straight to where its units drain.
"""

from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from itertools import product

import numpy as np
from numpy.typing import NDArray

from suite.hydro.swatplus.engine.model import Routing
from suite.hydro.swatplus.engine.setup.layout import Layout
from suite.hydro.swatplus.engine.setup.refusals import unsupported
from suite.hydro.swatplus.project import AQUIFER, CHANNEL, EXCO, HRU, RECALL, RESERVOIR, UNIT
from suite.hydro.swatplus.txtinout.text import Row

OUTLET = "outlet.con"
_ORDER = (HRU, UNIT, AQUIFER, RESERVOIR, RECALL, EXCO, OUTLET, CHANNEL)
_TYPES = {"hru": HRU, "ru": UNIT, "aqu": AQUIFER, "res": RESERVOIR, "out": OUTLET, "sdc": CHANNEL}
SURFACE, LATERAL, TILE, RECHARGE = range(4)
_PARTS = {"tot": (SURFACE, LATERAL, TILE), "sur": (SURFACE,), "lat": (LATERAL,), "til": (TILE,), "rhg": (RECHARGE,)}
# SWAT+ makes the hydrograph of land from its whole yield, and so counts some parts twice.
_PARTS_OF_HYDROGRAPH = _PARTS | {"tot": (SURFACE, LATERAL, TILE, LATERAL, TILE), "sur": _PARTS["tot"]}
ROUTED = LATERAL
"""The part of a channel's outflow that is its hydrograph."""

Node = tuple[str, int]
"""A .con file, and a position in it."""


class Graph:
    """The network of one project.

    Attributes:
        order: The objects as SWAT+ takes them each day.
        inflow_of: The first of an object's rows of inflow. HRUs and units have three: surface, lateral and tile.
            A channel has a second if its routing reads the hydrograph, which SWAT+ keeps apart from the day's volume.
        outlets: For each object and row of inflow, the m³ that each part of its outflow brings there.
        run_on: For each HRU, the first rows of the inflows that it has a share of, with that share.
        fed_channels: The positions of the channels of each aquifer in aqu_cha.lin.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout, objects = layout, layout.project.objects
        self.rows = {(kind, position): row for kind in _ORDER for position, row in enumerate(objects[kind])}
        self.hectares = {node: row.number(3, "area") for node, row in self.rows.items()}
        self.elements = self._read_units()
        self.links = {node: list(self._read_links(row)) for node, row in self.rows.items()}
        self.sources: dict[Node, set[Node]] = {node: set() for node in self.rows}
        for node, links in self.links.items():
            for target, _, _ in links:
                for each in (target, *(hru for hru, _ in self.elements.get(target, ()))):
                    self.sources[each].add(node)
        receiving = [node for node, sources in self.sources.items() if sources or node[0] not in (HRU, UNIT)]
        self.run_on: dict[int, list[tuple[int, float]]] = {hru: [] for hru in range(len(objects[HRU]))}
        self.inflow_of: dict[Node, int] = {}
        self.inflow_count = 0
        self.has_hydrographs = layout.routing in (Routing.MUSKINGUM, Routing.UNDELAYED)
        row_counts = {HRU: 3, UNIT: 3, CHANNEL: 2 if self.has_hydrographs else 1}
        targets = {target for links in self.links.values() for target, _, _ in links}
        for node in receiving:
            if node[0] == HRU and node not in targets:
                continue
            self.inflow_of[node] = self.inflow_count
            self.inflow_count += row_counts.get(node[0], 1)
            for (_, hru), share in self.elements.get(node, [(node, 1.0)] if node[0] == HRU else []):
                self.run_on[hru].append((self.inflow_of[node], share))
        for unit, elements in self.elements.items():
            self.sources[unit].update(hru for hru, _ in elements)
        self.order = self._order()
        self.outlets = self._outlets()
        self.fed_channels = self._read_fed_channels()

    def _read_units(self) -> dict[Node, list[tuple[Node, float]]]:
        inputs, units = self.layout.inputs, dict[Node, list[tuple[Node, float]]]()
        elements = {element.id: element for element in inputs["rout_unit.ele"].itertuples()}
        for position, (_, ids, row) in enumerate(inputs.members("rout_unit.def")):
            if (UNIT, position) not in self.rows:
                break
            units[UNIT, position] = []
            for number in ids:
                if (element := elements.get(number)) is None:
                    raise row.fault(f"There is no element {number} in rout_unit.ele.")
                if element.obj_typ != "hru":
                    raise unsupported(element.row, f"routing units that hold objects of the type '{element.obj_typ}'")
                if element.dlr not in ("0", "1", "calc", "full"):
                    raise unsupported(element.row, f"the delivery ratio '{element.dlr}'")
                units[UNIT, position].append(((HRU, element.obj_id - 1), element.frac))
        return units

    def _read_links(self, row: Row) -> Iterable[tuple[Node, str, float]]:
        for start in range(13, 13 + 4 * row.integer(12, "out_tot"), 4):
            kind, number = row.word(start, "obj_typ"), row.integer(start + 1, "obj_id")
            if kind not in _TYPES:
                raise unsupported(row, f"flow into objects of the type '{kind}'")
            if (_TYPES[kind], number - 1) not in self.rows:
                raise row.fault(f"It drains to id {number}, which is not in {_TYPES[kind]}.")
            if (part := row.word(start + 2, "hyd_typ")) not in _PARTS:
                raise row.fault(f"hyd_typ is '{part}', and not one of {', '.join(_PARTS)}.")
            yield (_TYPES[kind], number - 1), part, row.number(start + 3, "frac")

    def _order(self) -> list[Node]:
        """SWAT+ sweeps the objects by number again and again, and takes each as soon as all its sources are done."""
        number, sweep = {node: position for position, node in enumerate(self.rows)}, dict[Node, int]()
        try:
            for node in TopologicalSorter(self.sources).static_order():
                sweep[node] = max(
                    (sweep[each] + (number[each] > number[node]) for each in self.sources[node]), default=0
                )
        except CycleError as error:
            names = " → ".join(self.rows[node].values[1] for node in error.args[1][:8])
            raise self.rows[error.args[1][0]].fault(f"Water flows in a circle: {names}.", "Break it.") from None
        return sorted(self.rows, key=lambda node: (sweep[node], number[node]))

    def _outlets(self) -> dict[Node, dict[int, list[float]]]:
        outlets: dict[Node, dict[int, list[float]]] = {node: defaultdict(lambda: [0.0] * 4) for node in self.rows}
        for node, links in self.links.items():
            for target, part, share in links:
                row, onto_land = self.inflow_of[target], target[0] in (HRU, UNIT)
                if node[0] not in (HRU, UNIT):
                    if onto_land or part == "tot":
                        outlets[node][row][SURFACE] += share
                    elif part == "rhg":
                        outlets[node][row][RECHARGE] += share
                    continue
                for hru, hectares in self._land_of(node):
                    for each in _PARTS[part]:
                        is_dropped = each == TILE and part == "tot" and self.layout.release.older_network
                        if not (onto_land and (each == RECHARGE or is_dropped)):
                            outlets[hru][row + each if onto_land else row][each] += 10 * hectares * share
        if self.has_hydrographs:
            self._add_hydrographs(outlets)
        return outlets

    def _land_of(self, node: Node) -> Iterable[tuple[Node, float]]:
        """Return the HRUs whose yield an HRU or a unit passes on, with their hectares."""
        for hru, fraction in self.elements.get(node, [(node, 1.0)] if node[0] == HRU else []):
            yield hru, fraction * self.hectares[node if fraction < 0.99999 else hru]

    def _add_hydrographs(self, outlets: dict[Node, dict[int, list[float]]]) -> None:
        latest: dict[Node, tuple[Node, str, float]] = {}
        for node, links in self.links.items():
            for target, own_part, own_share in links:
                if target[0] != CHANNEL or (node[0] == EXCO and target not in latest):
                    continue
                # A constant source has no hydrograph, and SWAT+ takes that of the source before it once more.
                source, part, share = latest[target] if node[0] == EXCO else (node, own_part, 1.0)
                share, row = share * own_share, self.inflow_of[target] + 1
                latest[target] = source, part, share
                if source[0] in (HRU, UNIT):
                    for (hru, hectares), each in product(self._land_of(source), _PARTS_OF_HYDROGRAPH[part]):
                        outlets[hru][row][each] += 10 * hectares * share
                elif source[0] == CHANNEL:
                    outlets[source][row][ROUTED] += share
                else:
                    outlets[source][row][RECHARGE if part == "rhg" else SURFACE] += share

    def _read_fed_channels(self) -> dict[int, list[int]]:
        fed = {}
        for aquifer, channels, row in self.layout.inputs.members("aqu_cha.lin"):
            for node in ((AQUIFER, aquifer - 1), *((CHANNEL, channel - 1) for channel in channels)):
                if node not in self.rows:
                    raise row.fault(f"There is no id {node[1] + 1} in {node[0]}.")
            fed[aquifer - 1] = [channel - 1 for channel in channels]
        return fed

    @property
    def stream_shares(self) -> list[float]:
        """The share of each aquifer's flow that goes to channels and reservoirs."""
        return [
            sum(share for target, part, share in links if part == "tot" and target[0] in (CHANNEL, RESERVOIR))
            for node, links in self.links.items()
            if node[0] == AQUIFER
        ]

    @property
    def hru_turns(self) -> NDArray[np.intp]:
        return np.argsort([position for kind, position in self.order if kind == HRU])

    def downstream_of(self, nodes: Iterable[Node]) -> set[Node]:
        """Return these objects, and all that their water reaches."""
        found = set(nodes)
        for node in self.order:
            if not found.isdisjoint(self.sources[node]):
                found.add(node)
        return found
