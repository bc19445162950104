"""What all figures share: the style, measuring text, and saving."""

import io
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

FONT_SIZE = 10
INK, MUTED, ACCENT = "#1b1f24", "#59636e", "#0072b2"
# Okabe and Ito's colours. Lines differ in dashes or markers too, so colour is never the only cue.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9")
DASHES = ((), (5, 2), (1, 1.5), (5, 1.5, 1, 1.5), (8, 3), (3, 3))
_BASE_FONT = "DejaVu Sans"


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


@cache
def _characters_of(path: str) -> frozenset[int]:
    from matplotlib.font_manager import get_font

    try:
        return frozenset(get_font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


def fonts_for(texts: Iterable[str]) -> tuple[list[str], str]:
    """Installed fonts that together cover the texts, and the characters that none has."""
    from matplotlib.font_manager import findfont, fontManager

    fonts, lacking = ([_BASE_FONT], set(map(ord, one_line("".join(texts)))) - _characters_of(findfont(_BASE_FONT)))
    installed = sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name))
    for font in installed:
        if lacking and font.style == "normal" and not re.search("Last Resort|Color Emoji", font.name):
            covered = lacking & _characters_of(font.fname)
            fonts, lacking = fonts + [font.name] * bool(covered), lacking - covered
    return fonts, "".join(map(chr, sorted(lacking)))


@contextmanager
def style(fonts: list[str]) -> Iterator[None]:
    """Our settings alone, whatever the user's matplotlibrc says."""
    import matplotlib.style

    settings: Any = {
        "font.family": [*fonts, "sans-serif"],
        "font.sans-serif": [_BASE_FONT, "Verdana", "Arial"],
        "font.size": FONT_SIZE,
        "text.parse_math": False,  # a name with dollar signs is text
        "text.color": INK,
        "svg.fonttype": "none",
        "svg.hashsalt": "bagbench",
        "pdf.fonttype": 42 if len(fonts) == 1 else 3,  # publishers want 42, which cannot embed every font
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
    }
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the report warns once, in its own words
        yield


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """In points, with room to spare for the font that a browser may choose instead."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    narrow = "".join(character for character in one_line(text) if unicodedata.east_asian_width(character) not in "WF")
    font = FontProperties(family=_BASE_FONT, size=size)
    measured = text_to_path.get_text_width_height_descent(narrow, font, ismath=False)[0] if narrow else 0
    return 1.05 * measured + 1.25 * size * (len(text) - len(narrow)) + 2


def canvas(width: float, height: float) -> tuple[Any, Any]:
    """A figure and bare axes that cover it, in points from the top left."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width / 72, height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), zorder=2)
    axes.set_axis_off()
    return figure, axes


def saved(figure: Any, kind: str) -> bytes:
    out = io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}, "pdf": {"CreationDate": None}}
    figure.savefig(out, format=kind, dpi=min(300, 8000 / max(figure.get_size_inches())), metadata=undated.get(kind))
    return out.getvalue()


def inline_svg(figure: Any, name: str) -> str:
    """An <svg> element whose ids cannot clash with another figure's."""

    def own_ids(tag: re.Match[str]) -> str:
        return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{name}-", tag[0])

    svg = saved(figure, "svg").decode()
    return re.sub(r"<[^>]*>", own_ids, svg[svg.index("<svg") :])
