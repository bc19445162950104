"""C4.5 .data files as multiple-instance tools write them: bag, instance, features, label."""

from pathlib import Path

from ..dataset import Dataset
from ..files import InputError, read_text
from .instances import ReadOptions, group_instances, parse_features, parse_labels


def read_c45(path: Path, options: ReadOptions) -> Dataset:
    path = path.with_suffix(".data") if path.suffix.lower() == ".names" else path
    rows, lines = [], []
    for number, line in enumerate(read_text(path, options.encoding).splitlines(), 1):
        if content := line.split("|")[0].strip().removesuffix("."):
            rows.append([cell.strip() for cell in content.split(",")])
            lines.append(number)
    if not rows or len(rows[0]) < 4:
        raise InputError(f"{path}: expected rows of bag, instance, features, label. Check the file.")

    def place(row: int) -> str:
        return f"{path}, line {lines[row]}"

    names = [str(column) for column in range(3, len(rows[0]))]
    features = parse_features([row[2:-1] for row in rows], names, place)
    labels = parse_labels([row[-1] for row in rows], place)
    notes = ["C4.5: bag, instance, features, label."]
    ids = [row[0] for row in rows]
    return group_instances(path, features, ids, labels, options, notes, place, instance_labels=True)
