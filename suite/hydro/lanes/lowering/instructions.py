"""The few operations for which LLVM does not find a processor's best instructions by itself.

All processors get the same arithmetic. Only its encoding differs.
"""

from functools import reduce
from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba.core import cgutils

from suite.hydro.lanes.target import target_machine
from suite.hydro.lanes.vectors import lane_count

LANES = lane_count.get()
"""numba's types cannot change, so a process compiles for one width only."""

FLOATS, INTEGERS, BITS = (ir.VectorType(each, LANES) for each in (ir.FloatType(), ir.IntType(32), ir.IntType(1)))
DOUBLES = ir.VectorType(ir.DoubleType(), LANES)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call one of LLVM's intrinsics."""
    declared = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, f"llvm.{name}"), values)


def constant(number: float) -> Any:
    """Return a number in every lane."""
    return FLOATS([float(number)] * LANES)


def _positions(start: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(32), count)(list(range(start, start + count)))


class Portable:
    """For any processor. A mask has one bit for each lane."""

    mask = BITS

    def from_bits(self, builder: Any, bits: Any) -> Any:
        return bits

    def to_bits(self, builder: Any, mask: Any) -> Any:
        return mask

    def compare(self, builder: Any, symbol: str, left: Any, right: Any) -> Any:
        return self.from_bits(builder, builder.fcmp_ordered(symbol, left, right))

    def select(self, builder: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
        return builder.select(self.to_bits(builder, mask), if_true, if_false)

    def any_lane(self, builder: Any, mask: Any) -> Any:
        return cgutils.is_not_null(builder, builder.bitcast(mask, ir.IntType(LANES)))

    def minimum(self, builder: Any, value: Any, limit: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", limit, value), limit, value)

    def maximum(self, builder: Any, value: Any, limit: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", limit, value), limit, value)


class _X86(Portable):
    """Its instructions take one register each, and a block's lanes fill several."""

    register: int
    """How many lanes a register holds."""

    def _registers(self, builder: Any, vector: Any) -> list[Any]:
        starts = range(0, LANES, self.register)
        return [builder.shuffle_vector(vector, vector, _positions(start, self.register)) for start in starts]

    def _by_register(self, builder: Any, name: str, vectors: list[Any], *others: Any) -> Any:
        arguments = zip(*(self._registers(builder, vector) for vector in vectors), strict=True)
        parts = [call(builder, f"x86.{name}", each[0].type, *each, *others) for each in arguments]
        while len(parts) > 1:
            both = _positions(0, 2 * parts[0].type.count)
            parts = [builder.shuffle_vector(*parts[at : at + 2], both) for at in range(0, len(parts), 2)]
        return parts[0]


class Avx2(_X86):
    """A mask fills each lane with ones or zeros. LLVM would pack and unpack masks of bits at every branch."""

    mask, register = INTEGERS, 8

    def from_bits(self, builder: Any, bits: Any) -> Any:
        return builder.sext(bits, INTEGERS)

    def to_bits(self, builder: Any, mask: Any) -> Any:
        return builder.icmp_signed("<", mask, INTEGERS(None))

    def compare(self, builder: Any, symbol: str, left: Any, right: Any) -> Any:
        if left.type == DOUBLES:
            return super().compare(builder, symbol, left, right)
        predicate = ir.IntType(8)({"==": 0, "<": 1, "<=": 2, "!=": 12, ">=": 13, ">": 14}[symbol])
        return builder.bitcast(self._by_register(builder, "avx.cmp.ps.256", [left, right], predicate), INTEGERS)

    def select(self, builder: Any, mask: Any, if_true: Any, if_false: Any) -> Any:
        if if_true.type == DOUBLES:
            return super().select(builder, mask, if_true, if_false)
        if if_false == constant(0.0):
            return builder.bitcast(builder.and_(mask, builder.bitcast(if_true, INTEGERS)), FLOATS)
        return self._by_register(builder, "avx.blendv.ps.256", [if_false, if_true, builder.bitcast(mask, FLOATS)])

    def any_lane(self, builder: Any, mask: Any) -> Any:
        joined = builder.bitcast(reduce(builder.or_, self._registers(builder, mask)), ir.VectorType(ir.FloatType(), 8))
        return cgutils.is_null(builder, call(builder, "x86.avx.vtestz.ps.256", ir.IntType(32), joined, joined))

    def minimum(self, builder: Any, value: Any, limit: Any) -> Any:
        return self._by_register(builder, "avx.min.ps.256", [limit, value])

    def maximum(self, builder: Any, value: Any, limit: Any) -> Any:
        return self._by_register(builder, "avx.max.ps.256", [limit, value])


class Avx512(_X86):
    """LLVM would turn some limits into comparisons, whose masks take longer."""

    register = 16
    _USUAL_ROUNDING = ir.IntType(32)(4)

    def minimum(self, builder: Any, value: Any, limit: Any) -> Any:
        return self._by_register(builder, "avx512.min.ps.512", [limit, value], self._USUAL_ROUNDING)

    def maximum(self, builder: Any, value: Any, limit: Any) -> Any:
        return self._by_register(builder, "avx512.max.ps.512", [limit, value], self._USUAL_ROUNDING)


def _choose() -> Portable:
    """See which registers LLVM takes for a product of integers. The processor's name alone can imply its features."""
    probe = f"define {INTEGERS} @probe({INTEGERS} %a) {{ %b = mul {INTEGERS} %a, %a ret {INTEGERS} %b }}"
    assembly = target_machine().emit_assembly(llvm.parse_assembly(probe))
    return Avx512() if "zmm" in assembly else Avx2() if "ymm" in assembly else Portable()


INSTRUCTIONS = _choose()
