"""Synthetic SWAT+ basins whose network, land uses, management and options are drawn at random. Every number is made up.

A seed always gives the same basin, since the flows of the real program are recorded for some.
"""

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.hydro import read_project

_CIO = """simulation time.sim print.prt null object.cnt null
basin codes.bsn parameters.bsn null
climate weather-sta.cli weather-wgn.cli null pcp.cli tmp.cli slr.cli hmd.cli wnd.cli atmodep.cli
connect hru.con null rout_unit.con null aquifer.con null null reservoir.con recall.con exco.con null null chandeg.con
channel initial.cha null null null nutrients.cha channel-lte.cha hyd-sed-lte.cha null
reservoir initial.res reservoir.res hydrology.res sediment.res nutrients.res weir.res wetland.wet hydrology.wet
routing_unit rout_unit.def rout_unit.ele rout_unit.rtu null
hru hru-data.hru null
exco exco.exc exco_om.exc *4
recall recall.rec
dr *6
aquifer initial.aqu aquifer.aqu
herd *3
water_rights *3
link null aqu_cha.lin
hydrology hydrology.hyd topography.hyd field.fld
structural tiledrain.str *4
hru_parm_db plants.plt fertilizer.frt tillage.til *4 urban.urb null snow.sno
ops harv.ops graze.ops irr.ops chem_app.ops fire.ops null
lum landuse.lum management.sch cntable.lum cons_practice.lum ovn_table.lum
chg cal_parms.cal calibration.cal *7
init plant.ini soil_plant.ini om_water.ini *8
soils soils.sol nutrients.sol null
decision_table lum.dtl res_rel.dtl scen_lu.dtl null
regions ls_unit.ele ls_unit.def *6 aqu_catunit.ele *8
pcp_path null
tmp_path null
slr_path null
hmd_path null
wnd_path null"""

# Each parameter's type, its limits, and the changes that are drawn.
PARAMETERS = {
    "cn2": ("hru", 35, 95, "r", -0.2, 0.15),
    "cn3_swf": ("hru", 0, 1, "v", 0.1, 0.95),
    "esco": ("hru", 0, 1, "v", 0.05, 1),
    "epco": ("hru", 0, 1, "v", 0.05, 1),
    "canmx": ("hru", 0, 100, "v", 0, 8),
    "perco": ("hru", 0, 1, "v", 0.2, 0.98),
    "latq_co": ("hru", 0, 1, "v", 0.05, 1),
    "lat_len": ("hru", 1, 150, "r", -0.5, 0.5),
    "lat_ttime": ("hru", 0.5, 180, "v", 1, 30),
    "slope": ("hru", 0.0001, 0.9, "r", -0.4, 0.6),
    "petco": ("hru", 0.7, 1.3, "v", 0.8, 1.2),
    "biomix": ("hru", 0, 1, "v", 0, 0.8),
    "snofall_tmp": ("hru", -5, 5, "v", -2, 3),
    "snomelt_tmp": ("hru", -5, 5, "v", -2, 3),
    "snomelt_max": ("hru", 0, 10, "v", 2, 8),
    "snomelt_lag": ("hru", 0, 1, "v", 0.1, 1),
    "tile_dep": ("hru", 0, 2000, "v", 400, 1200),
    "tile_dtime": ("hru", 0, 100, "v", 6, 72),
    "awc": ("sol", 0.01, 1, "r", -0.3, 0.4),
    "k": ("sol", 0.0001, 2000, "r", -0.6, 1),
    "bd": ("sol", 0.9, 2.5, "r", -0.1, 0.1),
    "z": ("sol", 0, 3500, "r", -0.1, 0.3),
    "clay": ("sol", 0, 100, "r", -0.3, 0.3),
    "alb": ("sol", 0, 0.25, "v", 0.05, 0.25),
    "alpha": ("aqu", 0, 1, "v", 0.01, 0.8),
    "revap_co": ("aqu", 0.02, 0.2, "v", 0.02, 0.1),
    "deep_seep": ("aqu", 0.001, 0.4, "v", 0.01, 0.3),
    "sp_yld": ("aqu", 0, 0.5, "r", -0.2, 0.5),
    "surlag": ("bsn", 0.05, 24, "v", 0.3, 10),
    "evrch": ("bsn", 0.5, 1, "v", 0.5, 1),
    "tlaps": ("bsn", -10, 10, "v", 3, 8),
    "chn": ("rte", -0.01, 0.3, "v", 0.05, 0.2),
    "chk": ("rte", 0, 500, "v", 0, 3),
    "chw": ("rte", 0, 1000, "r", -0.3, 0.5),
    "k_res": ("res", 0, 1, "v", 0, 0.1),
    "evrsv": ("res", 0, 1, "v", 0.3, 1),
    "lai_pot": ("plt", 0.1, 12, "r", -0.4, 0.3),
    "phu_mat": ("plt", 100, 6000, "r", -0.3, 0.3),
}

# type, trigger, fixation, days to maturity, efficiency, harvest index, leaf area, decline, height, roots, optimum,
# base, years to maturity, greatest mass
_SPECIES = {
    "bean": ("warm_annual", "temp_gro", 0.5, 100, 25, 0.3, 3, 0.6, 0.8, 1.5, 25, 8, 0, 0),
    "beet": ("warm_annual_tuber", "temp_gro", 0, 120, 27, 0.6, 4, 0.6, 0.6, 0.7, 20, 5, 0, 0),
    "bush": ("perennial", "moisture_gro", 0, 0, 16, 0.1, 3, 0.9, 3, 2, 27, 8, 6, 20),
    "corn": ("warm_annual", "temp_gro", 0, 115, 38, 0.5, 4.5, 0.7, 2.4, 1.9, 25, 7, 0, 0),
    "herb": ("perennial", "temp_gro", 0, 140, 30, 0.05, 3.5, 0.8, 0.6, 1.1, 23, 4, 2, 8),
    "tree": ("perennial", "temp_gro", 0, 0, 15, 0.72, 5, 0.97, 9, 3, 26, 6, 30, 40),
    "wheat": ("cold_annual", "temp_gro", 0, 150, 30, 0.4, 4, 0.5, 0.9, 1.2, 18, 0, 0, 0),
}
_OPERATIONS = {
    "fertilizer.frt": [
        "urea 0.46 0 0 0 0.9 null -",
        "mixed 0.15 0.08 0 0 0.2 null -",
        "dung 0.01 0.005 0.03 0.004 0.9 null -",
        "slurry 0.004 0.001 0.002 0.0005 0.9 null -",
    ],
    "tillage.til": ["plough 0.85 180 50 0 0 -", "harrow 0.3 60 20 0 0 -", "puddle 0.95 140 0 0 0 -"],
    "harv.ops": [
        *("grain grain 0 0.92 0 -", "hay biomass 0.7 0.9 400 -", "tubers tuber 0 0.9 0 -"),
        *("straw residue 0.8 0.7 100 -", "logs tree 0.3 0.95 0 -"),
    ],
    "graze.ops": ["cows dung 22 9 4 600 -", "sheep dung 9 3 1.5 300 -"],
    "irr.ops": ["drip 15 0.95 0 0 0 0 0 -", "furrow 40 0.7 0.2 0 0 0 0 -", "pond 60 0.9 0 0 0 0 0 -"],
    "chem_app.ops": ["spread solid spread 1 0 0 1 0 1 -", "inject liquid inject 1 0 100 0.2 0 1 -"],
    "fire.ops": ["blaze 5 0.7 -"],
    "puddle.ops": ["soft 0.2 8000 0 0 0 0 0 0"],
    "transplant.plt": ["seedling 0.1 30 0.15 1 0"],
    "manure_db.frt": ["slurry slurry null null null null null -"],
    "manure_om.frt": ["slurry 0.93 0.02 0.003 0.001 0.002 0.0004 0.9 -"],
    "urban.urb": ["town 0.45 0.38 0.2 0.18 200 0.7 500 200 7 98 -"],
    "cons_practice.lum": ["plain 1 120 -", "contour 0.6 90 -"],
    "ovn_table.lum": ["rough 0.4 0.1 0.5 -", "smooth 0.08 0.05 0.1 -"],
    "field.fld": ["field 400 120 20"],
    "soil_plant.ini": ["start 0.5 fertile null null null null null"],
    "nutrients.cha": ["water" + " 0.5" * 19 + " 2 2" + " 0.5" * 17 + " -"],
    "sediment.res": ["mud 1 10 0 0 1 1"],
    "nutrients.res": ["algae 4 9 5 5 9 9 1 1 1.05 1.05 0.1 0.01"],
    "print.prt": ["1 0 0 0 0 1", "-", "0", "-", "n n n", "-", "n n n n", "-", *["object n n n n"] * 38],
}


def _line(*values):
    return " ".join(f"{value:.4f}" if isinstance(value, float) else str(value) for value in values)


def _table(name, conditions, actions):
    """Conditions end in a sign for each alternative, and actions in y or n for each."""
    counts = len(conditions), len(actions[0].split()) - 8, len(actions)
    return ["", "name conds alts acts", _line(name, *counts), "conditions", *conditions, "actions", *actions]


def _tables(tables):
    return [str(len(tables)), *(line for table in tables for line in table)]


class Basin:
    """``files`` has the lines of each file below its title, and ``features`` names what was drawn."""

    def __init__(self, seed, release="62.0.0", units=None):
        self.random, self.release, self.features = np.random.RandomState(seed), release, set()
        self.files, self.tables = {}, []
        self.latitude = self.pick(47.0, 58.0, 33.0, 8.0, -12.0, -38.0)
        self.first_year = self.pick(2011, 2012)
        self.unit_count, self.has_lake = units or self.random.randint(2, 5), self.chance(0.6, "reservoir")
        self._options()
        self._weather()
        self._soils_and_plants()
        self._land_uses()
        self._network()
        self._own_calibration()
        self._land_use_change()

    def pick(self, *choices):
        return choices[self.random.randint(len(choices))]

    def between(self, low, high):
        return float(self.random.uniform(low, high))

    def chance(self, share, feature=None):
        happens = self.random.uniform() < share
        if happens and feature:
            self.features.add(feature)
        return int(happens)

    def put(self, name, rows):
        self.files[name] = ["values by position", *rows]

    def _options(self):
        for name, rows in _OPERATIONS.items():
            self.put(name, rows)
        self.put(
            "time.sim", [_line(self.pick(0, 0, 0, 97), self.first_year, self.pick(0, 0, 250), self.first_year + 2, 0)]
        )
        pet, stresses = self.pick(0, 1, 1, 2), self.pick(0, 0, 0, 1, 2)
        shares = {
            "crack": 0.2,
            "sed_det": 0.3,
            "rte_cha": 0.35,
            "lapse": 0.3,
            "tiledrain": 0.5,
            "wtable": 0.3,
            "soil_p": 0.3,
        }
        shares |= {"carbon": 0.15, "i_fpwet": 0.4}
        on = {name: self.chance(share, name) for name, share in shares.items()}
        self.features |= {f"pet {pet}", f"nostress {stresses}"}
        codes = (
            pet,
            0,
            on["crack"],
            0,
            on["sed_det"],
            on["rte_cha"],
            0,
            0,
            stresses,
            0,
            0,
            on["carbon"],
            on["lapse"],
            1,
            0,
        )
        codes += (on["tiledrain"], on["wtable"], on["soil_p"], "0 a 0", on["i_fpwet"], 0)
        self.put("codes.bsn", [_line("null null", *codes)])
        basin = [0] * 44
        basin[1], basin[2], basin[4] = self.pick(0, 0.7), self.between(1, 6), self.pick(1, 484)
        basin[21], basin[23], basin[27] = self.between(0.7, 1.0), self.pick(1.3, 0.95), self.pick(0, 0, 1.5)
        basin[28], basin[29] = self.between(0, 0.8), 6.0
        basin[41], basin[43] = self.pick(330, 400, 550), self.pick(0, 0, 5)
        self.put("parameters.bsn", [_line(*basin)])
        limits = [_line(name, *given[:3], "null") for name, given in PARAMETERS.items()]
        self.files["cal_parms.cal"] = [str(len(limits)), "name obj_typ abs_min abs_max units", *limits]

    def _weather(self):
        days = pd.date_range(f"{self.first_year}-01-01", f"{self.first_year + 3}-12-31")
        season = -np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 15) / 365.25) * np.sign(self.latitude)
        yearly, swing = 28 - 0.4 * abs(self.latitude), 0.25 * abs(self.latitude)
        self.stations, rows, generators = [f"s{number}" for number in range(1, self.random.randint(2, 5))], [], []
        for name in ("w1", "w2"):
            rain, humidity = self.between(70, 140), self.pick(0.7, yearly - 6)
            generators += [_line(name, self.latitude + self.between(-0.3, 0.3), 11.0, 450.0, 20), "monthly statistics"]
            for s in season[14:365:30].tolist():
                mean, wetness = yearly + swing * s, 1 + 0.6 * s
                dew = humidity if humidity == 0.7 else mean - 6
                chain = self.pick((0.25, 0.5), (0.25, 0.5), (0.0, 0.0))
                generators.append(
                    _line(mean + 5, mean - 5, 3, 3, rain * wetness, 9, 2, *chain, 11, 20, 15 + 5 * s, dew, 2.5)
                )
        self.files["weather-wgn.cli"] = generators
        listed = {variable: [] for variable in ("pcp", "tmp", "slr", "hmd", "wnd")}
        for station in self.stations:
            noise = np.convolve(self.random.normal(size=len(days) + 4), np.ones(5), "valid")
            mean, wet = yearly + swing * season + 1.5 * noise, self.random.uniform(size=len(days)) < 0.35 + 0.2 * season
            series = {
                "pcp": [wet * self.random.exponential(self.between(7, 13), len(days))],
                "tmp": [mean + 6 - 2 * wet, mean - 5],
                "slr": [(15 + 6 * season) * (1 - 0.4 * wet)],
                "hmd": [0.55 + 0.3 * wet + 0.02 * noise],
                "wnd": [self.random.gamma(4, 0.6, len(days))],
            }
            used = []
            for variable, columns in series.items():
                if self.chance(0.15 if variable in ("pcp", "tmp") else 0.5, f"generated {variable}"):
                    used.append("sim")
                    continue
                gaps = self.random.uniform(size=len(days)) < 0.05 * self.chance(0.4, f"gaps in {variable}")
                table = np.where(gaps, -99, columns).T.tolist()
                lines = [
                    f"{day.year} {day.day_of_year} " + " ".join(f"{x:.2f}" for x in row)
                    for day, row in zip(days, table, strict=True)
                ]
                used.append(f"{station}.{variable}")
                listed[variable].append(used[-1])
                self.put(used[-1], [_line(4, 0, self.latitude, 11.0, self.between(300, 600)), *lines])
            rows.append(_line(station, self.pick("w1", "w2"), *used, "null", "air"))
        self.put("weather-sta.cli", rows)
        for variable, names in listed.items():
            if names:
                self.put(f"{variable}.cli", names)
        if self.chance(0.3, "deposition"):
            self.put("atmodep.cli", ["1 aa 0 0 0", "air", "1.5", "2.5", "6", "9"])
        if self.chance(0.2, "CO2 by year"):
            self.files["co2_yr.dat"] = ["2", "year co2", f"{self.first_year} 380", f"{self.first_year + 1} 700"]

    def _soils_and_plants(self):
        soils = []
        for name in ("a", "b", "c"):
            bottoms = np.cumsum(self.random.uniform(150, 600, self.random.randint(1, 5))).round().tolist()
            bottoms = [self.pick(15.0, *bottoms[:1] * 4), *bottoms[1:], bottoms[-1] + 500]
            soils.append(_line(name, len(bottoms), self.pick(*"ABCD"), bottoms[-1], 0.5, 0.5, f"texture_{name}"))
            for bottom in bottoms:
                clay, water = self.between(8, 45), (self.between(1.15, 1.6), self.between(0.08, 0.22))
                rest = (
                    self.between(0.2, 2),
                    clay,
                    40.0,
                    60 - clay,
                    self.between(0, 20),
                    0.15,
                    0.3,
                    0,
                    self.pick(0, 8),
                    6.5,
                )
                soils.append(_line(bottom, *water, 10 ** self.between(0, 1.9), *rest))
        self.put("soils.sol", soils)
        self.put(
            "nutrients.sol", [_line("fertile", 0.0005, self.pick(1, 5), self.pick(1, 7), "0.02 10 80 3 0.2 0.2 1 1 -")]
        )
        rows = []
        for name, (*kind, efficiency, index, leaf, decline, height, roots, best, base, years, most) in _SPECIES.items():
            nutrients = (
                "0.006 0.002 0.0015 0.0008 0.0005 0.0003" if name == "tree" else "0.045 0.02 0.013 0.006 0.002 0.0014"
            )
            curve = (
                efficiency,
                index,
                leaf,
                "0.1 0.05 0.5 0.95",
                decline,
                self.pick(1, 0.6),
                height,
                roots,
                best,
                base,
            )
            air = (
                "0.015 0.002",
                nutrients,
                "0.2 0.05 0.006 4 0.75 7 660",
                efficiency * 1.2,
                "0.05 0.6 0.3",
                years,
                most,
            )
            rows.append(_line(name, *kind, *curve, *air, "0.6 12 3 0.1 0.4 0.2 0 0 0 0 0.5 0.3 0.4 0.03 0 0 0 -"))
        self.put("plants.plt", rows)
        self.put("cntable.lum", ["wood 38 61 72 80 - - -", "grass 50 70 78 85 - - -", "crop 66 77 84 88 - - -"])
        self.put(
            "snow.sno",
            [_line("snow", 1.0, 0.5, self.between(3, 6), 3.0, self.between(0.3, 1), self.pick(1, 25), 0.5, 0)],
        )
        drains = (self.between(500, 1000), 24.0, self.between(12, 90), 40.0, self.pick(6_000, 10_000), 15.0, 1.0, 1.5)
        self.put("tiledrain.str", [_line("tiles", *drains)])

    def _land_uses(self):
        """Each land use gives its plants, its scheduled operations and its tables."""
        kinds = [self._wood, self._savanna, self._pasture, self._dated, self._by_heat, self._rotation, self._tabled]
        self.uses = [kinds[at].__name__[1:] for at in self.random.choice(len(kinds), 4, replace=False)]
        self.uses += ["town"] * self.chance(0.5) + ["paddy"] * self.chance(0.25)
        communities, schedules, rows = [], [], []
        for name in self.uses:
            plants, operations, tables = getattr(self, f"_{name}")()
            self.features.add(name)
            if plants:
                communities += [_line(name, len(plants), 1), *plants]
            schedules += [_line(name, len(operations), len(tables)), *tables, *operations]
            drained = name in ("dated", "rotation", "tabled") and self.chance(0.6, "tiles")
            number = {"wood": "wood", "savanna": "grass", "pasture": "grass"}.get(name, "crop")
            cover = (name if plants else "null", name, number, self.pick("plain", "contour"))
            paving = ("town", "buildup_washoff") if name == "town" else ("null", "null")
            ground = (self.pick("rough", "smooth"), "tiles" if drained else "null", "null null null null")
            rows.append(_line(f"{name}_lum", "null", *cover, *paving, *ground))
        for name, lines in {"plant.ini": communities, "management.sch": schedules, "landuse.lum": rows}.items():
            self.put(name, lines)
        self.files["lum.dtl"] = _tables(self.tables)

    def _decide(self, name, conditions, actions):
        self.tables.append(_table(name, conditions, actions))
        return name

    def _town(self):
        return [], [], []

    def _wood(self):
        plants = [_line("tree y 2", self.between(2e4, 7e4), 0, 0, self.pick(1.0, 0.1), 8000)]
        return plants + ["herb y 1 500 0 0 1 500"] * self.chance(0.5, "several plants"), [], []

    def _savanna(self):
        operations = ["burn 8 20 0 blaze null 0", "harv 10 5 0 bush logs 0", "skip 0 0 0 null null 0"]
        return (
            ["bush y 1.5 9000 0 0 0.5 2000", "herb y 1 800 0.2 0 1 500"],
            operations * self.chance(0.5 * (self.release != "61.0.1"), "fire"),
            [],
        )

    def _pasture(self):
        operations = [
            f"graz 5 3 0 {self.pick('cows', 'sheep')} null 45",
            "manu 6 25 0 slurry spread 2000",
            "harv 7 20 0 herb hay 0",
            f"graz 8 10 0 {self.pick('cows', 'sheep')} null 30",
            "skip 0 0 0 null null 0",
        ]
        return ["herb y 1 2500 0 0 1 1000"], operations, []

    def _dated(self):
        operations = [
            *("till 4 10 0 plough null 0", "fert 4 20 0 dung inject 3000", "plnt 4 25 0 corn null 0"),
            *("fert 6 1 0 urea spread 150", "irrm 7 10 0 furrow null 0", "cnup 7 15 0 abschg null -3"),
            *("hvkl 10 1 0 corn grain 0", "harv 10 3 0 corn straw 0", "plnt 10 15 0 wheat null 0"),
            *("skip 0 0 0 null null 0", "fert 3 15 0 mixed spread 200", "dwm 4 1 0 null null 450"),
            *("harv 7 25 0 wheat grain 0", "kill 7 26 0 wheat null 0", "till 8 10 0 harrow null 0"),
            *("cnup 9 1 0 pctchg null 2", "skip 0 0 0 null null 0"),
        ]
        return ["corn n 0 0 0 0 0 2000", "wheat n 0 0 0 0 0 800"], operations, []

    def _by_heat(self):
        crop, harvest = self.pick(("beet", "tubers"), ("bean", "grain"))
        operations = [
            *("till 0 0 0.1 harrow null 0", f"plnt 0 0 0.16 {crop} null 0", "fert 0 0 0.25 mixed spread 120"),
            *(f"hvkl 0 0 1.05 {crop} {harvest} 0", "skip 0 0 0 null null 0"),
        ]
        return [f"{crop} n 0 0 0 0 0 1500"], operations, []

    def _rotation(self):
        conditions = [
            "phu_base0 hru 0 null - 0.15 > - - -",
            "phu_plant hru 0 phu_mat - 1.15 - > - -",
            "soil_water hru 0 fc * 1.3 < < - -",
            "jday hru 0 null - 350 - - = -",
            "year_rot hru 0 null - 2 - - - >",
            "days_harv hru 0 null - 60 - - - -",
        ]
        actions = [
            "plant hru 0 sow crop 0 1 null y n n n",
            "harvest_kill hru 0 reap crop 0 1 grain n y y n",
            "rot_reset hru 0 again null 1 1 null n n n y",
        ]
        tables = [self._decide("pl_hv_summer2", conditions, actions) + " corn bean"]
        if self.chance(0.6, "fertiliser on stress"):
            conditions = ["n_stress hru 0 null - 0.9 <", "leaf_area hru 0 null - 0.5 >", "precip_cur hru 0 null - 5 <"]
            tables.append(self._decide("feed", conditions, ["fertilize hru 0 feed urea 60 3 inject y"]))
        if self.chance(0.5, "fert_future"):
            action = "fert_future hru 1 later mixed 150 200 inject y"
            tables.append(self._decide("later", ["p_labile hru 0 null - 30 <", "month hru 0 null - 3 ="], [action]))
        return ["corn n 0 0 0 0 0 3000", "bean n 0 0 0 0 0 0"], [], tables

    def _tabled(self):
        conditions = [
            "prob_unif 0.9 95 null - 125 = - - -",
            "plant_gro hru 0 null - 1 - = - -",
            "days_plant hru 0 null - 140 - > - -",
            "days_harv hru 0 null - 12 - - = -",
            "prob hru 0 null - 0.01 - - - <",
        ]
        actions = [
            "plant hru 0 sow corn 0 1 null y n n n",
            "harvest hru 0 reap corn 0 1 grain n y n n",
            "kill hru 0 end all 0 1 null n y n n",
            "till hru 0 turn plough 0 1 null n n y n",
            "fertilize hru 0 feed dung 500 2 spread n n n y",
        ]
        tables = [self._decide("random_days", conditions, actions)]
        source = self.pick("null 0", "aqu 1", "sdc 1", "res 1" if self.has_lake else "null 0", "demand")
        self.features.add(f"irrigation from {source.split()[0]}")
        action = f"irrigate {source} water {self.pick('drip', 'furrow')} 20 8 null y"
        conditions = ["w_stress hru 0 null - 0.85 <", "irr_year hru 0 null - 350 <"]
        tables.append(
            self._decide(
                "water", conditions, ["irr_demand hru 0 water furrow 20 1 unlim y" if source == "demand" else action]
            )
        )
        return ["corn n 0 0 0 0 0 3000"], [], tables

    def _paddy(self):
        weir = ["weir_height hru 0 paddy wet 70 1 weir y n", "weir_height hru 0 paddy wet 0 1 weir n y"]
        flood = ["weirh hru 0 null - 0 >", "wet_depth hru 0 null - 40 <"]
        crop = ["plant hru 0 set corn 0 1 seedling y n n", "harvest_kill hru 0 reap all 0 1 grain n y n"]
        crop.append("puddle hru 0 puddle soft 0 1 null n n y")
        tables = [
            self._decide("weir", ["jday hru 0 null - 120 = -", "jday hru 0 null - 255 - ="], weir),
            self._decide("flood", flood, ["irrigate null 0 ponding pond 60 40 null y"]),
            self._decide(
                "rice",
                [f"jday hru 0 null - {day} {signs}" for day, signs in ((135, "= - -"), (270, "- = -"), (125, "- - ="))],
                crop,
            ),
        ]
        return ["corn n 0 0 0 0 0 2000"], [], tables

    def _connection(self, number, name, hectares, *to):
        place = (hectares, self.latitude, 11.0, self.between(250, 900), number, self.pick(*self.stations))
        return _line(number, f"{name}{number}", number, *place, 0, 0, 0, len(to), *to)

    def _network(self):
        """Unit n drains to channel n, and each channel to one of a lower number. Channel 1 is the outlet."""
        count, numbers = self.unit_count, range(1, self.unit_count + 1)
        areas = [np.round(self.random.uniform(30, 400, self.random.randint(1, 4)), 1).tolist() for _ in numbers]
        self._hrus(areas)
        units, aquifers, channels, links = [], [], [], []
        for number, hectares in zip(numbers, map(sum, areas), strict=True):
            to = [f"sdc {number} tot 1.0"]
            if number > 1 and self.chance(0.5, "unit to unit"):
                onward = self.pick(
                    [f"ru {number - 1} tot 0.6"], [f"ru {number - 1} sur 0.6", f"ru {number - 1} lat 1.0"]
                )
                to = [f"sdc {number} tot 0.4", *onward]
            units.append(self._connection(number, "rtu", hectares, *to, f"aqu {number} rhg 1.0"))
            to = [f"sdc {number} tot 1.0"]
            if number == len(links) + 1 and self.chance(0.25, "aqu_cha.lin"):
                links.append(_line(number, f"link{number}", 2, *self.random.choice(numbers, 2, replace=False)))
            aquifers.append(self._connection(number, "aqu", hectares, *to, f"aqu {count + 1} rhg 1.0"))
            below = "res 1" if self.has_lake and number == 2 else f"sdc {self.random.randint(1, max(number, 2))}"
            channels.append(self._connection(number, "cha", 3000.0 / number, *[f"{below} tot 1.0"][: number - 1]))
        self.put("rout_unit.con", units)
        self.put("aquifer.con", [*aquifers, self._connection(count + 1, "deep", 2000.0)])
        self.put("chandeg.con", channels)
        if links:
            self.put("aqu_cha.lin", links)
        # The water table stays clear of the threshold of flow, around which SWAT+ is sensitive to the last digit.
        rows = [
            _line(n, f"aqu{n} start 0.3 12 3 0 0 0.5 50 2", self.between(0.02, 0.3), "0.03 0.05 0.04 30 11.9 5")
            for n in numbers
        ]
        self.put("aquifer.aqu", [*rows, f"{count + 1} deep start 0 80 20 0 0 0.5 50 1 0.01 0 0 0.03 30 0 0"])
        self.put("aqu_catunit.ele", [_line(n, f"aqu{n} aqu", n, 1 / count, 0, 0) for n in numbers])
        self.put("channel-lte.cha", [f"{n} cha{n} start bed{n} null water" for n in numbers])
        beds = [
            (
                self.between(2, 9),
                self.between(0.2, 0.9),
                self.between(0.0005, 0.01),
                self.pick(0.0005, *[self.between(1, 25)] * 7),
            )
            for _ in numbers
        ]
        rest = "0.01 0.005 1.1 0.001 10 40 0.04 1.2"
        self.put(
            "hyd-sed-lte.cha",
            [
                _line(
                    f"bed{n} 1",
                    *bed,
                    self.between(0.03, 0.1),
                    self.between(0, 1),
                    rest,
                    self.pick(0.5, 2, 12),
                    "0.5 0.001 0.1 0 0 0 -",
                )
                for n, bed in zip(numbers, beds, strict=True)
            ],
        )
        self.put("om_water.ini", [_line("some", self.pick(0, 0.05, 0.6, 1.1), "0 0 0 8 1 0 2", *[0] * 11)])
        for kind in ("aqu", "cha", "res"):
            self.put(f"initial.{kind}", ["start some null null null null null"])
        self._water_bodies()
        recalls, constants = self._point_sources()
        hrus = sum(map(len, areas))
        kinds = (hrus, 0, count, 0, count + 1, 0, self.has_lake, recalls, constants, 0, 0, 0, 0, count, 0, 0, 0)
        self.put("object.cnt", [_line("synthetic 3000 3000", sum(kinds), *kinds)])

    def _hrus(self, areas):
        hectares = [area for unit in areas for area in unit]
        shares = [area / sum(unit) for unit in areas for area in unit]
        numbers, ends = range(1, len(hectares) + 1), np.cumsum([len(unit) for unit in areas]).tolist()
        self.hru_uses = [self.uses[-n % len(self.uses)] for n in numbers]
        described, wetlands = [], []
        for n, use in zip(numbers, self.hru_uses, strict=True):
            pool = "paddy" if use == "paddy" else "marsh" if self.chance(0.2, "wetland") else None
            if pool:
                wetlands.append(_line(len(wetlands) + 1, f"wet{n} start", pool, "marsh mud algae"))
            described.append(
                _line(
                    n,
                    f"hru{n} top{n} hyd{n}",
                    self.pick(*"abc"),
                    f"{use}_lum start",
                    f"wet{n}" if pool else "null",
                    "snow null",
                )
            )
        self.put("hru-data.hru", described)
        if wetlands:
            self.put("wetland.wet", wetlands)
        self.put("hru.con", [self._connection(n, "hru", area) for n, area in zip(numbers, hectares, strict=True)])
        self.put(
            "topography.hyd",
            [_line(f"top{n}", self.between(0.005, 0.2), 50, self.between(20, 90), 100, 0) for n in numbers],
        )
        self.put(
            "hydrology.hyd",
            [
                _line(
                    f"hyd{n}",
                    self.pick(0, 0, 6),
                    0,
                    self.between(0, 3),
                    *self.random.uniform(0.2, 0.95, 2).tolist(),
                    0,
                    0,
                    self.between(0.2, 0.95),
                    0.2,
                    self.between(0.3, 0.95),
                    0,
                    0,
                    self.pick(0, 1, 0.0023),
                    self.between(0.01, 0.6),
                )
                for n in numbers
            ],
        )
        self.put(
            "rout_unit.ele", [f"{n} hru{n} hru {n} {share:.6f} 0" for n, share in zip(numbers, shares, strict=True)]
        )
        self.put(
            "ls_unit.ele",
            [f"{n} hru{n} hru {n} {hectares[n - 1] / sum(hectares):.6f} {shares[n - 1]:.6f} 0" for n in numbers],
        )
        spans = [_line(len(unit), *range(end - len(unit) + 1, end + 1)) for unit, end in zip(areas, ends, strict=True)]
        self.put("rout_unit.def", [f"{n} rtu{n} {span}" for n, span in enumerate(spans, 1)])
        self.put("rout_unit.rtu", [f"{n} rtu{n} rtu{n} null top1 field" for n in range(1, len(areas) + 1)])
        self.files["ls_unit.def"] = [
            str(len(spans)),
            "-",
            *(f"{n} rtu{n} 100 {span}" for n, span in enumerate(spans, 1)),
        ]

    def _water_bodies(self):
        marsh = (0.1, self.between(15, 60), 0.25, 150.0, self.between(0.01, 0.6), self.between(0.5, 0.9), "1 1 1 0.5")
        self.put("hydrology.wet", [_line("marsh", *marsh), "paddy 1 150 1 150 0.4 0.75 1 1 1 1"])
        option = self.pick(
            "days", "days", "rate", "rate_pct", "inflo_rate", "inflo_frac", "dyrt", "ab_emer", "inflo_targ", "weir"
        )
        if "paddy" in self.uses or option == "weir":
            self.put("weir.res", ["weir 1.8 1.5 0.4 0.05"])
        low = {
            **{"days": "20 0.9 pvol", "rate": "0.03 0 null", "rate_pct": "1.5 0 null", "inflo_rate": "0.02 -0.01 null"},
            **{"inflo_frac": "0.7 0 null", "dyrt": "25 0.2 pvol", "ab_emer": "0 0 null", "inflo_targ": "1 0 null"},
            "weir": "0 0 weir",
        }[option]
        lake = _table(
            "lake",
            ["vol res 0 pvol * 0.95 > -", "vol res 0 evol * 1 - >", "month null 0 null - 2 /= -"],
            [f"release res 0 low {option} {low} y n", "release res 0 flood days 4 1 evol n y"],
        )
        wetland = _table(
            "marsh",
            [self.pick("vol_wet hru 0 pvol * 0.5 > -", "wet_depth hru 0 null - 10 > -"), "vol_wet hru 0 evol * 1 - >"],
            ["release hru 0 low days 12 0 null y n", "release hru 0 flood days 3 1 evol n y"],
        )
        self.files["res_rel.dtl"] = _tables([lake, wetland])
        if self.has_lake:
            self.features.add(f"release {option}")
            start = self.pick((1, 1), (1, 1), (self.first_year + 1, 5))
            sizes = (
                12.0,
                30.0,
                self.pick(13.0, 16.0, 30.0),
                45.0,
                self.between(0, 0.05),
                0.6,
                self.pick(0, 0.4),
                self.pick(0, 0.8),
            )
            self.put("hydrology.res", [_line("lake", *start, *sizes)])
            self.put("reservoir.res", ["1 res1 start lake lake mud algae"])
            self.put("reservoir.con", [self._connection(1, "res", 12.0, "sdc 1 tot 1.0")])

    def _point_sources(self):
        # 62.0.0 wants other files for recorded inflow, and a GNU build of 61.0.1 reads them without end.
        recalls, constants = self.chance(0.4) and self.release.startswith("61.0.2"), self.chance(0.3, "exco")
        step, flows = self.pick(1, 2, 3), self.random.uniform(500, 3000, 1500).round(1)
        if recalls:
            self.features.add(f"recall {step}")
            days = pd.date_range(
                f"{self.first_year}-01-01", f"{self.first_year + 3}-12-31", freq=("D", "ME", "YE")[step - 1]
            )
            rows = [
                _line(day.day_of_year, day.month, day.day, day.year, "pt inlet", flow, *[0] * 17)
                for day, flow in zip(days, flows.tolist(), strict=False)
            ]
            self.files["inlet.rec"] = ["4", "values by position", *rows]
            self.put("recall.rec", [f"1 inlet {step} inlet.rec"])
            self.put("recall.con", [self._connection(1, "inlet", 1.0, f"sdc {self.unit_count} tot 1.0")])
        if constants:
            self.put("exco.exc", ["works works null null null null"])
            self.put("exco_om.exc", ["works 900" + " 0" * 17])
            self.put("exco.con", [_line(1, "works 1 1.0", self.latitude, "11.0 300 1 s1 0 0 0 1 sdc 1 tot 1.0")])
        return int(recalls), constants

    def _own_calibration(self):
        rows = [
            ["cn2 pctchg -6 1 0 0 0 0 0 0 0", f"hsg = 0 {self.pick(*'BC')}"],
            ["awc abschg 0.02 0 2 3 0 0 0 0 2 1 -2"],
            ["esco absval 0.4 1 0 0 0 0 0 0 0", f"landuse = 0 {self.uses[0]}_lum"],
        ]
        chosen = [row for row in rows if self.chance(0.3, "own calibration.cal")]
        if chosen:
            self.files["calibration.cal"] = [str(len(chosen)), "changes", *(line for row in chosen for line in row)]

    def _land_use_change(self):
        """SWAT+ keeps an HRU's room for plants and tables, so the changes are to land uses that need no more of it."""
        sources = [use for use in self.uses if use not in ("town", "paddy")]
        targets = [use for use in self.uses if use not in ("rotation", "tabled", "paddy")]
        if self.release == "61.0.1" or not self.chance(0.3, "lu_change"):
            return
        year, old, new = self.first_year + self.pick(0, 1, 1), self.pick(*sources), self.pick(*targets)
        conditions = [f"year_cal null 0 null - {year} = -", f"land_use hru 0 {old}_lum - 0 = -"]
        conditions += ["year_seq null 0 null - 3 - =", f"jday null 0 null - {self.pick(1, 140)} >= ="]
        if "tabled" not in self.uses and old != new:
            conditions.append("prob null 0 null - 0.02 < -")
        else:
            conditions.append("jday null 0 null - 140 <= -")
        actions = [f"lu_change hru 0 every null 0 0 {new}_lum y n"]
        for number in [number for number, use in enumerate(self.hru_uses, 1) if use in sources][:1]:
            actions.append(f"lu_change hru {number} one null 0 0 {targets[0]}_lum n y")
        self.files["scen_lu.dtl"] = [*_tables([_table("change", conditions, actions)]), ""]
        self.files["scen_dtl.upd"] = ["1", "hits type table", "1 lu_change change"]

    def write(self, folder):
        def entry(word):
            if word[0] == "*":
                return " ".join(["null"] * int(word[1:]))
            return word if "." not in word or word in self.files else "null"

        folder.mkdir(parents=True)
        files = self.files | {"file.cio": [" ".join(map(entry, line.split())) for line in _CIO.splitlines()]}
        for name, lines in files.items():
            title = f"{name}: a synthetic basin for SWAT+ rev.{self.release}"
            (folder / name).write_text("\n".join([title, *lines]) + "\n")
        return folder

    def changes(self, project, count):
        """Return values for some of the parameters that act in this project."""
        values = {}
        for name in self.random.permutation(list(PARAMETERS)).tolist():
            kind, _, _, how, low, high = PARAMETERS[name]
            value = round(self.between(low, high), 4)
            try:
                project.check_names([f"{how}__{name}.{kind}"])
            except InputError:
                continue
            values[f"{how}__{name}.{kind}"] = value
        return dict(list(values.items())[:count])


def random_basin(seed, folder, release="62.0.0"):
    """Write a basin into a folder. Return the project, a parameter set, and the names of what it has."""
    basin = Basin(seed, release)
    project = read_project(basin.write(folder / "TxtInOut"), release)
    return project, basin.changes(project, 14), basin.features
