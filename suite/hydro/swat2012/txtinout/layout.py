"""Where each input stands in SWAT's files. SWAT goes by line number and ignores the labels."""

from dataclasses import dataclass
from typing import Literal

from suite.hydro.swat2012.txtinout.fortran import repeated

MAX_LAYERS = 10
"""As many as the interfaces write, and as a .chm file holds."""
READABLE_LAYERS = 11
"""SWAT looks for four more depths than its deepest soil has, and finds at most fifteen on a line."""
MAX_BANDS = 10


@dataclass(frozen=True)
class Field:
    """One input: a number, a row of numbers on one or more lines, or a piece of text."""

    lines: tuple[int, ...]
    kind: Literal["real", "integer", "free row", "fixed row", "text"] = "real"
    columns: tuple[tuple[int, int, int], ...] = ()
    text: tuple[int, int] = (0, 13)
    default: float = 0.0

    @property
    def size(self) -> int:
        """How many numbers a row holds."""
        return len(self.lines) * (len(self.columns) or 6)


@dataclass(frozen=True)
class FileLayout:
    """One kind of file.

    Attributes:
        fields: The inputs that can change flow, by SWAT's names.
        required: The file may stop after this line; what is left out takes its default.
        literal: Lines that SWAT reads as they come. Before any other line it skips blank ones.
    """

    fields: dict[str, Field]
    required: int
    literal: frozenset[int]


def _reals(**lines: int) -> dict[str, Field]:
    return {name: Field((line,)) for name, line in lines.items()}


def _integers(**lines: int) -> dict[str, Field]:
    return {name: Field((line,), "integer") for name, line in lines.items()}


def _names(**lines: int) -> dict[str, Field]:
    return {name: Field((line,), "text") for name, line in lines.items()}


def _rows(columns: tuple[tuple[int, int, int], ...], **lines: int | tuple[int, int]) -> dict[str, Field]:
    kind: Literal["fixed row", "free row"] = "fixed row" if columns else "free row"
    return {name: Field(at if isinstance(at, tuple) else (at,), kind, columns) for name, at in lines.items()}


def _text(line: int, start: int, stop: int) -> Field:
    return Field((line,), "text", text=(start, stop))


def _literal(*lines: int, after: int = 200) -> frozenset[int]:
    return frozenset((*lines, *range(after + 1, 201)))


_ALL = _literal(after=0)
_BY_LAYER = repeated(READABLE_LAYERS, 12, 2, skip=27)

# fmt: off
LAYOUTS = {
    "cio": FileLayout(
        _integers(NBYR=8, IYR=9, IDAF=10, IDAL=11, IGEN=13, PCPSIM=14, IDT=15,
                  IDIST=16, NRGAGE=18, NRTOT=19, NRGFIL=20,
                  TMPSIM=21, NTGAGE=22, NTTOT=23, NTGFIL=24, SLRSIM=25, NSTOT=26, RHSIM=27, NHTOT=28, WNDSIM=29,
                  NWTOT=30, FCSTYR=31, FCSTDAY=32, ISPROJ=55, ICLB=56, IPRINT=59, NYSKIP=60, ILOG=61,
                  I_SUBW=77, ICALEN=85)
        | _reals(REXP=17)
        | _names(FIGFILE=7, SLRFILE=42, RHFILE=43, WNDFILE=44, FCSTFILE=45, BSNFILE=47, PLANTDB=49, TILLDB=50,
                 FERTDB=52, URBANDB=53, ATMOFILE=73, SEPTDB=78)
        | {"RFILE": Field((35, 36, 37), "text", text=(0, 78)), "TFILE": Field((39, 40, 41), "text", text=(0, 78))},
        71, _literal(*range(1, 8), 12, *range(34, 55), 57, 58, 63, 64, 66, 68, 70, 72, 73, 78),
    ),
    "bsn": FileLayout(
        _reals(SFTMP=4, SMTMP=5, SMFMX=6, SMFMN=7, TIMP=8, SNOCOVMX=9, SNO50COV=10, ESCO=13, EPCO=14, EVLAI=15,
               FFCB=16,
               SURLAG=20, ADJ_PKR=21, RCN=26, CMN=27, N_UPDIS=28, P_UPDIS=29, NPERCO=30, PPERCO=31, PHOSKD=32, PSP=33,
               RSDCO=34, MSK_CO1=59, MSK_CO2=60, MSK_X=61, TRNSRCH=65, EVRCH=66, CNCOEF=69, CDN=70, SDNCO=71,
               THBACT=49, TB_ADJ=80, BFLO_DIST=105, UHALPHA=107, IABSTR=126,
               DEPIMP_BSN=81, DDRAIN_BSN=82, TDRAIN_BSN=83, GDRAIN_BSN=84,
               CN_FROZ=85, SMXCO=87, FIXCO=88, NFIXMX=89, ANION_EXCL_BSN=90,
               DECR_MIN=99, RSD_COVCO=101, RE_BSN=118, SDRAIN_BSN=119, DRAIN_CO_BSN=120,
               LATKSATF_BSN=122, R2ADJ_BSN=128, SSTMAXD_BSN=129, CO2_X2=132, CO2_X=133)
        | _integers(IPET=11, IEVENT=18, ICRK=19, IRTE=58, IDEG=62, ICN=68, ICFAC=100, CSWAT=103, IUH=106,
                    ITDRN=123, IWTDN=124,
                    SOL_P_MODEL=125, IATMODEP=127, ISMAX=130, IROUTUNIT=131, ISUB_SAV=137)
        | _rows(repeated(1, 4, 0), ISED_DET=56) | _names(PETFILE=12) | {"DORM_HR": Field((86,), default=-1.0)},
        72, _literal(1, 2, 3, 12, 17, 25, 35, 37, 39, 56, 57, 64, 94, 109),
    ),
    "sub": FileLayout(
        _reals(SUB_KM=2, SUB_LAT=5, SUB_ELEV=6, PLAPS=21, TLAPS=22, SNO_SUB=23, CH_L1=25, CH_S1=26, CH_W1=27,
               CH_K1=28, CH_N1=29, CO2=35)
        | _integers(IRGAGE=7, ITGAGE=8, ISGAGE=9, IHGAGE=10, IWGAGE=11, HRUTOT=53)
        | _rows(repeated(MAX_BANDS, 8, 1), ELEVB=16, ELEVB_FR=18, SNOEB=20)
        | _rows(repeated(6, 8, 1), RFINC=(37, 39), TMPINC=(41, 43), RADINC=(45, 47), HUMINC=(49, 51))
        | _names(WGNFILE=12, PNDFILE=31, WUSFILE=33) | {"SNOFILE": _text(34, 0, 80)},
        61, _literal(1, 3, 4, 12, *range(14, 21), 24, *range(30, 35), *range(36, 53), after=53),
    ),
    "hru": FileLayout(
        _reals(HRU_FR=2, SLSUBBSN=3, HRU_SLP=4, OV_N=5, LAT_TTIME=6, SLSOIL=8, CANMX=9, ESCO=10, EPCO=11, RSDIN=12,
               ERORGN=13, ERORGP=14, POT_FR=15, POT_TILE=19, POT_VOLX=20, POT_VOL=21, DEP_IMP=24, EVPOT=28,
               CF=30, CFH=31, CFDEC=32, POT_K=39,
               SURLAG=44, R2ADJ=45, CMN=46, CDN=47, NPERCO=48,
               PHOSKD=49, PSP=50, SDNCO=51)
        | _integers(IWETILE=52, IWETGW=53) | {"TITLE": _text(1, 0, 200)},
        8, _literal(1, 18, 25, 26, 27),
    ),
    "mgt": FileLayout(
        _reals(LAI_INIT=6, BIO_INIT=7, PHU_PLT=8, BIOMIX=10, CN2=11, USLE_P=12, BIO_MIN=13, FLOWMIN=21, DIVMAX=22,
               FLOWFR=23, DDRAIN=25, TDRAIN=26, GDRAIN=27)
        | _integers(IGRO=4, PLANT_ID=5, IURBAN=16, URBLU=17, IRRSC=19, IRRNO=20),
        30, _literal(1, 3, 9, 15, 18, 24, after=27),
    ),
    "sol": FileLayout(
        _rows(_BY_LAYER, SOL_Z=8, SOL_BD=9, SOL_AWC=10, SOL_K=11, SOL_CBN=12, CLAY=13, SILT=14,
              SAND=15, ROCK=16, SOL_PH=20,
              SOL_CAL=21)
        | _rows(_BY_LAYER[:1], SOL_ALB=17, USLE_K=18) | _rows(((28, 12, 2),), SOL_ZMX=4)
        | _rows(((51, 5, 3),), ANION_EXCL=5) | _rows(((33, 5, 3),), SOL_CRK=6)
        | _rows(((27 + 12 * READABLE_LAYERS, 12, 2),), SOL_Z12=8)
        | {"HYDGRP": _text(3, 24, 25), "TEXTURE": _text(7, 27, 200)},
        18, _ALL,
    ),
    "chm": FileLayout(
        _rows(_BY_LAYER[:MAX_LAYERS], SOL_NO3=4, SOL_ORGN=5, SOL_SOLP=6, SOL_ORGP=7, PPERCO_SUB=8), 0, _ALL
    ),
    "gw": FileLayout(
        _reals(SHALLST=2, DEEPST=3, GW_DELAY=4, ALPHA_BF=5, GWQMN=6, GW_REVAP=7, REVAPMN=8, RCHRG_DP=9, ALPHA_BF_D=17),
        9, _literal(1),
    ),
    "sep": FileLayout(
        _integers(ISEP_TYP=2, ISEP_IYR=3, ISEP_OPT=4, ISEP_TFAIL=7)
        | _reals(SEP_CAP=5, BZ_AREA=6, BZ_Z=8, BZ_THK=9, BIO_BD=12, COEFF_BOD_DC=13, COEFF_BOD_CONV=14, COEFF_FC1=15,
                 COEFF_FC2=16, COEFF_PLQ=18, COEFF_MRT=19, COEFF_RSP=20, COEFF_SLG1=21, COEFF_SLG2=22, COEFF_NITR=23,
                 COEFF_DENITR=24, COEFF_PDISTRB=25, COEFF_PSORPMAX=26, COEFF_SOLPSLP=27, COEFF_SOLPINTC=28),
        0, _literal(1),
    ),
    "sdr": FileLayout(_reals(RE=2, SDRAIN=3, DRAIN_CO=4, LATKSATF=6, SSTMAXD=7), 0, _literal(1)),
    "rte": FileLayout(
        _reals(CH_W2=2, CH_D=3, CH_S2=4, CH_L2=5, CH_N2=6, CH_K2=7, CH_COV1=8, CH_WDR=10, ALPHA_BNK=11, CH_SIDE=15)
        | _integers(ICANAL=12, CH_EQN=25),
        8, _literal(1, 22, 23, 24, after=25),
    ),
    "pnd": FileLayout(
        _reals(PND_FR=3, PND_PSA=4, PND_PVOL=5, PND_ESA=6, PND_EVOL=7, PND_VOL=8, PND_K=11, WET_FR=29, WET_NSA=30,
               WET_NVOL=31, WET_MXSA=32, WET_MXVOL=33, WET_VOL=34, WET_K=37, PNDEVCOEFF=48, WETEVCOEFF=49)
        | _integers(IFLOD1=12, IFLOD2=13, NDTARG=14) | {"WET_HEADING": _text(28, 0, 80)},
        0, _literal(1, 2, 25, 28, after=49),
    ),
    "wus": FileLayout(_rows(repeated(6, 10, 1), WUPND=(4, 5), WURCH=(6, 7), WUSHAL=(8, 9), WUDEEP=(10, 11)), 0, _ALL),
    "wgn": FileLayout(
        _rows(((12, 7, 2),), WLATITUDE=2, WELEV=3, RAIN_YRS=4) | _rows(repeated(12, 6, 1), PCPMM=9)
        | _rows(repeated(12, 6, 2), TMPMX=5, TMPMN=6, TMPSTDMX=7, TMPSTDMN=8, PCPSTD=10, PCPSKW=11, PR_W1=12,
                PR_W2=13, PCPD=14, RAINHHMX=15, SOLARAV=16, DEWPT=17, WNDAV=18),
        18, _ALL,
    ),
    "sno": FileLayout(
        _rows(repeated(MAX_BANDS, 8, 3), SUB_SFTMP=2, SUB_SMTMP=3, SUB_SMFMX=4, SUB_SMFMN=5, SUB_TIMP=6), 0, _ALL
    ),
    "plant": FileLayout({}, 0, _ALL),  # five lines a plant: see databases.py
    "res": FileLayout(
        _reals(RES_ESA=5, RES_EVOL=6, RES_PSA=7, RES_PVOL=8, RES_VOL=9, RES_K=13, RES_RR=23, WURTNF=37, EVRSV=38,
               OFLOWMN_FPS=39, STARG_FPS=40, WEIRC=42, WEIRK=43, WEIRW=44, ACOEF=45, BCOEF=46, CCOEF=47)
        | _integers(RES_SUB=2, MORES=3, IYRES=4, IRESCO=14, IFLOD1R=25, IFLOD2R=26, NDTARGR=27, NOSTEP=41)
        | _rows((), OFLOWMX=(16, 18), OFLOWMN=(20, 22), STARG=(29, 31), WURESN=(34, 36))
        | _names(RESMONO=24, RESDAYO=32),
        0, _literal(1, 15, 17, 19, 21, 24, 28, 30, 32, 33, 35),
    ),
}
# fmt: on

FIRST_OPERATION_LINE = 31
