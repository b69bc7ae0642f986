"""Store runs as they end, so that a killed command goes on without repeating them."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import xarray as xr

from suite.folders import whole_file
from suite.hydro.core.simulator import result_block

Simulate = Callable[[pd.DataFrame], Iterable[xr.Dataset]]


def resumable(simulate: Simulate, folder: Path) -> Simulate:
    """Replay from a folder the sets that have been asked for before, and store the rest there.

    The caller gives each project, engine, forcing and list of reaches a folder of its own.
    """
    # Listed once, as some searches ask for thousands of batches of one run.
    files: defaultdict[str, set[Path]] = defaultdict(set)
    for file in folder.glob("*.npz"):
        files[file.stem.partition("-")[0]].add(file)

    def replaying(sets: pd.DataFrame) -> Iterator[xr.Dataset]:
        batch = hashlib.sha256(repr(list(sets)).encode() + sets.to_numpy(float).tobytes()).hexdigest()[:16]
        done = np.zeros(len(sets), bool)
        for file in sorted(files[batch]):
            try:
                with np.load(file) as stored:
                    rows, flow, status = stored["rows"], stored["flow"], stored["status"].tolist()
                    days, reaches = pd.DatetimeIndex(stored["days"], name="time"), stored["reaches"].tolist()
            except (OSError, ValueError, EOFError, BadZipFile):  # cut short by a power failure
                continue
            if not done[rows].any():
                done[rows] = True
                yield result_block(sets.index[rows], days, reaches, flow, status)
        for block in () if done.all() else simulate(sets[~done]):
            rows = sets.index.get_indexer(block.indexes["set"])
            _store(block, rows, file := folder / f"{batch}-{rows[0]}.npz")
            files[batch].add(file)
            yield block

    return replaying


def _store(block: xr.Dataset, rows: np.ndarray, file: Path) -> None:
    variables = block.variables  # far quicker than a DataArray of each
    status = variables["status"].values.astype(str)
    if variables["transient"].values.any():
        return  # it deserves another try
    flow, days, reaches = (variables[name].values for name in ("flow", "time", "reach"))
    try:
        with whole_file(file) as stream:
            np.savez(stream, rows=rows, flow=flow, status=status, days=days, reaches=reaches)
    except OSError as error:
        message = "Finished runs cannot be stored in %s (%s), so a restart would repeat them."
        logging.getLogger(__name__).warning(message, file.parent, error.strerror)
