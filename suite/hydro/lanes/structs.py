"""Structs: blocks of memory that NumPy fills and compiled code reads by name, with no reference counting.

A field is ``Lanes``, ``Precise``, ``Mask``, ``float``, ``Double``, ``int``, ``bool``, another struct,
a `Span` or a `Link`.
"""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Generic, TypeAlias, TypeVar, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from suite.hydro.lanes.vectors import Double, Lanes, Mask, Precise, lane_count

Item = TypeVar("Item")
Link: TypeAlias = Annotated[Item, "the address of a struct kept elsewhere"]
_CACHE_LINE = 64
_SPAN = np.dtype([("address", "i8"), ("count", "i8")])
_VALUES: dict[Any, str] = {Lanes: "f4", Precise: "f8", Mask: "f4", float: "f4", Double: "f8", int: "i8", bool: "i8"}


class Struct:
    """Subclass it, and annotate the fields."""


class Span(Generic[Item]):
    """A run of items kept elsewhere. Indices are not checked, and cannot be negative."""

    def __getitem__(self, index: int) -> Item:
        raise NotImplementedError

    def __setitem__(self, index: int, item: Item) -> None: ...

    def __len__(self) -> int:
        raise NotImplementedError

    def __iter__(self) -> Iterator[Item]:
        raise NotImplementedError


def is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)


def is_link(kind: Any) -> bool:
    return get_origin(kind) is Annotated and kind not in _VALUES


@cache
def fields(struct: type) -> dict[str, Any]:
    return get_type_hints(struct, include_extras=True)


@cache
def lane_rows(kind: Any) -> int:
    """Count the rows of lanes with which a kind starts."""
    if kind in (Lanes, Mask):
        return 1
    return sum(map(lane_rows, fields(kind).values())) if is_struct(kind) else 0


def dtype(kind: Any) -> np.dtype[Any]:
    """Lay a kind out in memory, for the present `lane_count`. A struct's lanes come first, in the order declared."""
    return _dtype(kind, lane_count.get())


@cache
def _dtype(kind: Any, lanes: int) -> np.dtype[Any]:
    if kind in (Lanes, Precise, Mask):
        return np.dtype((_VALUES[kind], (lanes,)))
    if kind in _VALUES or is_link(kind):
        return np.dtype(_VALUES.get(kind, _VALUES[int]))
    if get_origin(kind) is Span:
        return _SPAN
    ordered = sorted(fields(kind).items(), key=lambda field: (not lane_rows(field[1]), field[1] != Precise))
    packed = np.dtype([(name, dtype(field)) for name, field in ordered])
    padding = -packed.itemsize % _CACHE_LINE if lane_rows(kind) else 0
    return np.dtype([*packed.descr, ("_padding", f"V{padding}")] if padding else packed.descr)


def allocate(kind: Any, count: int) -> NDArray[Any]:
    """Return zeroed items that start on a cache line."""
    size = dtype(kind).itemsize * count
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    return np.ndarray(count, dtype(kind), memory, -memory.ctypes.data % _CACHE_LINE)


def addresses(items: NDArray[Any], indices: Any = 0) -> Any:
    """Return what a `Link` to these items holds. The caller keeps ``items`` alive."""
    return items.ctypes.data + np.asarray(indices, np.int64) * items.strides[0]


def point(spans: NDArray[Any], items: NDArray[Any], counts: Any = None, starts: Any = None) -> None:
    """Point spans at all the items, or at runs of them that by default follow each other."""
    if starts is None:
        starts = 0 if counts is None else np.cumsum(counts) - counts
    spans["address"], spans["count"] = addresses(items, starts), len(items) if counts is None else counts


def lanes_of(struct: Struct) -> Span[Lanes]:
    """View all of a struct's single-precision lanes as a span, for work that treats them alike."""
    raise NotImplementedError


def gather(table: Span[float], indices: Lanes) -> Lanes:
    """Look up a table at each lane's own index."""
    raise NotImplementedError
