"""A figure of panels in rows, with a legend above and colour bars below.

The margins follow from the widths of the labels, because matplotlib's layout engines take longer than the drawing.
Knowing where everything lies also lets the page show a figure panel by panel on a phone.
"""

from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Any, NamedTuple, Self, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from suite.report.drawing.scales import has_labels, is_slanted, log_ticks, plain, round_ticks, visible_ticks
from suite.report.style import GREY, TICK_POINTS, WIDTH_INCHES, folded, lettered, shortened, text_inches
from suite.runs.reading import Run

# All lengths are inches.
LINE = 0.135
"""The height of a line of text."""
TICK = 0.085
"""From a panel's edge to the labels of its ticks."""
EDGE, BESIDE_PANEL = 0.05, 0.17
KEY_ROW, KEY_SYMBOL = 0.19, 0.3
PHONE = 4.05
"""A phone shows this much of a figure without scrolling."""
BAR_HEIGHT, BAR_WIDTH = 0.09, 2.5
SYNTHETIC_DATA = "Synthetic data"

Box = tuple[float, float, float, float]
"""Left, top, width and height, from the figure's top left corner."""
Key = Sequence[tuple[str, Line2D | None]]
"""The legend's entries. One without a symbol is a heading."""


class ColourBar(NamedTuple):
    colours: ScalarMappable
    title: str = ""


def remarks(run: Run, scenarios: Sequence[str] = ()) -> list[str]:
    """Return what a figure of some scenarios must say about them and about the data."""
    labelled = [name for name in scenarios if run.labels.get(name, name) != name]
    told = [shortened(name, 24) + run.labels[name].removeprefix(name) for name in labelled]
    return [*told, SYNTHETIC_DATA] if run.study["synthetic"] else told


def symbol(colour: Any, style: Any = "-", **look: Any) -> Line2D:
    """Make a line or, with an empty style, only a marker for the legend."""
    return Line2D([], [], color=colour, linestyle=style, **look)


def swatch(colour: Any, alpha: float = 1) -> Line2D:
    """Make the legend's symbol for an area."""
    return symbol(colour, linewidth=7, alpha=alpha, solid_capstyle="butt")


def panel_columns(count: int) -> int:
    """Choose how many square panels share a row."""
    return {1: 1, 2: 2, 4: 2}.get(count, 3 if count <= 9 else 4)


class Sheet(Figure):
    """A figure as wide as a journal's page. Draw into its `panels`, and then call `finish`.

    Args:
        remarks: What to say at the foot, since figures are copied without their page.
        height: That of each panel.
        share: The axes that all panels have in common: ``x``, ``y`` or both.
        aspect: A panel's height over its width, if that is fixed. `height` is then the most that it may have.

    Attributes:
        pieces: What a narrow page shows one after another: each piece is a kind, and the boxes that lie side by side.
    """

    def __init__(
        self,
        remarks: Sequence[str],
        height: float,
        count: int = 1,
        columns: int = 1,
        share: str = "",
        aspect: float = 0,
    ) -> None:
        super().__init__((WIDTH_INCHES, WIDTH_INCHES), layout="none")  # type: ignore[arg-type]
        self._remarks, self._height, self._columns = remarks, height, min(columns, count)
        self._share, self._aspect = share, aspect
        self.panels: list[Axes] = []
        self.pieces: list[tuple[str, list[Box]]] = []
        for _ in range(count):
            shared: dict[str, Any] = {f"share{which}": self.panels[0] for which in share if self.panels}
            axes = self.add_axes((0, 0, 1, 1), **shared)
            if "sharex" not in shared:
                axes.xaxis.set_major_locator(round_ticks({1: 10, 2: 8, 3: 5}.get(self._columns, 4)))
            if "sharey" not in shared:
                axes.yaxis.set_major_locator(round_ticks(8 if height > 1.6 else 6 if height > 0.95 else 4))
            self.panels.append(axes)

    def finish(
        self,
        titles: Iterable[str] = (),
        key: Key = (),
        x_label: str | None = None,
        y_label: str | None = None,
        bars: Sequence[ColourBar] = (),
        own_bars: Sequence[ColourBar] = (),
        right: float = BESIDE_PANEL,
    ) -> Self:
        """Label and place everything, and return the figure.

        Args:
            bars: The colour bars at the foot of the figure.
            own_bars: A colour bar under each panel.
            right: The room on the right of each panel.
        """
        self._label_axes(x_label, y_label)
        # Labels that a row of panels shares lie in a strip of their own, which a phone puts beside each panel.
        labels = max(map(_room_beside, self.panels))
        strip, left = (labels - TICK, TICK) if "y" in self._share else (0, labels)
        if strip and self._columns > 1:
            left = BESIDE_PANEL
            for axes in self.panels[:: self._columns]:
                axes.tick_params("y", pad=72 * (left - TICK) + TICK_POINTS)
        width = (WIDTH_INCHES - strip) / self._columns - left - right
        if self._columns == 2:
            width = min(width, max(PHONE - strip - left - right, 2))
        if self._aspect:
            width = min(width, self._height / self._aspect)
        height, cell = width * self._aspect or self._height, left + width + right
        start = (WIDTH_INCHES - strip - self._columns * cell) / 2

        texts = [folded(title, width + right - EDGE, "bold") for title in lettered(titles)]
        above = 0.09 + LINE * max(map(_lines, texts), default=0)
        entries = _key_boxes(key, min(start + strip + left, 0.8))
        top = max((y + high for _, y, _, high in entries), default=EDGE)
        cells: list[Box] = []
        for first in range(0, len(self.panels), self._columns):
            row = self.panels[first : first + self._columns]
            high = above + height + max(map(_room_below, row)) + (BAR_HEIGHT + TICK + LINE + 0.03 if own_bars else 0)
            cells += [(start + strip + column * cell, top, cell, high) for column in range(len(row))]
            top += high
        foot = BAR_HEIGHT + TICK + 2 * LINE + 0.1 if bars else 0
        self.set_figheight(top + foot + KEY_ROW * len(self._remarks) + EDGE)

        self._draw_key(key, entries)
        for axes, (x, y, _, _) in zip(self.panels, cells, strict=True):
            axes.set_position((*self._at(x + left, y + above + height), width / WIDTH_INCHES, height / self._tall))
            _place_labels(axes, strip + left - EDGE if strip else _room_beside(axes) - EDGE)
        for axes, text in zip(self.panels, texts, strict=False):
            axes.set_title(text)
        for bar, (x, y, _, high) in zip(own_bars, cells, strict=False):
            self._draw_bar(bar, x + left + 0.1 * width, y + high - BAR_HEIGHT - TICK - LINE - 0.03, 0.8 * width)
        if self._columns == 1 and not self._aspect:  # these must scroll together
            cells = [(*cells[0][:3], top - cells[0][1])]
        self.pieces += [("panel", [(start, box[1], strip, box[3]), box] if strip else [box]) for box in cells]
        for place, bar in enumerate(bars):
            x = WIDTH_INCHES / 2 + (place - len(bars) / 2) * (BAR_WIDTH + 0.7)
            self._draw_bar(bar, x + 0.35, top + 0.06, BAR_WIDTH)
            self.pieces.append(("panel", [(x, top, BAR_WIDTH + 0.7, foot)]))
        for place, remark in enumerate(self._remarks):
            y, length = top + foot + place * KEY_ROW, text_inches(remark) + 2 * EDGE
            self.text(*self._at(WIDTH_INCHES - EDGE, y + LINE), remark, ha="right", color="#9a3412")
            self.pieces.append(("key", [(WIDTH_INCHES - length, y, length, KEY_ROW)]))
        return self

    @property
    def _tall(self) -> float:
        return self.get_figheight()

    def _at(self, x: float, y: float) -> tuple[float, float]:
        """Turn inches from the top left corner into shares of the figure."""
        return x / WIDTH_INCHES, 1 - y / self._tall

    def _label_axes(self, x_label: str | None, y_label: str | None) -> None:
        """Label each panel, but for the axis that it shares with the first of its row or the last of a stack."""
        for place, axes in enumerate(self.panels):
            if "y" in self._share and place % self._columns:
                axes.tick_params("y", labelleft=False)
            elif y_label:
                axes.set_ylabel(folded(y_label, self._height + 0.2))
            if self._columns == 1 and axes is not self.panels[-1]:
                axes.tick_params("x", labelbottom="x" not in self._share)
            elif x_label:
                axes.set_xlabel(x_label)

    def _draw_key(self, key: Key, boxes: list[Box]) -> None:
        for (name, shown), (x, y, width, height) in zip(key, boxes, strict=True):
            if shown is not None:
                line = Line2D(*np.transpose([self._at(x + along, y + height / 2) for along in (0.02, 0.13, 0.24)]))
                line.update_from(shown)
                line.set(transform=self.transFigure, clip_on=False, markevery=[1])
                line.set_linewidth(max(line.get_linewidth(), 1.2))
                self.add_artist(line)
            self.text(*self._at(x + (0.02 if shown is None else KEY_SYMBOL), y + LINE), shortened(name, 48))
            self.pieces.append(("key", [(x, y, width, height)]))

    def _draw_bar(self, bar: ColourBar, x: float, y: float, width: float) -> None:
        """Draw a colour bar without axes of its own, which cost as much as a panel."""
        norm, shares = cast(Normalize, bar.colours.norm), np.linspace(0, 1, 33)
        steps = [
            [
                self._at(x + width * share, y + down)
                for share, down in ((at, 0), (1, 0), (1, BAR_HEIGHT), (at, BAR_HEIGHT))
            ]
            for at in shares[:-1]
        ]  # each reaches to the end, since edges that only touch leave seams
        colours = bar.colours.get_cmap()((shares[:-1] + shares[1:]) / 2)
        self.add_artist(PolyCollection(steps, facecolors=colours, linewidths=0, transform=self.transFigure))
        low, high, most = norm.vmin or 0, norm.vmax or 0, 7 if width > 2 else 5
        ticks = log_ticks(low, high, most) if isinstance(norm, LogNorm) else round_ticks(most).tick_values(low, high)
        places = {plain(value): x + width * float(norm(value)) for value in ticks if low <= round(value, 10) <= high}
        for text, place in places.items():
            self.text(*self._at(place, y + BAR_HEIGHT + 0.03 + LINE), text, ha="center")
        marks = [self._at(place, y + BAR_HEIGHT + 0.02) for place in places.values()]
        self.add_artist(Line2D(*np.reshape(marks, (-1, 2)).T, linestyle="", marker="|", ms=3, mew=0.6, color=GREY))
        if bar.title:
            self.text(*self._at(x + width / 2, y + BAR_HEIGHT + 0.05 + 2 * LINE), bar.title, ha="center")


def _lines(text: str) -> int:
    return len(text.splitlines())


def _labels(axis: Axis) -> list[str]:
    return visible_ticks(axis)[1] if has_labels(axis) else []


def _room_beside(axes: Axes) -> float:
    title = _lines(axes.get_ylabel())
    return EDGE + TICK + max(map(text_inches, _labels(axes.yaxis)), default=0) + (0.06 + LINE * title if title else 0)


def _room_for_x_ticks(axes: Axes) -> float:
    labels = _labels(axes.xaxis)
    if is_slanted(axes.xaxis):
        return TICK + (max(map(text_inches, labels)) + LINE) / sqrt(2)
    return TICK + LINE * max(map(_lines, labels), default=0)


def _room_below(axes: Axes) -> float:
    return _room_for_x_ticks(axes) + LINE * _lines(axes.get_xlabel()) + (0.06 if has_labels(axes.xaxis) else 0)


def _place_labels(axes: Axes, beside: float) -> None:
    """State where the axes' titles go, or matplotlib would measure every tick again at each drawing."""
    inches = axes.figure.dpi_scale_trans
    below = ScaledTranslation(0, -_room_for_x_ticks(axes) - 0.02, inches)
    axes.xaxis.set_label_coords(0.5, 0, axes.transAxes + below)
    aside = ScaledTranslation(LINE * _lines(axes.get_ylabel()) - beside, 0, inches)
    axes.yaxis.set_label_coords(0, 0.5, axes.transAxes + aside)


def _key_boxes(key: Key, start: float) -> list[Box]:
    """Place the legend's entries like words in a paragraph."""
    boxes: list[Box] = []
    x, y = start, EDGE
    for name, shown in key:
        width = text_inches(shortened(name, 48)) + (0.12 if shown is None else KEY_SYMBOL + 0.15)
        if x + width > WIDTH_INCHES:
            x, y = start, y + KEY_ROW
        boxes.append((x, y, width, KEY_ROW))
        x += width
    return boxes
