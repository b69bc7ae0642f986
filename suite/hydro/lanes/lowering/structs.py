"""Teach numba to read and write structs and spans, with no reference counting."""

import operator
from functools import cache
from typing import Any, get_args, get_origin

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from suite.hydro.lanes.lowering.instructions import DOUBLES, FLOATS, INSTRUCTIONS, INTEGERS, LANES, constant
from suite.hydro.lanes.lowering.vectors import lanes, mask, precise
from suite.hydro.lanes.structs import Span, dtype, fields, gather, is_link, is_struct, lane_rows, lanes_of
from suite.hydro.lanes.vectors import Double, Lanes, Mask, Precise

_VALUES: dict[Any, tuple[Any, Any]] = {  # numba's type, and how LLVM stores it
    Lanes: (lanes, FLOATS),
    Precise: (precise, DOUBLES),
    Mask: (mask, FLOATS),
    float: (types.float32, ir.FloatType()),
    Double: (types.float64, ir.DoubleType()),
    int: (types.int64, ir.IntType(64)),
    bool: (types.boolean, ir.IntType(64)),
}


class StructType(types.Type):
    def __init__(self, struct: type) -> None:
        self.struct, self.kinds = struct, fields(struct)
        super().__init__(f"{struct.__module__}.{struct.__qualname__}")  # numba tells types apart by name


class SpanType(types.IterableType):
    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"{'Links' if is_link(kind) else 'Span'}[{numba_type(kind)}]")  # numba tells types by name

    @property
    def iterator_type(self) -> Any:
        return _SpanIterator(self)


class _SpanIterator(types.SimpleIteratorType):
    def __init__(self, span: SpanType) -> None:
        self.kind = span.kind
        super().__init__(f"iter({span})", numba_type(span.kind))


@cache
def numba_type(kind: Any) -> Any:
    if kind in _VALUES:
        return _VALUES[kind][0]
    if is_link(kind):
        return numba_type(get_args(kind)[0])
    return SpanType(get_args(kind)[0]) if get_origin(kind) is Span else StructType(kind)


_ADDRESS, _INTEGER = cgutils.voidptr_t, ir.IntType(64)
_RUN = ir.LiteralStructType([_ADDRESS, _INTEGER])


def _register_model(described: type, llvm_type: Any) -> None:
    def initialise(self: Any, manager: Any, instance: Any) -> None:
        models.PrimitiveModel.__init__(self, manager, instance, llvm_type)

    register_model(described)(type("Model", (models.PrimitiveModel,), {"__init__": initialise}))


_register_model(StructType, _ADDRESS)
_register_model(SpanType, _RUN)
_register_model(_SpanIterator, ir.LiteralStructType([_ADDRESS.as_pointer(), _ADDRESS]))


def _load(builder: Any, address: Any, kind: Any) -> Any:
    if is_struct(kind):
        return address
    stored = _VALUES[kind][1] if kind in _VALUES else _ADDRESS if is_link(kind) else _RUN
    value = builder.load(builder.bitcast(address, stored.as_pointer()), align=4)
    if kind == Mask:
        return INSTRUCTIONS.compare(builder, ">", value, constant(0))
    return cgutils.is_not_null(builder, value) if kind is bool else value


def _store(builder: Any, address: Any, kind: Any, value: Any) -> None:
    if is_struct(kind):
        cgutils.raw_memcpy(builder, address, value, _INTEGER(dtype(kind).itemsize), 1)
        return
    if kind == Mask:  # as NumPy stores truth in a float
        value = INSTRUCTIONS.select(builder, value, constant(1), constant(0))
    elif kind is bool:
        value = builder.zext(value, _INTEGER)
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=4)


def _field(builder: Any, struct: StructType, address: Any, name: str) -> Any:
    return builder.gep(address, [_INTEGER(dtype(struct.struct).fields[name][1])], inbounds=True)  # type: ignore[index]


def _item(builder: Any, kind: Any, span: Any, index: Any) -> Any:
    return builder.gep(builder.extract_value(span, 0), [builder.mul(index, _INTEGER(dtype(kind).itemsize))])


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:  # type: ignore[override]
        return numba_type(struct.kinds[name]) if name in struct.kinds else None


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct: StructType, address: Any, name: str) -> Any:
    return _load(builder, _field(builder, struct, address, name), struct.kinds[name])


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
    struct, given = called.args
    value = context.cast(builder, values[1], given, numba_type(struct.kinds[name]))
    _store(builder, _field(builder, struct, values[0], name), struct.kinds[name], value)


def _type_span_call(function: Any, typing: Any) -> None:
    def generic(self: Any, given: Any, keywords: Any) -> Any:
        return typing(given[0], numba_type(given[0].kind)) if given and isinstance(given[0], SpanType) else None

    infer_global(function, types.Function(type("Typing", (AbstractTemplate,), {"key": function, "generic": generic})))


_type_span_call(len, lambda span, item: signature(types.int64, span))
_type_span_call(operator.getitem, lambda span, item: signature(item, span, types.int64))
_type_span_call(operator.setitem, lambda span, item: signature(types.none, span, types.int64, item))


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return builder.extract_value(values[0], 1)


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_item(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return _load(builder, _item(builder, called.args[0].kind, *values), called.args[0].kind)


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, called: Any, values: Any) -> None:
    _store(builder, _item(builder, called.args[0].kind, *values[:2]), called.args[0].kind, values[2])


@lower_builtin("getiter", SpanType)
def _iterate(context: Any, builder: Any, called: Any, values: Any) -> Any:
    """An iterator holds where the next item's address is kept, and the address past the last item."""
    span, kind = values[0], called.args[0].kind
    place = cgutils.alloca_once_value(builder, builder.extract_value(span, 0))
    return cgutils.make_anonymous_struct(builder, (place, _item(builder, kind, span, builder.extract_value(span, 1))))


@lower_builtin("iternext", _SpanIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, called: Any, values: Any, result: Any) -> None:
    kind, (place, end) = called.args[0].kind, cgutils.unpack_tuple(builder, values[0], 2)
    address = builder.load(place)
    result.set_valid(more := builder.icmp_unsigned("!=", address, end))
    with builder.if_then(more):
        result.yield_(_load(builder, address, kind))
        builder.store(builder.gep(address, [_INTEGER(dtype(kind).itemsize)]), place)


type_callable(lanes_of)(lambda context: lambda struct: SpanType(Lanes))
type_callable(gather)(lambda context: lambda table, indices: lanes)


@lower_builtin(lanes_of, StructType)
def _lanes_of(context: Any, builder: Any, called: Any, values: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, (values[0], _INTEGER(lane_rows(called.args[0].struct))))


@lower_builtin(gather, SpanType, lanes)
def _gather(context: Any, builder: Any, called: Any, values: Any) -> Any:
    found, whole = FLOATS(ir.Undefined), builder.fptosi(values[1], INTEGERS)
    for lane in map(ir.IntType(32), range(LANES)):
        index = builder.sext(builder.extract_element(whole, lane), _INTEGER)
        found = builder.insert_element(found, _load(builder, _item(builder, float, values[0], index), float), lane)
    return found
