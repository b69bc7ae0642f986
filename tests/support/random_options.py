"""Add the rarer options to a random basin. They have draws of their own, so the basin's others stay as they are."""

from contextlib import suppress
from itertools import takewhile

import numpy as np

from suite.errors import InputError
from suite.hydro import PARAMETERS, read_project
from suite.hydro.build import Basin, write_project
from suite.hydro.swat2012.export import Copy, write_lines
from suite.hydro.swat2012.parameter_table import OPERATION_VALUES
from suite.hydro.swat2012.project import hru_file
from suite.hydro.swat2012.txtinout.network import Code
from tests.support.random_basins import FIRST_PARAMETERS, Draw, random_basin

REVISIONS = (622, 637, 664, 670, 681, 688, 692)
SECOND_PARAMETERS = list(takewhile(lambda each: each.name != "ELEVB", PARAMETERS.values()))
"""`random_routes` draws the others, so that the recorded flows of these basins stay valid."""


class Options(Draw):
    """The methods that `OPTIONS` names each add one option."""

    def __init__(self, seed, project):
        super().__init__([seed, 1])
        self.project, self.copy = project, Copy(project)
        self.hrus = range(len(project.hru_lines))
        self.land = [hru for hru in self.hrus if project.hrus["land_use"][hru] != "WATR"]

    def some_land(self):
        return [hru for hru in self.land if self.chance(0.5)] or self.land[:1]

    def put(self, kind, position, **values):
        for name, value in values.items():
            self.copy.write(kind, position, name, value)

    def name_file(self, hru, kind, lines):
        """Give an HRU an .ops, .sep or .sdr file."""
        subbasin = self.project.hru_subbasin[hru]
        sub, start = self.copy.opened("sub", subbasin), {"ops": 65, "sep": 78, "sdr": 91}[kind]
        row = next(
            at for at, line in enumerate(sub) if line[:13].strip() == hru_file(self.project.hru_lines[hru], "hru")
        )
        sub[row] = sub[row].ljust(104)[:start] + f"h{hru}.{kind}".rjust(13) + sub[row][start + 13 :]
        self.copy.lines[f"h{hru}.{kind}"] = ["Synthetic", *lines]

    def dates(self, count):
        """Return months, days and years in rising order."""
        days = sorted(self.random.choice(self.project.days[20:-20], count, replace=False))
        return [(day.month, min(day.day, 28), day.year) for day in map(type(self.project.days[0]), days)]

    def revision_inputs(self):
        self.put("bsn", 0, R2ADJ_BSN=self.between(0.8, 1.5), CO2_X=self.one_of(0, 15), CO2_X2=self.one_of(0, 2))
        for hru in self.some_land():
            self.put("hru", hru, SURLAG=self.between(0.5, 8), IWETILE=self.whole(0, 1), IWETGW=self.whole(0, 1))
            self.put("sol", hru, SOL_ZMX=self.one_of(0, 400, 1500))

    def thin_soils(self):
        """SSURGO's soil for open water, which real projects also have under land."""
        for hru in [hru for hru in self.hrus if hru not in self.land or self.chance(0.2)]:
            first = np.eye(11)[0]
            self.put("sol", hru, SOL_Z=7.62 * first, SOL_K=600 * first, SOL_BD=0 * first, SOL_AWC=0 * first)
            self.put("sol", hru, CLAY=0 * first, SOL_ZMX=25.4)

    def cracks(self):
        self.put("bsn", 0, ICRK=1)
        for hru in self.land:
            self.put("sol", hru, SOL_CRK=self.one_of(0.01, 0.05, 0.5))

    def potholes(self):
        for hru in self.some_land():
            schedule = self.project.schedules[hru]
            if self.project.behaviours.irrigation_fills_pothole and {2, 10} & {each.action for each in schedule}:
                continue
            self.put("hru", hru, POT_FR=self.between(0.1, 1), POT_VOLX=self.whole(5, 150), POT_VOL=self.whole(0, 5))
            self.put("hru", hru, POT_TILE=self.one_of(0, 2), POT_K=self.one_of(0, 0.05, 1))
            lines = self.copy.opened("mgt", hru)
            if self.chance(0.8) and len(lines) > 30:  # impound with the first operation, and maybe release later
                lines.insert(30, lines[30][:15] + " 13    0")
                if self.chance(0.5) and len(lines) > 33:
                    lines.insert(33, lines[32][:15] + " 13    1")

    def newer_tiles(self):
        old = self.project.behaviours
        self.put("bsn", 0, ITDRN=self.one_of(0, 1, 1), RE_BSN=30, SDRAIN_BSN=self.whole(8000, 35000), LATKSATF_BSN=1.5)
        if not old.water_table_has_first_formula:
            self.put("bsn", 0, IWTDN=self.whole(0, 1), ISMAX=self.whole(0, 1))
        for hru in self.land:
            if self.chance(0.6):
                self.put("mgt", hru, DDRAIN=self.whole(300, 1000))
                self.put("hru", hru, DEP_IMP=self.whole(1300, 3000))
            if self.chance(0.3) or old.drains_inherit_in_first_subbasin_only:
                design = 20, self.whole(8000, 35000), self.whole(5, 30), 0, self.between(0.2, 3), 12
                self.name_file(hru, "sdr", list(map(str, design)))

    def practices(self):
        curve_number = self.whole(50, 90)
        choices = [
            (1, 0, 0, 0.2, self.one_of(0, curve_number), 20, 0),
            (3, 0, 0, curve_number, 0.5, 0, 0),
            (4, 1, 40, 0.5, 0, 0, 0),
            (5, 0, 0, 0.15, curve_number, 0.4, 0.6),
            (6, 0, 0, self.whole(75, 95), 0, 0, 0),
            (7, 1, 0.35, 0.005, 1, 10, 1),
            (8, list(self.project.plants)[self.whole(0, 5)], 0, 0.4, 2.5, 0, 0),
            (10, 1, self.whole(0, 60), 0, 0, 0, 0),
        ]
        if not self.copy.current("basins.bsn", "bsn")[122].strip().startswith("1"):
            choices += [(2, 0, 0, self.whole(200, 700), 30, 20, self.one_of(0, 2000))] * 2
        for hru in self.some_land():
            lines = []
            for month, day, year in self.dates(self.whole(1, 4)):
                code, number, *values = self.one_of(*choices)
                numbers = "".join(
                    f" {value:{form}f}" for value, form in zip(values, (6.2, 12.5, 6.2, 11.5, 8.2), strict=True)
                )
                subsurface = f"{0:7.2f} {0:5.2f}{self.whole(0, 40):5.2f}"
                lines.append(f" {month:2} {day:2}     {year} {code:2} {number:4}   0{numbers}{subsurface}")
            self.name_file(hru, "ops", lines)

    def land_use_updates(self):
        self.copy.lines["lup.dat"] = []
        for number, (month, day, year) in enumerate(self.dates(self.whole(1, 3)), 1):
            weights, subbasin = self.random.uniform(0.05, 1, len(self.hrus)), self.project.hru_subbasin
            shares = weights / np.bincount(subbasin, weights)[subbasin]
            self.copy.lines[f"use{number}.dat"] = [
                "Synthetic",
                *(f"{at + 1} {share:.5f}" for at, share in enumerate(shares)),
            ]
            self.copy.lines["lup.dat"].append(f"{number:5}{month:5}{day:5}{year:5} use{number}.dat")

    def monsoon(self):
        corn = next(number for number, plant in self.project.plants.items() if plant.name == "CORN")
        for hru in self.some_land():
            timing = f"{self.whole(20, 90):3} {self.whole(0, 1):2} {1500:12.5f} {0:6.2f} {0:11.5f}"
            timing += f" {self.between(0.4, 2):4.2f}"
            start = self.one_of(
                [f"  4  1          18 {corn:4} {timing}"],
                [f"  2  1           1 {corn:4}", f"  4  1          19    0 {timing}"],
            )
            self.copy.opened("mgt", hru)[30:] = [*start, " 11 20           5", "                17"]

    def network(self):
        """Add transfers and a structure, and let some water pass a reach by."""
        lines, commands = self.project.files.lines("fig.fig"), self.project.commands
        spare = max(command.output for command in commands) + 1
        routed = [command for command in commands if command.code in (Code.ROUTE, Code.ROUTRES)]
        for sequence, command in enumerate(reversed(routed), 1):
            line = lines[command.line - 1].ljust(46)
            old, kind = self.project.behaviours, 1 if command.code == Code.ROUTE else 2
            fails = self.project.revision == "622" or (kind == 2 and old.transfer_from_reservoir_fails)
            if not fails and self.chance(0.5):
                # Some revisions divide by zero if the reach is drained.
                may_drain = old.transfer_delivers_what_it_takes or not old.transfer_delivers_from_drained_reach
                rule = self.whole(1, 3) if may_drain or kind == 2 else 1
                amount = self.between(0.01, 0.6 if kind == 1 else 0.05)
                if rule == 2:
                    amount = 0.9 if kind == 1 else 20.0
                where = f"{kind:6}{command.number:6}{1:6}{self.one_of(*self.project.reaches):6}"
                months = f"{self.whole(1, 12):4}{self.whole(1, 12):4}"
                lines[command.line + 1 : command.line + 1] = [
                    f"transfer       4{where}{amount:6.2f}{rule:9}{sequence:3}",
                    f"          {months}{command.output:4}",
                ]
            if command.code == Code.ROUTE and self.chance(0.3):
                lines[command.line - 1] = f"{line[:28]}{spare + sequence:6}{line[34:40]}{self.one_of(0, 0.2):6.3f}"
                lines.insert(command.line - 1, f"structure     12{spare + sequence:6}{command.inflow:6}{1.5:18.3f}")
        self.copy.lines["fig.fig"] = lines

    def snow_files(self):
        for subbasin in range(len(self.project.subbasins)):
            self.copy.opened("sub", subbasin)[33] = f"s{subbasin}.sno"
            rows = [f"{self.between(low, high):8.3f}" * 10 for low, high in ((0, 2), (0, 2), (2, 6), (1, 4), (0.2, 1))]
            self.copy.lines[f"s{subbasin}.sno"] = ["Synthetic", *rows]

    def degradation(self):
        self.put("bsn", 0, IDEG=1)
        self.put("cio", 0, I_SUBW=self.whole(0, 1))
        for reach in range(len(self.project.reaches)):
            self.put("rte", reach, CH_COV1=self.one_of(0, 0.002, 0.05), CH_WDR=self.one_of(0, 8, 20))

    def further_parameters(self, project):
        """Draw values for the weather, the operations and the other parameters that `Draw.parameters` leaves."""
        names = {
            "a__RFINC(4-9).sub": self.between(-30, 30),
            "v__TMPINC().sub________1": self.between(-2, 2, 3),
            "r__Precipitation(){2003050-2005200}.pcp": self.between(-0.4, 0.4, 3),
            "v__CNOP{[],6}.mgt": self.whole(55, 90),
            "v__CNOP{1,1,PLANT_ID=" + str(next(iter(project.plants))) + "}.mgt": self.whole(55, 90),
        }
        for each in (each for each in SECOND_PARAMETERS if each.name not in ("RADINC", "HUMINC")):
            if each not in FIRST_PARAMETERS and not (
                each.name == "POT_FR" and project.behaviours.irrigation_fills_pothole
            ):
                names[f"v__{each.name}.{each.file}"] = self.between(low := max(each.low, 0), min(each.high, low + 3), 3)
        names |= {
            f"r__{each.name}{{}}.mgt": self.between(-0.4, 0.2) for each in OPERATION_VALUES if each.name != "CNOP"
        }
        del names["v__RFINC.sub"], names["v__TMPINC.sub"], names["v__R2ADJ_BSN.bsn"]
        values = {}
        for name in [name for name in names if self.chance(0.4)]:
            with suppress(InputError):  # it selects nothing in this basin
                project.check_names([name])
                values[name] = names[name]
        return values

    def deposition_for_revision(self):
        """Older revisions read a monthly file in fixed columns, and the oldest cannot use one."""
        old = self.project.behaviours
        if old.monthly_deposition_replaces_nitrogen:
            self.put("bsn", 0, IATMODEP=0)
            self.copy.name_files("ATMOFILE", [])
        elif old.deposition_in_fixed_columns and self.project.inputs["bsn"].one("IATMODEP") == 1:
            rows = self.project.files.lines("monthly.atm")[6:]
            fixed = ["".join(f"{float(word):10.3f}" for word in row.split()) for row in rows]
            self.copy.lines["monthly.atm"] = ["Synthetic"] * 5 + ["     1  2002", *fixed, *fixed]
        for position in range(len(self.project.inputs["res"])) if old.weir_has_first_formula else ():
            if self.project.inputs["res"]["IRESCO"][position] == 5:
                self.put("res", position, IRESCO=0)


OPTIONS = (
    *("revision_inputs", "thin_soils", "cracks", "monsoon", "potholes"),
    *("newer_tiles", "practices", "land_use_updates", "network", "snow_files"),
)


def varied_basin(seed, folder, options=None, revision=None):
    """Return a random basin as a drawn revision with some drawn options, and a set of parameters for it."""
    project, values = random_basin(seed, folder)
    draw = Options(seed, project.with_revision(revision or REVISIONS[seed % len(REVISIONS)]))
    draw.deposition_for_revision()
    for option in [name for name in OPTIONS if draw.chance(0.35)] if options is None else options:
        getattr(draw, option)()
    for name, lines in draw.copy.lines.items():
        write_lines(project.folder, name, lines)
    project = read_project(project.folder, draw.project.revision)
    return project, values | draw.further_parameters(project)


def sub_daily_basin(seed, folder, plain=True):
    """Return two years of a random basin with Green-Ampt runoff, its days' rain in bursts, and Muskingum routing.

    Unless it is plain, it can have variable storage, bands, ponds, reservoirs, cracks, potholes and wet paving.
    """
    revisions = (664, 670, 681, 688, 692) if plain else REVISIONS[1:]
    draw = Options(seed, read_project(_two_years(seed, folder, plain), revisions[seed % len(revisions)]))
    project, minutes = draw.project, draw.one_of(15, 30, 60)
    draw.put("cio", 0, IDT=minutes)
    draw.put("bsn", 0, IEVENT=1, IUH=draw.whole(1, 2), UHALPHA=draw.between(1, 4), BFLO_DIST=draw.one_of(0, 0.5))
    for hru in draw.hrus:
        draw.put("sol", hru, SILT=draw.between(10, 50) * (project.inputs["sol"]["SOL_Z"][hru] > 0))
    file, rows = project.weather["rain"][0], []
    for day, rain in zip(project.days, np.nan_to_num(file.read(project.days)[0, 0]), strict=True):
        bursts = rain * draw.random.dirichlet(np.full(1440 // minutes, 0.05))
        steps = [f"{day:%Y%j}{at * minutes // 60:02}:{at * minutes % 60:02}{mm:6.2f}" for at, mm in enumerate(bursts)]
        rows += steps if rain else [f"{day:%Y%j}       0.0"]
    draw.copy.lines[file.path.name] = [*file.lines[:3], "Elev" if plain else f"{'Elev':13}{600:5}", *rows]
    if not plain:
        by_storage = project.behaviours.steps_are_routed_by_stored_volume and draw.chance(0.7)
        by_storage |= seed >= 50 and project.revision != "670" and not len(project.inputs["res"])
        draw.put("bsn", 0, IABSTR=draw.one_of(1, 5), IRTE=0 if by_storage else 1)
        for option in [option for option in (draw.cracks, draw.potholes) if draw.chance(0.3)]:
            option()
    for name, lines in draw.copy.lines.items():
        write_lines(project.folder, name, lines)
    return read_project(project.folder, project.revision)


def _two_years(seed, folder, plain):
    """Write a random basin without what a sub-daily run refuses."""
    basin = Draw(seed).basin(folder)
    basin["period"] = ["2002-01-01", "2003-12-31"]
    basin["inputs"]["IRTE"] = 1
    basin["weather"]["generate"] = [name for name in basin["weather"]["generate"] if name != "precipitation"]
    for reservoir in (each["reservoir"] for each in basin["subbasins"].values() if "reservoir" in each):
        reservoir["IRESCO"] = min(reservoir["IRESCO"], 2)
    for subbasin in basin["subbasins"].values() if plain else ():
        subbasin.pop("reservoir", None)
        subbasin["inputs"] = {
            name: value for name, value in subbasin["inputs"].items() if name[:3] not in ("ELE", "PND", "SNO")
        }
    for operation in (each for schedule in basin["management"].values() for each in schedule):
        operation |= {name: 5 for name in ("IRR_SC", "IRR_SCA") if operation.get(name, 5) < 3}
    write_project(Basin.model_validate(basin), folder / "TxtInOut")
    return folder / "TxtInOut"
