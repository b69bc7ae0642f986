"""What a notebook shows of a run."""

from suite.report.ranking import rain_ranking, ranking
from suite.report.rendering import page_template
from suite.runs.reading import Run

_OF_FLOW = {
    "nse": "NSE",
    "nse_low": "95% from",
    "nse_high": "95% to",
    "kge": "KGE",
    "r2": "R²",
    "rmse": "RMSE, m³/s",
    "pbias": "PBIAS, %",
}
_OF_RAIN = {"rmse": "RMSE, mm", "mae": "MAE, mm", "cc": "Correlation", "rb": "Bias, %"}


def notebook_view(run: Run, answer: list[str]) -> str:
    """Return the answer and the ranking as HTML. A run without flows has the ranking of its rain."""
    ranked, columns = ranking(run), _OF_FLOW
    if ranked.empty:
        ranked, columns = rain_ranking(run), _OF_RAIN
    rows = ranked.to_dict("records")
    return page_template("notebook.html.jinja").render(run=run, answer=answer, rows=rows, columns=columns)
