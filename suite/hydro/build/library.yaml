# What a basin description can name without defining it, beside the plants of plants.csv.
# Fertiliser, tillage and urban values and numbers are those of the databases distributed with SWAT2012.
# Curve numbers (soil groups A to D) are from USDA Technical Release 55 (1986), table 2-2.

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
  URMD: {<<: *town, ID: 2, FIMP: 0.38, FCIMP: 0.3}
  URML: &suburb {<<: *town, ID: 3, FIMP: 0.2, FCIMP: 0.17, TNCONC: 460, TPCONC: 196, TNO3CONC: 6}
  URLD: {<<: *suburb, ID: 4, FIMP: 0.12, FCIMP: 0.1}
  UCOM: {<<: *town, ID: 5, FIMP: 0.67, FCIMP: 0.62, CURBDEN: 0.28, DIRTMX: 200, THALF: 1.6, TNCONC: 420, TPCONC: 240,
         TNO3CONC: 5.5}
  UIDU: {<<: *town, ID: 6, FIMP: 0.84, FCIMP: 0.79, CURBDEN: 0.14, DIRTMX: 400, THALF: 2.35, TNCONC: 430, TPCONC: 104,
         TNO3CONC: 5.6}
  UTRN: &road {<<: *town, ID: 7, FIMP: 0.98, FCIMP: 0.95, CURBDEN: 0.12, DIRTMX: 340, THALF: 3.9, TNCONC: 480,
               TPCONC: 212, TNO3CONC: 6.3}
  UINS: {<<: *road, ID: 8, FIMP: 0.51, FCIMP: 0.47}
  URBN: {<<: *town, ID: 9, FIMP: 0.38, FCIMP: 0.3}

# The calendars and roughnesses are our own round figures. South of the equator the calendars move by six months.
management:
  none: []
  cut_yearly:
    - &feed {operation: auto_fertilise, month: 1, day: 1, AFERT_ID: NITRATE, AUTO_NSTRS: 0.9, AUTO_NAPP: 50, AUTO_NYR: 300}
    - {operation: harvest, month: 11, day: 15}
  # SWAT's usual rule only replaces the nitrogen of a harvest, so trees would starve and grow few leaves.
  unharvested: &standing
    - {<<: *feed, NSTRESS: 1, AUTO_NAPP: 20}
  deciduous: *standing  # It differs only in the tropics: see calendars.py.
  summer_crop:
    - {operation: plant, month: 5, day: 1}
    - {<<: *feed, month: 5, day: 2}
    - {operation: harvest_and_kill, month: 10, day: 1}
  winter_crop:
    - {operation: harvest_and_kill, month: 7, day: 1}
    - {operation: plant, month: 10, day: 15}
    - {<<: *feed, month: 10, day: 16}

# Every other plant is a cover as plants.csv describes it.
covers:
  AGRL: {plant: AGRL, curve_numbers: &rows [67, 78, 85, 89], management: summer_crop}  # straight rows, good
  CORN: {plant: CORN, curve_numbers: *rows, management: summer_crop}
  SOYB: {plant: SOYB, curve_numbers: *rows, management: summer_crop}
  WWHT: {plant: WWHT, curve_numbers: [63, 75, 83, 87], management: winter_crop}  # small grain, good
  FRST: {plant: FRST, curve_numbers: [36, 60, 73, 79], management: unharvested, inputs: {OV_N: 0.4}}  # woods, fair
  FRSE: {plant: FRSE, curve_numbers: [30, 55, 70, 77], management: unharvested, inputs: {OV_N: 0.4}}  # woods, good
  URHD: &lawn {plant: PAST, curve_numbers: [39, 61, 74, 80], management: cut_yearly, urban: URHD}  # open space, good
  URMD: {<<: *lawn, urban: URMD}
  URML: {<<: *lawn, urban: URML}
  URLD: {<<: *lawn, urban: URLD}
  UCOM: {<<: *lawn, urban: UCOM}
  UIDU: {<<: *lawn, urban: UIDU}
  UTRN: {<<: *lawn, urban: UTRN}
  UINS: {<<: *lawn, urban: UINS}
  URBN: {<<: *lawn, urban: URBN}
  WATR: &water {plant: WATR, curve_numbers: [98, 98, 98, 98], management: none}
  WATB: *water  # SWAT knows open water by the name WATR alone.
