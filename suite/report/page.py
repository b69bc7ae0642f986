"""Save the figures, and fill the page's template."""

import hashlib
from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from suite.progress import Progress
from suite.report import words
from suite.report.answer import answer, evidence
from suite.report.figures import PARTS, figures_of
from suite.report.hydrograph import hydrograph_data
from suite.report.methods import methods
from suite.report.methods.rain import source
from suite.report.methods.references import bibtex, cited_in
from suite.report.parameters import SIGNIFICANT_P, objective_name, parameter_table
from suite.report.ranking import MOST_FEATURED, rain_ranking, ranking
from suite.report.style import GREY, PNG_DPI, figure_style, scenario_colours
from suite.runs import layout
from suite.runs.reading import Run
from suite.tables import write_table


def page_template(name: str) -> jinja2.Template:
    """Load a template that escapes whatever it is given."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("suite.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": words.number, "digits": words.digits, "period": words.period_title}
    environment.tests["known"] = pd.notna
    environment.globals["synthetic_label"] = words.SYNTHETIC
    return environment.get_template(name)


def write_page(run: Run, to: Path, progress: Progress, drawn: Sequence[str]) -> None:
    """Write ``report.html``, which needs no other file and no network, and each figure as PNG and SVG."""
    ranked, parameters = ranking(run), parameter_table(run).reset_index()
    for name, table in (("ranking", ranked), ("parameters", parameters)):
        if len(table):
            write_table(table, layout.table_file(to, name))
    paragraphs = methods(run)
    if references := cited_in(paragraphs.values()):
        (to / layout.TABLES).mkdir(exist_ok=True)
        (to / layout.BIBTEX).write_text(bibtex(references), "utf-8", newline="\n")
    images = {}
    for part in PARTS:
        if part not in drawn:
            save_figures(run, part, to, progress)
        for name in figures_of(run, parts=[part]):
            picture = ((run.folder if part in drawn else to) / layout.FIGURES / f"{name}.svg").read_bytes()
            images[name] = f"data:image/svg+xml;base64,{b64encode(picture).decode()}"
    scripts = _scripts() if run.has_scored_flows else []
    page = page_template("report.html.jinja").render(
        run=run,
        study=run.study,
        steps=run.provenance["steps"],
        answer=answer(run),
        evidence=evidence(run),
        methods=paragraphs,
        references=references,
        bibtex_file=layout.BIBTEX,
        source=partial(source, run),
        rows=partial(_rows, run),
        ranked=ranked.to_dict("records"),
        rain_ranked=rain_ranking(run).to_dict("records"),
        parameters=parameters.to_dict("records"),
        floods={gauge["reach"]: _flood_errors(run, gauge["reach"]) for gauge in run.gauges},
        objective=objective_name(run),
        colours=scenario_colours(run.scenarios),
        images=images,
        hydrographs=hydrograph_data(run) if scripts else None,
        scripts=scripts,
        script_hashes=[b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts],
        words=words,
        grey=GREY,
        significant_p=SIGNIFICANT_P,
        most_featured=MOST_FEATURED,
    )
    (to / layout.REPORT).write_text(page, "utf-8", newline="\n")


def _rows(run: Run, table: str, **values: object) -> list[dict[Any, Any]]:
    return run.table_or_empty(table, **values).to_dict("records")


def _flood_errors(run: Run, reach: int) -> list[dict[Any, Any]]:
    """Return each scenario's median errors over a period's floods."""
    floods = run.table_or_empty("floods", reach=reach)
    if floods.empty:
        return []
    groups = floods.groupby(["scenario", "period"], sort=False)
    medians = groups[["peak_error_percent", "volume_error_percent", "timing_error_days"]].median()
    return medians.assign(n=groups.size()).reset_index().to_dict("records")


def _scripts() -> list[str]:
    """Return the page's only scripts. Its policy lets a browser run these and no other, by their hashes."""
    from plotly.offline import get_plotlyjs

    return [get_plotlyjs().replace("\r\n", "\n"), page_template("hydrograph.js.jinja").render()]


def save_figures(run: Run, part: str, to: Path, progress: Progress) -> None:
    """Write one of the `PARTS` into ``figures/``, as PNG and SVG."""
    figures, folder = figures_of(run, parts=[part]), to / layout.FIGURES
    folder.mkdir(parents=True, exist_ok=True)
    # matplotlib draws in one thread only, but another can compress one picture while it draws the next.
    with figure_style(), ThreadPoolExecutor(1) as compressor:
        written = []
        for done, (name, draw) in enumerate(figures.items(), 1):
            figure = draw()
            figure.set_dpi(PNG_DPI)
            canvas = FigureCanvasAgg(figure)
            canvas.draw()
            picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
            written.append(compressor.submit(picture.save, folder / f"{name}.png", dpi=(PNG_DPI, PNG_DPI)))
            figure.set_layout_engine("none")  # it is laid out now
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            progress(f"Drawing the {part}", done, len(figures))
        for each in written:
            each.result()
