"""Subbasins: their weather, elevation bands and monthly settings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from suite.hydro.equations.atmosphere import air_pressure, dormancy_margin
from suite.hydro.equations.random_numbers import Stream, uniforms
from suite.hydro.equations.snow import melt_season
from suite.hydro.lanes import Lanes
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swat2012.engine import state
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, positive
from suite.hydro.swat2012.engine.setup.water_bodies import outside_flood_season
from suite.hydro.swat2012.export import require_daily_rain
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code, subbasins_before
from suite.hydro.swat2012.weather.climate import Climate
from suite.hydro.swat2012.weather.daily import BasinWeather

_ENDLESS_NITRATE = 1e12


@dataclass(frozen=True)
class PreparedWeather:
    """All that follows from the weather and no parameter: it is computed once for each forcing."""

    climate: Climate
    days: Array
    dates: Array
    deposition: Array
    storm_draws: Array
    """Two sequences end to end: that of the basin's first HRU, and that of the others."""
    rain_elevations: Array
    temperature_elevations: Array
    step_rain: Array
    half_hour_shares: Array
    forcing: pd.DataFrame | None


def set_up_weather(project: Swat2012Data, forcing: pd.DataFrame | None) -> PreparedWeather:
    """Read and generate the weather of every subbasin."""
    if forcing is not None:
        require_daily_rain(project)
    source, days = BasinWeather(project, forcing), len(project.days)
    daily = allocate(state.WeatherDay, len(source.numbers) * days)
    for subbasin, rows in enumerate(daily.reshape(-1, days)):
        fill(rows, **source.of(subbasin))
    dates = allocate(state.Date, days)
    fill(
        dates,
        day_of_year=source.day_of_year,
        month=source.month,
        stamp=1000 * np.asarray(project.days.year) + source.day_of_year,
        measured_pet=source.evaporation,
        melt_season=melt_season(source.day_of_year),
    )
    dates["deposition_step"], deposition = _set_up_deposition(project, source.month)
    draws = [uniforms(source.seeds(first_hru)[Stream.HALF_HOUR_RAIN], days) for first_hru in (True, False)]
    generates_steps = project.steps_a_day > 0 and "rain" not in project.weather
    return PreparedWeather(
        source.climate,
        daily,
        dates,
        deposition,
        np.concatenate(draws, dtype="f4"),
        source.elevations("rain"),
        source.elevations("temperature"),
        np.ascontiguousarray(source.step_rain, "f4"),
        np.array([source.half_hour_shares(at) for at in range(len(source.numbers) if generates_steps else 0)], "f4"),
        forcing,
    )


def _set_up_deposition(project: Swat2012Data, month: Array) -> tuple[Array, Array]:
    """Return the step that each day uses, and the deposition by subbasin and step."""
    rates, first_month = project.deposition
    rates = rates[np.minimum(project.numbers(Code.SUBBASIN), len(rates)) - 1]  # its rows go by subbasin number
    old, is_daily = project.behaviours, project.inputs["bsn"].one("IATMODEP") == 2
    replaces = first_month is not None and old.monthly_deposition_replaces_nitrogen
    if is_daily:
        step, days = np.arange(len(month)), np.array([1])
        rates = rates * [1, not old.daily_deposition_loses_nitrate_in_rain, 1, 1]
    elif first_month is None:
        rates = np.where(np.isnan(rates), positive(project.inputs["bsn"]["RCN"], 1) * [0, 1, 0, 0], rates)
        step, days = np.zeros(len(month), int), np.array([365])
    else:
        # SWAT divides a month's dry deposition by the days from 1 January to its end.
        months = np.asarray(project.days.year) * 12 + month
        row = months - first_month
        row = np.where((row < rates.shape[1]) & (months[0] >= first_month), row, -1)
        step, first_days = months - months[0], np.unique(months, return_index=True)[1]
        rates = np.pad(rates, ((0, 0), (0, 1), (0, 0)))[:, row[first_days]]
        periods = project.days[first_days].to_period("M")
        days = np.asarray(periods.end_time.day_of_year)
        if replaces:
            days = np.array([1])
        elif old.monthly_deposition_divides_by_days_before:
            # That is zero in January. SWAT's nitrate is then no longer a number, and no plant is short of it again.
            days = np.maximum(days - np.asarray(periods.days_in_month), 1)
            rates[:, np.logical_or.accumulate(days == 1), 3] = _ENDLESS_NITRATE
    deposition = allocate(state.Deposition, rates.shape[0] * rates.shape[1])
    by_step = deposition.reshape(rates.shape[:2])
    fill(
        by_step,
        ammonium_in_rain=0.01 * rates[..., 0],
        nitrate_in_rain=0.01 * rates[..., 1],
        dry_ammonium=rates[..., 2] / days,
        dry_nitrate=rates[..., 3] / days,
        position=is_daily,  # SWAT puts daily deposition below the top 10 mm
        replaces=replaces,
    )
    return step, deposition


def follow_a_reach(project: Swat2012Data) -> Array:
    """Say for each subbasin whether fig.fig lists it after the first reach."""
    return np.arange(len(project.inputs["sub"])) >= subbasins_before(project.commands, Code.ROUTE)[0]


def set_up_subbasins(
    values: Values, weather: PreparedWeather, hrus: Array, is_land: Array, stretch_days: int
) -> tuple[Array, ...]:
    """Return the subbasins, followed by all that they and the HRUs point to."""
    project, sub, climate = values.project, values.project.inputs["sub"], weather.climate
    count, days = len(sub), len(project.days)
    subbasins = allocate(state.Subbasin, count)
    point(subbasins["weather"], weather.days, np.full(count, days))
    point(subbasins["deposition"], weather.deposition, np.full(count, len(weather.deposition) // count))
    point(subbasins["hrus"], hrus, sub["HRUTOT"])
    point(hrus["storm_draws"], weather.storm_draws, days, np.minimum(np.arange(len(hrus)), 1) * days)
    means = allocate(Lanes, 3 * count * stretch_days)
    for part, name in enumerate(("pet", "rain", "wetness")):
        point(subbasins[name], means, stretch_days, (3 * np.arange(count) + part) * stretch_days)

    months = allocate(state.Month, 12 * count)
    point(subbasins["months"], months, np.full(count, 12))
    uses = {"ponds": "WUPND", "reach": "WURCH", "shallow_aquifer": "WUSHAL", "deep_aquifer": "WUDEEP"}
    uses_m3 = {f"from_{source}": 1e4 * values["wus", name] for source, name in uses.items()}
    fill(months.reshape(count, 12), **{name: use for name, use in uses_m3.items() if use.any()})
    may_fill = outside_flood_season(project.inputs["pnd"]["IFLOD1"], project.inputs["pnd"]["IFLOD2"])
    fill(months.reshape(count, 12), half_hour_share=climate.half_hour_share, ponds_may_fill=may_fill)
    # The prepared weather has the project's own adjustments.
    rain_percent = np.maximum(100 + values["sub", "RFINC"], 0)
    rain_factor = rain_percent / positive(100 + sub["RFINC"][..., None], np.inf)
    fill(months.reshape(count, 12), step_rain_factor=rain_percent / 100)
    fill(months.reshape(count, 12), rain_factor=rain_factor, warming=values["sub", "TMPINC"] - sub["TMPINC"][..., None])

    fill(months.reshape(count, 12), extra_solar=values["sub", "RADINC"], extra_humidity=values["sub", "HUMINC"])

    heat_units, own = climate.base_zero_heat_units, project.subbasin_coefficients
    land_share = np.bincount(project.hru_subbasin, hrus["share"] * is_land)
    fill(
        subbasins,
        dormancy_margin=dormancy_margin(climate.latitude[:, None], values["bsn", "DORM_HR"]),
        co2=values.positive("sub", "CO2", 330),
        retention_weight=positive(own["CNCOEF"][:, None], values.positive("bsn", "CNCOEF", 1)),
        hargreaves_factor=positive(own["HARG_PETCO"] / 0.0023, 1),
        follows_a_reach=follow_a_reach(project),
        tributary_conductivity=values["sub", "CH_K1"],
        field_capacity=np.add.reduceat(
            hrus["share"][:, None] * hrus["field_capacity"], np.cumsum(sub["HRUTOT"]) - sub["HRUTOT"]
        ),
        hectares=100 * sub["SUB_KM"],
        land_share=np.where(land_share > 1e-6, land_share, np.inf),
        pressure=air_pressure(sub["SUB_ELEV"]),
        yearly_temperature=climate.mean_temperature.mean(axis=1),
        per_base_heat_unit=np.where(heat_units > 0.01, 1 / heat_units, 0),
        banded=project.banded,
        southern=climate.latitude < 0,
        has_wetlands=(values["pnd", "WET_FR"] > 0).any(axis=1),
        has_ponds=(values["pnd", "PND_FR"] > 0).any(axis=1),
        withdraws=sum(use.any(axis=(1, 2)) for name, use in uses_m3.items() if name != "from_reach"),
    )
    return (
        subbasins,
        means,
        months,
        _set_up_rain_scales(values, subbasins),
        *_set_up_bands(values, weather, subbasins, hrus),
    )


def _set_up_rain_scales(values: Values, subbasins: Array) -> Array:
    edits = [edit for edit in values.edits if edit.file == "pcp"]
    subbasin, column = np.nonzero(np.transpose([edit.selected for edit in edits]).reshape(len(subbasins), len(edits)))
    scales = allocate(state.RainScale, len(subbasin))
    for at, edit in enumerate(edits):
        scales["factor"][column == at] = values["pcp", edit.name][edit.selected]
        scales["first"][column == at], scales["last"][column == at] = edit.days
    point(subbasins["rain_scales"], scales, np.bincount(subbasin, minlength=len(subbasins)))
    return scales


def _set_up_bands(values: Values, weather: PreparedWeather, subbasins: Array, hrus: Array) -> tuple[Array, Array]:
    project, banded = values.project, values.project.banded
    shares = project.inputs["sub"]["ELEVB_FR"]
    first = np.arange(shares.shape[1]) == 0
    used = np.where(banded[:, None], (shares > 0) & np.logical_and.accumulate(shares >= 0, axis=1), first)
    subbasin, column = np.nonzero(used)
    real, elevation = banded[subbasin], values["sub", "ELEVB"][used]

    def above(gauge_elevations: Array) -> Array:
        return np.where(real[:, None], (elevation - gauge_elevations[subbasin, None]) / 1000, 0)

    def snow(name: str, basin: Array) -> Array:
        own = project.subbasin_coefficients[name] * (np.array(project.inputs["sno"].files) == "")
        return positive(values["sno", f"SUB_{name}"][subbasin, column], positive(own[subbasin, None], basin))

    june, december = (snow(name, values.positive("bsn", name, 4.5)) for name in ("SMFMX", "SMFMN"))
    share = np.where(real[:, None], values["sub", "ELEVB_FR"][used], 1)
    bands = allocate(state.Band, len(subbasin))
    fill(
        bands,
        share=share,
        precise_share=share,
        warming=above(weather.temperature_elevations) * values["sub", "TLAPS"][subbasin],
        extra_rain=above(weather.rain_elevations)
        * (values["sub", "PLAPS"] / weather.climate.wet_days.sum(axis=1)[:, None])[subbasin],
        snowfall_temperature=snow("SFTMP", values["bsn", "SFTMP"]).astype(
            "f4" if project.behaviours.single_precision else "f8"
        ),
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
    hrus["snow"] = values["sub", "SNO_SUB"][project.hru_subbasin]  # the bands' own snow counts from the second day
    return bands, packs
