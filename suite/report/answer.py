"""The study's answer in plain words. It claims no more than the intervals allow."""

from collections.abc import Iterator, Sequence

import pandas as pd

from suite.report.run import Run

SATISFACTORY_NSE = 0.5
"""The customary threshold of a satisfactory flow model."""
ADEQUATE_P_FACTOR = 0.7
"""The share of observations that SUFI-2 aims to bracket."""

SYNTHETIC = "The data is synthetic: these scores show how the software works, not the skill of any product or method."


def answer(run: Run) -> list[str]:
    """Return the sentences that open the report."""
    sentences = [*_on_flow(run), *_on_precipitation(run)] or ["There are no observations to score the scenarios by."]
    return [*sentences, SYNTHETIC] if run.study["synthetic"] else sentences


def ranking(run: Run) -> pd.DataFrame:
    """Return the rows of ``runoff.csv`` that rank the scenarios, best first: those of validation, if it has scores."""
    runoff = run.table("tables/runoff")
    if runoff.empty:
        return runoff
    scored = runoff[runoff["reach"] == run.main_reach].dropna(subset="nse")
    return _of_last_period(scored).sort_values("nse", ascending=False, kind="stable")


def leads(run: Run) -> pd.DataFrame:
    """Return the best scenario's lead in NSE over each other, in rank order: ``difference``, ``low`` and ``high``."""
    ranked = ranking(run)
    best, pairs = ranked.iloc[0], run.table("tables/differences")
    pairs = pairs[(pairs["period"] == best["period"]) & (pairs["reach"] == best["reach"])]
    ahead = pairs[pairs["first"] == best["scenario"]].set_index("second")[["difference", "low", "high"]]
    behind = pairs[pairs["second"] == best["scenario"]].set_index("first")[["difference", "high", "low"]]
    both = pd.concat([ahead, -behind.set_axis(ahead.columns, axis=1)])
    return both.reindex(ranked["scenario"].iloc[1:]).astype(float)


def number(value: float, digits: int = 2) -> str:
    """Format a number with a true minus sign, and a dash for one that is undefined.

    >>> number(-0.004), number(-1234.5, 1), number(float("nan"))
    ('0.00', '−1,234.5', '–')
    """
    return "–" if pd.isna(value) else f"{value:z,.{digits}f}".replace("-", "−")


def _on_flow(run: Run) -> Iterator[str]:
    ranked = ranking(run)
    if ranked.empty:
        return
    best = ranked.iloc[0]
    name, period = best["scenario"], best["period"]
    score = f"NSE {number(best['nse'])}"
    if pd.notna(best["nse_low"]):
        score += f" (95% interval {number(best['nse_low'])} to {number(best['nse_high'])})"
    where = f"daily flow at reach {best['reach']} in the {period} period"
    if len(ranked) == 1:
        yield f"{name}, the only scenario, gives {where} with {score}."
    else:
        lead = leads(run)
        if tied := list(lead.index[lead["low"] <= 0]):
            yield f"{_joined([name, *tied])} tie for the best {where}."
            yield f"{name} is highest, with {score}."
        else:
            yield f"{name} gives the best {where}, with {score}."
        yield from _on_leads(lead)
        yield from _on_parameters(run, best)
    yield from _on_band(run, best)
    if period != "validation":
        yield "No validation days were scored, so this rests on the days that chose the parameters."
    if best["nse"] <= SATISFACTORY_NSE:
        yield f"No scenario passes NSE {SATISFACTORY_NSE}, so look for faults in the model or the data before choosing."


def _on_leads(lead: pd.DataFrame) -> Iterator[str]:
    def listed(rows: pd.DataFrame) -> str:
        return _joined(
            [
                f"{name} (by {number(by, 2 if by >= 0.01 else 3 if by >= 0.001 else 4)})"
                for name, by in rows["difference"].items()
            ]
        )

    if len(close := lead[lead["low"] <= 0]):
        yield f"Its lead over {listed(close)} is within the noise: this record cannot tell them apart."
    if len(clear := lead[lead["low"] > 0]):
        yield f"Its lead over {listed(clear)} is more than noise."
    if len(unknown := lead[lead["low"].isna()]):
        yield f"The record is too short to say whether its lead over {listed(unknown)} is more than noise."


def _on_parameters(run: Run, best: pd.Series) -> Iterator[str]:
    matrix = run.table("tables/matrix")
    same_case = (matrix["period"] == best["period"]) & (matrix["reach"] == best["reach"])
    uncalibrated = matrix[same_case & (matrix["parameter_set"] == "uncalibrated")].dropna(subset="nse")
    sentence = (
        f"All scenarios share the parameters calibrated on {run.study['calibration']['forcing']}, which favours it."
    )
    if len(uncalibrated):
        first, *level = uncalibrated.nlargest(len(uncalibrated), "nse").query("nse > nse.max() - 0.01")["scenario"]
        if level:
            sentence += f" Without calibration {_joined([first, *level])} are within 0.01 of each other at the top."
        else:
            sentence += f" Without calibration {first} {'also ' if first == best['scenario'] else ''}comes first."
    yield sentence


def _on_band(run: Run, best: pd.Series) -> Iterator[str]:
    bands = run.table("tables/uncertainty")
    for band in bands.to_dict("records"):
        if (band["period"], band["reach"]) == (best["period"], best["reach"]) and band["p_factor"] < ADEQUATE_P_FACTOR:
            share = f"{band['p_factor']:.0%}"
            yield f"The parameters' 95% band holds only {share} of the observed days, so it understates the error."


def _on_precipitation(run: Run) -> Iterator[str]:
    scores = run.table("tables/precipitation")
    if scores.empty or (scores := _of_last_period(scores.dropna(subset="rmse"))).empty:
        return
    best = scores.loc[scores["rmse"].idxmin()]
    when = "" if best["period"] == "all" else f" in the {best['period']} period"
    claim = "has the smallest daily error" if len(scores) > 1 else "has a daily error"
    yield (
        f"At rain gauges held out from it, {best['scenario']} {claim}{when}: "
        f"RMSE {number(best['rmse'])} mm, with correlation {number(best['cc'])}."
    )


def _of_last_period(scores: pd.DataFrame) -> pd.DataFrame:
    validated = scores[scores["period"] == "validation"]
    return validated if len(validated) else scores


def _joined(words: Sequence[str], most: int = 6) -> str:
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
