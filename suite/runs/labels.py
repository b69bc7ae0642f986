"""What a run folder's tables call the parameter sets and the checks. The study writes them, and the report reads."""

CALIBRATED, UNCALIBRATED = "calibrated", "uncalibrated"
AS_DATED = "as dated"
"""The calibrated set under rain that the calibration's timing has not moved."""
OWN, SEEDED = "own ", "seed "
"""These begin the name of a set that was calibrated on one scenario, or with another seed."""

SHARED, PARAMETERS, SEED, FROZEN = "shared", "parameters", "seed", "frozen weather"
EACH_ITS_OWN = "each its own"

WHOLE_SEASONS, YEARLY_BLOCKS, CALENDAR_QUARTERS = "whole seasons", "yearly blocks", "calendar quarters"
"""What the bootstrap resampled for the scores' intervals."""

GAUGE_BASELINE, RAW_BASELINE = "gauges (baseline)", "raw {} (baseline)"
"""What is scored at held-out stations beside a correction, where the study has no such scenario."""

EXTENDING, REPLACING = "extending", "replacing"
"""What a study's weather does to the project's own: that under ``swat``, and that of a scenario."""

MODEL, ALL_STATIONS = "model", "all stations"
"""In the quality table: the subjects of a method's remark on what it has learned, and of days without any reading."""

SWAT_PROJECT, REPRODUCED = "SWAT project", "reproduced"
"""In the quality table: the source of the remarks on the project, and the action of those that were not mended."""
