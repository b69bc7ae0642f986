"""The study file, the stages in order, the run folder and the comparison.

``settings`` reads the file, ``plan`` opens its inputs and keys each step, and ``checks`` refuses what cannot work.
``stages`` then runs the steps of ``correction``, ``calibration`` and ``comparison`` in a ``folder``, on the
``engines`` that the study has. ``template`` writes a first study file, and ``review`` lists all that is wrong with one.
"""

from suite.study.folder import claim_run_folder
from suite.study.review import check_study
from suite.study.settings import load_study
from suite.study.stages import calibrate_study, compare_study, correct_study, export_scenario, report_study, run_study
from suite.study.template import init_study

__all__ = [
    "calibrate_study",
    "check_study",
    "claim_run_folder",
    "compare_study",
    "correct_study",
    "export_scenario",
    "init_study",
    "load_study",
    "report_study",
    "run_study",
]
