"""Run one scenario: cross-validate its method, then make its field and its forcing."""

import os
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
import xarray as xr
from threadpoolctl import threadpool_limits

from suite.errors import InputError
from suite.precip.corrector import Corrector, NothingToLearnError, Predictors, corrector_class
from suite.precip.gauges import Gauges, station_folds
from suite.precip.grid import DAYS_PER_BLOCK, Cube, Period, days_of
from suite.precip.inputs import Inputs
from suite.precip.quality import Finding, announce, finding_on_days, findings_table
from suite.precip.settings import CrossValidation, LearnedSettings, MethodSettings
from suite.precip.storage import labelled_field
from suite.progress import Progress, silent

CELL_DAYS_PER_BLOCK = 100_000
NO_GAUGES = Gauges(pd.DataFrame(index=pd.DatetimeIndex([], name="time")), pd.DataFrame(columns=["lat", "lon"]))

Result = TypeVar("Result")


@dataclass(frozen=True)
class Correction:
    """One scenario's results. The package's docstring describes each."""

    held_out: pd.DataFrame | None
    field: xr.DataArray
    forcing: pd.DataFrame | None
    model: Corrector
    findings: pd.DataFrame


def correct(
    inputs: Inputs,
    method: MethodSettings,
    *,
    name: str,
    cross_validation: CrossValidation | None = None,
    training: Period | None = None,
    seed: int = 1,
    workers: int | None = None,
    progress: Progress = silent,
) -> Correction:
    """Fit one model without each fold, for the scores, and one on all stations, for the field and the forcing.

    No model sees a reading outside ``training``. Each has its own seed, made of ``seed``, ``name`` and its fold.
    """
    corrector = corrector_class(method.method)
    gauges = _gauges(inputs, method.needs_gauges, method)
    predictors, findings = inputs.predictors(method, progress)
    findings += _check_cover(corrector, method, inputs, predictors)
    days = _days(corrector, inputs, predictors, name)
    folds = np.zeros(0, int)
    if inputs.sources.gauges:
        path = inputs.sources.gauges.stations
        folds = station_folds(gauges.stations, cross_validation or CrossValidation(), path)

    def fit(fold: int) -> Corrector:
        entropy = np.random.SeedSequence([seed % 2**64, zlib.crc32(name.encode()), fold + 1])
        known = gauges.only(folds != fold).during(training)
        return corrector.fit(method, known, predictors, int(entropy.generate_state(1)[0]))

    def hold_out(fold: int) -> pd.DataFrame | None:
        others, held = gauges.only(folds != fold), gauges.only(folds == fold)
        if method.needs_gauges and others.stations.empty:
            return None
        try:
            model = fit(fold)
        except NothingToLearnError:
            return None
        blocks = [model.predict(others, predictors, block, held.points) for block in _blocks(days, DAYS_PER_BLOCK)]
        return pd.DataFrame(np.concatenate(blocks), days, held.stations.index, dtype=np.float32)

    tasks: list[Callable] = [partial(fit, -1), *(partial(hold_out, fold) for fold in np.unique(folds))]
    try:
        model, *parts = _run(tasks, workers, f"Fitting {name}", progress)
    except NothingToLearnError as error:
        raise InputError(error.problem, None, f"scenario '{name}'", error.remedy) from error

    findings += announce(Finding(name, "model", *remark) for remark in model.remarks)
    held_out = None
    if inputs.gauges:
        held_out = pd.concat([pd.DataFrame(index=days), *parts], axis=1)
        unscored = gauges.stations.index.difference(held_out.columns, sort=False)
        finding = "the other folds have too little data"
        findings += announce(Finding(name, f"station {each}", finding, "not scored") for each in unscored)
        held_out = held_out.reindex(columns=gauges.stations.index)

    field = _predict_field(model, gauges, predictors, inputs, days, workers, f"Mapping {name}", progress)
    forcing = None
    if inputs.subbasins:
        forcing, gaps = inputs.subbasins.average(field, name)
        findings += announce(gaps)
    if corrector.reads_gauges and isinstance(method, LearnedSettings):
        findings += announce(_days_without_gauges(gauges, days, name))
    labelled = labelled_field(field.regridded(inputs.grid), method.method)
    return Correction(held_out, labelled, forcing, model, findings_table(findings))


def apply_model(
    model: Corrector, inputs: Inputs, *, workers: int | None = None, progress: Progress = silent
) -> xr.DataArray:
    """Return a fitted model's field. ``inputs`` needs the products, predictors and resolution that it was fitted on."""
    method = model.settings
    if method.predictor_names:
        method = method.model_copy(update={"predictors": tuple(model.predictor_names)})
    gauges = _gauges(inputs, model.reads_gauges, method)
    predictors, _ = inputs.predictors(method, progress)
    if predictors.rain and (predictors.names, inputs.grid.cell_width) != (model.predictor_names, model.resolution):
        needs = ", ".join([f"a resolution of {model.resolution:g}°", *model.predictor_names])
        raise InputError(f"The model was fitted with {needs}.", remedy="Give the same, or fit a new model.")
    days = _days(type(model), inputs, predictors, method.method)
    field = _predict_field(model, gauges, predictors, inputs, days, workers, "Mapping", progress)
    return labelled_field(field.regridded(inputs.grid), method.method)


def _gauges(inputs: Inputs, needed: bool, method: MethodSettings) -> Gauges:
    if needed and not inputs.gauges:
        remedy = "Name a table of readings and a table of stations under 'gauges'."
        raise InputError(f"Method '{method.method}' needs rain gauges.", remedy=remedy)
    return inputs.gauges or NO_GAUGES


def _check_cover(
    corrector: type[Corrector], method: MethodSettings, inputs: Inputs, predictors: Predictors
) -> list[Finding]:
    """A method that reads the gauges has an estimate everywhere. The others need their products over the subbasins."""
    if corrector.reads_gauges:
        return []
    products = zip(method.product_names, predictors.products, strict=True)
    return [finding for name, product in products for finding in inputs.check_cover(name, product)]


def _days(corrector: type[Corrector], inputs: Inputs, predictors: Predictors, name: str) -> pd.DatetimeIndex:
    """Return the days that all the daily grids span, and for a method that reads gauges also those that they span."""
    cubes = [*predictors.products, *([predictors.evaporation] if predictors.evaporation else [])]
    spans = [(max(cube.days[0] for cube in cubes), min(cube.days[-1] for cube in cubes))] if cubes else []
    if corrector.reads_gauges and inputs.gauges:
        spans.append((inputs.gauges.days[0], inputs.gauges.days[-1]))
    first, last = min(span[0] for span in spans), max(span[1] for span in spans)
    if inputs.period:
        first, last = max(first, inputs.period[0]), min(last, inputs.period[1])
    if first > last:
        problem = "Its products and predictors have no day in common within the study's period."
        raise InputError(problem, None, f"scenario '{name}'", "Check the files and the periods.")
    days = days_of((first, last))
    inputs.grid.check_size(len(days))
    return days


def _days_without_gauges(gauges: Gauges, days: pd.DatetimeIndex, name: str) -> list[Finding]:
    unread = days[np.isnan(gauges.on_days(days)).all(axis=1)]
    finding, action = "a day without readings", "the products stand in where they can"
    return [finding_on_days(name, "all stations", finding, action, unread)] if len(unread) else []


def _predict_field(
    model: Corrector,
    gauges: Gauges,
    predictors: Predictors,
    inputs: Inputs,
    days: pd.DatetimeIndex,
    workers: int | None,
    label: str,
    progress: Progress,
) -> Cube:
    grid = model.field_grid(predictors, inputs.grid)
    field, centres = Cube(grid, days, np.empty((len(days), *grid.shape), np.float32)), grid.centres

    def fill(block: pd.DatetimeIndex) -> None:
        field.values[days.get_indexer(block)] = model.predict(gauges, predictors, block, centres).reshape(
            -1, *grid.shape
        )

    length = int(np.clip(CELL_DAYS_PER_BLOCK // len(centres), 8, DAYS_PER_BLOCK))
    _run([partial(fill, block) for block in _blocks(days, length)], workers, label, progress)
    return field


def _blocks(days: pd.DatetimeIndex, length: int) -> list[pd.DatetimeIndex]:
    return [days[start : start + length] for start in range(0, len(days), length)]


def _run(tasks: Sequence[Callable[[], Result]], workers: int | None, label: str, progress: Progress) -> list[Result]:
    """Run each task on one thread, so that its arithmetic is the same however many run at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    progress(label, 0, len(tasks))
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(workers or cores) as pool:
        futures = [pool.submit(task) for task in tasks]
        try:
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                progress(label, done, len(tasks))
        finally:
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in futures]
