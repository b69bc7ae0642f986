"""Which engine searches, which one gives the reported flows, and what the run folder says of them."""

import logging
from pathlib import Path

import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.hydro.checkpoints import Simulate, resumable
from suite.hydro.executables.runner import ExecutableEngine
from suite.hydro.probe import probe
from suite.hydro.simulator import Simulator
from suite.study.folder import Facts
from suite.study.plan import Plan

log = logging.getLogger(__name__)


def about_executable(simulator: Simulator) -> Facts:
    """Identify the executable, if that is what has run."""
    if not isinstance(simulator, ExecutableEngine):
        return {}
    program = {"path": str(simulator.executable), "revision": simulator.revision, "sha256": simulator.sha256}
    return {"executable": program}


def search_engine(plan: Plan, forcing: pd.DataFrame | None, checkpoints: Path) -> tuple[Simulate, Facts]:
    """Return the function that the search calls, which stores its runs, and the facts of that choice."""
    reaches, simulator = [gauge.reach for gauge in plan.gauges], plan.simulator

    def stored(engine: Simulator, name: str) -> Simulate:
        (checkpoints / name).mkdir(exist_ok=True)
        return resumable(lambda sets: engine.simulate(forcing, sets, reaches), checkpoints / name)

    simulate = stored(simulator, "runs")
    if isinstance(simulator, ExecutableEngine):
        plan.progress("Trial run", 0, 1)
        simulator.prove(forcing, reaches)
        plan.progress("Trial run", 1, 1)
    facts: Facts = {"engine": simulator.name} | about_executable(simulator)
    if not (
        isinstance(simulator, ExecutableEngine)
        and plan.swat.engine == "auto"
        and isinstance(plan.project, hydro.Project)
    ):
        return simulate, facts

    try:
        embedded = plan.open_simulator("embedded")
        embedded.simulate(forcing, pd.DataFrame(plan.ranges), reaches)  # checks, and runs nothing
    except InputError as refusal:
        log.warning("%s The executable makes every run, which is slower.", refusal.problem)
        return simulate, facts
    quick = stored(embedded, "embedded")
    plan.progress("Probing", 0, 1)
    scores = probe(quick, simulate, plan.ranges)
    plan.progress("Probing", 1, 1)
    worst = scores["nse"].min(skipna=False), scores["volume_percent"].abs().max(skipna=False)
    nse, volume = (round(float(score), 5) if abs(score) < float("inf") else None for score in worst)
    facts["probe"] = {"agrees": bool(scores["agrees"].all()), "least_nse": nse, "most_volume_percent": volume}
    if facts["probe"]["agrees"]:
        return quick, facts | {"engine": embedded.name}
    message = "The embedded engine does not match the %s (NSE %.4f, volume %.1f%% apart), so that makes every run."
    log.warning(message, simulator.name, *worst)
    return simulate, facts
