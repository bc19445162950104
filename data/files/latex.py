"""The rows of a LaTeX tabular."""

import re
from pathlib import Path

from .errors import InputError

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABULAR = re.compile(rf"\\begin\{{(tabular[*x]?|longtable)\}}(?:\[\w\]|{_GROUP})+(.*?)\\end\{{\1\}}", re.DOTALL)
_CAPTION = re.compile(rf"\\caption({_GROUP})")
_RULES = re.compile(r"\\(?:(?:top|mid|bottom)rule|hline|addlinespace|c(?:midrule|line)(?:\(\w*\))?\{[^{}]*\})")
_STYLES = re.compile(
    r"\\(?:textcolor|cellcolor|rowcolor|color|phantom|cite[pt]?)\{[^{}]*\}|\^\{?(?:\*+|\\d?dagger|\\ast)\}?"
    r"|\\(?:textbf|mathbf|underline|emph|textit|texttt|textsc|bfseries|bf|scriptsize|tiny|small|footnotesize)\b"
    r"|(?<!\\)[{}$]"
)
_SUBSCRIPT = re.compile(r"(?<=[\d}$])_\{\s*(?:\\pm)?\s*(?=\d*\.\d)")


def is_latex(text: str) -> bool:
    return bool(re.search(r"\\begin\{(tabular|longtable)", text[:100_000]))


def latex_rows(path: Path, text: str) -> tuple[list[list[str]], list[int], str]:
    """Rows, the lines they start on, and the caption."""
    text = re.sub(r"(?<!\\)%.*", "", text)
    tables = list(_TABULAR.finditer(text))
    if len(tables) != 1 or re.search(r"\\multi(column|row)", tables[0][2]):
        raise InputError(f"{path}: only one tabular, with no \\multicolumn or \\multirow, can be read. Save it as CSV.")
    rows, lines, line = [], [], text.count("\n", 0, tables[0].start(2)) + 1
    for row in re.split(r"\\\\(?:\[[\d.-]+\w\w\])?", _RULES.sub("", tables[0][2])):
        cells = [_STYLES.sub("", _SUBSCRIPT.sub("±", cell)) for cell in re.split(r"(?<!\\)&", row)]
        rows.append([re.sub(r"\\([&%_#${}])", r"\1", cell) for cell in cells])
        lines.append(line + row[: len(row) - len(row.lstrip())].count("\n"))
        line += row.count("\n")
    caption = _CAPTION.search(text)
    return rows, lines, caption[1] if caption else ""
