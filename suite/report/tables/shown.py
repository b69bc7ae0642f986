"""Tables rearranged for the page. Their numbers are in the CSV files."""

from typing import Any, NamedTuple

import pandas as pd

from suite.report.words import class_title, digits, joined, number
from suite.runs.labels import CALIBRATED, OWN
from suite.runs.reading import Run

Rows = list[dict[Any, Any]]


class Grid(NamedTuple):
    """A table of texts, and the names of its rows and columns."""

    columns: list[str]
    rows: list[tuple[str, list[str]]]


def crossed(rows: Rows, index: str, columns: str, values: str, decimals: int | None) -> Grid:
    """Spread one value over rows and columns, in the order that they come. Without `decimals` it has three digits."""
    cells = {(row[index], row[columns]): row[values] for row in rows}
    names, headings = (list(dict.fromkeys(place[side] for place in cells)) for side in (0, 1))

    def text(value: Any) -> str:
        if isinstance(value, str):
            return value
        return digits(value) if decimals is None else number(value, decimals)

    lines = [(str(name), [text(cells.get((name, heading), float("nan"))) for heading in headings]) for name in names]
    return Grid(list(map(str, headings)), lines)


def mean_and_spread(mean: float, sd: float, decimals: int) -> str:
    """Write ``0.81 ± 0.02``, or only the mean where there is one station."""
    return number(mean, decimals) if pd.isna(sd) else f"{number(mean, decimals)} ± {number(sd, decimals)}"


def summary_of_stations(rows: Rows, decimals: dict[str, int]) -> Rows:
    """Write each row of ``precipitation_station_summary.csv`` as ``text``, ``middle`` and ``change``."""
    return [
        row
        | {"text": mean_and_spread(row["mean"], row["sd"], decimals[row["score"]])}
        | {"middle": number(row["median"], decimals[row["score"]])}
        | {"change": number(row["difference"], decimals[row["score"]])}
        for row in rows
    ]


def csi_by_class(rows: Rows) -> Grid:
    """Return each scenario's mean CSI over the stations, with its standard deviation, in each class."""
    groups = _with_classes(rows).groupby(["scenario", "class"], sort=False)["csi"].agg(["mean", "std"]).reset_index()
    texts = [row | {"text": mean_and_spread(row["mean"], row["std"], 3)} for row in groups.to_dict("records")]
    return crossed(texts, "scenario", "class", "text", 0)


def days_by_class(rows: Rows) -> Grid:
    """Return how many readings each station has in each class, and in all."""
    counts = _with_classes(rows).drop_duplicates(["station", "class"])
    totals = counts.groupby("station", sort=False)["n"].sum().reset_index().assign(**{"class": "All wet days"})
    return crossed(pd.concat([counts, totals]).to_dict("records"), "station", "class", "n", 0)


def heavy_day_bias(rows: Rows, pooled: Rows) -> Grid:
    """Return the frequency bias of the heaviest class at each station, and of all stations pooled."""
    heaviest = [row for row in rows if pd.isna(row["below_mm"])]
    together = [{"station": "All stations", "scenario": row["scenario"], "fbi": row["fbi50"]} for row in pooled]
    return crossed(heaviest + together, "station", "scenario", "fbi", 2)


def flood_errors(run: Run, reach: int) -> Rows:
    """Return each scenario's median errors over a period's floods."""
    floods = run.table_or_empty("floods", reach=reach)
    if floods.empty:
        return []
    groups = floods.groupby(["scenario", "period"], sort=False)
    medians = groups[["peak_error_percent", "volume_error_percent", "timing_error_days"]].median()
    return medians.assign(n=groups.size()).reset_index().to_dict("records")


def with_observed_rows(statistics: Rows) -> Rows:
    """Put the observed flow of ``flow_statistics.csv`` first, as a row of its own for each period."""
    observed = {
        row["period"]: {key: row.get(f"observed_{key}", value) for key, value in row.items()} | {"scenario": None}
        for row in statistics
    }
    return [*observed.values(), *statistics]


def own_parameters(run: Run, values: pd.DataFrame) -> Grid:
    """Return ``parameters_by_forcing.csv``, and under it the NSE of each scenario with its own parameters."""
    headings = {name: name.removeprefix(OWN) for name in values.columns[1:]} | {CALIBRATED: "Common"}
    if len(run.calibrated_on) == 1 and (same := OWN + run.calibrated_on[0]) in headings:
        headings[same] += f" ({headings.pop(CALIBRATED).lower()})"
    sets = list(headings)
    rows = [(name, list(map(digits, row))) for name, *row in values[["parameter", *sets]].itertuples(index=False)]
    for period, scores in run.table_or_empty("matrix", reach=run.main_reach).groupby("period", sort=False):
        own = scores[scores["parameter_set"] == OWN + scores["scenario"]].set_index("parameter_set")["nse"]
        rows.append((f"NSE in {period}", [number(score, 3) for score in own.reindex(sets)]))
    return Grid(list(headings.values()), rows)


def stages(run: Run) -> Rows:
    """Return the iterations and any optimisation in the order that they ran, and last the reported result."""
    facts, counts = run.provenance["steps"]["calibration"], run.table("samples")["iteration"].value_counts()
    rows = [
        row | {"stage": f"Iteration {row['iteration']}", "runs": counts.get(row["iteration"])}
        for row in run.table_or_empty("iterations", reach=run.main_reach).to_dict("records")
    ]
    optimised = run.table_or_empty("polish")
    if len(optimised):
        nearest = (optimised["goal"] - facts["best_goal"]).abs().dropna().nsmallest(1).index  # low can be best, too
        best = optimised["goal"][nearest].max()
        row = {
            "stage": "Optimisation",
            "best_goal": best,
            "runs": len(optimised),
            "failed": optimised["goal"].isna().sum(),
        }
        rows.insert(facts.get("polish_follows_iteration", len(rows)), row | {"p_factor": None, "r_factor": None})
    band = run.table_or_empty("uncertainty", reach=run.main_reach, period="calibration").to_dict("records")
    totals = {column: sum(row[column] or 0 for row in rows) for column in ("runs", "failed")}
    reported = {"stage": "Reported result", "best_goal": facts["best_goal"], "p_factor": None, "r_factor": None}
    return [*rows, reported | totals | (band[0] if band else {})]


def findings(run: Run, *by: str) -> Rows:
    """Sum the quality table over the rows that agree in some columns. ``subject`` lists or counts their subjects."""
    table = run.table("quality").fillna({"subject": ""})
    groups = table.assign(
        name=table["subject"], **{end: table[end].astype("str") for end in ("first", "last")}
    ).groupby(list(by), sort=False, dropna=False)
    summary = groups.agg(
        names=("name", lambda names: joined(dict.fromkeys(names), 3)), first=("first", "min"), last=("last", "max")
    )
    summary = summary.assign(count=groups["count"].sum(min_count=1)).reset_index()
    return summary.assign(subject=summary["names"]).to_dict("records")


def _with_classes(rows: Rows) -> pd.DataFrame:
    return pd.DataFrame([row | {"class": class_title(row["from_mm"], row["below_mm"])} for row in rows])
