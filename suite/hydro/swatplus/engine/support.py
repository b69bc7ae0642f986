"""What the embedded engine lacks. A project that uses any of it is refused by name, and never approximated.

Operations, conditions and connections are refused where they are set up.
"""

from collections.abc import Sequence

from suite.hydro.core.project import UnsupportedError
from suite.hydro.swatplus.engine.releases import RELEASES, Release
from suite.hydro.swatplus.engine.setup.layout import Layout, named
from suite.hydro.swatplus.engine.setup.plants import ANNUALS
from suite.hydro.swatplus.engine.setup.refusals import unsupported
from suite.hydro.swatplus.project import CHANNEL, SwatPlusData
from suite.hydro.swatplus.releases import is_before
from suite.hydro.swatplus.txtinout.text import NULL, Row

_CODES = {
    "pet": ((0, 1, 2, 3), "a PET method"),
    "carbon": ((0, 1), "the CENTURY model of carbon"),
    "gampt": ((0,), "Green-Ampt infiltration"),
    "gwflow": ((0,), "gwflow"),
}
_FILES = {
    "water_allocation.wro": "water allocation",
    "manure_allo.mnu": "manure allocation",
    "satbuffer.str": "saturated buffers",
    "soil_lyr_depths.sol": "soil layers at chosen depths",
    "salt_plants": "the salt stress of plants",
}
_CONDITIONS = ("range", "res_pvol", "pl_class")
_OLDER_CONDITIONS = ("region", "region_lte")
_CHANGES = ("cli", "pcp", "tmp")
_OF_SPECIES = ("bio_e", "hvsti", "rdmx", "t_opt", "t_base")
"""SWAT+ ignores these under their usual type, plt. Under another it changes rows of plants.plt."""


def find_release(project: SwatPlusData) -> Release:
    if project.revision not in RELEASES:
        problem = f"The project is one for SWAT+ {project.revision}, and the embedded engine has {', '.join(RELEASES)}."
        nearest = next((name for name in RELEASES if is_before(name, project.revision)), list(RELEASES)[-1])
        remedy = (
            f"Releases give different flow. To run it as the nearest, give --revision {nearest}, or "
            f"'revision: {nearest}' under 'swat' in a study. Or else name the project's own executable."
        )
        raise UnsupportedError(problem, project.folder, None, remedy)
    return RELEASES[project.revision]


def _refuse(rows: Sequence[Row], what: str) -> None:
    if rows:
        raise unsupported(rows[0], what)


def check_support(layout: Layout) -> None:
    inputs = layout.inputs
    for code, (known, what) in _CODES.items():
        if layout.codes[code] not in known:
            raise unsupported(layout.codes["row"], f"{what} ({code} {layout.codes[code]})")
    if layout.release.older_network and layout.codes["i_fpwet"] not in (0, 1):
        raise unsupported(layout.codes["row"], f"the channel routine that i_fpwet {layout.codes['i_fpwet']} chooses")
    if layout.release.older_network:
        channels = layout.connections(CHANNEL)
        _refuse(channels["row"][~channels["rule"].isin([NULL, "0"])].tolist(), "the flow control of flo_con.dtl")
    for file, what in _FILES.items():
        _refuse(inputs.index.optional_rows(file), what)
    _refuse(layout.project.objects["delratio.con"], "delivery ratios")
    _refuse([row for _, hrus, row in inputs.floodplains if hrus], "floodplains that channels overflow into")
    if layout.scenario.changes and not layout.release.changes_land_use:
        what = "lu_change in this release, in which it gives an HRU its old land use again"
        raise unsupported(inputs.scenario_tables[0][1], what)
    systems = named(layout.uses["sep"], inputs["septic.str"])
    for system in inputs["septic.str"].iloc[systems[systems >= 0]].itertuples():
        if system.operation:
            raise unsupported(system.row, "septic systems")
    for species in inputs["plants.plt"].iloc[layout.plants["species"].unique()].itertuples():
        if species.plnt_typ not in (*ANNUALS, "perennial"):
            raise unsupported(species.row, f"plants of the type '{species.plnt_typ}'")
    for adjustment in inputs.adjustments:
        if adjustment.object_type in _CHANGES:
            raise unsupported(adjustment.rows[0], "changes to the weather in calibration.cal")
        if adjustment.name in _OF_SPECIES and adjustment.object_type != "plt":
            raise unsupported(adjustment.rows[0], f"changes of {adjustment.name} in calibration.cal")
        for variable, _ in adjustment.conditions:
            if variable in _CONDITIONS or (layout.release.older_management and variable in _OLDER_CONDITIONS):
                raise unsupported(adjustment.rows[0], f"the condition '{variable}' of calibration.cal")
