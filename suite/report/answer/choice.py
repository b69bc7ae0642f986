"""Which forcing to use, and how sure that is."""

from collections.abc import Iterator

import pandas as pd

from suite.report.answer.checks import TIE_NSE, failed_checks, separating_checks
from suite.report.ranking import leaders
from suite.report.words import Statement, digits, gap, in_period, joined, number
from suite.runs.reading import Run
from suite.scores import SATISFACTORY_NSE

LEAST_YEARS = 2
"""With fewer years of observations, a bias that lasts one year passes for a real lead too often."""
LEAST_COVERAGE = 0.9
"""A 95% interval that holds less than this of unseen observations is too narrow."""
ADEQUATE_P_FACTOR = 0.7
"""The share of observations that SUFI-2 aims to bracket."""


def on_choice(run: Run, ranked: pd.DataFrame) -> Iterator[Statement]:
    best, first = ranked.iloc[0], leaders(ranked)
    others = ranked.iloc[1:].set_index("scenario")
    yield Statement(_headline(run, ranked))
    if len(first) > 1:
        close = others.loc[first[1:]]
        names, most = joined(run.labels[name] for name in first[1:]), gap(close["behind"].max())
        behind = f"{names} is {most} behind" if len(close) == 1 else f"{names} are up to {most} behind"
        verdict = "is not statistically significant"
        if close["behind_low"].isna().any():
            verdict = "the record is too short to test"
        yield Statement(f"{run.labels[best['scenario']]} has {_score(best)}. {behind}, which {verdict}.")
    if len(clear := others.drop(first[1:])):
        over = joined(f"{run.labels[str(name)]} (by {gap(by)})" for name, by in clear["behind"].items())
        text = f"The advantage of {run.labels[best['scenario']]} over {over} is statistically significant"
        if best["n"] / {"daily": 365, "monthly": 12}[run.step(run.main_reach)] >= LEAST_YEARS:
            yield Statement(f"{text}.", "holds")
        else:
            why = f"a product's bias changes from year to year, and this is under {LEAST_YEARS} years of observations"
            yield Statement(f"{text}, but may not hold in other years: {why}.", "doubt")


def _headline(run: Run, ranked: pd.DataFrame) -> str:
    best, first = ranked.iloc[0], leaders(ranked)
    name, either = run.labels[best["scenario"]], joined((run.labels[each] for each in first), last="or")
    flow = f"{run.step(run.main_reach)} flow at reach {best['reach']} {in_period(best['period'])}"
    if len(ranked) == 1:
        with_score = " with a score" if len(run.scenarios) > 1 else ""
        return f"{name}, the only scenario{with_score}, gives {flow} with {_score(best)}."
    if best["nse"] <= SATISFACTORY_NSE:
        highest = f"The highest score is that of {name}, {_score(best)}"
        return f"No scenario gives satisfactory {flow}, so check the model and the data before you choose. {highest}."
    if len(first) > 1:
        tied = ranked.iloc[1:].set_index("scenario").loc[first[1:]]
        if ((tied["behind_high"] <= TIE_NSE) | (tied["behind"] == 0)).all():
            if failed_checks(run, ranked) or separating_checks(run, ranked):
                names = joined(run.labels[each] for each in first)
                return f"{names} tie for the best {flow}, but not in every check of the ranking."
            return f"Use {either}: they tie for the best {flow}."
        return f"This record cannot show whether {either} gives the best {flow}."
    if failed_checks(run, ranked):
        return f"{name} gives the best {flow}, with {_score(best)}, but not in every check of the ranking."
    return f"Use {name}: it gives the best {flow}, with {_score(best)}."


def _score(row: pd.Series) -> str:
    if pd.isna(row["nse_low"]):
        return f"NSE {number(row['nse'])} (the record is too short for an interval)"
    return f"NSE {number(row['nse'])} (95% interval {number(row['nse_low'])} to {number(row['nse_high'])})"


def on_prediction(run: Run, best: pd.Series) -> Iterator[Statement]:
    same = {"period": best["period"], "reach": best["reach"]}
    for row in run.table_or_empty("prediction", scenario=best["scenario"], **same).dropna().to_dict("records"):
        text = (
            f"The 95% prediction interval of {run.labels[best['scenario']]} is {digits(row['width'])} m³/s wide on "
            f"average, and holds {row['coverage']:.0%} of the observations {in_period(row['period'])}"
        )
        if row["period"] != "validation":
            yield Statement(f"{text}, to which it was fitted.")
        elif row["coverage"] < LEAST_COVERAGE:
            yield Statement(f"{text}, so it understates the error.", "doubt")
        else:
            yield Statement(f"{text}.", "holds")
    for share in run.table_or_empty("uncertainty", **same).get("p_factor", ()):
        if share < ADEQUATE_P_FACTOR and "prediction" not in run.table_names:
            held = f"The 95PPU band holds only {share:.0%} of the observations"
            yield Statement(f"{held}, so it understates the error.", "doubt")
