"""`init` on a SWAT-CUP project, and on records that are not daily."""

import shutil

import pandas as pd
import pytest

import suite
from suite import hydro
from suite.errors import InputError
from suite.tables import read_written
from tests.support.small_basin import write_study

RANGES = """3 : Number of Parameters
30 : number of simulations

r__CN2.mgt  -0.2  0.2
v__GW_DELAY.gw________1,2  0.00001  450
v__SPCON.bsn  0.0001  0.01
"""


def monthly_flow(basin):
    return read_written(basin / "flow.csv")["outlet"]["2001":"2002"].resample("MS").mean().round(3)


@pytest.fixture
def swat_cup(basin):
    """A project as SWAT-CUP leaves it: the last run's values on top, and the originals in Backup."""
    folder = hydro.export_project(hydro.read_project(basin / "TxtInOut"), basin / "a.SwatCup", None, {"v__CN2.mgt": 40})
    shutil.copytree(basin / "TxtInOut", folder / "Backup")
    rows = [
        f"{n}\tFLOW_OUT_{day.month}_{day.year}\t{flow}" for n, (day, flow) in enumerate(monthly_flow(basin).items(), 1)
    ]
    del rows[5]
    header = ["1", "9", "0.5", "1", "", "FLOW_OUT_2", "1", "-1", "-1", "1", "1", "10", str(len(rows)), ""]
    (folder / "SUFI2.IN").mkdir()
    (folder / "SUFI2.IN/par_inf.txt").write_text(RANGES)
    (folder / "SUFI2.IN/observed.txt").write_text("\n".join(header + rows))
    return folder


def test_a_swat_cup_project_becomes_a_study_that_calibrates(basin, swat_cup, caplog):
    study = suite.load_study(file := suite.init_study(swat_cup, basin / "cup.yaml"))
    assert study.swat.project == swat_cup / "Backup" and "SPCON" in caplog.text and "# v__SPCON" in file.read_text()
    assert study.calibration.parameters == {"r__CN2.mgt": (-0.2, 0.2), "v__GW_DELAY.gw________1,2": (1e-5, 450)}
    assert (study.calibration.objective, study.calibration.runs) == ("kge", 30)
    assert [str(day) for day in study.periods.calibration] == ["2001-01-01", "2002-12-31"]
    assert not suite.check_study(study).problems
    run = suite.compare_study(study.changed(calibration={"checks": False}))
    [score] = read_written(run / "tables/runoff.csv").itertuples()
    assert (score.n, score.step, score.reach) == (23, "monthly", 2) and score.kge > 0.5


def test_the_imported_flow_overwrites_nothing(basin, swat_cup):
    (basin / "cup-observed.csv").write_text("mine")
    with pytest.raises(InputError, match="nothing is overwritten"):
        suite.init_study(basin / "TxtInOut", basin / "cup.yaml", swat_cup=swat_cup)
    assert (basin / "cup-observed.csv").read_text() == "mine" and not (basin / "cup.yaml").exists()


def test_a_monthly_record_keeps_its_last_month_whole(basin):
    monthly_flow(basin).rename_axis("date").to_csv(basin / "monthly.csv")
    study = suite.load_study(suite.init_study(basin / "TxtInOut", basin / "m.yaml", discharge=basin / "monthly.csv"))
    assert max(last for _, last in study.named_periods.values()) == pd.Timestamp("2002-12-31")


def test_a_table_that_needs_keys_is_left_to_the_study(basin):
    with pytest.raises(InputError, match=r"without --discharge.*'column'"):
        suite.init_study(basin / "TxtInOut", basin / "new.yaml", discharge=basin / "flow.csv")


def test_a_correction_learns_from_the_gauges_inside_the_project(basin):
    scenarios = {"OBS": {"method": "gauges"}, "MAPPED": {"method": "quantile-mapping", "products": ["SAT"]}}
    pcp = next((basin / "TxtInOut").glob("*.pcp"))
    lines = pcp.read_text().split("\n")
    count = len(lines[4][7:]) // 5
    pcp.write_text("\n".join([lines[0], "Lati   " + " 30.1" * count, "Long   " + "110.1" * count, *lines[3:]]))
    run = suite.correct_study(write_study(basin, gauges=None, scenarios=scenarios))
    own, mapped = (read_written(run / f"forcings/{name}.csv")["1"]["2002"].sum() for name in scenarios)
    assert mapped == pytest.approx(own, rel=0.15)  # the satellite alone has 70%


def test_observed_flow_is_asked_for_only_where_there_is_none(basin, caplog):
    read_written(basin / "flow.csv")[["outlet"]].to_csv(basin / "outlet.csv")
    suite.init_study(basin / "TxtInOut", basin / "with.yaml", discharge=basin / "outlet.csv")
    assert "Name your observed flow" not in caplog.text
    suite.init_study(basin / "TxtInOut", basin / "without.yaml")
    assert "Name your observed flow" in caplog.text
