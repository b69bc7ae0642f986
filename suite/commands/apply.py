"""``swatsuite apply``: a saved precipitation model on new satellite files."""

from pathlib import Path
from typing import Annotated, Any

import typer

from suite.commands.terminal import terminal
from suite.errors import InputError


def _file(meaning: str) -> Any:
    return typer.Option(metavar="FILE", help=meaning)


def _named(kind: str, meaning: str) -> Any:
    return typer.Option(metavar=f"[NAME=]{kind}", help=meaning)


def apply(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A folder in a run's 'models'.")],
    to: Annotated[Path, typer.Option("--to", metavar="DIR", help="The new folder to write.")],
    product: Annotated[list[str] | None, _named("FILES", "A file, folder or quoted pattern, for each product.")] = None,
    variable: Annotated[list[str] | None, _named("TEXT", "The variable of a product, or of 'evaporation'.")] = None,
    units: Annotated[list[str] | None, _named("TEXT", "The units of a product, 'evaporation' or 'gauges'.")] = None,
    stamp: Annotated[list[str] | None, _named("start|end", "Which end of a sub-daily step its time marks.")] = None,
    step_hours: Annotated[list[str] | None, _named("HOURS", "How long a step is, if the files mislead.")] = None,
    accumulated: Annotated[list[str] | None, _named("true|false", "Whether totals run from 00:00 UTC.")] = None,
    points: Annotated[list[str] | None, _named("FILE", "The positions of a product that is a table.")] = None,
    crs: Annotated[list[str] | None, _named("CODE", "The CRS of its points, of 'gauges' or of 'subbasins'.")] = None,
    dem: Annotated[Path | None, _file("The DEM or a quoted pattern of tiles, if the model lacks its terrain.")] = None,
    evaporation: Annotated[Path | None, _file("Evaporation, if the model was trained with it.")] = None,
    gauges: Annotated[Path | None, _file("The new days' readings, for 'merge' and 'gauges'.")] = None,
    stations: Annotated[Path | None, _file("The gauges' positions, unless the readings hold them.")] = None,
    subbasins: Annotated[Path | None, _file("Polygons or points, to write a forcing too.")] = None,
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of subbasin numbers.")] = None,
    provisional: Annotated[
        bool, typer.Option("--provisional", help="Also estimate the first and last days, which lack neighbours.")
    ] = False,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many cores. By default all.")] = None,
) -> None:
    """Correct new satellite files with a trained model."""
    from pydantic import ValidationError

    from suite import apply_saved_model, precip
    from suite.settings import reason

    with terminal() as progress:
        names = precip.load_model(model).settings.product_names
        options = {"path": product, "variable": variable, "units": units, "stations": points, "crs": crs}
        given = _by_name(options | {"stamp": stamp, "step_hours": step_hours, "accumulated": accumulated}, names)
        if stations and not gauges:
            raise InputError("Stations go with their readings.", remedy="Give both --gauges and --stations.")
        described = {
            "products": {name: given[name] for name in names if "path" in given[name]},
            "predictors": {"dem": dem, "evaporation": evaporation and given["evaporation"] | {"path": evaporation}},
            "gauges": gauges and given["gauges"] | {"precipitation": gauges, "stations": stations},
            "subbasins": subbasins and given["subbasins"] | {"path": subbasins, "key": key},
        }
        try:
            sources = precip.Sources.model_validate(described)
        except ValidationError as error:
            fault = error.errors()[0]
            problem = f"'{fault['input']}' cannot be the {fault['loc'][-1]} of {fault['loc'][-2]}."
            raise InputError(problem, remedy=f"{reason(fault)}.") from error
        folder = apply_saved_model(model, sources, to, provisional=provisional, workers=workers, progress=progress)
    print(f"Results: {folder}")


def _by_name(options: dict[str, list[str] | None], products: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    """Sort ``NAME=VALUE`` options by input. With one product the name is optional, and a path may hold '=' too."""
    grids: dict[str, dict[str, Any]] = {name: {} for name in (*products, "evaporation", "gauges", "subbasins")}
    for setting, texts in options.items():
        for text in texts or ():
            name = next((name for name in grids if text.casefold().startswith(f"{name}=".casefold())), None)
            if name is None and len(products) != 1:
                remedy = f"Begin it with one of: {', '.join(f'{name}=' for name in products)}." if products else None
                raise InputError(f"'{text}' names none of the model's products.", remedy=remedy)
            grid, value = (grids[name], text[len(name) + 1 :]) if name else (grids[products[0]], text)
            if grid.setdefault(setting, value) != value:
                remedy = 'Give several files as one pattern in quotes, such as "imerg/*.nc4".'
                raise InputError(f"'{text}' repeats an option for the same product.", remedy=remedy)
    return grids
