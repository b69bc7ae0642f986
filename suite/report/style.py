"""How figures look: one colour for each scenario, and users' names drawn as the text that they are."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager, style

INK, GREY, PALE = "#1c2430", "#66707d", "#e3e7ec"
WIDTH_INCHES = 10.0

_PALETTE = (
    *("#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9"),  # Okabe and Ito
    *("#332288", "#999933", "#882255", "#44AA99", "#AA4499", "#117733", "#DDCC77", "#CC6677"),  # Paul Tol's muted
)
_FONTS_FOR_OTHER_SCRIPTS = (
    "Microsoft YaHei",
    "PingFang SC",
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Arial Unicode MS",
)


def scenario_colours(scenarios: Sequence[str]) -> dict[str, str]:
    """Give out colours that stay apart under colour blindness, in the study's order."""
    return dict(zip(scenarios, cycle(_PALETTE), strict=False))


@contextmanager
def figure_style() -> Iterator[None]:
    """Draw and save inside this, whatever the user's own matplotlib settings."""
    installed = set(font_manager.get_font_names())
    settings: dict[Any, Any] = {
        "font.family": ["DejaVu Sans", *(font for font in _FONTS_FOR_OTHER_SCRIPTS if font in installed), "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],  # of like width, for a browser without DejaVu
        "font.size": 9,
        "text.parse_math": False,
        "text.color": INK,
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 9.5,
        "axes.titleweight": "bold",
        "axes.axisbelow": True,
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "grid.color": PALE,
        "legend.frameon": False,
        "date.converter": "concise",
        "figure.constrained_layout.use": True,
        "savefig.dpi": 200,
        "svg.fonttype": "none",  # stays editable, and the browser finds a font for any script
        "svg.hashsalt": "swatsuite",
    }
    with style.context("default"), mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
