Subbasin:1 HRU:1 Luse:FRSE Soil: HILL Slope: 0-9999 SYNTHETIC demo basin, not a real place

HYDGRP:                 B
SOL_ZMX:                           900.0
ANION_EXCL:                                          0.5
SOL_CRK:                           0.5
TEXTURE:                   SL-L
SOL_Z:                            250.0       900.0
SOL_BD:                             1.3        1.45
SOL_AWC:                           0.14        0.12
SOL_K:                             35.0        18.0
SOL_CBN:                            2.2         0.6
CLAY:                              14.0        20.0
SILT:                              43.0        40.0
SAND:                              43.0        40.0
ROCK:                               0.0         0.0
SOL_ALB:                           0.15
USLE_K:                             0.3
SOL_EC:                             0.0
SOL_PH:                             0.0
SOL_CAL:                            0.0
