"""The precipitation steps: one for each scenario, and one that scores them together."""

import logging
from pathlib import Path

import pandas as pd
import xarray as xr

from suite import hydro, precip
from suite.precip.quality import Finding, finding_on_days, findings_table
from suite.runs.labels import GAUGE_BASELINE, RAW_BASELINE, REPRODUCED, SWAT_PROJECT
from suite.runs.layout import GEOMETRY, HELD_OUT, field_file, model_folder, part_file, table_file
from suite.scores import PRECIPITATION_SCORES
from suite.study.folder import Facts
from suite.study.inputs.discharge import gauge_findings
from suite.study.plan import Engines, StudyInputs, Timeline
from suite.study.settings.study import FileSettings
from suite.study.steps.rain_scores import alignment_table, scores_with_intervals
from suite.tables import read_written, write_table

log = logging.getLogger(__name__)


def make_scenario(engines: Engines, name: str, to: Path) -> Facts:
    """Write one scenario's rain by subbasin, and for a gridded one its field, model and held-out predictions."""
    coverage = engines.timeline.coverage_of(name)
    if engines.study.is_gridded(name):
        result = _corrected(engines, name)
        rain, findings = result.forcing, result.findings
        field_file(to, name).parent.mkdir()
        precip.write_field(result.field, field_file(to, name))
        precip.save_model(result.model, model_folder(to, name), engines.inputs.precipitation.grid.bounds)
        predictors, _ = engines.inputs.precipitation.predictors(engines.study.scenarios[name])
        precip.save_terrain(predictors.terrain, predictors.grid, model_folder(to, name))
        for kind, table in (("held_out", result.held_out), ("unseen_days", result.unseen_days)):
            if table is not None:
                write_table(table, part_file(to, name, kind))
    else:
        rain, findings = _ready_rain(engines.timeline, name)
    if rain is not None:
        write_table(rain, part_file(to, name, "rain"))
    write_table(findings, part_file(to, name, "quality"))
    return {"days": [f"{day:%Y-%m-%d}" for day in coverage.days], "notices": coverage.notices}


def scenario_rain(engines: Engines, name: str) -> pd.DataFrame:
    """Return a scenario's mm by day and subbasin, and write nothing. The study must have a SWAT project."""
    return (
        _corrected(engines, name).forcing if engines.study.is_gridded(name) else _ready_rain(engines.timeline, name)[0]
    )


def _corrected(engines: Engines, name: str) -> precip.Correction:
    inputs = engines.inputs
    return precip.correct(
        inputs.precipitation,
        engines.study.scenarios[name],
        name=name,
        cross_validation=inputs.cross_validation,
        training=inputs.training_period,
        unseen_days=not engines.study.named_periods,
        seed=engines.study.seed,
        workers=engines.workers,
        executor=engines.cluster.executor if engines.cluster else None,
        progress=inputs.progress,
    )


def score_scenarios(inputs: StudyInputs, folder: Path, to: Path) -> None:
    """Write the held-out predictions and their scores, the geometry, and all that was found in the data."""
    study = inputs.study
    scores = pd.DataFrame(columns=["scenario", "period", "n", *PRECIPITATION_SCORES])
    if inputs.precipitation.gauges and (names := [name for name in study.scenarios if study.is_gridded(name)]):
        held_out = _gather(inputs, inputs.precipitation.gauges, folder, names)
        packed = {name: {"zlib": True} for name in held_out.data_vars}
        held_out.to_netcdf(to / HELD_OUT, engine="h5netcdf", encoding=packed)
        scores, differences = scores_with_intervals(held_out, study.named_periods, study.seed)
        write_table(differences, table_file(to, "precipitation_differences"))
        write_table(alignment_table(inputs, held_out), table_file(to, "alignment"))
        for kind, table in precip.skill_tables(held_out, study.named_periods).items():
            write_table(table, table_file(to, f"precipitation_{kind}"))
    write_table(scores, table_file(to, "precipitation"))
    inputs.precipitation.write_geometry(to / GEOMETRY)

    of_discharge = findings_table(row for gauge in inputs.gauges for row in gauge_findings(gauge, study.named_periods))
    kinds = ("quality", "forcing_quality")
    findings = [read_written(part_file(folder, name, kind)) for name in study.scenarios for kind in kinds]
    findings += [of_discharge, findings_table(_project_findings(inputs))]
    quality = pd.concat([table.astype(of_discharge.dtypes) for table in findings]).drop_duplicates()
    write_table(quality, table_file(to, "quality"))


def _project_findings(inputs: StudyInputs) -> list[Finding]:
    if not inputs.study.swat:
        return []
    hydro.tell_remarks(project := inputs.shipped_project)
    return [Finding(SWAT_PROJECT, each.file, each.finding, each.action or REPRODUCED) for each in project.remarks()]


def _gather(inputs: StudyInputs, gauges: precip.Gauges, folder: Path, names: list[str]) -> xr.Dataset:
    """Join the scenarios' held-out predictions, and those of the baselines that the study does not list."""
    methods: dict[str, precip.MethodSettings] = {name: inputs.study.scenarios[name] for name in names}
    predictions = {name: read_written(part_file(folder, name, "held_out")) for name in names}
    for name, method in _missing_baselines(methods).items():
        table = precip.hold_out(inputs.precipitation, method, inputs.cross_validation)
        if table.notna().any(axis=None):
            methods[name], predictions[name] = method, table
    files = {name: part_file(folder, name, "unseen_days") for name in names}
    if unseen := {name: read_written(file) for name, file in files.items() if file.exists()}:
        # These two learn nothing of the days, so their predictions stand as they are.
        unseen |= {name: predictions[name] for name, method in methods.items() if method.method in ("gauges", "raw")}
    return precip.gather_held_out(gauges, predictions, unseen)


def _missing_baselines(methods: dict[str, precip.MethodSettings]) -> dict[str, precip.MethodSettings]:
    """A model's score means little without those of the gauges alone and of its products as they come."""
    listed = {(method.method, method.product_names) for method in methods.values()}
    baselines: dict[str, precip.MethodSettings] = {}
    for method in methods.values():
        if method.method not in ("gauges", "raw"):
            baselines[GAUGE_BASELINE] = precip.GaugesSettings()
            baselines |= {
                RAW_BASELINE.format(name): precip.RawSettings(products=(name,)) for name in method.product_names
            }
    return {
        name: method
        for name, method in baselines.items()
        if (method.method, method.product_names) not in listed and name not in methods
    }


def _ready_rain(timeline: Timeline, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the rain of a file or of the project, and what was found in it."""
    method = timeline.study.scenarios[name]
    if isinstance(method, FileSettings):
        return timeline.inputs.read_file_scenario(method), findings_table([])
    rain, generated = hydro.own_rain(timeline.project)
    if method.fill_from:
        return rain.mask(generated), findings_table([])
    findings: list[Finding] = [
        finding_on_days(name, f"subbasin {number}", "no measured rain", "SWAT generates it", days.index[days])
        for number, days in generated.items()
        if days.any()
    ]
    if findings:
        log.warning(
            "Scenario '%s' is the project's own rain. SWAT generates it on %d of %d days, in %d of %d subbasins.",
            *(name, generated.any(axis=1).sum(), len(generated), len(findings), generated.shape[1]),
        )
    return rain, findings_table(findings)
