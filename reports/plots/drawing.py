"""What all figures share: the style, measuring text, and saving.

matplotlib is imported where it is used, because the gate's outputs need this module and must work without it.
"""

from __future__ import annotations

import io
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from ...data.files import InputError, did_you_mean, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FONT_SIZE = 10
PHONE_WIDTH = 268  # points, of a screen of 390 pixels
PRINT_WIDTH, SMALLEST_PRINT = 505, 7.1  # points, of the text on A4 or Letter, and of its letters
INK, MUTED, ACCENT = "#1b1f24", "#59636e", "#0072b2"
HIGHLIGHT, GRID_LINE = "#b84f00", "#d5dae0"
_CSS_COLOURS = {INK: "ink", "#000000": "ink", MUTED: "muted", ACCENT: "accent", HIGHLIGHT: "highlight"}
_CSS_COLOURS |= {GRID_LINE: "line", "#ffffff": "paper"}
_BASE_FONT = "DejaVu Sans"


@dataclass(frozen=True)
class Look:
    width: float | None = None  # in points; by default, what suits the figure
    highlight: str | None = None  # a method's name
    methods: tuple[str, ...] = ()  # in their order, which gives each the same line in every figure

    def colour(self, name: str, usual: str = INK) -> str:
        return HIGHLIGHT if name == self.highlight else usual

    def font(self, name: str) -> dict[str, Any]:
        return {"color": self.colour(name), "weight": "bold" if name == self.highlight else "normal"}

    def text_width(self, name: str, size: float = FONT_SIZE) -> float:
        return text_width(name, size) * self._stretch(name)

    def wrapped(self, name: str, width: float, size: float = FONT_SIZE) -> list[str]:
        return wrapped(name, width / self._stretch(name), size)

    def _stretch(self, name: str) -> float:
        return 1.15 if name == self.highlight else 1

    def among(self, names: list[str], most: int) -> list[str]:
        """The first few, with the highlighted one."""
        if self.highlight is None or self.highlight not in names[most:]:
            return names[:most]
        return [*names[: most - 1], self.highlight]


def wrapped(text: str, width: float, size: float = FONT_SIZE) -> list[str]:
    """Lines that fit, broken after a space or a separator where there is one."""
    lines = [""]
    for word in re.findall(r"[^ _/-]*[ _/-]*", one_line(text)):
        for piece in [word] if text_width(word, size) <= width else word:
            if lines[-1] and text_width(lines[-1] + piece.rstrip(), size) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


@cache
def _characters_of(path: str) -> frozenset[int]:
    from matplotlib.font_manager import get_font

    try:
        return frozenset(get_font(path).get_charmap())
    except (OSError, RuntimeError):
        return frozenset()


def fonts_for(texts: Iterable[str], first: str | None = None) -> tuple[list[str], str]:
    """Installed fonts that together cover the texts, and the characters that none has."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager

    families = {font.name.casefold(): font.name for font in fontManager.ttflist}
    if first and first.casefold() not in families:
        hint = did_you_mean(first, families.values())
        raise InputError(f"--font: '{first}' is not installed.{hint} STIXGeneral, which is like Times, always is.")
    fonts = list(dict.fromkeys([families[first.casefold()] if first else _BASE_FONT, _BASE_FONT]))
    lacking = set(map(ord, one_line("".join(texts))))
    for name in fonts:
        lacking -= _characters_of(findfont(FontProperties(family=[name])))
    installed = sorted(fontManager.ttflist, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name))
    for font in installed:
        if lacking and font.style == "normal" and not re.search("Last Resort|Color Emoji", font.name):
            covered = lacking & _characters_of(font.fname)
            if covered:
                fonts, lacking = [*fonts, font.name], lacking - covered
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
        "grid.color": GRID_LINE,
        "svg.fonttype": "none",
        "svg.hashsalt": "bagbench",
        "pdf.fonttype": 42 if fonts[-1] == _BASE_FONT else 3,  # publishers want 42, which cannot embed every font
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.formatter.useoffset": False,
    }
    with matplotlib.style.context(["default", settings]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the report warns once, in its own words
        yield


@lru_cache(maxsize=10_000)
def text_width(text: str, size: float = FONT_SIZE) -> float:
    """In points, with room to spare for the font that a browser may choose instead."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    narrow = "".join(character for character in one_line(text) if unicodedata.east_asian_width(character) not in "WF")
    font = FontProperties(family=_BASE_FONT, size=size)
    measured = text_to_path.get_text_width_height_descent(narrow, font, ismath=False)[0] if narrow else 0
    return 1.05 * measured + 1.25 * size * (len(text) - len(narrow)) + 2


def canvas(width: float, height: float) -> tuple[Figure, Axes]:
    """A figure and bare axes that cover it, in points from the top left."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width / 72, height / 72))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0), zorder=2)
    axes.set_axis_off()
    axes.set(xticks=[], yticks=[])  # ticks take time to make, even if they are hidden
    return figure, axes


def panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes at a place that is given in points from the top left."""
    across, down = figure.get_size_inches() * 72
    axes = figure.add_axes((left / across, 1 - (top + height) / down, width / across, height / down))
    axes.tick_params(labelsize=9)
    return axes


def saved(figure: Figure, kind: str) -> bytes:
    out = io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None, "Format": None, "Type": None}, "pdf": {"CreationDate": None}}
    figure.savefig(out, format=kind, dpi=min(300, 8000 / max(figure.get_size_inches())), metadata=undated.get(kind))
    return out.getvalue()


def smallest_text(figure: Figure) -> float:
    from matplotlib.text import Text

    return min((float(text.get_fontsize()) for text in figure.findobj(Text) if text.get_text()), default=FONT_SIZE)


def css_colour(colour: str) -> str:
    """The page's variable for it, where it changes in dark mode."""
    return f"var(--{_CSS_COLOURS[colour]})" if colour in _CSS_COLOURS else colour


def inline_svg(figure: Figure, name: str) -> str:
    """An <svg> element whose ids cannot clash with another figure's, in the page's light or dark colours."""

    def adapted(tag: re.Match[str]) -> str:
        themed = re.sub("|".join(_CSS_COLOURS), lambda colour: css_colour(colour[0]), tag[0])
        return re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{name}-", themed)

    svg = saved(figure, "svg").decode()
    return re.sub(r"<[^>]*>", adapted, svg[svg.index("<svg") :])
