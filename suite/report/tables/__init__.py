"""The tables that the report makes from a run's results. Each is saved in ``tables/`` under its name here."""

import pandas as pd

from suite.report.parameters import parameter_table, parameters_by_forcing
from suite.report.ranking import ranking
from suite.report.tables import flow, precipitation
from suite.runs.reading import Run


def report_tables(run: Run) -> dict[str, pd.DataFrame]:
    """Return those that the run has results for."""
    tables = {
        "ranking": ranking(run),
        "parameters": parameter_table(run).reset_index(),
        "parameters_by_forcing": parameters_by_forcing(run),
        "flow_by_year": flow.by_year(run),
        "flow_regime": flow.regime(run),
        "flow_statistics": flow.statistics(run),
        "subbasin_balance": flow.subbasin_balance(run),
        "precipitation_station_summary": precipitation.station_summary(run),
        "precipitation_station_classes": precipitation.station_classes(run),
        "precipitation_monthly": precipitation.monthly(run),
    }
    return {name: table for name, table in tables.items() if len(table)}
