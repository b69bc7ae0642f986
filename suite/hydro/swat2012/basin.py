"""What a calibration asks about a SWAT2012 basin: which parameters act, what lies upstream, and what values result."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from suite.hydro.parameters import COLDEST_MONTH_WITH_SNOW, LEAST_SHARE_OF_BASIN
from suite.hydro.swat2012.parameter_table import DEFAULT_RANGES
from suite.hydro.swat2012.parameters import apply_edits, check_parameters
from suite.hydro.swat2012.project import HRU_FILES, Swat2012Data
from suite.hydro.swat2012.txtinout.network import drained_subbasins

EVERYWHERE = DEFAULT_RANGES | {
    "v__CH_K2.rte": (0.1, 150.0),  # above 0, so that the optimiser searches it on a logarithmic scale
    "v__ALPHA_BNK.rte": (0.01, 1.0),  # where it is 0, SWAT takes ALPHA_BF for bank storage too
    "r__SOL_AWC().sol": (-0.4, 0.6),
    "v__RCHRG_DP.gw": (0.0, 0.5),
}
SNOW = {"SFTMP": (-3.0, 3.0), "SMTMP": (-3.0, 3.0), "SMFMX": (1.0, 8.0), "SMFMN": (0.5, 6.0), "TIMP": (0.05, 1.0)}
_LAPSE_RATE = 0.0065  # °C/m


def default_ranges(project: Swat2012Data) -> dict[str, tuple[float, float]]:
    """Return the parameters of every basin, and those of snow, tiles, wetlands and reservoirs where they act."""
    inputs, ranges = project.inputs, dict(EVERYWHERE)
    shares = inputs["sub"]["SUB_KM"] / inputs["sub"]["SUB_KM"].sum()
    if shares @ _has_snow(project) >= LEAST_SHARE_OF_BASIN:
        # A value in the .sno files outranks the basin's.
        acting = (name for name in SNOW if not (inputs["sno"][f"SUB_{name}"][:, 0] > 0).all())
        ranges |= {f"v__{name}.bsn": SNOW[name] for name in acting}
    drained = inputs["mgt"]["DDRAIN"] > 0
    if (shares[project.hru_subbasin] * inputs["hru"]["HRU_FR"]) @ drained >= LEAST_SHARE_OF_BASIN:
        ranges |= {"r__DDRAIN.mgt": (-0.3, 0.3), "v__GDRAIN.mgt": (6.0, 100.0)}
        if (inputs["mgt"]["TDRAIN"][drained] > 0).any():
            ranges["r__TDRAIN.mgt"] = (-0.5, 0.5)
    for kind, volume in (("WET", "WET_NVOL"), ("PND", "PND_PVOL")):
        if shares @ (inputs["pnd"][f"{kind}_FR"] * (inputs["pnd"][volume] > 0)) >= LEAST_SHARE_OF_BASIN:
            ranges |= {f"r__{kind}_FR.pnd": (-0.5, 0.0), f"v__{kind}_K.pnd": (0.0, 1.0)}
    rules = inputs["res"]["IRESCO"]  # 1 and 3 release what was measured
    if ((rules == 0) & (inputs["res"]["RES_RR"] > 0)).any():
        ranges["r__RES_RR.res"] = (-0.8, 2.0)
    if np.isin(rules, (2, 4)).any():
        ranges["v__NDTARGR.res"] = (1.0, 200.0)
    if np.isin(rules, (0, 2, 4, 5)).any():
        ranges["v__EVRSV.res"] = (0.4, 1.0)
    return ranges


def _has_snow(project: Swat2012Data) -> np.ndarray:
    """Judge each subbasin by the weather generator's coldest month, at its highest elevation band."""
    wgn, sub = project.inputs["wgn"], project.inputs["sub"]
    above_m = np.where(project.banded, sub["ELEVB"].max(axis=1) - wgn["WELEV"], 0)
    return ((wgn["TMPMX"] + wgn["TMPMN"]) / 2).min(axis=1) - _LAPSE_RATE * above_m < COLDEST_MONTH_WITH_SNOW


def subbasins_above(project: Swat2012Data, reach: int) -> list[int]:
    """Follow fig.fig's hydrographs down to a reach."""
    return sorted(drained_subbasins(project.commands).get(reach, ()))


def resulting_values(project: Swat2012Data, values: Mapping[str, float]) -> pd.DataFrame:
    """See `Project.resulting_values`."""
    edits = [edit for edit in check_parameters(project, values) if edit.file in HRU_FILES and edit.file != "ops"]
    after = apply_edits(project, edits, pd.DataFrame([values]))
    soils = pd.Series(project.inputs["hru"]["TITLE"]).str.extract(r"(?i)\bSoil\s*:\s*(\S+)", expand=False).fillna("")
    tables = []
    for file, name in dict.fromkeys((edit.file, edit.name) for edit in edits if edit.how != "v"):
        selected = np.any([edit.selected for edit in edits if (edit.file, edit.name) == (file, name)], axis=0)
        hru = np.nonzero(selected)[0]
        labels = {
            "parameter": name,
            "land_use": project.hrus["land_use"].to_numpy()[hru],
            "soil": soils.to_numpy()[hru],
        }
        ends = {"before": project.inputs[file][name][selected], "after": after[file, name][..., 0][selected]}
        tables.append(pd.DataFrame(labels | ends))
    return pd.concat(tables) if tables else pd.DataFrame()
