"""All that is particular to the SWAT2012 executable. The runner and the study reach it through `KIND`."""

from suite.hydro.executables.seam import Kind
from suite.hydro.executables.swat2012.ignored import check_effective, neutral
from suite.hydro.executables.swat2012.rain import daily_own_rain
from suite.hydro.executables.swat2012.scratch import LeanCopy
from suite.hydro.export import export_project
from suite.hydro.parameter_table import DEFAULT_RANGES
from suite.hydro.parameters import check_ranges
from suite.hydro.project import read_project

KIND = Kind(
    name="SWAT2012",
    variable="SWAT2012_EXECUTABLE",
    commands=("swat2012", "SWAT2012", "SWAT_64rel"),
    reach_numbering="as in fig.fig",
    read_project=read_project,
    default_ranges=lambda project: DEFAULT_RANGES,
    check_parameters=check_effective,
    check_ranges=check_ranges,
    own_rain=daily_own_rain,
    export_project=export_project,
    open_scratch=LeanCopy,
    neutral=neutral,
)
