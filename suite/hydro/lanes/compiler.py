"""Compile a function, keep its machine code on disk, and call it.

Only compiling needs numba, which is slow to import. A run that finds its code on disk does without.
"""

import ctypes
import hashlib
import os
import subprocess
import sys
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
from suite.hydro.lanes.vectors import LANES, lane_count

_COMPILE_APART = """
import importlib, pathlib, sys
module, name, lanes, extended, file, *sys.path = sys.argv[1:]
from suite.hydro.lanes.vectors import lane_count
lane_count.set(int(lanes))
from suite.hydro.lanes.lowering.program import machine_code
pathlib.Path(file).write_bytes(machine_code(getattr(importlib.import_module(module), name), extended == "True"))
"""


class EntryPoint:
    """A `rare_process` of one struct. Python calls it with that struct's address, and it runs without the GIL.

    ``key`` must change with the source of all that it calls. Each `lane_count` has its own machine code.
    Only an ``extended`` one runs the `optional_process` functions.
    """

    def __init__(self, function: Callable[[Any], None], key: str, extended: bool = False) -> None:
        self._function, self._key, self._extended = function, key, extended
        self._lock = threading.Lock()
        self._loaded: dict[int, tuple[llvm.ExecutionEngine, Callable[[int], int]]] = {}

    def __call__(self, address: int) -> None:
        if self.load()(address):
            raise RuntimeError(f"The compiled {self._function.__name__} raised an exception.")

    def load(self, on_compiling: Callable[[], object] = lambda: None) -> Callable[[int], int]:
        """Load the machine code. If it is not on the disk, call ``on_compiling`` and compile it."""
        with self._lock:
            if lane_count.get() not in self._loaded:
                code = self._machine_code(on_compiling)
                # With llvmlite's own memory manager, code and constants lie as close as the small model needs.
                engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine(), use_lmm=True)
                engine.add_object_file(llvm.ObjectFileRef.from_data(code))
                engine.finalize_object()
                run = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p)(engine.get_function_address(ENTRY_NAME))
                self._loaded[lane_count.get()] = engine, run
            return self._loaded[lane_count.get()][1]

    def _compile(self) -> bytes:
        if lane_count.get() == LANES:
            from suite.hydro.lanes.lowering.program import machine_code

            return machine_code(self._function, self._extended)
        # A process can compile for one width only.
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "code")
            arguments = [self._function.__module__, self._function.__name__, lane_count.get(), self._extended, file]
            # Without -P, files in the user's current folder would be imported in place of Python's own.
            command = [sys.executable, "-P", "-c", _COMPILE_APART, *map(str, [*arguments, *sys.path])]
            subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
            return file.read_bytes()

    def _machine_code(self, on_compiling: Callable[[], object]) -> bytes:
        identity = self._key, self._function.__module__, llvm.get_process_triple(), processor(), llvmlite.__version__
        digest = hashlib.sha256(repr((identity, self._extended)).encode()).hexdigest()
        name = f"{self._function.__name__}-{lane_count.get()}-{digest[:24]}.code"
        for folder in _cache_folders():
            with suppress(OSError):
                stored = (folder / name).read_bytes()
                if stored[:32] == hashlib.sha256(stored[32:]).digest():  # a damaged file would crash Python
                    return stored[32:]
        on_compiling()
        code = self._compile()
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
