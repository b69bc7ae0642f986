"""Save the figures, and fill the page's template."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import pandas as pd

from suite.progress import Progress
from suite.report.answer import answer, evidence
from suite.report.drawing.base_map import origin_of_rivers
from suite.report.drawing.saving import Picture, read_picture, save_figure
from suite.report.drawing.sheet import Sheet
from suite.report.figures import PARTS, figures_of
from suite.report.figures.comparison import MOST_ROWS
from suite.report.hydrograph import hydrograph_data
from suite.report.methods import methods
from suite.report.methods.rain import source
from suite.report.methods.references import bibtex, cited_in
from suite.report.parameters import SIGNIFICANT_P, objective_name
from suite.report.ranking import MOST_FEATURED, rain_ranking
from suite.report.rendering import page_template, render_page
from suite.report.series import drawn_reaches
from suite.report.style import GREY, figure_style, scenario_colours
from suite.report.tables import report_tables, shown
from suite.runs import layout
from suite.runs.reading import Run
from suite.tables import write_table

LEAST_DAYS_FOR_PROCESSES = 30_000
"""A process takes over a second to start. That pays only where the scenarios have this many days together."""
LEAST_FIGURES_A_PROCESS, MOST_PROCESSES = 4, 4


def write_page(run: Run, to: Path, progress: Progress, drawn: Sequence[str], workers: int | None) -> None:
    """Write ``report.html``, which needs no other file and no network, its tables, and each figure as PNG and SVG."""
    tables = report_tables(run)
    for name, table in tables.items():
        write_table(table, layout.table_file(to, name))
    paragraphs = methods(run)
    if references := cited_in(paragraphs.values()):
        (to / layout.TABLES).mkdir(exist_ok=True)
        (to / layout.BIBTEX).write_text(bibtex(references), "utf-8", newline="\n")
    images: dict[str, Picture] = {}
    for part in PARTS:
        if part in drawn:
            names, folder = list(figures_of(run, parts=[part])), run.folder
        else:
            names, folder = save_figures(run, part, to, progress, workers), to
        images |= {name: read_picture(folder / layout.FIGURES / f"{name}.svg") for name in names}
    page = render_page(
        "report.html.jinja",
        [page_template("hydrograph.js").render()] if run.has_scored_flows else (),
        _plotly() if run.has_scored_flows else "",
        run=run,
        study=run.study,
        steps=run.provenance["steps"],
        answer=answer(run),
        evidence=evidence(run),
        methods=paragraphs,
        references=references,
        bibtex_file=layout.BIBTEX,
        source=partial(source, run),
        rows=partial(_rows, run, tables),
        table_names={*run.table_names, *tables},
        shown=shown,
        tables=tables,
        rain_ranked=rain_ranking(run).to_dict("records"),
        reaches=drawn_reaches(run) if run.has_scored_flows else [],
        objective=objective_name(run),
        colours=scenario_colours(run.scenarios),
        grey=GREY,
        rivers=origin_of_rivers(run),
        images=images,
        hydrographs=hydrograph_data(run) if run.has_scored_flows else None,
        significant_p=SIGNIFICANT_P,
        most_featured=MOST_FEATURED,
        most_rows=MOST_ROWS,
    )
    (to / layout.REPORT).write_text(page, "utf-8", newline="\n")


def save_figures(run: Run, part: str, to: Path, progress: Progress, workers: int | None) -> list[str]:
    """Write one of the `PARTS` into ``figures/``, as PNG and SVG, and return the figures' names."""
    from joblib import Parallel, cpu_count, delayed

    figures, folder = figures_of(run, parts=[part]), to / layout.FIGURES
    folder.mkdir(parents=True, exist_ok=True)
    named, label = list(figures.items()), f"Drawing the {part}"
    days = len(run.scenarios) * sum((last - first).days for first, last in run.periods.values())
    processes = min(workers or cpu_count(), MOST_PROCESSES, len(figures) // LEAST_FIGURES_A_PROCESS)
    if processes > 1 and days >= LEAST_DAYS_FOR_PROCESSES:  # matplotlib draws in one thread only
        shares = [named[first::processes] for first in range(processes)]
        pool = Parallel(processes, "loky", return_as="generator", max_nbytes=None)
        finished = pool(delayed(save_drawings)(share, folder) for share in shares)
        for done, _ in zip(accumulate(map(len, shares)), finished, strict=True):
            progress(label, done, len(figures))
    else:
        save_drawings(named, folder, partial(progress, label))
    return list(figures)


def save_drawings(
    drawings: Sequence[tuple[str, Callable[[], Sheet]]],
    folder: Path,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Draw and save some figures under their names."""
    with figure_style():
        for done, (name, draw) in enumerate(drawings, 1):
            with _collecting_garbage_afterwards():
                save_figure(draw(), folder, name)
            if progress:
                progress(done, len(drawings))


@contextmanager
def _collecting_garbage_afterwards() -> Iterator[None]:
    """A figure's many small objects would set off searches through all of memory, which are slow beside torch."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)
        if was_enabled:
            gc.enable()


def _rows(run: Run, own: dict[str, pd.DataFrame], table: str, **values: object) -> list[dict[Any, Any]]:
    """Return those rows of one of the run's tables, or of the report's own, that have some values."""
    if table not in own:
        return run.table_or_empty(table, **values).to_dict("records")
    rows = own[table]
    for column, value in values.items():
        rows = rows[rows[column] == value]
    return rows.to_dict("records")


def _plotly() -> str:
    from plotly.offline import get_plotlyjs

    return get_plotlyjs()
