"""Generated rain, and the gaps that it fills in sub-daily records."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from suite.hydro.equations import weather_generator as generator
from suite.hydro.equations.random_numbers import Floats, Stream, seeds, uniforms
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code
from suite.hydro.swat2012.txtinout.series import MISSING_BELOW
from suite.hydro.swat2012.txtinout.sub_daily import read_steps
from suite.hydro.swat2012.weather.climate import Climate, swat_months


def least_wet_day(project: Swat2012Data) -> float:
    """Return mm. SWAT compares a double with the single-precision 0.1, so exactly 0.1 mm leaves the chain dry."""
    return 0.1 if project.behaviours.single_precision else float(np.float32(0.1))


def wet_day_rain(
    project: Swat2012Data, climate: Climate, subbasin: int, month: NDArray[np.int64], draws: Floats
) -> Floats:
    """Return the rain [mm] of wet days in these months. It takes one draw more than there are days."""
    cio, mean = project.inputs["cio"], climate.wet_day_rain_mm[subbasin]
    # Each distribution is scaled so that a trial sample has the right mean.
    if cio.one("IDIST") != 0:
        exponent = cio.one("REXP") if cio.one("REXP") > 0 else 1.3
        trial = (-np.log(uniforms(seeds(cio.one("IGEN"), True)[Stream.RAIN_AMOUNT], 10_001)[1:])) ** exponent
        return np.maximum(mean[month] * (-np.log(draws[1:])) ** exponent * 1.01 / trial.mean(), 0.1)
    statistics = mean, project.inputs["wgn"]["PCPSTD"][subbasin], climate.rain_skew[subbasin]
    trial_seeds = seeds(cio.one("IGEN"), project.numbers(Code.SUBBASIN)[subbasin] == 1)
    trial_draws = uniforms(trial_seeds[Stream.RAIN_AMOUNT], 12_002)[1:]
    trial = generator.skewed_rain(trial_draws, *(row.repeat(1000) for row in statistics))
    scale = mean / np.maximum(trial, 0.01).reshape(12, 1000).mean(axis=1)
    return np.maximum(generator.skewed_rain(draws, *(row[month] for row in statistics)) * scale[month], 0.1)


def measured_steps(project: Swat2012Data, climate: Climate, gauges: list[int]) -> tuple[Floats, Floats]:
    """Return a sub-daily run's rain [mm] by gauge, day and step, and each subbasin's by day.

    SWAT generates a whole day for each missing step, and takes that step's share of it. It uses the generator of the
    HRU that has the file's number. Where it overlooks a gap, it adds the code to the day's total, and so most often
    takes the total for missing and generates that.

    Args:
        gauges: The position of each subbasin's gauge.
    """
    files, steps, month = project.weather["rain"], project.steps_a_day, swat_months(project.days)
    rain = np.concatenate([read_steps(file, project.days, steps) for file in files])
    totals, gaps = rain.sum(axis=2)[gauges], rain < MISSING_BELOW
    used, most = Counter[tuple[int, Stream]](), int(gaps.sum()) + len(month) + 1

    def draw(hru: int, stream: Stream, count: int, extra: int = 0) -> Floats:
        used[hru, stream] += count
        sequence = uniforms(seeds(project.inputs["cio"].one("IGEN"), hru == 0)[stream], most)
        return sequence[used[hru, stream] - count : used[hru, stream] + extra]

    def generate(hru: int, day: int, count: int) -> Floats:
        subbasin, amounts = project.hru_subbasin[hru], np.zeros(count)
        was_wet = day > 0 and totals[subbasin, day - 1] >= least_wet_day(project)
        chance = (climate.wet_after_wet if was_wet else climate.wet_after_dry)[subbasin, month[day]]
        if (wet := draw(hru, Stream.WET_DAY, count) <= chance).any():
            draws = draw(hru, Stream.RAIN_AMOUNT, wet.sum(), extra=1)
            amounts[wet] = wet_day_rain(project, climate, subbasin, month[day].repeat(wet.sum()), draws)
        return amounts

    by_file = np.split(rain, np.cumsum([file.gauges for file in files])[:-1])
    for day in np.flatnonzero(gaps.any(axis=(0, 2))).tolist():
        noticed = 1 if day == 0 else 0 if project.behaviours.missing_steps_are_overlooked else steps
        for position, of_file in enumerate(by_file):
            rows = of_file[:, day, :noticed].T
            missing = rows < MISSING_BELOW
            rows[missing] = generate(min(position, len(project.hru_lines) - 1), day, missing.sum()) / steps
        totals[:, day] = rain[gauges, day].sum(axis=1)
        for subbasin in np.flatnonzero(totals[:, day] < MISSING_BELOW):
            totals[subbasin, day] = generate(int(np.searchsorted(project.hru_subbasin, subbasin)), day, 1)[0]
    return np.maximum(rain, 0), totals
