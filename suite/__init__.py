"""Which precipitation should drive my SWAT model, and how sure can I be?

Every command of ``swatsuite`` is one function here. Each is imported on first use, so that no command pays for the
libraries of another.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "InputError": "suite.errors",
    "apply_saved_model": "suite.precip",
    "apply_undercatch": "suite.precip.undercatch",
    "build_project": "suite.hydro.build",
    "calibrate_study": "suite.study",
    "check_study": "suite.study",
    "compare_study": "suite.study",
    "correct_study": "suite.study",
    "export_scenario": "suite.study",
    "filter_bucket": "suite.precip.undercatch",
    "fit_undercatch": "suite.precip.undercatch",
    "init_study": "suite.study",
    "load_study": "suite.study",
    "open_run": "suite.report",
    "report_study": "suite.study",
    "report_undercatch": "suite.report.undercatch",
    "run_demo": "suite.demo",
    "run_study": "suite.study",
    "simulate_project": "suite.hydro",
    "summarize_run": "suite.report",
    "transfer_undercatch": "suite.precip.undercatch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'suite' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
