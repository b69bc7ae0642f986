"""Whether the leading scenarios stay ahead when the comparison is made in another way."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import pandas as pd

from suite.report.parameters import objective_name
from suite.report.ranking import case_title, leaders, repeats, without_own_set
from suite.report.words import Statement, gap, in_period, joined
from suite.runs.labels import EACH_ITS_OWN, FROZEN, PARAMETERS, SEED, UNCALIBRATED
from suite.runs.reading import Run
from suite.wording import counted

LEVEL_NSE = 0.01
"""The checks have no intervals. In them, scenarios that differ by no more than this are level."""
TIE_NSE = 0.1
"""Two scenarios tie only if the interval rules out a larger lead. A wider one shows a weak record, and no likeness."""
TIE_PBIAS = 10
RANK_AS_NSE = ("nse", "rmse", "rsr", "sum", "mult", "chi2")
"""At one gauge, these objective functions all follow the sum of squared errors."""

_TITLES = {
    PARAMETERS: "other parameter sets",
    EACH_ITS_OWN: "each scenario calibrated on its own rain",
    SEED: "other seeds",
    FROZEN: "fixed weather",
}


class Check(NamedTuple):
    """Some repeats of the comparison.

    Attributes:
        cases: A score for each scenario and repeat. Higher is better.
        is_fair: Whether it favours no scenario. Parameters that were fitted to one of them do.
        most_in_a_tie: The largest difference between scenarios that tie, in the units of its score.
    """

    title: str
    cases: pd.DataFrame
    is_fair: bool = True
    most_in_a_tie: float = TIE_NSE

    def margins(self, first: list[str]) -> pd.Series:
        """Return by how much the best of some scenarios is ahead of the best of the others, in each case."""
        is_first = self.cases.index.isin(first)
        return self.cases[is_first].max() - self.cases[~is_first].max()

    def spreads(self, first: list[str]) -> pd.Series:
        """Return how far apart some scenarios are, in each case."""
        return self.cases.loc[first].max() - self.cases.loc[first].min()


def failed_checks(run: Run, ranked: pd.DataFrame) -> list[str]:
    """Name the fair checks in which another scenario passes the leaders."""
    return _where(run, ranked, lambda check, first: check.margins(first) < -LEVEL_NSE)


def separating_checks(run: Run, ranked: pd.DataFrame) -> list[str]:
    """Name the fair checks in which the leaders are too far apart for a tie."""
    return _where(run, ranked, lambda check, first: check.spreads(first) > check.most_in_a_tie)


def _where(run: Run, ranked: pd.DataFrame, is_so: Callable[[Check, list[str]], pd.Series]) -> list[str]:
    """Name the fair checks in which something holds for the leaders, with a count if not in every case."""
    titles = []
    for check in _checks(run, ranked):
        cases = is_so(check, leaders(ranked))
        if check.is_fair and cases.any():
            titles.append(check.title if cases.all() else f"{check.title} (in {cases.sum()} of {len(cases)} cases)")
    return titles


def in_brief(run: Run, ranked: pd.DataFrame) -> Iterator[Statement]:
    if len(ranked) < 2:
        return
    if failed := failed_checks(run, ranked):
        yield Statement(f"Another scenario comes first {joined(failed)}.", "doubt")
    elif level := _where(run, ranked, lambda check, first: check.margins(first) <= LEVEL_NSE):
        yield Statement(f"That advantage disappears {joined(level)}.", "doubt")
    elif held := _where(run, ranked, lambda check, first: check.margins(first) > LEVEL_NSE):
        yield Statement(f"That advantage remains {joined(held)}.", "holds")
    if apart := separating_checks(run, ranked):
        names = joined(run.labels[name] for name in leaders(ranked))
        yield Statement(f"The scores of {names} are far apart {joined(apart)}.", "doubt")
    if missing := _missing(run):
        yield Statement(f"The ranking was not checked with {joined(missing, last='or')}.", "unchecked")


def in_detail(run: Run, ranked: pd.DataFrame) -> Iterator[Statement]:
    if unranked := [run.labels[each] for each in run.scenarios if each not in set(ranked["scenario"])]:
        when = in_period(ranked["period"].iloc[0])
        yield Statement(f"The ranking leaves out {joined(unranked)}, with no score {when}.", "unchecked")
    if len(ranked) < 2:
        return
    if len(run.calibrated_on) == 1:
        home = run.labels[run.calibrated_on[0]]
        yield Statement(f"All scenarios share the parameters calibrated on {home}, which favours it.")
    elif not run.calibrated_on:
        yield Statement("All scenarios share the given parameters, which favour the rain that they were fitted to.")
    if _has_other_objective(run) and _objective_scores(run, ranked) is None:
        yield Statement(f"The model was calibrated for {objective_name(run)}, but the ranking is by NSE.")
    yield from (_on_check(run, check, leaders(ranked)) for check in _checks(run, ranked))
    attempted = repeats(run)
    if failed := [run.labels[name] for name in attempted.index[attempted.isna().any(axis=1)]]:
        left_out = counted(int(attempted.isna().any().sum()), "repeat")
        yield Statement(f"This leaves out {left_out} in which {joined(failed, last='or')} has no score.", "unchecked")
    if uncalibrated := [run.labels[name] for name in without_own_set(run)]:
        problem = f"No parameters could be calibrated on {joined(uncalibrated, last='or')}"
        yield Statement(f"{problem}, so the scenarios were not ranked each with its own.", "unchecked")
    if _has_no_weather_to_fix(run):
        yield Statement("SWAT generates no weather that follows the rain, so there was none to fix.")


def _checks(run: Run, ranked: pd.DataFrame) -> Iterator[Check]:
    if (scores := _objective_scores(run, ranked)) is not None:
        most = TIE_PBIAS if run.study["calibration"]["objective"] == "pbias" else TIE_NSE
        yield Check(f"by {objective_name(run)}, for which the model was calibrated", scores, most_in_a_tie=most)
    scores = repeats(run).dropna(axis=1)  # a scenario that failed in a repeat might have come first in it
    for check, title in _TITLES.items():
        if check in scores.columns.get_level_values(0):
            cases = pd.DataFrame(scores[check])
            title = "the uncalibrated parameters" if list(cases) == [UNCALIBRATED] else title
            cases.columns = [case_title(check, str(case)) for case in cases]
            yield Check(f"with {title}", cases, is_fair=check != PARAMETERS)
    best = ranked.iloc[0]
    scores = run.table_or_empty("runoff", period=best["period"])
    others = scores[scores["reach"] != best["reach"]].pivot(index="scenario", columns="reach", values="nse")
    others = others.reindex(ranked["scenario"]).astype(float).dropna(axis=1).rename(columns="reach {}".format)
    if others.size:
        yield Check(f"at {others.columns[0] if others.shape[1] == 1 else 'the other gauged reaches'}", others)


def _has_other_objective(run: Run) -> bool:
    return bool(run.calibrated_on) and run.study["calibration"]["objective"] not in RANK_AS_NSE


def _objective_scores(run: Run, ranked: pd.DataFrame) -> pd.DataFrame | None:
    """Whoever calibrates for another score cares about that one. Return it, if the table of scores has it."""
    column = str(run.study["calibration"]["objective"]).replace("-", "_")
    scores = ranked.set_index("scenario").reindex(columns=[column]).astype(float)
    if not _has_other_objective(run) or scores.isna().any(axis=None):
        return None
    return -scores.abs() if column == "pbias" else scores


def _has_no_weather_to_fix(run: Run) -> bool:
    facts = run.provenance["steps"]["comparison"]
    return facts["checks"]["frozen_weather"] and facts["can_freeze_weather"] and not facts["frozen_variables"]


def _missing(run: Run) -> list[str]:
    made = repeats(run).dropna(axis=1).columns
    has_other_sets = any(check == PARAMETERS and case != UNCALIBRATED for check, case in made)
    is_done = {
        "other calibrated parameter sets": has_other_sets,
        _TITLES[EACH_ITS_OWN]: EACH_ITS_OWN in made.get_level_values(0) or not has_other_sets,
        _TITLES[SEED]: SEED in made.get_level_values(0) or not run.calibrated_on,  # given values have no seed
        _TITLES[FROZEN]: FROZEN in made.get_level_values(0) or _has_no_weather_to_fix(run),
    }
    return [title for title in is_done if not is_done[title]]


def _on_check(run: Run, check: Check, first: list[str]) -> Statement:
    opening = check.title[0].upper() + check.title[1:]
    if len(first) == len(check.cases):
        return Statement(f"{opening}, the scores differ by at most {gap(check.spreads(first).max())}.")
    margins, count = check.margins(first), check.cases.shape[1]
    leading = joined(run.labels[name] for name in first)
    leading = f"the best of {leading}" if len(first) > 1 else leading
    if (margins > LEVEL_NSE).all():
        by = f"at least {gap(margins.min())}" if count > 1 else gap(margins.min())
        return Statement(f"{opening}, {leading} stays ahead of the others by {by}.", "holds")
    passed = margins[margins < -LEVEL_NSE]
    cases = passed if len(passed) else margins[margins <= LEVEL_NSE]
    rivals = dict.fromkeys(check.cases.drop(first)[cases.index].idxmax())
    rival = joined((run.labels[str(name)] for name in rivals), last="or")
    which = f" ({cases.index[0][0].lower()}{cases.index[0][1:]})" if len(cases) == 1 else ""
    how_often = f", in {len(cases)} of {count} cases{which}" if count > 1 else ""
    if passed.empty:
        return Statement(f"{opening}, {rival} is level with {leading}{how_often}.", "doubt")
    by = f"up to {gap(-passed.min())}" if len(passed) > 1 else gap(-passed.min())
    return Statement(f"{opening}, {rival} passes {leading} by {by}{how_often}.", "doubt")
