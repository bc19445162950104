"""Weka's ARFF, relational or flat, and KEEL's .dat dialect of it."""

import csv
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..dataset import Dataset
from ..files import InputError, listing, read_text
from .instances import ReadOptions, group_instances, parse_features, parse_labels

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_RELATIONAL_ROW = re.compile(r"""(.*?),\s*(["'])(.*)\2\s*,(.*)""")


@dataclass
class _Arff:
    names: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    inner_names: list[str] = field(default_factory=list)
    lines: list[tuple[int, str]] = field(default_factory=list)


def _parse(path: Path, text: str) -> _Arff:
    arff, section = _Arff(), "outer"
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith("%"):
            continue
        if section == "data":
            arff.lines.append((number, line))
        elif attribute := _ATTRIBUTE.match(line):
            name, kind = attribute[1].strip("'\""), attribute[2].lower()
            if section == "inner":
                arff.inner_names.append(name)
            else:
                arff.names.append(name)
                arff.kinds.append(kind)
                section = "inner" if kind.startswith("relational") else "outer"
        elif line.lower().startswith(("@end", "@data")):
            section = "data" if line.lower().startswith("@data") else "outer"
    if not arff.lines or len(arff.names) < 2:
        raise InputError(f"{path}: has no @attribute lines or no rows after @data. Check that it is whole.")
    return arff


def _cells(line: str) -> list[str]:
    return [cell.strip().strip("'") for cell in next(csv.reader([line], skipinitialspace=True))]


def read_arff(path: Path, options: ReadOptions) -> Dataset:
    arff = _parse(path, read_text(path, options.encoding))
    ids, instances, label_cells, lines = [], [], [], []
    if arff.inner_names:
        feature_names, label_names = arff.inner_names, arff.names[2:]
        label = _label_position(path, label_names, options.label_column, several=len(label_names) > 1)
        for number, line in arff.lines:
            match = _RELATIONAL_ROW.fullmatch(line)
            if match is None or len(_cells(match[4])) != len(label_names):
                raise InputError(f'{path}, line {number}: expected: bag id, "instances", label. Mend the row.')
            bag = [row.split(",") for row in match[3].split("\\n") if row.strip()]
            if not bag:
                raise InputError(f"{path}, line {number}: bag {match[1]} is empty. Remove it.")
            instances += bag
            ids += [match[1].strip("'\" ")] * len(bag)
            label_cells += [_cells(match[4])[label]] * len(bag)
            lines += [number] * len(bag)
        note = f"Weka relational ARFF; labels are attribute '{label_names[label]}'."
    else:
        label = _label_position(path, arff.names, options.label_column, several=False)
        has_bags = not options.tabular and label != 0 and arff.kinds[0].startswith(("{", "string"))
        columns = [i for i in range(has_bags, len(arff.names)) if i != label]
        feature_names = [arff.names[i] for i in columns]
        for number, line in arff.lines:
            cells = _cells(line)
            if len(cells) != len(arff.names):
                raise InputError(f"{path}, line {number}: has {len(cells)} of {len(arff.names)} values. Mend it.")
            instances.append([cells[i] for i in columns])
            ids.append(cells[0] if has_bags else len(ids) + 1)
            label_cells.append(cells[label])
            lines.append(number)
        options = replace(options, tabular=not has_bags)
        bags = f"bags are attribute '{arff.names[0]}'" if has_bags else "each row is a case"
        note = f"KEEL or flat ARFF; {bags}; labels are attribute '{arff.names[label]}'."

    def place(row: int) -> str:
        return f"{path}, line {lines[row]}"

    features: np.ndarray = parse_features(instances, feature_names, place)
    return group_instances(path, features, ids, parse_labels(label_cells, place), options, [note], place)


def _label_position(path: Path, names: list[str], wanted: str | None, several: bool) -> int:
    if wanted is None and names and not several:
        return len(names) - 1
    lowered = [name.lower() for name in names]
    if wanted is None or wanted.lower() not in lowered:
        raise InputError(f"{path}: name the label with `label_column` (--label-column): {listing(names)}.")
    return lowered.index(wanted.lower())
