"""What the engine lacks is refused by name, and a damaged project gives a message."""

import re

import numpy as np
import pytest

from suite.errors import InputError
from suite.hydro import OK, UnsupportedError, collect, open_simulator, read_project
from tests.support.random_plus_basins import Basin

SEED = 5


def with_word(file, row, position, word, release="62.0.0"):
    basin = Basin(SEED, release)
    words = basin.files[file][row].split()
    words[position] = word
    basin.files[file][row] = " ".join(words)
    return basin


@pytest.mark.parametrize(
    ("file", "row", "position", "word", "named"),
    [
        ("codes.bsn", 1, 13, "2", "carbon"),
        ("codes.bsn", 1, 20, "1", "Green-Ampt"),
        ("time.sim", 1, 4, "24", "sub-daily"),
        ("res_rel.dtl", 9, 4, "natlake", "natlake"),
    ],
)
def test_an_option_that_the_engine_lacks_is_named(tmp_path, file, row, position, word, named):
    with pytest.raises(InputError, match=named):
        open_simulator(read_project(with_word(file, row, position, word).write(tmp_path / "basin")))


@pytest.mark.parametrize(
    ("file", "row", "position", "word", "named"),
    [("chandeg.con", 1, 11, "bypass", "flo_con.dtl"), ("res_rel.dtl", 9, 4, "irrig_dmd", "irrig_dmd")],
)
def test_an_option_of_release_61_0_1_alone_is_named(tmp_path, file, row, position, word, named):
    with pytest.raises(UnsupportedError, match=named):
        open_simulator(read_project(with_word(file, row, position, word, "61.0.1").write(tmp_path / "basin")))


def with_calibration(folder, release, change, *conditions):
    basin = Basin(SEED, release)
    count, header, *known = basin.files["cal_parms.cal"]
    basin.files["cal_parms.cal"] = [str(int(count) + 1), header, *known, "t_base hru 0 20 null"]
    basin.files["calibration.cal"] = ["1", "changes", f"{change} {len(conditions)} 0 0 0 0 0 0 0", *conditions]
    return read_project(basin.write(folder))


@pytest.mark.parametrize(
    ("release", "lines", "named"),
    [("62.0.0", ["t_base abschg 8"], "changes of t_base"), ("61.0.1", ["cn2 pctchg 9", "region = 0 north"], "region")],
)
def test_a_row_of_calibration_cal_that_the_engine_lacks_is_named(tmp_path, release, lines, named):
    with pytest.raises(UnsupportedError, match=named):
        open_simulator(with_calibration(tmp_path / "basin", release, *lines))


@pytest.mark.parametrize(("release", "is_ignored"), [("61.0.1", True), ("61.0.2", False)])
def test_only_release_61_0_1_applies_a_change_for_one_group_to_all(tmp_path, release, is_ignored):
    everywhere = with_calibration(tmp_path / "all", release, "cn2 pctchg 20")
    in_a_group = with_calibration(tmp_path / "group", release, "cn2 pctchg 20", "cal_group = 0 absent")
    flows = [collect(open_simulator(project, workers=1).simulate()).flow for project in (everywhere, in_a_group)]
    assert flows[0].equals(flows[1]) == is_ignored
    assert any("cal_group" in remark.finding for remark in in_a_group.remarks()) == is_ignored


@pytest.mark.parametrize(("first", "is_on"), [("a", True), ("n", False)])
def test_a_copy_has_no_soft_calibration(tmp_path, first, is_on):
    folder = Basin(SEED).write(tmp_path / "basin")
    (folder / "codes.sft").write_text(f"title\nheader\n{first} n n n n n n n\n")
    index = folder / "file.cio"
    index.write_text(re.sub(r"(?m)^(chg \S+ \S+) null", r"\1 codes.sft", index.read_text()))
    project = read_project(folder)
    project.open_scratch(tmp_path / "copy", None, [1], False).reset({})
    assert (tmp_path / "copy" / "codes.sft").read_text().split()[2:] == ["n"] * 8
    assert any("soft calibration" in remark.finding for remark in project.remarks()) == is_on


def test_water_allocation_is_named(tmp_path):
    folder = Basin(SEED).write(tmp_path / "basin")
    (folder / "water_allocation.wro").write_text("title\n1\nname rule\ncanal high_right_first_serve 1 1 y\n")
    index = folder / "file.cio"
    index.write_text(index.read_text().replace("water_rights null", "water_rights water_allocation.wro"))
    with pytest.raises(UnsupportedError, match="water allocation"):
        open_simulator(read_project(folder))


def with_scenario(folder, conditions, actions, release="62.0.0"):
    """Return a basin of woods and pastures whose one scenario table has one alternative."""
    basin = next(basin for seed in range(99) if {"wood", "pasture"} <= set((basin := Basin(seed, release)).hru_uses))
    table = ["name conds alts acts", f"change {len(conditions)} 1 {len(actions)}", "-", *conditions, "-", *actions]
    basin.files |= {"scen_lu.dtl": ["1", *table], "scen_dtl.upd": ["1", "hits type table", "1 lu_change change"]}
    return read_project(basin.write(folder), release)


CLEARING = "lu_change hru 0 clear null 0 0 pasture_lum y"


def test_a_change_of_land_use_alters_the_flow_only_from_its_day_on(tmp_path):
    def flow(year):
        when = [f"year_seq null 0 null - {year} =", "jday null 0 null - 1 =", "land_use hru 0 wood_lum - 0 ="]
        return collect(open_simulator(with_scenario(tmp_path / str(year), when, [CLEARING])).simulate()).flow[0, :, 0]

    changed, kept = flow(2), flow(9)
    in_first_year = changed["time.year"] == changed["time.year"][0]
    assert changed[in_first_year].equals(kept[in_first_year])
    assert abs(changed[~in_first_year].sum() / kept[~in_first_year].sum() - 1) > 0.001


@pytest.mark.parametrize(
    ("condition", "action", "release", "message"),
    [
        ("soil_water hru 0 fc * 1 >", CLEARING, "62.0.0", "'soil_water' in a scenario table"),
        ("jday null 0 null - 1 =", "terrace hru 0 x null 0 0 null y", "62.0.0", "'terrace' in a scenario table"),
        ("jday null 0 null - 1 =", CLEARING.replace("pasture", "moon"), "62.0.0", "'moon_lum' is not in landuse.lum"),
        ("jday null 0 null - 1 =", CLEARING.replace("hru 0", "hru 99"), "62.0.0", "no id 99 in hru.con"),
        ("jday null 0 null - 1 =", CLEARING, "61.0.1", "its old land use again"),
    ],
)
def test_a_scenario_table_that_cannot_run_is_named(tmp_path, condition, action, release, message):
    with pytest.raises(InputError, match=message):
        open_simulator(with_scenario(tmp_path / "basin", [condition], [action], release))


def test_a_row_is_read_only_up_to_a_slash_outside_quotes(tmp_path):
    def tables(sign):
        basin = Basin(SEED)
        basin.files["res_rel.dtl"] = [line.replace("/= -", f"{sign} >") for line in basin.files["res_rel.dtl"]]
        basin.files["snow.sno"][1] = "snow 2.5 1.5 / 9 9"
        return read_project(basin.write(tmp_path / str(len(sign)))).inputs

    plain, quoted = tables("/="), tables("'/='")
    assert plain["snow.sno"].loc[0, ["fall_tmp", "melt_tmp", "melt_max"]].tolist() == [2.5, 1.5, 4.5]
    signs = [inputs.decision_tables("res_rel.dtl")[0].conditions["alternatives"][2] for inputs in (plain, quoted)]
    assert signs == [["-", "-"], ["/=", ">"]]


def test_a_release_that_the_engine_lacks_runs_only_once_another_is_named(tmp_path):
    folder = Basin(SEED, "60.5.7").write(tmp_path / "basin")
    with pytest.raises(UnsupportedError, match=r"(?s)SWAT\+ 60\.5\.7.*--revision 61\.0\.1"):
        open_simulator(read_project(folder))
    assert open_simulator(read_project(folder, "61.0.2")).facts.revision == "61.0.2"


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_project_gives_a_message_or_finite_flow(seed, tmp_path):
    basin, random = Basin(seed % 20), np.random.default_rng(seed)
    lines = basin.files[random.choice([name for name, lines in basin.files.items() if 1 < len(lines) < 200])]
    row = random.integers(1, len(lines))
    words = lines[row].split() or [""]
    words[random.integers(len(words))] = random.choice(["", "0", "-1", "9999", "word", "null"])
    lines[row] = " ".join(words) if seed % 6 else ""
    try:
        run = collect(open_simulator(read_project(basin.write(tmp_path / "basin")), workers=1).simulate())
    except InputError:
        return
    assert run.status[0] != OK or np.isfinite(run.flow).all()
