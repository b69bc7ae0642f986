"""The paragraphs on the data, on each scenario's precipitation, and on its scores."""

from collections.abc import Iterator, Mapping
from typing import Any

from suite.report.methods.references import cite
from suite.report.ranking import rain_ranking, station_scores
from suite.report.words import ALL, SYNTHETIC, in_period, joined, later
from suite.runs.labels import MODEL
from suite.runs.reading import Run
from suite.scores import WET_DAY_MM
from suite.weather import RECORD_WORDS, VARIABLES
from suite.wording import counted

Keys = Mapping[str, Any]

_METHODS = {
    "raw": ("uncorrected", ()),
    "file": ("a ready forcing, read from a file", ()),
    "quantile-mapping": ("corrected by empirical quantile mapping", ("gudmundsson2012",)),
    "xgboost": ("corrected by gradient-boosted trees", ("chen2016",)),
    "lstm": ("corrected by an LSTM network", ("huang2026",)),
    "cnn-lstm": ("corrected by a CNN-LSTM network", ("huang2026",)),
    "a-cnn-lstm": ("corrected by a CNN-LSTM network with attention", ("huang2026",)),
    "transformer": ("corrected by a Transformer network", ("guo2026",)),
    "merge": ("merged with the kriged gauges", ()),
}
_INTERPOLATIONS = {
    "inverse-distance": ("inverse squared distance", ("shepard1968",)),
    "kriging": ("ordinary kriging", ("matheron1963",)),
    "thiessen": ("Thiessen polygons", ()),
    "nearest": ("the nearest gauge", ()),
}
_SCREENINGS = {
    "false_zeros": "months of false zeros",
    "neighbours": "readings far above those of neighbouring gauges",
    "extremes": "readings above 500 mm",
    "incomplete": "gauges with under {:.0%} of their days",
}
_SHIELDS = {"unshielded": "unshielded gauges", "single-alter": "gauges with a single Alter shield"}


def source(run: Run, scenario: str, cited: bool = False) -> str:
    """Say in a few words what a scenario's rain is, and what other weather it replaces."""
    settings = run.study["scenarios"][scenario]
    if settings["method"] != "gauges":
        made, works = _METHODS[settings["method"]]
        text = ", ".join(filter(None, [joined(settings.get("products", ()), ALL), made]))
    elif run.study["gauges"]:
        made, works = _INTERPOLATIONS[settings["interpolation"]]
        text = f"rain gauges, interpolated by {made}"
    else:
        text, works = "the SWAT project's own rain", ()
    if cited and works:
        text += f" {cite(*works)}"
    weather = settings.get("weather", {})
    replaced = dict.fromkeys(RECORD_WORDS[each.record] for name, each in VARIABLES.items() if weather.get(name))
    return text + (f", with other {joined(replaced)}" if replaced else "")


def data(run: Run) -> Iterator[str]:
    study = run.study
    if study["synthetic"]:
        yield SYNTHETIC
    if gauges := study["gauges"]:
        stations = counted(len(run.geometry["stations"]), "rain gauge") if "stations" in run.geometry else "rain gauges"
        yield f"Daily precipitation was measured at {stations}{_days_ending(gauges)}."
        yield from _screening(gauges.get("quality") or {})
        if undercatch := gauges.get("undercatch"):
            yield _undercatch(undercatch)
    used = {product for settings in study["scenarios"].values() for product in settings.get("products", ())}
    for name, product in study["products"].items():
        if name in used:
            variable = f" (variable {product['variable']})" if product.get("variable") else ""
            yield f"Precipitation estimates came from {name}{variable}{_days_ending(product)}."
            if align := product.get("align"):
                by = f" {later(align)}," if isinstance(align, float) else ""
                yield f"Its days were shifted to end{by} with those of the gauges."
    if run.field_names:
        yield f"Precipitation fields were made on a {study['grid']['resolution']:g}° grid."
    if run.has_scored_flows:
        yield from _discharge(run)
    if count := len(run.table_or_empty("quality")):
        yield f"The table of data quality lists {counted(count, 'finding')}, and what was done about each."


def _days_ending(settings: Keys) -> str:
    return f", with days that end at {settings['day_ends']}" if settings.get("day_ends") else ""


def _screening(quality: Keys) -> Iterator[str]:
    kinds = {key: words.format(quality["completeness"]) for key, words in _SCREENINGS.items() if key in quality}
    if kinds:
        removed = ["impossible values", *(words for key, words in kinds.items() if quality[key] == "drop")]
        yield f"Quality control removed {joined(removed)}."
    if kept := [words for key, words in kinds.items() if quality[key] == "flag"]:
        yield f"It flagged but kept any {joined(kept, last='or')}."


def _undercatch(settings: Keys) -> str:
    function = "a locally fitted transfer function"
    if shields := settings.get("shield"):
        kinds = dict.fromkeys(shields.values() if isinstance(shields, dict) else [shields])
        gauges = joined(_SHIELDS[kind] for kind in kinds)
        function = f"the WMO-SPICE transfer functions for {gauges} {cite('kochendorfer2017')}"
    which = f"The readings of {joined(shields, ALL)}" if isinstance(shields, dict) else "The readings"
    wind = f"wind measured at {settings['wind_height']:g} m and an orifice at {settings['gauge_height']:g} m"
    return f"{which} were corrected for wind-induced undercatch by {function}, for {wind}."


def _discharge(run: Run) -> Iterator[str]:
    places: dict[str, list[str]] = {}
    unfitted = "only to test the model" if run.calibrated_on else "to score the model"  # given values may have seen it
    for gauge in run.gauges:
        is_fitted = gauge["role"] == "calibrate" and run.calibrated_on
        use = f"for {joined(run.periods)}" if is_fitted else unfitted
        text = f"{run.step(gauge['reach']).capitalize()} discharge at {{}} was used {use}{_days_ending(gauge)}"
        if gauge.get("spikes") == "drop":
            text += ", without flows above five times their week's median"
        places.setdefault(text, []).append(str(gauge["reach"]))
    for text, reaches in places.items():
        yield text.format(f"{'reaches' if len(reaches) > 1 else 'reach'} {joined(reaches, ALL)}") + "."


def scenarios(run: Run) -> Iterator[str]:
    study = run.study
    for name, settings in study["scenarios"].items():
        text = f"Scenario {name} used {source(run, name, cited=True)}"
        given = {**study["predictors"], "slope": study["predictors"]["dem"]}
        predictors = [each.replace("dem", "elevation") for each in settings.get("predictors", ()) if given.get(each)]
        yield f"{text}, with {joined(predictors)} as further input." if predictors else f"{text}."
        yield from _correction(settings)
        if (study["gauges"] or {}).get("undercatch") and settings.get("undercatch") is False:
            yield "It used the gauges without the undercatch correction."
        for row in run.table_or_empty("quality", source=name, subject=MODEL).to_dict("records"):
            yield f"In this basin, {row['finding']}, so {row['action']}."
        found = run.table_or_empty("quality", source=name, subject="forcing")
        if settings.get("fill_from") and len(found):
            for action, days in found.groupby("action", sort=False)["count"].sum().items():
                yield f"On {counted(int(days), 'day')} it lacked rain, and was {action}."
        if hours := run.provenance["steps"].get(f"forcing {name}", {}).get("moved_hours"):
            yield f"It was put {later(hours)}, so that its days end with those of the discharge."
    if run.field_names and "subbasins" in run.geometry:
        is_points = (run.geometry["subbasins"].geom_type == "Point").all()
        yield f"Each subbasin took {'the cell at its point' if is_points else 'the area-weighted mean of a field'}."


def _correction(settings: Keys) -> Iterator[str]:
    """Put a method's settings into sentences. A run of an earlier release lacks some of them."""
    if settings["method"] == "merge":
        yield (
            f"Each day's readings were interpolated by ordinary kriging {cite('matheron1963')}. A ridge regression and "
            f"boosted trees {cite('chen2016')} were fitted to its errors, and weighted by their skill at other gauges."
        )
    if "highest_quantile" in settings:
        how = "for each calendar month where the record allowed" if settings["seasonal"] else "for the whole year"
        yield f"The mapping was fitted {how}, up to the {settings['highest_quantile']:g} quantile of wet days."
    if "days_before" in settings:
        side = settings.get("window", 1)
        cells = f"{side} × {side} cells" if side > 1 else "one cell"
        if settings["method"] == "lstm" and side > 1:
            cells = f"one cell and the mean of the {cells} around it"
        days = f"{counted(settings['days_before'], 'day')} before to {counted(settings['days_after'], 'day')} after"
        yield f"Its input was {cells}, from {days} the day to estimate."
    if settings.get("attention") == "equations":
        yield "Attention weighted both the cells and the days, as in that paper's equations."
    if "epochs" in settings:
        loss = f"{settings['alpha']:g} MSE + {1 - settings['alpha']:g} MAE"
        yield (
            f"Adam minimised {loss}, with a peak learning rate of {settings['learning_rate']:g} and batches of "
            f"{settings['batch_size']} station-days. Training lasted at most {counted(settings['epochs'], 'epoch')} or "
            f"{settings['sample_budget']:,} station-days, with early stopping on a sixth of the training days."
        )
    if settings.get("ensemble", 1) > 1:
        yield f"The estimate was the mean of {settings['ensemble']} networks."
    if ratio := settings.get("wet_day_ratio"):
        most = "as many wet days as" if ratio == 1 else f"{ratio:g} times as many wet days as"
        yield f"A dry-day threshold left at most {most} the gauges have, without changing the total."
    share = settings.get("heavy_rain")
    if share and (share < 1 or settings["method"] != "quantile-mapping"):  # at 1, it is that method itself
        yield f"Wet days were then moved {share:.0%} of the way to the gauges' distribution of depths."


def scores(run: Run) -> Iterator[str]:
    ranked = rain_ranking(run)
    if ranked.empty:
        return
    folds = run.study["cross_validation"]["folds"]
    if isinstance(folds, int):
        folds = min(folds, run.held_out.sizes["station"])
    split = {"column": "the folds of the station table", "leave-one-out": "turn"}.get(folds, f"{folds} folds")
    yield f"Gauges were held out in {split}, and each was scored against estimates made without it."
    if any(settings["method"] not in ("gauges", "raw", "file") for settings in run.study["scenarios"].values()):
        yield "A model fitted to all gauges made each corrected field."
        if "validation" in run.periods:
            yield "No model was trained on readings from the validation period."
    period, count = ranked["period"].iloc[0], ranked["n"].iloc[0]
    text = f"Scores {in_period(period)} were pooled over the {count:,} station-days that all scenarios share"
    if len(rows := station_scores(run)):
        scored, listed = rows.loc[rows["n"] > 0, "station"].nunique(), run.held_out.sizes["station"]
        text += f", at {scored} of the {listed} gauges" if scored < listed else ""
    yield f"{text}."
    if len(rain_ranking(run, "unseen-days")):
        yield "Scores on unseen days came from models that saw neither the gauge nor that fortnight."
    if "rmse_low" in ranked and ranked["rmse_low"].notna().any():
        yield "Their 95% confidence intervals came from resampling years, with all gauges together."
    yield f"A wet day has {WET_DAY_MM:g} mm or more."
