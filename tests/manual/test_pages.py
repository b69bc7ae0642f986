"""Follow the README and the tutorial word for word, on a synthetic basin, and check the manual's names and links."""

import re
import shlex
import tomllib
from pkgutil import resolve_name

import geopandas
import pandas as pd
import pytest
import yaml
from typer.main import get_command

from suite.cli import app
from tests.conftest import ROOT
from tests.manual import tables
from tests.manual.reader import BLOCK, follow, validation_scores
from tests.support.small_basin import write_inputs

MOST_WORDS = 2000
DOCS = ROOT / "docs"
SITE = sorted(DOCS.rglob("*.md"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *SITE]
FOR_USERS = [page for page in PAGES if page.name != "architecture.md"]
PRIVATE_WORDS = "shared set|islands|probe|polish\\w*|goals?|lanes?|notices?|frozen weather|mend\\w*|home advantage"
MANUAL = [page for page in PAGES if page.name != "CHANGELOG.md"] + sorted((ROOT / "examples").glob("*.py"))
RELEASED = yaml.safe_load((ROOT / "tests/released_interface.yaml").read_bytes())


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The files that the pages name, in the working folder."""
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    pd.read_csv("flow.csv")[["date", "outlet"]].to_csv("flow.csv", index=False)
    (tmp_path / "satellite.nc").rename("chirps.nc")
    points = pd.read_csv("subbasins.csv")
    squares = geopandas.points_from_xy(points["lon"], points["lat"]).buffer(0.04, cap_style="square")
    geopandas.GeoDataFrame({"Subbasin": points["subbasin"]}, geometry=squares, crs=4326).to_file("subs1.shp")
    return tmp_path


def validation_nse(run):
    return validation_scores(run).groupby("scenario")["nse"].first()


def test_the_readme(folder):
    printed = follow("README.md")
    assert list(printed) == ["demo", "init", "check", "run"]
    assert "synthetic" in printed["demo"].lower() and (folder / "swatsuite-demo/report.html").exists()
    demo = validation_nse(folder / "swatsuite-demo")
    assert len(demo) == 5 and demo[["GAUGES", "MERGED"]].min() > max(demo[["INFRARED", "MICROWAVE"]].max(), 0.8)
    assert validation_nse(folder / "study-run").idxmin() == "CHIRPS"


def test_the_tutorial(folder, only_hydrographs):
    smaller = {"synthetic": True, "calibration": {"runs": 64, "iterations": 2, "checks": False}}
    assert list(follow("docs/tutorials/first-study.md", smaller)) == ["init", "check", "run", "export", "simulate"]
    reported = pd.read_csv("study-run/flows.csv").query("scenario == 'MERGED'")["simulated"]
    assert pd.read_csv("merged-flow.csv")["flow"].tolist() == pytest.approx(reported.tolist(), rel=2e-3, abs=2e-3)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text("utf-8"))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                path,
                anchor,
            )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_page_can_be_read_in_ten_minutes(page):
    text = re.sub(r"<!--.*?-->|\]\([^)]*\)", "", page.read_text("utf-8"))
    for part in text.split("\n## ") if page.name == "CHANGELOG.md" else [text]:  # It is read one version at a time.
        assert sum(any(map(str.isalnum, word)) for word in part.split()) <= MOST_WORDS


@pytest.mark.parametrize("page", FOR_USERS, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_page_uses_the_terms_of_the_glossary(page):
    prose = re.sub(r"`[^`]*`|\]\([^)]*\)", "", BLOCK.sub("", page.read_text("utf-8")))
    assert re.findall(rf"\b(?:{PRIVATE_WORDS})\b(?!\.csv)", prose, re.IGNORECASE) == []


def test_the_site_lists_every_page_once():
    menu = tomllib.loads((ROOT / "zensical.toml").read_text("utf-8"))["project"]["nav"]
    assert sorted(re.findall(r"[\w/-]+\.md", str(menu))) == sorted(page.relative_to(DOCS).as_posix() for page in SITE)


@pytest.mark.parametrize("page", SITE, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_generated_tables_match_the_code(page):
    text = page.read_text("utf-8")
    assert tables.renewed(text) == text, "Run: python -m tests.manual.tables"
    assert tables.NO_MEANING not in text


def generated(kind):
    """Return the arguments of each table of one kind in the manual."""
    blocks = [block for page in SITE for block in tables.GENERATED.findall(page.read_text("utf-8"))]
    return [arguments.split() for name, arguments, _ in blocks if name == kind]


def test_every_section_of_a_study_has_a_table_of_keys():
    listed = {
        section for table in generated("keys") for _, sections in tables.listed_keys(*table) for section in sections
    }
    pending, found = [tables.FILES["study"]], set()
    while pending:
        section = pending.pop()
        found.add(section)
        pending += [inner for field in section.model_fields.values() for inner in tables.sections_in(field.annotation)]
    copied_from_a_model = tables.sections_at("study.gauges.undercatch.coefficients")
    assert found - listed == set(copied_from_a_model)


def test_every_option_and_parameter_has_a_table():
    listed = {name for table in generated("options") for name in table}
    for name, command in tables.all_commands().items():
        assert name.split()[0] in listed or all(each.param_type_name == "argument" for each in command.params), name
    files = [file.removesuffix(".dat") for table in generated("parameters") for file in table]
    assert sorted(files) == sorted({parameter.file for parameter in tables.swat2012.PARAMETERS.values()})


def test_a_table_of_keys_keeps_its_meanings_and_follows_the_code():
    page = "<!-- generated: keys study.grid -->\n| `resolution` | Mine. | 9 |\n| `gone` | Old. |\n<!-- end -->"
    assert "| `resolution` | Mine. | `0.05` |" in tables.renewed(page) and "gone" not in tables.renewed(page)
    assert tables.NO_MEANING in tables.renewed(page.replace("resolution", "size"))


def test_the_pages_that_the_source_names_exist():
    sources = [path for path in (ROOT / "suite").rglob("*") if path.suffix in (".py", ".jinja", ".yaml")]
    named = {page for path in sources for page in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []


def python_names(text):
    """Return the dotted names that a page imports from ``suite``, reaches through those imports, or mentions."""
    names = set(re.findall(r"(?<![\w/.-])suite(?:\.[A-Za-z_]\w*)+", text))
    for module, imported in re.findall(r"^ *from (suite[\w.]*) import (\([^)]*|.*)", text, re.MULTILINE):
        for name in re.findall(r"\w+", re.sub(r"#.*| as \w+", "", imported)):
            used = re.findall(rf"(?<![\w/.-]){name}\.\w+(?=\()", text)
            names |= {f"{module}.{each}" for each in [name, *used]}
    return names


def command_lines(text):
    """Return the words of each ``swatsuite`` line in a block of code, or between backticks."""
    blocks = "\n".join(block for _, block in BLOCK.findall(text)).replace("\\\n", " ")
    lines = re.findall(r"^(?:\$ )?swatsuite (.*)", blocks, re.MULTILINE)
    lines += re.findall(r"`swatsuite ([a-z-][^`]*)`", BLOCK.sub("", text))
    return [shlex.split(re.sub(r"[][]", "", line), comments=True) for line in lines]


def find_command(words):
    """Return the command that the first words name, and the other words."""
    command = get_command(app)
    while words and hasattr(command, "commands") and not words[0].startswith("-"):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def test_names_and_commands_are_found_in_a_page():
    page = "```\nfrom suite import a, b\na.f()\nswatsuite run x \\\n --out y\n```\n`suite.c.d`, `swatsuite demo`"
    assert python_names(page) == {"suite.a", "suite.a.f", "suite.b", "suite.c.d"}
    assert command_lines(page) == [["run", "x", "--out", "y"], ["demo"]]


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_python_names_in_the_manual_exist(page):
    for name in python_names(page.read_text("utf-8")):
        assert resolve_name(name) is not None


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_command_lines_in_the_manual_are_accepted(page):
    for words in command_lines(page.read_text("utf-8")):
        command, arguments = find_command(words)
        if arguments and "--help" not in arguments:  # A sentence may name a command alone.
            assert command.make_context(command.name, arguments).args == []


@pytest.mark.parametrize("module", RELEASED["names"])
def test_released_names_can_still_be_imported(module):
    for name in RELEASED["names"][module].split():
        assert resolve_name(f"{module}:{name}") is not None


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_released_commands_keep_their_options(name):
    command, _ = find_command(name.split())
    options = {option for parameter in command.params for option in parameter.opts}
    assert set(RELEASED["commands"][name].split()) <= options
