"""Andrews' sparse text: `instance:bag:label index:value ...` on each line."""

from pathlib import Path

import numpy as np

from ..dataset import Dataset
from ..files import InputError, read_text
from .instances import ReadOptions, check_size, group_instances, parse_labels


def read_sparse_text(path: Path, options: ReadOptions) -> Dataset:
    ids, labels, lines, instances = [], [], [], []
    for number, line in enumerate(read_text(path, options.encoding).splitlines(), 1):
        if not (words := line.split("#")[0].split()):
            continue
        try:
            _, bag, label = words[0].split(":")
            instances.append({int(index): float(value) for index, value in (w.split(":") for w in words[1:])})
        except ValueError:
            raise InputError(
                f"{path}, line {number}: expected 'instance:bag:label index:value ...'. Mend the line."
            ) from None
        ids.append(bag)
        labels.append(label)
        lines.append(number)
    column_of = {index: column for column, index in enumerate(sorted(set().union(*instances)))}
    check_size(path, len(instances) * len(column_of))
    features = np.zeros((len(instances), len(column_of)))
    for row, instance in enumerate(instances):
        features[row, [column_of[index] for index in instance]] = list(instance.values())

    def place(row: int) -> str:
        return f"{path}, line {lines[row]}"

    notes = ["Sparse text: instance:bag:label index:value. Indices that never occur are left out."]
    return group_instances(path, features, ids, parse_labels(labels, place), options, notes, place, True)
