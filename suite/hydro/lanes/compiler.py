"""Compile a function, keep its machine code on disk, and call it.

Only compiling needs numba, which is slow to import. A run that finds its code on disk does without.
"""

import ctypes
import hashlib
import os
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
from llvmlite import binding as llvm
from platformdirs import user_cache_path

from suite.hydro.lanes.target import ENTRY_NAME, processor, target_machine


class EntryPoint:
    """A `rare_process` of one struct. Python calls it with that struct's address, and it runs without the GIL.

    ``key`` must change with the source of all that it calls.
    """

    def __init__(self, function: Callable[[Any], None], key: str) -> None:
        self._function, self._key = function, key
        self._lock = threading.Lock()
        self._run: Callable[[int], int] | None = None

    def __call__(self, address: int) -> None:
        if self.load()(address):
            raise RuntimeError(f"The compiled {self._function.__name__} raised an exception.")

    def load(self, on_compiling: Callable[[], object] = lambda: None) -> Callable[[int], int]:
        """Load the machine code. If it is not on the disk, call ``on_compiling`` and compile it."""
        with self._lock:
            if self._run is None:
                code = self._machine_code(on_compiling)
                # With llvmlite's own memory manager, code and constants lie as close as the small model needs.
                self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(), use_lmm=True)
                self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                self._engine.finalize_object()
                address = self._engine.get_function_address(ENTRY_NAME)
                self._run = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)(address)
            return self._run

    def _machine_code(self, on_compiling: Callable[[], object]) -> bytes:
        identity = self._key, self._function.__module__, llvm.get_process_triple(), processor(), llvmlite.__version__
        name = f"{self._function.__name__}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:24]}.code"
        for folder in _cache_folders():
            with suppress(OSError):
                stored = (folder / name).read_bytes()
                if stored[:32] == hashlib.sha256(stored[32:]).digest():  # a damaged file would crash Python
                    return stored[32:]
        on_compiling()
        from suite.hydro.lanes.lowering.program import optimised_module

        code: bytes = target_machine().emit_object(optimised_module(self._function))
        for folder in _cache_folders():
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    Path(scratch, name).write_bytes(hashlib.sha256(code).digest() + code)
                    Path(scratch, name).replace(folder / name)
                break
        return code


def _cache_folders() -> list[Path]:
    """Return where machine code is kept. The first that can be written takes it."""
    if named := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(named)]
    return [Path(__file__).parent / "__pycache__", user_cache_path("swatsuite") / "engines"]
