"""What the answer says of the precipitation at held-out stations."""

from collections.abc import Iterator

import pandas as pd

from suite.report.ranking import rain_leaders, rain_of_scenarios, rain_ranking, station_scores
from suite.report.words import Statement, in_period, joined, number
from suite.runs.reading import Run
from suite.wording import counted


def on_best(run: Run) -> Iterator[Statement]:
    own = rain_of_scenarios(run)
    if own.empty:
        return
    best, first = own.iloc[0], rain_ranking(run).iloc[0]
    name, period = run.labels[best["scenario"]], best["period"]
    close = own[own["scenario"].isin(rain_leaders(run, own))]
    where = "At held-out rain gauges" + ("" if period == "all" else f" {in_period(period)}")
    error = f"RMSE {number(best['rmse'])} mm"
    if pd.notna(best.get("rmse_low")):
        error += f" (95% interval {number(best['rmse_low'])} to {number(best['rmse_high'])})"
    if len(own) == 1:
        yield Statement(f"{where}, {name} has a daily {error}, and correlation {number(best['cc'])}.")
    elif len(close) == 1:
        yield Statement(
            f"{where}, {name} has the smallest daily error: {error}, with correlation {number(best['cc'])}."
        )
    else:
        either = joined((run.labels[each] for each in close["scenario"]), last="or")
        errors = f"{number(close['rmse'].min())} {'and' if len(close) == 2 else 'to'} {number(close['rmse'].max())}"
        yield Statement(
            f"{where}, this record cannot show whether {either} has the smallest daily error. "
            f"Their RMSE is {errors} mm."
        )
    if first["rmse"] < best["rmse"]:
        yield Statement(f"No scenario beats {first['scenario']}, with RMSE {number(first['rmse'])} mm.", "doubt")
    unseen = rain_ranking(run, "unseen-days").set_index("scenario")["rmse"]
    if best["scenario"] in unseen and unseen[best["scenario"]] > 1.01 * best["rmse"]:
        text = f"On days that its model never saw either, the RMSE of {name} is {number(unseen[best['scenario']])} mm"
        if (leader := unseen.index[0]) != best["scenario"]:
            text += f", and that of {run.labels.get(leader, leader)} {number(unseen.iloc[0])} mm"
        yield Statement(f"{text}.", "doubt")


def in_detail(run: Run) -> Iterator[Statement]:
    names = list(rain_of_scenarios(run).get("scenario", ()))
    if len(names) < 2 or station_scores(run).empty:
        return
    errors = station_scores(run).pivot(index="station", columns="scenario", values="rmse").dropna()
    wins = f"{int((errors[names[0]] < errors[names[1]]).sum())} of {counted(len(errors), 'station')}"
    yield Statement(f"{run.labels[names[0]]} has a smaller RMSE than {run.labels[names[1]]} at {wins}.")
