"""Save a figure as PNG and SVG, in a third of the time that ``savefig`` takes for both."""

import html
import io
import json
import re
import struct
import zlib
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.path import Path as Lines
from matplotlib.text import Text
from matplotlib.transforms import IdentityTransform
from PIL import Image

from suite.report.drawing.scales import has_labels, is_slanted, visible_ticks
from suite.report.drawing.sheet import LINE, Sheet
from suite.report.style import GREY, INK, PALE, PNG_DPI, TEXT_POINTS, TICK_POINTS, text_inches

SVG_IMAGE_DPI = 200
"""The resolution of clouds of dots in an SVG. Each dot as a shape would take megabytes."""
_CAPITAL_HEIGHT = 0.72
_SHAPE, _BEYOND_HUNDREDTHS = re.compile(r'<path d="[^"]{999,}"'), re.compile(r"(?<=\.\d\d)\d+")


class Picture(NamedTuple):
    """A saved figure as the page needs it. ``layout`` is JSON, with the size and the `Sheet.pieces`."""

    address: str
    layout: str


def save_figure(figure: Sheet, folder: Path, name: str) -> None:
    """Write ``NAME.png`` and ``NAME.svg``. The figure is of no further use."""
    for axes in figure.panels:
        for axis in (axes.xaxis, axes.yaxis):
            if axis.get_visible() and not is_slanted(axis):
                axes.add_artist(_PlainAxis(axis))
                axis.set_visible(False)
    figure.set_dpi(PNG_DPI)
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    with ThreadPoolExecutor(1) as compressor:  # zlib works beside the second drawing
        png = compressor.submit(_png, np.asarray(canvas.buffer_rgba()))
        (folder / f"{name}.svg").write_text(_svg(figure), "utf-8", newline="\n")
        (folder / f"{name}.png").write_bytes(png.result())


def _svg(figure: Sheet) -> str:
    figure.set_dpi(SVG_IMAGE_DPI)
    pieces = [(kind, np.round(boxes, 3).tolist()) for kind, boxes in figure.pieces]
    layout = json.dumps({"size": figure.get_size_inches().round(3).tolist(), "pieces": pieces}, separators=(",", ":"))
    text = io.StringIO()
    FigureCanvasSVG(figure).print_svg(text, metadata={"Date": None, "Description": layout})
    return _SHAPE.sub(lambda shape: _BEYOND_HUNDREDTHS.sub("", shape[0]).replace(" \nL ", "L"), text.getvalue())


def read_picture(file: Path) -> Picture:
    """Read an SVG that `save_figure` wrote."""
    svg = file.read_bytes()
    layout = svg.partition(b"<dc:description>")[2].partition(b"</dc:description>")[0]
    return Picture(f"data:image/svg+xml;base64,{b64encode(svg).decode()}", html.unescape(layout.decode()))


class _PlainAxis(Artist):
    """Draws an axis in our style. matplotlib's own makes five objects for each tick, at most of a figure's cost."""

    zorder = 0.5

    def __init__(self, axis: Axis) -> None:
        super().__init__()
        self._axis, self._is_x, self._look = axis, axis is axis.axes.xaxis, axis.get_tick_params()
        self._places, labels = visible_ticks(axis)
        self._labels = labels if has_labels(axis) else []
        self._text = Text(ha="center" if self._is_x else "right", transform=IdentityTransform())

    def draw(self, renderer: RendererBase) -> None:
        axes, point = self._axis.axes, _point(renderer)
        outward = np.array([0, -point] if self._is_x else [-point, 0])
        ends = np.array([[(place, side) for place in self._places] for side in (0, 1)]).reshape(-1, 2)
        ends = (
            axes.get_xaxis_transform().transform(ends)
            if self._is_x
            else axes.get_yaxis_transform().transform(ends[:, ::-1])
        )
        near, far = np.split(ends, 2)
        length = self._look.get("length", TICK_POINTS)
        pen = renderer.new_gc()
        pen.set_linewidth(0.6)
        for colour, to, is_drawn in ((PALE, far, self._look["gridOn"]), (GREY, near + length * outward, length)):
            if is_drawn and len(near):
                pen.set_foreground(colour)
                codes = np.tile([Lines.MOVETO, Lines.LINETO], len(near))
                renderer.draw_path(pen, Lines(np.hstack([near, to]).reshape(-1, 2), codes), IdentityTransform())
        pen.set_foreground(INK)
        for label, (x, y) in zip(
            self._labels, near + (length + self._look.get("pad", TICK_POINTS)) * outward, strict=False
        ):
            baseline = y - _CAPITAL_HEIGHT * TEXT_POINTS * point * (1 if self._is_x else 0.5)
            lines = label.splitlines()
            for row, line in enumerate(lines):
                down = row if self._is_x else row - (len(lines) - 1) / 2
                self._write(renderer, pen, line, x, baseline - down * 72 * LINE * point)
        pen.restore()
        self._axis.label.draw(renderer)

    def _write(self, renderer: RendererBase, pen: Any, line: str, x: float, y: float) -> None:
        self._text.set_position((x, y))
        left = x - text_inches(line) * 72 * _point(renderer) * (0.5 if self._is_x else 1)
        from_top = renderer.get_canvas_width_height()[1] - y
        renderer.draw_text(pen, left, from_top, line, self._text.get_fontproperties(), 0, mtext=self._text)


def _point(renderer: RendererBase) -> float:
    return cast(float, renderer.points_to_pixels(1))


def _png(rgba: np.ndarray) -> bytes:
    """Encode pixels without PNG's filters. Pillow tries them all on each row, and they gain nothing on a chart."""
    height, width, _ = rgba.shape
    rows = np.zeros((height, 1 + 3 * width), np.uint8)  # each starts with its filter, and 0 is none
    rows[:, 1:] = np.frombuffer(Image.fromarray(rgba).tobytes("raw", "RGB"), np.uint8).reshape(height, -1)
    per_metre = round(PNG_DPI / 0.0254)
    chunks = (
        b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0),
        b"pHYs" + struct.pack(">2IB", per_metre, per_metre, 1),
        b"IDAT" + zlib.compress(rows.data, 1),
        b"IEND",
    )
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
