"""Which columns are features, and which say what belongs together. One that may give a label away is no feature."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from ..dataset import part_of
from ..files import InputError, listing, word_key
from .columns import Columns
from .instances import id_text
from .options import ReadOptions

_ID_WORDS = {"id", "ids", "uid", "idx", "index", "no", "nr", "num", "number", "name", "barcode"}
_ROW_NAMES = {"", "unnamed_0", "index", "id", "instance", "conformation_name", "row"}
_ROW_WORDS = {"instance", "inst", "patch", "tile", "row", "sample", "segment"}
# Bags of one of these are never independent, so such a column groups the folds unasked.
_SUBJECTS = {"patient", "subject", "participant", "person", "individual", "donor", "animal", "speaker", "scaffold"}
_HOLDERS = {"group", "molecule", "slide", "image", "document", "video", "wsi", "scan", "recording", "session"}
_HOLDERS |= {"site", "hospital", "institution", "centre", "center", "cohort", "batch", "study", "cluster", "case"}
_SPLIT_WORDS = {"split", "fold", "kfold", "partition"}
_WHOLE_OR_TEXT = re.compile(r"[+-]?\d+(\.0*)?|.*[^\d\s.,eE+-].*|")
_FEWEST_TELLING_VALUES = 8


@dataclass
class ColumnRoles:
    group: int | None = None
    split: int | None = None
    features: list[int] = field(default_factory=list)
    unused: list[int] = field(default_factory=list)


def _stem(name: str) -> tuple[list[str], bool]:
    """A name's words without those such as 'id', and whether it had one."""
    words = word_key(name).split("_")
    if len(words) == 1 and words[0].removesuffix("id") in _SUBJECTS | _HOLDERS:
        return [words[0].removesuffix("id")], words[0].endswith("id")
    rest = [word for word in words if word not in _ID_WORDS]
    has_id = words[-1] in _ID_WORDS - {"index", "num", "number", "no"} or words[0] == "id"
    return rest, has_id


def _names_one_of(name: str, kinds: set[str]) -> bool:
    """'patient' and 'Patient ID' name a patient; 'patient_age' and 'age_group' name no patient or group."""
    words, has_id = _stem(name)
    last = words[-1].removesuffix("s") if words else ""
    return last in kinds and (len(words) == 1 or has_id or last == "scaffold")


def names_a_subject(name: str) -> bool:
    """Not 'patients', which may be a count, nor a bare 'case', which may be the opposite of a control."""
    words, has_id = _stem(name)
    return _names_one_of(name, _SUBJECTS | {"case"}) and (has_id or words[-1] in _SUBJECTS)


def is_id_name(name: str) -> bool:
    return _stem(name)[1] or _names_one_of(name, _SUBJECTS | _HOLDERS) or "bag" in _stem(name)[0]


def is_row_number_or_label(name: str) -> bool:
    """As a feature, a second label would give the answer away, and so may a row's number in a sorted file."""
    key = word_key(name)
    first, _, last = key.rpartition("_")
    is_label = last in ("label", "labels") or (first in _ROW_WORDS | {"bag", ""} and last in ("class", "target"))
    return is_label or key in _ROW_NAMES or (first in _ROW_WORDS | {"bag"} and last in _ID_WORDS)


def holds_ids(cells: list[str]) -> bool:
    return all(map(_WHOLE_OR_TEXT.fullmatch, set(cells)))


def find_roles(
    table: Columns, bags: list[list[int]], labels: np.ndarray, taken: set[int], options: ReadOptions
) -> ColumnRoles:
    """`bags` are the rows of each, `labels` one for each bag, and `taken` the columns of bags and labels."""
    roles = ColumnRoles(table.find(options.group_column), table.find(options.split_column))
    kept, ignored = table.find_all([*options.keep, *options.categorical]), table.find_all(options.ignore)
    for column in (kept & (ignored | taken | table.beside | {roles.group, roles.split})) | (ignored & taken):
        raise InputError(
            f"{table.heading(column)}: is named for two different purposes. Leave out one of the options that name it."
        )
    subjects = []
    for column in range(len(table.names)):
        if column in taken or column in (roles.group, roles.split):
            continue
        if column in kept:
            role = "feature"
        elif column in ignored | table.ignored or is_row_number_or_label(table.names[column]):
            role = "unused"
        else:
            role = _guess(table, column, bags, labels, roles)
        if role == "subject":
            subjects.append(column)
        is_feature = role == "feature" and column not in table.beside
        (roles.features if is_feature else roles.unused).append(column)
    if len(subjects) > 1:
        raise InputError(
            f"{table.heading()}: each of {listing(repr(table.names[c]) for c in subjects)} may tie bags together. "
            "Give the widest as `group_column` (--group-column), so that no group is on both sides of a split."
        )
    if subjects:
        roles.group = subjects[0]
        roles.unused.remove(subjects[0])
    return roles


def _guess(table: Columns, column: int, bags: list[list[int]], labels: np.ndarray, given: ColumnRoles) -> str:
    """'feature', 'unused' or 'subject'. A column in doubt stops the reading."""
    name, where = table.names[column], table.heading(column)
    if not holds_ids([row[column] for row in table.rows[:50]]):
        return "feature"  # measurements
    of_bags = _value_of_each_bag(table, column, bags)
    is_named_id = is_id_name(name) and holds_ids(table.cells(column))
    if of_bags is None:
        if is_named_id and names_a_subject(name) and given.group is None:
            raise InputError(f"{where}: changes within a bag. Check `bag_column`, or leave it out with `ignore`.")
        return "unused" if is_named_id and _stem(name)[1] else "feature"
    values = set(of_bags)
    is_split = bool(_SPLIT_WORDS & {*_stem(name)[0][-1:]}) and holds_ids(of_bags)
    if len(values) > 1 and (is_split or all(map(part_of, values))):
        if given.split is not None:
            return "unused"
        raise InputError(
            f"{where}: seems to give a split. To use it, give it as `split_column` (--split-column); to draw folds "
            "instead, leave it out with `ignore`."
        )
    is_shared = 1 < len(values) < len(of_bags)
    if is_named_id and (not is_shared or given.group is not None):
        return "unused"
    if is_named_id and names_a_subject(name):
        return "subject"
    is_feature = column not in table.beside
    has_groups = given.group is not None or any(map(names_a_subject, table.names))
    if is_named_id or (not has_groups and _tells_the_label(of_bags, labels, len(table.rows) > len(bags))):
        why = "" if is_named_id else ", which always have one label"
        as_feature = " If it is a feature, name it in `keep` or `categorical`." if is_feature else ""
        raise InputError(
            f"{where}: its values are shared by several bags{why}, so it may name a patient or another group. If so, "
            f"give it as `group_column` (--group-column); if not, leave it out with `ignore`.{as_feature}"
        )
    return "feature"


def _value_of_each_bag(table: Columns, column: int, bags: list[list[int]]) -> list[str] | None:
    """None if it changes within a bag."""
    rows = table.rows
    if any(rows[row][column] != rows[bag[0]][column] for bag in bags for row in bag):
        return None
    return [id_text(rows[bag[0]][column]) for bag in bags]


def _tells_the_label(values: list[str], labels: np.ndarray, has_bags: bool) -> bool:
    """The mark of a patient's id under any name: many values, each shared by a few bags of one label."""
    label_of = dict(zip(values, labels.tolist(), strict=True))
    if not _FEWEST_TELLING_VALUES <= len(label_of) <= len(values) * 2 / 3 or not holds_ids(values):
        return False
    if len(set(label_of.values())) < 2 or [label_of[value] for value in values] != labels.tolist():
        return False
    # In an ordinary table, a count whose label changes at one threshold or two is simply a good feature.
    in_order = [label_of[value] for value in sorted(label_of, key=lambda value: (len(value), value))]
    changes = sum(before != after for before, after in pairwise(in_order))
    return has_bags or not all(value.lstrip("-").isdecimal() for value in label_of) or changes > len(set(in_order)) + 1


def groups_and_parts(table: Columns, bags: list[list[int]], roles: ColumnRoles) -> dict[str, Any]:
    """As a dataset's fields."""
    found: dict[str, Any] = {}
    for key, column in {"groups": roles.group, "parts": roles.split}.items():
        if column is None:
            continue
        for bag in bags:
            for row in bag:
                value, where = id_text(table.rows[row][column]), f"{table.place(row)}, column '{table.names[column]}'"
                if value.lower() in ("", "?", "nan", "n/a", "null"):
                    raise InputError(f"{where}: is missing. Give every bag a value there.")
                if value != id_text(table.rows[bag[0]][column]):
                    raise InputError(f"{where}: changes within a bag. Give all of a bag's rows one value.")
        found[key] = np.array([id_text(table.rows[bag[0]][column]) for bag in bags])
    if roles.group is not None:
        found["group_name"] = table.names[roles.group]
    if roles.split is not None:
        found["part_name"] = table.names[roles.split]
    return found


def groups_of_new_bags(table: Columns, bags: list[list[int]], options: ReadOptions) -> dict[str, Any]:
    """From the column that grouped the training data, if the table has it. Only a cohort must have it whole."""
    name = options.group_column or (options.like.group_name if options.like else "")
    if not name or word_key(name) not in map(word_key, table.names):
        return {}
    with suppress(*[] if options.is_cohort else [InputError]):
        return groups_and_parts(table, bags, ColumnRoles(group=table.find(name)))
    return {}
