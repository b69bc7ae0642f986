"""A kernel as a `Simulator`: it cuts the sets into blocks of lanes and runs them on all cores."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cached_property, partial
from subprocess import CalledProcessError
from typing import Any

import joblib
import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from suite.hydro.core.forcing import check_forcing
from suite.hydro.core.kernel import Parts, ReadyBlock
from suite.hydro.core.project import Project, check_reaches
from suite.hydro.core.simulator import NO_FLOW, OK, EngineFacts, as_finished, check_terms, result_block, with_subbasins
from suite.hydro.equations.subbasin_balance import start_recording
from suite.hydro.lanes import lane_count
from suite.hydro.parameters import checked_sets
from suite.notices import PASSING
from suite.progress import Progress

COMPILING = "Compiling the engine, only this once"
NOT_FINITE = "the flow is not a finite number"
_DEFAULT_MEMORY_BYTES = 4 * 2**30
_WIDE_MEMORY_BYTES = 2**29
_DIVIDED_MEMORY_BYTES = 2**30
_PARTS_A_WORKER = 4
_LEAST_HRU_DAYS_A_PART = 5_000
"""About a millisecond. A smaller part costs more to set up than it saves."""
_SETS_A_RESULT, _HRU_DAYS_A_RESULT = 256, 10**7
"""Finished blocks wait for others until they hold this many sets, or the work of about a fifth of a second."""


class _StopFlags:
    """The flags of the blocks that one call of `simulate` has under way."""

    def __init__(self) -> None:
        self._flags: dict[int, NDArray[Any]] = {}
        self._stopped = False

    @contextmanager
    def stoppable(self, flag: NDArray[Any]) -> Iterator[None]:
        self._flags[id(flag)] = flag
        if self._stopped:
            flag[...] = True
        yield
        del self._flags[id(flag)]

    def stop(self) -> None:
        self._stopped = True
        for flag in list(self._flags.values()):
            flag[...] = True


class EmbeddedEngine:
    """Runs a project in this process. By default it uses every core, or as many as keep the blocks within 4 GB."""

    def __init__(self, project: Project, workers: int | None = None) -> None:
        self.project, self.kernel = project, project.kernel()
        self.workers = workers or max(1, min(joblib.cpu_count(), _DEFAULT_MEMORY_BYTES // self.kernel.block_bytes))
        self.facts = EngineFacts(project.model.name, "embedded", project.engine_revision or project.revision)
        self._hru_days = len(project.hrus) * len(project.days)
        self._last_weather: tuple[pd.DataFrame | None, Any] | None = None

    def prepare(self, progress: Progress) -> None:
        """Load the machine code, and report it as a task if it has to be compiled first."""
        compiling = False

        def report() -> None:
            nonlocal compiling
            compiling = True
            progress(COMPILING, 0, 1)

        self.kernel.code.load(report)
        if compiling:
            progress(COMPILING, 1, 1)

    def trial(self, forcing: pd.DataFrame | None, reaches: Sequence[int] | None) -> None:
        """The kernel takes the rain from memory, so there is nothing to prove."""

    def close(self) -> None:
        """Nothing is written."""

    def simulate(
        self,
        forcing: pd.DataFrame | None = None,
        parameter_sets: pd.DataFrame | None = None,
        reaches: Sequence[int] | None = None,
        balance: bool = False,
        by_subbasin: Sequence[str] = (),
    ) -> Iterator[xr.Dataset]:
        """See `Simulator.simulate`. Inputs are checked at once; the runs start when a block is asked for."""
        sets, wanted = checked_sets(parameter_sets), check_reaches(self.project, reaches)
        forcing = None if forcing is None else check_forcing(forcing, self.project)
        kept, set_up = check_terms(by_subbasin), self.kernel.set_up(sets.columns)
        return self._run_all(
            partial(set_up, self._weather(forcing), wanted, balance or bool(kept)), sets, wanted, balance, kept
        )

    def _weather(self, forcing: pd.DataFrame | None) -> Any:
        """A calibration comes back with the same forcing, so the last one's weather is kept."""
        last = self._last_weather
        if last is None or not (last[0] is None if forcing is None else forcing.equals(last[0])):
            last = self._last_weather = None  # free it first
            last = self._last_weather = forcing, self.kernel.prepare_weather(forcing)
        return last[1]

    def _blocks(self, sets: pd.DataFrame, wide: int = 0) -> Iterator[pd.DataFrame]:
        """Cut the sets into ``wide`` blocks as long as every worker gets one, and the rest into ordinary blocks."""
        for rows in self.kernel.groups(sets):
            # The last of several wide blocks may lack a few sets, as it is still quicker than two ordinary ones.
            spare = self.kernel.lanes - 1 if len(rows) > wide else 0
            in_wide = (len(rows) + spare) // (wide * self.workers) * wide * self.workers if wide else 0
            start = 0
            while start < len(rows):
                size = wide if start < in_wide else self.kernel.lanes
                yield sets.iloc[rows[start : start + size]]
                start += size

    def _tasks(self, sets: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, int, int]]:
        """Yield each block, with the most parts and extra bytes into which to divide it.

        The last ordinary blocks are divided if they are too few for the workers. Parts differ in size, so there are
        several for each worker.
        """
        lanes, wide = self.kernel.lanes, self.kernel.wide_lanes
        if wide == lanes or self.workers * self.kernel.block_bytes * wide // lanes > _WIDE_MEMORY_BYTES:
            wide = 0
        blocks = list(self._blocks(sets, wide))
        # Code is loaded in the caller's thread, where Ctrl-C can stop a compilation.
        if any(len(block) > lanes for block in blocks) and not self._has_wide_code:
            blocks = list(self._blocks(sets))
        if any(len(block) <= lanes for block in blocks):
            self.kernel.code.load(lambda: None)
        ordinary = [number for number, block in enumerate(blocks) if len(block) <= lanes]
        last = ordinary[len(ordinary) - len(ordinary) % self.workers :]
        for number, block in enumerate(blocks):
            if number in last:
                parts = min(_PARTS_A_WORKER * self.workers // len(last), self._hru_days // _LEAST_HRU_DAYS_A_PART)
                yield block, parts, _DIVIDED_MEMORY_BYTES // len(last)
            else:
                yield block, 1, 0

    def _run(
        self, block: ReadyBlock, parts: Parts, kept: Sequence[str], flags: _StopFlags, pool: Executor
    ) -> tuple[NDArray[Any], ...]:
        """Return each lane's status, and by lane and day its flow, its balance, and any kept terms by subbasin."""
        state, project, record = block.state, self.project, None
        if kept:
            record = start_recording(
                state.hrus["recording"], block.hrus(), project.subbasins.index, len(project.days), kept
            )

        def run(model: NDArray[Any]) -> None:
            with flags.stoppable(model["stop"]):
                self.kernel.code(model.ctypes.data)

        under_way = [pool.submit(run, model) for model in parts.models]
        wait(under_way)  # for all, even if one fails, as they use this block's memory
        for future in under_way:
            future.result()
        run(state.model)
        status = np.where(state.stayed_finite(), OK, NOT_FINITE).astype(object)
        for lanes, reason in block.faults():
            status[lanes] = reason
        terms = state.balance.view("f4").reshape(-1, len(self.kernel.balance_terms), len(status))
        results = status, state.flow.T, terms.transpose(2, 0, 1)
        return (*results, record.sums) if record else results

    def _run_all(
        self,
        set_up: Callable[[pd.DataFrame], ReadyBlock | str],
        sets: pd.DataFrame,
        reaches: list[int],
        balance: bool,
        kept: Sequence[str],
    ) -> Iterator[xr.Dataset]:
        flags, days, names, lanes = _StopFlags(), self.project.days, self.kernel.balance_terms, self.kernel.lanes
        shapes: dict[str, tuple[int, ...]] = {"flow": (len(days), len(reaches))}
        if balance:
            shapes["terms"] = len(days), len(names)
        if kept:
            shapes["sums"] = len(days), len(self.project.subbasins), len(kept)

        def run(block: pd.DataFrame, most_parts: int, most_bytes: int) -> dict[str, NDArray[Any]]:
            """Return each set's label, its status, and what `shapes` names."""
            count = len(block)
            width = self.kernel.wide_lanes if count > lanes else lanes
            lane_count.set(width)
            # The last set is repeated in the lanes that are left over.
            ready = set_up(block if count == width else block.iloc[np.minimum(np.arange(width), count - 1)])
            if isinstance(ready, str):
                status, values = np.full(count, ready, object), {}
            else:
                parts = ready.divide(most_parts, most_bytes) if most_parts > 1 else Parts()
                status, *by_lane = (each[:count] for each in self._run(ready, parts, kept, flags, for_parts))
                values = dict(zip(("flow", "terms", "sums"), by_lane, strict=False))
                status[(status == OK) & ~values["flow"].any(axis=(1, 2))] = NO_FLOW
            results = {name: _of_successes(values.get(name), status == OK, *shape) for name, shape in shapes.items()}
            return results | {"set": block.index.to_numpy(), "status": status}

        def labelled(blocks: list[dict[str, NDArray[Any]]]) -> xr.Dataset:
            joined = {name: np.concatenate([each[name] for each in blocks]) for name in blocks[0]}
            index, terms = pd.Index(joined["set"]), joined.get("terms")
            result = result_block(index, days, reaches, joined["flow"], joined["status"], balance=terms, terms=names)
            return with_subbasins(result, joined["sums"], self.project.subbasins.index, kept) if kept else result

        # To label, store and score a result takes as long as a small basin's runs, so its blocks are joined.
        enough, finished = min(_HRU_DAYS_A_RESULT // self._hru_days, _SETS_A_RESULT), []
        with ThreadPoolExecutor(self.workers) as for_parts, ThreadPoolExecutor(self.workers) as pool:
            try:
                # One block more than there are workers keeps them busy, without piling up results.
                submissions = (pool.submit(run, *task) for task in self._tasks(sets))
                for _, results in as_finished(submissions, self.workers + 1, {}):
                    finished.append(results)
                    if sum(len(each["set"]) for each in finished) >= enough:
                        yield labelled(finished)
                        finished.clear()
                if finished:
                    yield labelled(finished)
            finally:
                flags.stop()

    @cached_property
    def _has_wide_code(self) -> bool:
        """Load the code for wide blocks. A second Python compiles it, which the system may stop or not allow."""
        before = lane_count.set(self.kernel.wide_lanes)
        try:
            self.kernel.code.load(_tell_of_wide_code)
        except (OSError, CalledProcessError) as error:
            cause = f"exit status {error.returncode}" if isinstance(error, CalledProcessError) else error
            message = "The engine for large batches could not be compiled (%s), so runs take about a fifth longer."
            logging.getLogger(__name__).warning(message, cause)
            return False
        finally:
            lane_count.reset(before)
        return True


def _tell_of_wide_code() -> None:
    logging.getLogger(__name__).warning("Compiling the engine for large batches, only this once.", extra=PASSING)


def _of_successes(by_lane: Any, succeeded: NDArray[np.bool_], *shape: int) -> NDArray[np.float32]:
    """Copy the lanes, with NaN in those that failed."""
    if not succeeded.any():
        return np.full((len(succeeded), *shape), np.nan, np.float32)
    values = np.array(by_lane, np.float32, order="C")
    values[~succeeded] = np.nan
    return values
