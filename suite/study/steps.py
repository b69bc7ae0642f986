"""The steps that run SWAT, and what each depends on."""

from suite.study.keys import code_key, key_of
from suite.study.settings import Study


def simulation_keys(study: Study, basin: str, scenarios: dict[str, str]) -> dict[str, str]:
    """Return each step's key, in the order that they run.

    Args:
        study: With the defaults that come from its inputs.
        basin: The key of the project, its engine, its days and its observed flow.
        scenarios: The key of each scenario's rain.
    """
    forcing = scenarios.get(study.calibration.forcing or "")
    calibration = key_of(basin, forcing, study.calibration, study.seed, code_key("study", "hydro", "calibration"))
    return {"calibration": calibration, "comparison": key_of(calibration, scenarios)}
