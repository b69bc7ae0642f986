"""The study file, the stages in order, the run folder and the comparison.

``settings`` reads the file, ``plan`` opens its inputs and keys each step, and ``checks`` refuses what cannot work.
``stages`` then runs the steps of ``correction``, ``calibration`` and ``comparison`` in a ``folder``.
"""

from suite.study.folder import claim_run_folder
from suite.study.stages import calibrate_study, compare_study, correct_study, export_scenario, report_study, run_study

__all__ = [
    "calibrate_study",
    "claim_run_folder",
    "compare_study",
    "correct_study",
    "export_scenario",
    "report_study",
    "run_study",
]
