"""The checks that a project and its parameters pass before the engine runs them."""

from itertools import chain

import numpy as np

from suite.hydro.swat2012.engine.support.management import drain_faults, management_faults, pothole_faults
from suite.hydro.swat2012.engine.support.network import network_faults
from suite.hydro.swat2012.engine.support.settings import setting_faults, value_faults
from suite.hydro.swat2012.engine.support.soils import soil_faults
from suite.hydro.swat2012.engine.support.sub_daily import sub_daily_faults
from suite.hydro.swat2012.project import Swat2012Data


def check_support(project: Swat2012Data) -> None:
    """Raise an InputError for the first thing that the engine cannot run as SWAT would."""
    checks = (setting_faults, soil_faults, sub_daily_faults, network_faults, management_faults, value_faults)
    if fault := next((fault for check in checks for fault in check(project)), None):
        raise fault


def check_brought_in(project: Swat2012Data, names: set[str]) -> None:
    """Raise an InputError for parameters that bring drains or potholes that the engine refuses."""
    everywhere = np.ones(len(project.hru_lines), bool)
    drains = drain_faults(project, everywhere & bool(names & {"DDRAIN", "DDRAIN_BSN"}))
    if fault := next(chain(drains, pothole_faults(project, everywhere & ("POT_FR" in names))), None):
        raise fault
