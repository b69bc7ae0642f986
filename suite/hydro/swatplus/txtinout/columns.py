"""The columns of SWAT+'s tables in the order in which it reads them, under the Editor's names.

``name:t`` is text and ``name:i`` a whole number; the rest are numbers. ``=`` gives what SWAT+ keeps if it stops reading
the row before that value. Otherwise that is 0, or ``null``. Columns after the last that acts on flow are left out.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from suite.hydro.swatplus.txtinout.text import NULL, Row, to_number

_CONNECTIONS = "id:i name:t gis_id:i area lat lon elev props:i wst:t cst:t ovfl:t rule:t out_tot:i"
_ELEMENTS = "id:i name:t obj_typ:t obj_id:i bsn_frac"
_WATER_BODIES = "id:i name:t init:t hyd:t rel:t sed:t nut:t"

COLUMNS = {
    "time.sim": "day_start:i yrc_start:i day_end:i yrc_end:i step:i",
    "object.cnt": "name:t ls_area tot_area obj:i hru:i lhru:i rtu:i gwfl:i aqu:i cha:i res:i rec:i exco:i dlr:i can:i "
    "pmp:i out:i lcha:i",
    "recall.rec": "id:i name:t rec_typ:i file:t",
    "exco.exc": "name:t om:t",
    "exco_om.exc": "name:t flo",
    "codes.bsn": "pet_file:t wq_file:t pet:i event:i crack:i swift_out:i sed_det:i rte_cha:i deg_cha:i wq_cha:i "
    "nostress:i cn:i c_fact:i carbon:i lapse:i uhyd:i sed_cha:i tiledrain:i wtable:i soil_p:i gampt:i atmo_dep:t "
    "stor_max:i i_fpwet:i gwflow:i",
    "parameters.bsn": "lai_noevap=3 sw_init surq_lag=4 adj_pkrt=1 adj_pkrt_sed=484 lin_sed exp_sed orgn_min=0.003 "
    "n_uptake=20 p_uptake=20 n_perc=0.1 p_perc=10 p_soil=175 p_avail=0.4 rsd_decomp=0.05 pest_perc=0.5 msk_co1=0.75 "
    "msk_co2=0.25 msk_x=0.2 nperco_lchtile=0.5 evap_adj=0.6 scoef=1 denit_exp=1.4 denit_frac=1.3 man_bact=0.15 "
    "adj_uhyd cn_froz=0.000862 dorm_hr=-1 plaps tlaps=6.5 n_fix_max=20 rsd_decay=0.01 rsd_cover=0.75 urb_init_abst=1 "
    "petco_pmpt=100 uhyd_alpha=1 splash rill surq_exp cov_mgt cha_d50 co2=400 day_lag_max:i igen:i=5",
    **dict.fromkeys(("hru.con", "rout_unit.con", "aquifer.con", "reservoir.con", "chandeg.con"), _CONNECTIONS),
    **dict.fromkeys(("recall.con", "exco.con", "delratio.con", "outlet.con"), _CONNECTIONS),
    "rout_unit.ele": "id:i name:t obj_typ:t obj_id:i frac dlr:t",
    **dict.fromkeys(("ls_unit.ele", "aqu_catunit.ele"), _ELEMENTS),
    "weather-sta.cli": "name:t wgn:t pcp:t tmp:t slr:t hmd:t wnd:t pet:t atmo_dep:t",
    "hru-data.hru": "id:i name:t topo:t hydro:t soil:t lu_mgt:t soil_plant_init:t surf_stor:t snow:t field:t",
    "hydrology.hyd": "name:t lat_ttime lat_sed can_max esco epco orgn_enrich orgp_enrich cn3_swf bio_mix perco "
    "lat_orgn lat_orgp pet_co=1 latq_co=0.3",
    "topography.hyd": "name:t slp=0.02 slp_len=50 lat_len=50",
    "snow.sno": "name:t fall_tmp melt_tmp=0.5 melt_max=4.5 melt_min=0.5 tmp_lag=0.8 snow_h2o=25 cov50=0.5 snow_init",
    "soil_plant.ini": "name:t sw_frac nutrients:t",
    "nutrients.sol": "name:t exp_co=0.001 lab_p=5 nitrate=7 fr_hum_act=0.02 hum_c_n=10 hum_c_p=80",
    "landuse.lum": "name:t cal_group:t plnt_com:t mgt:t cn2:t cons_prac:t urban:t urb_ro:t ov_mann:t tile:t sep:t "
    "vfs:t grww:t bmp:t",
    "cntable.lum": "name:t cn_a=30 cn_b=55 cn_c=70 cn_d=77",
    "cons_practice.lum": "name:t usle_p=1",
    "ovn_table.lum": "name:t ovn_mean=0.5",
    "urban.urb": "name:t frac_imp=0.05 frac_dc_imp=0.05",
    "tiledrain.str": "name:t dp t_fc lag rad dist drain pump lat_ksat",
    "septic.str": "name:t typ:i yr:i operation:i",
    "plants.plt": "name:t plnt_typ:t gro_trig:t nfix_co days_mat:i bm_e harv_idx lai_pot frac_hu1 lai_max1 frac_hu2 "
    "lai_max2 hu_lai_decl dlai_rate can_ht_max rt_dp_max tmp_opt tmp_base frac_n_yld frac_p_yld frac_n_em frac_n_50 "
    "frac_n_mat frac_p_em frac_p_50 frac_p_mat harv_idx_ws usle_c_min stcon_max vpd frac_stcon ru_vpd co2_hi bm_e_hi "
    "plnt_decomp lai_min bm_tree_acc yrs_mat:i bm_tree_max ext_co leaf_tov_mn leaf_tov_mx bm_dieoff rt_st_beg "
    "rt_st_end plnt_pop1 frac_lai1 plnt_pop2 frac_lai2 frac_sw_gro aeration=0.2 rsd_pctcov rsd_covfac",
    "transplant.plt": "name:t lai bioms phuacc fr_yrmat=0.05 pop",
    "fertilizer.frt": "name:t min_n min_p org_n org_p nh3_n",
    "manure_db.frt": "name:t org_min:t",
    "manure_om.frt": "name:t frac_water fcbn min_n min_p org_n org_p nh3_n",
    "tillage.til": "name:t mix_eff mix_dp",
    "harv.ops": "name:t harv_typ:t harv_idx harv_eff harv_bm_min",
    "graze.ops": "name:t fert:t bm_eat bm_tramp man_amt grz_bm_min",
    "irr.ops": "name:t amt_mm=25.4 eff_frac sumq_frac",
    "chem_app.ops": "name:t chem_form:t app_typ:t app_eff foliar_eff inject_dp surf_frac",
    "fire.ops": "name:t chg_cn2 frac_burn",
    "puddle.ops": "name:t wet_hc",
    "aquifer.aqu": "id:i name:t init:t gw_flo=0.05 dep_bot dep_wt no3_n sol_p carbon flo_dist bf_max alpha_bf revap "
    "rchg_dp spec_yld hl_no3n flo_min revap_min",
    "channel-lte.cha": "id:i name:t cha_ini:t cha_hyd:t",
    "hyd-sed-lte.cha": "name:t order:i wd dp slp len mann k erod_fact cov_fact sinu eq_slp d50 clay carbon dry_bd "
    "side_slp bankfull_flo fps=0.000001 fpn=0.1",
    **dict.fromkeys(("initial.cha", "initial.res"), "name:t org_min:t"),
    "om_water.ini": "name:t flo sed orgn sedp no3 solp chl_a nh3",
    **dict.fromkeys(("reservoir.res", "wetland.wet"), _WATER_BODIES),
    "hydrology.res": "name:t yr_op:i mon_op:i area_ps vol_ps area_es vol_es k=0.01 evap_co=0.7 shp_co1 shp_co2",
    "hydrology.wet": "name:t hru_ps dp_ps hru_es dp_es k=0.01 evap=0.7 vol_area_co=1 vol_dp_a=1 vol_dp_b=1",
    "nutrients.res": "name:t mid_start mid_end mid_n_stl n_stl mid_p_stl p_stl n_sol_stl=1 p_sol_stl=1 theta_n=1 "
    "theta_p=1 n_min_stl=0.1 p_min_stl=0.01",
    "weir.res": "name:t c=1.84 k=2.6 w=2.5 h",
}
OF_ONE_ROW = ("time.sim", "object.cnt", "codes.bsn", "parameters.bsn")
SOIL = "name:t nly:i hyd_grp:t dp_tot anion_excl perc_crk texture:t"
SOIL_LAYER = "dp bd awc soil_k carbon clay silt sand rock alb usle_k ec caco3 ph"
COMMUNITY = "name:t plt_cnt:i rot_yr_ini:i"
COMMUNITY_PLANT = "plt_name:t lc_status:t lai_init bm_init phu_init plnt_pop yrs_init rsd_init"
GENERATOR_ROWS = 14
GENERATOR = "name:t lat lon elev rain_yrs"
GENERATOR_MONTH = (
    "tmp_max_ave tmp_min_ave tmp_max_sd tmp_min_sd pcp_ave pcp_sd pcp_skew wet_dry wet_wet pcp_days pcp_hhr slr_ave "
    "dew_ave wnd_ave"
)
OPERATION = "op_typ:t mon:i day:i hu_sch op_data1:t op_data2:t op_data3"
CONDITION = "var:t obj:t obj_num:i lim_var:t lim_op:t lim_const"
ACTION = "act_typ:t obj:t obj_num:i name:t option:t const const2=1 fp:t"
RECALL = "jday:i mo:i day_mo:i yr:i ob_typ:t ob_name:t flo"
CHANGE = "name:t chg_typ:t chg_val conds:i lyr1:i lyr2:i year1:i year2:i day1:i day2:i obj_tot:i"


class Column(NamedTuple):
    position: int
    kind: str
    default: float


@cache
def columns_of(layout: str) -> dict[str, Column]:
    """Spell a layout out.

    >>> columns_of("name:t igen:i=5")["igen"]
    Column(position=1, kind='i', default=5.0)
    """
    found = {}
    for position, word in enumerate(layout.split()):
        name, _, default = word.partition("=")
        name, _, kind = name.partition(":")
        found[name] = Column(position, kind, float(default or 0))
    return found


def typed(rows: Sequence[Row], layout: str) -> pd.DataFrame:
    """Return rows as a table numbered from 0. Its column ``row`` keeps each line, for messages.

    The Editor writes ``null`` for an empty number, at which SWAT+ stops reading the row, as it does at a slash outside
    quotes. So does the table. Any other text in place of a number is an InputError, as is a short row that would be
    filled from the next.
    """
    columns, table = columns_of(layout), dict[str, Any]()
    for row in rows[:-1]:
        if row.values_read is row.values:
            row.word(len(columns) - 1, next(reversed(columns)))
    is_read = np.ones(len(rows), bool)
    for name, (position, kind, default) in columns.items():
        words = [row.values_read[position] if position < len(row.values_read) else NULL for row in rows]
        if kind == "t":
            table[name] = pd.Series(np.where(is_read, np.array(words, object), NULL), dtype=object)
            continue
        numbers = np.array([to_number(word) for word in words])
        fits = np.abs(numbers) < (1e9 if kind else math.inf)
        for at in np.flatnonzero(is_read & ~fits).tolist():
            if words[at] != NULL:
                raise rows[at].fault(f"{name} is '{words[at]}', which is not a {'whole ' if kind else ''}number.")
            is_read[at] = False
        table[name] = np.where(is_read, numbers, default).astype(int if kind == "i" else float)
    return pd.DataFrame(table | {"row": pd.Series(list(rows), dtype=object)})


def with_number(row: Row, layout: dict[str, Column], name: str, number: float) -> Row:
    """Set a number in a row. SWAT+ stops at a null, so one before it moves after it, and defaults fill the gap."""
    last, numbers = layout[name].position, [column for column in layout.values() if column.kind != "t"]
    stop = next((column.position for column in numbers if row.values[column.position :][:1] in ([], [NULL])), last + 1)
    if stop <= last:
        skipped = [column for column in layout.values() if stop <= column.position <= last]
        defaults = {at: NULL if kind == "t" else f"{default:g}" for at, kind, default in skipped}
        row = row.with_values(defaults | {last + 1: NULL})
    return row.with_values({last: f"{number:.9g}"})
