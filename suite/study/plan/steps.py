"""The steps that follow the precipitation."""

from dataclasses import dataclass

from suite.runs.labels import OWN, SEEDED
from suite.study.settings.calibration import Checks
from suite.study.settings.study import Study


@dataclass(frozen=True)
class Repeat:
    """A calibration that is made only to check the ranking.

    Attributes:
        name: Of its parameter set in the tables.
        step: Its name in ``provenance.json``.
        task: What its progress bar says.
    """

    name: str
    step: str
    task: str
    scenarios: tuple[str, ...]
    seed: int


def reference_scenario(study: Study) -> str:
    """Return the scenario that gives the band, the diagnostics and the frozen weather."""
    named = [study.calibration.forcing] if study.calibration.forcing in study.scenarios else []
    of_gauges = [name for name, method in study.scenarios.items() if method.method == "gauges"]
    return next(name for name in (*named, *of_gauges, *study.scenarios) if name is not None)


def calibration_scenarios(study: Study) -> tuple[str, ...]:
    """Return the scenarios that the shared set is fitted to, the reference first. The user's own values have none."""
    if not study.calibration.needs_forcing:
        return ()
    others = () if study.calibration.forcing in study.scenarios else sorted(study.scenarios)
    return tuple(dict.fromkeys((reference_scenario(study), *others)))


def seed_repeats(study: Study, checks: Checks) -> list[Repeat]:
    """Return the shared calibration under the next seeds. They keep its time offset, and take none of its runs."""
    seeds = [(study.seed + 1 + count) % 2**32 for count in range(checks.other_seeds or 0)]
    scenarios = calibration_scenarios(study)
    return [
        Repeat(f"{SEEDED}{seed}", f"calibration with seed {seed}", f"Calibrating with seed {seed}", scenarios, seed)
        for seed in seeds
    ]


def repeats(study: Study, checks: Checks) -> list[Repeat]:
    """Return each scenario's calibration on its own, unless the shared set already is that, and then the seeds'."""
    names = [name for name in study.scenarios if checks.own_forcing and (name,) != calibration_scenarios(study)]
    own = [
        Repeat(OWN + name, f"calibration on {name}", f"Calibrating on {name}", (name,), study.seed) for name in names
    ]
    return own + seed_repeats(study, checks)
