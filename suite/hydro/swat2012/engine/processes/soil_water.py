"""Percolation, lateral flow, saturation and flow through cracks."""

from suite.hydro.lanes import Lanes, any_lane, maximum, minimum, process, rare_process, spread, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.state import Hru, Layer


@process
def water(layer: Layer) -> Lanes:
    """Return a layer's water above the wilting point [mm]."""
    return layer.field_capacity + layer.surplus


@process
def wetness(layer: Layer) -> Lanes:
    """Return a layer's water as a share of field capacity."""
    return 1 + layer.surplus * layer.per_field_capacity


@process
def percolate(model: Model, hru: Hru, infiltration: Lanes) -> tuple[Lanes, Lanes]:
    """Pass water down the profile. Return what leaves its base, and the lateral flow [mm]."""
    arriving, lateral, total = infiltration, 0.0, hru.field_capacity
    seeping = overflow = wettest = spread(0.0)
    if hru.is_drained and not any_lane(~(infiltration == 0)):
        for layer in hru.soil:
            total += layer.surplus
        hru.soil_water = total
        return seeping, spread(0.0)
    for layer in hru.soil:
        thawed, surplus = layer.temperature > 0, layer.surplus + arriving
        draining = thawed & (surplus > 1e-5)
        excess = surplus * where(thawed, layer.retained_share, 1.0) - layer.drainable
        overflow = where(excess > 1e-4, excess, 0.0)
        seeping = where(draining, surplus * layer.percolation_share, 0.0)
        layer.percolation = arriving = seeping + overflow
        layer.lateral_flow = where(draining, surplus * layer.lateral_share, 0.0)
        layer.surplus = where(draining, surplus * layer.retained_share, surplus) - overflow
        wettest = maximum(wettest, surplus)
        lateral += layer.lateral_flow
        total += layer.surplus
    hru.soil[len(hru.soil) - 1].percolation = seeping
    hru.is_drained = not (model.has_cracks or any_lane(wettest > 1e-5))
    if any_lane(overflow > 0):
        # The bottom layer's overflow backs up. What passes the surface goes to a pothole, or without one is lost.
        for position in range(len(hru.soil) - 2, -1, -1):
            layer = hru.soil[position]
            taken = where(overflow > 0, minimum(overflow, layer.drainable - layer.surplus), 0.0)
            layer.surplus += taken
            total += taken
            overflow -= taken
        if len(hru.soil) > 1 and not model.revision.overflow_misses_pothole:
            hru.pothole.volume += overflow
    hru.soil_water = total
    return seeping, lateral


@rare_process
def open_cracks(hru: Hru) -> Lanes:
    """Let the cracks follow the layers' dryness: they close at once, and open slowly in a dry soil. Return mm."""
    total: Lanes = 0.0
    is_dry = hru.soil_water < 0.9 * hru.field_capacity
    for layer in hru.soil:
        volume = layer.crack_capacity * (1 - wetness(layer))
        lag = where(is_dry & (volume > layer.crack_volume), 0.99, 0.0)
        layer.crack_volume = maximum(volume + lag * (layer.crack_volume - volume), 0.0)
        total += layer.crack_volume
    return total


@rare_process
def percolate_through_cracks(hru: Hru, cracks: Lanes, entering: Lanes) -> Lanes:
    """Fill the layers to field capacity from the bottom up, out of the cracks. Return what leaves the profile [mm]."""
    left = where(entering > 1e-4, entering, 0.0)
    base = hru.soil[len(hru.soil) - 1]
    leaving = minimum(0.5 * base.crack_volume / (base.bottom - base.top) * cracks, left)
    left -= leaving
    for position in range(len(hru.soil) - 1, -1, -1):
        layer = hru.soil[position]
        taken = maximum(minimum(left, -layer.surplus), 0.0)
        layer.surplus += taken
        left -= taken
        if position:
            hru.soil[position - 1].crack_flow = taken
    base.crack_flow = leaving + where(left > 1e-4, left, 0.0)
    return base.crack_flow
