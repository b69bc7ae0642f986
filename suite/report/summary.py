"""The `summary` command: one report and one table across the runs of several basins."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from suite.errors import InputError, Location
from suite.folders import new_folder
from suite.report.answer import answer
from suite.report.answer.checks import failed_checks
from suite.report.methods.rain import source
from suite.report.ranking import leaders, rain_leaders, rain_of_scenarios, rain_ranking, ranking
from suite.report.rendering import render_page
from suite.report.words import Statement, joined
from suite.runs import layout
from suite.runs.reading import Run
from suite.scores import SATISFACTORY_NSE
from suite.tables import write_table
from suite.wording import counted

TABLE = "summary.csv"
MOST_RUNS = 1000
BEST, LEVEL, BEHIND = "best", "not significantly behind", "behind"
_OF_FLOW = ["period", "reach", "step", "n", "nse", "nse_low", "nse_high", "kge", "r2", "rmse", "pbias"]
_OF_FLOW += ["behind", "behind_low", "behind_high"]
_OF_RAIN = ["period", "n", "rmse", "cc", "rb"]


def summarize_basins(runs: Sequence[Location], to: Location | None = None) -> pd.DataFrame:
    """Compare the scenarios of several run folders, and return a row for each basin and scenario.

    Args:
        to: A new folder for ``report.html`` and ``summary.csv``.
    """
    basins = _named([runs] if isinstance(runs, str | Path) else runs)
    table = pd.concat([_rows(name, run) for name, run in basins.items()], ignore_index=True)
    if to is not None:
        page = render_page(
            "summary.html.jinja",
            answer=[*_across_basins(table), *_doubts(basins)],
            evidence=[],
            basins={name: (run, answer(run)) for name, run in basins.items()},
            rows=table.to_dict("records"),
            scenarios=list(table["scenario"].unique()),
            best=BEST,
            behind=BEHIND,
            table_file=TABLE,
        )
        with new_folder(Path(to)) as folder:
            write_table(table, folder / TABLE)
            (folder / layout.REPORT).write_text(page, "utf-8", newline="\n")
    return table


def _named(folders: Sequence[Location]) -> dict[str, Run]:
    """Open each run once. Runs whose studies have the same name are told apart by their folders."""
    if not 0 < len(folders) <= MOST_RUNS:
        raise InputError(f"A summary takes 1 to {MOST_RUNS:,} run folders, and not {len(folders):,}.")
    runs = list({Path(folder).resolve(): Run(Path(folder)) for folder in folders}.values())
    for run in runs:
        if run.provenance and ranking(run).empty and rain_ranking(run).empty:
            raise InputError("This run has no scores yet.", run.folder, None, "Finish it with `swatsuite run`.")
    uses = Counter(run.study["name"] for run in runs)
    return {run.study["name"] + (f" ({run.folder})" if uses[run.study["name"]] > 1 else ""): run for run in runs}


def _rows(basin: str, run: Run) -> pd.DataFrame:
    names = pd.Index(run.scenarios, name="scenario")
    table = pd.DataFrame({"label": run.labels, "source": {name: source(run, name) for name in names}}, names)
    flow, rain = ranking(run), rain_of_scenarios(run)
    table = table.join(flow.reindex(columns=["scenario", *_OF_FLOW]).set_index("scenario"))
    table["place"] = _places(flow["scenario"], leaders(flow)) if len(flow) > 1 else None
    prediction = run.table_or_empty("prediction")
    table["coverage"] = float("nan")
    if len(flow) and len(prediction):
        table["coverage"] = flow.merge(prediction, on=["scenario", "period", "reach"]).set_index("scenario")["coverage"]
    table = table.join(rain.reindex(columns=["scenario", *_OF_RAIN]).set_index("scenario").add_prefix("rain_"))
    table["rain_place"] = _places(rain["scenario"], rain_leaders(run, rain)) if len(rain) > 1 else None
    table = table.reset_index().astype(dict.fromkeys(["reach", "n", "rain_n"], "Int64"))
    return table.assign(basin=basin, synthetic=run.study["synthetic"])[["basin", *table.columns, "synthetic"]]


def _places(ranked: pd.Series, leading: list[str]) -> pd.Series:
    return pd.Series({name: LEVEL if name in leading else BEHIND for name in ranked} | {ranked.iloc[0]: BEST})


def _across_basins(table: pd.DataFrame) -> Iterator[Statement]:
    """Count basins, and average no scores: those of different rivers and years have no common scale."""
    real = table[~table["synthetic"]]
    used = real if len(real) else table
    by_flow = used["place"].notna().any()
    place, merit = ("place", "the best flow") if by_flow else ("rain_place", "the smallest error of daily rain")
    ranked = used.dropna(subset=place)
    basins = ranked["basin"].nunique()
    leading = ranked[ranked[place] != BEHIND]
    counts = leading["scenario"].value_counts()
    if not basins:
        yield Statement("No basin has scores of two scenarios, so there is no ranking.")
    elif everywhere := [_label(ranked, str(name)) for name in counts.index[counts == basins]]:
        where = f"all {basins} basins" if basins > 1 else "the only basin with a ranking"
        yield Statement(f"In {where}, {joined(everywhere, last='or')} gives {merit}, or is not significantly behind.")
    else:
        yield Statement(f"No one scenario gives {merit} in all {basins} basins.")
    alone = leading.drop_duplicates("basin", keep=False)["scenario"].value_counts()
    for name, rows in ranked.groupby("scenario", sort=False):
        clear, level = int(alone.get(name, 0)), int(counts.get(name, 0))
        parts = {
            "clearly the best": clear,
            "one of several that may be the best": level - clear,
            "clearly behind": len(rows) - level,
        }
        told = joined(f"{words} in {counted(count, 'basin')}" for words, count in parts.items() if count)
        yield Statement(f"{_label(ranked, str(name))} is {told}.")
        if rows["source"].nunique() > 1:
            yield Statement(f"The name {name} does not mean the same source in every basin. See the table.", "doubt")
    left_out = table.loc[~table["basin"].isin(ranked["basin"]), "basin"].unique()
    if basins and len(left_out):
        yield Statement(f"These counts leave out {joined(left_out)}, with synthetic data or no ranking.", "unchecked")


def _doubts(basins: dict[str, Run]) -> Iterator[Statement]:
    """Name the basins whose own report does not advise using its best scenario."""
    ranked = {name: scores for name, run in basins.items() if len(scores := ranking(run))}
    if poor := [name for name, scores in ranked.items() if scores["nse"].iloc[0] <= SATISFACTORY_NSE]:
        yield Statement(f"No scenario gives satisfactory flow in {joined(poor)}.", "doubt")
    if unsure := [name for name, scores in ranked.items() if failed_checks(basins[name], scores)]:
        yield Statement(f"In {joined(unsure)}, another scenario comes first in a check of the ranking.", "doubt")


def _label(table: pd.DataFrame, name: str) -> str:
    """Name a scenario of several basins. A merge may have gained from the satellite in some of them only."""
    labels = table.loc[table["scenario"] == name, "label"]
    if labels.nunique() == 1:
        return labels.iloc[0]
    return f"{name} (no gain from the satellite in {counted(int((labels != name).sum()), 'basin')})"
