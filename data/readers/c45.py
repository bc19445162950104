"""C4.5: rows in a .data file, with attributes in a .names file. In multiple-instance data, bag and instance lead."""

import re
from pathlib import Path

from ..dataset import Dataset
from ..files import InputError, read_text
from .assemble import assemble
from .columns import BAG_NAMES, Columns
from .options import OF_ANY_FILE, OF_NAMED_COLUMNS, ReadOptions
from .roles import holds_ids, is_id_name

_NOT_FEATURES = ("ignore", "label")


def read_c45(path: Path, options: ReadOptions) -> Dataset:
    options.allow_only(path, "C4.5 files", *OF_ANY_FILE, *OF_NAMED_COLUMNS, "bag_column", "tabular", "encoding")
    path = path.with_suffix(".data") if path.suffix.lower() == ".names" else path
    table = _rows(path, options.encoding)
    label = _declare(table, path.with_suffix(".names"), options.encoding)
    if options.label_column:
        table.ignored.add(label)
        label = table.find(options.label_column) or 0
    bag = None if options.tabular else table.find(options.bag_column, BAG_NAMES)
    has_instance_ids = _starts_with_bag_and_instance(table, options)
    if bag is None and not options.tabular and has_instance_ids:
        bag = 0
    if bag is None and not options.tabular and table.names[0].isdecimal():
        raise InputError(
            f"{path}: has no .names file that declares its columns, and does not start with a bag and an instance. "
            "Add one, or give `tabular` (--tabular), or the number of the `bag_column` (--bag-column)."
        )
    if has_instance_ids and bag in (0, None):
        table.ignored |= {0, 1}
    return assemble(table, bag, label, options, instance_labels=True)


def _without_comment(line: str) -> str:
    return re.split(r"(?<!\\)\|", line)[0].strip()


def _values(text: str) -> list[str]:
    if "\\" not in text:
        return [cell.strip() for cell in text.split(",")]
    return [re.sub(r"\\(.)", r"\1", cell.strip()) for cell in re.split(r"(?<!\\),", text)]


def _rows(path: Path, encoding: str | None) -> Columns:
    rows, lines = [], []
    for number, line in enumerate(read_text(path, encoding).splitlines(), 1):
        if content := _without_comment(line).removesuffix("."):
            rows.append(_values(content))
            lines.append(number)
            if len(rows[-1]) != len(rows[0]):
                raise InputError(f"{path}, line {number}: has {len(rows[-1])} values, not {len(rows[0])}. Correct it.")
    if not rows or len(rows[0]) < 2:
        raise InputError(f"{path}: expected rows of values and a label, with commas between. Check the file.")
    names = [str(column + 1) for column in range(len(rows[0]))]
    return Columns(path, names, rows, lambda row: f"{path}, line {lines[row]}", ["C4.5."])


def _declare(table: Columns, names_path: Path, encoding: str | None) -> int:
    """Gives the table its names and types, and returns the label's column. UCI's .names files are often prose."""
    text = read_text(names_path, encoding) if names_path.is_file() else ""
    # An entry ends with a full stop, or where the next line starts with a name and a colon.
    entries = re.split(r"(?<!\\)\.(?=\s|$)|\n(?=[^\n,:]+:)", "\n".join(map(_without_comment, text.splitlines())))
    classes, *declared = [entry.strip() for entry in entries if entry.strip()] or [""]
    attributes = [re.split(r"(?<!\\):", entry, maxsplit=1) for entry in declared]
    if not attributes or any(len(own) != 2 for own in attributes):
        return len(table.names) - 1
    names = [_values(name)[0] for name, _ in attributes]
    if classes not in names:  # C5.0 may name one of the attributes there
        names.append("class")
    if len(names) != len(table.names):
        raise InputError(
            f"{names_path}: declares {len(names)} columns with the class, where {table.path.name} has "
            f"{len(table.names)}. Correct one of them."
        )
    table.names = names
    for column, (_, kind) in enumerate(attributes):
        kind = kind.strip().lower()
        if kind in _NOT_FEATURES:
            table.ignored.add(column)
        elif kind.startswith("continuous") and "," not in kind:  # some tools add a scale
            table.numeric.add(column)
        elif "," in kind or kind.startswith("discrete"):
            table.nominal.add(column)
    return names.index(classes) if classes in names else len(names) - 1


def _starts_with_bag_and_instance(table: Columns, options: ReadOptions) -> bool:
    if len(table.names) < 4 or (table.numeric & {0, 1} and not is_id_name(table.names[0])):
        return False
    if options.like:
        return not options.like.tabular
    bags, instances = table.cells(0), table.cells(1)
    if not (holds_ids(bags) and holds_ids(instances)) or (1 in table.numeric and not is_id_name(table.names[1])):
        return False
    return len(set(zip(bags, instances, strict=True))) == len(bags) or len(set(instances)) == 1
