"""The data behind the page's zoomable hydrograph, which ``templates/hydrograph.js`` draws with plotly."""

import html
import zlib
from base64 import b64encode
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from suite.report.figures.flow import CLOSE_UP, flood_peaks
from suite.report.ranking import ranking
from suite.report.series import all_reaches, drawn_reaches, scored_flows, series
from suite.report.style import scenario_colours, shortened
from suite.runs.reading import Run

SHOWN_AT_FIRST = 5
MOST_FURTHER_VALUES = 1_500_000
"""The reaches without figures share this many daily values, which take about 2.5 MB. The best scenarios come first."""
MOST_DRY_SHARE = 0.1
"""A river that is dry more often than this is first shown on a linear axis."""


def hydrograph_data(run: Run) -> dict[str, Any]:
    """Return each reach's series. The days and the rain are given once for all the reaches that share a step."""
    colours, drawn = scenario_colours(run.scenarios), drawn_reaches(run)
    by_merit = list(dict.fromkeys([*ranking(run).get("scenario", ()), *run.scenarios]))
    further_days = (len(run.gauges) - len(drawn)) * run.flows.sizes["time"]
    further_scenarios = by_merit[: max(1, MOST_FURTHER_VALUES // max(further_days, 1) - 1)]
    steps, reaches = {}, {}
    for reach in all_reaches(run):
        flows, step, is_drawn = series(run, reach), run.step(reach), reach in drawn
        if step not in steps:
            dates = np.datetime_as_string(flows["time"].to_numpy(), "D").tolist()
            steps[step] = {"dates": dates, "rain": [_packed(rain) for rain in flows["basin_rain"].to_numpy()]}
        simulated = zip(run.scenarios, flows["simulated"].to_numpy(), strict=True)
        others = ("observed", "lower", "upper") if is_drawn else ("observed",)
        observed = flows["observed"].to_numpy()
        reaches[str(reach)] = {
            "step": step,
            "isLog": bool((observed <= 0).sum() <= MOST_DRY_SHARE * np.isfinite(observed).sum()),
            "spans": _spans(run, reach),
            "simulated": [
                _packed(flow, is_drawn) if is_drawn or name in further_scenarios else None for name, flow in simulated
            ],
            **{name: _packed(flows[name], is_drawn) for name in others if name in flows},
        }
    shown = by_merit[:SHOWN_AT_FIRST]
    return {
        "scenarios": [
            {"name": _as_text(run, name), "colour": colours[name], "shown": name in shown} for name in colours
        ],
        "band": {"name": f"95PPU band of {_as_text(run, run.reference)}", "colour": colours[run.reference]},
        "validation": [f"{day:%Y-%m-%d}" for day in run.periods.get("validation", ())],
        "synthetic": run.study["synthetic"],
        "steps": steps,
        "reaches": reaches,
    }


def _spans(run: Run, reach: int) -> list[tuple[str, str, str]]:
    """Return the title and the ends of the spans that a reader can choose without a mouse, apart from the years."""
    spans = [(f"The {period} period", *days) for period, days in run.periods.items()]
    if reach in drawn_reaches(run) and run.step(reach) == "daily":
        for period, flows in scored_flows(run, reach).items():
            peaks: list[pd.Timestamp] = flood_peaks(run, reach, period, flows.observed)
            spans += [(f"The flood of {peak:%Y-%m-%d}", peak - CLOSE_UP / 6, peak + CLOSE_UP / 3) for peak in peaks]
    return [(title, f"{first:%Y-%m-%d}", f"{last:%Y-%m-%d}") for title, first, last in spans]


def _packed(values: npt.ArrayLike, is_exact: bool = True) -> str:
    """Compress single-precision numbers, sorted by byte. Those that need not be exact are rounded by at most 0.1%."""
    bits = np.ascontiguousarray(values, "<f4").view("<u4")
    if not is_exact:
        bits = (bits + 0x2000) & 0xFFFFC000
    return b64encode(zlib.compress(bits.view(np.uint8).reshape(-1, 4).T.tobytes(), 1 if is_exact else 6)).decode()


def _as_text(run: Run, name: str) -> str:
    """plotly reads tags and entities in a label."""
    return html.escape(shortened(name, 30), quote=False) + run.labels[name].removeprefix(name).replace(" ", "<br>", 1)
