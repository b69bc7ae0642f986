"""The study's answer in plain words. It claims no more than the intervals and the checks allow."""

from suite.report.answer import checks, choice, corrections, doubts, rain, timing
from suite.report.ranking import ranking
from suite.report.words import Statement
from suite.runs.reading import Run


def answer(run: Run) -> list[Statement]:
    """Return the few statements that open the report: what to use and how sure that is, the corrections, the doubts."""
    ranked = ranking(run)
    if ranked.empty:
        statements = [*rain.on_best(run), *corrections.in_brief(run)]
        if statements:
            return statements
        if run.gauges and not run.has_scored_flows:
            return [Statement("The scenarios have not been compared yet. `swatsuite run` does that.")]
        return [Statement("There are no observations to score the scenarios by.")]
    best, simulator = ranked.iloc[0], run.provenance["steps"]["comparison"]["simulator"]
    statements = [
        *choice.on_choice(run, ranked),
        *checks.in_brief(run, ranked),
        *choice.on_prediction(run, best),
        *corrections.in_brief(run),
        *timing.on_offset(run, best),
        *doubts.on_model(run, best),
        *doubts.on_data(run, ranked),
    ]
    if simulator["revision"]:
        statements.append(Statement(f"The flows are those of {simulator['model']} revision {simulator['revision']}."))
    return statements


def evidence(run: Run) -> list[Statement]:
    """Return the statements behind the answer: each check of the ranking, and the rain at held-out stations."""
    ranked = ranking(run)
    if ranked.empty:
        return [*corrections.in_detail(run), *rain.in_detail(run)]
    return [
        *checks.in_detail(run, ranked),
        *timing.on_alignment(run),
        *corrections.in_detail(run),
        *rain.on_best(run),
        *rain.in_detail(run),
    ]
