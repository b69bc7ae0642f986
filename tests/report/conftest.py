import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import suite
from suite.report import write_report
from tests.support.small_basin import STUDY, Reservoir, write_inputs, write_study
from tests.support.valley import write_valley

SCRIPT = "<script>alert(1)</script>"
SCENARIOS = [SCRIPT, "=1+1", "../x", "_$渌水^$ <b>"]
STATIONS = [SCRIPT, "=1+1", "../x", "渌水"]
MANY = [f"A product with a long name, version {number}" for number in range(12)]


@pytest.fixture(scope="session")
def format_1(tmp_path_factory):
    """A run that release 0.1.0 made from synthetic inputs, and beside it the satellite file and the subbasins.

    Every later release must open it. Never make it anew: add another archive for another format.
    """
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).with_name("synthetic_run_format_1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / "run"


@pytest.fixture(scope="session")
def out(tmp_path_factory):
    """Reach 1 is observed by month and only in validation, and one parameter is fixed."""
    home = tmp_path_factory.mktemp("report")
    inputs, out = home / "inputs", home / "run"
    inputs.mkdir()
    write_inputs(inputs)
    renamed = dict(zip("ABCD", STATIONS, strict=True))
    pd.read_csv(inputs / "gauges.csv").rename(columns=renamed).to_csv(inputs / "gauges.csv", index=False)
    pd.read_csv(inputs / "stations.csv").replace({"id": renamed}).to_csv(inputs / "stations.csv", index=False)
    flow = pd.read_csv(inputs / "flow.csv", index_col=0, parse_dates=True)
    flow["upper"]["2003":].resample("MS").mean().to_csv(inputs / "upper.csv")
    (0.8 * pd.read_csv(inputs / "forcing.csv", index_col=0)).to_csv(inputs / "drier.csv")
    methods = [*STUDY["scenarios"].values(), {"method": "file", "path": "drier.csv"}]
    methods.append({"method": "quantile-mapping", "products": ["SAT"]})
    calibration = STUDY["calibration"] | {"polish": 32, "morris": 4, "sobol": 8}
    calibration["parameters"] = calibration["parameters"] | {"v__ESCO.hru": [0.9, 0.9]}
    calibration["checks"] = {"own_forcing": True, "other_seeds": 1, "frozen_weather": False}
    study = write_study(
        inputs,
        name="</title><i>",
        scenarios=dict(zip(SCENARIOS, methods, strict=True)),
        discharge=[*STUDY["discharge"], {"file": "upper.csv", "reach": 1, "role": "validate", "step": "monthly"}],
        calibration=calibration,
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("suite.hydro.open_simulator", lambda project, *_: Reservoir(project, []))
        suite.compare_study(study, out, workers=1)
    shutil.rmtree(inputs)
    write_report(out, out, workers=1)
    return out


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    """Twelve scenarios without checks, on a monthly gauge, with polygons and a DEM, as if there were many gauges.

    Scenario number n has 1 - n / 20 of the true rain.
    """
    inputs = tmp_path_factory.mktemp("many")
    write_inputs(inputs)
    for number in range(len(MANY)):
        ((1 - number / 20) * pd.read_csv(inputs / "forcing.csv", index_col=0)).to_csv(inputs / f"{number}.csv")
    pd.read_csv(inputs / "flow.csv", index_col=0, parse_dates=True).resample("MS").mean().to_csv(inputs / "monthly.csv")
    write_valley(inputs)
    gauges = [{"file": "monthly.csv", "column": "outlet", "reach": 2, "step": "monthly"}]
    study = write_study(
        inputs,
        products=None,
        predictors={"dem": "dem.tif"},
        scenarios={name: {"method": "file", "path": f"{number}.csv"} for number, name in enumerate(MANY)},
        swat={"project": "TxtInOut", "subbasins": "subbasins.gpkg"},
        discharge=[*gauges, {"file": "flow.csv", "column": "upper", "reach": 1, "role": "validate"}],
        calibration=STUDY["calibration"] | {"runs": 16, "iterations": 1, "forcing": MANY[0]},
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("suite.hydro.open_simulator", lambda project, *_: Reservoir(project, []))
        patch.setattr("suite.report.series.MOST_DRAWN_REACHES", 1)
        return suite.run_study(study, workers=1)
