"""Count how well a default calibration would fill 16 and 64 cores, and check that it gives the same tables there.

    python -m benchmarks.cores DATA [BASIN ...]

It calibrates with that many workers, on however few cores this machine has, and notes the CPU time of each call of the
compiled engine. Those calls are then placed on the cores: a batch after the one before it, and a block's river after
its parts. The Python around the engine mostly runs on one core, so its time is given apart.
"""

import argparse
import heapq
import logging
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import suite
from benchmarks.basins import PERIODS, REVISION, study_of, written
from suite.hydro.lanes import EntryPoint
from suite.hydro.running.embedded import EmbeddedEngine

CORES = (16, 64)


def calibrated(file, workers):
    """Return the tables, the CPU seconds, and for each batch its blocks: the seconds of their parts and of the rest."""
    batches, seconds = [], {}
    call, run, simulate = EntryPoint.__call__, EmbeddedEngine._run, EmbeddedEngine.simulate

    def timed_call(code, address):
        start = time.thread_time()
        call(code, address)
        seconds[address] = time.thread_time() - start

    def noted_run(engine, block, parts, *more):
        results = run(engine, block, parts, *more)
        *of_parts, rest = (seconds.pop(model.ctypes.data) for model in (*parts.models, block.state.model))
        batches[-1].append((of_parts, rest))
        return results

    def new_batch(*arguments):
        batches.append([])
        return simulate(*arguments)

    with (
        patch.object(EntryPoint, "__call__", timed_call),
        patch.multiple(EmbeddedEngine, _run=noted_run, simulate=new_batch),
    ):
        start = time.process_time()
        folder = suite.calibrate_study(file, file.with_name(f"{workers} workers"), workers=workers)
    tables = {table.relative_to(folder): table.read_bytes() for table in folder.rglob("*.csv")}
    return tables, time.process_time() - start, batches


def batch_seconds(blocks, cores):
    """Return how long a batch takes, if the core that is free first takes the next call."""
    free = [0.0] * cores

    def placed(seconds, earliest=0.0):
        heapq.heapreplace(free, end := max(free[0], earliest) + seconds)
        return end

    for parts, rest in blocks:
        if not parts:
            placed(rest)
    for ready, rest in sorted((max(map(placed, parts)), rest) for parts, rest in blocks if parts):
        placed(rest, ready)
    return max(free)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("basins", nargs="*", default=list(PERIODS))
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in options.basins:
        with tempfile.TemporaryDirectory() as scratch:
            study = study_of(options.data.resolve(), name, scratch) | {"scenarios": {"OBS": {"method": "gauges"}}}
            file = written(study | {"swat": study["swat"] | REVISION}, Path(scratch, "study.yaml"))
            expected, *_ = calibrated(file, 1)
            for cores in CORES:
                tables, seconds, batches = calibrated(file, cores)
                whole = [[((), sum(parts) + rest) for parts, rest in blocks] for blocks in batches]
                engine = sum(rest for blocks in whole for _, rest in blocks)
                waits = [sum(batch_seconds(blocks, cores) for blocks in each) for each in (batches, whole)]
                full, undivided = (engine / cores / wait for wait in waits)
                same, python = "are those" if tables == expected else "DIFFER from those", seconds - engine
                print(
                    f"{name}, {cores} cores: {full:.0%} full, and {undivided:.0%} with whole blocks. "
                    f"The engine's {engine:.1f} CPU s take {waits[0]:.2f} s, and Python takes {python:.1f} s. "
                    f"The {len(tables)} tables {same} of one core.",
                    flush=True,
                )


if __name__ == "__main__":
    main()
