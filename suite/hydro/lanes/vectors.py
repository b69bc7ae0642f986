"""The types of lanes, and the operations on them as Python runs them. `lowering.vectors` compiles them."""

from contextvars import ContextVar
from typing import Annotated, Any, TypeAlias

import numpy as np

LANES = 16
"""The sets in a block. They fill one AVX-512 register, or two of AVX2."""
WIDE_LANES = 32
"""The sets in a wide block. With AVX-512 each takes a fifth less time; with AVX2 the registers run out."""

lane_count = ContextVar("lane_count", default=LANES)
"""The width for which this thread lays out structs and runs code."""

Lanes: TypeAlias = Annotated[Any, "a number for each parameter set"]
Precise: TypeAlias = Annotated[Any, "as Lanes, in double precision"]
Double: TypeAlias = Annotated[float, "a struct's float in double precision"]
Mask: TypeAlias = Annotated[Any, "true or false for each parameter set"]


def where(condition: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
    """Choose lane by lane. Both values are computed, and the one not chosen may be infinite or NaN."""
    return np.where(condition, if_true, if_false)


def minimum(value: Lanes, limit: Lanes) -> Lanes:
    """Return the lesser. A NaN ``value`` stays NaN."""
    return np.minimum(value, limit)


def maximum(value: Lanes, limit: Lanes) -> Lanes:
    """Return the greater. A NaN ``value`` stays NaN."""
    return np.maximum(value, limit)


def sqrt(value: Lanes) -> Lanes:
    """Return the square root."""
    return np.sqrt(value)


def ceil(value: Lanes) -> Lanes:
    """Round up."""
    return np.ceil(value)


def spread(value: float) -> Lanes:
    """Put a number in every lane. Arithmetic does this unasked; a call does not."""
    return value


def widen(value: Lanes) -> Precise:
    """Go over to double precision, in which arithmetic rounds exactly as SWAT's does."""
    return np.float64(value)


def narrow(value: Precise) -> Lanes:
    """Come back to single precision."""
    return np.float32(value)


def any_lane(condition: Mask) -> bool:
    """Say whether the condition holds in any lane."""
    return bool(np.any(condition))


def first(condition: Mask, value: Lanes) -> int:
    """Return, as an integer, the value of the first lane in which the condition holds. There must be one."""
    return int(value[np.argmax(condition)])
