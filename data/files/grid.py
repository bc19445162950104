"""Any table file as rows of text, without the blank rows, titles and notes around it."""

import codecs
import csv
import gzip
import io
import json
import lzma
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from .errors import InputError, did_you_mean, listing
from .latex import is_latex, latex_rows
from .numbers import looks_numeric
from .output import unguarded

MAX_BYTES = 200_000_000
MAX_CELLS = 20_000_000
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]
_RULE = re.compile(r":?[-=]{2,}:?|:-:")
_TOO_BIG = "Split it, or save bags as .npz, which may be larger."


@dataclass
class Grid:
    source: str
    rows: list[list[str]]
    lines: list[int]  # where each row stands in the file, from 1
    notes: list[str] = field(default_factory=list)
    title: str = ""

    def place(self, row: int, column: str | None = None) -> str:
        return f"{self.source}, line {self.lines[row]}" + (f", column '{column}'" if column else "")


def read_text(path: Path, encoding: str | None = None) -> str:
    from charset_normalizer import from_bytes

    try:
        codecs.lookup(encoding or "utf_8")
    except LookupError:
        raise InputError(f"{path}: there is no encoding '{encoding}'. Give one such as utf-8 or cp1252.") from None
    opener: Any = {".gz": gzip.open, ".xz": lzma.open}.get(path.suffix.lower(), open)
    try:
        with opener(path, "rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, EOFError, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read ({reason}). Check the path and the file.") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_BYTES // 10**6} MB of text. {_TOO_BIG}")
    # Valid UTF-8 is UTF-8: on a table of numbers with one sign such as ±, a guess by likelihood goes wrong.
    is_utf8 = b"\0" not in raw and raw.decode(errors="replace").encode() == raw
    candidates = [encoding] if encoding else ["utf_8"] if is_utf8 else _ENCODINGS
    match = from_bytes(raw, cp_isolation=candidates, threshold=10.0).best()
    if match is None or "\0" in str(match):
        raise InputError(f"{path}: is not text in an encoding we know. Save it as UTF-8, or give --encoding.")
    return str(match).lstrip("\ufeff")


def read_grid(path: Path, sheet: str | None = None, encoding: str | None = None) -> Grid:
    suffix = path.suffix.lower()
    if not path.exists():
        near = did_you_mean(path.name, (p.name for p in path.parent.glob("*")))
        raise InputError(f"{path}: no such file. Check the path.{near}")
    if suffix in {".pkl", ".pickle", ".joblib"}:
        raise InputError(f"{path}: pickles are never opened, as they can run code. Save it as CSV.")
    if suffix in {".json", ".jsonl", ".ndjson"}:
        return _json_grid(path, read_text(path, encoding))
    if suffix not in {".xlsx", ".xlsm", ".xls", ".parquet", ".pq"}:
        return _text_grid(path, read_text(path, encoding))
    try:
        return _parquet_grid(path) if suffix in {".parquet", ".pq"} else _excel_grid(path, sheet)
    except InputError:
        raise
    except Exception as error:  # each engine has error types of its own for a damaged file
        raise InputError(f"{path}: is not a readable {suffix} file ({error}). Save it again.") from None


def grid_from_frame(frame: Any, source: str, first_line: int = 2) -> Grid:
    """A DataFrame's cells, with its index as columns unless that is a mere row count."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True)
    header = [" ".join(map(str, c)).strip() if isinstance(c, tuple) else str(c) for c in frame.columns]
    columns = [_cells(frame.iloc[:, i]) for i in range(frame.shape[1])]
    rows = [header, *map(list, zip(*columns, strict=True))]
    kept = [i for i, row in enumerate(rows) if any(row)]
    if len(kept) < 2:
        raise InputError(f"{source}: has no rows. Give a table with a header and data.")
    return Grid(source, [rows[i] for i in kept], [i + first_line - 1 for i in kept])


def _cells(column: Any) -> list[str]:
    # numpy's scalars print a float32 as it was typed; Python's would add noise digits.
    values = column.to_numpy() if column.dtype == "float32" else column.tolist()
    return ["" if gap else str(value).strip() for value, gap in zip(values, column.isna(), strict=True)]


def _check_size(path: Path, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{path}: has {cells:,} cells, over the limit of {MAX_CELLS:,}. {_TOO_BIG}")


def _parquet_grid(path: Path) -> Grid:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(path)
    _check_size(path, file.metadata.num_rows * file.metadata.num_columns)
    return grid_from_frame(file.read().to_pandas(), str(path))


def _excel_grid(path: Path, sheet: str | None) -> Grid:
    import pandas as pd

    if path.stat().st_size > MAX_BYTES // 4:
        raise InputError(f"{path}: is over the limit of {MAX_BYTES // 4_000_000} MB for Excel. Save as CSV.")
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, keep_default_na=False)
    if sheet is None:
        tables = [name for name, frame in sheets.items() if min(frame.shape) >= 2]
        if len(tables) > 1:
            raise InputError(f"{path}: has several sheets ({listing(tables)}). Choose one with --sheet.")
        sheet = str((tables or list(sheets))[0])
    if sheet not in sheets:
        raise InputError(f"{path}: has no sheet '{sheet}'. Give --sheet one of: {listing(sheets)}.")
    rows = [["" if v != v else str(v) for v in row] for row in sheets[sheet].to_numpy().tolist()]
    return _tidy(Grid(str(path), rows, list(range(1, len(rows) + 1)), [f"Read sheet '{sheet}'."]))


def _json_grid(path: Path, text: str) -> Grid:
    import pandas as pd

    try:
        try:
            content = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            content = [json.loads(line) for line in text.splitlines() if line.strip()]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: is not JSON ({error.msg}). Mend it.") from None
    try:
        if isinstance(content, dict) and {"columns", "data"} <= content.keys():
            frame = pd.DataFrame(content["data"], index=content.get("index"), columns=content["columns"])
        else:
            if isinstance(content, dict):
                records = [v for v in content.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
                content = records[0] if len(records) == 1 else content
            if isinstance(content, list) and content and isinstance(content[0], list):
                frame = pd.DataFrame(content[1:], columns=content[0])
            else:
                frame = pd.DataFrame(content)
    except (ValueError, TypeError, AttributeError):
        raise InputError(f"{path}: holds no table. Give a list of records, one for each row.") from None
    return grid_from_frame(frame, str(path), first_line=1)


def _split(text: str, separator: str) -> Any:
    lines = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _sniff(text: str) -> str:
    """The separator that gives the most rows one same width."""
    if declared := re.match(r'"?sep=(.)"?\s*\n', text):
        return declared[1]
    sample = "\n".join(islice((line for line in io.StringIO(text, newline=None) if line.strip()), 60))

    def agreement(separator: str) -> float:
        try:
            rows = [row for row in _split(sample, separator) if len(row) > 1]
        except csv.Error:
            return 0
        commonest = max(Counter(map(len, rows)).values(), default=0)
        # Spaces and commas also stand inside names and numbers, so they must win clearly.
        return commonest * {" ": 0.3, ",": 0.6}.get(separator, 1.0)

    return max(SEPARATORS, key=agreement)


def _text_grid(path: Path, text: str) -> Grid:
    if is_latex(text):
        _check_size(path, text.count("&"))
        rows, lines, caption = latex_rows(path, text)
        return _tidy(Grid(str(path), rows, lines, ["Read a LaTeX tabular."], caption))
    separator = _sniff(text)
    if separator != " ":
        _check_size(path, text.count(separator) + text.count("\n"))
    grid = Grid(str(path), [], [], [f"Columns are separated by {SEPARATORS.get(separator, separator)}."])
    reader = _split(text, separator)
    cells = 0
    try:
        for row in reader:
            grid.rows.append(row)
            grid.lines.append(reader.line_num)
            _check_size(path, cells := cells + len(row))
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Look for an unclosed quote.") from None
    return _tidy(grid)


def _clean(cell: str) -> str:
    return unguarded(cell.strip().strip("\u200b\ufeff\x1a"))


def _tidy(grid: Grid) -> Grid:
    rows, lines = [], []
    for row, line in zip(grid.rows, grid.lines, strict=True):
        row[:] = map(_clean, row)
        first = next(filter(None, row), None)
        comment = first is not None and first.startswith("# ") and not any(map(looks_numeric, row[1:]))
        is_header = comment and not rows and len(row) > 1 and len(row) == len(grid.rows[-1]) and all(row)
        if is_header:  # as numpy.savetxt writes it
            row[0] = row[0].removeprefix("# ")
        elif first is None or comment or all(_RULE.fullmatch(cell) for cell in row if cell):
            continue
        rows.append(row)
        lines.append(line)
    if not rows:
        raise InputError(f"{grid.source}: is empty. Give a table with data in it.")
    start, stop = _table_span(rows)
    if skipped := lines[:start] + lines[stop:]:
        grid.notes.append(f"Skipped as titles or notes: line {listing(skipped)}.")
    grid.title += " ".join(cell for row in rows[:start] for cell in row)
    grid.rows, grid.lines = rows[start:stop], lines[start:stop]
    _square(grid)
    return grid


def _table_span(rows: list[list[str]]) -> tuple[int, int]:
    """Where the table starts and stops among titles and footnotes."""

    def filled(row: list[str]) -> int:
        return len(row) - row.count("")

    def has_numbers(row: list[str]) -> bool:
        return any(map(looks_numeric, row))

    def is_upper_header(row: list[str]) -> bool:
        """As of a pivot table, which repeats a heading over its columns."""
        return not row[0] and len(set(row) - {""}) < filled(row)

    width = Counter(filled(row) for row in rows[:200] if has_numbers(row)).most_common(1)
    if not width or width[0][0] < 2:
        return 0, len(rows)
    least = max(2, width[0][0] - 1)  # the corner above the row names may be blank
    start = next(i for i, row in enumerate(rows) if filled(row) >= least or is_upper_header(row))
    while filled(rows[start]) < width[0][0] and filled(rows[start + 1]) >= width[0][0]:
        if has_numbers(rows[start + 1]) or is_upper_header(rows[start]):
            break
        start += 1
    stop = len(rows)
    while stop > start + 2 and not has_numbers(rows[stop - 1]) and filled(rows[stop - 1]) < least:
        last = rows[stop - 1]
        if len(last) == len(rows[start]) and " " not in "".join(last):
            break  # a row of missing values, not a sentence
        stop -= 1
    return start, stop


def _square(grid: Grid) -> None:
    """Give all rows one width, and drop columns that hold nothing."""
    rows = grid.rows
    body = rows[1:200]
    if body and all(len(row) == len(rows[0]) + 1 for row in body) and any(row[-1] for row in body):
        rows[0].insert(0, "")  # R leaves out the heading of its row names
    width = len(rows[0])
    for index, row in enumerate(rows):
        if any(row[width:]):
            raise InputError(
                f"{grid.place(index)}: has {len(row)} cells where line {grid.lines[0]} has {width}. "
                "Put quotes around any value that holds the separator, or remove the extra cells."
            )
        row[width:] = []
        row.extend([""] * (width - len(row)))
    used = [column for column in range(width) if any(row[column] for row in rows)]
    if len(used) < width:
        grid.rows = [[row[column] for column in used] for row in rows]
    header = grid.rows[0]
    if not any(map(looks_numeric, header)):
        kept = [i for i, row in enumerate(grid.rows) if i == 0 or row != header]
        grid.rows, grid.lines = [grid.rows[i] for i in kept], [grid.lines[i] for i in kept]
