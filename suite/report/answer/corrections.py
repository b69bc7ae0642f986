"""Whether each correction helped the rain, and whether it helped the flow."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import pandas as pd

from suite.report.ranking import difference_interval, rain_ranking, ranking
from suite.report.words import ALL, Statement, joined, number
from suite.runs.labels import GAUGE_BASELINE, RAW_BASELINE
from suite.runs.reading import Run

MOST_TOLD_APART = 4
"""The opening gives the figures of this many corrections. It groups more of them by their effect."""
MOSTLY_TIMING = 0.5

Verdict = Literal["better", "worse", "alike", "untested"]
_WORDS: dict[Verdict, str] = {
    "better": "improved the {}",
    "worse": "made the {} worse",
    "alike": "made no significant difference to the {}",
    "untested": "changed the {} by an amount that this record cannot test",
}


class Effect(NamedTuple):
    """What a correction did to the rain or to the flow, with the two scores in words."""

    verdict: Verdict
    scores: str


class Correction(NamedTuple):
    """A corrected scenario beside its ``baseline``. An effect is None where the baseline has no score."""

    name: str
    baseline: str
    rain: Effect | None
    flow: Effect | None
    is_mostly_timing: bool = False


def in_brief(run: Run) -> Iterator[Statement]:
    corrections = list(_corrections(run))
    if len(corrections) <= MOST_TOLD_APART:
        yield from (_statement(run, [each], with_scores=True) for each in corrections)
        return
    alike = defaultdict(list)
    for each in corrections:
        alike[_statement(run, [each._replace(name="")], with_scores=False)].append(each)
    yield from (_statement(run, group, with_scores=False) for group in alike.values())


def in_detail(run: Run) -> Iterator[Statement]:
    if len(corrections := list(_corrections(run))) > MOST_TOLD_APART:
        yield from (_statement(run, [each], with_scores=True) for each in corrections)


def _statement(run: Run, group: list[Correction], with_scores: bool) -> Statement:
    """Say what some corrections did that have the same baseline and the same effects."""
    one, clauses = group[0], []
    for of, effect in (("rain", one.rain), ("flow", one.flow)):
        if effect:
            clause = _WORDS[effect.verdict].format(of) + (f" ({effect.scores})" if with_scores else "")
            is_timing = of == "rain" and effect.verdict == "better" and one.is_mostly_timing
            clauses.append(f"{clause}, mostly by shifting it in time" if is_timing else clause)
    names = joined((each.name for each in group), ALL)
    if not clauses:
        return Statement(f"There is no score to compare {names} with {one.baseline}.", "unchecked")
    if one.rain and one.flow and one.rain.verdict == one.flow.verdict == "alike":
        clauses = [f"{clauses[0]} or the flow" + (f" ({one.flow.scores})" if with_scores else "")]
    subject = names if len(group) == 1 else f"each of {names}"  # or the baseline would seem to begin the list
    text = f"Compared with {one.baseline}, {subject} {', and '.join(clauses)}."
    if one.flow is None and run.has_scored_flows:
        text += " The effect on the flow is unknown, as no scenario gives a flow to compare with."
    verdicts = {effect.verdict for effect in (one.rain, one.flow) if effect}
    return Statement(text, "holds" if verdicts == {"better"} else "doubt" if "worse" in verdicts else "fact")


def _corrections(run: Run) -> Iterator[Correction]:
    scenarios = run.study["scenarios"]
    for name, settings in scenarios.items():
        if settings["method"] == "merge":
            words, unlisted = "the gauges alone", [GAUGE_BASELINE]
            baselines = [other for other, its in scenarios.items() if its["method"] == "gauges"]
        elif settings["method"] not in ("gauges", "raw", "file"):
            products = settings["products"]
            words = f"raw {products[0]}" if len(products) == 1 else f"the best of raw {joined(products)}"
            unlisted = [RAW_BASELINE.format(product) for product in products]
            raw = {other: its["products"][0] for other, its in scenarios.items() if its["method"] == "raw"}
            baselines = [other for other in raw if raw[other] in products]
        else:
            continue
        rain, flow = _on_rain(run, name, [*baselines, *unlisted]), _on_flow(run, name, baselines)
        yield Correction(run.labels[name], words, rain, flow, _is_mostly_timing(run, name))
    if (run.study["gauges"] or {}).get("undercatch") and run.has_scored_flows:
        yield from _of_undercatch(run)


def _of_undercatch(run: Run) -> Iterator[Correction]:
    """Every gauge has undercatch, so only the flow can judge its correction."""
    scenarios = run.study["scenarios"]
    for name, settings in scenarios.items():
        twins = [other for other, its in scenarios.items() if its == settings | {"undercatch": False}]
        if settings["undercatch"] and (twins or settings["method"] == "gauges"):
            correction = f"the undercatch correction of {run.labels[name]}"
            yield Correction(correction, "the uncorrected gauges", None, _on_flow(run, name, twins))


def _on_rain(run: Run, name: str, baselines: list[str]) -> Effect | None:
    ranked = rain_ranking(run)
    if not (baseline := _best_of(ranked, baselines, name)):
        return None
    pairs = run.table_or_empty("precipitation_differences", period=ranked["period"].iloc[0])
    rmse = ranked.set_index("scenario")["rmse"]
    scores = f"RMSE {number(rmse[name])} against {number(rmse[baseline])} mm"
    return Effect(_verdict(*difference_interval(pairs, baseline, name)), scores)


def _on_flow(run: Run, name: str, baselines: list[str]) -> Effect | None:
    ranked = ranking(run)
    if not (baseline := _best_of(ranked, baselines, name)):
        return None
    pairs = run.table_or_empty("differences", period=ranked["period"].iloc[0], reach=run.main_reach)
    nse = ranked.set_index("scenario")["nse"]
    scores = f"NSE {number(nse[name])} against {number(nse[baseline])}"
    return Effect(_verdict(*difference_interval(pairs, name, baseline)), scores)


def _best_of(ranked: pd.DataFrame, baselines: list[str], corrected: str) -> str | None:
    """Return the first baseline of a ranking that also has the corrected scenario."""
    names = list(ranked.get("scenario", ()))
    return next((name for name in names if name in baselines), None) if corrected in names else None


def _verdict(least_gain: float, most_gain: float) -> Verdict:
    if pd.isna(least_gain):
        return "untested"
    return "better" if least_gain > 0 else "worse" if most_gain < 0 else "alike"


def _is_mostly_timing(run: Run, name: str) -> bool:
    """Whether the raw product gains half as much from a shift in time alone. A merge gains from the gauges."""
    ranked = rain_ranking(run)
    if ranked.empty or run.study["scenarios"][name]["method"] == "merge":
        return False
    gains = run.table_or_empty("alignment", period=ranked["period"].iloc[0], scenario=name)
    return len(gains) > 0 and bool(gains.sort_values("raw_rmse")["share"].iloc[0] >= MOSTLY_TIMING)
