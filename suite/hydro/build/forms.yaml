# What a new file of each kind holds, beyond the fields of txtinout/layout.py. Keys that are numbers are lines.
#   text      a line as it is written
#   others    inputs that do not change daily flow, on that line and the lines after it
#   defaults  values other than 0. For most of the rest, SWAT reads 0 as "use your own default"

cio:
  text:
    {2: Written by swatsuite build, 6: Routing commands, 7: fig.fig, 12: Weather,
     34: Rain files, 38: Temperature files, 46: Basin inputs, 47: basins.bsn, 48: Databases, 49: plant.dat,
     50: till.dat, 51: pest.dat, 52: fert.dat, 53: urban.dat, 54: Special runs, 57: "", 58: Output,
     63: Variables to print, 64: "for reaches", 66: "for subbasins", 68: "for HRUs", 70: HRUs to print,
     65: "   2   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0",
     67: "   1   3   4   9   0   0   0   0   0   0   0   0   0   0   0",
     69: "   1   6  22   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0",
     71: "   1   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0   0",
     72: Atmospheric deposition file, 78: ""}
  others: {15: IDT, 33: FCSTCYCLES, 62: IPRP, 74: IPHR ISTO ISOL I_SUBW, 79: IA_B IHUMUS ITEMP ISNOW IMGT IWTR}
  defaults: {REXP: 1.3, IPRINT: 1}

bsn:
  text:
    {2: Land, 3: Snow and evaporation, 17: Surface runoff, 25: Nutrients, 35: Pesticides, 37: Algae and oxygen,
     39: Bacteria, 56: "   0", 57: Channels, 64: basins.wwq, 94: Further options,
     108: Urban types that bypass structures, 109: "", 110: Sub-daily erosion}
  others:
    {15: EVLAI, 22: PRF_BSN SPCON SPEXP, 36: PERCOP, 38: ISUBWQ,
     40: WDPQ WGPQ WDLPQ WGLPQ WDPS WGPS WDLPS WGLPS BACTKDQ THBACT WOF_P WOF_LP WDPF WGPF WDLPF WGLPF,
     63: IWQ, 67: IRTPEST, 72: BACT_SWF BACTMX BACTMINLP BACTMINP WDLPRCH WDPRCH WDLPRES WDPRES TB_ADJ,
     83: TDRAIN_BSN GDRAIN_BSN, 91: CH_ONCO_BSN CH_OPCO_BSN HLIFE_NGW_BSN, 95: BC1_BSN BC2_BSN BC3_BSN BC4_BSN,
     102: VCRIT, 104: RES_STLR_CO BFLO_DIST IUH UHALPHA,
     111: EROS_SPL RILL_MULT EROS_EXPO SUBD_CHSED C_FACTOR CH_D50 SIG_G RE_BSN SDRAIN_BSN, 121: PC_BSN LATKSATF_BSN,
     126: IABSTR, 128: R2ADJ_BSN SSTMAXD_BSN ISMAX, 134: SFSEDMEAN SFSEDSTDEV SALT_NUM}
  defaults:
    {SFTMP: 1, SMTMP: 0.5, SMFMX: 4.5, SMFMN: 4.5, TIMP: 1, SNOCOVMX: 1, SNO50COV: 0.5, ESCO: 0.95, EPCO: 1, SURLAG: 4,
     RCN: 1, CMN: 0.0003, N_UPDIS: 20, P_UPDIS: 20, NPERCO: 0.2, PPERCO: 10, PHOSKD: 175, PSP: 0.4, RSDCO: 0.05,
     MSK_CO1: 0.75, MSK_CO2: 0.25, MSK_X: 0.2, EVRCH: 0.6, CNCOEF: 1, CDN: 1.4, SDNCO: 1.3, CN_FROZ: 0.000862,
     IUH: 1, UHALPHA: 5}

sub:
  text:
    {3: "", 4: Weather, 14: Elevation bands, 15: "ELEVB: centre of each band [m]", 17: "ELEVB_FR: share of each band",
     19: "SNOEB: initial snow in each band [mm]", 24: Tributaries, 30: Ponds and wetlands, 32: Withdrawals,
     36: "RFINC: change of rain [%], January to June", 38: July to December,
     40: "TMPINC: change of temperature, January to June", 42: July to December,
     44: "RADINC: change of radiation, January to June", 46: July to December,
     48: "HUMINC: change of humidity, January to June", 50: July to December, 52: HRUs,
     54: "", 55: Potholes, 56: "", 57: Floodplain, 58: "", 59: Riparian zone, 60: "", 61: Files of each HRU}
  others: {13: FCST_REG}
  defaults: {CH_S1: 0.01, CH_N1: 0.05, CO2: 330}

hru:
  text: {18: Pothole, 25: "", 26: "", 27: ""}
  others:
    {7: LAT_SED, 16: FLD_FR RIP_FR, 19: POT_TILE POT_VOLX POT_VOL POT_NSED POT_NO3L,
     28: EVPOT DIS_STREAM CF CFH CFDEC SED_CON ORGN_CON ORGP_CON SOLN_CON SOLP_CON POT_SOLP POT_K N_REDUC N_LAG N_LN N_LNCO,
     45: R2ADJ}
  defaults: {SLSUBBSN: 60, OV_N: 0.15, DEP_IMP: 6000}

mgt:
  text:
    {3: Plant at the start, 9: General, 15: Urban land, 18: Irrigation, 24: Tile drains, 28: Rotation, 30: Operations}
  others: {2: NMGT, 14: FILTERW, 29: NROT}
  defaults: {BIOMIX: 0.2, USLE_P: 1}

sol:
  others: {14: SILT SAND, 19: SOL_EC SOL_PH}
  defaults: {ANION_EXCL: 0.5, SOL_CRK: 0.5, SOL_ALB: 0.15, USLE_K: 0.3}

chm:
  text: {2: "Initial nutrients by layer [mg/kg]; 0 lets SWAT estimate them", 3: ""}

gw:
  others: {10: GWHT GW_SPYLD SHALLST_N GWSOLP HLIFE_NGW LAT_ORGN LAT_ORGP}
  defaults:
    {SHALLST: 1000, DEEPST: 2000, GW_DELAY: 31, ALPHA_BF: 0.048, GWQMN: 1000, GW_REVAP: 0.02, REVAPMN: 750,
     RCHRG_DP: 0.05, GWHT: 1, GW_SPYLD: 0.003, ALPHA_BF_D: 0.01}

rte:
  others: {9: CH_COV2, 13: CH_ONCO CH_OPCO, 16: CH_BNK_BD CH_BED_BD CH_BNK_KD CH_BED_KD CH_BNK_D50 CH_BED_D50}
  defaults: {CH_S2: 0.002, CH_N2: 0.035}

pnd:
  text: {2: Ponds, 25: "", 28: Wetlands}
  others:
    {9: PND_SED PND_NSED, 15: PSETLP1 PSETLP2 NSETLP1 NSETLP2 CHLAP SECCIP PND_NO3 PND_SOLP PND_ORGN PND_ORGP,
     26: IPND1 IPND2, 35: WET_SED WET_NSED,
     38: PSETLW1 PSETLW2 NSETLW1 NSETLW2 CHLAW SECCIW WET_NO3 WET_SOLP WET_ORGN WET_ORGP}

wus:
  text: {2: "Withdrawals [10^4 m3 a day], January to June and July to December:", 3: "pond, reach, shallow and deep aquifer"}

wgn: {}

sno: {}

res:
  text:
    {15: "OFLOWMX: largest outflow [m3/s], January to June", 17: July to December,
     19: "OFLOWMN: smallest outflow [m3/s], January to June", 21: July to December,
     28: "STARG: target storage [10^4 m3], January to June", 30: July to December,
     33: "WURESN: withdrawal [10^4 m3 a day], January to June", 35: July to December}
  others: {10: RES_SED RES_NSED RES_D50}
