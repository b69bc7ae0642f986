"""The error for an option that the engine lacks."""

from suite.hydro.core.project import UnsupportedError
from suite.hydro.swatplus.txtinout.text import Row


def unsupported(row: Row, what: str) -> UnsupportedError:
    problem = f"The embedded engine does not have {what}."
    return UnsupportedError(problem, row.path, f"line {row.line}", "Run this project with the SWAT+ executable.")
