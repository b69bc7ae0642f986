"""The course of a generated storm through its day."""

from suite.hydro.equations.curves import triangular
from suite.hydro.equations.random_numbers import uniforms
from suite.hydro.lanes import Lanes, equation, exp, minimum, power, where

_PEAK = float(triangular(0.05, 0.25, 0.95, uniforms(8, 1)[0]))
"""The share of a storm's time and rain before its peak. SWAT draws it from the same seed every time."""
_DECAY = 4.605
"""A storm starts and ends at a hundredth of its peak intensity."""


@equation
def storm_minutes(half_hour_share: Lanes, concentration_hours: Lanes) -> Lanes:
    """Return how long a storm lasts, from the share of its rain in the wettest half hour. SWAT: pgenhr."""
    return 60 * minimum(_DECAY * concentration_hours / (1 - power(1 - half_hour_share, 2 * concentration_hours)), 24.0)


@equation
def fallen_share(minute: float, duration: Lanes) -> Lanes:
    """Return the share of a storm's rain that has fallen by a whole minute after midnight. SWAT: pgenhr.

    The intensity rises and falls exponentially.
    """
    peak = _PEAK * duration
    rising = _PEAK * exp(_DECAY * minimum(minute / peak - 1, 0.0))
    falling = 1 - (1 - _PEAK) * exp(_DECAY * (peak - minute) / (duration - peak))
    return where(minute + 1 <= peak, rising, where(minute + 1 <= duration, falling, 1.0))
