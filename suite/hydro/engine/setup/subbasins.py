"""Subbasins: their weather, elevation bands and monthly settings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from suite.hydro.engine import state
from suite.hydro.engine.lanes import Lanes
from suite.hydro.engine.lanes.structs import allocate, point
from suite.hydro.engine.setup.values import Array, Values, fill, positive
from suite.hydro.engine.setup.water_bodies import outside_flood_season
from suite.hydro.forcing import forcing_elevations
from suite.hydro.project import GAUGE_INPUTS, Project
from suite.hydro.txtinout.network import Code
from suite.hydro.weather.climate import Climate
from suite.hydro.weather.daily import Weather
from suite.hydro.weather.streams import Stream, uniforms


@dataclass(frozen=True)
class Sky:
    """All that follows from the weather and no parameter: it is computed once for each forcing."""

    climate: Climate
    weather: Array
    dates: Array
    storm_draws: Array
    """Two sequences end to end: that of the basin's first HRU, and that of the others."""
    rain_elevations: Array
    temperature_elevations: Array


def set_up_sky(project: Project, forcing: pd.DataFrame | None) -> Sky:
    """Read and generate the weather of every subbasin."""
    source, days = Weather(project, forcing), len(project.days)
    weather = allocate(state.Weather, len(source.numbers) * days)
    for subbasin, rows in enumerate(weather.reshape(-1, days)):
        daily = source.of(subbasin)
        fill(rows, **(daily | {"mean_temperature": _keep_ties(daily["mean_temperature"])}))
    dates = allocate(state.Date, days)
    fill(dates, day_of_year=source.day_of_year, month=source.month, measured_pet=source.evaporation)
    dates["melt_season"] = np.sin((source.day_of_year - 81) / 58.09)
    draws = [uniforms(source.seeds(first_hru)[Stream.HALF_HOUR_RAIN], days) for first_hru in (True, False)]

    def elevations(variable: str) -> Array:
        if variable == "rain" and forcing is not None:
            return forcing_elevations(project)
        if variable not in project.weather or not project.banded.any():
            return project.inputs["wgn"]["WELEV"]
        listed = np.concatenate([file.elevations() for file in project.weather[variable]])
        return listed[project.inputs["sub"][GAUGE_INPUTS[variable]] - 1]

    return Sky(
        source.climate, weather, dates, np.concatenate(draws, dtype="f4"), elevations("rain"), elevations("temperature")
    )


def _keep_ties(mean: Array) -> Array:
    """Round to float32 so that a comparison with a round threshold, such as SFTMP, falls as in double precision."""
    single, decimal = mean.astype("f4"), np.round(mean, 4)
    near = np.flatnonzero((mean != decimal) & (single == decimal.astype("f4")))
    single[near] = np.nextafter(single[near], np.copysign(np.inf, (mean - decimal)[near]).astype("f4"))
    return single


def set_up_subbasins(values: Values, sky: Sky, hrus: Array, is_land: Array, stretch_days: int) -> tuple[Array, ...]:
    """Return the subbasins, followed by all that they and the HRUs point to."""
    project, sub, climate = values.project, values.project.inputs["sub"], sky.climate
    count, days = len(sub), len(project.days)
    subbasins = allocate(state.Subbasin, count)
    point(subbasins["weather"], sky.weather, np.full(count, days))
    point(subbasins["hrus"], hrus, sub["HRUTOT"])
    point(hrus["storm_draws"], sky.storm_draws, days, np.minimum(np.arange(len(hrus)), 1) * days)
    means = allocate(Lanes, 2 * count * stretch_days)
    for half, name in enumerate(("pet", "rain")):
        point(subbasins[name], means, stretch_days, (2 * np.arange(count) + half) * stretch_days)

    months = allocate(state.Month, 12 * count)
    point(subbasins["months"], months, np.full(count, 12))
    uses = {"ponds": "WUPND", "reach": "WURCH", "shallow_aquifer": "WUSHAL", "deep_aquifer": "WUDEEP"}
    uses_m3 = {f"from_{source}": 1e4 * values["wus", name] for source, name in uses.items()}
    fill(months.reshape(count, 12), **{name: use for name, use in uses_m3.items() if use.any()})
    may_fill = outside_flood_season(project.inputs["pnd"]["IFLOD1"], project.inputs["pnd"]["IFLOD2"])
    fill(months.reshape(count, 12), half_hour_share=climate.half_hour_share, ponds_may_fill=may_fill)

    # The deposition file's rows go by subbasin number.
    rows = np.minimum(project.numbers(Code.SUBBASIN), count) - 1
    given, heat_units = project.deposition[rows], climate.base_zero_heat_units
    ammonium, nitrate, dry_ammonium, dry_nitrate = np.where(
        np.isnan(given), [0, positive(project.inputs["bsn"].one("RCN"), 1), 0, 0], given
    ).T
    land_share = np.bincount(project.hru_subbasin, hrus["share"] * is_land)
    fill(
        subbasins,
        co2=values.positive("sub", "CO2", 330),
        tributary_conductivity=values["sub", "CH_K1"],
        hectares=100 * sub["SUB_KM"],
        land_share=np.where(land_share > 1e-6, land_share, np.inf),
        pressure=101.3 - sub["SUB_ELEV"] * (0.01152 - 0.544e-6 * sub["SUB_ELEV"]),
        yearly_temperature=climate.mean_temperature.mean(axis=1),
        per_base_heat_unit=np.where(heat_units > 0.01, 1 / heat_units, 0),
        ammonium_in_rain=0.01 * ammonium,
        nitrate_in_rain=0.01 * nitrate,
        dry_ammonium=dry_ammonium / 365,
        dry_nitrate=dry_nitrate / 365,
        banded=project.banded,
        southern=climate.latitude < 0,
        has_wetlands=(values["pnd", "WET_FR"] > 0).any(axis=1),
        has_ponds=(values["pnd", "PND_FR"] > 0).any(axis=1),
        withdraws=sum(use.any(axis=(1, 2)) for name, use in uses_m3.items() if name != "from_reach"),
    )
    return subbasins, means, months, *_set_up_bands(values, sky, subbasins, hrus)


def _set_up_bands(values: Values, sky: Sky, subbasins: Array, hrus: Array) -> tuple[Array, Array]:
    project, banded = values.project, values.project.banded
    shares = project.inputs["sub"]["ELEVB_FR"]
    first = np.arange(shares.shape[1]) == 0
    used = np.where(banded[:, None], (shares > 0) & np.logical_and.accumulate(shares >= 0, axis=1), first)
    subbasin, column = np.nonzero(used)
    real, elevation = banded[subbasin], project.inputs["sub"]["ELEVB"][used]

    def above(gauge_elevations: Array) -> Array:
        return np.where(real, (elevation - gauge_elevations[subbasin]) / 1000, 0)[:, None]

    def snow(name: str, basin: Array) -> Array:
        return positive(values["sno", f"SUB_{name}"][subbasin, column], basin)

    june, december = (snow(name, values.positive("bsn", name, 4.5)) for name in ("SMFMX", "SMFMN"))
    bands = allocate(state.Band, len(subbasin))
    fill(
        bands,
        share=np.where(real, shares[used], 1),
        warming=above(sky.temperature_elevations) * values["sub", "TLAPS"][subbasin],
        extra_rain=above(sky.rain_elevations)
        * (values["sub", "PLAPS"] / sky.climate.wet_days.sum(axis=1)[:, None])[subbasin],
        snowfall_temperature=snow("SFTMP", values["bsn", "SFTMP"]),
        melt_temperature=snow("SMTMP", values["bsn", "SMTMP"]),
        melt_factor=(june + december) / 2,
        melt_factor_swing=(june - december) / 2,
        pack_lag=snow("TIMP", values.positive("bsn", "TIMP", 1)),
        sublimates=np.where(real, np.logical_and.accumulate(shares > 0, axis=1)[used], shares[subbasin, 0] <= 0),
    )
    counts = used.sum(axis=1)
    point(subbasins["bands"], bands, counts)

    first_snow = np.where(real[:, None], values["sub", "SNOEB"][subbasin, column], values["sub", "SNO_SUB"][subbasin])
    starts, of_hru = np.cumsum(counts) - counts, counts[project.hru_subbasin]
    packs = allocate(Lanes, of_hru.sum())
    packs[:] = first_snow[
        np.repeat(starts[project.hru_subbasin] - np.cumsum(of_hru) + of_hru, of_hru) + np.arange(len(packs))
    ]
    point(hrus["band_snow"], packs, of_hru)
    hrus["snow"] = np.add.reduceat(first_snow * bands["share"][:, None], starts)[project.hru_subbasin]
    return bands, packs
