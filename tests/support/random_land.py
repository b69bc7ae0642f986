"""Add the rarer options of the land phase to a random basin: septic systems, carbon models and the like."""

import numpy as np

from suite.hydro import read_project
from suite.hydro.swat2012.export import write_lines
from tests.support.random_basins import random_basin
from tests.support.random_options import Options


class LandOptions(Options):
    """Each public method adds one option."""

    def septic_systems(self):
        self.copy.name_files("SEPTDB", ["septwq.dat"])
        self.copy.lines["septwq.dat"] = ["Synthetic"] * 4
        for kind in (1, 2):
            nitrogen = self.one_of((50, 0, 0, 0, 0), (70, 45, 5, 1, 15))
            row = self.between(0.1, 0.3), self.whole(20, 250), self.whole(20, 100), *nitrogen, 9, 8
            numbers = "".join(f"{each:8.3f}" for each in row)
            self.copy.lines["septwq.dat"] += [f"{kind:3} KIND", f"    {numbers}", f"    {1:8.3f}{1e6:11.1f}"]
        for hru in self.some_land():
            # From revision 670 an HRU has one household, so only a crowd changes the flow of so large an area.
            crowd = 1 if self.project.behaviours.effluent_covers_the_hru else self.one_of(1, 20_000)
            system = [self.whole(1, 2), self.one_of(0, 0, 2004), self.one_of(1, 1, 2), crowd * self.between(1, 4)]
            system += [crowd * self.whole(100, 400), self.whole(10, 200), self.one_of(0, 150, 500, 3000)]
            system += [self.one_of(0, 50, 100), 0.5, 1.5]
            biozone = [1000, 0.5, 0.32, 30, 0.8, 1.3, self.one_of(0.1, 30), 0.5, 0.16, 0.3, 0.5, 1.5, 0.32]
            self.name_file(hru, "sep", list(map(str, [*system, *self.one_of(biozone, [0] * 13), 128, 850, 0.04, 3.1])))

    def c_farm(self):
        self.put("bsn", 0, CSWAT=1)
        for hru in self.some_land():
            self.put("hru", hru, CF=self.between(0.5, 1.5), CFH=self.between(0.5, 1.5), CFDEC=self.between(0.02, 0.1))

    def century(self):
        self.put("bsn", 0, CSWAT=2)
        for hru in self.some_land():
            self.put("sol", hru, SAND=self.between(5, 50) * (self.project.inputs["sol"]["SOL_Z"][hru] > 0))

    def daily_deposition(self):
        self.put("bsn", 0, IATMODEP=2)
        self.copy.name_files("ATMOFILE", ["daily.atm"])
        listed = self.whole(1, len(self.project.subbasins))
        days = self.project.days.union(self.project.days.shift(-self.one_of(0, 40))).union(self.project.days.shift(1))
        rates = self.random.uniform(0, [6, 6, 0.1, 0.1] * listed, (len(days), 4 * listed)).round(3)
        rows = [f"{day:%Y %j} " + " ".join(map(str, row)) for day, row in zip(days, rates, strict=True)]
        self.copy.lines["daily.atm"] = [*["Synthetic"] * 5, str(listed), *rows]

    def oldest_monthly_deposition(self):
        self.put("bsn", 0, IATMODEP=1)
        self.copy.name_files("ATMOFILE", ["monthly.atm"])
        rows = [
            "".join(f"{self.between(0, 4):10.3f}" for _ in range(96)) for _ in range(4 * len(self.project.subbasins))
        ]
        self.copy.lines["monthly.atm"] = ["Synthetic"] * 5 + ["     1  2002", *rows]

    def tracked_water_table(self):
        self.newer_tiles()
        self.put("bsn", 0, IWTDN=1, ISMAX=self.whole(0, 1))

    def eleven_layers(self):
        sol = self.project.inputs["sol"]
        for hru in self.some_land():
            columns = self.random.integers((sol["SOL_Z"][hru] > 0).sum(), size=11)
            rows = {name: values[hru, columns] for name, values in sol.values.items() if values.ndim == 2}
            self.put("sol", hru, **rows | {"SOL_Z": np.cumsum(self.random.integers(40, 200, 11))})

    def flooded_fields(self):
        """Let open water replace a crop, or a crop open water."""
        number = {plant.name: number for number, plant in self.project.plants.items()}
        for hru in self.some_land():
            dated = self.chance(0.5)
            sowing, harvest = ("  4 15         ", " 10 15         ") if dated else (f"{0.15:15.3f}", f"{1.2:15.3f}")
            lines = self.copy.opened("mgt", hru)
            del lines[30:]
            for name in self.one_of(("CORN", "WATR"), ("CORN", "WATR", "SOYB"), ("WATR", "CORN")):
                lines += [f"{sowing}  1 {number[name]:4}", f"{harvest}  5", "                17"]

    def new_drains_by_spacing(self):
        self.put("bsn", 0, ITDRN=1, RE_BSN=30, SDRAIN_BSN=self.whole(8000, 30000), LATKSATF_BSN=1.5)
        self.put("bsn", 0, IWTDN=self.whole(0, 1), ISMAX=self.whole(0, 1))
        for hru in self.land:
            self.name_file(hru, "sdr", list(map(str, (20, self.whole(8000, 30000), 20, 0, self.between(0.5, 3), 12))))
        for hru in self.some_land():
            lines = []
            for month, day, year in self.dates(2):
                numbers = f"{self.whole(200, 700):7.2f}{30:13.5f}{20:7.2f}{self.whole(1200, 3000):12.5f}"
                lines.append(f" {month:2} {day:2}     {year}  2    0   0{numbers}")
            self.name_file(hru, "ops", lines)


def land_basin(seed, folder, revision, options):
    """Return a random basin with some of `LandOptions`, and a set of parameters for it."""
    project, values = random_basin(seed, folder)
    draw = LandOptions(seed, project.with_revision(revision))
    draw.deposition_for_revision()
    for option in options:
        getattr(draw, option)()
    for name, lines in draw.copy.lines.items():
        write_lines(project.folder, name, lines)
    return read_project(project.folder, revision), values
