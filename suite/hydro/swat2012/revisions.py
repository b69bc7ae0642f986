"""The one table of how SWAT2012's revisions differ in flow. A process asks for a behaviour, never for a number."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

from suite.errors import InputError

PUBLISHED = (622, 627, 637, 664, 670, 681, 683, 684, 688, 689, 692)
"""The revisions whose source is public. Any other is taken as the nearest of these."""
LAST = 699
_EDITIONS = ("2000", "2005", "2009")
_SWAT2009 = 528
"""Its last revision. It is run as the first of `PUBLISHED`, but for the one difference that every basin shows."""


def _in(first: int, last: int) -> Any:
    return field(metadata={"revisions": range(first, last + 1)})


def _until(last: int) -> Any:
    return _in(0, last)


@dataclass(frozen=True)
class Behaviours:
    """What a revision does otherwise than 692, which has none of these. docs/methods/swat2012.md has the main ones."""

    # Weather
    single_precision: bool = _until(664)
    saturated_humidity_is_dew_point: bool = _until(681)
    deposition_in_fixed_columns: bool = _until(664)
    deposition_heading_skips_blank_lines: bool = _in(670, 670)
    monthly_deposition_replaces_nitrogen: bool = _until(627)
    monthly_deposition_divides_by_days_before: bool = _until(637)
    has_no_daily_deposition: bool = _until(627)
    daily_deposition_loses_first_row: bool = _until(637)
    daily_deposition_loses_nitrate_in_rain: bool = _until(670)
    has_no_co2_trend: bool = _until(664)
    bands_ignore_canopy: bool = _until(664)
    # Runoff and soil
    has_no_saved_subbasins: bool = _until(689)
    has_no_subbasin_coefficients: bool = _until(664)
    surlag_from_basin_only: bool = _until(622)
    nutrient_rates_from_basin_only: bool = _until(627)
    retention_is_adjusted: bool = _until(637)
    evaporation_after_percolation: bool = _until(688)
    layers_end_at_zero_depth: bool = _until(681)
    calcium_before_acidity: bool = _until(664)
    water_table_has_first_formula: bool = _until(622)
    tillage_leaves_roughness: bool = _until(622)
    drains_inherit_in_first_subbasin_only: bool = _until(637)
    deep_aquifer_gives_no_flow: bool = _until(_SWAT2009)
    # Septic systems and carbon models
    effluent_covers_the_hru: bool = _until(664)
    c_farm_residue_is_always_rich: bool = _until(627)
    c_farm_manure_needs_no_phosphorus: bool = _until(637)
    c_farm_caps_humic_phosphorus: bool = _until(670)
    century_repeats_cellulose_decay: bool = _until(664)
    century_has_first_grazing: bool = _until(664)
    # Plants and management
    has_no_monsoon_operations: bool = _until(688)
    monsoon_ratio_is_plain: bool = _until(689)
    generic_practice_leaves_flow: bool = _until(637)
    planting_sets_root_limit: bool = _until(689)
    dry_soil_gives_full_uptake: bool = _until(637)
    radiation_use_is_constant: bool = _until(622)
    auto_fertiliser_brings_own_phosphorus: bool = _until(637)
    plantless_hru_is_water: bool = _until(683)
    # Automatic irrigation
    irrigation_has_no_interval: bool = _until(684)
    irrigation_draws_on_whole_subbasin: bool = _until(688)
    irrigation_source_renewed_on_land: bool = _until(688)
    irrigation_source_renewed_daily: bool = _in(689, 689)
    shallow_wells_use_own_efficiency: bool = _until(664)
    # Ponds, wetlands and reservoirs
    small_ponds_are_ignored: bool = _until(664)
    wetland_area_is_unshared: bool = _until(670)
    wetlands_take_tiles_and_baseflow: bool = _in(664, 670)
    reservoir_target_follows_soil: bool = _until(681)
    reservoir_starts_low: bool = _until(681)
    weir_has_first_formula: bool = _until(627)
    spill_takes_last_reservoirs_days: bool = _until(622)
    overflow_misses_pothole: bool = _until(627)
    irrigation_fills_pothole: bool = _until(664)
    # Transfers
    transfer_amount_is_daily: bool = _until(664)
    transfer_delivers_what_it_takes: bool = _in(670, 670)
    transfer_from_reservoir_fails: bool = _until(670)
    transfer_keeps_undelivered_water: bool = _until(670)
    transfer_delivers_from_drained_reach: bool = _until(683)
    # Sub-daily runs
    has_first_sub_daily_routines: bool = _until(627)
    missing_steps_are_overlooked: bool = _until(637)
    paving_is_wetted_once_a_subbasin: bool = _until(681)
    low_impact_file_has_no_names: bool = _until(681)
    steps_are_routed_by_stored_volume: bool = _until(664)
    gauge_elevations_follow_the_time: bool = _until(683)
    steps_lose_tile_flow: bool = _until(637)
    variable_storage_loses_the_steps: bool = _in(670, 670)
    variable_storage_loses_records: bool = _in(670, 684)
    runoff_needs_a_tenth: bool = _until(681)
    dry_step_repeats_evaporation: bool = _until(670)
    unit_hydrograph_lasts_two_days: bool = _until(664)
    # Reaches
    storage_coefficient_as_in_manual: bool = _until(637)
    reach_has_no_delay: bool = _in(664, 670)
    muskingum_losses_are_daily: bool = _until(670)
    # Output
    output_needs_every_variable: bool = _until(627)


def read_number(text: object) -> str:
    """Return a revision as its number, or an edition before SWAT2012 as its year.

    >>> read_number("Rev. 670"), read_number(664), read_number("SWAT2009")
    ('670', '664', '2009')
    """
    found = re.fullmatch(r"(?:rev(?:ision)?|swat)?[ ._]*(\d+)(?:\.0)?", str(text).strip(), re.IGNORECASE)
    if not found or not (found[1] in _EDITIONS or re.fullmatch(r"[1-9]\d\d", found[1])):
        remedy = "Give the number after 'Rev' on line 2 of output.std or input.std, such as 670."
        raise InputError(f"'{text}' is not a revision of SWAT2012.", remedy=remedy)
    return found[1]


def followed(revision: str) -> str | None:
    """Return the revision that the embedded engine runs for this one, or None if it is too new.

    >>> followed("635"), followed("481"), followed("2005"), followed("700")
    ('635', '622', '622', None)
    """
    if revision in _EDITIONS or int(revision) < PUBLISHED[0]:
        return str(PUBLISHED[0])
    return revision if int(revision) <= LAST else None


def behaviours_of(revision: str) -> Behaviours:
    """Look a revision up in the table."""
    number = _SWAT2009 if revision in _EDITIONS else int(revision)
    nearest = min((_SWAT2009, *PUBLISHED), key=lambda published: abs(published - number))
    return Behaviours(**{each.name: nearest in each.metadata["revisions"] for each in fields(Behaviours)})
