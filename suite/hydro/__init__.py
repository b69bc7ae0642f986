"""A SWAT2012 or SWAT+ project, a forcing and parameter sets to flow.

>>> project = read_project("TxtInOut")  # doctest: +SKIP
>>> flow = collect(open_simulator(project).simulate(forcing, sets), sets.index).flow  # doctest: +SKIP
"""

from suite.hydro.choice import open_simulator
from suite.hydro.executables.seam import Basin
from suite.hydro.forcing import check_forcing, read_forcing
from suite.hydro.kinds import export_project, kind_of, own_rain, read_project
from suite.hydro.parameter_table import DEFAULT_RANGES, PARAMETERS
from suite.hydro.parameters import check_parameters, read_parameter_sets
from suite.hydro.project import Project
from suite.hydro.simulation import simulate_project
from suite.hydro.simulator import OK, Simulator, collect

__all__ = [
    "DEFAULT_RANGES",
    "OK",
    "PARAMETERS",
    "Basin",
    "Project",
    "Simulator",
    "check_forcing",
    "check_parameters",
    "collect",
    "export_project",
    "kind_of",
    "open_simulator",
    "own_rain",
    "read_forcing",
    "read_parameter_sets",
    "read_project",
    "simulate_project",
]
