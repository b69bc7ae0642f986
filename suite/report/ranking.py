"""Which scenario comes first, by how much, and in which repeats of the comparison."""

import pandas as pd

from suite.runs.labels import CALIBRATED, EACH_ITS_OWN, FROZEN, OWN, PARAMETERS, SEED, SEEDED, SHARED
from suite.runs.reading import Run

MOST_FEATURED = 8
"""More lines or panels than this cannot be read in one figure."""


def ranking(run: Run) -> pd.DataFrame:
    """Return the rows of ``runoff.csv`` that rank the scenarios, best first: those of validation, if it has scores.

    ``behind``, ``behind_low`` and ``behind_high`` are the best scenario's lead in NSE, and its paired 95% interval.
    """
    if run.table_or_empty("runoff").empty:
        return pd.DataFrame()
    scored = run.table_or_empty("runoff", reach=run.main_reach).dropna(subset="nse")
    if scored.empty:
        return pd.DataFrame()
    period = last_period(scored)
    ranked = scored[scored["period"] == period].sort_values("nse", ascending=False, kind="stable")
    pairs = run.table_or_empty("differences", period=period, reach=run.main_reach)
    behind = leads(pairs, ranked["scenario"].iloc[0]).reindex(ranked["scenario"])
    return ranked.assign(**dict(zip(["behind", "behind_low", "behind_high"], behind.to_numpy().T, strict=True)))


def leads(pairs: pd.DataFrame, name: str) -> pd.DataFrame:
    """From a table of pairs, return one scenario's score minus each other's: ``difference``, ``low``, ``high``."""
    columns = ["difference", "low", "high"]
    pairs = pairs.reindex(columns=["first", "second", *columns])
    ahead = pairs[pairs["first"] == name].set_index("second")[columns].astype(float)
    behind = pairs[pairs["second"] == name].set_index("first")[["difference", "high", "low"]].astype(float)
    return pd.concat([ahead, -behind.set_axis(columns, axis=1)])


def difference_interval(pairs: pd.DataFrame, first: str, second: str) -> tuple[float, float]:
    """Return the 95% interval of the first scenario's score minus the second's. It is NaN where there is none."""
    _, low, high = leads(pairs, first).reindex([second]).iloc[0]
    return low, high


def leaders(ranked: pd.DataFrame) -> list[str]:
    """Return the best scenario of a `ranking`, and those that are not significantly behind it."""
    return list(ranked.loc[~(ranked["behind_low"] > 0), "scenario"])


def repeats(run: Run) -> pd.DataFrame:
    """Return the ranking's NSE in every repeat of the comparison: scenarios, best first, by ``(check, case)``."""
    ranked = ranking(run)
    if ranked.empty:
        return ranked
    ranked = ranked.set_index("scenario")
    same = {"period": ranked["period"].iloc[0], "reach": run.main_reach}
    cases = {(SHARED, CALIBRATED): ranked["nse"]}
    own, shared = {}, [CALIBRATED, *[OWN + name for name in run.calibrated_on if len(run.calibrated_on) == 1]]
    for name, rows in run.table_or_empty("matrix", **same).groupby("parameter_set", sort=False):
        scores = rows.set_index("scenario")["nse"]
        if name not in shared:
            cases[PARAMETERS, str(name)] = scores
        if str(name).startswith(OWN):
            scenario = str(name).removeprefix(OWN)
            own[scenario] = scores.get(scenario)
    if len(own) == len(ranked) > 1:
        cases[EACH_ITS_OWN, EACH_ITS_OWN] = pd.Series(own)
    checks = run.table_or_empty("robustness", **same)
    if len(checks):
        for (check, case), rows in checks[checks["check"].isin([SEED, FROZEN])].groupby(["check", "case"], sort=False):
            cases[str(check), str(case)] = rows.set_index("scenario")["nse"]
    return pd.DataFrame(cases).reindex(ranked.index).astype(float).dropna(axis=1, how="all")


def without_own_set(run: Run) -> list[str]:
    """Return the scenarios whose calibration on their own was tried, and gave no set."""
    if not run.provenance["steps"]["comparison"]["checks"]["own_forcing"]:
        return []
    sets = set(run.table("matrix")["parameter_set"])
    return [name for name in run.scenarios if OWN + name not in sets]


def rain_ranking(run: Run, period: str | None = None) -> pd.DataFrame:
    """Return the pooled daily scores at held-out stations in one period, the smallest error first."""
    scores = run.table_or_empty("precipitation")
    if scores.empty or scores["rmse"].isna().all():
        return pd.DataFrame()
    scores = scores.dropna(subset="rmse")
    return scores[scores["period"] == (period or last_period(scores))].sort_values("rmse", kind="stable")


def rain_of_scenarios(run: Run) -> pd.DataFrame:
    """Return the `rain_ranking` without its baselines, which are no forcings that the study offers."""
    scores = rain_ranking(run)
    return scores[scores["scenario"].isin(run.scenarios)] if len(scores) else scores


def rain_leaders(run: Run, ranked: pd.DataFrame) -> list[str]:
    """Return the first scenario of a ranking of rain, and those whose error is not significantly larger."""
    pairs = run.table_or_empty("precipitation_differences", period=ranked["period"].iloc[0])
    is_behind = leads(pairs, ranked["scenario"].iloc[0]).reindex(ranked["scenario"])["high"] < 0
    return list(is_behind.index[~is_behind])


def last_period(scores: pd.DataFrame) -> str:
    """Return the period to judge by: validation if it has rows, and else the first."""
    return "validation" if (scores["period"] == "validation").any() else scores["period"].iloc[0]


def featured(among: list[str], ranked: pd.DataFrame) -> list[str]:
    """Choose the scenarios of a figure that cannot hold all: the best of a ranking, in the order given."""
    by_merit = ranked.get("scenario", ())
    chosen = [name for name in dict.fromkeys([*by_merit, *among]) if name in among][:MOST_FEATURED]
    return [name for name in among if name in chosen]


def case_title(check: str, case: str) -> str:
    """Name a column of `repeats`."""
    if check == PARAMETERS and case.startswith(OWN):
        return f"Calibrated on {case.removeprefix(OWN)}"
    if check == SEED:
        return f"Seed {case.removeprefix(SEEDED)}"
    titles = {SHARED: "Common parameters", EACH_ITS_OWN: "Own parameters", FROZEN: "Fixed weather"}
    return titles.get(check, case.capitalize())


def station_scores(run: Run) -> pd.DataFrame:
    """Return each held-out station's daily scores, in the period that ranks the precipitation."""
    return run.table_or_empty("precipitation_scales", period=rain_period(run), scale="daily", scope="station")


def rain_period(run: Run) -> str:
    """Return the period in which precipitation is ranked and drawn."""
    return rain_ranking(run)["period"].iloc[0]
