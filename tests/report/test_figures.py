"""What the figures show, and that nothing in them overprints."""

import io
import json
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import rgb_to_hsv, to_rgb
from matplotlib.text import Text
from PIL import Image

import suite
from suite.report import write_figures
from suite.report.drawing.saving import read_picture
from suite.report.style import figure_style
from tests.report.conftest import MANY, SCENARIOS


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text) if text.get_visible()}


def drawn_texts(figure):
    """Return the texts that are drawn. An axis also keeps ticks that lie outside its view."""
    found = [*figure.texts]
    for axes in figure.axes:
        found += [
            *axes.texts,
            *(text for text in axes.get_children() if isinstance(text, Text) and "(" in text.get_text()),
        ]
        for axis in (axis for axis in (axes.xaxis, axes.yaxis) if axis.get_visible()):
            low, high = sorted(axis.get_view_interval())
            found += [axis.label, *(tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high)]
    return [
        text for text in dict.fromkeys(found) if text.get_visible() and text.get_text() and text.get_rotation() != 45
    ]


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        *(("many", name) for name in ("study-area", "subbasin-et", "hydrographs-reach-2", "scatter-reach-2", "runoff")),
        *(
            ("out", name)
            for name in ("duration-reach-2", "floods-reach-2", "dotty", "station-maps", "matrix", "taylor")
        ),
    ],
)
def test_no_text_overprints_another_or_leaves_the_figure(request, folder, name):
    figure = suite.open_run(request.getfixturevalue(folder)).figure(name)
    with figure_style():
        boxes = {text: text.get_window_extent().padded(-1) for text in drawn_texts(figure)}
    assert not [text for text, box in boxes.items() if figure.bbox.count_contains(box.corners()) < 4]
    assert not [(one, other) for one, other in combinations(boxes, 2) if boxes[one].overlaps(boxes[other])]


@pytest.mark.parametrize("name", ["duration-reach-2", "runoff"])
def test_a_saved_figure_is_what_matplotlib_itself_draws(out, name):
    with figure_style():
        suite.open_run(out).figure(name).savefig(file := io.BytesIO(), format="png")
    saved, plain = (
        np.asarray(Image.open(each).convert("L").reduce(6), int) for each in (out / f"figures/{name}.png", file)
    )
    assert np.abs(saved - plain).max() < 128  # half a stroke, since a label may lie a pixel or two aside
    assert np.abs(saved - plain).mean() < 0.5


def test_the_pieces_for_a_phone_leave_out_nothing_of_a_figure(out, many):
    for file in [*out.glob("figures/*.svg"), *many.glob("figures/*.svg")]:
        with Image.open(file.with_suffix(".png")) as picture:
            left_out = np.asarray(picture.convert("L").reduce(3)) < 200
        for _, boxes in json.loads(read_picture(file).layout)["pieces"]:
            for left, top, width, height in np.round(100 * np.array(boxes)).astype(int):
                left_out[max(top - 2, 0) : top + height + 2, max(left - 2, 0) : left + width + 2] = False
        assert not left_out.any(), file.name


def test_several_processes_draw_the_same_files(out, tmp_path, monkeypatch):
    monkeypatch.setattr("suite.report.page.LEAST_DAYS_FOR_PROCESSES", 0)
    monkeypatch.setattr("suite.report.page.save_figure", None)  # so this process cannot draw them
    write_figures(out, "precipitation", tmp_path, workers=2)
    files = list(tmp_path.glob("figures/*"))
    assert len(files) > 20 and all(file.read_bytes() == (out / "figures" / file.name).read_bytes() for file in files)


def test_the_study_area_has_the_river_the_outlet_the_named_gauges_and_a_true_scale(many):
    figure = suite.open_run(many).figure("study-area")
    [axes] = figure.axes
    assert {*"ABCD", "outlet (2)", "upper (1)", "Rivers", "Outlet", "Elevation (m)", "5 km"} <= texts(figure)
    assert axes.lines[0].get_xydata()[0] == pytest.approx((110.1, 30.2), abs=0.005)
    widest = axes.collections[0].get_segments()[np.argmax(axes.collections[0].get_linewidths())]
    assert widest[:, 0] == pytest.approx(110.1, abs=0.005)
    bar = axes.patches[-1].get_path().vertices[:, 0]
    assert np.ptp(bar) * np.ptp(axes.get_xlim()) * 111.2 * np.cos(np.radians(30.1)) == pytest.approx(5, rel=0.01)
    (_, _, width, height), degrees = axes.bbox.bounds, np.ptp(axes.get_ylim()) / np.ptp(axes.get_xlim())
    assert height / width == pytest.approx(degrees / np.cos(np.radians(30.1)), rel=0.01)


def test_a_drier_scenario_is_brown_on_the_map_of_differences(many):
    figure = suite.open_run(many).figure("subbasin-yield", [MANY[5], MANY[10], MANY[0]])
    (red, green, _, _), (other_red, other_green, _, _) = (
        axes.collections[1].get_facecolor()[0] for axes in figure.axes[1:]
    )
    assert red > green and other_red < other_green


def test_of_many_gauges_only_the_main_has_figures_but_any_can_be_drawn(many, monkeypatch):
    monkeypatch.setattr("suite.report.series.MOST_DRAWN_REACHES", 1)
    run = suite.open_run(many)
    assert {file.stem for file in many.glob("figures/*.png")} == set(run.figure_names)
    assert "reaches" in run.figure_names and not [name for name in run.figure_names if name.endswith("reach-1")]
    observed = run.figure("monthly-reach-1", [MANY[0]]).axes[0].lines[0].get_ydata()
    np.testing.assert_allclose(observed, run.flows["observed"].sel(reach=1).to_series()["2001":].resample("MS").mean())


def test_the_dotty_plots_draw_every_run_in_three_distinct_colours(out):
    run = suite.open_run(out)
    axes = next(axes for axes in run.figure("dotty").axes if axes.get_xlabel() == "r__CN2.mgt")
    *clouds, _ = axes.lines
    drawn = np.concatenate([line.get_xdata() for line in clouds])
    values = np.concatenate([run.table(name)["r__CN2.mgt"] for name in ("samples", "polish")])
    assert np.abs(values[:, None] - drawn).min(axis=1).max() <= 0.4 / 299  # the others lie under a dot
    assert sum(len(line.get_xdata()) for line in clouds[1:]) >= 0.9 * len(run.table("samples"))
    colours = [rgb_to_hsv(to_rgb(line.get_color())) for line in clouds]
    assert len(colours) == 3 and all(saturation > 0.5 for _, saturation, _ in colours)
    assert all(abs(one[0] - other[0]) > 0.1 for one, other in combinations(colours, 2))


def test_each_station_map_spans_its_own_errors_and_the_first_names_the_stations(format_1):
    run = suite.open_run(format_1)
    figure = run.figure("station-maps")
    rows = run.table("precipitation_scales").query("period == 'validation' and scale == 'daily' and scope == 'station'")
    for axes, name in zip(figure.axes, run.scenarios, strict=True):
        errors = rows.loc[rows["scenario"] == name, "rmse"]
        assert axes.collections[-1].get_clim() == pytest.approx((errors.min(), errors.max()))
    assert set(rows["station"]) <= texts(figure) & texts(run.figure("station-scores"))


def test_a_legend_tells_the_observed_flow_from_the_scenarios_and_low_flows_have_room(out):
    run = suite.open_run(out)
    assert [text.get_text() for text in run.figure("duration-reach-2").texts][:3] == [
        *("Observed flow", "Simulated with:", SCENARIOS[0])
    ]
    [axes] = run.figure("hydrographs-reach-2", SCENARIOS[:1]).axes
    nothing, low, high = axes.transData.transform([(0, flow) for flow in (0, 1, 100)])[:, 1]
    assert (low - nothing) / (high - nothing) == pytest.approx(0.1)
