"""The species of plants.plt that a project uses, and each HRU's plants at the start."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.hydro.equations.curves import s_curve, s_curve_shape
from suite.hydro.equations.growth import nutrient_curve
from suite.hydro.lanes import LANES
from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.swatplus.engine.setup.layout import Positions
from suite.hydro.swatplus.engine.setup.parameters import Numbers, Parameters, positive_or
from suite.hydro.swatplus.engine.state import Plant, Residue, Species
from suite.hydro.swatplus.weather.climate import Climate

TUBERS = ("warm_annual_tuber", "cold_annual_tuber")
ANNUALS = ("warm_annual", "cold_annual", *TUBERS)
ENRICHED_PPMV = 350
"""Only if parameters.bsn gives more CO₂ than this does growth follow it."""
_LONGEST_SEASON_DAYS = 4000
_AS_GIVEN = {
    **{"base_temperature": "tmp_base", "radiation_use_decline": "ru_vpd", "decline_start": "hu_lai_decl"},
    **{"decline_exponent": "dlai_rate", "least_leaf_area": "lai_min", "height": "can_ht_max", "fixation": "nfix_co"},
    **{"young_nitrogen": "frac_n_em", "young_phosphorus": "frac_p_em", "seed_nitrogen": "frac_n_yld"},
    **{"seed_phosphorus": "frac_p_yld", "least_harvest_index": "harv_idx_ws", "leaf_age_exponent": "bm_tree_acc"},
    **{"wet_leaf_life": "leaf_tov_mn", "dry_leaf_life": "leaf_tov_mx"},
}


def co2_ppmv(values: Parameters) -> float:
    given = float(values.layout.inputs["parameters.bsn"].at[0, "co2"])
    return given if given >= 100 else 400.0


def set_up_species(values: Parameters, rows: Positions) -> NDArray[Any]:
    def given(column: str) -> Numbers:
        return values.column("plants.plt", column, rows)

    species, listed = allocate(Species, len(rows)), values.layout.inputs["plants.plt"].iloc[rows]
    for field, column in _AS_GIVEN.items():
        species[field] = given(column)
    kind = listed["plnt_typ"]
    species["is_perennial"], species["overwinters"] = kind == "perennial", kind == "cold_annual"
    species["is_annual"], species["is_tuber"] = kind.isin(ANNUALS), kind.isin(TUBERS)
    species["follows_day_length"] = listed["gro_trig"] == "temp_gro"
    species["follows_rain"] = listed["gro_trig"] == "moisture_gro"
    species["per_temperature_range"] = 1 / (given("tmp_opt") - given("tmp_base"))
    species["extinction"] = positive_or(given("ext_co"), 0.65, 1e-6)
    species["aeration_threshold"] = positive_or(given("aeration"), 0.2)
    species["root_depth"], species["greatest_shoot"] = 1000 * given("rt_dp_max"), 1000 * given("bm_tree_max")
    species["young_root_share"] = positive_or(given("rt_st_beg"), 0.4)
    species["mature_root_share"] = np.where(species["is_tuber"][:, None], 0.7, positive_or(given("rt_st_end"), 0.2))
    species["harvest_index"] = np.where(given("harv_idx") > 0.7, 0.02, given("harv_idx"))
    species["residue_decay"] = positive_or(given("plnt_decomp"), values.basin("rsd_decomp"), 1e-6)
    species["leaf_area"] = given("lai_pot").clip(0, 10)
    species["years_to_maturity"] = np.trunc(given("yrs_mat")).clip(min=1)
    species["die_off"] = positive_or(given("bm_dieoff"), 1, 1e-6)
    species["least_cover_factor"] = positive_or(given("usle_c_min"), 0.001).clip(max=1)

    efficiency = given("bm_e")
    lives = (efficiency > 0) & (listed["name"] != "WATR").to_numpy()[:, None]  # the others' curves keep shapes of 0

    def shape(name: str, shapes: tuple[Numbers, Numbers], known: Any = True) -> None:
        species[f"{name}_shape_1"], species[f"{name}_shape_2"] = (np.where(lives & known, each, 0) for each in shapes)

    shape("leaf", s_curve_shape(given("frac_hu1"), given("lai_max1"), given("frac_hu2"), given("lai_max2")))
    sparse, dense = given("plnt_pop1") / 1001, given("plnt_pop2") / 1001
    shape("population", s_curve_shape(sparse, given("frac_lai1"), dense, given("frac_lai2")), sparse + dense > 1e-9)
    for nutrient in ("nitrogen", "phosphorus"):
        young, middle, mature = (given(f"frac_{nutrient[0]}_{stage}") for stage in ("em", "50", "mat"))
        lowered, *shapes = nutrient_curve(young, middle, mature)
        species[f"mature_{nutrient}"] = np.where(lives, lowered, mature)
        shape(nutrient, (shapes[0], shapes[1]))
    species["least_radiation_use"] = 0.27 * efficiency
    raised = np.where(given("co2_hi") == 330, 660, given("co2_hi"))
    shape("co2", s_curve_shape(330.0, efficiency / 100, raised, given("bm_e_hi") / 100))
    if (co2 := co2_ppmv(values)) > ENRICHED_PPMV:
        efficiency = 100 * s_curve(co2, species["co2_shape_1"], species["co2_shape_2"])
    species["radiation_use"] = efficiency
    species["litter_spread"] = positive_or(given("rsd_pctcov"), 0.4)
    species["litter_shelter"] = positive_or(given("rsd_covfac"), 0.04)
    return species


class Stands:
    """The plants of all HRUs. Their three parameters of calibration.cal are added to ``values``."""

    def __init__(self, values: Parameters, climates: list[Climate]) -> None:
        self.values, self.listed = values, values.layout.plants
        rows, self.kind = np.unique(self.listed["species"].to_numpy(np.intp), return_inverse=True)
        self.species = set_up_species(values, rows)
        self.climates = [climates[hru] for hru in values.layout.hru_of_period[self.listed["period"]]]
        self.season_heat = values["phu_mat"] = self._season_heat(rows)
        values["lai_pot"] = self.species["leaf_area"][self.kind]
        values["harv_idx"] = self.species["harvest_index"][self.kind]

    def _season_heat(self, rows: Positions) -> Numbers:
        """Return the heat units to maturity: those of days_mat days from the usual sowing, or else of a whole year."""
        days = np.trunc(self.values.column("plants.plt", "days_mat", rows)).astype(int)
        base = self.values.column("plants.plt", "tmp_base", rows)
        sets_start = ((self.species["is_annual"] > 0) & (days[:, 0] > 0)).tolist()
        found: dict[tuple[Climate, Climate | None, int], int] = {}
        positions, sown_in = [], None
        starts_afresh = ~self.listed["period"].duplicated() & self.values.layout.release.forgets_sowing_day
        for climate, kind, afresh in zip(self.climates, self.kind.tolist(), starts_afresh, strict=True):
            # A perennial with days_mat counts from the sowing day of the last annual that SWAT+ set up.
            sown_in = climate if sets_start[kind] else None if afresh else sown_in
            positions.append(found.setdefault((climate, sown_in, kind), len(found)))
        heat = np.zeros((len(found), LANES))
        for position, (climate, sown_in, kind) in enumerate(found):
            start = _sowing_day(sown_in) if sown_in else 0
            count = min(max(days[kind].max(), 0), _LONGEST_SEASON_DAYS) + 1
            season = np.arange(start, start + count)
            if climate.latitude <= 0:
                season = np.where(season > 365, season - 365, season)
            gains = (climate.mean_temperature[:, None] - base[kind]).clip(min=0)
            in_season = np.arange(count)[:, None] <= days[kind]
            whole_year = 0.95 * gains[_months(climate, np.arange(1, 366))].sum(axis=0)
            heat[position] = np.where(days[kind] == 0, whole_year, (gains[_months(climate, season)] * in_season).sum(0))
        return heat[positions]

    def set_up(self, periods: NDArray[Any]) -> list[NDArray[Any]]:
        """Point the periods of land use at their plants, and return the memory that must be kept."""
        values, listed, layout = self.values, self.listed, self.values.layout
        plants, owner = allocate(Plant, len(listed)), listed["period"].to_numpy()
        layer_counts = layout.layer_counts[layout.hru_of_period[owner]]
        buried = allocate(Residue, int(layer_counts.sum()))
        point(periods["plants"], plants, layout.plant_counts)
        point(plants["buried"], buried, layer_counts)
        plants["species"] = addresses(self.species, self.kind)

        def given(column: str) -> Numbers:
            return listed[column].to_numpy(float)[:, None]

        growing = plants["growing"] = (listed["lc_status"] == "y").to_numpy()[:, None]
        short_at_new_year = np.array([climate.sun[1][364] for climate in self.climates])[:, None]
        # After a change of land use all are dormant, so that only those that follow the day length ever wake.
        plants["dormant"] = np.where(owner[:, None] < len(layout.hrus), growing * short_at_new_year, 1)
        plants["first_maturity"] = listed["yrs_init"]
        growth = plants["growth"]
        growth["whole"]["mass"], growth["heat"] = given("bm_init"), given("phu_init")
        growth["leaf_area"] = np.where(growing, given("lai_init"), 0)
        shares = (0.43, 0.43 / 57, 0.43 / 300) if layout.release.older_residue else (0.42, 0.042, 0.0042)
        for name, share in zip(("mass", "carbon", "nitrogen", "phosphorus"), (1, *shares), strict=True):
            plants["litter"][name] = share * given("rsd_init")
        matures, years = values["phu_mat"] > 0.1, self.species["years_to_maturity"][self.kind]
        plants["per_season_heat"] = np.where(matures, 1 / values["phu_mat"], 0)
        plants["per_lifetime_heat"] = np.where(matures, 1 / (self.season_heat * years), 0)
        plants["potential_leaf_area"], plants["harvest_index"] = values["lai_pot"], values["harv_idx"]

        greatest = np.zeros((len(periods), LANES))
        np.add.at(greatest, owner, self.species["leaf_area"][self.kind])
        periods["canopy_capacity"] = np.where(greatest >= 0.001, values["canmx"][layout.hru_of_period] / greatest, -1)
        return [plants, buried, self.species]


def _months(climate: Climate, days: NDArray[np.intp]) -> NDArray[np.intp]:
    """Days past the year's end count as December."""
    return np.searchsorted(climate.month_days.cumsum(), days).clip(max=11)


def _sowing_day(climate: Climate) -> int:
    """Return the day by which 15% of a usual year's heat units have come, from midwinter on."""
    days = np.arange(1, 366) if climate.latitude > 0 else np.roll(np.arange(1, 366), -181)
    heat = climate.mean_temperature.clip(min=0)[_months(climate, days)].cumsum()
    return int(days[np.argmax(heat > 0.15 * heat[-1])])
