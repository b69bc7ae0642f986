# Little River at gauge J, Georgia, USA: a SWAT+ project of 22 km², with its own rain gauge and measured discharge.
# The data is not part of this repository, and the study needs a SWAT+ executable in SWATPLUS_EXECUTABLE.
# Unpack the project first, from the repository's root:
#   python -m tarfile -e ../shared/data/swatplus/little_river/TxtInOut.tar.xz runs/little-river-project
name: Little River at gauge J
periods:
  calibration: [2006-01-01, 2012-12-31]
  validation: [1995-01-01, 2005-12-31]
scenarios:
  OBS: {method: gauges}
swat:
  project: ../runs/little-river-project/TxtInOut
discharge:
  - {file: ../../shared/data/swatplus/little_river/observed.csv, reach: 1}
calibration:
  forcing: OBS
  runs: 100
  iterations: 3
seed: 1
