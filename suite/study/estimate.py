"""What the checks of the ranking cost with an executable, told before they start or when they are left out."""

import logging

from suite import hydro
from suite.cores import available_cores
from suite.study.calibration_settings import Checks
from suite.study.folder import RunFolder
from suite.study.plan import Plan
from suite.study.steps import reference_scenario, repeats

EMBEDDED_SPEED_UP = 80
"""How many runs the embedded engine makes in the time of one by the executable, as docs/benchmarks.md finds."""

log = logging.getLogger(__name__)


def tell_cost_of_checks(plan: Plan, folder: RunFolder) -> None:
    """Give a notice with the time of the checks that will be made, or else of those that the user could ask for."""
    settings = plan.study.calibration
    if not plan.executable or plan.keys["comparison"] in plan.finished:
        return
    if cost := _cost(plan, folder, settings.checks_made(executable=True)):
        log.warning("The checks of the ranking take %s. A run that is stopped goes on where it was.", cost)
    elif settings.checks == Checks() and len(plan.study.scenarios) > 1:
        possible, keys = settings.checks_made(executable=False), "true"
        if not isinstance(plan.project, hydro.Project):
            possible, keys = (
                possible.model_copy(update={"frozen_weather": False}),
                "{own_forcing: true, other_seeds: 2}",
            )
        if cost := _cost(plan, folder, possible):
            message = "With an executable the ranking is not checked unless you ask, with 'checks: %s' under "
            log.warning(message + "'calibration'. That takes %s.", keys, cost)


def _cost(plan: Plan, folder: RunFolder, checks: Checks) -> str:
    """Reckon from the trial run, as if all cores were busy throughout."""
    study, settings = plan.study, plan.study.calibration
    calibrations = repeats(study, checks)
    pending = sum(len(each.scenarios) for each in calibrations if plan.keys.get(each.step) not in plan.finished)
    first, last = plan.period
    share = (study.named_periods["calibration"][1] - first) / (last - first)
    if folder.facts("calibration")["engine"] == "embedded":
        each = settings.without_indices().run_count(plan.ranges) / EMBEDDED_SPEED_UP
    else:
        each = settings.within_budget(plan.ranges).without_indices().run_count(plan.ranges)
    runs = pending * each * share + len(study.scenarios) * (len(calibrations) + 2 * bool(checks.frozen_weather))
    cores = plan.workers or available_cores()
    minutes = runs * folder.facts(f"flow {reference_scenario(study)}")["run_seconds"] / cores / 60
    time = f"{minutes / 60:,.0f} hours" if minutes >= 120 else f"{minutes:.0f} minutes" if minutes >= 2 else "a minute"
    return f"about {time} on {cores} core{'s' * (cores > 1)}" if runs else ""
