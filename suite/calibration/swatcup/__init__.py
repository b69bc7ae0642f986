"""Read a SWAT-CUP project. docs/tutorials/swat-cup.md says what is taken from which file."""

from suite.calibration.swatcup.project import SwatCupProject, is_swatcup, read_swatcup

__all__ = ["SwatCupProject", "is_swatcup", "read_swatcup"]
