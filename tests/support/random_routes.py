"""Random basins with the rarest parameters, and with the rarest options of the weather and the river network."""

import re
from contextlib import suppress

import pandas as pd

from suite.errors import InputError
from suite.hydro import read_project
from suite.hydro.swat2012.export import write_lines
from suite.hydro.swat2012.parameter_table import PRACTICE_VALUES
from suite.hydro.swat2012.txtinout.network import Code
from tests.support.random_options import REVISIONS, Options, sub_daily_basin, varied_basin


class Routes(Options):
    """The methods that `DAILY` and `SUB_DAILY` name each add an option to the files, or parameters to ``values``."""

    def __init__(self, seed, project):
        super().__init__(seed + 10_000, project)
        self.values = {}

    def sun_and_humidity(self):
        self.values |= {"a__RADINC(3-10).sub": self.between(-6, 6), "v__HUMINC().sub": self.between(-0.3, 0.3)}

    def bands(self):
        moved = self.between(-0.15, 0.15)
        self.values |= {"r__ELEVB().sub": self.between(-0.5, 0.8), "a__ELEVB_FR(1).sub": moved}
        self.values |= {"a__ELEVB_FR(2).sub": -moved}

    def weather_generator(self):
        scaled = ("TMPSTDMX", "TMPSTDMN", "PCPMM", "PCPSTD", "PCPSKW", "PR_W1", "PR_W2", "PCPD", "RAINHHMX", "SOLARAV")
        self.values |= {f"r__{name}().wgn": self.between(-0.3, 0.3, 4) for name in (*scaled, "WNDAV", "DEWPT")}
        self.values |= {f"a__{name}(4-9).wgn": self.between(-2, 2, 4) for name in ("TMPMX", "TMPMN")}
        self.values |= {"a__WELEV.wgn": self.whole(0, 300), "v__RAIN_YRS.wgn": 30, "a__WLATITUDE.wgn": 3}

    def practice_values(self):
        self.values |= {f"r__{each.name}.ops": self.between(-0.4, 0.1, 4) for each in PRACTICE_VALUES}

    def flood_seasons(self):
        names = ("IFLOD1.pnd", "IFLOD2.pnd", "IFLOD1R.res", "IFLOD2R.res")
        self.values |= {f"v__{name}": self.between(1, 12) for name in names}

    def carbon_dioxide(self):
        self.values |= {"r__CO2HI.plant.dat": self.between(-0.1, 0.2), "r__BIOEHI.plant.dat": self.between(0, 0.2)}

    def storm_shape(self):
        self.values |= {"v__TB_ADJ.bsn": self.between(0, 9), "v__UHALPHA.bsn": self.between(0.5, 10)}
        self.values |= {"v__BFLO_DIST.bsn": self.between(0, 1), "v__IABSTR.bsn": self.between(0, 5)}
        self.values |= {"r__SILT().sol": self.between(-0.5, 0.1)}

    def scaled_steps(self):
        self.values["r__Precipitation(){2002100-2003200}.pcp"] = self.between(-0.4, 0.5, 3)

    def gaps(self):
        """Single steps, runs of them and whole days are missing, and sometimes the run starts with a gap."""
        file = self.project.weather["rain"][0]
        lines = list(file.lines)
        for start in [*self.random.integers(4, len(lines), 120), *([4] if self.chance(0.5) else [])]:
            for row in range(start, min(start + self.one_of(1, 1, 5, 60), len(lines))):
                lines[row] = lines[row][:12] + "-99.00"
        self.copy.lines[file.path.name] = lines

    def generated_storms(self):
        self.put("cio", 0, PCPSIM=2)
        self.values |= {"r__SLSUBBSN.hru": self.between(-0.5, 1), "a__RFINC().sub": self.between(-20, 20)}

    def scoured_steps(self):
        self.degradation()
        self.values["v__RFINC().sub"] = 100

    def network_irrigation(self):
        """Water some crops from a reach or reservoir, by date and automatically."""
        corn = next(number for number, plant in self.project.plants.items() if plant.name == "CORN")
        sources = [(1, reach) for reach in self.project.reaches]
        sources += [(2, number) for number in self.project.numbers(Code.ROUTRES).tolist()] * 3
        for hru in self.some_land():
            (kind, number), (other_kind, other_number) = self.one_of(*sources), self.one_of(*sources)
            automatic = f"{self.whole(15, 40):12.5f} {0.8:6.2f} {10:11.5f} {0.1:4.2f}"
            self.copy.opened("mgt", hru)[30:] = [
                f"  4  1           1 {corn:4}        {1500:12.5f}",
                f"  4  2          10    2 {kind:3}    {automatic}{number:25}",
                f"  6  5           2      {other_kind:3}    {30:12.5f}{0.8:19.5f} 0.10{other_number:25}",
                " 10 20           5",
                "                17",
            ]

    def _commands(self):
        """Return the lines of fig.fig, in a list for each command."""
        lines = self.copy.lines.get("fig.fig") or self.project.files.lines("fig.fig")
        return [group for group in re.split(r"\n(?=[a-z])", "\n".join(lines)) if group]

    def _write_commands(self, commands):
        self.copy.lines["fig.fig"] = "\n".join(commands).split("\n")

    def late_subbasins(self):
        """List each subbasin only just before its water is needed."""
        commands, ordered = self._commands(), []
        waiting = {text[16:22]: text for text in commands if text.startswith("subbasin")}
        for text in (text for text in commands if not text.startswith("subbasin")):
            needed = [text[28:34], *([text[22:28]] if text.startswith("add") else [])]
            ordered += [*(waiting.pop(each) for each in needed if each in waiting), text]
        self._write_commands(ordered)

    def early_reach(self):
        """Let the first reach and the last exchange their numbers, so that one runs before its subbasin."""
        self.late_subbasins()
        commands = self._commands()
        first, *_, last = (at for at, text in enumerate(commands) if text.startswith("route "))
        numbers = commands[last][22:28], commands[first][22:28]
        for at, number in zip((first, last), numbers, strict=True):
            commands[at] = commands[at][:22] + number + commands[at][28:]
        self._write_commands(commands)
        self.values["v__EVRCH.bsn"] = 1
        self.values["r__CH_L2.rte"] = 9

    def _transfer(self, after):
        commands = self._commands()
        at = next(at for at, text in enumerate(commands) if text.startswith("route "))
        where = f"{1:6}{commands[at][22:28]}{1:6}{self.project.outlet:6}"
        text = f"transfer       4{where}{self.between(0.2, 0.6):6.2f}{1:9}{1:3}\n{3:14}{10:4}{commands[at][18:22]}"
        commands.insert(at + after, text)
        self._write_commands(commands)

    def early_transfer(self):
        self._transfer(after=False)

    def old_transfer(self):
        self._transfer(after=True)

    def hourly_inflow(self):
        """Add a record of steps to the last reach's inflow. A daily run sums them."""
        if not self.project.steps_a_day:
            self.put("cio", 0, IDT=60)
        steps, commands = self.project.steps_a_day or 24, self._commands()
        spare = max(command.output for command in self.project.commands) + 1
        at = max(at for at, text in enumerate(commands) if text.startswith("route "))
        commands[at : at + 1] = [
            f"rechour        6{spare:6}{1:6}\n          steps.dat",
            f"add            5{spare + 1:6}{spare:6}{commands[at][28:34]}",
            f"{commands[at][:28]}{spare + 1:6}{commands[at][34:]}",
        ]
        self._write_commands(commands)
        days = pd.date_range(self.project.days[0] - pd.Timedelta(days=2), self.project.days[-1])
        volumes = self.random.gamma(2, 1000, (len(days), steps)) * self.random.random((len(days), 1))
        self.copy.lines["steps.dat"] = ["Synthetic"] * 6 + [
            f"{day} {step} {volume:.0f}" + " 0" * 17
            for day, of_day in zip(days.strftime("%j %Y"), volumes, strict=True)
            for step, volume in enumerate(of_day)
        ]

    def hourly_steps(self):
        self.hourly_inflow()

    def subbasin_coefficients(self):
        self.put("cio", 0, ISPROJ=3)
        self.put("bsn", 0, IPET=2, ICN=self.whole(1, 2))
        for subbasin in range(1, len(self.project.subbasins)):
            snow = "".join(f"{self.between(*ends):8.3f}" for ends in ((2, 7), (1, 4), (-1, 3), (-1, 3), (0.1, 1)))
            self.copy.opened("sub", subbasin)[2] = (
                f"{self.between(0.0015, 0.003, 4):8.4f}{self.between(0.5, 2):4.2f}{snow}"
            )


DAILY = ("sun_and_humidity", "bands", "weather_generator", "practice_values", "flood_seasons", "carbon_dioxide")
DAILY += ("late_subbasins", "early_reach", "early_transfer", "old_transfer", "hourly_inflow", "subbasin_coefficients")
SUB_DAILY = ("storm_shape", "scaled_steps", "gaps", "generated_storms", "scoured_steps", "hourly_steps")


def routed_basin(seed, folder, options):
    """Return a random basin with these options, as a drawn revision, and a set of parameters for it."""
    if set(options) & set(SUB_DAILY):
        project = sub_daily_basin(seed, folder, plain=False)
    else:
        earlier = ["practices"] if "practice_values" in options else []
        revision = 622 if "old_transfer" in options else REVISIONS[1:][seed % 6]
        project = varied_basin(seed, folder, earlier, revision)[0]
    draw = Routes(seed, project)
    for option in options:
        getattr(draw, option)()
    for name, lines in draw.copy.lines.items():
        write_lines(project.folder, name, lines)
    project, values = read_project(project.folder, project.revision), {}
    for name, value in draw.values.items():
        with suppress(InputError):  # it selects nothing in this basin
            project.check_names([name])
            values[name] = value
    return project, values
