"""The releases of SWAT+ that the engine follows, and how each differs from 62.0.0."""

from dataclasses import dataclass
from enum import IntEnum


class CoverFactor(IntEnum):
    """What the cover factor of erosion follows, besides litter."""

    MASS_AND_HEIGHT = 0
    MASS = 1
    LEAVES_AND_HEIGHT = 2


@dataclass(frozen=True)
class Release:
    """The defaults are those of 62.0.0.

    Attributes:
        halves_reservoirs: A reservoir's release works with half of its principal and emergency volumes.
        releases_twice: A release over days or over a weir is taken from storage when decided, and again afterwards.
        repeats_litter_decay: Buried residue does not decay. Each layer gets what the litter's decay freed instead,
            tillage leaves the litter where it is, and a tuber's roots join it. Litter decays with ``carbon`` 1 too.
        leaves_least_litter: A harvest of residue follows the harvest index and the least mass of harv.ops.
        sows_once_a_year: A table's ``plant`` action is held to its number of uses, as other actions are.
        thinnest_topsoil_mm: A first layer is made at least this deep.
        keeps_thin_topsoil: But not if the second layer is as shallow.
        changes_before_nutrients: The soil's nutrients are set after calibration.cal has changed the soil.
        manure_is_fertiliser: The operation ``manu`` takes its manure from fertilizer.frt, and adds no water.
        fertilises_pools: Fertiliser that falls on standing water dissolves in it. Otherwise it is lost.
        carbon_1_stops_mixing: With ``carbon`` 1 there is no biomixing, and grazing leaves no manure.
        changes_land_use: Without this, ``lu_change`` gives an HRU its old land use again.
        forgets_sowing_day: A perennial's days to maturity count from the sowing of an annual only of its own HRU.
        starts_with_nutrients: Without this, soils start with no carbon, nitrogen or phosphorus at all.
        older_plants: The whole plant is divided anew each day, dormancy keeps the least leaf area, falling leaves take
            their mass along, and epco is 0.9 whatever the project says.
        older_residue: Dead shoots join the first plant's litter, buried residue is lost, and tillage turns
            litter into humus and mixes no water.
        older_management: Every harvest restarts the heat units, grazing tramples, tables know fewer words, and their
            counts of days since an operation start at 0.
        older_wetlands: Seepage uses the whole HRU, the soil's excess always stays, a paddy is no different, and
            dissolved nutrients settle as fast as solid ones.
        older_network: A channel passes its inflow on, or with i_fpwet 1 delays it by its speed. Tile flow does not run
            on to other land.
        shares_pack_temperature: Each HRU goes on from the snow temperature of the HRU before it.
    """

    halves_reservoirs: bool = False
    releases_twice: bool = False
    repeats_litter_decay: bool = False
    leaves_least_litter: bool = True
    cover_factor: CoverFactor = CoverFactor.MASS_AND_HEIGHT
    sows_once_a_year: bool = False
    thinnest_topsoil_mm: float = 20
    keeps_thin_topsoil: bool = True
    changes_before_nutrients: bool = True
    manure_is_fertiliser: bool = False
    fertilises_pools: bool = False
    carbon_1_stops_mixing: bool = True
    changes_land_use: bool = True
    forgets_sowing_day: bool = False
    starts_with_nutrients: bool = True
    older_plants: bool = False
    older_residue: bool = False
    older_management: bool = False
    older_wetlands: bool = False
    older_network: bool = False
    shares_pack_temperature: bool = False


_61_0_2 = Release(
    halves_reservoirs=True,
    releases_twice=True,
    repeats_litter_decay=True,
    leaves_least_litter=False,
    cover_factor=CoverFactor.MASS,
    sows_once_a_year=True,
    keeps_thin_topsoil=False,
    changes_before_nutrients=False,
    manure_is_fertiliser=True,
    fertilises_pools=True,
    carbon_1_stops_mixing=False,
)
_61_0_1 = Release(
    halves_reservoirs=True,
    leaves_least_litter=False,
    cover_factor=CoverFactor.LEAVES_AND_HEIGHT,
    sows_once_a_year=True,
    thinnest_topsoil_mm=0,
    fertilises_pools=True,
    carbon_1_stops_mixing=False,
    changes_land_use=False,
    forgets_sowing_day=True,
    starts_with_nutrients=False,
    older_plants=True,
    older_residue=True,
    older_management=True,
    older_wetlands=True,
    older_network=True,
    shares_pack_temperature=True,
)
RELEASES = {"62.0.0": Release(), "61.0.2.61": _61_0_2, "61.0.2": _61_0_2, "61.0.1": _61_0_1}
