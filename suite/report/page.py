"""Save the figures, and fill the page's template."""

import base64
from pathlib import Path

import jinja2
import pandas as pd

from suite.progress import Progress
from suite.report.answer import SYNTHETIC, answer, leads, number, ranking
from suite.report.figures import SIGNIFICANT_P, figures_of
from suite.report.run import Run
from suite.report.style import figure_style, scenario_colours

TABLES = ("runoff", "matrix", "precipitation", "uncertainty", "water_balance", "quality")
BALANCE_HEADINGS = {
    "precipitation": "Precipitation",
    "snowmelt": "Snowmelt",
    "pet": "PET",
    "et": "ET",
    "surface_runoff": "Surface runoff",
    "lateral_flow": "Lateral flow",
    "tile_flow": "Tile flow",
    "groundwater_flow": "Shallow groundwater",
    "deep_aquifer_flow": "Deep groundwater",
    "water_yield": "Water yield",
    "percolation": "Percolation",
    "revap": "Revap",
}
MAX_FINDINGS_SHOWN = 200
NEAR_BOUND = 0.02
"""A best value within this share of its range from an end is said to sit on it."""


def write_page(run: Run, to: Path, progress: Progress) -> None:
    """Write ``report.html``, which needs no other file and no network, and each figure as PNG and SVG."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("suite.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "digits": _digits}
    environment.tests["known"] = pd.notna
    ranked = ranking(run)
    balance = run.table("tables/water_balance").filter(BALANCE_HEADINGS)
    page = environment.get_template("report.html.jinja").render(
        run=run,
        study=run.study,
        steps=run.provenance["steps"],
        answer=[sentence for sentence in answer(run) if sentence != SYNTHETIC],
        synthetic_label=SYNTHETIC,
        ranked=ranked.to_dict("records"),
        leads=leads(run).to_dict("index") if len(ranked) else {},
        parameters=_parameters(run) if len(run.flows) else [],
        tables={name: run.table(f"tables/{name}").to_dict("records") for name in TABLES},
        balance_columns=[(term, BALANCE_HEADINGS[term], 0) for term in balance if balance[term].any()],
        iterations=run.table("calibration/iterations").to_dict("records"),
        colours=scenario_colours(run.scenarios),
        images=_save_figures(run, to / "figures", progress),
        significant_p=SIGNIFICANT_P,
        max_findings=MAX_FINDINGS_SHOWN,
    )
    (to / "report.html").write_text(page, "utf-8")


def _save_figures(run: Run, folder: Path, progress: Progress) -> dict[str, str]:
    """Return each figure as an address that holds the picture itself."""
    folder.mkdir(parents=True, exist_ok=True)
    figures, images = figures_of(run), {}
    with figure_style():
        for done, (name, draw) in enumerate(figures.items(), 1):
            figure = draw()
            figure.savefig(folder / f"{name}.png")
            figure.set_layout_engine("none")  # it is laid out now, and doing so again would double the time
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            images[name] = (
                "data:image/svg+xml;base64," + base64.b64encode((folder / f"{name}.svg").read_bytes()).decode()
            )
            progress("Drawing", done, len(figures))
    return images


def _parameters(run: Run) -> list[dict[str, object]]:
    """Join each parameter's range, best value and sensitivity, the most sensitive first and fixed ones last."""
    table = pd.DataFrame(run.study["calibration"]["parameters"], index=["low", "high"]).T
    table["best"] = run.table("calibration/best").drop(columns="set").iloc[0]
    position = (table["best"] - table["low"]) / (table["high"] - table["low"])
    table["on_bound"] = (position < NEAR_BOUND) | (position > 1 - NEAR_BOUND)
    table = table.join(run.table("tables/sensitivity").set_index("parameter").astype(float))
    table = table.sort_values("t_stat", key=abs, ascending=False, kind="stable")
    return table.rename_axis("parameter").reset_index().to_dict("records")


def _digits(value: float) -> str:
    """Format a value of any size to three significant digits, or as a whole number."""
    return number(value, 0) if pd.isna(value) or abs(value) >= 100 else f"{value:z.3g}".replace("-", "−")
