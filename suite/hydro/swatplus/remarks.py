"""What every build of a release does to a project, unasked. We reproduce it, and say so."""

from collections.abc import Iterator

from suite.hydro.core.project import Remark, UnsupportedError
from suite.hydro.swatplus.inflows import check_recall, left_out
from suite.hydro.swatplus.parameters import table
from suite.hydro.swatplus.project import RESERVOIR, SwatPlusData
from suite.hydro.swatplus.releases import drops_inflow, is_before
from suite.hydro.swatplus.txtinout.calibration import read_adjustments
from suite.hydro.swatplus.txtinout.columns import COLUMNS, columns_of
from suite.hydro.swatplus.txtinout.text import NULL, to_number
from suite.weather import SECONDS_A_DAY
from suite.wording import counted, listed

_ALWAYS_IN_USE = (
    *("parameters.bsn", "codes.bsn", "hydrology.hyd", "topography.hyd", "snow.sno", "aquifer.aqu"),
    *("hyd-sed-lte.cha", "hydrology.res"),
)
# Columns of Editor 1 whose places later releases read as something else.
_OLD_COLUMNS = {"nutrients.sol": ("dp_co", "the soil's nutrients"), "hyd-sed-lte.cha": ("t_conc", "the floodplain")}
_MEASURED_PET, _CENTURY = 3, 2


def remarks(project: SwatPlusData) -> list[Remark]:
    """See `Project.remarks`."""
    kept = (*_on_layouts(project), *_on_release(project), *_on_own_calibration(project))
    reproduced = [Remark(file, finding) for file, finding in kept]
    mended = list(project.index.remarks)
    if drops_inflow(project.revision, project.inputs["codes.bsn"].at[0, "i_fpwet"]):
        finding = "i_fpwet is 0, with which SWAT+ 61.0 loses all water that enters a channel"
        mended.append(Remark("codes.bsn", finding, "set to 1, which is Muskingum routing"))
    return list(dict.fromkeys([*mended, *reproduced]))


def check_release(project: SwatPlusData) -> None:
    """Refuse what the project's release would stop at."""
    check_recall(project)
    codes = project.inputs["codes.bsn"].iloc[0]
    if codes["carbon"] == _CENTURY and not is_before(project.revision, "62") and not project.index.find("carbon.bsn"):
        problem = f"carbon is 2, for which SWAT+ {project.revision} needs carbon.bsn, and the project has none."
        remedy = "Use the release that the project was written for, or write it again with Editor 4."
        raise UnsupportedError(problem, codes["row"].path, None, remedy)


def _on_layouts(project: SwatPlusData) -> Iterator[tuple[str, str]]:
    for usual in _ALWAYS_IN_USE:
        numbers = {name: column for name, column in columns_of(COLUMNS[usual]).items() if column.kind != "t"}
        for row in (row for row in project.inputs[usual]["row"] if NULL in row.values):
            words = {name: row.values[at] for name, (at, _, _) in numbers.items() if at < len(row.values)}
            names = list(words)
            stop = next((at for at, name in enumerate(names) if words[name] == NULL), len(names))
            lost = [name for name in names[stop:] if abs(to_number(words[name]) - numbers[name].default) > 0]
            if lost:
                yield (
                    usual,
                    f"SWAT+ stops reading at the null of {names[stop]}, and uses defaults for {listed(lost, 20)}",
                )
                break
    uses, hrus = project.inputs["landuse.lum"]["name"], project.inputs["hru-data.hru"]["lu_mgt"]
    if len(unknown := hrus[~hrus.isin(uses)]):
        problem = f"landuse.lum lacks the land use of {counted(len(unknown), 'HRU')} ({listed(unknown.unique())})"
        yield "hru-data.hru", f"{problem}, so SWAT+ takes its first, {uses[0]}"
    for usual, (heading, what) in _OLD_COLUMNS.items():
        if any(heading in row.values for row in project.index.whole(usual)[1:2]):
            yield usual, f"SWAT+ now reads the columns that Editor 1 wrote for {what} in another sense"


def _on_release(project: SwatPlusData) -> Iterator[tuple[str, str]]:
    release, inputs = f"SWAT+ {project.revision}", project.inputs
    if sources := left_out(project):
        (file, _), flow = next(iter(sources)), sum(sources.values()) / SECONDS_A_DAY
        yield file, f"{release} leaves {counted(len(sources), 'point source')} of {flow:.3g} m³/s out of the flow"
    if inputs["codes.bsn"].at[0, "pet"] == _MEASURED_PET and not is_before(project.revision, "61.0.1"):
        yield "codes.bsn", f"{release} replaces measured PET with that of Hargreaves"
    if inputs["codes.bsn"].at[0, "carbon"] == 1:
        yield "codes.bsn", f"with carbon 1, {release} lets no humus decay, so that plants run short of nitrogen"
    if project.revision == "61.0.1":
        yield "nutrients.sol", f"{release} starts its soils with no nutrients, so that plants grow and transpire less"
    if project.revision in ("61.0.2", "61.0.2.61") and project.objects[RESERVOIR]:
        tables, followed = inputs.decision_tables("res_rel.dtl"), set(inputs["reservoir.res"]["rel"])
        releases = (tables[at].actions["option"] for at, name in enumerate(tables.names) if name in followed)
        if any({"days", "weir"} & set(options) for options in releases):
            yield (
                "res_rel.dtl",
                f"{release} loses water in reservoirs that release over a number of days or over a weir",
            )


def _on_own_calibration(project: SwatPlusData) -> Iterator[tuple[str, str]]:
    index, usual = project.index, "calibration.cal"
    if index.name(usual) is None and index.files.find(usual):
        yield usual, "SWAT+ ignores the changes, as file.cio does not name this file"
    rows = read_adjustments(index.whole(usual), project.inputs.known_parameters)
    if unknown := dict.fromkeys(row.name for row in rows if not row.object_type):
        yield usual, f"SWAT+ ignores the changes of {listed(unknown)}, as cal_parms.cal lacks those names"
    if late := dict.fromkeys(row.name for row in rows if row.name in ("chn", "chs", "plaps", "tlaps")):
        yield (
            usual,
            f"SWAT+ has used {listed(late)} before it reads these changes, so they miss much or all of their effect",
        )
    grouped = dict.fromkeys(row.name for row in rows if "cal_group" in dict(row.conditions))
    if grouped and project.revision == "61.0.1":
        yield usual, f"SWAT+ 61.0.1 does not know the condition cal_group, and changes {listed(grouped)} in every group"
    is_clipped = any(row.name == "petco" and row.limits[1] < table.HARGREAVES_BELOW for row in rows)
    if is_clipped and not is_before(project.revision, "61"):
        yield usual, "SWAT+ clips petco to the old limits in cal_parms.cal, which all but stops evaporation"
