"""What the answer says of the time offset between rain and discharge."""

from collections.abc import Iterator

import pandas as pd

from suite.report.words import Statement, joined, later, number
from suite.runs.reading import Run

MOST_PLAUSIBLE_HOURS = 24
"""Two records whose days only end at different hours are no further apart."""


def moved_hours(run: Run) -> dict[str, float]:
    """Return the hours by which the calibration's timing has put each scenario's rain later."""
    steps = run.provenance["steps"]
    return {name: steps.get(f"flow {name}", {}).get("timing_hours", 0.0) for name in run.scenarios}


def source_of_offset(run: Run) -> str:
    if "offsets" in run.table_names:
        return "as fitted to the discharge of the calibration years"
    settings = run.study["calibration"]
    is_taken = settings.get("from") and isinstance(settings.get("timing", "auto"), str)
    return "as in the run that the calibration was taken from" if is_taken else "as the study states"


def on_offset(run: Run, best: pd.Series) -> Iterator[Statement]:
    offset, sentences = run.provenance["steps"]["calibration"].get("offset_hours") or 0, []
    if offset:
        sentences.append(f"The rain of {run.labels[run.reference]} was put {later(offset)}, {source_of_offset(run)}.")
    elif shifted := [run.labels[name] for name, hours in moved_hours(run).items() if hours]:
        sentences.append(
            f"The rain of {joined(shifted)} was shifted in time to align with {run.labels[run.reference]}."
        )
    scores = run.table_or_empty("timing", period=best["period"], reach=best["reach"])
    dated = scores.set_index("scenario")["nse_as_dated"].dropna() if len(scores) else pd.Series()
    if moved_hours(run)[best["scenario"]] and best["scenario"] in dated:
        text = f"With the original dates and no new calibration, {run.labels[best['scenario']]}"
        text += f" has NSE {number(dated[best['scenario']])}"
        if number(dated.max()) != number(dated[best["scenario"]]):
            text += f", and {run.labels[str(dated.idxmax())]} {number(dated.max())}"
        sentences.append(f"{text}.")
    if abs(offset) > MOST_PLAUSIBLE_HOURS:
        sentences.append("An offset of more than a day points to wrong dates, or to wrong travel times in the model.")
    if sentences:
        yield Statement(" ".join(sentences), "doubt" if abs(offset) > MOST_PLAUSIBLE_HOURS else "fact")


def on_alignment(run: Run) -> Iterator[Statement]:
    offset = run.provenance["steps"]["calibration"].get("offset_hours") or 0
    apart = [
        f"{run.labels[name]} was put {later(hours)}" if hours else f"{run.labels[name]} kept its dates"
        for name, hours in moved_hours(run).items()
        if hours != offset
    ]
    if apart:
        yield Statement(f"To align with {run.labels[run.reference]} by the rain alone, {joined(apart)}.")
