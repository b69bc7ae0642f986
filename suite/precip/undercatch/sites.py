"""Train on each site and on all, score every pair of model and site, and write the results folder."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from suite.errors import InputError
from suite.folders import new_folder
from suite.notices import recorded_notices
from suite.precip.undercatch.functions import PUBLISHED, adjust
from suite.precip.undercatch.model import UndercatchModel, fit_model, training_steps
from suite.precip.undercatch.records import load_record, logger, spelled
from suite.precip.undercatch.refit import LEAST_EVENT_MM
from suite.precip.undercatch.series import remark_on_step
from suite.precip.undercatch.settings import FitSettings
from suite.progress import Progress
from suite.scores import precipitation_scores
from suite.tables import write_table

ALL = "all"
LEAST_EVENTS = 50
SCORES = ("n", "rmse", "mae", "rb", "cc")


@dataclass(frozen=True)
class Site:
    """A site's pairs, split in time. Both parts hold only the steps on which a gauge caught something."""

    training: pd.DataFrame
    validation: pd.DataFrame
    step: pd.Timedelta


def write_results(paths: Sequence[Path], out: Path, settings: FitSettings, progress: Progress) -> None:
    """Fit and score one site or several. docs/reference/undercatch.md lists the folder's files."""
    with new_folder(out) as folder, recorded_notices() as notices:
        sites = {name: _read_site(path, settings) for name, path in _named(paths).items()}
        steps = {site.step for site in sites.values()}
        if len(steps) > 1:
            problem = f"The sites have different steps: {', '.join(map(spelled, sorted(steps)))}."
            raise InputError(problem, remedy="Sum them to one with --step.")
        [step] = steps
        if settings.shield:
            remark_on_step(step)
        trainings = {name: site.training for name, site in sites.items()}
        if len(sites) > 1:
            trainings[ALL] = pd.concat(trainings.values())
        *_, main = trainings

        scores, series, models = [], [], {}
        for source, training in trainings.items():
            model, tables = fit_model(training, settings, step, _labelled(progress, source))
            place = folder / "model" if source == main else folder / "sites" / source
            model.save(place)
            for name, table in tables.items():
                write_table(table, place / f"{name}.csv")
            models[source] = model
            for name, site in sites.items():
                corrected = _corrections(model, site.validation, settings)
                scores += [{"trained_on": source, "site": name} | row for row in _scores(corrected)]
                if source == name:
                    series.append(corrected)
        write_table(pd.DataFrame(scores), folder / "scores.csv")
        write_table(pd.concat(series, keys=list(sites), names=["site"]), folder / "validation.csv", index=True)
        explained = {name: _contributions(models[main], site.validation) for name, site in sites.items()}
        write_table(pd.concat(explained, names=["site"]), folder / "shap.csv", index=True)
        summary = {
            "format": 1,
            "step": spelled(step),
            "model": main,
            "sites": {name: _facts(site, models[name]) for name, site in sites.items()},
            "notices": notices,
        }
        (folder / "results.json").write_text(json.dumps(summary, indent=2, ensure_ascii=False), "utf-8")


def _named(paths: Sequence[Path]) -> dict[str, Path]:
    names = [path.resolve().name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem for path in paths]
    if len(paths) > 1 and len({ALL, *map(str.casefold, names)}) <= len(paths):
        remedy = f"A site is named after its file or folder. Give each its own name, other than '{ALL}'."
        raise InputError(f"The sites' names are not distinct: {', '.join(names)}.", remedy=remedy)
    return dict(zip(names, paths, strict=True))


def _read_site(path: Path, settings: FitSettings) -> Site:
    record = load_record(path, settings, settings.features, settings.satellites)
    gauges = record.values[["measured", "reference"]]
    paired = gauges.where(gauges.notna().all(axis=1), axis=0)  # so that both sums hold the same intervals
    record = replace(record, values=record.values.assign(**paired)).summed(settings.step, settings.day_starts)
    pairs = record.values.dropna(subset=list(gauges))
    early = pairs.index.searchsorted(pd.Timestamp(settings.split)) if settings.split else len(pairs) // 2
    training, validation = training_steps(pairs[:early]), pairs[early:].query("measured > 0 or reference > 0")
    events = ((training["measured"] > 0) & (training["reference"] >= LEAST_EVENT_MM)).sum()
    if events < LEAST_EVENTS or not (validation["reference"] > 0).any():
        problem = (
            f"The training part has {events} steps with weather and {LEAST_EVENT_MM} mm or more, and the validation"
            f" part {(validation['reference'] > 0).sum()} wet steps. They need {LEAST_EVENTS} and 1."
        )
        raise InputError(problem, path, None, "Give a longer record, or another --step or --split.")
    if gauges.dropna().sum().pipe(lambda total: total["measured"] > 1.05 * total["reference"]):
        logger.warning(f"{path.name}: the gauge caught more than its reference. Are the two columns swapped?")
    wet = pairs[pairs["measured"] > 0]
    if count := wet[["wind", "temperature"]].isna().any(axis=1).sum():
        logger.warning(
            f"{path.name}: {count:,} of {len(wet):,} wet steps lack wind or temperature. They are not trained on,"
            " and are scored uncorrected."
        )
    return Site(training, validation, record.step)


def _labelled(progress: Progress, site: str) -> Progress:
    return lambda label, done, total: progress(f"{label}, {site}", done, total)


def _corrections(model: UndercatchModel, steps: pd.DataFrame, settings: FitSettings) -> pd.DataFrame:
    table = pd.DataFrame({"reference": steps["reference"], "uncorrected": steps["measured"]})
    if settings.shield:
        function = PUBLISHED[settings.shield, settings.form]
        table["published"] = adjust(function, steps["measured"], steps["wind"], steps["temperature"])[0]
    return table.assign(refit=model.correct(steps, "refit")[0], xgboost=model.correct(steps, "xgboost")[0]).round(6)


def _scores(corrected: pd.DataFrame) -> list[dict[str, object]]:
    results = {method: precipitation_scores(corrected[method], corrected["reference"]) for method in corrected}
    del results["reference"]
    return [{"method": method} | {name: scores[name] for name in SCORES} for method, scores in results.items()]


def _contributions(model: UndercatchModel, steps: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each corrected step and feature, with the feature's value and its SHAP value."""
    taken, features = steps[model.takes(steps)], list(model.trees.features)
    shap = model.trees.contributions(taken)[features] if len(taken) else taken[features]
    table = pd.DataFrame({"value": taken[features].stack(), "contribution_mm": shap.stack()})
    return table.rename_axis(["time", "feature"]).round(6)


def _facts(site: Site, model: UndercatchModel) -> dict[str, object]:
    reference = site.validation["reference"]
    return {
        "training": [f"{time:%Y-%m-%d}" for time in site.training.index[[0, -1]]],
        "validation": [f"{time:%Y-%m-%d}" for time in site.validation.index[[0, -1]]],
        "unseen_share": reference[site.validation["measured"] == 0].sum() / reference.sum(),
        "preferred": model.description.preferred,
    }
