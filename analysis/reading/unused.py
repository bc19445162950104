"""Cautions about what is not used: facts, summaries, and columns that could name methods, datasets or groups."""

import re
import shlex

from ...data.files import listing, name_key
from ..model import Notice
from .guessing import metric_names, names
from .guessing.extras import Extras
from .guessing.file_names import Siblings
from .guessing.profiles import Profile, Sheet
from .rows import Rows
from .spec import Spec, TableSpec

_FEW_VALUES = 20
_MOSTLY_ALONE = 0.9  # with more values than this share of the examples, too few have one in common to matter
_NUMBERED = re.compile(r"(.*[^0-9])([0-9]{1,2})\W?")


def without_extras(spec: Spec, extras: Extras) -> Spec:
    sentences = []
    if extras.set_aside:
        named = listing((f"'{name}' ({why})" for name, why in extras.set_aside.items()), 30)
        sentences.append(
            f"bagbench sets aside what does not look like a result: {named}. "
            "Give --keep NAME to use one, or --exclude NAME to confirm."
        )
        reasons = spec.reasons | {"exclude": "set aside, as the cautions say"}
        spec = spec.changed(exclude=(*spec.exclude, *extras.set_aside), reasons=reasons)
    doubts = [f"'{name}' is taken as a {kind}" for name, kind in extras.doubtful.items() if name not in spec.exclude]
    if doubts:
        sentences.append(f"{listing(doubts, 30)}. Give --exclude NAME if that is wrong, or --keep NAME to confirm.")
    return spec.changed(cautions=(*(Notice("summaries", sentence) for sentence in sentences), *spec.cautions))


def beside_predictions(sheet: Sheet, spec: TableSpec, siblings: Siblings) -> list[Notice]:
    unused = [column for column in sheet.columns if column.name in spec.ignored_columns]
    examples = [*spec.dataset_columns, *spec.id_columns]
    groups = [column.name for column in unused if _groups_examples(sheet, spec, column, examples)]
    if "{method}" in spec.file_names and "{dataset}" not in spec.file_names and not spec.dataset_columns:
        groups = [name for name in groups if not siblings.differs_by_example(sheet, spec.id_columns, name)]
    sentences = []
    if groups and not spec.cluster_column:
        finest = shlex.quote(max(groups, key=sheet.distinct))
        sentences.append(
            f"bagbench does not use {listing(map(repr, groups), 20)}. "
            "Such a column puts the examples into groups, but every example is counted as independent. "
            "If a group's examples are alike, as one patient's scans "
            f"are, the intervals are too narrow: give --cluster-column {finest}. For a score in each group, give "
            "--slice-column. If the column does not matter, --exclude it."
        )
    elif groups:
        sentences.append(
            f"bagbench does not use {listing(map(repr, groups), 20)}. "
            "Each value of such a column covers several examples. If it "
            f"ties together more than '{spec.cluster_column}' does, give it as --cluster-column; if not, --exclude it."
        )
    labels = [c.name for c in unused if c.recurs and c.n_distinct > 1 and not c.has_fractions and c.name not in groups]
    if labels and not sheet.declared.tool and not spec.cluster_column:
        sentences.append(
            f"bagbench does not use {listing(map(repr, labels), 20)}. "
            "Such a column has a few values that each cover many rows. If "
            "it holds a model's output, or names models or datasets, say so with an option; if not, --exclude it."
        )
    if amounts := [repr(name) for name in _like_outputs(sheet, spec, unused) if name not in groups + labels]:
        sentences.append(
            f"bagbench does not use {listing(amounts, 20)}. "
            "If such a column holds a model's output, name each model's column with "
            "--prediction-column. If it holds times, give --time. Otherwise, --exclude it to confirm."
        )
    return [Notice("unused", sentence) for sentence in sentences]


def _like_outputs(sheet: Sheet, spec: TableSpec, unused: list[Profile]) -> list[str]:
    """Fractions beside amounts or two classes, and any numbers beside a truth that is many different numbers."""
    truth = next((column for column in sheet.columns if column.name == spec.truth_column), None)
    if truth and not truth.is_text and not truth.has_fractions and truth.n_distinct > _FEW_VALUES:
        return [column.name for column in unused if not column.is_text and not column.counts_rows]
    takes_fractions = truth and (spec.task == "regression" or spec.positive)
    return [column.name for column in unused if column.has_fractions and takes_fractions]


def _groups_examples(sheet: Sheet, spec: TableSpec, column: Profile, examples: list[str]) -> bool:
    """Whether it says something of the example, whichever model answers, and its values each cover several."""
    if column.has_fractions and not column.is_design and column.n_distinct > _FEW_VALUES:
        return False  # rounded amounts meet by chance
    if spec.id_columns:
        n_examples = sheet.distinct(*examples)
        if sheet.distinct(*examples, column.name) > n_examples:
            return False
    else:
        per_dataset = sheet.distinct(*examples)
        n_examples = sheet.n_rows * per_dataset / sheet.distinct(*examples, *spec.method_columns, *spec.repeat_columns)
    n_values = sheet.distinct(*spec.dataset_columns, column.name)
    if spec.cluster_column and n_values >= sheet.distinct(*spec.dataset_columns, spec.cluster_column):
        return False
    return sheet.distinct(*spec.dataset_columns) < n_values <= _MOSTLY_ALONE * n_examples


def beside_scores(rows: Rows, spec: Spec) -> list[Notice]:
    """Labels that put the datasets into groups. Those that tell a cell's rows apart are the concern of `repeats`."""
    used = {*spec.lower_is_better_where, *(part.metric_label for part in rows.parts)}
    used |= {name for part in rows.parts if not part.table for name in part.labels}
    found = []
    for label in (label for label in rows.label_names if name_key(label) not in map(name_key, used)):
        values = rows.by_dataset(label) or []
        is_about_groups = metric_names.said_lower(label) is None and not names.is_bookkeeping(label, values)
        if 1 < len(set(values)) < len(values) and is_about_groups:
            found.append(repr(label))
    if not found or spec.family_column:
        return []
    sentence = (
        f"Every dataset is counted as independent, although these columns put them into groups: {listing(found, 20)}. "
        "If the datasets of a group share their data, name the column with --family-column; if not, --exclude it."
    )
    return [Notice("unused", sentence)]


def numbers_in_names(rows: Rows, spec: Spec) -> list[Notice]:
    """A seed or a fold may be part of each dataset's name, as in iris_1, iris_2, wine_1 and wine_2."""
    parts = [match.groups() for name in rows.datasets if (match := _NUMBERED.fullmatch(name))]
    stems, numbers = {stem for stem, _ in parts}, sorted({int(number) for _, number in parts})
    is_crossed = len(stems) > 1 and len(numbers) > 1 and 4 * len(parts) >= 3 * len(stems) * len(numbers)
    if not is_crossed or len(parts) < len(rows.datasets) or spec.family_column or not all(p.table for p in rows.parts):
        return []
    sentence = (
        f"Every dataset is counted as independent, although the names are {len(stems):,} names that each recur with "
        f"the numbers {listing(numbers)}. If those are seeds or folds, write them in a column called seed or fold."
    )
    return [Notice("unused", sentence)]
