"""CSV, TSV, Excel and Parquet files with one row for each instance."""

from dataclasses import replace
from pathlib import Path

from ..dataset import Dataset
from ..files import Grid, InputError, did_you_mean, listing, looks_numeric, read_grid, word_key
from .instances import ReadOptions, group_instances, parse_features, parse_labels

_BAG_NAMES = ("bag", "bag_id", "bagid", "bag_name", "bag_ids", "bags", "bag_no", "bag_num", "bag_number", "bag_idx")
_BAG_NAMES += ("bag_index", "molecule_name")
_LABEL_NAMES = ("bag_label", "label", "labels", "class", "target", "y", "outcome", "class_label")
_ROW_NAMES = {"", "unnamed_0", "index", "id", "instance", "conformation_name", "row"}
_ROW_WORDS = {"instance", "inst", "patch", "tile", "row", "sample", "segment"}
_ID_WORDS = {"id", "idx", "index", "no", "num", "number", "name"}
_GROUP_WORDS = {"group", "patient", "molecule", "slide", "subject", "image", "case", "document", "video", "wsi", "scan"}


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
        if (
            not options.label_column
            and word_key(names[label]) == "y"
            and {"x", "y"} <= {name.lower() for name in names}
        ):
            raise InputError(
                f"{grid.place(0, names[label])}: beside 'x', it may be a coordinate. "
                f"Name the labels with `label_column` (--label-column), from: {listing(names)}."
            )
        unused = {i for i, name in enumerate(names) if _is_id_or_label(name)} - {bag, label}
        unused |= {_find(grid, name, ()) for name in options.ignore}
        if bag is None and not options.tabular:
            _refuse_unnamed_bags(grid, label)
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
    if first:
        notes.append(f"Features: {listing((repr(names[i]) for i in columns), 12)}.")
    if unused:
        notes.append(f"Not used as features: {listing(repr(n) for i, n in enumerate(names) if i in unused)}.")

    def place(row: int) -> str:
        return grid.place(row + first)

    features = parse_features([[row[i] for i in columns] for row in rows], [names[i] for i in columns], place)
    labels = parse_labels([row[label] for row in rows], place)
    ids = [row[bag] for row in rows] if bag is not None else range(1, len(rows) + 1)
    return group_instances(path, features, ids, labels, replace(options, tabular=bag is None), notes, place)


def _is_id_or_label(name: str) -> bool:
    """As a feature, a second label would give the answer away, and so may a row's number in a sorted file."""
    key = word_key(name)
    first, _, last = key.rpartition("_")
    is_label = last in ("label", "labels") or (first in _ROW_WORDS | {"bag", ""} and last in ("class", "target"))
    return is_label or key in _ROW_NAMES or (first in _ROW_WORDS | {"bag"} and last in _ID_WORDS)


def _has_header(grid: Grid, options: ReadOptions) -> bool:
    first = grid.rows[0]
    named = any(word_key(cell) in _BAG_NAMES + _LABEL_NAMES for cell in first[1:]) or options.label_column
    return bool(named) or not any(map(looks_numeric, first[2:] or first[1:])) or first[0].lower() == "label"


def _find(grid: Grid, wanted: str | None, usual: tuple[str, ...]) -> int | None:
    header = grid.rows[0]
    keys = [word_key(name) for name in header]
    for key in usual if wanted is None else [word_key(wanted)]:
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


def _refuse_unnamed_bags(grid: Grid, label: int) -> None:
    """A repeating id read as a feature would put one bag on both sides of a split."""
    for column, name in enumerate(grid.rows[0]):
        words = set(word_key(name).split("_"))
        words = {"id"} if word_key(name).removesuffix("id") in _GROUP_WORDS else words
        is_id = words & {"id", "bag"} or (words & _GROUP_WORDS and words <= _GROUP_WORDS | _ID_WORDS)
        if is_id and column != label and len({row[column] for row in grid.rows}) < len(grid.rows):
            raise InputError(
                f"{grid.place(0, name)}: its values repeat, so it may name bags. If so, give it as "
                "`bag_column` (--bag-column); if each row stands alone, set `tabular` (--tabular)."
            )
