"""The ticks of dates, of logarithmic and square-root axes, and of rows with names."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import DAILY, HOURLY, MONTHLY, AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FixedFormatter, FixedLocator, MaxNLocator, NullLocator

from suite.report.style import shortened

_DATE_FORMATS = ["%Y", "%Y-%m", "%Y-%m-%d", "%H:%M", "%H:%M", "%S"]


def plain(value: float, _: object = None) -> str:
    """Write a tick's value without an exponent.

    >>> plain(20000), plain(-0.001), plain(0.1 + 0.2)
    ('20000', '−0.001', '0.3')
    """
    return np.format_float_positional(round(float(value), 10) + 0, trim="-").replace("-", "−")


def round_ticks(intervals: int, integer: bool = False) -> MaxNLocator:
    return MaxNLocator(intervals, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1 if integer else 2)


def visible_ticks(axis: Axis) -> tuple[np.ndarray, list[str]]:
    """Return the places and labels of the ticks in view, without making matplotlib's slow objects for them."""
    places = np.asarray(axis.get_majorticklocs(), float)
    labels = axis.get_major_formatter().format_ticks(list(places))
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (high - low)
    shown = (places >= low - slack) & (places <= high + slack)
    return places[shown], [label for label, is_shown in zip(labels, shown, strict=True) if is_shown]


def has_labels(axis: Axis) -> bool:
    look = axis.get_tick_params()
    return axis.get_visible() and look.get("labelbottom", look.get("labelleft", True))


def is_slanted(axis: Axis) -> bool:
    return bool(axis.get_tick_params().get("rotation"))


def slant_names(axes: Axes, names: Sequence[str]) -> None:
    """Put names that are too long to stand side by side at 0, 1, 2 and so on."""
    axes.tick_params("x", rotation=45)
    axes.set_xticks(range(len(names)), names, ha="right", rotation_mode="anchor")


def name_ticks(axis: Axis, names: Sequence[str], places: Sequence[float] | None = None) -> None:
    """Put names at some places, by default at 0, 1, 2 and so on."""
    axis.set_major_locator(FixedLocator(range(len(names)) if places is None else places))
    axis.set_major_formatter(FixedFormatter(list(names)))


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    """Put one name at each of the heights 0, 1, 2 and so on, from the top."""
    name_ticks(axes.yaxis, [shortened(name, 28) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)


def date_axis(axes: Axes, first: object, last: object, most: int = 11) -> None:
    """Mark an axis of dates so that each label can be read alone."""
    axes.set_xlim(first, last)  # type: ignore[arg-type]
    locator = AutoDateLocator(minticks=3, maxticks=most)
    for unit, whole in ((MONTHLY, 12), (DAILY, 31), (HOURLY, 24)):  # or a narrow panel may have no fitting interval
        locator.intervald[unit].append(whole)
    axes.xaxis.set_major_locator(locator)
    zero_formats = [*_DATE_FORMATS[:3], "%m-%d", *_DATE_FORMATS[4:]]
    axes.xaxis.set_major_formatter(
        ConciseDateFormatter(locator, formats=_DATE_FORMATS, zero_formats=zero_formats, show_offset=False)
    )


def log_ticks(low: float, high: float, most: int = 7) -> np.ndarray:
    """Choose round values for a logarithmic axis.

    >>> log_ticks(3, 60).tolist(), log_ticks(1e-4, 1e5, most=5).tolist()
    ([5.0, 10.0, 20.0, 50.0], [0.0001, 0.01, 1.0, 100.0, 10000.0])
    """
    powers = np.array([float(f"1e{power}") for power in range(-12, 12)])
    for candidates in (np.outer(powers, (1, 2, 5)).ravel(), powers, powers[::2], powers[::4]):
        ticks = candidates[(candidates >= low) & (candidates <= high)]
        if len(ticks) <= most:
            break
    return ticks


def log_axis(axes: Axes, which: str, low: float, high: float, most: int = 7) -> None:
    """Give the axis ``x`` or ``y`` a logarithmic scale with plain numbers."""
    axes.set(**{f"{which}scale": "log", f"{which}lim": (low, high)})
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(FixedLocator(list(log_ticks(low, high, most))))
    axis.set_major_formatter(plain)
    axis.set_minor_locator(NullLocator())


def root_ticks(highest: float, least_gap: float = 0.13) -> list[float]:
    """Choose round values for a square-root axis from zero, no nearer to each other than a share of its length.

    >>> root_ticks(2300)
    [0.0, 50.0, 200.0, 500.0, 1000.0, 2000.0]
    """
    ticks: list[float] = []
    for value in log_ticks(least_gap**2 * highest, highest, most=99)[::-1]:
        if not ticks or np.sqrt(ticks[0]) - np.sqrt(value) >= least_gap * np.sqrt(highest):
            ticks.insert(0, float(value))
    return [0.0, *ticks]


def root_axis(axes: Axes, highest: float, headroom: float = 1.05) -> None:
    """Give the vertical axis a square-root scale, which shows low flows beside floods."""
    axes.set_yscale("function", functions=(lambda flow: np.sqrt(np.maximum(flow, 0)), np.square))
    axes.set_ylim(0, headroom * highest)
    axes.yaxis.set_major_locator(FixedLocator(root_ticks(1.05 * highest)))
    axes.yaxis.set_major_formatter(plain)
