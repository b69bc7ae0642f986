"""Choose the revision, the executable and the engine for a project."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path

from suite.errors import InputError, Location
from suite.hydro.core.project import EarlierRun, Project
from suite.hydro.core.revision import revision_of_program, stated_revisions
from suite.hydro.core.simulator import Simulator, collect
from suite.hydro.running.cluster import Cluster, ClusterEngine, ClusterWorkers
from suite.hydro.running.embedded import EmbeddedEngine
from suite.hydro.running.executable import ExecutableEngine, find_executable, named_executable
from suite.hydro.running.local import LocalWorkers
from suite.hydro.running.probe import LEAST_NSE, agreement

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Choice:
    """A project as the chosen revision, the executable to run it with, and words that say why that revision."""

    project: Project
    executable: Path | None
    reason: str


def choose(
    project: Project, engine: str = "auto", executable: Location | None = None, revision: str | int | None = None
) -> Choice:
    """Settle the revision: the one given, else the named executable's, else the folder's, else that of one on PATH.

    An executable of another revision is left unused, with a notice, if the embedded engine can take its place.
    """
    model = project.model
    program = find_executable(model, executable) if engine != "embedded" or executable else None
    is_named = bool(named_executable(model, executable))
    offered = revision_of_program(model, program) if program else None
    stated = stated_revisions(model, project.folder)
    if revision:
        project, reason = project.with_revision(revision), "as you asked"
    elif offered and (is_named or not stated):
        project, reason = project.with_revision(offered), "as the executable states"
    elif stated:
        project, reason = _by_outputs(project, stated)
    else:
        reason = "the default for this project, as no output in its folder names one"

    # A named program that does not say what it is has the user's trust, and one that PATH offers has not.
    differs = offered != project.revision if offered else not is_named and bool(revision or stated)
    if program and engine != "embedded" and differs:
        conflict = f"{program} is {f'revision {offered}' if offered else 'of an unknown revision'}"
        conflict += f", but the project's is {project.revision}, {reason}."
        if engine == "auto" and embedded_engine_runs(project):
            log.warning(
                "%s The embedded engine runs it as %s, and that program is not used.", conflict, project.revision
            )
            program = None
        elif revision and offered:
            raise InputError(conflict, remedy="Name an executable of that revision, or leave the revision out.")
        else:
            log.warning("%s The flow is that program's. %s", conflict, model.how_to_name)
            project, reason = (
                (project.with_revision(offered), "as the executable states") if offered else (project, reason)
            )
    program = None if engine == "embedded" else program
    if not program and project.engine_revision not in (None, project.revision):
        _tell_stand_in(project)
    return Choice(project, program, reason)


def embedded_engine_runs(project: Project) -> bool:
    """Say whether the embedded engine accepts a project."""
    try:
        project.kernel()
    except InputError:
        return False
    return True


def against_earlier_run(simulator: Simulator, earlier: EarlierRun) -> tuple[float, float]:
    """Return the NSE and the difference in volume [%] of the unchanged project against the user's own last run."""
    daily, periods = collect(simulator.simulate())["flow"][0, :, 0].to_series(), earlier.flow.index
    return agreement(daily.groupby(daily.index.to_period(periods.freq)).mean()[periods], earlier.flow)


def _against_stored_flow(project: Project) -> tuple[float, float] | None:
    try:
        earlier = project.earlier_run()
        return against_earlier_run(EmbeddedEngine(project, workers=1), earlier) if earlier else None
    except InputError:  # the flow cannot be read, or the engine lacks an option
        return None


def _by_outputs(project: Project, stated: dict[str, str]) -> tuple[Project, str]:
    """A heading may be left from an older run. Where they disagree, the stored flow decides, if there is one."""
    trusted, candidates = (
        next(iter(stated)),
        {revision: project.with_revision(revision) for revision in stated.values()},
    )
    if len(candidates) == 1:
        return candidates[stated[trusted]], f"as {trusted} states"
    scores = {revision: score[0] for revision, each in candidates.items() if (score := _against_stored_flow(each))}
    if scores and scores[best := max(scores, key=scores.__getitem__)] >= LEAST_NSE:
        chosen, reason = candidates[best], "as it gives the folder's stored flow"
    else:
        chosen, reason = candidates[stated[trusted]], f"as {trusted} states"
    listed = ", ".join(f"{revision} in {name}" for name, revision in stated.items())
    log.warning("The folder's outputs name several revisions: %s. %s is taken, %s.", listed, chosen.revision, reason)
    return chosen, reason


def _tell_stand_in(project: Project) -> None:
    """Say how well the nearest revision stands in for one that is older than any that the engine has."""
    checked = "The folder holds no flow to check that against."
    if score := _against_stored_flow(project):
        nse = f"NSE {score[0]:.3f} and " if math.isfinite(score[0]) else ""  # one printed year has no NSE
        checked = f"Against the folder's stored flow it has {nse}{score[1]:+.1f}% volume."
    message = "The embedded engine runs revision %s as %s, the nearest that it has. %s Only an executable is exact. %s"
    log.warning(message, project.revision, project.engine_revision, checked, project.model.how_to_name)


def open_simulator(
    project: Project,
    engine: str = "auto",
    executable: Location | None = None,
    workers: int | None = None,
    cluster: Cluster | None = None,
    timeout_seconds: float | None = None,
) -> Simulator:
    """Return the simulator for a project. A project that it cannot run is an InputError that names the option.

    With ``auto``, a project runs on its model's embedded engine, if there is one, unless an executable is passed.
    """
    if engine not in ("auto", "embedded", "executable"):
        raise InputError(f"There is no engine '{engine}'.", remedy="Choose auto, embedded or executable.")
    if workers is not None and workers < 1:
        raise InputError(f"There cannot be {workers} workers.", remedy="Ask for one or more.")
    model = project.model
    if engine == "embedded" or (engine == "auto" and executable is None):
        return ClusterEngine(cluster, project) if cluster else EmbeddedEngine(project, workers)
    if not (program := find_executable(model, executable)):
        raise InputError(f"No {model.name} executable was found.", project.folder, None, model.how_to_name)
    where = ClusterWorkers(cluster, project, program) if cluster else LocalWorkers(project, program, workers)
    return ExecutableEngine(project, program, where, timeout_seconds)
