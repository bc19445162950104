"""CSV, TSV, Excel and Parquet files with one row for each instance."""

from dataclasses import replace
from pathlib import Path

from ..dataset import Dataset
from ..files import Grid, InputError, did_you_mean, listing, looks_numeric, name_key, read_grid
from .instances import ReadOptions, group_instances, parse_features, parse_labels

_BAG_NAMES = ("bag", "bag_id", "bagid", "bag_name", "bag_ids", "bags", "bag_no", "bag_index", "molecule_name")
_LABEL_NAMES = ("bag_label", "label", "labels", "class", "target", "y", "outcome", "class_label")
_NOT_FEATURES = {"", "unnamed_0", "index", "id", "instance", "instance_id", "inst_id", "instance_label"}
_NOT_FEATURES |= {"conformation_name", "row", "row_id"}


def read_table(path: Path, options: ReadOptions) -> Dataset:
    grid = read_grid(path, options.sheet, options.encoding)
    if len(grid.rows[0]) < 2:
        raise InputError(f"{path}: has one column. Give a label, a bag and features on each row.")
    if _has_header(grid, options):
        names, first = grid.rows[0], 1
        bag = None if options.tabular else _find(grid, options.bag_column, _BAG_NAMES)
        label = _find(grid, options.label_column, _LABEL_NAMES)
        if label is None:
            raise InputError(
                f"{grid.place(0)}: no column is called label, class, target or y. "
                f"Name one of these with `label_column` (--label-column): {listing(names)}."
            )
        unused = {i for i, name in enumerate(names) if name_key(name) in _NOT_FEATURES} - {bag, label}
        unused |= {_find(grid, name, ()) for name in options.ignore}
        if bag is None and not options.tabular:
            _refuse_unnamed_bags(grid)
    else:
        names, first = [str(i + 1) for i in range(len(grid.rows[0]))], 0
        label, bag, unused = 0, None if options.tabular else 1, set()
        grid.notes.append("There is no header, so columns are taken by position.")
    rows = grid.rows[first:]
    if not rows:
        raise InputError(f"{path}: has a header and no rows. Add the data.")
    columns = [i for i in range(len(names)) if i not in {bag, label} | unused]
    bag_note = f"Bags are in column '{names[bag]}'" if bag is not None else "No bag column: each row is a case"
    notes = [*grid.notes, f"{bag_note}; labels are in column '{names[label]}'."]
    if unused:
        notes.append(f"Not used as features: {listing(repr(n) for i, n in enumerate(names) if i in unused)}.")

    def place(row: int) -> str:
        return grid.place(row + first)

    features = parse_features([[row[i] for i in columns] for row in rows], [names[i] for i in columns], place)
    labels = parse_labels([row[label] for row in rows], place)
    ids = [row[bag] for row in rows] if bag is not None else range(1, len(rows) + 1)
    return group_instances(path, features, ids, labels, replace(options, tabular=bag is None), notes, place)


def _has_header(grid: Grid, options: ReadOptions) -> bool:
    first = grid.rows[0]
    named = any(name_key(cell) in _BAG_NAMES + _LABEL_NAMES for cell in first[1:]) or options.label_column
    return bool(named) or not any(map(looks_numeric, first[2:] or first[1:])) or first[0].lower() == "label"


def _find(grid: Grid, wanted: str | None, usual: tuple[str, ...]) -> int | None:
    header = grid.rows[0]
    keys = [name_key(name) for name in header]
    for key in usual if wanted is None else [name_key(wanted)]:
        if keys.count(key) > 1:
            raise InputError(f"{grid.place(0)}: two columns are called '{key}'. Rename one.")
        if key in keys:
            return keys.index(key)
    if wanted is not None:
        raise InputError(
            f"{grid.place(0)}: there is no column '{wanted}'.{did_you_mean(wanted, header)} "
            f"The columns are: {listing(header)}."
        )
    return None


def _refuse_unnamed_bags(grid: Grid) -> None:
    """A repeating id read as a feature would put one bag on both sides of a split."""
    for column, name in enumerate(grid.rows[0]):
        words = set(name_key(name).split("_"))
        repeats = len({row[column] for row in grid.rows}) < len(grid.rows)
        if repeats and (words & {"id", "bag"} or words in ({"group"}, {"patient"}, {"molecule"}, {"slide"})):
            raise InputError(
                f"{grid.place(0, name)}: its values repeat, so it may name bags. If so, give it as "
                "`bag_column` (--bag-column); if each row stands alone, set `tabular` (--tabular)."
            )
