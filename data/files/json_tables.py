"""JSON as a grid: records, columns, or mappings nested around numbers."""

import json
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from .errors import InputError, NoTableError
from .grid import Grid, check_bytes, check_cells

MAX_DEPTH = 30
_TOO_DEEP = f"is nested past the limit of {MAX_DEPTH} levels. Give a list of records, one for each row."


def parse_json(path: Path, text: str) -> Any:
    """One document, or a list of one for each line."""
    check_cells(path, text.count(",") + text.count("[") + text.count("{"))
    skipped = 0
    try:
        try:
            content = json.loads(text)
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            content = []
            for line in text.split("\n"):
                if line.strip():
                    content.append(json.loads(line))
                skipped += 1
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {skipped + error.lineno}: is not JSON ({error.msg}). Correct it.") from None
    except RecursionError:
        raise InputError(f"{path}: {_TOO_DEEP}") from None
    except ValueError as error:  # a number with thousands of digits
        raise InputError(f"{path}: is not JSON that can be read ({error}). Correct it.") from None
    level = [content]
    for _ in range(MAX_DEPTH):
        level = [child for item in level for child in _children(item) if isinstance(child, dict | list)]
    if level:
        raise InputError(f"{path}: {_TOO_DEEP}")
    return content


def _children(item: Any) -> Any:
    if isinstance(item, dict):
        return item.values()
    return item if isinstance(item, list) else ()


def json_grid(path: Path, content: Any) -> Grid:
    if _is_list_of(content, list):
        return _grid(path, content[0], content[1:])
    if _is_list_of(content, dict):
        return records_grid(path, content)
    if not isinstance(content, dict) or not content:
        raise NoTableError(f"{path}: holds no table. Give a list of records, one for each row.")
    if isinstance(content.get("columns"), list) and _is_list_of(content.get("data"), list):  # pandas's "split"
        index = content.get("index")
        if not isinstance(index, list) or not any(isinstance(name, str) for name in index):
            return _grid(path, content["columns"], content["data"])
        rows = [[name, *row] for name, row in zip(index, content["data"], strict=False)]
        return _grid(path, ["", *content["columns"]], rows)
    values = list(content.values())
    record_lists = [value for value in values if _is_list_of(value, dict)]
    if len(record_lists) == 1:
        return records_grid(path, record_lists[0])
    if all(isinstance(value, list) for value in values) and not record_lists:
        check_cells(path, len(values) * max(map(len, values)))
        return _grid(path, list(content), list(zip_longest(*values)))
    if _is_list_of(values, dict) or record_lists:
        return _nested_grid(path, content)
    return records_grid(path, [content])


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _nested_grid(path: Path, content: dict[str, Any]) -> Grid:
    """Two levels are columns and rows, as pandas writes them. With more, each outer level is a column of keys."""
    leaves = list(_leaves(content, ()))
    depth = max(len(keys) for keys, _ in leaves)
    if depth == 1 and _is_list_of(list(content.values()), dict) and len(leaves) == len(content):
        names = list(dict.fromkeys(name for _, record in leaves for name in record))
        check_cells(path, len(names) * len(leaves))
        rows = [[name, *(record.get(name) for _, record in leaves)] for name in names]
        return _grid(path, ["", *(keys[0] for keys, _ in leaves)], rows)
    return records_grid(path, [{f"level {n}": key for n, key in enumerate(keys, 1)} | leaf for keys, leaf in leaves])


def _leaves(item: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """The innermost records, each with the keys that lead to it. A list holds runs."""
    if isinstance(item, list):
        for run, value in enumerate(item):
            yield keys, {"run": run} | (value if isinstance(value, dict) else {"score": value})
    elif not isinstance(item, dict):
        yield keys, {"score": item}
    elif item and all(isinstance(value, dict | list) for value in item.values()):
        for key, value in item.items():
            yield from _leaves(value, (*keys, key))
    else:
        yield keys, item


def records_grid(path: Path, records: list[dict[str, Any]]) -> Grid:
    """A row for each record. Inner mappings become columns such as metrics.accuracy."""
    flat = [dict(_flattened(path, record, "")) for record in records]
    header = list(dict.fromkeys(key for record in flat for key in record))
    check_cells(path, len(header) * len(flat))
    return _grid(path, header, [[record.get(key) for key in header] for record in flat])


def _flattened(path: Path, record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    check_bytes(path, len(prefix) * len(record))
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(path, value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _grid(path: Path, header: list[Any], rows: list[Any]) -> Grid:
    """A row's 'line' is its place in the list, from 1."""
    check_cells(path, len(header) * len(rows))
    grid = Grid(str(path), [list(map(str, header))], [0], stores_numbers=True)
    for number, row in enumerate(rows, 1):
        if len(row) > len(header):
            raise InputError(f"{path}: row {number} has {len(row)} values for {len(header)} columns. Correct it.")
        cells = ["" if value is None else str(value).strip() for value in row]
        if any(cells):
            grid.rows.append(cells + [""] * (len(header) - len(cells)))
            grid.lines.append(number)
    if len(grid.rows) < 2:
        raise NoTableError(f"{path}: has no rows. Give a table with a header and data.")
    grid.levels = [(name,) for name in grid.rows[0]]
    return grid
