"""From named columns to a dataset."""

from dataclasses import replace

import numpy as np

from ..dataset import Dataset
from ..files import InputError, listing
from ..matrices import Layout
from .columns import Columns
from .features import read_features
from .instances import labels_of_bags, make_dataset, parse_labels, rows_of_bags
from .options import ReadOptions
from .roles import ColumnRoles, find_roles, groups_and_parts, groups_of_new_bags


def assemble(
    table: Columns, bag: int | None, label: int | None, options: ReadOptions, instance_labels: bool = False
) -> Dataset:
    """Without a `bag` column each row is a case. Only new bags, to be predicted, may lack a `label`."""
    if not table.rows:
        raise InputError(f"{table.path}: has a header and no rows. Add the data.")
    ids = table.cells(bag) if bag is not None else range(1, len(table.rows) + 1)
    rows_of = rows_of_bags(table.path, ids, table.place)
    bags, options = list(rows_of.values()), replace(options, tabular=bag is None)
    if options.like:
        return _new_bags(table, bag, label, rows_of, options)
    assert label is not None
    notes = list(table.notes)
    each_row = parse_labels(table.cells(label), table.place)
    labels = labels_of_bags(table.path, each_row, rows_of, options, notes, table.place, instance_labels)
    roles = find_roles(table, bags, labels, {label} if bag is None else {bag, label}, options)
    if not roles.features:
        raise InputError(f"{table.path}: holds no features. If it lists a file for each bag, give `features`.")
    features = read_features(table, roles.features, table.find_all(options.categorical))
    _refuse_second_label(table, each_row, list(features.categories), options)
    bag_note = (
        f"Bags are in column '{table.names[bag]}'"
        if bag is not None
        else "There is no bag column, so each row is one example"
    )
    notes.append(f"{bag_note}; labels are in column '{table.names[label]}'.")
    notes += role_notes(table, roles)
    if features.categories:
        notes.append(f"Categories, with an indicator for each value: {listing(map(repr, features.categories), 12)}.")
    return make_dataset(
        table.path,
        [features.matrix[rows] for rows in bags],
        labels,
        list(rows_of),
        options,
        notes,
        columns=[table.names[column] for column in roles.features],
        categories=features.categories,
        has_gaps=features.has_gaps,
        cautions=features.cautions,
        **groups_and_parts(table, bags, roles),
    )


def _new_bags(
    table: Columns, bag: int | None, label: int | None, rows_of: dict[str, list[int]], options: ReadOptions
) -> Dataset:
    assert options.like is not None
    bags, labels = list(rows_of.values()), None
    features = read_features(table, _columns_like(table, options.like, {bag, label}), (), options.like.categories)
    if options.is_cohort and label is not None:
        each_row = parse_labels(table.cells(label), table.place)
        labels = labels_of_bags(table.path, each_row, rows_of, options, [], table.place, False)
    fields = {"has_gaps": features.has_gaps, "cautions": features.cautions} | groups_of_new_bags(table, bags, options)
    return make_dataset(
        table.path, [features.matrix[rows] for rows in bags], labels, list(rows_of), options, [], **fields
    )


def role_notes(table: Columns, roles: ColumnRoles) -> list[str]:
    def named(columns: list[int]) -> str:
        return listing((repr(table.names[column] or f"column {column + 1}") for column in columns), 12)

    notes = []
    if roles.group is not None:
        notes.append(f"Splits keep each {named([roles.group])} on one side.")
    if roles.split is not None:
        notes.append(f"The split is given by {named([roles.split])}.")
    if roles.features:
        notes.append(f"Features: {named(roles.features)}.")
    if roles.unused:
        notes.append(f"Not used as features: {named(roles.unused)}.")
    return notes


def _columns_like(table: Columns, training: Layout, taken: set[int | None]) -> list[int]:
    """By name; by position where the training data had no names."""
    if not all(map(str.isdecimal, training.columns)):
        return [table.find(name) or 0 for name in training.columns]
    if training.columns and set(training.columns) <= set(table.names):
        return [table.names.index(name) for name in training.columns]
    return [column for column in range(len(table.names)) if column not in taken | table.ignored | table.beside]


def _refuse_second_label(table: Columns, labels: np.ndarray, names: list[str], options: ReadOptions) -> None:
    """A column of text that holds the same information as the label."""
    n_labels = len(np.unique(labels))
    for column in table.find_all(names) - table.find_all([*options.keep, *options.categorical]):
        cells = table.cells(column)
        is_one_to_one = len(set(cells)) == n_labels == len(set(zip(cells, labels.tolist(), strict=True)))
        if is_one_to_one and n_labels > 1 and len(cells) >= 10:
            raise InputError(
                f"{table.heading(column)}: holds the same information as the label. "
                "Leave it out with `ignore`, or if it really is "
                "a feature, name it in `keep`."
            )
