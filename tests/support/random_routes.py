"""Random basins with the rarest parameters, and with the rarest options of the weather and the river network."""

from contextlib import suppress

from suite.errors import InputError
from suite.hydro import read_project
from suite.hydro.swat2012.export import write_lines
from suite.hydro.swat2012.parameter_table import PRACTICE_VALUES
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


DAILY = ("sun_and_humidity", "bands", "weather_generator", "practice_values", "flood_seasons", "carbon_dioxide")
SUB_DAILY = ("storm_shape", "scaled_steps")


def routed_basin(seed, folder, options):
    """Return a random basin with these options, as one of the revisions from 637, and a set of parameters for it."""
    if set(options) & set(SUB_DAILY):
        project = sub_daily_basin(seed, folder, plain=False)
    else:
        earlier = ["practices"] if "practice_values" in options else []
        project = varied_basin(seed, folder, earlier, REVISIONS[1:][seed % 6])[0]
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
