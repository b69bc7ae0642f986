"""The WMO-SPICE transfer functions (Kochendorfer et al. 2017, HESS 21, 3525): catch efficiency from wind and cold.

Corrected precipitation is the measured amount divided by the catch efficiency. Wind is the step's mean at the height
of the orifice [m/s], and temperature that of the air [°C]. Where one that is needed is NaN, so is the efficiency.
"""

from typing import Literal

import numpy as np
import numpy.typing as npt
from pydantic import Field

from suite.settings import Settings

Shield = Literal["unshielded", "single-alter"]
Form = Literal["wind-temperature", "phase"]

WIND_CAP_MS = 7.2
"""The published fits had too few events in stronger wind, which is therefore taken as this."""

SOLID_BELOW_C, RAIN_ABOVE_C = -2.0, 2.0
LEAST_EFFICIENCY = 0.1
"""No coefficients multiply a reading by more than ten. The published ones never come near: their least is 0.19."""


class WindTemperature(Settings):
    """Equation 3: CE = exp(-a U (1 - arctan(b T) + c)).

    >>> round(float(WindTemperature(a=0.0785, b=0.729, c=0.407).efficiency(5.0, -5.0)), 5)
    0.34518
    """

    a: float
    b: float
    c: float
    wind_cap_ms: float = Field(default=WIND_CAP_MS, gt=0)

    def efficiency(self, wind_ms: npt.ArrayLike, temperature_c: npt.ArrayLike) -> np.ndarray:
        coldness = 1 - np.arctan(np.multiply(self.b, temperature_c)) + self.c
        return np.clip(np.exp(-self.a * np.minimum(wind_ms, self.wind_cap_ms) * coldness), LEAST_EFFICIENCY, 1)


class ByPhase(Settings):
    """Equation 4: CE = a exp(-b U) + c, with one (a, b, c) for snow and one for mixed precipitation. Rain is 1."""

    solid: tuple[float, float, float]
    mixed: tuple[float, float, float]
    wind_cap_ms: float = Field(default=WIND_CAP_MS, gt=0)

    def efficiency(self, wind_ms: npt.ArrayLike, temperature_c: npt.ArrayLike) -> np.ndarray:
        wind, temperature = np.minimum(wind_ms, self.wind_cap_ms), np.asarray(temperature_c)
        solid, mixed = (a * np.exp(-b * wind) + c for a, b, c in (self.solid, self.mixed))
        phases = [temperature < SOLID_BELOW_C, temperature <= RAIN_ABOVE_C, temperature > RAIN_ABOVE_C]
        return np.clip(np.select(phases, [solid, mixed, 1.0], np.nan), LEAST_EFFICIENCY, 1)


TransferFunction = WindTemperature | ByPhase

PUBLISHED: dict[tuple[str, str], TransferFunction] = {
    ("unshielded", "wind-temperature"): WindTemperature(a=0.0785, b=0.729, c=0.407),
    ("single-alter", "wind-temperature"): WindTemperature(a=0.0348, b=1.366, c=0.779),
    ("unshielded", "phase"): ByPhase(solid=(0.860, 0.371, 0.229), mixed=(0.641, 0.236, 0.356)),
    ("single-alter", "phase"): ByPhase(solid=(0.728, 0.230, 0.336), mixed=(0.668, 0.132, 0.339)),
}
"""By shield and form, for wind at gauge height: the sets that reproduce adjusted values of the post-SPICE archive."""


def adjust(
    function: TransferFunction, measured_mm: npt.ArrayLike, wind_ms: npt.ArrayLike, temperature_c: npt.ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Return the corrected amounts [mm], and which wet steps stay as measured for want of wind or temperature."""
    measured, efficiency = np.asarray(measured_mm, float), function.efficiency(wind_ms, temperature_c)
    return measured / np.nan_to_num(efficiency, nan=1.0), np.isnan(efficiency) & (measured > 0)


def wind_height_factor(wind_height_m: float, gauge_height_m: float, roughness_m: float, snow_depth_m: float) -> float:
    """Return the wind at the orifice over that at the anemometer, by the logarithmic profile above the snow.

    >>> round(wind_height_factor(10, 2, 0.01, 0), 3)
    0.767
    """
    at_gauge, at_anemometer = np.log((np.array([gauge_height_m, wind_height_m]) - snow_depth_m) / roughness_m)
    return float(at_gauge / at_anemometer)
