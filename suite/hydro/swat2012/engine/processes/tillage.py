"""Mixing of the soil, by implements and once a year by organisms."""

from suite.hydro.equations.nutrients import sorption_line
from suite.hydro.lanes import Lanes, clip, lanes_of, process, rare_process
from suite.hydro.swat2012.engine.state import Hru, Layer


@process
def mixed_share(layer: Layer, efficiency: Lanes, depth: Lanes) -> Lanes:
    """Return the share of a layer that is taken into the mix."""
    return efficiency * clip((depth - layer.top) / (layer.bottom - layer.top), 0.0, 1.0)


@process
def update_sorption(layer: Layer) -> None:
    """Follow a change in the layer's clay and carbon."""
    layer.sorption_base, slope = sorption_line(layer.clay, layer.carbon)
    layer.sorption_slope = slope * layer.parts_per_million


@rare_process
def mix_soil(hru: Hru, efficiency: Lanes, depth: Lanes) -> None:
    """Pool a share of everything down to a depth [mm], and hand it back in proportion to the soil taken."""
    mass: Lanes = 1e-20
    carbon: Lanes = 0.0
    clay: Lanes = 0.0
    for layer in hru.soil:
        taken = mixed_share(layer, efficiency, depth) * layer.mass
        mass, carbon, clay = mass + taken, carbon + taken * layer.carbon, clay + taken * layer.clay
    for pool in range(len(lanes_of(hru.soil[0].pools))):
        mixed: Lanes = 0.0
        for layer in hru.soil:
            mixed += mixed_share(layer, efficiency, depth) * lanes_of(layer.pools)[pool]
        for layer in hru.soil:
            pools = lanes_of(layer.pools)
            pools[pool] += mixed_share(layer, efficiency, depth) * (mixed / mass * layer.mass - pools[pool])
    for layer in hru.soil:
        share = mixed_share(layer, efficiency, depth)
        layer.carbon += share * (carbon / mass - layer.carbon)
        layer.clay += share * (clay / mass - layer.clay)
        update_sorption(layer)
