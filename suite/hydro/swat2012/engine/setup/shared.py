"""Parameters of what all lanes of a block share, such as generated weather. Sets that differ in them run apart."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from suite.hydro.swat2012.export import Copy, scale_rain
from suite.hydro.swat2012.parameters import Edit, apply_edits
from suite.hydro.swat2012.project import Swat2012Data

_FLOOD_SEASONS = ("IFLOD1", "IFLOD2", "IFLOD1R", "IFLOD2R")


def is_shared(project: Swat2012Data, edit: Edit) -> bool:
    return edit.file == "wgn" or edit.name in _FLOOD_SEASONS or (edit.file == "pcp" and project.steps_a_day > 0)


def with_shared_edits(project: Swat2012Data, edits: Sequence[Edit], one_set: pd.DataFrame) -> Swat2012Data:
    """Return the project as it would be read from its changed files."""
    changes, inputs, weather = apply_edits(project, edits, one_set), dict(project.inputs), dict(project.weather)
    scales = [(edit, changes.pop((edit.file, edit.name))[:, 0]) for edit in edits if edit.file == "pcp"]
    if scales and "rain" in weather:
        scale_rain(copy := Copy(project), scales)
        weather["rain"] = tuple(replace(file, lines=copy.lines[file.path.name.lower()]) for file in weather["rain"])
    for (kind, name), values in changes.items():
        inputs[kind] = inputs[kind].replacing(**{name: values[..., 0]})
    return replace(project, inputs=inputs, weather=weather)
