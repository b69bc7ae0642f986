Subbasin:5 HRU:2 Luse:PAST Soil: VALLEY Slope: 0-9999 SYNTHETIC demo basin, not a real place

HYDGRP:                 C
SOL_ZMX:                          1400.0
ANION_EXCL:                                          0.5
SOL_CRK:                           0.5
TEXTURE:                   L-CL-CL
SOL_Z:                            300.0       800.0      1400.0
SOL_BD:                             1.3         1.4        1.45
SOL_AWC:                           0.18        0.16        0.14
SOL_K:                             14.0         6.0         4.0
SOL_CBN:                            1.8         0.7         0.3
CLAY:                              24.0        32.0        34.0
SILT:                              38.0        34.0        33.0
SAND:                              38.0        34.0        33.0
ROCK:                               0.0         0.0         0.0
SOL_ALB:                           0.15
USLE_K:                             0.3
SOL_EC:                             0.0
SOL_PH:                             0.0
SOL_CAL:                            0.0
