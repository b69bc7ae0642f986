"""The methods section, in a paper's voice. It says only what the run folder records as done."""

from collections.abc import Iterator

from suite.report.methods import calibration, flow, rain
from suite.report.words import ALL, joined
from suite.runs.reading import Run

_LIBRARIES = ("numpy", "scipy", "pandas", "xarray")


def methods(run: Run) -> dict[str, str]:
    """Return a paragraph for each part of the study that ran, by heading."""
    parts = {"Data": rain.data, "Precipitation scenarios": rain.scenarios, "Precipitation scores": rain.scores}
    if run.has_scored_flows:
        parts |= {
            "Model": flow.model,
            "Timing": flow.timing,
            "Calibration": calibration.search,
            "Sensitivity": calibration.sensitivity,
            "Comparison": flow.comparison,
            "Prediction interval": flow.prediction,
            "Checks of the ranking": flow.checks,
        }
    paragraphs = {heading: " ".join(part(run)) for heading, part in (parts | {"Software": _software}).items()}
    return {heading: text for heading, text in paragraphs.items() if text}


def _software(run: Run) -> Iterator[str]:
    versions, used = run.provenance["versions"], {settings["method"] for settings in run.study["scenarios"].values()}
    is_used = {
        **dict.fromkeys(("xgboost", "xgboost-cpu"), "xgboost" in used or "merge" in used),
        "torch": any("lstm" in method or method == "transformer" for method in used),
        "hydroeval": "runoff" in run.table_names,
        "SALib": "sensitivity_sobol" in run.table_names,
        "spotpy": run.study["calibration"]["method"] in ("dds", "sce-ua", "dream"),
    }
    names = [*_LIBRARIES, *(name for name in is_used if is_used[name])]
    libraries = joined((f"{name} {versions[name]}" for name in names if name in versions), ALL)
    yield f"The study ran in swatsuite {versions['swatsuite']} on Python {versions['python']}, with {libraries}."
    yield f"Its seed was {run.study['seed']}."
