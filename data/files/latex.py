"""The tabulars of a LaTeX document."""

import re
from pathlib import Path

from .errors import InputError
from .grid import Grid, check_cells

_MOST_SPANNED = 1000
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_TABULAR = re.compile(
    rf"\\begin\{{(tabular[*x]?|longtable)\}}(?:\[\w\]|\s?{_GROUP}){{1,3}}(.*?)\\end\{{\1\}}", re.DOTALL
)
_CAPTION = re.compile(rf"\\caption({_GROUP})")
_HEADING = re.compile(rf"\\(?:sub)*section\*?({_GROUP})")
_RULES = re.compile(
    r"\\(?:(?:top|mid|bottom)rule(?:\[[^\]]*\])?|hline|hdashline|addlinespace(?:\[[^\]]*\])?|end(?:first)?(?:head|foot)"
    r"|(?:c(?:midrule|line)(?:\(\w*\))?|noalign|rowcolor(?:\[\w+\])?)\{[^{}]*\})"
)
_MULTICOLUMN = re.compile(rf"\\multicolumn\s*\{{(\d{{1,9}})\}}\s*{_GROUP}")
_STYLES = re.compile(
    r"\\multirow(?:\[\w\])?\s*\{[^{}]*\}\s*(?:\{[^{}]*\}|\*)|\^\{?(?:\*+|\\d?dagger|\\ast)\}?"
    r"|~?\\(?:textcolor|cellcolor|color|phantom|rotatebox|cite[pt]?)(?:\[[^\]]*\])?\{[^{}]*\}"
    r"|\\(?:text(?:bf|it|tt|sc)?|math(?:bf|rm)|underline|emph|bfseries|bf|bm|scriptsize|tiny|small|footnotesize"
    r"|makecell|shortstack|quad)\b|(?<!\\)[{}$]"
)
_SUBSCRIPT = re.compile(r"(?<=[\d}$])_\{\s*(?:\\pm)?\s*(?=\d*\.\d)")
_RANK_BELOW = re.compile(r"(?<![\w.-])(-?\d*\.\d+\}?)_\{(\d+)\}")  # read like a rank in brackets
_HIGHLIGHTED = re.compile(
    r"^\s*\\(?!phantom|sqrt)[a-zA-Z]+\{\s*(-?\d*\.\d+)\s*\}(?!\s*\{)"
)  # by a macro of the author's own
_ROW_END = re.compile(rf"\\(?:makecell|shortstack)(?:\[\w+\])?{_GROUP}|(\\\\(?:\[[\d.-]+\w\w\])?)")


def is_latex(text: str) -> bool:
    return bool(re.search(r"\\begin\{(tabular|longtable)", text[:100_000]))


def latex_grids(path: Path, text: str) -> list[Grid]:
    check_cells(path, text.count("&") + sum(int(span) for span in _MULTICOLUMN.findall(text)))
    text = re.sub(r"(?<!\\)%.*", "", text)
    grids = []
    for table in _TABULAR.finditer(text):
        grid = Grid(str(path), [], [], ["Read a LaTeX tabular."], _title(text, table))
        line = text.count("\n", 0, table.start(2)) + 1
        for row in _rows(_RULES.sub("", table[2])):
            start = line + row[: len(row) - len(row.lstrip())].count("\n")
            line += row.count("\n")
            cells = re.split(r"(?<!\\)&", row)
            spanned = [text for cell in cells for text in _spanned(cell, f"{path}, line {start}")]
            if len(cells) > 1:
                grid.rows.append(spanned)
                grid.lines.append(start)
            elif not grid.rows:  # a row of one cell is the table's title, or heads a group of rows
                grid.title += f" {spanned[0]}"
        grids.append(grid)
    if not grids:
        raise InputError(f"{path}: has no whole tabular. Check that each \\begin{{tabular}} has its \\end.")
    return grids


def _title(text: str, table: re.Match[str]) -> str:
    """The caption of the float that holds the tabular, or else the heading above it."""
    before = re.split(r"\\(?:begin|end)\{table\*?\}", text[: table.start()])[-1]
    after = re.split(r"\\(?:begin|end)\{table\*?\}", text[table.start() :])[0]
    found = _CAPTION.findall(before)[-1:] or _CAPTION.findall(after)[:1] or _HEADING.findall(before)[-1:]
    return " ".join(_STYLES.sub("", found[0]).split()) if found else ""


def _rows(body: str) -> list[str]:
    rows, start = [], 0
    for match in _ROW_END.finditer(body):
        if match[1]:  # and not a line break inside a cell
            rows.append(body[start : match.start()])
            start = match.end()
    return [*rows, body[start:]]


def _spanned(cell: str, place: str) -> list[str]:
    """A cell's text, once for each column that it spans."""
    span = _MULTICOLUMN.search(cell)
    count = max(1, int(span[1])) if span else 1
    if count > _MOST_SPANNED:
        raise InputError(f"{place}: a \\multicolumn is over the limit of {_MOST_SPANNED} columns. Correct it.")
    cell = _RANK_BELOW.sub(r"\1 (\2)", _HIGHLIGHTED.sub(r"\1", cell))
    text = _STYLES.sub("", _SUBSCRIPT.sub("±", _MULTICOLUMN.sub("", cell).replace("\\\\", " ")))
    text = text.replace("\\uparrow", "↑").replace("\\downarrow", "↓")
    return [" ".join(re.sub(r"\\([&%_#${}])", r"\1", text).split())] * count
