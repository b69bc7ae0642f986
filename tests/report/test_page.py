"""The page and its figures, from a run with odd names, a monthly gauge and every check, whose inputs are gone."""

import html
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import suite
from suite.report import write_report
from tests.support.small_basin import STUDY, Reservoir, write_inputs, write_study

SCRIPT = "<script>alert(1)</script>"
SCENARIOS = [SCRIPT, "=1+1", "../x", "_$渌水^$ <b>"]
STATIONS = [SCRIPT, "=1+1", "../x", "渌水"]
QUIET_BROWSER = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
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
    write_report(out, out)
    return out


@pytest.fixture(scope="module")
def markup(out):
    """The page without its scripts."""
    return (out / "report.html").read_text("utf-8").partition("</main>")[0]


def test_the_page_loads_no_other_file_and_links_every_figure(out, markup):
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', markup))
    links = set(re.findall(r'<a [^>]*href="([^"]*)"', markup))
    assert {link[1:] for link in links if link[0] == "#"} <= set(re.findall(r'id="(\w+)"', markup))
    assert all((out / link).is_file() for link in links if link[0] != "#")
    assert {f"figures/{file.name}" for file in (out / "figures").iterdir()} <= links


def test_the_page_shows_the_tables_numbers_and_where_they_came_from(out, markup):
    text = re.sub(r"<[^>]*>", " ", markup).replace("−", "-")
    words = set(text.split())
    shown = {"runoff": "nse", "runoff_monthly": "nse", "precipitation": "cc", "sensitivity_morris": "mu_star"}
    for table, column in shown.items():
        assert {f"{value:z.3f}" for value in pd.read_csv(out / f"tables/{table}.csv")[column].dropna()} <= words
    for told in ("follows Linear reservoir", "80 runs in 2 iterations", "32 runs more", "Another 1 had a fixed value"):
        assert told in text
    assert "repeated with seed 2" in text
    assert "not checked with fixed weather" in text
    assert "is synthetic" in text
    assert not words & {"nan", "None", "NaT"}


def test_odd_names_stay_text_in_the_page_the_figures_and_the_tables(out, markup):
    assert [path.name for path in out.parent.iterdir()] == ["run"]
    assert "<script" not in markup
    assert "<i>" not in markup
    cells = {html.unescape(cell) for cell in re.findall(r">([^<>]+)</t[hd]>", markup)}
    assert {*SCENARIOS, *STATIONS} <= cells
    for name in ("runoff", "floods-reach-2", "matrix"):
        assert set(SCENARIOS) <= set(ElementTree.parse(out / f"figures/{name}.svg").getroot().itertext())
    assert set(suite.open_run(out).table("ranking")["scenario"]) == set(SCENARIOS)
    for table in (out / "tables").iterdir():
        assert not pd.read_csv(table, dtype=str).stack().str.startswith("=").any()


def test_every_figure_is_saved_for_print_and_says_that_it_is_synthetic(out):
    names = suite.open_run(out).figure_names
    assert {"matrix", "sensitivity", "dotty", "alignment", "taylor", "station-maps", "band-reach-1"} <= set(names)
    for name in names:
        assert "Synthetic data" in (out / f"figures/{name}.svg").read_text("utf-8")
        with Image.open(out / f"figures/{name}.png") as picture:
            assert picture.width == 2250
            assert picture.info["dpi"] == pytest.approx((300, 300), abs=0.1)


def test_a_monthly_gauge_is_drawn_by_month_and_a_scenario_keeps_its_colour(out, markup):
    run = suite.open_run(out)
    observed, simulated = run.figure("hydrographs-reach-1", ["../x"]).axes[0].lines
    days = pd.read_csv(out / "flows.csv", index_col=0, parse_dates=True).query("reach == 1 and scenario == '../x'")
    months = days["2001":].resample("MS")
    np.testing.assert_allclose(simulated.get_ydata(), months["simulated"].mean())
    np.testing.assert_allclose(observed.get_ydata(), months["observed"].first())
    colour = to_hex(simulated.get_color())
    assert to_hex(run.figure("duration-reach-2").axes[0].lines[3].get_color()) == colour
    assert f'background: {colour.upper()}"></span>../x<' in markup


def test_offline_in_a_browser_a_hydrograph_zooms_and_hides_a_scenario(out):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    from playwright.sync_api import expect, sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER) as browser,
    ):
        page = browser.new_context(offline=True).new_page()
        troubles, requests = [], []
        page.on("console", lambda message: message.type == "error" and troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((out / "report.html").as_uri())
        chart = page.locator('[data-reach="2"] .chart')
        chart.scroll_into_view_if_needed()
        names, lines = chart.locator(".legendtext"), chart.locator(".subplot.xy .scatterlayer .trace")
        expect(names).to_have_text(["Observed", f"95PPU, on {SCRIPT}", *SCENARIOS], timeout=60_000)
        flows = suite.open_run(out).flows.sel(reach=2, scenario="=1+1", time=slice("2001", None))
        drawn = chart.evaluate("chart => [...chart.data.find(trace => trace.name == '=1+1').y]")
        np.testing.assert_allclose(drawn, flows["simulated"], rtol=1e-6)

        plot = chart.locator(".xy .nsewdrag").bounding_box()
        page.mouse.move(plot["x"] + plot["width"] * 0.4, plot["y"] + 50)
        page.mouse.down()
        page.mouse.move(plot["x"] + plot["width"] * 0.6, plot["y"] + 50, steps=4)
        page.mouse.up()
        expect(chart.locator(".xtick").first).to_contain_text("2002", timeout=60_000)
        first, last = chart.evaluate("chart => chart.layout.xaxis.range")
        assert (first[:7], last[:7]) == ("2002-03", "2002-10")

        count = lines.count()
        chart.locator(".legend .traces", has_text="=1+1").locator(".legendtoggle").click()
        expect(lines).to_have_count(count - 1, timeout=60_000)
        expect(chart.locator(".subplot.xy2 .scatterlayer .trace")).to_have_count(len(SCENARIOS) - 1)

        page.locator('[data-reach="2"] input').check()
        page.locator("details:has(.hydrograph) summary").click()
        expect(page.locator('[data-reach="1"] .ytitle')).to_have_text("Monthly flow (m³/s)", timeout=60_000)
        assert chart.evaluate("chart => chart.layout.yaxis.type") == "log"
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
    assert not troubles
    assert {url.partition(":")[0] for url in requests} <= {"file", "data"}
