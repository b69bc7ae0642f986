"""Score the scenarios against the stations that their models never saw."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import xarray as xr

from suite.precip.gauges import Gauges
from suite.precip.grid import Period
from suite.scores import precipitation_scores


def gather_held_out(gauges: Gauges, predictions: Mapping[str, pd.DataFrame]) -> xr.Dataset:
    """Return the readings and each scenario's held-out predictions, over the gauges' days."""
    tables = [table.reindex(index=gauges.days, columns=gauges.stations.index) for table in predictions.values()]
    predicted = np.array(tables, np.float32).reshape(len(tables), *gauges.readings.shape)
    return xr.Dataset(
        {
            "observed": (("time", "station"), gauges.readings.to_numpy(), {"units": "mm day-1"}),
            "predicted": (("scenario", "time", "station"), predicted, {"units": "mm day-1"}),
        },
        {
            "scenario": np.array(list(predictions), str),
            "time": gauges.days,
            "station": np.array(gauges.stations.index, str),
            "lat": ("station", gauges.points[:, 1], {"units": "degrees_north"}),
            "lon": ("station", gauges.points[:, 0], {"units": "degrees_east"}),
        },
    )


def score_held_out(held_out: xr.Dataset, periods: Mapping[str, Period] | None = None) -> pd.DataFrame:
    """Return pooled daily scores by scenario and period, on the station-days that every scenario has."""
    spans = {name: slice(*period) for name, period in periods.items()} if periods else {"all": slice(None)}
    shared = held_out["observed"].notnull() & held_out["predicted"].notnull().all("scenario")
    rows = []
    for scenario in held_out["scenario"].to_numpy():
        for period, span in spans.items():
            part, chosen = held_out.sel(scenario=scenario, time=span), shared.sel(time=span).to_numpy()
            estimated, observed = (part[name].to_numpy()[chosen] for name in ("predicted", "observed"))
            rows.append({"scenario": str(scenario), "period": period, **precipitation_scores(estimated, observed)})
    return pd.DataFrame(rows)
