"""The values that a project with ISPROJ 3 gives each subbasin, on line 3 of its .sub file."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.txtinout.fortran import fixed_row, repeated
from suite.hydro.swat2012.txtinout.inputs import numbered_lines
from suite.hydro.swat2012.txtinout.layout import LAYOUTS

_NAMES = ("HARG_PETCO", "CNCOEF", "SMFMX", "SMFMN", "SFTMP", "SMTMP", "TIMP")
_COLUMNS = ((0, 8, 4), (0, 4, 2), *repeated(5, 8, 3))


def read_coefficients(folder: Folder, files: Sequence[str], applies: bool) -> dict[str, NDArray[np.float64]]:
    """Return each value by subbasin, or zeros if SWAT passes over the line."""
    rows = np.zeros((len(files), len(_NAMES)))
    for row, name in zip(rows, files if applies else (), strict=False):
        lines, numbers = numbered_lines(folder.lines(name), LAYOUTS["sub"])
        try:
            row[:] = fixed_row(lines[2], _COLUMNS)
        except ValueError:
            problem = f"With ISPROJ 3, SWAT stops unless this line is blank or holds {', '.join(_NAMES)}."
            raise folder.fault(name, numbers[2], problem, "Correct the line, or set ISPROJ to 0.") from None
    return dict(zip(_NAMES, rows.T, strict=True))
