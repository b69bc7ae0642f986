"""Give each place the reading of the nearest gauge that reports that day."""

import numpy as np
import shapely

from suite.precip.methods.interpolation import offsets_km

SAMPLE_POINTS = 4000
"""The points in a subbasin that measure each gauge's share of it, to about a thousandth of the area."""

_MOST_TRIED = 50 * SAMPLE_POINTS
_PLASTIC_NUMBER = 1.324717957244746


def nearest_reading(stations: np.ndarray, readings: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return ``readings`` (day, station) by (day, target), NaN where no station reports."""
    first, *others = _distances_km(stations, targets).argsort(axis=0, kind="stable")
    values = readings[:, first]
    days, places = np.nonzero(np.isnan(values) & np.isfinite(readings).any(axis=1)[:, None])
    for choice in others:
        if not len(days):
            break
        values[days, places] = found = readings[days, choice[places]]
        days, places = days[np.isnan(found)], places[np.isnan(found)]
    return values


def subbasin_means(stations: np.ndarray, readings: np.ndarray, shapes: np.ndarray, by_area: bool) -> np.ndarray:
    """Return mm by (day, subbasin): from Thiessen polygons if ``by_area``, or else the gauge nearest the centroid."""
    centroids = shapely.get_coordinates(shapely.centroid(shapes))
    means = nearest_reading(stations, readings, centroids)
    if by_area:
        by_station = np.ascontiguousarray(readings.T)
        for position, shape in enumerate(shapes):
            if len(points := _spread_over(shape)):
                _fill_thiessen(means[:, position], by_station, stations, points)
    return means


def _fill_thiessen(means: np.ndarray, by_station: np.ndarray, stations: np.ndarray, points: np.ndarray) -> None:
    """Weigh each day's readings by the share of points that lie nearest each. Days that are NaN in ``means`` stay so.

    A gauge matters only while it is nearer to some point than a reporting one is to all. So the days fall into far
    fewer cases than the whole network has patterns of gaps, and each case is weighed once.
    """
    centre, read = points.mean(axis=0, keepdims=True), np.isfinite(means)
    at_least = _distances_km(stations, centre)[:, 0] - 1.1 * _distances_km(points, centre).max()
    reach, candidates, distances, matters = np.where(read, np.inf, -np.inf), [], [], []
    for station in at_least.argsort(kind="stable"):
        if at_least[station] > reach.max():
            break
        to_points = _distances_km(stations[[station]], points)[0]
        if (days := (to_points.min() <= reach) & np.isfinite(by_station[station])).any():
            reach[days] = np.minimum(reach[days], to_points.max())
            candidates.append(station)
            distances.append(to_points)
            matters.append(days)
    if not candidates:
        return
    chosen = np.transpose(matters)
    packed = np.ascontiguousarray(np.packbits(chosen, axis=1))
    _, examples, cases = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    # The smallest rank among the reporting gauges is far quicker to find than the smallest distance's position.
    order = np.argsort(distances, axis=0, kind="stable")
    ranks, each_point = order.argsort(axis=0).astype(np.min_scalar_type(len(order))), np.arange(len(points))
    weights = np.zeros((len(examples), len(candidates)))
    for case, pattern in enumerate(chosen[examples]):
        winners = order[ranks[pattern].min(axis=0, initial=len(order) - 1), each_point]
        weights[case] = np.bincount(winners, minlength=len(order)) / len(points)
    means[read] = (weights[cases] * np.nan_to_num(by_station[candidates].T)).sum(axis=1)[read]


def _spread_over(shape: shapely.Geometry) -> np.ndarray:
    """Return points spread evenly over a polygon, and none for a point.

    They follow a low-discrepancy sequence, because a straight border between gauges could run along a lattice's row.
    """
    if not shape.area:
        return np.zeros((0, 2))
    west, south, east, north = shape.bounds
    count = min(_MOST_TRIED, round(SAMPLE_POINTS * (east - west) * (north - south) / shape.area))
    shares = (0.5 + np.arange(count)[:, None] / [_PLASTIC_NUMBER, _PLASTIC_NUMBER**2]) % 1
    points = (west, south) + shares * (east - west, north - south)
    return points[shapely.contains_xy(shape, *points.T)]


def _distances_km(stations: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return np.hypot(*offsets_km(stations, targets))
