"""A table, and its forms in LaTeX, Markdown and CSV. In each, users' text stays text."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..data.files import csv_text
from .drawing import one_line

_ROWS_ON_A_PAGE = 40
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}", '"': r'\texttt{"}', "[": "{[}", "*": "{*}",
    "±": r"$\pm$", "†": r"\dag{}", "²": r"$^2$", "³": r"$^3$", "▲": "$+$", "▼": "$-$", "≤": r"$\leq$",
    "α": r"$\alpha$", "β": r"$\beta$", "γ": r"$\gamma$", "δ": r"$\delta$", "ε": r"$\varepsilon$", "λ": r"$\lambda$",
    "μ": r"$\mu$", "ν": r"$\nu$", "σ": r"$\sigma$", "χ": r"$\chi$", "≥": r"$\geq$", "–": r"\textendash{}",
}  # fmt: skip


class Cell(NamedTuple):
    text: str
    value: float | None = None  # at full precision, for sorting and CSV
    bold: bool = False
    kind: str = ""  # a CSS class


@dataclass
class Table:
    name: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]

    def is_numeric(self, column: int) -> bool:
        return any(row[column].value is not None for row in self.rows[:100])


def latex_text(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in one_line(text))
    return re.sub(r"([-',])(?=\1)", r"\1{}", escaped)  # TeX would join a pair of these into one sign


def beyond_pdflatex(text: str) -> str:
    return "".join(sorted({character for character in text if ord(character) > 0x17F and character not in _LATEX}))


def to_latex(table: Table) -> str:
    """Needs booktabs alone. A long table continues in further floats."""
    columns = "".join(
        "r"
        if table.is_numeric(index)
        else "l"
        if max(len(row[index].text) for row in table.rows) < 70
        else "p{0.35\\linewidth}"
        for index in range(len(table.header))
    )
    lines = [r"% Needs \usepackage{booktabs}"]
    for start in range(0, len(table.rows), _ROWS_ON_A_PAGE):
        body = [
            " & ".join(rf"\textbf{{{latex_text(c.text)}}}" if c.bold else latex_text(c.text) for c in row) + r" \\"
            for row in table.rows[start : start + _ROWS_ON_A_PAGE]
        ]
        lines += [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize",
            rf"\caption{{{latex_text(table.caption)}{' (Continued.)' * bool(start)}}}",
        ]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", " & ".join(map(latex_text, table.header)) + r" \\"]
        lines += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def markdown_text(text: str) -> str:
    return (
        re.sub(r"[\\`*_\[\]|$~#@]", r"\\\g<0>", one_line(text))
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
    )


def to_markdown(table: Table) -> str:
    rule = ["--:" if table.is_numeric(index) else ":--" for index in range(len(table.header))]
    rows = [[f"**{markdown_text(c.text)}**" if c.bold else markdown_text(c.text) for c in row] for row in table.rows]
    lines = [f"| {' | '.join(row)} |" for row in [list(map(markdown_text, table.header)), rule, *rows]]
    return "\n".join([markdown_text(table.caption), "", *lines]) + "\n"


def to_csv(table: Table) -> str:
    def plain(cell: Cell) -> Any:
        return cell.text if cell.value is None or cell.kind.startswith("pair") else cell.value

    return csv_text([table.header, *([plain(cell) for cell in row] for row in table.rows)])
