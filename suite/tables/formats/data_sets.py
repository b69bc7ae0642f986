"""Series that were cut from gridded or compiled data sets: NASA POWER, CFSR, Earth Engine, CAMELS and Caravan."""

import re

import pandas as pd

from suite.errors import InputError
from suite.tables.dates import date_columns
from suite.tables.formats.document import Document, Records, columns, dates_of
from suite.tables.layout import Layout
from suite.tables.long_form import PERHAPS_STATION, STATION, named_as_values, places_of
from suite.tables.names import find_column
from suite.tables.sheet import Sheet, parse_sheet
from suite.tables.units import FLOW, RAIN

_POWER_RAIN = ("PRECTOTCORR", "PRECTOT", "IMERG_PRECTOT")
_ERA5_RAIN = ("total_precipitation_sum", "total_precipitation", "total_precipitation_hourly")
_RAIN_BANDS = ("pr", "ppt", "mean", "first", *RAIN.names)
"""``mean`` and ``first`` are what a reducer calls its result, whatever the band was."""
_RATE_BANDS = ("precipitationCal", "precipitationUncal", "hourlyPrecipRate", "hourlyPrecipRateGC")
"""Those of IMERG and GSMaP, in mm/h."""
_CAMELS_FLOW = {
    **dict.fromkeys(("discharge_vol", "discharge_vol_obs", "streamflow_m3s"), "m3/s"),
    **dict.fromkeys(("discharge_spec", "discharge_spec_obs", "streamflow_mm"), "mm/d"),
    "tsd_q_l": "l/s",
    "tsd_q_mm": "mm/d",
}
_DAILY_IMAGE = r"(?:\d_)*(?:19|20)\d{6}(?:_\w+)?"
_CARAVAN_WEATHER = r"total_precipitation_sum|potential_evaporation_sum|temperature_2m_m|_layer_1_mean|_equivalent_mean"
_CARAVAN_ID = r"\b(?:camels[a-z]{0,3}|hysets|lamah[a-z]{0,3}|grdc|il)_[a-z]*\d"
_NUMBER = r"(-?[\d.]+)"


def power(file: Document) -> Records | None:
    """NASA POWER's daily series. A single point has its position in the text above the table."""
    if not (sheet := next(filter(None, (file.sheet("YEAR", name) for name in _POWER_RAIN)), None)):
        return None
    if find_column(sheet.names, "HR"):
        raise InputError("This file of NASA POWER is hourly.", file.path, "header", "Download the daily values.")
    values, places = sheet.column(file.value_column(sheet.names, *_POWER_RAIN)), places_of(sheet)
    if places is None and (point := file.find(rf"latitude\W+?{_NUMBER}\W+longitude\W+?{_NUMBER}")):
        height = file.find(rf"region = {_NUMBER} meters")
        places = pd.DataFrame(
            {"lat": point[1], "lon": point[2], "elevation": height[1] if height else ""}, values.index
        )
    unit = file.find(rf'^"?{re.escape(str(values.name))}\b.*\(((?:mm|in)[^()]*)\)')
    return Records(dates_of(sheet), values, unit[1] if unit else "mm", places=places)


def cfsr(file: Document) -> Records | None:
    """The CSV files of Global Weather Data for SWAT, whose dates have the month first."""
    if not (sheet := file.sheet("Date", "Longitude", "Latitude", "Max Temperature", "Precipitation")):
        return None
    dates, values = columns(sheet, "Date"), sheet.column(file.value_column(sheet.names, "Precipitation"))
    as_published = dates["Date"].str.fullmatch(r"(?:[1-9]|1[0-2])/[1-9]\d?/\d{4}").all()
    date_format = "%m/%d/%Y" if as_published else None
    return Records(dates, values, "mm", sheet.optional_column(*STATION), places_of(sheet), date_format=date_format)


def earth_engine(file: Document) -> Records | None:
    """Earth Engine's tables. Their ``system:index`` joins the image's name, often a date, to the feature's.

    A chart or an export of chosen columns has none, but a band that is a rate must not pass for a day's depth there.
    """
    if file.wants_flow or not (sheet := next(filter(None, map(file.sheet, ("system:index", *_RATE_BANDS))), None)):
        return None
    if bands := [name for name in sheet.names if re.match(r"(?:19|20)\d{6}(?:_|$)", name)]:
        return _earth_engine_bands(file, sheet, bands)
    if (index := sheet.optional_column("system:index")) is None:
        index = pd.Series("", sheet.rows.index, object)
    in_index = index.str.extract(r"^(?:\w+?_)??(?P<date>(?:19|20)\d{6})(?:T\d+)?(?:_(?P<feature>\w+))?$").fillna("")
    if date_columns(sheet.names):
        dates = dates_of(sheet)
    else:
        starts = sheet.optional_column("system:time_start", "imageId")
        dates = in_index[["date"]] if starts is None else starts.to_frame()
    dates = dates.replace(r"^(\d{8})(?:T\d+|_\w+)$", r"\1", regex=True).map(_from_milliseconds)
    images = sheet.column("imageId") if find_column(sheet.names, "imageId") else index

    ids = [name for name in sheet.names if file.layout.expects(name) and not RAIN.units_in(name)]
    if ids and not file.layout.value_column:  # a column for each station
        cells = columns(sheet, *ids).stack()
        values, stations = cells.droplevel(1).rename("value"), cells.index.get_level_values(1)
        return Records(dates.loc[values.index], values, _band_unit(values, images), pd.Series(stations, values.index))
    name = _rain_band(file, sheet.names)
    places, stations = _points(sheet), sheet.optional_column(*STATION, *PERHAPS_STATION)
    if stations is not None and stations.is_unique and len(stations) > 1 and dates.iloc[:, 0].nunique() > 1:
        stations = None  # It names the images.
    if stations is None and places is None and in_index["feature"].nunique() > 1:
        stations = in_index["feature"]
    values = sheet.column(name)
    return Records(dates, values, _band_unit(values, images), stations, places)


def earth_engine_region(file: Document) -> Records | None:
    """The table of ``getRegion``: a row for each image and pixel, timed in milliseconds, then the bands."""
    if not file.find(r"[,;\t]\d{11,13}\b") or not (sheet := file.sheet("id", "longitude", "latitude", "time")):
        return None
    dates, values = columns(sheet, "time").map(_from_milliseconds), sheet.column(_rain_band(file, sheet.names))
    return Records(dates, values, _band_unit(values, sheet.column("id")), None, places_of(sheet))


def _earth_engine_bands(file: Document, sheet: Sheet, bands: list[str]) -> Records:
    """A row is a feature. A column is named for a day and, after ``toBands``, for a band."""
    names = list(dict.fromkeys(band[9:] for band in bands))
    name = _rain_band(file, names) if any(names) else ""
    cells = sheet.cells([sheet.names.index(band) for band in bands if band[9:] == name]).stack()
    lines, places = cells.index.get_level_values(0), _points(sheet)
    dates = pd.DataFrame({"date": cells.index.get_level_values(1).str[:8]}, lines)
    stations = sheet.column(find_column(sheet.names, *STATION, *PERHAPS_STATION) or "system:index")
    places = None if places is None else places.loc[lines]
    values = cells.set_axis(lines).rename(name or "value")
    return Records(dates, values, _band_unit(values, dates["date"]), stations[lines], places)


def _rain_band(file: Document, names: list[str]) -> str:
    """Return the band that the study names, or else the only one that is named as rain is."""
    known = (*_RAIN_BANDS, *_RATE_BANDS, *_ERA5_RAIN)
    found = [name for name in names if find_column([name, RAIN.without_units(name)], *known)]
    found = named_as_values(found, None, RAIN) or found
    if name := file.chosen_column(names) or (found[0] if len(found) == 1 else None):
        return name
    raise file.ask_for_column("It is not clear which column has the precipitation.", names)


def _band_unit(values: pd.Series, images: pd.Series) -> str | None:
    """Return ERA5's unit, or else the name, which may hold one. None where the table cannot show the unit.

    A band keeps its name when a script converts it. And ``precipitation`` is a day's mm in the collections whose images
    are named by their day, such as CHIRPS, but mm an hour in IMERG and TRMM.
    """
    name = str(values.name)
    if name in _ERA5_RAIN:
        depths = pd.to_numeric(values.str.replace(",", "."), errors="coerce")
        return None if (depths >= 1).any() else "m of water"
    is_depth = name not in _RATE_BANDS and images.str.fullmatch(_DAILY_IMAGE).all()
    return name if is_depth or RAIN.units_in(name) else None


def _from_milliseconds(cell: str) -> str:
    is_stamp = re.fullmatch(r"\d{11,13}|\d\.\d+E1[012]", cell, re.IGNORECASE)
    return str(pd.Timestamp(float(cell), unit="ms").date()) if is_stamp else cell


def _points(sheet: Sheet) -> pd.DataFrame | None:
    pattern = r'"Point","coordinates":\[(?P<lon>[^,]+),(?P<lat>[^,\]]+)'
    if (shapes := sheet.optional_column(".geo")) is None:
        return places_of(sheet)
    points = shapes.str.replace(" ", "").str.extract(pattern).astype(object)
    return points if points.notna().all(axis=None) else places_of(sheet)


def camels_us_flow(file: Document) -> Records | None:
    """The flow of CAMELS for the United States has no header: gauge, year, month, day, cfs and a flag."""
    if not file.find(r"\A\s*\d{7,8}\s+\d{4}\s+\d\d?\s+\d\d?\s+-?[\d.]+\s+[AMP]\b"):
        return None
    table = file.frame(file.rows(" "), ["gauge", "year", "month", "day", "flow"])
    return Records(table[["year", "month", "day"]], table["flow"], "cfs", table["gauge"])


def camels(file: Document) -> Records | None:
    """A basin's series in CAMELS for the United States (forcing), Britain, France, Germany, Switzerland or Brazil."""
    sheet = next(filter(None, map(file.sheet, _CAMELS_FLOW)), None)
    if file.find(r"^Year\s+Mnth\s+Day\s+Hr\s+dayl"):  # Its columns are parted by both spaces and tabs.
        sheet = parse_sheet(file.text, file.path, lambda cells: "Mnth" in cells, Layout(separator="space"))
    if not sheet:
        return None
    usual = _CAMELS_FLOW if file.wants_flow else ("precipitation", "precipitation_mean", "prcp", "tsd_prec")
    name = file.value_column(sheet.names, *usual)
    unit = _CAMELS_FLOW.get(find_column(_CAMELS_FLOW, name) or "") if file.wants_flow else "mm"
    dates = columns(sheet, "tsd_date") if "tsd_date" in sheet.names else dates_of(sheet)
    return Records(dates, sheet.column(name), unit, sheet.optional_column(*STATION))


def caravan(file: Document) -> Records | None:
    """Caravan gives flow, like rain, in mm a day. Cut down to its flow, only a basin's id shows where it is from."""
    is_whole = file.find(_CARAVAN_WEATHER)
    has_id = file.wants_flow and re.search(_CARAVAN_ID, f"{file.path.stem} {file.head}", re.IGNORECASE)
    if not (is_whole or has_id) or not (sheet := file.sheet("date", "streamflow")):
        return None
    name = file.value_column(sheet.names, "streamflow" if file.wants_flow else "total_precipitation_sum")
    unit = "mm/d" if is_whole else None
    return Records(
        dates_of(sheet), sheet.column(name), name if FLOW.units_in(name) else unit, sheet.optional_column(*STATION)
    )
