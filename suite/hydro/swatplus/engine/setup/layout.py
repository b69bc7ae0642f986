"""What a project is made of: which rows of which tables each object uses. It is the same for every parameter set."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.swatplus.engine.model import Routing
from suite.hydro.swatplus.engine.releases import Release
from suite.hydro.swatplus.engine.setup.land_use_changes import Scenario
from suite.hydro.swatplus.project import AQUIFER, CHANNEL, HRU, RESERVOIR, SwatPlusData

Positions = NDArray[np.intp]
SOIL_GROUPS = ["A", "B", "C", "D"]


def named(names: Any, table: pd.DataFrame) -> Positions:
    """Return the position of each name's first row, or -1, where SWAT+ does without what it cannot find."""
    first = table["name"].drop_duplicates()
    return np.append(first.index.to_numpy(np.intp), -1)[pd.Index(first).get_indexer(names)]


def members(owners: Positions, chosen: Positions) -> tuple[Positions, Positions]:
    """Return the rows that belong to each chosen owner in turn, and their number for each. Owners are in order."""
    starts = np.searchsorted(owners, chosen)
    counts = np.searchsorted(owners, chosen, "right") - starts
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum()), counts


class Layout:
    """Attributes that are named after a file hold a position in it for each HRU, unless they say otherwise.

    Attributes:
        periods: The row of landuse.lum with which each HRU starts, and then one for each change of land use. Each has
            its ``hru``, its first ``day``, and the name ``lu_mgt`` that conditions compare.
        uses: The first of these, one for each HRU.
        community: The position in plant.ini of each period's plants.
    """

    def __init__(self, project: SwatPlusData, release: Release) -> None:
        self.project, self.release, self.inputs = project, release, project.inputs
        inputs = project.inputs
        self.codes = inputs["codes.bsn"].iloc[0]
        self.hrus = self.connections(HRU)
        self.described = described = self.properties(HRU, "hru-data.hru")

        def first_if_null(column: str, file: str) -> Positions:
            inputs.index.rows(file)  # it must be there
            return inputs.find(described, column, file, optional=True).clip(min=0)

        self.topography = first_if_null("topo", "topography.hyd")
        self.hydrology = first_if_null("hydro", "hydrology.hyd")
        self.soil = first_if_null("soil", "soils.sol")
        self.snow = first_if_null("snow", "snow.sno")
        starts = inputs["soil_plant.ini"].iloc[first_if_null("soil_plant_init", "soil_plant.ini")]
        self.nutrients = named(starts["nutrients"], inputs["nutrients.sol"])
        self.wetland = inputs.find(described, "surf_stor", "wetland.wet", optional=True)
        soils = inputs["soils.sol"].iloc[self.soil]
        self.soil_group, self.texture = soils["hyd_grp"].to_numpy(), soils["texture"].to_numpy()
        self.uses = self._land_uses([(0, hru, name) for hru, name in enumerate(described["lu_mgt"])])
        self.drains = named(self.uses["tile"], inputs["tiledrain.str"])
        traits = {"land_use": self.uses["lu_mgt"].to_numpy(object), "cal_group": self.uses["cal_group"].to_numpy()}
        self.scenario = Scenario(inputs, project.days, traits | {"hyd_soil_group": self.soil_group})
        self.periods = self.uses
        if self.scenario.changes:
            self.periods = pd.concat([self.uses, self._land_uses(self.scenario.changes)], ignore_index=True)
        self.hru_of_period = self.periods["hru"].to_numpy()
        self.community = named(self.periods["plnt_com"], inputs["plant.ini"])

    def _land_uses(self, starts: list[tuple[int, int, str]]) -> pd.DataFrame:
        """SWAT+ takes the first row of landuse.lum for an unknown name."""
        given, listed = pd.DataFrame(starts, columns=["day", "hru", "lu_mgt"]), self.inputs["landuse.lum"]
        return listed.iloc[named(given["lu_mgt"], listed).clip(min=0)].reset_index(drop=True).join(given)

    @property
    def routing(self) -> Routing:
        if self.release.older_network:
            return Routing.BY_SPEED if self.codes["i_fpwet"] == 1 else Routing.UNDELAYED
        return Routing.MUSKINGUM if self.codes["rte_cha"] == 1 else Routing.STORAGE

    @property
    def is_inert(self) -> bool:
        """Say whether ``carbon`` 1 also stops biomixing and the manure of grazing."""
        return bool(self.codes["carbon"] == 1) and self.release.carbon_1_stops_mixing

    def connections(self, kind: str) -> pd.DataFrame:
        return self.inputs[kind].iloc[: len(self.project.objects[kind])]

    def property_rows(self, kind: str, file: str) -> Positions:
        """Return the position in another file that each object points to by its id."""
        objects, ids = self.connections(kind), self.inputs[file]["id"]
        found = pd.Series(ids.index, ids).groupby(level=0).last().reindex(objects["props"])
        for row, number in objects.loc[found.isna().to_numpy(), ["row", "props"]].head(1).to_numpy():
            raise row.fault(f"There is no id {number} in {file}.")
        return found.to_numpy(np.intp)

    def properties(self, kind: str, file: str) -> pd.DataFrame:
        return self.inputs[file].iloc[self.property_rows(kind, file)].reset_index(drop=True)

    @cached_property
    def _layering(self) -> tuple[Positions, Positions, NDArray[np.float64]]:
        """SWAT+ splits a top layer of 10 mm off the first one if that is deep enough."""
        layers = self.inputs.soil_layers
        rows, counts = members(layers["owner"].to_numpy(), self.soil)
        if not counts.all():
            raise self.inputs["soils.sol"].at[self.soil[counts.argmin()], "row"].fault("The soil has no layers.")
        bottoms, tops = layers["dp"].to_numpy(float)[rows], np.cumsum(counts) - counts
        second = np.where(counts > 1, bottoms[np.minimum(tops + 1, len(rows) - 1)], np.inf)
        thin = (second <= 20) & self.release.keeps_thin_topsoil
        bottoms[tops] = np.where(thin, bottoms[tops], np.maximum(bottoms[tops], self.release.thinnest_topsoil_mm))
        is_split = bottoms[tops] > 19.5
        bottoms[tops[~is_split]] = 10
        at = tops[is_split]
        return np.insert(rows, at, rows[at]), counts + is_split, np.insert(bottoms, at, 10)

    @property
    def layer_rows(self) -> Positions:
        """For each layer of each HRU, its row among the layers of soils.sol."""
        return self._layering[0]

    @property
    def layer_counts(self) -> Positions:
        return self._layering[1]

    @property
    def layer_bottoms(self) -> NDArray[np.float64]:
        return self._layering[2]

    @cached_property
    def top_layer(self) -> Positions:
        return np.cumsum(self.layer_counts) - self.layer_counts

    @cached_property
    def hru_of_layer(self) -> Positions:
        return np.repeat(np.arange(len(self.hrus)), self.layer_counts)

    @cached_property
    def plants(self) -> pd.DataFrame:
        """The plants of all periods as in plant.ini, with their ``period`` and their ``species`` in plants.plt."""
        listed = self.inputs.community_plants
        rows, counts = members(listed["owner"].to_numpy(), self.community)
        plants = listed.iloc[rows].reset_index(drop=True)
        species = self.inputs.find(plants, "plt_name", "plants.plt")
        return plants.assign(period=np.repeat(np.arange(len(counts)), counts), species=species)

    @cached_property
    def plant_counts(self) -> Positions:
        return np.bincount(self.plants["period"], minlength=len(self.periods))

    @cached_property
    def channel_rows(self) -> Positions:
        """Each channel's position in hyd-sed-lte.cha."""
        return self.inputs.find(self.properties(CHANNEL, "channel-lte.cha"), "cha_hyd", "hyd-sed-lte.cha")

    def first_water(self, bodies: pd.DataFrame, column: str, file: str, given: str = "flo") -> NDArray[np.float64]:
        """Return how full channels, reservoirs or wetlands are at the start, or another value of om_water.ini."""
        starts, water = self.inputs[file], self.inputs["om_water.ini"]
        filling = np.append(water[given].to_numpy(float), 0)[named(starts["org_min"], water)]
        return np.append(filling, 0)[named(bodies[column], starts)]

    @cached_property
    def traits(self) -> dict[str, NDArray[np.object_]]:
        """What the conditions of calibration.cal compare, by HRU. Only a community's first plant counts."""
        first_plants = self.plants.groupby("period")["plt_name"].first().reindex(self.hrus.index, fill_value="")
        traits = {
            "hsg": self.soil_group,
            "texture": self.texture,
            "plant": first_plants.to_numpy(object),
            "landuse": self.described["lu_mgt"].to_numpy(),
        }
        if not self.release.older_management:  # which does not know this condition, so that it always holds
            traits["cal_group"] = self.uses["cal_group"].to_numpy()
        return traits

    @cached_property
    def aquifer_rows(self) -> Positions:
        return self.property_rows(AQUIFER, "aquifer.aqu")

    @cached_property
    def reservoirs(self) -> pd.DataFrame:
        """Each reservoir's row of reservoir.res."""
        return self.properties(RESERVOIR, "reservoir.res")

    @cached_property
    def reservoir_rows(self) -> Positions:
        return self.inputs.find(self.reservoirs, "hyd", "hydrology.res")

    @cached_property
    def reservoir_starts(self) -> Positions:
        """The day of the run on which each reservoir starts to work."""
        rows, days = self.inputs["hydrology.res"].iloc[self.reservoir_rows], self.project.days
        return np.searchsorted(100 * days.year + days.month, 100 * rows["yr_op"] + rows["mon_op"].clip(upper=13))

    @cached_property
    def reservoir_filling(self) -> NDArray[np.float64]:
        return np.where(self.reservoir_starts == 0, self.first_water(self.reservoirs, "init", "initial.res"), 0)

    @cached_property
    def channel_filling(self) -> NDArray[np.float64]:
        return self.first_water(self.properties(CHANNEL, "channel-lte.cha"), "cha_ini", "initial.cha")
