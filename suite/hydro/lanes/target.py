"""The processor that code is compiled for."""

import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from llvmlite import binding as llvm

ENTRY_NAME = "run"


def processor() -> tuple[str, str]:
    """Return the name and the features of the processor to compile for. numba's settings can name another."""
    name, features = os.environ.get("NUMBA_CPU_NAME"), os.environ.get("NUMBA_CPU_FEATURES")
    if name is None and features is None:
        with suppress(RuntimeError):  # some systems do not tell
            features = llvm.get_host_cpu_features().flatten()
    return name or llvm.get_host_cpu_name(), features or ""


def target_machine() -> llvm.TargetMachine:
    """Return LLVM's code generator for the `processor`."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # The small model reaches a constant in one instruction. Elsewhere, llvmlite loads only its default model.
    is_small = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    model = {"codemodel": "small", "reloc": "pic"} if is_small else {}
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        *processor(), opt=3, jit=True, **model
    )


def suits_wide_blocks() -> bool:
    """Say whether the `processor` has AVX-512, and a second Python can be started to compile for it."""
    signs = {feature[1:]: feature[:1] for feature in processor()[1].split(",")}
    # Inside an application such as QGIS, the executable is that application.
    return signs.get("avx512f") == "+" and Path(sys.executable or "").name.lower().startswith("python")
