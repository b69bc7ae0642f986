"""Each kind of page in a real browser: on a phone, on paper and on a desktop."""

from itertools import pairwise

import numpy as np
import pytest

import suite
from tests.report.conftest import MANY, SCENARIOS, SCRIPT
from tests.support.browser import DESKTOP, PATIENCE_MS, assert_readable, chromium, opened, settle
from tests.support.small_basin import write_inputs, write_study
from tests.support.undercatch import PAIR_COLUMNS, pairs

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with chromium() as program:
        yield program


def drawn_chart(page):
    chart = page.locator(".hydrograph .chart")
    chart.scroll_into_view_if_needed()
    expect(page.locator("select.span")).to_be_enabled()
    return chart


def flow_of(chart, name):
    return chart.evaluate("(chart, name) => [...chart.data.find((trace) => trace.name == name).y]", name)


def test_with_a_mouse_the_hydrograph_zooms_hides_a_scenario_and_shows_another_gauge(browser, out):
    with opened(browser, out / "report.html", DESKTOP) as page:
        chart = drawn_chart(page)
        simulated = [f"Simulated with {name}" for name in SCENARIOS]
        expect(chart.locator(".legendtext")).to_have_text(["Observed flow", *simulated, f"95PPU band of {SCRIPT}"])
        flows = suite.open_run(out).flows.sel(reach=2, scenario="=1+1", time=slice("2001", None))
        np.testing.assert_allclose(flow_of(chart, "Simulated with =1+1"), flows["simulated"], rtol=1e-6)
        assert chart.evaluate("chart => chart.layout.yaxis.type") == "log"  # which shows errors in the low flows

        plot = chart.locator(".xy .nsewdrag").bounding_box()
        page.mouse.move(plot["x"] + plot["width"] * 0.4, plot["y"] + 50)
        page.mouse.down()
        page.mouse.move(plot["x"] + plot["width"] * 0.6, plot["y"] + 50, steps=4)
        page.mouse.up()
        expect(chart.locator(".xtick").first).to_contain_text("2002")
        first, last = chart.evaluate("chart => chart.layout.xaxis.range")
        assert (first[:7], last[:7]) == ("2002-03", "2002-10")

        lines = chart.locator(".subplot.xy .scatterlayer .trace")
        count = lines.count()
        chart.locator(".legend .traces", has_text="=1+1").locator(".legendtoggle").click()
        expect(lines).to_have_count(count - 1)
        expect(chart.locator(".subplot.xy2 .scatterlayer .trace")).to_have_count(len(SCENARIOS) - 1)

        page.get_by_label("Logarithmic").uncheck()
        page.wait_for_function("() => document.querySelector('.chart').layout.yaxis.type == 'linear'")
        page.locator("select.reach").select_option("1")
        expect(chart.locator(".ytitle")).to_have_text("Monthly flow (m³/s)")

        # A browser that cannot unfold a section by style does so when it prints, and folds it again afterwards.
        folded = page.locator("details:not([open])")
        count = folded.count()
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert count > 5 and folded.count() == 0
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert folded.count() == count


def test_on_a_phone_the_page_scrolls_over_the_hydrograph_and_log_labels_stay_apart(browser, out):
    with opened(browser, out / "report.html") as page:
        chart = drawn_chart(page)
        plot, span = chart.locator(".xy .nsewdrag").bounding_box(), chart.evaluate("chart => chart.layout.xaxis.range")
        before, touch = page.evaluate("scrollY"), page.context.new_cdp_session(page)
        x, y = plot["x"] + plot["width"] / 2, plot["y"] + plot["height"] / 2
        for kind, points in [("Start", [0]), *(("Move", [step]) for step in range(1, 7)), ("End", [])]:
            places = [{"x": x + 3 * step, "y": y - 20 * step} for step in points]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": places})
        page.wait_for_function("before => scrollY > before + 60", arg=before)
        assert chart.evaluate("chart => chart.layout.xaxis.range") == span

        floods = page.locator("select.span option", has_text="The flood of").all_inner_texts()
        assert len(floods) == 6
        for choice in ["The whole record", "2002", *floods[::2]]:
            page.locator("select.span").select_option(label=choice)
            settle(page)
            edges = chart.locator(".ytick text").evaluate_all(
                "ticks => ticks.map((tick) => tick.getBoundingClientRect()).map((box) => [box.top, box.bottom])"
            )
            assert len(edges) >= 3 and all(above[1] < below[0] for above, below in pairwise(sorted(edges)))
        first, last = chart.evaluate("chart => chart.layout.xaxis.range")
        assert first < floods[-2][-10:] < last and np.datetime64(last) - np.datetime64(first) == np.timedelta64(45, "D")
        assert_readable(page)
        expect(page.locator("#checks")).to_be_visible()


def test_a_monthly_run_of_many_scenarios_and_gauges_without_checks_is_readable(browser, many):
    with opened(browser, many / "report.html") as page:
        chart = drawn_chart(page)
        expect(chart.locator(".ytitle")).to_have_text("Monthly flow (m³/s)")
        assert chart.evaluate("chart => chart.data.filter((trace) => trace.visible === true).length") == 2 * 5
        page.locator("select.reach").select_option("1")
        expect(chart.locator(".ytitle")).to_have_text("Flow (m³/s)")
        flows = suite.open_run(many).flows.sel(reach=1, scenario=MANY[0], time=slice("2001", None))
        np.testing.assert_allclose(chart.evaluate("chart => [...chart.data[0].y]"), flows["simulated"], rtol=1e-3)
        assert_readable(page)
        text = page.locator("main").inner_text()
        assert "not checked" in text and "Only the best 8 scenarios are drawn." in text and "All 2 gauged" in text


def test_a_run_of_rain_alone_is_readable_also_without_scripts(browser, tmp_path):
    write_inputs(tmp_path)
    out = suite.run_study(write_study(tmp_path, swat=None, discharge=None, calibration=None, periods=None), workers=1)
    with opened(browser, out / "report.html") as page:
        assert_readable(page)
        assert page.locator("h2").all_inner_texts() == ["Precipitation", "Study area", "Data quality", "Methods"]
    with opened(browser, out / "report.html", java_script_enabled=False) as page:
        assert page.locator("#figure-taylor img").bounding_box()["width"] * 8 / 540 >= 10


def test_the_pages_of_undercatch_and_of_several_basins_are_readable(browser, out, many, tmp_path):
    pairs(days=200).to_csv(tmp_path / "site.csv")
    options = PAIR_COLUMNS | {"trials": 1, "synthetic": True, "shield": "single-alter"}
    suite.fit_undercatch(tmp_path / "site.csv", tmp_path / "fit", **options)
    suite.report_undercatch(tmp_path / "fit")
    suite.summarize_basins([out, many], tmp_path / "summary")
    for folder, part in (("fit", "#figure-features"), ("summary", "table")):
        with opened(browser, tmp_path / folder / "report.html") as page:
            assert_readable(page)
            expect(page.locator(part).first).to_be_visible()
