"""The air in a soil layer, by which both carbon models denitrify."""

from suite.hydro.equations.carbon import denitrified_share
from suite.hydro.lanes import Lanes, process, where
from suite.hydro.swat2012.engine.optional_state import OrganicLayer
from suite.hydro.swat2012.engine.state import Hru, Layer


@process
def air_share(layer: Layer, organic: OrganicLayer) -> Lanes:
    """Return the share of a layer's volume that is air."""
    pores = layer.field_capacity + layer.drainable + organic.wilting_water
    return organic.porosity * (layer.drainable - layer.surplus) / pores


@process
def denitrify(hru: Hru, layer: Layer, warmth: Lanes, air: Lanes) -> None:
    lost = denitrified_share(hru.denitrification_rate * warmth * layer.carbon, air)
    layer.pools.nitrate *= where(warmth > 0, 1 - lost, 1.0)
