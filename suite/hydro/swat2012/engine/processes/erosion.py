"""Soil loss. It matters to flow only through the nutrients that it strips from the top layer."""

from suite.hydro.equations.erosion import cover_factor, enrichment_ratio, musle, residue_cover_factor
from suite.hydro.lanes import Lanes, maximum, process, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.soil_options import organic_matter
from suite.hydro.swat2012.engine.state import Hru


@process
def sediment_yield(model: Model, hru: Hru, runoff: Lanes, peak: Lanes) -> Lanes:
    """Return today's soil loss [t]."""
    if model.cover_from_residue:
        cover = residue_cover_factor(hru.cover, model.residue_cover_coefficient, hru.stand.leaf_area, hru.stand.height)
    else:
        cover = cover_factor(hru.cover, hru.plant.log_cover_factor)
    sediment = musle(10 * hru.hectares * runoff, peak, hru.erodibility, cover)
    return where((runoff > 1e-6) & (peak > 1e-6) & (sediment >= 1e-4), sediment, 0.0)


@process
def strip_topsoil(hru: Hru, sediment: Lanes, runoff: Lanes) -> None:
    """Remove the nutrients that are bound to the sediment."""
    top, pools = hru.soil[0], hru.soil[0].pools
    eroded_share = 0.001 * sediment / hru.hectares * top.parts_per_million
    enrichment = enrichment_ratio(0.1 * sediment / (hru.hectares * runoff + 1e-6))
    ratio = hru.nitrogen_enrichment if hru.nitrogen_enrichment > 0.001 else enrichment
    nitrogen_left = maximum(1 - ratio * eroded_share, 0.0)
    pools.fresh_nitrogen *= nitrogen_left
    pools.active_nitrogen *= nitrogen_left
    pools.stable_nitrogen *= nitrogen_left
    ratio = hru.phosphorus_enrichment if hru.phosphorus_enrichment > 0.001 else enrichment
    left = maximum(1 - ratio * eroded_share, 0.0)
    if hru.organic.model:
        organic_matter.erode(hru, nitrogen_left, left)
    pools.fresh_phosphorus *= left
    pools.humic_phosphorus *= left
    pools.active_phosphorus *= left
    pools.stable_phosphorus *= left
