"""Seeded synthetic basins that switch SWAT's options on at random, for comparing the engine with the executable."""

from itertools import takewhile

import numpy as np
import pandas as pd

from suite.hydro import PARAMETERS, read_project
from suite.hydro.build import Basin, write_project
from suite.hydro.swat2012.txtinout.layout import LAYOUTS

FIRST_PARAMETERS = list(takewhile(lambda each: each.file != "sno", PARAMETERS.values()))
"""`random_options` draws the others, so that the recorded flows of these basins stay valid."""
COVERS = ["AGRL", "CORN", "SOYB", "WWHT", "PAST", "RNGE", "FRST", "FRSE", "URHD", "URLD"]
FEEDING = {"operation": "auto_fertilise", "month": 1, "day": 1, "AFERT_ID": "NITRATE", "AUTO_NSTRS": 0.9}
STANDING = {name: [FEEDING | {"AUTO_NAPP": 50, "AUTO_NYR": 300}] for name in ("unharvested", "deciduous")}
"""The forests' schedule with which the flows were recorded, whatever the builder's default is."""


def write_weather(random, folder, days, latitude, warmth):
    """Write one station's synthetic weather, with a few gaps, and return the description's ``weather``."""
    summer = -np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 15) / 365.25) * np.sign(latitude)
    mean = warmth + 12 * summer + random.normal(0, 3, len(days))
    table = pd.DataFrame(
        {
            "precipitation": random.gamma(0.7, random.uniform(8, 18), len(days)) * (random.random(len(days)) < 0.33),
            "max_temperature": mean + random.uniform(3, 8, len(days)),
            "min_temperature": mean - random.uniform(3, 8, len(days)),
            "solar": (13 + 8 * summer) * random.uniform(0.5, 1.2, len(days)),
            "wind": random.gamma(4, 0.7, len(days)),
        },
        days.rename("date"),
    ).round(1)
    table["humidity"] = random.uniform(0.4, 0.95, len(days)).round(2)
    table = table.mask(random.random(table.shape) < 0.01)
    table.to_csv(folder / "synthetic_weather.csv")
    return {name: {"file": str(folder / "synthetic_weather.csv"), "column": name} for name in table} | {
        "gaps": "generate"
    }


class Draw:
    """The choices for one basin."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, *choices):
        return choices[self.random.integers(len(choices))]

    def between(self, low, high, decimals=2):
        return round(float(self.random.uniform(low, high)), decimals)

    def whole(self, low, high):
        return int(self.random.integers(low, high + 1))

    def soil(self):
        depths = np.cumsum(self.random.integers(60, 450, self.one_of(1, 2, 3, 3, 4, 5, 8)))
        layers = [
            {
                "depth_mm": int(depth),
                "available_water": self.between(0.06, 0.25),
                "conductivity_mm_h": round(10 ** self.between(-0.5, 2.3), 2),
                "bulk_density": self.between(1.0, 1.7),
                "clay": self.between(3, 45),
                "carbon": self.between(0.1, 3),
                "rock": self.between(0, 25),
            }
            for depth in depths
        ]
        return {"group": self.one_of(*"ABCD"), "layers": layers}

    def source(self, subbasins, reservoirs):
        kind = self.one_of(1, 3, 4, 5, *([2] if reservoirs else []))
        return kind, self.whole(1, reservoirs if kind == 2 else subbasins)

    def schedule(self, subbasins, reservoirs):
        """A rotation of one to three years, by dates or by heat units."""
        dated, operations = self.chance(0.5), []
        curve_number = self.one_of(0, 0, 0, self.whole(55, 88))
        for _ in range(self.whole(1, 3)):
            kind, number = self.source(subbasins, reservoirs)
            plant = self.one_of("CORN", "SOYB", "WWHT", "PAST", "FRST")
            before = [
                {"operation": "till", "TILL_ID": self.one_of("PLOUGH", "REDUCED", "NOTILL"), "CNOP": curve_number},
                {"operation": "fertilise", "FERT_ID": self.one_of("UREA", "MANURE", "PHOSPHOR"), "FRT_KG": 150},
                {"operation": "burn", "BURN_FRLB": self.between(0.1, 0.9)},
            ]
            sowing = {"operation": "plant", "PLANT_ID": plant, "HEAT_UNITS": 100 * self.whole(6, 16)}
            sowing |= self.one_of({}, {}, {"CNOP": curve_number}, {"LAI_INIT": 0.5, "BIO_INIT": 200}, {"CURYR_MAT": 9})
            sowing |= self.one_of({}, {}, {}, {"BIO_TARG": 6}, {"HI_TARG": 0.4})
            trigger, threshold = self.one_of((1, self.between(0.6, 0.95)), (2, self.whole(10, 50)))
            during = [
                {"operation": "auto_fertilise", "AFERT_ID": "UREA", "AUTO_NSTRS": 0.8, "NSTRESS": self.one_of(0, 0, 1)},
                {"operation": "auto_irrigate", "WSTRS_ID": trigger, "AUTO_WSTRS": threshold, "IRR_SCA": kind}
                | {"IRR_NOA": number, "IRR_EFF": 0.8, "IRR_MX": self.whole(5, 25), "IRR_ASQ": self.between(0, 0.3)},
                {
                    "operation": "irrigate",
                    "IRR_AMT": 30,
                    "IRR_SC": kind,
                    "IRR_NO": number,
                    "IRR_EFM": 0.8,
                    "IRR_SQ": 0.1,
                },
                {
                    "operation": "continuous_fertilise",
                    "CFRT_ID": "MANURE",
                    "FERT_DAYS": 40,
                    "IFRT_FREQ": 7,
                    "CFRT_KG": 90,
                },
                {
                    "operation": "graze",
                    "GRZ_DAYS": self.whole(5, 60),
                    "BIO_EAT": 30,
                    "BIO_TRMP": 8,
                    "MANURE_ID": "MANURE",
                },
                {"operation": "pesticide", "PST_KG": 1},
                {"operation": "harvest", "HARVEFF": 0.8} | self.one_of({}, {"HI_BMS": 0.6}, {"HI_RSD": 0.3}),
            ]
            end = self.one_of(
                {"operation": "kill"},
                {"operation": "harvest_and_kill"},
                {"operation": "harvest_and_kill", "CNOP": curve_number, "FRAC_HARVK": 0.5},
                {"operation": "harvest_and_kill", "HI_OVR": 0.6},
            )
            before, during = ([each for each in group if self.chance(0.35)] for group in (before, during))
            months = [3] * len(before) + [4] + [5 + 4 * at // len(during) for at in range(len(during))] + [10]
            heat = [0.1] * len(before) + [0.15] + [0.1 + 0.1 * at for at in range(len(during))] + [1.2]
            for at, operation in enumerate([*before, sowing, *during, end]):
                when = {"month": months[at], "day": 2 * at + 1} if dated else {"heat_fraction": round(heat[at], 2)}
                operations.append(operation | when)
            operations.append({"operation": "end_year"})
        return operations

    def reservoir(self, year):
        volume = self.between(50, 800)
        inputs = {"RES_PVOL": volume, "RES_EVOL": 1.4 * volume, "RES_VOL": 0.8 * volume, "RES_RR": self.between(0.2, 4)}
        inputs |= {"RES_PSA": volume / 5, "RES_ESA": self.between(0.2, 0.3) * volume, "RES_K": self.one_of(0, 0, 0.2)}
        inputs |= {"IRESCO": self.one_of(0, 0, 0, 2, 2, 4, 5), "NDTARGR": self.whole(1, 30), "WEIRK": 15000}
        inputs |= {"IFLOD1R": self.whole(1, 12), "IFLOD2R": self.whole(1, 12), "STARG": self.one_of(0, 0.9 * volume)}
        inputs |= {"IYRES": year + self.one_of(-5, 1), "MORES": self.whole(1, 12), "WURESN": self.one_of(0, 0.3)}
        return inputs | {
            "WURTNF": 0.4,
            "OFLOWMN": self.one_of(0, 0.1),
            "OFLOWMX": self.one_of(0, 30),
            "OFLOWMN_FPS": 0.001,
        }

    def subbasin_inputs(self, elevation):
        inputs = {"CH_K1": self.one_of(0, 0, self.between(0, 100)), "CH_K2": self.one_of(0, self.between(0, 20))}
        inputs |= {"CO2": self.one_of(330, 330, 550), "CH_N2": self.between(0.014, 0.2), "CH_D": self.between(0.3, 2)}
        if self.chance(0.4):
            shares = self.one_of([1.0], [0.6, 0.4], [0.2, 0.3, 0.3, 0.2])
            inputs |= {"ELEVB": [elevation + 350 * at for at in range(len(shares))], "ELEVB_FR": shares}
            inputs |= {"TLAPS": self.between(-8, 0), "PLAPS": self.between(-100, 500), "SNOEB": self.one_of(0, 20)}
        if self.chance(0.3):
            inputs |= {"PND_FR": 0.3, "PND_PSA": 30, "PND_PVOL": 40, "PND_ESA": self.one_of(0, 35, 60), "PND_VOL": 20}
            inputs |= {"PND_EVOL": self.one_of(0, 70), "PND_K": 0.3, "IFLOD1": 4, "IFLOD2": 9, "WUPND": 0.05}
        if self.chance(0.3):
            inputs |= {"WET_FR": 0.25, "WET_NSA": 60, "WET_NVOL": 30, "WET_MXSA": self.one_of(0, 70), "WET_K": 0.1}
        if self.chance(0.3):
            inputs |= {"WURCH": 0.1, "WUSHAL": self.between(0, 2), "WUDEEP": 0.5}
        if self.chance(0.2):
            inputs |= {"RFINC": 15, "TMPINC": 1.5, "RADINC": -0.5, "HUMINC": 0.05}
        return inputs

    def basin(self, folder):
        count, latitude = self.whole(2, 5), self.one_of(48, 38, 25, -33)
        days = pd.date_range("2002-01-01", "2007-12-31")
        weather = write_weather(self.random, folder, days, latitude, warmth=self.between(4, 18))
        weather["generate"] = [name for name in ("precipitation", "temperature") if self.chance(0.15)]
        weather["generate"] += [name for name in ("solar", "humidity", "wind") if self.chance(0.5)]
        dammed = [number for number in range(2, count + 1) if self.chance(0.3)]
        managed = {f"rotation{at}": self.schedule(count, len(dammed)) for at in range(3)}
        subbasins = {}
        for number in range(1, count + 1):
            elevation, shares = self.whole(100, 1200), self.one_of([1.0], [0.5, 0.5], [0.4, 0.3, 0.2, 0.1])
            hrus = [self.hru(share, managed, "WATR" if share == 0.1 and self.chance(0.5) else None) for share in shares]
            subbasins[number] = {"area_km2": self.between(20, 200), "latitude": latitude, "elevation_m": elevation}
            subbasins[number] |= {"hrus": hrus, "inputs": self.subbasin_inputs(elevation)}
            subbasins[number] |= {"inflow_m3s": self.one_of(0, 0, 0.3)}
            subbasins[number] |= {"downstream": self.whole(1, number - 1)} if number > 1 else {}
            subbasins[number] |= {"reservoir": self.reservoir(2002)} if number in dammed else {}
        inputs = {"IPET": self.whole(0, 2), "ICN": self.one_of(0, 0, 1, 2), "IRTE": self.one_of(0, 0, 1)}
        inputs |= {"IGEN": self.one_of(0, 0, self.whole(1, 50)), "IDIST": self.one_of(0, 0, 1), "TRNSRCH": 0.2}
        inputs |= {"SOL_P_MODEL": self.whole(0, 1), "ISED_DET": self.whole(0, 1), "ICFAC": self.whole(0, 1)}
        inputs |= {
            "DORM_HR": self.one_of(0, 0, -1, 0.5),
            "SMXCO": self.between(0.5, 1),
            "SDNCO": self.between(0.9, 1.2),
        }
        first, last = days[self.one_of(0, 0, 100, 273)], days[self.one_of(-1, -1, -150)]
        soils = {f"SOIL{at}": self.soil() for at in range(3)}
        description = {"name": "Synthetic test basin", "period": [first.date(), last.date()], "weather": weather}
        return description | {
            "soils": soils,
            "management": managed | STANDING,
            "subbasins": subbasins,
            "inputs": inputs,
        }

    def hru(self, share, managed, cover):
        hru = {"cover": cover or self.one_of(*COVERS), "share": share, "soil": f"SOIL{self.whole(0, 2)}"}
        inputs = {"CANMX": self.one_of(0, 4), "BIO_MIN": 300, "FLOWMIN": 0.05, "RSDIN": self.one_of(0, 2000)}
        if self.chance(0.25):
            inputs |= {"DDRAIN": self.whole(300, 1200), "DEP_IMP": self.whole(1300, 3500), "TDRAIN": 36, "GDRAIN": 12}
        if not cover and self.chance(0.5):
            hru["management"] = self.one_of(*managed)
        return hru | {"slope": self.between(0.005, 0.4, 3), "inputs": inputs}

    def add_records(self, folder):
        """Swap in the options that need files of their own: recorded PET, releases, inflows and deposition."""
        project = read_project(folder)
        days = pd.date_range("2002-01-01", "2007-12-31")

        def write(name, header, rows):
            (folder / name).write_text("\n".join(["Synthetic"] * header + rows) + "\n")

        def put(name, **values):
            lines = (folder / name).read_text("latin-1").split("\n")
            for key, value in values.items():
                lines[LAYOUTS[name[-3:]].fields[key].lines[0] - 1] = str(value)
            (folder / name).write_text("\n".join(lines), "latin-1")

        if self.chance(0.15):
            write("pet.pet", 1, [f"{day:%Y%j}{self.between(0, 5):5.1f}" for day in days])
            put(project.inputs["bsn"].files[0], IPET=3, PETFILE="pet.pet")
        if self.chance(0.2):
            rows = [" ".join(str(self.between(0, 3)) for _ in range(72)) for _ in range(4 * len(project.subbasins))]
            write("monthly.atm", 5, ["1 2002 72", *rows])
            put(project.inputs["bsn"].files[0], IATMODEP=1)
            put("file.cio", ATMOFILE="monthly.atm")
        for at, name in enumerate(project.inputs["res"].files):
            rule = self.one_of(0, 0, 0, 1, 3)
            if rule == 1:
                write(f"r{at}.mon", 1, [" ".join(str(self.between(0, 2)) for _ in range(12)) for _ in range(6)])
                put(name, IRESCO=1, RESMONO=f"r{at}.mon")
            elif rule == 3:
                write(f"r{at}.day", 1, [f"{self.between(0, 2):8.2f}" for _ in days])
                put(name, IRESCO=3, RESDAYO=f"r{at}.day")
        lines = (folder / "fig.fig").read_text().split("\n")
        for command in project.commands:
            code = self.one_of(7, 8, 10, 11) if command.code == 11 else None
            if code in (7, 8, 10):
                steps, stamp = {
                    7: (days[days.day == 1], "%m %Y"),
                    8: (days[days.day_of_year == 1], "%Y"),
                    10: (days, "%j %Y"),
                }[code]
                rows = [f"{step:{stamp}} {self.whole(0, 90000)}" + " 0" * 17 for step in steps]
                (folder / command.file).write_text("\n".join(["Synthetic"] * 4 + ["   0", "Synthetic", *rows, ""]))
                lines[command.line - 1] = f"record    {code:6d}" + lines[command.line - 1][16:]
        (folder / "fig.fig").write_text("\n".join(lines))

    def parameters(self, project, count):
        """Draw values for some parameters from across their limits. Sizes of the basin's parts are scaled instead."""
        names = [each for each in FIRST_PARAMETERS if len(project.inputs[each.file]) and each.file != "wus"]
        values = {}
        for at in self.random.choice(len(names), count, replace=False):
            name, file, _, low, high, _ = names[at]
            if name in ("ESCO", "EPCO", "SURLAG") and any(f"__{name}." in each for each in values):
                continue
            if file in ("res", "pnd") or name in ("SOL_Z", "SOL_ZMX", "CH_W2", "CH_D", "CH_L2", "CH_S2", "FLOWMIN"):
                values[f"r__{name}.{file}"] = self.between(-0.4, 0.6, 4)
            elif name[:2] in ("BN", "BP"):  # their limits overlap, and the shares must fall as a plant ages
                values[f"r__{name}.{file}"] = self.between(-0.25, 0.25, 4)
            else:
                values[f"v__{name}.{file}"] = self.between(low, high, 4)
        return values


def random_basin(seed, folder):
    """Write a basin into ``folder / "TxtInOut"``. Return the project, and a set of parameters for it."""
    draw = Draw(seed)
    write_project(Basin.model_validate(draw.basin(folder)), folder / "TxtInOut")
    draw.add_records(folder / "TxtInOut")
    project = read_project(folder / "TxtInOut")
    return project, draw.parameters(project, 15)
