"""Lanes: one float32 number for each parameter set of a block, held in vector registers.

Process code uses ``Lanes`` as it would a float. A comparison gives a ``Mask``, and `where` stands in for ``if``.
``if any_lane(mask)`` may skip work only where that work would leave every other lane exactly as it was: that is
what makes a set's flow independent of the sets beside it.

An `equation` is also a plain Python function of numbers or NumPy arrays.
"""

from suite.hydro.lanes.compiler import EntryPoint
from suite.hydro.lanes.functions import clip, exp, log, moderate_exp, power
from suite.hydro.lanes.marks import equation, optional_process, process, rare_process
from suite.hydro.lanes.structs import Link, Span, Struct, gather, lanes_of
from suite.hydro.lanes.vectors import (
    LANES,
    WIDE_LANES,
    Double,
    Lanes,
    Mask,
    Precise,
    any_lane,
    ceil,
    first,
    lane_count,
    maximum,
    minimum,
    narrow,
    spread,
    sqrt,
    where,
    widen,
)

__all__ = [
    "LANES",
    "WIDE_LANES",
    "Double",
    "EntryPoint",
    "Lanes",
    "Link",
    "Mask",
    "Precise",
    "Span",
    "Struct",
    "any_lane",
    "ceil",
    "clip",
    "equation",
    "exp",
    "first",
    "gather",
    "lane_count",
    "lanes_of",
    "log",
    "maximum",
    "minimum",
    "moderate_exp",
    "narrow",
    "optional_process",
    "power",
    "process",
    "rare_process",
    "spread",
    "sqrt",
    "where",
    "widen",
]
