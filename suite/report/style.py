"""How figures look: a journal's page width, one colour for each scenario, and users' names drawn as plain text."""

import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import cycle
from string import ascii_lowercase
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

INK, GREY, PALE = "#1c2430", "#66707d", "#e3e7ec"
WIDTH_INCHES = 7.5
"""Two columns of a journal, 190 mm."""
PNG_DPI = 300
TEXT_POINTS, TICK_POINTS = 8, 3

_MARKERS = "osD^vP<X>p*h"
_PALETTE = (
    *("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9"),  # Okabe and Ito
    *("#332288", "#999933", "#882255", "#44AA99", "#AA4499", "#117733", "#DDCC77", "#CC6677"),  # Paul Tol's muted
    *("#004488", "#997700", "#EE99AA", "#6699CC", "#663333", "#BBCC33"),  # from his other schemes
)
_LATIN_FONTS = ("Arial", "Liberation Sans", "Helvetica")  # of one width, so an SVG keeps its layout anywhere
_FONTS_FOR_OTHER_SCRIPTS = (
    *("Microsoft YaHei", "PingFang SC", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei"),
    "Arial Unicode MS",
)


def scenario_colours(scenarios: Sequence[str]) -> dict[str, str]:
    """Give out colours that stay apart under colour blindness, in the study's order."""
    return dict(zip(scenarios, cycle(_PALETTE), strict=False))


def scenario_look(scenarios: Sequence[str], name: str, baselines: Sequence[str] = ()) -> dict[str, Any]:
    """Return a scenario's colour and marker. The marker survives a print in grey, and tells the baselines apart."""
    place = [*scenarios, *baselines].index(name)
    return {"color": scenario_colours(scenarios).get(name, GREY), "marker": _MARKERS[place % len(_MARKERS)]}


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw and save inside this, whatever the user's own matplotlib settings."""
    installed = set(font_manager.get_font_names())
    latin, others = (
        [font for font in fonts if font in installed] for fonts in (_LATIN_FONTS, _FONTS_FOR_OTHER_SCRIPTS)
    )
    settings: dict[Any, Any] = {
        "font.family": [*latin[:1], "sans-serif", *others[:1]],
        "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],  # the last two for whoever opens an SVG elsewhere
        "font.size": TEXT_POINTS,
        "text.parse_math": False,
        "text.hinting": "no_hinting",  # so that a text is equally wide in both formats
        "text.color": INK,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": TEXT_POINTS,
        "axes.titleweight": "bold",
        "axes.titley": 1.0,  # a stated place spares measuring every tick again at each draw
        "axes.titlepad": 4,
        "axes.axisbelow": True,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-9, 9),
        "xtick.major.size": TICK_POINTS,
        "ytick.major.size": TICK_POINTS,
        "xtick.major.pad": TICK_POINTS,
        "ytick.major.pad": TICK_POINTS,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "grid.color": PALE,
        "grid.linewidth": 0.6,
        "lines.markersize": 4.5,
        "lines.solid_joinstyle": "bevel",  # a round one takes twice as long on a daily series
        "legend.frameon": False,
        "legend.columnspacing": 1.4,
        "legend.handlelength": 1.6,
        "date.converter": "concise",
        "figure.constrained_layout.use": True,
        "figure.constrained_layout.wspace": 0.04,
        "savefig.dpi": PNG_DPI,
        "svg.fonttype": "none",  # stays editable, and the browser finds a font for any script
        "svg.hashsalt": "swatsuite",
    }
    with style.context("default"), mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def lettered(titles: Iterable[str]) -> list[str]:
    """Letter the titles of several panels, so that a paper can refer to them."""
    titles = list(titles)
    return [f"({letter}) {title}" for letter, title in zip(cycle(ascii_lowercase), titles)] if titles[1:] else titles


def add_titles(panels: Sequence[Axes], titles: Iterable[str]) -> None:
    for axes, title in zip(panels, lettered(titles), strict=False):
        axes.set_title(title)


@cache
def text_inches(text: str, points: float = TEXT_POINTS, weight: str = "normal") -> float:
    """Return the width of a text's longest line. Call it inside `figure_style`."""
    font = FontProperties(size=points, weight=weight)
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")) / 72


def folded(text: str, inches: float, weight: str = "normal", most_lines: int = 3) -> str:
    """Fold a text into lines of some width, so that a long name cannot run into the next panel."""
    lines = text
    letters = int(len(text) * inches / max(text_inches(text, weight=weight), 0.01))
    while text_inches(lines, weight=weight) > inches and letters > 3:
        lines = textwrap.fill(text, letters, max_lines=most_lines, placeholder="…")
        letters -= 1
    return lines


def shortened(name: str, width: int = 38) -> str:
    """Keep a long name on one line. Its middle goes, since names that are alike mostly differ at an end."""
    return name if len(name) <= width else f"{name[: width // 2]}…{name[1 - width // 2 :]}"
