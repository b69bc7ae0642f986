"""Teach numba the ``Lanes`` and ``Mask`` types. They map straight onto LLVM's vectors, so nothing can turn scalar."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast, models, register_model

from suite.hydro.lanes.functions import binary_exponent, binary_fraction, times_two_to
from suite.hydro.lanes.lowering.instructions import BITS, DOUBLES, FLOATS, INSTRUCTIONS, INTEGERS, LANES, call, constant
from suite.hydro.lanes.vectors import any_lane, ceil, first, maximum, minimum, narrow, spread, sqrt, where, widen

# Without `nnan` and `ninf`, so that a run that goes wrong shows in its flow.
_FLAGS = ("contract", "arcp", "nsz")


class VectorType(types.Type):
    """``Lanes``, ``Precise`` or ``Mask``. A scalar converts to it by standing in every lane."""

    def __init__(self, name: str) -> None:
        super().__init__(name)

    def accepts(self, other: Any) -> bool:
        scalar = types.Boolean if self == mask else types.Number
        return other == self or isinstance(other, scalar) or (self, other) == (precise, lanes)

    def can_convert_from(self, typing_context: Any, other: Any) -> Any:
        return Conversion.safe if self.accepts(other) else None

    def unify(self, typing_context: Any, other: Any) -> Any:
        return self if self.accepts(other) else None


lanes, precise, mask = VectorType("Lanes"), VectorType("Precise"), VectorType("Mask")
_ELEMENTS = {lanes: (types.float32, FLOATS), precise: (types.float64, DOUBLES), mask: (types.boolean, BITS)}


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: VectorType) -> None:
        super().__init__(manager, vector, INSTRUCTIONS.mask if vector == mask else _ELEMENTS[vector][1])


@lower_cast(types.Number, VectorType)
@lower_cast(types.Boolean, VectorType)
def _spread(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    element, vector = _ELEMENTS[target]
    if target == lanes and isinstance(value, ir.Constant):
        return constant(value.constant)
    one = builder.insert_element(vector(ir.Undefined), context.cast(builder, value, source, element), ir.IntType(32)(0))
    everywhere = builder.shuffle_vector(one, vector(ir.Undefined), INTEGERS(None))
    return INSTRUCTIONS.from_bits(builder, everywhere) if target == mask else everywhere


@lower_cast(VectorType, VectorType)
def _widen(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return builder.fpext(value, DOUBLES)


def define(function: Any, result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], None]:
    """Compile calls of ``function`` on vectors by emitting what the decorated ``emit(builder, *values)`` builds."""
    # An operator is ours only if one of its operands is already of the widest type.
    needed = parameters[-1] if function.__module__ == "_operator" else None

    def register(emit: Callable[..., Any]) -> None:
        class Template(AbstractTemplate):
            def generic(self, given: Any, keywords: Any) -> Any:
                fits = len(given) == len(parameters) and all(map(VectorType.accepts, parameters, given))
                widest = (precise in given) == (precise in parameters) or len(parameters) == 1
                return signature(result, *parameters) if fits and widest and needed in (None, *given) else None

        infer_global(function, types.Function(type("Typing", (Template,), {"key": function})))
        lower_builtin(function, *parameters)(lambda context, builder, _, values: emit(builder, *values))

    return register


def _arithmetic(instruction: str, flags: tuple[str, ...]) -> Callable[..., Any]:
    return lambda builder, left, right: getattr(builder, instruction)(left, right, flags=flags)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, left, right: INSTRUCTIONS.compare(builder, symbol, left, right)


for _type, _flags in ((lanes, _FLAGS), (precise, ())):
    for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for _in_place in ("", "i"):
            define(getattr(operator, _in_place + _name), _type, _type, _type)(_arithmetic(_instruction, _flags))
    for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
        define(getattr(operator, _name), mask, _type, _type)(_comparison(_symbol))
for _function in (operator.and_, operator.iand):
    define(_function, mask, mask, mask)(ir.IRBuilder.and_)
for _function in (operator.or_, operator.ior):
    define(_function, mask, mask, mask)(ir.IRBuilder.or_)
define(operator.invert, mask, mask)(ir.IRBuilder.not_)
define(operator.neg, lanes, lanes)(ir.IRBuilder.fneg)


define(spread, lanes, lanes)(lambda builder, value: value)
define(widen, precise, precise)(lambda builder, value: value)
define(narrow, lanes, precise)(lambda builder, value: builder.fptrunc(value, FLOATS))
define(where, precise, mask, precise, precise)(INSTRUCTIONS.select)
define(where, lanes, mask, lanes, lanes)(INSTRUCTIONS.select)
define(minimum, lanes, lanes, lanes)(INSTRUCTIONS.minimum)
define(maximum, lanes, lanes, lanes)(INSTRUCTIONS.maximum)
define(any_lane, types.boolean, mask)(INSTRUCTIONS.any_lane)
define(sqrt, lanes, lanes)(lambda builder, value: call(builder, f"sqrt.v{LANES}f32", FLOATS, value))
define(ceil, lanes, lanes)(lambda builder, value: call(builder, f"ceil.v{LANES}f32", FLOATS, value))


@define(first, types.int64, mask, lanes)
def _first(builder: Any, condition: Any, value: Any) -> Any:
    lane = builder.cttz(builder.bitcast(INSTRUCTIONS.to_bits(builder, condition), ir.IntType(LANES)), cgutils.false_bit)
    return builder.fptosi(builder.extract_element(value, lane), ir.IntType(64))


_FRACTION_BITS = INTEGERS([23] * LANES)
_TWO_THIRDS = INTEGERS([int(np.float32(2 / 3).view(np.int32))] * LANES)


@define(times_two_to, lanes, lanes, lanes)
def _times_two_to(builder: Any, value: Any, rounded: Any) -> Any:
    exponent = builder.shl(builder.bitcast(rounded, INTEGERS), _FRACTION_BITS)
    return builder.bitcast(builder.add(builder.bitcast(value, INTEGERS), exponent), FLOATS)


@define(binary_exponent, lanes, lanes)
def _binary_exponent(builder: Any, value: Any) -> Any:
    above = builder.sub(builder.bitcast(value, INTEGERS), _TWO_THIRDS)
    return builder.sitofp(builder.ashr(above, _FRACTION_BITS), FLOATS)


@define(binary_fraction, lanes, lanes)
def _binary_fraction(builder: Any, value: Any) -> Any:
    above = builder.sub(builder.bitcast(value, INTEGERS), _TWO_THIRDS)
    return builder.bitcast(builder.add(builder.and_(above, INTEGERS([2**23 - 1] * LANES)), _TWO_THIRDS), FLOATS)
