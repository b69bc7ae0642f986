"""The user's own parameter values, and the checks of the ``calibration`` section that need the project."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.hydro.frozen import MOST_GAUGES
from suite.hydro.kinds import check_changes
from suite.hydro.parameters import check_sets
from suite.hydro.simulation import tell_skipped_changes
from suite.study.plan import Plan
from suite.tables import find_column, read_table, to_numbers


def read_values(file: Path) -> pd.Series:
    """Read one set: a row under the parameters' names, as in best.csv, or the columns ``parameter`` and ``value``."""
    table = read_table(file)
    names, values = (find_column(table.columns, column) for column in ("parameter", "value"))
    if names and values:
        numbers = to_numbers(table, [values], file, missing_codes=())[values]
        sets = pd.DataFrame([numbers.to_numpy()], columns=table[names].tolist())
    else:
        label = find_column(table.columns, "set")
        sets = to_numbers(table, [column for column in table if column != label], file, missing_codes=())
    if len(sets) != 1 or sets.empty:
        remedy = "Give one row under the parameters' names, or a row for each under 'parameter' and 'value'."
        raise InputError(f"The file holds {len(sets) * bool(sets.size)} parameter sets, not one.", file, None, remedy)
    check_sets(sets.set_axis(["values"]), file)
    return sets.iloc[0]


def calibration_checks(plan: Plan) -> Iterator[Callable[[], object]]:
    """Yield checks that each raise InputError or give a notice."""
    if values := plan.study.calibration.values:
        yield partial(_check_values, plan, values)
    if plan.study.calibration.checks.frozen_weather:
        yield partial(_check_weather_can_freeze, plan)
    yield lambda: tell_skipped_changes(plan.shipped_project, plan.project)


def _check_values(plan: Plan, file: Path) -> None:
    project, sets = plan.shipped_project, read_values(file).to_frame().T
    check_changes(project, sets, file)
    hydro.kind_of(project).check_ranges(project, pd.concat([sets, sets]), file)


def _check_weather_can_freeze(plan: Plan) -> None:
    key, remedy = "calibration.checks.frozen_weather", "Switch on only 'own_forcing' and 'other_seeds' under 'checks'."
    if not isinstance(plan.shipped_project, hydro.Project):
        problem = "The weather that SWAT+ generates cannot be frozen. Measured weather needs no freezing."
        raise plan.fault(key, problem, remedy)
    if plan.executable and len(plan.shipped_project.subbasins) > MOST_GAUGES:
        raise plan.fault(key, f"An executable reads frozen weather for at most {MOST_GAUGES:,} subbasins.", remedy)
