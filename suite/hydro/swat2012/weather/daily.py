"""Put a subbasin's weather together, day by day, before elevation bands."""

from functools import cached_property

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.hydro.equations import weather_generator as generator
from suite.hydro.equations.atmosphere import daylight, saturation_vapour_pressure
from suite.hydro.equations.curves import triangular
from suite.hydro.equations.random_numbers import Floats, Stream, residuals, seeds, uniforms
from suite.hydro.equations.runoff import random_half_hour_share
from suite.hydro.equations.weather_generator import Flags
from suite.hydro.swat2012.project import GAUGE_INPUTS, Swat2012Data, forcing_elevations
from suite.hydro.swat2012.txtinout.network import Code
from suite.hydro.swat2012.weather.climate import read_climate, swat_months
from suite.hydro.swat2012.weather.rain import least_wet_day, measured_steps, wet_day_rain


class BasinWeather:
    """A project's weather. Subbasins are given by position. A forcing, already checked, replaces the project's rain."""

    def __init__(self, project: Swat2012Data, forcing: pd.DataFrame | None = None) -> None:
        self.project, self.climate = project, read_climate(project)
        self.numbers = project.numbers(Code.SUBBASIN)
        self.month, self.day_of_year = swat_months(project.days), np.asarray(project.days.day_of_year)
        self._forcing = None if forcing is None else forcing[self.numbers].to_numpy(float).T
        self._rain_is_measured = forcing is not None or "rain" in project.weather
        self._measured: dict[str, Floats] = {}

    def measured(self, variable: str, subbasin: int) -> Floats:
        """Return the readings of the subbasin's gauge by value and day, with NaN where SWAT generates."""
        project = self.project
        if variable == "rain" and self._forcing is not None:
            return self._forcing[subbasin][None]
        if variable not in project.weather:
            return np.full((2, len(self.month)), np.nan)
        if variable == "rain" and project.steps_a_day:
            return self._steps[1][subbasin][None]
        if variable not in self._measured:
            self._measured[variable] = np.concatenate([file.read(project.days) for file in project.weather[variable]])
        return self._measured[variable][self._gauge(variable, subbasin)]

    def _gauge(self, variable: str, subbasin: int) -> int:
        name, gauges = GAUGE_INPUTS[variable], sum(file.gauges for file in self.project.weather[variable])
        if not 1 <= (gauge := self.project.inputs["sub"][name][subbasin]) <= gauges:
            problem = f"The {variable} gauge is number {gauge}, but file.cio declares {gauges}."
            raise self.project.fault("sub", subbasin, problem, f"Choose a gauge from 1 to {gauges}.", name)
        return int(gauge) - 1

    @cached_property
    def _steps(self) -> tuple[Floats, Floats]:
        return measured_steps(self.project, self.climate, [self._gauge("rain", at) for at in range(len(self.numbers))])

    @property
    def step_rain(self) -> Floats:
        """The measured rain of a sub-daily run [mm], by gauge, day and step. Other runs have none."""
        return self._steps[0] if self.project.steps_a_day and self._rain_is_measured else np.empty(0)

    def half_hour_shares(self, subbasin: int) -> Floats:
        """Return the share of each day's generated rain that falls in its wettest half hour, in a sub-daily run."""
        rain = self.rain(subbasin)[0]
        draw = self._draws(Stream.HALF_HOUR_RAIN, subbasin, rain > 0)
        return random_half_hour_share(rain, self.climate.half_hour_share[subbasin, self.month], draw)

    def elevations(self, variable: str) -> Floats:
        """Return the elevation [m] that each subbasin's rain or temperature stands for. Only bands use it."""
        project = self.project
        if variable == "rain" and self._forcing is not None:
            return forcing_elevations(project)
        if variable not in project.weather or not project.banded.any():
            return project.inputs["wgn"]["WELEV"]
        files, skip = project.weather[variable], 12 if project.behaviours.gauge_elevations_follow_the_time else 13
        by_steps = variable == "rain" and project.steps_a_day
        listed = np.concatenate([file.elevations(skip) if by_steps else file.elevations() for file in files])
        return listed[project.inputs["sub"][GAUGE_INPUTS[variable]] - 1]

    @cached_property
    def evaporation(self) -> Floats:
        """PET [mm] where the project reads it from a file, and otherwise zeros."""
        if not self.project.weather.get("evaporation"):
            return np.zeros(len(self.month))
        file = self.project.weather["evaporation"][0]
        values = file.read(self.project.days)[0, 0]
        if np.isnan(values).any():
            place = f"{self.project.days[np.isnan(values)][0]:%Y-%m-%d}"
            raise InputError("PET is missing, and SWAT would use the code as PET.", file.path, place, "Fill it in.")
        return values

    def seeds(self, first_hru: bool) -> tuple[int, ...]:
        return seeds(self.project.inputs["cio"].one("IGEN"), first_hru)

    def _draws(self, stream: Stream, subbasin: int, drawn: Flags) -> Floats:
        """Give each day the draw that it would take, where only the days in ``drawn`` take one."""
        return uniforms(self.seeds(subbasin == 0)[stream], len(drawn))[np.cumsum(drawn) - 1]

    def rain(self, subbasin: int) -> tuple[Floats, Flags]:
        """Return the gauge's rain [mm] with its gaps generated, and where they are."""
        rain = self.measured("rain", subbasin)[0].copy()
        missing, climate = np.isnan(rain), self.climate
        if missing.any():
            draw = self._draws(Stream.WET_DAY, subbasin, missing)
            after_dry, after_wet = (row[subbasin, self.month] for row in (climate.wet_after_dry, climate.wet_after_wet))
            if "solar" in self.project.weather and not self._rain_is_measured:
                after_wet = after_dry  # SWAT then notes whether the day is wet before it has generated the rain
            wet = missing & generator.wet_days(draw, after_dry, after_wet, missing, rain >= least_wet_day(self.project))
            draws = uniforms(self.seeds(subbasin == 0)[Stream.RAIN_AMOUNT], len(rain) + 1)[: wet.sum() + 1]
            rain[missing] = 0
            rain[wet] = wet_day_rain(self.project, climate, subbasin, self.month[wet], draws)
        return np.maximum(rain, 0), missing

    @np.errstate(all="ignore")
    def of(self, subbasin: int) -> dict[str, Floats | Flags]:
        """Return every variable, with RFINC and TMPINC. The engine adds RADINC and HUMINC, and limits the sums."""
        project, climate, month = self.project, self.climate, self.month

        def monthly(name: str, kind: str = "wgn") -> Floats:
            return project.inputs[kind][name][subbasin][month]

        rain, generated_rain = self.rain(subbasin)

        def wet(variable: str) -> Flags:
            # Gaps in measured weather are filled before a wholly generated rain is known.
            return (rain > 0) & (self._rain_is_measured or variable not in project.weather)

        wet_fraction = climate.wet_fraction[subbasin][month]
        residual = residuals(self.seeds(subbasin == 0), len(month))
        maximum, minimum = self.measured("temperature", subbasin)
        if (missing := np.isnan(maximum + minimum) | (maximum + minimum == 0)).any():
            anomalies = monthly("TMPSTDMX") * residual[0], monthly("TMPSTDMN") * residual[1]
            means = monthly("TMPMX"), monthly("TMPMN")
            made = generator.temperatures(means, anomalies, wet_fraction, wet("temperature"))
            maximum, minimum = np.where(missing, made, (maximum, minimum))

        by_day = daylight(climate.latitude[subbasin])
        clear_sky, spare_daylight = (row[self.day_of_year - 1] for row in by_day)
        solar = self.measured("solar", subbasin)[0]
        if (missing := np.isnan(solar)).any():
            stale = "solar" in project.weather and "temperature" not in project.weather
            anomaly = np.append(0, residual[2, :-1]) if stale else residual[2]
            generated = generator.solar_radiation(monthly("SOLARAV"), clear_sky, anomaly, wet_fraction, wet("solar"))
            solar = np.where(missing, generated, solar)

        humidity = self.measured("humidity", subbasin)[0]
        dew_point = (humidity > 1) | (humidity < 0)
        if project.behaviours.saturated_humidity_is_dew_point:
            dew_point |= (humidity == 1) | (humidity == 0)
        if dew_point.any():
            saturated = saturation_vapour_pressure(climate.mean_temperature[subbasin])[month]
            humidity = np.where(dew_point, saturation_vapour_pressure(humidity) / saturated, humidity)
        if (missing := np.isnan(humidity)).any():
            corners = generator.humidity_triangle(climate.humidity[subbasin], climate.wet_fraction[subbasin])
            row = month + 12 * wet("humidity")
            draw = self._draws(Stream.HUMIDITY, subbasin, missing)
            low, mode, high = (corner.ravel()[row] for corner in corners)
            humidity = np.where(missing, triangular(low, mode, high, draw), humidity)

        wind = self.measured("wind", subbasin)[0]
        if (missing := np.isnan(wind)).any():
            generated = generator.wind_speed(monthly("WNDAV"), self._draws(Stream.WIND, subbasin, missing))
            wind = np.where(missing, generated, wind)

        warming = monthly("TMPINC", "sub")
        if project.behaviours.single_precision:  # the last bit decides where a temperature meets a threshold
            maximum, minimum, warming = (each.astype("f4") for each in (maximum, minimum, warming))
        return {
            "rain": np.maximum(rain * (1 + monthly("RFINC", "sub") / 100), 0),
            "maximum_temperature": maximum + warming,
            "minimum_temperature": minimum + warming,
            "mean_temperature": (maximum + minimum) / 2 + warming,
            "solar": solar,
            "clear_sky": clear_sky,
            "humidity": humidity,
            "wind": np.maximum(wind, 0.01),
            "spare_daylight": spare_daylight,
            "reading": np.where(generated_rain, 0, rain),
        }


def own_rain(project: Swat2012Data) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each subbasin's gauge rain [mm] as SWAT takes it, and where the generator filled it in."""
    weather = BasinWeather(project)
    series = [weather.rain(subbasin) for subbasin in range(len(weather.numbers))]
    rain, generated = (
        pd.DataFrame(np.transpose(columns), project.days, pd.Index(weather.numbers, name="subbasin")).sort_index(axis=1)
        for columns in zip(*series, strict=True)
    )
    return rain, generated
