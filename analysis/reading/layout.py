"""Which column of a table is what, and which rows are data."""

from dataclasses import dataclass, field
from itertools import accumulate

from ...data.files import Grid, InputError, did_you_mean, listing, name_key
from . import extras, metric_names, names
from .cells import holds_numbers, is_missing, is_number
from .results import TableOptions


@dataclass
class Layout:
    """`kind` is long (a row for each dataset and method), wide (methods in columns) or transposed."""

    source: str
    header: list[str]
    columns: list[list[str]]
    lines: list[int]
    notes: list[str]
    title: str
    kind: str = "wide"
    dataset: int | None = None
    method: int | None = None
    repeats: list[int] = field(default_factory=list)
    numbers: list[int] = field(default_factory=list)
    texts: list[int] = field(default_factory=list)

    def place(self, row: int, column: int | None = None) -> str:
        return f"{self.source}, line {self.lines[row]}" + (
            "" if column is None else f", column '{self.header[column]}'"
        )

    def column(self, name: str, option: str) -> int:
        for matches in (lambda heading: heading == name, lambda heading: name_key(heading) == name_key(name)):
            if found := [index for index, heading in enumerate(self.header) if matches(heading)]:
                return found[0]
        hint = did_you_mean(name, self.header)
        raise InputError(
            f"{self.source}: has no column '{name}'.{hint} Give {option} one of: {listing(self.header, 20)}."
        )

    def repeat_names(self) -> list[str]:
        columns = [self.columns[index] for index in self.repeats]
        return ["/".join(cells) for cells in zip(*columns, strict=True)] if columns else [""] * len(self.lines)

    def keep_rows(self, keep: list[bool]) -> None:
        if not any(keep):
            raise InputError(f"{self.source}: has no row of results. Check the table, --where and --exclude.")
        if not all(keep):
            self.columns = [[cell for cell, kept in zip(cells, keep, strict=True) if kept] for cells in self.columns]
            self.lines = [line for line, kept in zip(self.lines, keep, strict=True) if kept]


def find_layout(grid: Grid, options: TableOptions) -> Layout:
    _join_header_rows(grid)
    header = grid.rows[0]
    if len(grid.rows) < 2 or len(header) < 2:
        raise InputError(f"{grid.source}: has no table of scores. Give a header, then a row for each dataset.")
    if any(is_number(cell) and not cell.isdigit() for cell in header[1:]) and not _is_corner(header[0], options):
        raise InputError(
            f"{grid.place(0)}: holds numbers, not column names. Add a header row that starts with 'dataset'."
        )
    columns = list(map(list, zip(*grid.rows[1:], strict=True)))
    table = Layout(grid.source, header, columns, grid.lines[1:], [*grid.notes], grid.title)
    for name, value in options.where.items():
        cells = table.columns[table.column(name, "--where")]
        table.keep_rows([cell.casefold() == str(value).casefold() for cell in cells])
        table.notes.append(f"Only rows where '{name}' is '{value}' are used.")
    _assign_roles(table, options)
    _drop_summary_rows(table, options)
    _settle_kind(table, options)
    _drop_summary_rows(table, options)
    _fill_names(table)
    return table


def _join_header_rows(grid: Grid) -> None:
    """pandas writes a pivot table with two rows of headings, and a third that names its index."""
    if len(grid.rows) < 4 or len(grid.rows[0]) < 3:
        return
    upper, lower, third = grid.rows[:3]
    if not any(lower[1:]) and names.role_key(lower[0]) in names.DATASET + names.METHOD:  # the first was merged cells
        grid.rows[:2], grid.lines[:2] = [[lower[0], *upper[1:]]], grid.lines[:1]
        return
    has_index_row = not third[-1] and not any(map(is_number, third))
    index = [cell for cell in third if cell] if has_index_row else [upper[0] or lower[0]]
    upper, lower = upper[len(index) :], lower[len(index) :]
    if len(set(upper)) == len(upper) or any(is_missing(cell) or is_number(cell) for cell in lower):
        return
    if len(set(upper) - {""}) == 1 and len(index) == 1:
        grid.title, headings = f"{grid.title} {upper[0]}", lower
    elif upper[0]:
        groups = accumulate(upper, lambda before, cell: cell or before)  # merged cells
        headings = [f"{first} {second}" for first, second in zip(groups, lower, strict=True)]
    else:
        return
    grid.notes.append(f"The headings are on lines {grid.lines[0]} and {grid.lines[1]}.")
    grid.rows[: 2 + has_index_row], grid.lines[: 2 + has_index_row] = [index + headings], grid.lines[:1]


def _is_corner(cell: str, options: TableOptions) -> bool:
    return names.role_key(cell) in {*names.DATASET, *names.METHOD, *names.INDEX} or cell == options.dataset_column


def _is_row_count(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell and not extras.is_summary(cell)] if not cells[-1].isdigit() else cells
    return all(cell.isdigit() for cell in filled)


def _assign_roles(table: Layout, options: TableOptions) -> None:
    header = table.header
    corner = header[0].replace("\\", "/").split("/")[0]  # "Dataset / Method" heads the names of the rows
    usual = ["" if name in (options.dataset_column, options.method_column) else name for name in [corner, *header[1:]]]
    given_dataset, given_method = options.dataset_column, options.method_column
    table.dataset = (
        table.column(given_dataset, "--dataset-column") if given_dataset else names.find(usual, names.DATASET)
    )
    if given_method:
        table.method = table.column(given_method, "--method-column")
    elif options.layout != "wide":
        # "Kernel" or "Model" over a column of scores is a method, not the column of methods.
        usual = [name if _could_name(table.columns[i]) else "" for i, name in enumerate(usual)]
        table.method = names.find(usual, names.METHOD)
    given = [table.column(name, "--repeat-column") for name in options.repeat_columns]
    excluded = {name_key(name) for name in options.exclude if name not in header}  # mi-SVM is not MI-SVM
    for index, (name, cells) in enumerate(zip(header, table.columns, strict=True)):
        if index in (table.dataset, table.method) or name in options.exclude or (name_key(name) in excluded and name):
            continue
        is_id = name_key(name) in names.INDEX or names.role_key(name) in names.DATASET + names.METHOD
        if index in given or _counts_repeats(name, cells):
            table.repeats.append(index)
        elif is_id and _is_row_count(cells):
            table.notes.append(f"Column {index + 1} numbers the rows, and is not a score.")
        else:
            (table.numbers if holds_numbers(cells) else table.texts).append(index)
    for index in table.repeats:
        parts = {cell.lower() for cell in table.columns[index]} & names.PARTS
        if len(parts) > 1:
            raise InputError(
                f"{table.source}: column '{header[index]}' mixes {listing(sorted(parts))}, which must not be averaged. "
                f"Choose one, as in --where {header[index]}={'test' if 'test' in parts else max(parts)}."
            )


def _counts_repeats(name: str, cells: list[str]) -> bool:
    if not names.is_repeat(name):
        return False
    if all(map(str.isdecimal, cells)):
        if names.role_key(name) in ("iteration", "iter"):  # 100, 200, 300 are points of a learning curve
            return max(map(int, cells)) <= len(set(cells))
        if names.role_key(name).endswith(("seed", "state")):
            return True
    return _could_name(cells)


def _could_name(cells: list[str]) -> bool:
    return not holds_numbers(cells) or (
        any(cells)
        and all(not is_number(cell) or cell.removesuffix(".0").isdigit() for cell in cells[:200])
        and len(set(cells)) < len(cells)
    )


def _drop_summary_rows(table: Layout, options: TableOptions) -> None:
    """A method may well be called Mean, so among methods only the rows of a transposed table are suspect."""
    keys = [table.dataset, *table.repeats] if table.dataset is not None or table.method is not None else table.texts[:1]
    dropped: set[str] = set()
    for index in (key for key in keys if key is not None):
        found = {cell for cell in set(table.columns[index]) if extras.is_summary(cell)}
        dropped |= found
        table.keep_rows([cell not in found for cell in table.columns[index]])
    if dropped:
        table.notes.append(f"Left out as summaries, not datasets: {listing(map(repr, sorted(dropped)))}.")
    for index in (key for key in (table.dataset, table.method) if key is not None and options.exclude):
        table.keep_rows([cell not in options.exclude for cell in table.columns[index]])


def _distinct(table: Layout, *indices: int) -> int:
    return len(set(zip(*(table.columns[index] for index in indices), strict=True)))


def _settle_kind(table: Layout, options: TableOptions) -> None:
    if options.layout == "transposed" and table.method is None:
        table.method, table.dataset = table.dataset, None
        if table.method is None and table.texts:
            table.method = table.texts.pop(0)
    if table.dataset is None and table.method is None:
        _name_rows(table)
    known = [index for index in (table.dataset, table.method) if index is not None]
    if len(known) == 1 and options.layout in ("auto", "long"):
        # A text column that varies beside the one we know, in a table of metrics, must be the other.
        keys = [*known, *table.repeats]
        varying = [i for i in table.texts if _distinct(table, *keys, i) > _distinct(table, *keys)]
        has_metrics = len(table.numbers) == 1 or any(metric_names.preference(table.header[i]) for i in table.numbers)
        if len(varying) == 1 and has_metrics and name_key(table.header[varying[0]]) not in ("metric", "measure"):
            table.texts.remove(varying[0])
            table.dataset, table.method = (known[0], varying[0]) if table.method is None else (varying[0], known[0])
    if table.dataset is not None and table.method is not None:
        table.kind = "long"
    elif options.layout == "long":
        raise _ambiguous(table)
    elif table.method is not None:
        table.kind = "transposed"
    if not table.numbers:
        raise InputError(
            f"{table.source}: no column holds scores. Check the separator and the header ({listing(table.header)})."
        )


def _name_rows(table: Layout) -> None:
    """No column has a usual name, so the first of text, or a first of whole numbers, names the datasets."""
    if len(table.texts) > 1 and len(table.numbers) <= 2:
        unique = [i for i in table.texts if _distinct(table, i, *table.repeats) == len(table.lines)]
        if not unique:
            raise _ambiguous(table)
    if table.texts:
        table.dataset = max(table.texts, key=lambda index: _distinct(table, index))
        table.texts.remove(table.dataset)
    elif 0 not in table.numbers + table.repeats:
        table.dataset = 0
        table.notes = [note for note in table.notes if not note.startswith("Column 1 ")]
    elif (
        0 in table.numbers
        and _is_row_count(table.columns[0])
        and not any(_is_row_count(table.columns[i]) for i in table.numbers[1:])
    ):
        raise InputError(
            f"{table.source}: column '{table.header[0]}' may name the datasets, or be a method. "
            f"Give --dataset-column '{table.header[0]}', or add a column called dataset."
        )
    elif table.repeats:
        raise InputError(
            f"{table.source}: has '{table.header[table.repeats[0]]}' but no column of datasets. These tests compare "
            "over datasets, and folds or seeds of one are not independent. Add one, or name it with --dataset-column."
        )


def _ambiguous(table: Layout) -> InputError:
    return InputError(
        f"{table.source}: cannot tell which columns name the datasets and the methods. "
        f"Give --dataset-column and --method-column, from: {listing(table.header, 20)}."
    )


def _fill_names(table: Layout) -> None:
    """Merged cells in a spreadsheet leave a name on the first of its rows alone."""
    keys = [index for index in (table.dataset, table.method) if index is not None]
    for index in keys:
        cells = table.columns[index]
        if all(cells):
            continue
        others = [table.columns[i] for i in keys + table.repeats if i != index]
        for row, cell in enumerate(cells):
            if not cell and (row == 0 or not any(other[row] for other in others)):
                raise InputError(
                    f"{table.place(row, index)}: has no name. Name the row, or remove it if it is a summary."
                )
            cells[row] = cell or cells[row - 1]
        table.notes.append(f"A blank in '{table.header[index]}' takes the name above it.")
