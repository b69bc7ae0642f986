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
    product: Annotated[list[str] | None, _named("FILES", "A file or a quoted glob, once for each product.")] = None,
    variable: Annotated[list[str] | None, _named("TEXT", "The variable of a product, or of 'evaporation'.")] = None,
    units: Annotated[list[str] | None, _named("TEXT", "The units of a product, or of 'evaporation'.")] = None,
    dem: Annotated[Path | None, _file("The DEM, if the model was trained with one.")] = None,
    evaporation: Annotated[Path | None, _file("Evaporation, if the model was trained with it.")] = None,
    gauges: Annotated[Path | None, _file("The new days' readings, for 'merge' and 'gauges'.")] = None,
    stations: Annotated[Path | None, _file("The gauges' positions.")] = None,
    subbasins: Annotated[Path | None, _file("Polygons or points, to write a forcing too.")] = None,
    key: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of subbasin numbers.")] = None,
    provisional: Annotated[
        bool, typer.Option("--provisional", help="Also estimate the first and last days, which lack neighbours.")
    ] = False,
    workers: Annotated[int | None, typer.Option(metavar="N", min=1, help="How many cores. By default all.")] = None,
) -> None:
    """Correct new satellite files with a trained model."""
    from suite import precip

    with terminal() as progress:
        names = precip.load_model(model).settings.product_names
        grids = _by_name({"path": product, "variable": variable, "units": units}, names)
        if bool(gauges) != bool(stations):
            raise InputError("Readings and their stations go together.", remedy="Give both --gauges and --stations.")
        sources = {
            "products": {name: grids[name] for name in names if "path" in grids[name]},
            "predictors": {"dem": dem, "evaporation": evaporation and grids["evaporation"] | {"path": evaporation}},
            "gauges": gauges and {"precipitation": gauges, "stations": stations},
            "subbasins": subbasins and {"path": subbasins, "key": key},
        }
        folder = precip.apply_saved_model(
            model,
            precip.Sources.model_validate(sources),
            to,
            provisional=provisional,
            workers=workers,
            progress=progress,
        )
    print(f"Results: {folder}")


def _by_name(options: dict[str, list[str] | None], products: tuple[str, ...]) -> dict[str, dict[str, Any]]:
    """Sort ``NAME=VALUE`` options by grid. With one product the name is optional, and a path may hold '=' too."""
    grids: dict[str, dict[str, Any]] = {name: {} for name in (*products, "evaporation")}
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
