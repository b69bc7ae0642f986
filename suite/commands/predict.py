"""``swatsuite predict``: a calibrated model on other years and other weather."""

from pathlib import Path
from typing import Annotated, Any

import typer

import suite
from suite.commands.terminal import terminal
from suite.errors import InputError

WEATHER = ("max_temperature", "min_temperature", "solar", "humidity", "wind", "pet")
_COLUMN_KEYS = {("discharge", "variable"): "column", ("gauges", "variable"): "value_column"}


def _file(meaning: str, *names: str, kind: str = "FILE") -> Any:
    return typer.Option(*names, metavar=kind, help=meaning)


def _weather(meaning: str, *names: str) -> Any:
    return _file(f"{meaning}: a table, grids, or 'generate'.", *names, kind="TABLE")


def predict(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, an entry of its history, or a study.")],
    to: Annotated[Path, typer.Option("--to", metavar="DIR", help="The new folder to write.")],
    scenario: Annotated[str | None, _file("A scenario. By default the one calibrated on.", kind="NAME")] = None,
    product: Annotated[
        list[str] | None, _file("Its product's new file, folder or quoted file pattern.", kind="[NAME=]FILES")
    ] = None,
    gauges: Annotated[Path | None, _file("Its new gauge readings.")] = None,
    stations: Annotated[Path | None, _file("The gauges' positions, if they are not the study's.")] = None,
    evaporation: Annotated[Path | None, _file("Its new evaporation, if it was trained with that.")] = None,
    dem: Annotated[Path | None, _file("Its DEM, if the run does not hold the terrain.")] = None,
    precipitation: Annotated[
        Path | None, _file("In place of a scenario: 'date', and a column of mm per subbasin.", kind="FORCING.csv")
    ] = None,
    day_ends: Annotated[str | None, _file("When that table's days end: '07:00 UTC-3 next day'.", kind="TIME")] = None,
    max_temperature: Annotated[str | None, _weather("Daily maximum temperature")] = None,
    min_temperature: Annotated[str | None, _weather("Daily minimum temperature")] = None,
    solar: Annotated[str | None, _weather("Solar radiation", "--solar", "--solar-radiation")] = None,
    humidity: Annotated[str | None, _weather("Relative humidity", "--humidity", "--relative-humidity")] = None,
    wind: Annotated[str | None, _weather("Wind speed at 10 m", "--wind", "--wind-speed")] = None,
    pet: Annotated[str | None, _file("PET, for a project that reads it from a file.", kind="TABLE")] = None,
    temperature_at: Annotated[
        str | None, _file("Whose elevation the temperatures represent.", kind="gauges|subbasins")
    ] = None,
    variable: Annotated[
        list[str] | None, _file("An input's column or variable, as in solar=ssrd.", kind="NAME=TEXT")
    ] = None,
    units: Annotated[list[str] | None, _file("An input's units, as in wind=km/h.", kind="NAME=TEXT")] = None,
    subbasins: Annotated[Path | None, _file("Their polygons, for grids, if the run does not hold them.")] = None,
    period: Annotated[
        tuple[str, str] | None, _file("Days or years. By default the forcing's.", kind="FIRST LAST")
    ] = None,
    discharge: Annotated[Path | None, _file("Observed flow to score against.", kind="FLOW.csv")] = None,
    reach: Annotated[list[int] | None, _file("A reach to report. By default the gauged ones.", kind="N")] = None,
    project: Annotated[Path | None, _file("The project, if a run of 0.2.0 cannot find it.", kind="TXTINOUT")] = None,
    executable: Annotated[Path | None, _file("A SWAT2012 or SWAT+ executable.", kind="PATH")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many cores. By default all.")] = None,
    timeout: Annotated[
        int | None, typer.Option(metavar="SECONDS", min=1, help="When to give up on one run of an executable.")
    ] = None,
) -> None:
    """Run a calibrated model on other years or other weather."""
    with terminal() as progress:
        if stations and not gauges:
            raise InputError("Stations go with their readings.", remedy="Give both --gauges and --stations.")
        given = dict(zip(WEATHER, (max_temperature, min_temperature, solar, humidity, wind, pet), strict=True))
        weather = {name: {"path": path} for name, path in given.items() if path and path != "generate"}
        products = _products(product or [])
        others: dict[str, dict[str, Any]] = {
            "gauges": {"precipitation": gauges, "stations": stations} if gauges else {},
            "evaporation": {"path": evaporation} if evaporation else {},
            "discharge": {"file": discharge} if discharge else {},
        }
        inputs = weather | products | {name: options for name, options in others.items() if options}
        _add_options(inputs, "variable", variable or [])
        _add_options(inputs, "units", units or [])
        prediction = suite.predict_flow(
            run,
            to,
            scenario=scenario,
            products=products.get("product", products) or None,
            gauges=others["gauges"] or None,
            evaporation=others["evaporation"] or None,
            dem=dem,
            precipitation=precipitation,
            day_ends=day_ends,
            weather=given | weather | {"temperature_at": temperature_at},
            subbasins=subbasins,
            period=period,
            discharge=others["discharge"] or None,
            reaches=reach,
            project=project,
            executable=executable,
            workers=workers,
            timeout=timeout,
            progress=progress,
        )
    print(*prediction.summary(), f"Flow: {to / 'flow.csv'}", sep="\n")


def _products(texts: list[str]) -> dict[str, dict[str, Any]]:
    """Sort ``NAME=FILES`` by name. One without a name is ``product``, and a path may hold '=' too."""
    products: dict[str, dict[str, Any]] = {}
    for text in texts:
        name, _, path = text.partition("=")
        if not path or Path(text).exists() or "/" in name or "\\" in name:
            name, path = "product", text
        if name in products or (products and "product" in (name, *products)):
            remedy = 'Give each product once, as NAME=FILES, and several files as a pattern in quotes: "imerg/*.nc4".'
            raise InputError(f"'{text}' repeats --product.", remedy=remedy)
        products[name] = {"path": path}
    return products


def _add_options(inputs: dict[str, dict[str, Any]], option: str, texts: list[str]) -> None:
    """Give each ``NAME=TEXT`` to the input of that name. ``temperature`` stands for both temperatures."""
    spellings = {name.casefold().replace("-", "_"): [name] for name in inputs}
    if both := [name for name in WEATHER[:2] if name in inputs]:
        spellings["temperature"] = both
    for text in texts:
        name, _, value = text.partition("=")
        if not value or not (names := spellings.get(name.strip().casefold().replace("-", "_"))):
            remedy = f"Begin it with one of: {', '.join(f'{each}=' for each in inputs)}." if inputs else None
            raise InputError(f"--{option} '{text}' names none of the files that are given.", remedy=remedy)
        for each in names:
            inputs[each][_COLUMN_KEYS.get((each, option), option)] = value
