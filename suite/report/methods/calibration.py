"""The paragraphs on the calibration and on the parameters' sensitivity."""

from collections.abc import Iterator

from suite.report.methods.references import cite
from suite.report.parameters import objective_name, parameter_table
from suite.report.words import ALL, joined, number
from suite.runs.reading import Run
from suite.wording import counted

_SEARCHES = {
    "sufi2": ("SUFI-2", ["abbaspour2004"]),
    "evolution": ("differential evolution", ["storn1997"]),
    "dds": ("dynamically dimensioned search", ["tolson2007", "houska2015"]),
    "sce-ua": ("shuffled complex evolution", ["duan1992", "houska2015"]),
    "dream": ("DREAM", ["vrugt2009", "houska2015"]),
}
_LIMITS = {"baseflow_index": "baseflow, as a share of the water yield,", "et_share": "ET, as a share of precipitation,"}


def search(run: Run) -> Iterator[str]:
    settings, facts, parameters = run.study["calibration"], run.provenance["steps"]["calibration"], parameter_table(run)
    samples, polish = run.table_or_empty("samples"), run.table_or_empty("polish")
    if samples.empty and settings.get("from"):
        yield f"The values of {counted(len(parameters), 'parameter')} were taken from another run's calibration."
        if "band" in run.table_names:
            yield "The parameter sets of its 95PPU band were run on this study's days and rain."
        return
    if samples.empty:
        yield f"The values of {counted(len(parameters), 'parameter')} were given, and not calibrated here."
        return
    free = int((parameters["high"] > parameters["low"]).sum())
    gauges = [gauge for gauge in run.gauges if gauge["role"] == "calibrate"]
    weighted = len({gauge["weight"] for gauge in gauges}) > 1
    by_step: dict[str, list[str]] = {}
    for gauge in gauges:
        weight = f" (weight {gauge['weight']:g})" if weighted else ""
        by_step.setdefault(run.step(gauge["reach"]), []).append(f"{gauge['reach']}{weight}")
    against = [
        f"{step} flow at {'reaches' if len(reaches) > 1 else 'reach'} {joined(reaches, ALL)}"
        for step, reaches in by_step.items()
    ]
    yield (
        f"The calibration fitted {counted(free, 'parameter')} on the rain of {joined(run.calibrated_on, ALL)}, "
        f"by the {objective_name(run)} of {joined(against, ALL)} in the calibration period."
    )
    joint = "product" if settings["objective"] == "mult" else "mean"
    if len(gauges) > 1 and not settings.get("nested"):
        yield f"The gauges' scores were combined as their {'weighted mean' if weighted and joint == 'mean' else joint}."
    if len(run.calibrated_on) > 1:
        yield f"The objective function was the {joint} over these scenarios."
    if settings.get("nested") and len(gauges) > 1:
        yield "The gauges were calibrated in turn from upstream down, each on the subbasins that it adds."
        yield "The runs, the band and the sensitivities are those of the last."
    for name, ends in (settings.get("limits") or {}).items():
        if ends:
            yield f"A run was penalised if its {_LIMITS[name]} lay outside {ends[0]:g} to {ends[1]:g}."
    for target in settings.get("targets", ()):
        what = {"et": "ET", "soil_water": "soil water"}.get(target["of"], target["of"])
        yield f"A run was penalised by {target['weight']:g} times 1 − NSE of observed {what}, weighted by area."
        if target.get("pattern_only") or (target.get("pattern_only") is None and target["of"] == "soil_water"):
            yield "For that, the simulated series was scaled to the observed mean and standard deviation."
    if settings.get("continue_from"):
        yield "It continued an earlier calibration, from that one's best values and last ranges."
    if fixed := len(parameters) - free:
        yield f"Another {fixed} had {'a fixed value' if fixed == 1 else 'fixed values'}."
    name, works = _SEARCHES[settings["method"]]
    algorithm = f"{name} {cite(*works)}"
    if settings["method"] == "sufi2":
        arithmetic = ", in SWAT-CUP's arithmetic," if settings.get("arithmetic") == "swat-cup" else ""
        iterations = counted(samples["iteration"].nunique(), "iteration")
        runs = counted(len(samples), "run")
        yield f"{algorithm}{arithmetic} made {runs} in {iterations} of Latin hypercube sampling."
    else:
        yield f"The algorithm was {algorithm}, with {counted(len(samples), 'run')}."
    if len(polish):
        when = "After the first iteration" if _closes_in(run) else "After that"
        runs = counted(len(polish), "further run")
        optimiser = f"differential evolution {cite('storn1997')}"
        if facts.get("optimiser"):  # earlier releases did not record theirs
            optimiser = f"a variant of the cluster Gauss-Newton method {cite('aoki2022')}"
        yield f"{when}, {optimiser} optimised over the whole ranges, in {runs}."
        if facts.get("continues_timing"):
            yield "It continued from the runs that had fitted the time offset."
    if _closes_in(run):
        yield "The later iterations drew half of each parameter's values on either side of the best value."
        yield "They sampled a positive range on a logarithmic scale if it spanned a factor of ten or more."
        yield (
            "The ranges were narrowed after the first iteration. Later they were narrowed if the p-factor was above "
            "0.75, and widened if it was lower and the r-factor was at most 1.5."
        )
    if failed := len(run.table_or_empty("failures")):
        yield f"{counted(failed, 'run')} failed and {'was' if failed == 1 else 'were'} left out."
    yield f"The best value of the objective function was {number(facts['best_goal'], 3)}."
    yield from _band(run)


def _closes_in(run: Run) -> bool:
    """Whether SUFI-2 went on after the optimiser, around its set."""
    follows = run.provenance["steps"]["calibration"].get("polish_follows_iteration")
    return "polish" in run.table_names and follows == 1 < run.table("samples")["iteration"].max()


def _band(run: Run) -> Iterator[str]:
    settings, samples = run.study["calibration"], run.table("samples")
    last = samples[samples["iteration"] == samples["iteration"].max()]
    runs, threshold = f"the last {counted(len(last), 'run')}", settings.get("behavioural_threshold")
    passing = 0 if threshold is None else int(run.table("iterations")["behavioural"].iloc[-1])
    if passing >= 2:
        runs = f"the {passing:,} behavioural runs (threshold {threshold:g}) among {runs}"
    elif last["goal"].isna().any():
        runs = f"the {last['goal'].count():,} that did not fail of {runs}"
    under = f", under the rain of {run.reference}" if len(run.calibrated_on) > 1 else ""
    before = ", before the optimisation" if "polish" in run.table_names and not _closes_in(run) else ""
    yield f"The 95PPU band spans the 2.5th to 97.5th percentiles of {runs}{under}{before}."
    if threshold is not None and passing < 2:
        yield f"Too few of them passed the behavioural threshold of {threshold:g} for it to be applied."
    if settings["method"] != "sufi2":
        yield "It shows how far the search had converged, and is no estimate of uncertainty."
    if error := settings.get("measurement_error_percent"):
        yield f"The p-factor allows for a measurement error of {error:g}%."


def sensitivity(run: Run) -> Iterator[str]:
    if len(run.table_or_empty("sensitivity")):
        runs = counted(len(run.table_or_empty("samples", iteration=1)), "initial run")
        yield f"The t-statistics came from a regression of the objective function on all parameters, in {runs}."
    if len(run.table_or_empty("sensitivity_morris")):
        yield f"Elementary effects {cite('morris1991')} screened the parameters over their whole ranges."
    if len(run.table_or_empty("sensitivity_sobol")):
        samples = run.study["calibration"]["sobol"]
        yield f"First-order and total sensitivity indices {cite('sobol2001')} used {samples:,} base samples."
    if len(run.table_or_empty("sensitivity_one_at_a_time")):
        yield "Each parameter was also moved through its range alone, with the others at their best values."
