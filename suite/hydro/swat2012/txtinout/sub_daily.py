"""Rain files with a row for each step of a day. A dry day may have one row, without a time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.swat2012.txtinout.fortran import fixed, fixed_row, repeated
from suite.hydro.swat2012.txtinout.series import MISSING_BELOW, WeatherFile


def read_steps(file: WeatherFile, days: pd.DatetimeIndex, steps: int) -> NDArray[np.float64]:
    """Return mm by gauge, day and step, with the codes of gaps. SWAT finds the first day, and then only counts rows."""
    lines, columns = file.lines, repeated(file.gauges, 6, 2)
    first = f"{days[0].year}{days[0].day_of_year:03}"
    dates = (line[:7].replace(" ", "0") for line in lines[file.form.header :])
    row = next((at for at, date in enumerate(dates, file.form.header) if date == first), len(lines))
    rain = np.zeros((len(days), steps, file.gauges))
    for day, values in zip(days, rain, strict=True):
        count = steps if row < len(lines) and lines[row][9:10].strip() else 1
        if row + count > len(lines):
            problem = f"The run needs {steps} steps of rain a day, but the file has none for {day:%Y-%m-%d}."
            raise InputError(problem, file.path, None, "Extend the file, shorten the period, or correct IDT.")
        try:
            if count == steps:
                values[:] = [fixed_row(line[12:], columns) for line in lines[row : row + count]]
            elif day == days[0]:  # on later days, such a row is dry whatever it says
                values[-1] = np.where(np.less(fixed_row(lines[row][12:], columns), MISSING_BELOW), -99, 0)
        except ValueError:
            problem = f"A value of {day:%Y-%m-%d} is not a number."
            raise InputError(problem, file.path, f"line {row + 1}", "Give each value 6 characters.") from None
        row += count
    return rain.transpose(2, 0, 1)


def step_rows(days: pd.DatetimeIndex, rain: NDArray[np.float64]) -> list[str]:
    """Write mm, given by gauge, day and step."""
    minutes, rows = 1440 // rain.shape[2], []
    for year, day, steps in zip(days.year, days.day_of_year, rain.transpose(1, 2, 0), strict=True):
        if not steps.any():
            rows.append(f"{year:4}{day:03}     " + "  0.0" * len(rain))
            continue
        for step, gauges in enumerate(steps.tolist()):
            hour, minute = divmod(step * minutes, 60)
            rows.append(f"{year:4}{day:03}{hour:02}:{minute:02}" + "".join(fixed(mm, 6) for mm in gauges))
    return rows
