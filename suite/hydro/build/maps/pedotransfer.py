"""A soil's hydraulic properties from its texture. Sand, silt, clay, carbon and stones are percentages."""

from math import exp, log

MATTER_A_CARBON = 1.724
"""The mass of organic matter that holds one of carbon."""


def water_retention(sand: float, clay: float, carbon: float) -> tuple[float, float, float]:
    """Return the water content [m³/m³] at the wilting point, at field capacity and at saturation.

    Equations 1 to 5 of Saxton and Rawls (2006, Soil Sci. Soc. Am. J. 70, 1569). They were fitted to soils with up to
    60% clay and 8% organic matter, so more counts as that much.
    """
    s, c, m = sand / 100, min(clay, 60) / 100, min(MATTER_A_CARBON * carbon, 8)
    dry = -0.024 * s + 0.487 * c + 0.006 * m + 0.005 * s * m - 0.013 * c * m + 0.068 * s * c + 0.031
    moist = -0.251 * s + 0.195 * c + 0.011 * m + 0.006 * s * m - 0.027 * c * m + 0.452 * s * c + 0.299
    drained = 0.278 * s + 0.034 * c + 0.022 * m - 0.018 * s * m - 0.027 * c * m - 0.584 * s * c + 0.078
    wilting = max(1.14 * dry - 0.02, 0.005)
    capacity = max(moist + 1.283 * moist**2 - 0.374 * moist - 0.015, wilting + 0.01)
    return wilting, capacity, capacity + max(1.636 * drained - 0.107 - 0.097 * s + 0.043, 0.01)


def saturated_conductivity_mm_h(wilting: float, capacity: float, saturation: float) -> float:
    """Equations 15, 16 and 18 of Saxton and Rawls, from the result of `water_retention`."""
    pore_size_index = log(capacity / wilting) / log(1500 / 33)
    return 1930 * (saturation - capacity) ** (3 - pore_size_index)


def hydrologic_group(least_conductivity_mm_h: float) -> str:
    """Return the group of a deep soil, from the least conductive layer of its top metre.

    The limits are 10, 4 and 0.4 µm/s, as in chapter 7 of the NRCS National Engineering Handbook, part 630.

    >>> [hydrologic_group(conductivity) for conductivity in (50, 20, 5, 1)]
    ['A', 'B', 'C', 'D']
    """
    limits = {"A": 36, "B": 14.4, "C": 1.44}
    return next((group for group, limit in limits.items() if least_conductivity_mm_h > limit), "D")


def erodibility(sand: float, silt: float, clay: float, carbon: float) -> float:
    """Return USLE K by Williams' equation, as the EPIC model has it."""
    fines = 1 - sand / 100
    coarse_sand = 0.2 + 0.3 * exp(-0.0256 * sand * (1 - silt / 100))
    organic = 1 - 0.25 * carbon / (carbon + exp(3.72 - 2.95 * carbon))
    much_sand = 1 - 0.7 * fines / (fines + exp(-5.51 + 22.9 * fines))
    return coarse_sand * (silt / max(clay + silt, 1e-6)) ** 0.3 * organic * much_sand


def texture_class(sand: int, clay: int) -> str:
    """Return the USDA texture class, abbreviated.

    >>> texture_class(40, 20), texture_class(88, 5), texture_class(10, 45)
    ('L', 'S', 'SIC')
    """
    silt = 100 - sand - clay
    rules = {
        "S": silt + 1.5 * clay < 15,
        "LS": silt + 2 * clay < 30,
        "SC": clay >= 35 and sand > 45,
        "SIC": clay >= 40 and silt >= 40,
        "C": clay >= 40,
        "SICL": clay >= 27 and sand <= 20,
        "CL": clay >= 27 and sand <= 45,
        "SCL": clay >= 20 and silt < 28,
        "SI": silt >= 80 and clay < 12,
        "SIL": silt >= 50,
        "L": clay >= 7 and silt >= 28 and sand <= 52,
    }
    return next((name for name, holds in rules.items() if holds), "SL")
