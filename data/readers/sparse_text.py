"""Andrews' sparse text: `instance:bag:label index:value ...` on each line."""

from pathlib import Path

import numpy as np

from ..dataset import Dataset
from ..files import InputError, read_text
from .instances import check_size, group_instances, used_columns
from .options import OF_ANY_FILE, ReadOptions


def read_sparse_text(path: Path, options: ReadOptions) -> Dataset:
    options.allow_only(path, "sparse text", *OF_ANY_FILE, "encoding")
    ids, labels, lines, instances = [], [], [], []
    for number, line in enumerate(read_text(path, options.encoding).splitlines(), 1):
        if not (words := line.split("#")[0].split()):
            continue
        try:
            _, bag, label = words[0].split(":")
            instances.append({int(index): float(value) for index, value in (w.split(":") for w in words[1:])})
        except ValueError:
            raise InputError(
                f"{path}, line {number}: expected 'instance:bag:label index:value ...'. Correct the line."
            ) from None
        ids.append(bag)
        labels.append(label)
        lines.append(number)
    column_of = {index: column for column, index in enumerate(used_columns(set().union(*instances), options))}
    check_size(path, len(instances) * len(column_of))
    features = np.zeros((len(instances), len(column_of)))
    for row, instance in enumerate(instances):
        known = [index for index in instance if index in column_of]
        features[row, [column_of[index] for index in known]] = [instance[index] for index in known]

    def place(row: int) -> str:
        return f"{path}, line {lines[row]}"

    notes = ["Sparse text: instance:bag:label index:value. Indices that never occur are left out."]
    return group_instances(path, features, ids, labels, options, notes, place, columns=list(map(str, column_of)))
