# The Dongjiang above the Fengshuba reservoir, China: a published SWAT2012 project of 5,216 km² and 109 HRUs, with its
# own rain and measured discharge. As shipped its daily NSE is -0.38. 2011 and 2012 are warm-up, and 2018 has no record.
# The data is not part of this repository. Unpack the project first, from the repository's root:
#   python -m tarfile -e ../shared/data/swat2012/fengshuba/TxtInOut.tar.xz runs/fengshuba-project
name: Dongjiang at Fengshuba
periods:
  calibration: [2013-01-01, 2017-12-31]
  validation: [2019-01-01, 2021-12-31]
scenarios:
  OBS: {method: gauges}
swat:
  project: ../runs/fengshuba-project/TxtInOut
discharge:
  - {file: ../../shared/data/swat2012/fengshuba/observed.csv, reach: 15}
calibration:
  # The usual twelve and five more. As in the basin's published calibration, SOL_K gives much more lateral flow.
  parameters:
    r__CN2.mgt: [-0.4, 0.2]
    v__ALPHA_BF.gw: [0.01, 1]
    v__GW_DELAY.gw: [1, 450]
    v__GW_REVAP.gw: [0.02, 0.2]
    v__CANMX.hru: [0, 20]
    v__CH_N2.rte: [0.01, 0.3]
    v__CH_K2.rte: [0, 150]
    r__SOL_K().sol: [5, 15]
    v__GWQMN.gw: [0, 3000]
    v__ESCO.hru: [0.01, 1]
    v__SURLAG.bsn: [0.05, 24]
    r__SOL_BD().sol: [-0.2, 0.2]
    v__ALPHA_BNK.rte: [0.05, 1]
    r__SLSUBBSN.hru: [-0.5, 0.5]
    r__HRU_SLP.hru: [-0.5, 1]
    r__OV_N.hru: [-0.5, 5]
    v__CH_K1.sub: [0, 150]
seed: 1
