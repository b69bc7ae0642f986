# What a basin description can name without defining it.
# Plant, fertiliser, tillage and urban values and numbers are those of the databases distributed with SWAT2012.
# Curve numbers (soil groups A to D) are from USDA Technical Release 55 (1986), table 2-2.

plants:
  AGRL: &crop  # a generic summer crop
    {ID: 1, IDC: 4, BIO_E: 33.5, HVSTI: 0.45, BLAI: 3, FRGRW1: 0.15, LAIMX1: 0.05, FRGRW2: 0.5, LAIMX2: 0.95,
     DLAI: 0.64, CHTMX: 1, RDMX: 2, T_OPT: 30, T_BASE: 11, CNYLD: 0.0199, CPYLD: 0.0032, BN1: 0.044, BN2: 0.0164,
     BN3: 0.0128, BP1: 0.006, BP2: 0.0022, BP3: 0.0018, WSYF: 0.25, USLE_C: 0.2, GSI: 0.005, VPDFR: 4, FRGMAX: 0.75,
     WAVP: 8.5, CO2HI: 660, BIOEHI: 36, RSDCO_PL: 0.05, EXT_COEF: 0.65, BM_DIEOFF: 0.1}
  FRST: &forest  # mixed forest
    {<<: *crop, ID: 6, IDC: 7, BIO_E: 15, HVSTI: 0.76, BLAI: 5, FRGRW1: 0.05, FRGRW2: 0.4, DLAI: 0.99, CHTMX: 6,
     RDMX: 3.5, T_BASE: 10, CNYLD: 0.0015, CPYLD: 0.0003, BN1: 0.006, BN2: 0.002, BN3: 0.0015, BP1: 0.0007,
     BP2: 0.0004, BP3: 0.0003, WSYF: 0.01, USLE_C: 0.001, GSI: 0.002, WAVP: 8, BIOEHI: 16, ALAI_MIN: 0.75,
     BIO_LEAF: 0.3, MAT_YRS: 50, BMX_TREES: 1000}
  FRSE:  # evergreen forest
    {<<: *forest, ID: 8, FRGRW1: 0.15, LAIMX1: 0.7, FRGRW2: 0.25, LAIMX2: 0.99, CHTMX: 10, T_BASE: 0, WSYF: 0.6,
     MAT_YRS: 30}
  PAST: &pasture
    {<<: *crop, ID: 12, IDC: 6, BIO_E: 35, HVSTI: 0.9, BLAI: 4, FRGRW1: 0.05, FRGRW2: 0.49, DLAI: 0.99, CHTMX: 0.5,
     T_OPT: 25, T_BASE: 12, CNYLD: 0.0234, CPYLD: 0.0033, BN1: 0.06, BN2: 0.0231, BN3: 0.0134, BP1: 0.0084,
     BP2: 0.0032, BP3: 0.0019, WSYF: 0.9, USLE_C: 0.003, WAVP: 10}
  RNGE:  # range grasses
    {<<: *pasture, ID: 15, BIO_E: 34, BLAI: 2.5, LAIMX1: 0.1, FRGRW2: 0.25, LAIMX2: 0.7, DLAI: 0.35, CHTMX: 1,
     CNYLD: 0.016, CPYLD: 0.0022, BN1: 0.02, BN2: 0.012, BN3: 0.005, BP1: 0.0014, BP2: 0.001, BP3: 0.0007,
     BIOEHI: 39, EXT_COEF: 0.33}
  WATR: {ID: 18, IDC: 6, BM_DIEOFF: 0.1}  # open water
  CORN:
    {<<: *crop, ID: 19, BIO_E: 39, HVSTI: 0.5, BLAI: 6, DLAI: 0.7, CHTMX: 2.5, T_OPT: 25, T_BASE: 8, CNYLD: 0.014,
     CPYLD: 0.0016, BN1: 0.047, BN2: 0.0177, BN3: 0.0138, BP1: 0.0048, BP2: 0.0018, BP3: 0.0014, WSYF: 0.3,
     GSI: 0.007, WAVP: 7.2, BIOEHI: 45}
  WWHT:  # winter wheat
    {<<: *crop, ID: 28, IDC: 5, BIO_E: 30, HVSTI: 0.4, BLAI: 4, FRGRW1: 0.05, FRGRW2: 0.45, DLAI: 0.5, CHTMX: 0.9,
     RDMX: 1.3, T_OPT: 18, T_BASE: 0, CNYLD: 0.025, CPYLD: 0.0022, BN1: 0.0663, BN2: 0.0255, BN3: 0.0148,
     BP1: 0.0053, BP2: 0.002, BP3: 0.0012, WSYF: 0.2, USLE_C: 0.03, GSI: 0.006, WAVP: 6, BIOEHI: 39}
  SOYB:
    {<<: *crop, ID: 56, IDC: 1, BIO_E: 25, HVSTI: 0.31, DLAI: 0.6, CHTMX: 0.8, RDMX: 1.7, T_OPT: 25, T_BASE: 10,
     CNYLD: 0.065, CPYLD: 0.0091, BN1: 0.0524, BN2: 0.0265, BN3: 0.0258, BP1: 0.0074, BP2: 0.0037, BP3: 0.0035,
     WSYF: 0.01, GSI: 0.007, WAVP: 8, BIOEHI: 34, EXT_COEF: 0.45}

fertilisers:
  NITRATE: {ID: 1, FMINN: 1}
  PHOSPHOR: {ID: 2, FMINP: 1}
  UREA: {ID: 4, FMINN: 0.46, FNH3N: 1}
  MANURE: {ID: 45, FMINN: 0.01, FMINP: 0.004, FORGN: 0.03, FORGP: 0.007, FNH3N: 0.99}  # fresh, from beef cattle

tillages:
  PLOUGH: {ID: 1, EFFMIX: 0.95, DEPTIL: 150, RANRNS: 75}
  REDUCED: {ID: 3, EFFMIX: 0.25, DEPTIL: 100, RANRNS: 40}
  NOTILL: {ID: 4, EFFMIX: 0.05, DEPTIL: 25, RANRNS: 10}

urban:
  URHD: &town
    {ID: 1, FIMP: 0.6, FCIMP: 0.44, CURBDEN: 0.24, URBCOEF: 0.18, DIRTMX: 225, THALF: 0.75, TNCONC: 550, TPCONC: 223,
     TNO3CONC: 7.2, URBCN2: 98}
  URLD: {<<: *town, ID: 4, FIMP: 0.12, FCIMP: 0.1, TNCONC: 460, TPCONC: 196, TNO3CONC: 6}

# The calendars and roughnesses are our own round figures. South of the equator the calendars move by six months.
management:
  none: []
  unharvested:
    - &feed {operation: auto_fertilise, month: 1, day: 1, AFERT_ID: NITRATE, AUTO_NSTRS: 0.9, AUTO_NAPP: 50, AUTO_NYR: 300}
  cut_yearly:
    - *feed
    - {operation: harvest, month: 11, day: 15}
  summer_crop:
    - {operation: plant, month: 5, day: 1}
    - {<<: *feed, month: 5, day: 2}
    - {operation: harvest_and_kill, month: 10, day: 1}
  winter_crop:
    - {operation: harvest_and_kill, month: 7, day: 1}
    - {operation: plant, month: 10, day: 15}
    - {<<: *feed, month: 10, day: 16}

covers:
  AGRL: {plant: AGRL, curve_numbers: &rows [67, 78, 85, 89], management: summer_crop}  # straight rows, good
  CORN: {plant: CORN, curve_numbers: *rows, management: summer_crop}
  SOYB: {plant: SOYB, curve_numbers: *rows, management: summer_crop}
  WWHT: {plant: WWHT, curve_numbers: [63, 75, 83, 87], management: winter_crop}  # small grain, good
  PAST: {plant: PAST, curve_numbers: &grass [49, 69, 79, 84], management: cut_yearly}  # pasture or range, fair
  RNGE: {plant: RNGE, curve_numbers: *grass, management: cut_yearly}
  FRST: {plant: FRST, curve_numbers: [36, 60, 73, 79], management: unharvested, inputs: {OV_N: 0.4}}  # woods, fair
  FRSE: {plant: FRSE, curve_numbers: [30, 55, 70, 77], management: unharvested, inputs: {OV_N: 0.4}}  # woods, good
  URHD: {plant: PAST, curve_numbers: &lawn [39, 61, 74, 80], management: cut_yearly, urban: URHD}  # open space, good
  URLD: {plant: PAST, curve_numbers: *lawn, management: cut_yearly, urban: URLD}
  WATR: {plant: WATR, curve_numbers: [98, 98, 98, 98], management: none}
