# The demo's study. Every input is synthetic, so its scores show how swatsuite works and not how good a method is.
# To start your own study, copy this file and change the paths, which are relative to it.
name: Synthetic demo basin
synthetic: true
periods:  # 2013 is warm-up
  calibration: [2014-01-01, 2017-12-31]
  validation: [2018-01-01, 2020-12-31]
gauges:
  precipitation: synthetic_gauges.csv
  stations: synthetic_stations.csv
products:
  INFRARED: synthetic_infrared.nc
  MICROWAVE: synthetic_microwave.nc
predictors:
  dem: synthetic_dem.tif
  evaporation: synthetic_evaporation.nc
scenarios:
  GAUGES: {method: gauges}
  INFRARED: {method: raw, products: [INFRARED]}
  MICROWAVE: {method: raw, products: [MICROWAVE]}
  # A short training, to keep the demo quick.
  A-CNN-LSTM: {method: a-cnn-lstm, products: [INFRARED, MICROWAVE], sample_budget: 60000}
  MERGED: {method: merge, products: [INFRARED, MICROWAVE]}
cross_validation: {folds: 4}
swat:
  project: TxtInOut
  subbasins: synthetic_subbasins.geojson
discharge:
  - {file: synthetic_discharge.csv, column: outlet, reach: 6}
  - {file: synthetic_discharge.csv, column: upstream, reach: 3, role: validate}
calibration:
  forcing: GAUGES
  runs: 500
  iterations: 4
seed: 1
