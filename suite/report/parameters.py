"""All that a run says about each parameter, in one table."""

import pandas as pd

from suite.report.words import joined
from suite.runs.labels import CALIBRATED, OWN
from suite.runs.reading import Run
from suite.scores import is_on_bound

SIGNIFICANT_P = 0.05

_ANALYSES = {
    "spread": ["near_low", "near_high"],
    "sensitivity": ["t_stat", "p_value"],
    "sensitivity_morris": ["mu_star", "sigma", "mu_star_conf"],
    "sensitivity_sobol": ["first_order", "total", "first_order_conf", "total_conf"],
}


def parameter_table(run: Run) -> pd.DataFrame:
    """Join each parameter's range, best value and sensitivities, the most sensitive first and fixed ones last."""
    best = run.table_or_empty("best")
    if best.empty:
        return best
    table = best.drop(columns="set").iloc[0].astype(float).rename("best").rename_axis("parameter").to_frame()
    ranges = run.study["calibration"].get("parameters") if "samples" in run.table_names else None
    table = pd.DataFrame(ranges or {}, index=["low", "high"], dtype=float).T.reindex(table.index).join(table)
    low, high = table[["low", "high"]].to_numpy().T
    table["on_bound"] = is_on_bound(table["best"], low, high - low) | is_on_bound(table["best"], high, high - low)
    if "diagnostics" in run.table_names:  # the search knows better, since its ranges may have moved
        table["on_bound"] = table.index.isin(run.table_or_empty("diagnostics", kind="bound")["subject"])
    for name, columns in _ANALYSES.items():
        if len(run.table_or_empty(name)):
            table = table.join(run.table(name).set_index("parameter")[columns].astype(float))
    order = [column for column in ("total", "mu_star", "t_stat") if column in table]
    return table.sort_values(order, key=abs, ascending=False, kind="stable")


def objective_name(run: Run) -> str:
    def title(name: str) -> str:
        return {"log-nse": "log-NSE", "r2": "R²", "br2": "bR²", "chi2": "χ²", "pbias": "|PBIAS|"}.get(
            name, name.upper()
        )

    objective = run.study["calibration"]["objective"]
    if isinstance(objective, str):
        return title(objective)
    return "weighted " + joined(f"{title(name)} ({weight:g})" for name, weight in objective.items())


def parameters_by_forcing(run: Run) -> pd.DataFrame:
    """Return each parameter's value in the common set, and in the set that was calibrated on each scenario alone."""
    sets = run.table_or_empty("sets")
    if sets.empty or not sets["set"].str.startswith(OWN).any() or "comparison" not in run.provenance["steps"]:
        return pd.DataFrame()
    sets = sets[(sets["set"] == CALIBRATED) | sets["set"].str.startswith(OWN)]
    return sets.set_index("set").T.rename_axis(index="parameter", columns=None).reset_index()
