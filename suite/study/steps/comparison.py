"""The comparison step: score every scenario's flow on the same days, and rank them again under each check."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import xarray as xr

from suite.runs.labels import (
    AS_DATED,
    CALIBRATED,
    EACH_ITS_OWN,
    FROZEN,
    OWN,
    PARAMETERS,
    SEED,
    UNCALIBRATED,
    WHOLE_SEASONS,
)
from suite.runs.layout import check_set_file, flow_file, forcing_file, part_file, table_file
from suite.scores import FLOW_SCORES, LEAST_SHARE_OF_MONTH, flow_score_table, moriasi_rating
from suite.study.folder import Facts, RunFolder
from suite.study.plan import (
    Engines,
    Timeline,
    calibration_scenarios,
    reference_scenario,
    repeats,
    seed_repeats,
)
from suite.study.settings.calibration import Checks
from suite.study.statistics import floods
from suite.study.statistics.depths import basin_mean, yearly_balance
from suite.study.statistics.intervals import Bootstrap
from suite.study.statistics.prediction import interval_scores, prediction_interval
from suite.study.steps.calibration import calibrated_values, error_models, read_set
from suite.study.steps.flows import flows_of_checks, frozen_variables
from suite.study.steps.forcings import moved
from suite.tables import read_written, write_table

Intervals = Mapping[tuple[str, int], pd.DataFrame]
"""The daily prediction interval of each scenario at each reach."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Case:
    """One gauge in one period. Each of its tables has a column for each scenario, on the observed days or months."""

    period: str
    reach: int
    step: str
    observed: pd.Series
    simulated: dict[str, pd.DataFrame]
    """Flow [m³/s] under each parameter set."""

    def labelled(self, table: pd.DataFrame, *first: str) -> pd.DataFrame:
        """Put the period and the reach after a table's first columns."""
        table = table.assign(period=self.period, reach=self.reach)
        return table[list(dict.fromkeys([*first, "period", "reach", *table]))]

    def scores(self, flow: pd.DataFrame) -> pd.DataFrame:
        return self.labelled(flow_score_table(flow, self.observed).reset_index(), "scenario")

    def by_month(self) -> "Case":
        """Return the means over each month's observed days, of observed and calibrated flow alike."""
        if self.step == "monthly":
            return self
        counts = self.observed.resample("MS").count()
        months = counts.index[counts >= LEAST_SHARE_OF_MONTH * pd.DatetimeIndex(counts.index).days_in_month]
        simulated = {CALIBRATED: self.simulated[CALIBRATED].resample("MS").mean().loc[months]}
        return replace(self, step="monthly", observed=self.observed.resample("MS").mean()[months], simulated=simulated)


def compare(engines: Engines, run_folder: RunFolder, checks: Checks, to: Path) -> Facts:
    """Write the flows, their scores, floods and water balances, the matrix, and the ranking under each check."""
    study, scenarios = engines.study, list(engines.study.scenarios)
    folder = run_folder.path
    frozen = frozen_variables(engines.timeline, checks)
    files = [check_set_file(folder, each.name) for each in repeats(study, checks)]
    found = [read_set(file) for file in files if file.exists()]
    more = pd.concat(found) if found else pd.DataFrame()
    runs = {name: xr.load_dataset(flow_file(folder, name), engine="scipy") for name in scenarios}
    made = {name: run_folder.facts(f"flow {name}") for name in scenarios}
    hours = {name: step["timing_hours"] for name, step in made.items()}
    if not engines.inputs.gauges:
        _write_unscored(engines.timeline, runs, to)
        return {"simulator": made[scenarios[0]]["simulator"]}
    flows: list[xr.DataArray] = []
    engines.inputs.progress("Comparing", 0, len(runs))
    for run, checked in zip(
        runs.values(), flows_of_checks(engines, run_folder, hours, more, bool(frozen)), strict=True
    ):
        flows.append(xr.concat([run["flow"], *checked], "set"))
        engines.inputs.progress("Comparing", len(flows), len(runs))
    flow = xr.concat(flows, pd.Index(scenarios, name="scenario"))

    # The shared set is also the own set of the scenario that it was calibrated on.
    shared, sources = calibrated_values(folder), {name: name for name in flow.indexes["set"]}
    if checks.own_forcing and len(fitted := calibration_scenarios(study)) == 1:
        sources[OWN + fitted[0]] = CALIBRATED
    own = [label for name in scenarios if (label := OWN + name) in sources]
    seeds = [each.name for each in seed_repeats(study, checks) if each.name in sources]
    names = [CALIBRATED, *own, *seeds]
    sets = pd.concat([shared, *found]).loc[[sources[name] for name in names]].set_axis(pd.Index(names, name="set"))
    write_table(sets, table_file(to, "sets"), index=True)

    cases = list(_cases(engines.timeline, flow, sources))
    tables = _shared_set_tables(cases, study.seed) | {"water_balance": pd.DataFrame(_balances(engines.timeline, runs))}
    tables["matrix"] = _joined(_matrix(case, name) for name in (CALIBRATED, UNCALIBRATED, *own) for case in cases)
    if rankings := list(_rankings(cases, own, seeds, reference_scenario(study) if frozen else None)):
        tables["robustness"] = pd.concat(rankings)
    if any(hours.values()):
        tables["timing"] = _joined(_timing(case, hours) for case in cases)
    if engines.inputs.targets:
        parts = {name: read_written(part_file(folder, name, "targets")) for name in scenarios}
        tables["targets"] = pd.concat(parts, names=["scenario"]).reset_index("scenario")
    intervals, tables["error_model"] = _prediction_intervals(engines.timeline, flow.sel(set=CALIBRATED))
    tables["prediction"] = _joined(_prediction(case, intervals) for case in cases)
    for name, table in tables.items():
        write_table(table, table_file(to, name))
    daily = _daily_rows(engines.timeline, folder, hours, flow.sel(set=CALIBRATED), intervals)
    write_table(pd.concat(daily), table_file(to, "flows"))
    _tell_identical(flow.sel(set=CALIBRATED))
    return {key: value for key, value in made[scenarios[0]].items() if key in ("simulator", "executable")} | {
        "engines": {name: step["engine"] for name, step in made.items()},
        "bootstrap": WHOLE_SEASONS,
        "checks": checks.model_dump(),
        "can_freeze_weather": True,  # Format 1 could not, for SWAT+.
        "frozen_variables": frozen,
    }


def _write_unscored(timeline: Timeline, runs: dict[str, xr.Dataset], to: Path) -> None:
    """Write what given values yield without a discharge record: the outlet's flow, and the water balance."""
    flows = [
        run["flow"].sel(set=CALIBRATED, drop=True).to_dataframe("simulated").reset_index("reach").assign(scenario=name)
        for name, run in runs.items()
    ]
    rows = pd.concat(flows).assign(period=_period_labels(timeline))
    write_table(rows[["scenario", "period", "reach", "simulated"]], table_file(to, "flows"))
    write_table(pd.DataFrame(_balances(timeline, runs)), table_file(to, "water_balance"))
    log.warning("The study has no discharge, so flows.csv holds the outlet's flow, and nothing is scored.")


def _period_labels(timeline: Timeline) -> pd.Series:
    days, periods = pd.date_range(*timeline.period, name="time"), timeline.study.named_periods
    labels = pd.Series("unscored", days).mask(days < min(first for first, _ in periods.values()), "warm-up")
    for period, (first, last) in periods.items():
        labels[first:last] = period
    return labels


def _cases(timeline: Timeline, flow: xr.DataArray, sources: dict[str, str]) -> Iterator[Case]:
    inputs = timeline.inputs
    for gauge in inputs.gauges:
        at_reach = flow.sel(reach=gauge.reach).transpose("set", "time", "scenario").astype(float)
        tables = {name: pd.DataFrame(at_reach.sel(set=source).to_pandas()) for name, source in sources.items()}
        if gauge.step == "monthly":
            tables = {name: table.resample("MS").mean() for name, table in tables.items()}
        for period, days in inputs.study.named_periods.items():
            observed = gauge.within(days)
            scored = [name for name in inputs.study.scenarios if period in timeline.scored_periods(name)]
            simulated = {name: table.loc[observed.index, scored] for name, table in tables.items()}
            yield Case(period, gauge.reach, gauge.step, observed, simulated)


def _joined(tables: Iterator[pd.DataFrame]) -> pd.DataFrame:
    """Join tables that each list all scenarios in the same order, so that a scenario's rows stand together."""
    return pd.concat(tables).sort_index(kind="stable")


def _shared_set_tables(cases: list[Case], seed: int) -> dict[str, pd.DataFrame]:
    def resampled(case: Case) -> tuple[Case, Bootstrap]:
        return case, Bootstrap(case.simulated[CALIBRATED], case.observed, seed)

    def runoff(case: Case, bootstrap: Bootstrap) -> pd.DataFrame:
        scores = case.scores(case.simulated[CALIBRATED])
        intervals = bootstrap.intervals().reset_index(drop=True)
        ratings = list(map(moriasi_rating, scores["nse"], scores["r2"], scores["pbias"]))
        return (
            scores.drop(columns="log_nse")
            .join(intervals)
            .assign(log_nse=scores["log_nse"], rating=ratings, step=case.step)
        )

    bootstraps = list(map(resampled, cases))
    errors = [
        {"period": case.period, "reach": case.reach} | row
        for case in cases
        if case.step == "daily"
        for row in floods.flood_errors(case.simulated[CALIBRATED], case.observed)
    ]
    return {
        "runoff": _joined(runoff(case, bootstrap) for case, bootstrap in bootstraps),
        "runoff_monthly": _joined(runoff(*resampled(case.by_month())) for case in cases),
        "differences": _joined(case.labelled(each.differences(), "first", "second") for case, each in bootstraps),
        "floods": pd.DataFrame(errors, columns=["scenario", "period", "reach", *floods.COLUMNS]),
    }


def _timing(case: Case, hours: Mapping[str, float]) -> pd.DataFrame:
    """Put the scores of the rain as it is dated beside the reported ones."""
    timed, dated = (case.scores(case.simulated[name]) for name in (CALIBRATED, AS_DATED))
    timed.insert(3, "moved_hours", timed["scenario"].map(hours))
    return timed.join(dated[[*FLOW_SCORES, "log_nse"]].add_suffix("_as_dated"))


def _prediction_intervals(timeline: Timeline, flow: xr.DataArray) -> tuple[Intervals, pd.DataFrame]:
    """Return the intervals, and the error models that give them. Only the calibration period has a say in those."""
    period, intervals, models = timeline.study.named_periods["calibration"], {}, []
    for name in timeline.study.scenarios:
        own = flow.sel(scenario=name)
        models.append(error_models(own, timeline.inputs.gauges, period).assign(scenario=name))
        for _, model in models[-1].iterrows():
            intervals[name, model["reach"]] = prediction_interval(model, own.sel(reach=model["reach"]).to_series())
    return intervals, pd.concat(models).set_index("scenario").reset_index()


def _prediction(case: Case, intervals: Intervals) -> pd.DataFrame:
    scenarios = case.simulated[CALIBRATED].columns
    rows = [{"scenario": name} | interval_scores(intervals[name, case.reach], case.observed) for name in scenarios]
    return case.labelled(pd.DataFrame(rows), "scenario")


def _matrix(case: Case, name: str) -> pd.DataFrame:
    return case.labelled(case.scores(case.simulated[name]).assign(parameter_set=name), "scenario", "parameter_set")


def _rankings(cases: list[Case], own: list[str], seeds: list[str], frozen_under: str | None) -> Iterator[pd.DataFrame]:
    """Yield the scenarios' scores and ranks in each case of each check."""
    for case in cases:
        flows, scenarios = case.simulated, case.simulated[CALIBRATED].columns
        checked = {(PARAMETERS, name): flows[name] for name in own if len(scenarios) > 1}
        if len(scenarios) > 1 and all(OWN + name in own for name in scenarios):
            diagonal = pd.DataFrame({name: flows[OWN + name][name] for name in scenarios})
            checked[PARAMETERS, EACH_ITS_OWN] = diagonal.set_axis(scenarios, axis=1)
        checked |= {(SEED, name): flows[name] for name in seeds}
        if frozen_under:
            checked[FROZEN, f"weather of {frozen_under}"] = flows[FROZEN]
        for (check, name), flow in checked.items():
            scores = case.scores(flow).assign(check=check, case=name)
            ranks = scores["nse"].rank(method="min", ascending=False).astype("Int64")
            yield scores[["check", "case", "scenario", "period", "reach", "n", *FLOW_SCORES]].assign(rank=ranks)


def _balances(timeline: Timeline, runs: dict[str, xr.Dataset]) -> Iterator[dict[str, object]]:
    for name, run in runs.items():
        for period, days in timeline.scored_periods(name).items():
            yield {"scenario": name, "period": period, **yearly_balance(run["balance"], days)}


def _daily_rows(
    timeline: Timeline, folder: Path, hours: Mapping[str, float], flow: xr.DataArray, intervals: Intervals
) -> Iterator[pd.DataFrame]:
    days, labels = pd.date_range(*timeline.period, name="time"), _period_labels(timeline)
    months = days.to_period("M").to_timestamp()
    for name in timeline.study.scenarios:
        rain = basin_mean(moved(read_written(forcing_file(folder, name)), hours[name]), timeline.project)
        for gauge in timeline.inputs.gauges:
            observed = gauge.flow.reindex(months if gauge.step == "monthly" else days).to_numpy()
            labelled = {"scenario": name, "period": labels, "reach": gauge.reach}
            series = {"observed": observed, "simulated": flow.sel(scenario=name, reach=gauge.reach).to_numpy()}
            rows = pd.DataFrame(labelled | series | {"basin_rain": rain.round(2), "step": gauge.step}, days)
            yield rows.join(intervals[name, gauge.reach].astype(rows["simulated"].dtype))


def _tell_identical(flow: xr.DataArray) -> None:
    flow = flow.dropna("time")  # a scenario may cover only some of the days
    firsts: dict[bytes, str] = {}
    for name in flow.indexes["scenario"] if flow.size else ():
        if (first := firsts.setdefault(flow.sel(scenario=name).to_numpy().tobytes(), name)) != name:
            log.warning("Scenarios '%s' and '%s' give identical flow. Do they hold the same rain?", first, name)
