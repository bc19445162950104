"""CSV, TSV, Excel and Parquet files with one row for each instance."""

from pathlib import Path

from ..dataset import Dataset
from ..files import Grid, InputError, listing, looks_numeric, read_grid, word_key
from .assemble import assemble
from .columns import BAG_NAMES, LABEL_NAMES, Columns
from .options import ReadOptions
from .roles import holds_ids, is_id_name


def read_table(path: Path, options: ReadOptions, grid: Grid | None = None) -> Dataset:
    grid = grid or table_grid(path, options)
    if len(grid.rows[0]) < 2 and not options.like:
        raise InputError(f"{path}: has one column. Give a label, a bag and features on each row.")
    if options.tabular and options.bag_column:
        raise InputError(f"{path}: `tabular` makes each row one example, so leave out `bag_column`.")
    if not _has_header(grid, options):
        return _read_by_position(path, grid, options)
    table = under_header(path, grid)
    bag = None if options.tabular else table.find(options.bag_column, BAG_NAMES)
    if options.like and bag is None and not options.like.tabular:
        raise InputError(f"{table.heading()}: no column names the bags. Name one with --bag-column.")
    label = find_label(table, options)
    if bag is None and not options.tabular and not options.like:
        _refuse_unnamed_bags(table, label, options)
    return assemble(table, bag, label, options)


def table_grid(path: Path, options: ReadOptions) -> Grid:
    grid = read_grid(path, options.sheet, options.encoding)
    is_workbook = path.suffix.lower().startswith(".xls")
    if options.sheet and not (is_workbook or grid.sheet):
        raise InputError(f"{path}: has no sheets. Leave out `sheet`.")
    return grid


def under_header(path: Path, grid: Grid) -> Columns:
    return Columns(path, grid.rows[0], grid.rows[1:], lambda row: grid.place(row + 1), grid.notes, grid.place(0))


def find_label(table: Columns, options: ReadOptions) -> int | None:
    if options.like and not options.is_cohort:
        keys = [word_key(name) for name in table.names]
        usual = [word_key(options.label_column)] if options.label_column else LABEL_NAMES
        return next((keys.index(key) for key in usual if key in keys), None)
    label = table.find(options.label_column, LABEL_NAMES)
    if label is None:
        raise InputError(
            f"{table.heading()}: no column is called label, class, target or y. "
            f"Name one of these with `label_column` (--label-column): {listing(table.names)}."
        )
    if not options.label_column and word_key(table.names[label]) == "y" and "x" in map(str.lower, table.names):
        raise InputError(
            f"{table.heading(label)}: beside 'x', it may be a coordinate. "
            f"Name the labels with `label_column` (--label-column), from: {listing(table.names)}."
        )
    return label


def _read_by_position(path: Path, grid: Grid, options: ReadOptions) -> Dataset:
    """As label, bag, features. Options name columns by their numbers."""
    names = [str(column + 1) for column in range(len(grid.rows[0]))]
    notes = [*grid.notes, "There is no header, so columns are taken by position."]
    table = Columns(path, names, grid.rows, grid.place, notes)
    is_tabular = options.like.tabular if options.like else options.tabular
    if options.like and len(names) == (len(options.like.columns) or options.like.n_features) + (not is_tabular):
        features = options.like.columns or names
        table.names = features if is_tabular else ["bag", *features]  # there is no label
        return assemble(table, None if is_tabular else 0, None, options)
    bag = None if is_tabular else table.find(options.bag_column or "2")
    return assemble(table, bag, table.find(options.label_column or "1"), options)


def _has_header(grid: Grid, options: ReadOptions) -> bool:
    first = grid.rows[0]
    is_label_named = bool(options.label_column) and (
        options.label_column in first or not options.label_column.isdigit()
    )
    if is_label_named or any(word_key(cell) in BAG_NAMES + LABEL_NAMES for cell in first[1:]):
        return True
    return not any(map(looks_numeric, first[2:] or first[1:])) or word_key(first[0]) in ("label", "bag")


def _refuse_unnamed_bags(table: Columns, label: int | None, options: ReadOptions) -> None:
    """A repeating id read as a feature would put one bag on both sides of a split."""
    named = [*options.ignore, *options.keep, *options.categorical, options.group_column, options.split_column]
    settled = table.find_all([name for name in named if name]) | {label}
    for column, name in enumerate(table.names):
        if column in settled or not is_id_name(name):
            continue
        cells = table.cells(column)
        if holds_ids(cells) and len(set(cells)) < len(cells):
            raise InputError(
                f"{table.heading(column)}: its values repeat, so it may name bags. If so, give it as `bag_column` "
                "(--bag-column). If each row stands alone, set `tabular` (--tabular), or give it as `group_column`. "
                "If it lists a file for each bag, give their folder as `features` (--features)."
            )
