"""The paragraphs on the model, the timing and the comparison of the scenarios' flows."""

from collections.abc import Iterator, Mapping
from typing import Any

from suite.periods import span
from suite.report.answer.timing import moved_hours, source_of_offset
from suite.report.methods.references import cite
from suite.report.ranking import ranking, repeats, without_own_set
from suite.report.words import ALL, in_period, joined, later, number
from suite.runs.labels import (
    CALENDAR_QUARTERS,
    EACH_ITS_OWN,
    FROZEN,
    OWN,
    PARAMETERS,
    SEED,
    SEEDED,
    UNCALIBRATED,
    WHOLE_SEASONS,
    YEARLY_BLOCKS,
)
from suite.runs.reading import Run
from suite.wording import counted

_MODELS = {"SWAT2012": "arnold1998", "SWAT+": "bieger2017"}
_BOOTSTRAPS = {
    CALENDAR_QUARTERS: "whole calendar quarters",
    WHOLE_SEASONS: (
        "whole years. In a record of two or three years, each half-year is drawn in place of the same half of another. "
        "The intervals are widened by Student's t, and span the results of three placings of the cuts"
    ),
    YEARLY_BLOCKS: (
        "equal blocks of the observations, one for each year and at least four. They are widened by Student's t, and "
        "span the results of three placings of the blocks"
    ),
}


def model(run: Run) -> Iterator[str]:
    steps, (first, last) = run.provenance["steps"], run.provenance["simulated_period"]
    subbasins = counted(run.forcing(run.scenarios[0]).shape[1], "subbasin")
    warm_up = int((run.flows["period"] == "warm-up").sum())
    simulator = steps["comparison"]["simulator"]
    citation = f" {cite(_MODELS[simulator['model']])}" if simulator["model"] in _MODELS else ""
    yield (
        f"The basin was modelled in {simulator['model']}{citation}, with {subbasins}. "
        f"The model ran from {first} to {last}, with {counted(warm_up, 'day')} of warm-up."
    )
    periods = joined(f"the {name} period was {span(period)}" for name, period in run.periods.items())
    yield f"{periods.capitalize()}."
    yield f"Every reported flow and water balance came from {_engine(simulator)}."
    if program := steps["comparison"].get("executable"):
        yield f"The executable's SHA-256 begins with {program['sha256'][:16]}."
    if run.calibrated_on and steps["calibration"]["simulator"] != simulator:
        searched_on = _engine(steps["calibration"]["simulator"])
        yield f"The calibration, the 95PPU band and the sensitivities came from {searched_on}."
    if probe := steps["calibration"].get("probe"):
        verdict = "matched" if probe["agrees"] else "did not match"
        text = f"On three parameter sets the embedded engine {verdict} the executable"
        if None not in (probe["least_nse"], probe["most_volume_percent"]):
            text += f", with NSE {number(probe['least_nse'], 4)} or more"
            text += f" and volumes within {number(probe['most_volume_percent'])}%"
        yield f"{text}."


def timing(run: Run) -> Iterator[str]:
    if (offset := run.provenance["steps"]["calibration"].get("offset_hours")) is None:
        return
    trials = run.table_or_empty("offsets")
    if len(trials):
        nse = trials.set_index("hours")["nse"]
        yield "The offset between the days of rain and of discharge was fitted on the calibration period."
        if runs := run.provenance["steps"]["calibration"].get("timing_runs"):
            yield f"It was optimised together with the parameters for daily NSE, in {counted(runs, 'run')}."
            yield "Shifting the simulated flow gave a first estimate."
        if len(trials) > 1:
            yield (
                f"The rain of {run.reference} was tried at {counted(len(trials), 'offset')}, each with parameters "
                "fitted to it."
            )
        if offset:
            rise = f"from {number(nse[0], 3)} to {number(nse[offset], 3)}"
            yield f"Putting it {later(offset)} raised the best NSE in the calibration period {rise}."
        else:
            yield "No offset clearly helped, so the rain kept its dates."
    elif offset:
        yield f"The rain of {run.reference} was put {later(offset)}, {source_of_offset(run)}."
    hours = moved_hours(run)
    if len(hours) > 1:
        yield (
            f"The other scenarios were aligned with {run.reference} by the lagged correlation of their rain in the "
            "calibration period, where that showed a lag of 3 hours or more."
        )
    if any(hours.values()):
        moves = joined((f"{name} {later(by)}" for name, by in hours.items() if by), ALL)
        yield f"In all, this put {moves}. A shift by part of a day divides each day's rain between two days."


def prediction(run: Run) -> Iterator[str]:
    if "prediction" in run.table_names:
        yield (
            "For each scenario and gauge, the 95% prediction interval came from percentiles of the errors in the cube "
            "root of flow, in the calibration period. With n years observed, 2.5% × n / (n + 3) of those errors lie "
            "beyond each end, since the years that chose the parameters understate the errors of others. It was judged "
            f"by its coverage and by the interval score {cite('gneiting2007')}."
        )
        if any(count < 365 for count in run.table_or_empty("error_model").get("n", ())):  # as of monthly flow
            yield "Where under two errors lay beyond an end, the interval was widened to that of Student's t."


def comparison(run: Run) -> Iterator[str]:
    scores, ranked = run.table("runoff"), ranking(run)
    yield "Each scenario drove the model with the same parameters, and was scored on the same observations."
    yield (
        f"The scores were the Nash-Sutcliffe efficiency, NSE {cite('nash1970')}, the Kling-Gupta efficiency, KGE "
        f"{cite('gupta2009')}, R², the root mean square error (RMSE) and the percent bias (PBIAS)."
    )
    if "rating" in scores:
        yield "Log-NSE is the NSE of log(flow + mean observed flow / 100)."
        yield f"A scenario's rating is the worst of its ratings for NSE, R² and PBIAS {cite('moriasi2015')}."
    if len(ranked) > 1:
        case = f"{run.step(run.main_reach)} NSE at reach {run.main_reach} {in_period(ranked['period'].iloc[0])}"
        yield f"Scenarios were ranked by {case} (n = {ranked['n'].iloc[0]:,})."
    if scores["nse_low"].isna().any() and "prediction" in run.table_names:
        yield "A score of under two years has no interval. A difference in one year has one, from its quarters."
    if scores["nse_low"].notna().any():
        blocks = _BOOTSTRAPS[run.provenance["steps"]["comparison"]["bootstrap"]]
        yield f"The scores' 95% confidence intervals came from 2,000 bootstrap resamples of {blocks}."
        if len(ranked) > 1:
            yield "A difference was significant if its interval, on the same resamples, excluded zero."
            yield "No allowance was made for the number of comparisons."


def checks(run: Run) -> Iterator[str]:
    scores = repeats(run)
    if len(scores) < 2:
        return
    cases, comparison = list(scores.columns), run.provenance["steps"]["comparison"]
    if (PARAMETERS, UNCALIBRATED) in cases:
        yield "The comparison was repeated with the project's uncalibrated values."
    if own := [case.removeprefix(OWN) for check, case in cases if check == PARAMETERS and case.startswith(OWN)]:
        yield f"The calibration was repeated on the rain of {'each of ' if len(own) > 1 else ''}{joined(own, ALL)}."
        yield f"Every scenario ran with {'each of these parameter sets' if len(own) > 1 else 'that parameter set'}."
        steps = run.provenance["steps"]
        if continued := [name for name in own if steps.get(f"calibration on {name}", {}).get("starts_from_shared_set")]:
            search = "The search" if continued == own else f"For {joined(continued, ALL)}, the search"
            yield f"{search} started from the shared parameters and from random ones."
    if failed := without_own_set(run):
        yield f"No parameters could be calibrated on {joined(failed, ALL, 'or')}."
    if seeds := [case.removeprefix(SEEDED) for check, case in cases if check == SEED]:
        yield f"The calibration was also repeated with {'seeds' if len(seeds) > 1 else 'seed'} {joined(seeds, ALL)}."
    searches = [
        step
        for name, step in run.provenance["steps"].items()
        if name.startswith("calibration ") and "simulator" in step  # rain that starts too late gets no search
    ]
    if own or seeds:
        engines = joined(dict.fromkeys(_engine(step["simulator"]) for step in searches))
        yield f"{'These calibrations' if len(own + seeds) > 1 else 'That calibration'} ran on {engines}."
        if "offsets" in run.table_names:
            yield "The time offset was not fitted again."
    if (EACH_ITS_OWN, EACH_ITS_OWN) in cases:
        yield "The scenarios were also ranked with each under the parameters calibrated on it."
    if any(check == FROZEN for check, _ in cases):
        variables = joined(each.replace("solar", "solar radiation") for each in comparison["frozen_variables"])
        yield (
            f"SWAT lets generated {variables} follow the wet days, so the comparison was also made with fixed "
            f"weather: what it generates under {run.reference} was given to every scenario as measured."
        )


def _engine(simulator: Mapping[str, Any]) -> str:
    model, revision = simulator["model"], simulator["revision"]
    if simulator["engine"] == "embedded":
        return f"swatsuite's embedded engine, which follows {model} revision {revision}"
    return f"the {model} executable, revision {revision}" if revision else f"the {model} executable"
