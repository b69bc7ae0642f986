"""Translate each marked function once, join them, and optimise the whole.

numba's own dispatchers would optimise and generate machine code for every function, and again in each of its callers.
"""

import platform
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any, get_type_hints

from llvmlite import binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler, utils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from suite.hydro.lanes.lowering.instructions import call
from suite.hydro.lanes.lowering.structs import numba_type
from suite.hydro.lanes.marks import MARKED
from suite.hydro.lanes.target import ENTRY_NAME, target_machine

_FLUSH_TO_ZERO = 0x8040
_STATUS = ir.IntType(32)
_extended = ContextVar("extended", default=False)


class _Translation(JITCodeLibrary):
    """One function as numba writes it, and the translations that it calls."""

    def add_linking_library(self, library: Any) -> None:
        self._linking_libraries.append(library)

    def add_llvm_module(self, module: Any) -> None:
        self._shared_module = module

    def finalize(self) -> None:
        self._finalized = True


@cache
def _translate(function: Callable[..., Any], arguments: tuple[Any, ...], extended: bool) -> Any:
    """``extended`` only tells the cached translations apart."""
    flags: Any = compiler.Flags()
    context = cpu_target.target_context
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.error_model, flags.nrt, flags.forceinline = "numpy", False, MARKED[function].inline
    library = _Translation(context.codegen(), function.__qualname__)
    with ConfigStack().enter(flags.copy()):
        translated = compiler.compile_extra(
            cpu_target.typing_context, context, MARKED[function].body, arguments, None, flags, {}, library
        )
    if not flags.forceinline:
        library._get_module_for_linking().get_function(translated.fndesc.mangled_name).add_function_attribute(
            "noinline"
        )
    return translated


@cache
def _teach(function: Callable[..., Any]) -> None:
    """Let compiled code call a marked function."""
    parameters = utils.pysignature(function)

    def is_left_out() -> bool:
        return MARKED[function].optional and not _extended.get()

    class Typing(AbstractTemplate):
        key = function

        def generic(self, given: Any, keywords: Any) -> Any:
            arguments = tuple(map(types.unliteral, parameters.bind(*given, **keywords).args))
            result = (
                types.none if is_left_out() else _translate(function, arguments, _extended.get()).signature.return_type
            )
            return signature(result, *arguments).replace(pysig=parameters)

    infer_global(function, types.Function(Typing))

    @lower_builtin(function, types.VarArg(types.Any))
    def emit(context: Any, builder: Any, called: Any, values: Any) -> Any:
        if is_left_out():
            return context.get_dummy_value()
        translated = _translate(function, called.args, _extended.get())
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, called, values)


def _swap_float_mode(builder: Any, change: Callable[[Any], Any]) -> Any:
    """Change x86's floating-point mode, and return the old one."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return None
    slot = cgutils.alloca_once(builder, _STATUS)
    call(builder, "x86.sse.stmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    old = builder.load(slot)
    builder.store(change(old), slot)
    call(builder, "x86.sse.ldmxcsr", ir.VoidType(), builder.bitcast(slot, cgutils.voidptr_t))
    return old


def _entry(translated: Any) -> llvm.ModuleRef:
    """Return a C function of an address, which calls the translation and says whether it raised an exception."""
    context = cpu_target.target_context
    module = context.create_module(ENTRY_NAME)
    function = ir.Function(module, ir.FunctionType(_STATUS, [cgutils.voidptr_t]), ENTRY_NAME)
    builder = ir.IRBuilder(function.append_basic_block())
    # Stores that recede for months reach subnormal numbers, which are very slow on some processors.
    mode = _swap_float_mode(builder, lambda old: builder.or_(old, _STATUS(_FLUSH_TO_ZERO)))
    status, _ = context.call_internal_no_propagate(builder, translated.fndesc, translated.signature, function.args)
    _swap_float_mode(builder, lambda _: mode)
    builder.ret(builder.zext(status.is_error, _STATUS))
    return llvm.parse_assembly(str(module))


def optimised_module(function: Callable[[Any], None], extended: bool = False) -> llvm.ModuleRef:
    """Return a `rare_process` of one struct with all that it calls, ready to become machine code."""
    with global_compiler_lock:
        _extended.set(extended)
        for marked in list(MARKED):
            _teach(marked)
        cpu_target.typing_context.refresh()
        cpu_target.target_context.refresh()
        struct = next(iter(get_type_hints(function).values()))
        translated = _translate(function, (numba_type(struct),), extended)
        module, pending, linked = _entry(translated), [translated.library], set()
        while pending:
            library = pending.pop(0)
            if library not in linked:
                linked.add(library)
                module.link_in(library._get_module_for_linking(), preserve=True)
                if isinstance(library, _Translation):  # numba's own libraries are complete
                    pending += library._linking_libraries
        for part in (*module.functions, *module.global_variables):
            if not part.is_declaration and part.name != ENTRY_NAME:
                part.linkage = "internal"
        tuning = llvm.create_pipeline_tuning_options(3)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        passes = llvm.create_pass_builder(target_machine(), tuning)
        passes.getModulePassManager().run(module, passes)
    # numba's run-time library is not loaded where the code comes from the disk.
    if needed := [part.name for part in module.functions if part.is_declaration and not part.name.startswith("llvm.")]:
        raise TypeError(f"Compiled code cannot call {', '.join(needed)}.")
    return module


def machine_code(function: Callable[[Any], None], extended: bool = False) -> bytes:
    """Return the `optimised_module` as an object file."""
    return bytes(target_machine().emit_object(optimised_module(function, extended)))
