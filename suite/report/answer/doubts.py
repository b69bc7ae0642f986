"""What makes the model or the data doubtful, however well the best scenario scores."""

from collections.abc import Iterator

import pandas as pd

from suite.report.ranking import leaders, repeats
from suite.report.words import Statement, in_period, joined, number
from suite.runs.labels import REPRODUCED, SEED, SHARED, SWAT_PROJECT
from suite.runs.reading import Run
from suite.scores import SATISFACTORY_NSE, SATISFACTORY_PBIAS
from suite.wording import counted

SEED_SPREAD_NSE = 0.03
MOST_NSE_LOST = 0.2
"""A model that loses more from calibration to validation may be fitted to the errors of its years."""


def on_model(run: Run, best: pd.Series) -> Iterator[Statement]:
    if doubts := [*_of_scores(run, best), *_of_calibration(run, best)]:
        yield Statement(f"Treat the model with caution: {'; '.join(doubts)}.", "doubt")
    for remark in run.table_or_empty("quality", source=SWAT_PROJECT, action=REPRODUCED).to_dict("records"):
        yield Statement(f"In {remark['subject']}, {remark['finding']}.", "doubt")


def _of_scores(run: Run, best: pd.Series) -> Iterator[str]:
    own = run.table_or_empty("runoff", scenario=best["scenario"])
    main = own[own["reach"] == best["reach"]].set_index("period")
    biases = [
        f"{abs(pbias):.0f}% too {'little' if pbias > 0 else 'much'} flow {in_period(str(period))}"
        for period, pbias in main["pbias"].dropna().items()
        if abs(pbias) >= SATISFACTORY_PBIAS
    ]
    if biases:
        yield f"it gives {joined(biases)}"
    if (fitted := main["nse"].max()) - best["nse"] > MOST_NSE_LOST:
        yield f"its NSE falls from {number(fitted)} in calibration to {number(best['nse'])} in validation"
    others = own[(own["reach"] != best["reach"]) & (own["period"] == best["period"])]
    poor = others[others["nse"] <= SATISFACTORY_NSE].sort_values("nse").to_dict("records")
    if poor:
        scores = joined((f"{number(row['nse'])} at reach {row['reach']}" for row in poor), 4)
        yield f"its NSE is only {scores}"


def _of_calibration(run: Run, best: pd.Series) -> Iterator[str]:
    def subjects(kind: str) -> list[str]:
        return list(dict.fromkeys(run.table_or_empty("diagnostics", kind=kind).get("subject", ())))

    if flows := subjects("low flow"):
        yield f"it misses the observed {joined(flows)} by more than a factor of two"
    if terms := subjects("water balance"):
        yield f"its water balance is doubtful in its {joined(terms)}"
    if count := len(subjects("bound")):
        yield f"the calibration left {counted(count, 'parameter')} at an end of the range"
    # The interval of a score holds the parameters fixed, so it does not show this.
    scores = repeats(run).loc[best["scenario"]]
    scores = scores[scores.index.get_level_values(0).isin([SHARED, SEED])]
    if scores.max() - scores.min() > SEED_SPREAD_NSE:
        yield f"its NSE depends on the calibration's seed, from {number(scores.min())} to {number(scores.max())}"


def on_data(run: Run, ranked: pd.DataFrame) -> Iterator[Statement]:
    period = ranked["period"].iloc[0]
    if period != "validation":
        days = "the days that chose the parameters" if run.calibrated_on else "the calibration period"
        yield Statement(f"No validation days were scored at reach {run.main_reach}, so this rests on {days}.", "doubt")
    for name in leaders(ranked):  # filled days can be the cause of a tie
        findings = run.table_or_empty("quality", source=name, finding=f"no rain in the {period} period")
        for filled in findings.to_dict("records"):
            days = f"{counted(int(filled['count']), 'day')} of the {period} period"
            yield Statement(f"On {days}, {run.labels[name]} was {filled['action']}.", "doubt")
