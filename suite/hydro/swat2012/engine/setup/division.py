"""Divide a block among several cores, with the same results bit for bit.

Each part takes some subbasins through the whole run, with the reaches that only they feed. It keeps the daily series
that the remaining river needs. The block's own model then routes that river.
"""

import numpy as np

from suite.hydro.core.kernel import Parts
from suite.hydro.lanes import Lanes
from suite.hydro.lanes.structs import addresses, allocate, dtype, point
from suite.hydro.swat2012.engine.model import Handover, Model
from suite.hydro.swat2012.engine.setup.block import Block, set_up_workspace
from suite.hydro.swat2012.engine.setup.values import Array
from suite.hydro.swat2012.txtinout.network import Code

_RIVER = -1


def divide(block: Block, most_parts: int, most_bytes: int) -> Parts:
    """Return the parts, the largest first, and leave the block only its river. Without parts it stays whole."""
    subbasins, steps, days = block.spans["subbasins"], block.spans["steps"], len(block.spans["dates"])
    sizes = subbasins["hrus"]["count"]
    middles = (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    _, firsts, part_of = np.unique(np.floor(middles * most_parts), return_index=True, return_inverse=True)
    if not block.has_independent_subbasins or len(firsts) == 1:
        return Parts()
    owners = _owners(block, part_of)
    series, senders = _series_for_river(block, owners, part_of)
    if len(series) * days * dtype(Lanes).itemsize > most_bytes:
        return Parts()

    handovers, kept = allocate(Handover, len(series)), allocate(Lanes, len(series) * days)
    handovers["of_stretch"] = series[senders.argsort()]
    point(handovers["of_run"], kept, np.full(len(series), days))
    steps["position"][steps["code"] == Code.SUBBASIN] -= firsts[part_of]
    steps[:] = steps[owners.argsort(kind="stable")]
    in_river = (owners == _RIVER).sum()

    models = allocate(Model, len(firsts))
    models[:] = block.model
    point(models["subbasins"], subbasins, np.bincount(part_of))
    point(models["steps"], steps[in_river:], np.bincount(owners[owners != _RIVER]))
    point(models["handed_on"], handovers, np.bincount(senders, minlength=len(models)))
    point(block.model["subbasins"], subbasins[:0])
    point(block.model["steps"], steps[:in_river])
    point(block.model["received"], handovers)
    by_size = np.argsort(-np.bincount(part_of, sizes), kind="stable")
    return Parts([models[part : part + 1] for part in by_size], (handovers, kept, *set_up_workspace(models, subbasins)))


def _owners(block: Block, part_of: Array) -> Array:
    """Return the part that runs each step, or `_RIVER`."""
    steps, reaches = block.spans["steps"], block.spans["reaches"]
    part_at = dict(zip(addresses(block.spans["subbasins"], np.arange(len(part_of))), part_of, strict=True))
    hydrographs = (steps[name]["address"].tolist() for name in ("inflow", "other_inflow", "outflow"))
    owners: dict[int, int] = {}  # by the address of the step's outflow
    for code, position, inflow, other, outflow in zip(steps["code"], steps["position"], *hydrographs, strict=True):
        if code == Code.SUBBASIN:
            needed = {part_of[position]}
        elif code == Code.ROUTE:
            needed = {owners.get(inflow, _RIVER), part_at[reaches["subbasin"][position]]}
        else:
            needed = {owners.get(each, _RIVER) for each in (inflow, other)} if code == Code.ADD else {_RIVER}
        owners[outflow] = needed.pop() if len(needed) == 1 else _RIVER
    return np.array(list(owners.values()))


def _series_for_river(block: Block, owners: Array, part_of: Array) -> tuple[Array, Array]:
    """Return the spans that parts fill and the river reads, and the part that fills each."""
    steps, subbasins = block.spans["steps"], block.spans["subbasins"]
    river, located = steps[owners == _RIVER], addresses(subbasins, np.arange(len(subbasins)))
    inflows = [river[name]["address"] for name in ("inflow", "other_inflow")]
    joining = (owners != _RIVER) & np.isin(steps["outflow"]["address"], inflows)
    has_reach = np.isin(located, block.spans["reaches"]["subbasin"][river["position"][river["code"] == Code.ROUTE]])
    has_reservoir = np.isin(located, block.spans["reservoirs"]["subbasin"])
    means = {"pet": has_reach | has_reservoir, "rain": has_reservoir, "wetness": has_reservoir}
    return (
        np.concatenate([steps["outflow"][joining], *(subbasins[name][read] for name, read in means.items())]),
        np.concatenate([owners[joining], *(part_of[read] for read in means.values())]),
    )
