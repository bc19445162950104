"""A table's spec: its layout, and a role for every column."""

import re

import numpy as np

from ....data.files import NoTableError, listing, name_key
from ...model import Cure, Notice
from ..advice import Doubt
from ..cells import SECONDS_IN, bare_numbers_are_percent, is_missing, is_number, proven_decimal
from ..labels import RIGHT
from ..parse import is_failure
from ..spec import UNNAMED, Heading, TableSpec
from . import metric_names, names, words
from .example_doubts import may_be_examples
from .file_names import Siblings
from .headings import crossed_headings, long_headings, wide_headings
from .keys import named_keys, names_metrics, usual
from .layouts import Fit, choose_layout, counts_resamples
from .predictions import predictions_spec
from .profiles import Profile, Sheet

_LIKE_A_SCORE = re.compile(r"\d[.,]\d|^\d+[^\w\s/-]*[¹²³⁴]|^\\\w+\W*\d")
_SIZE_OR_VERSION = re.compile(r"[\d.,x×~]+ ?[kmbgt]b?|v?\d+(\.\w+){2,}", re.IGNORECASE)


def guess_table(sheet: Sheet, siblings: Siblings) -> TableSpec:
    if spec := predictions_spec(sheet, siblings):
        return spec
    keys = named_keys(sheet)
    if not sheet.numbers(*keys.taken):
        has_marks = sheet.n_rows >= 20 and any(c.n_distinct in (2, 3) for c in sheet.texts(*keys.taken))
        raise NoTableError(
            f"{sheet.source}: no column holds scores, which are numbers with no unit but % or one of time. "
            f"Check the cells, the separator and the header ({listing(sheet.table.columns)})."
            + (" If a column marks right and wrong answers, give it as --correct-column." if has_marks else "")
        )
    if holds_settings(sheet):
        shown = listing((f"{column.name} = {column.cells[0]}" for column in sheet.numbers()), 3)
        fault = f"{sheet.source}: seems to hold settings and no results: it names no metric, and has {shown}."
        cure = Cure.of("they are scores", higher_is_better=True)
        raise Doubt(fault, cure, by_hand="Otherwise give the files that hold the scores.")
    spec = _scores_spec(sheet, choose_layout(sheet, keys, siblings), siblings)
    return spec.changed(cautions=(*spec.cautions, *may_be_examples(sheet, spec)))


def holds_settings(sheet: Sheet) -> bool:
    """Numbers that were chosen and not measured, of unlike sizes, and with no metric and no datasets named."""
    options, numbers = sheet.options, [column for column in sheet.numbers() if len(column.known)]
    is_vouched_for = options.metric or options.structure_given or options.lower_is_better is not None
    names_results = any(metric_names.is_telling(c.name) or metric_names.is_measure(c.name) for c in numbers)
    if is_vouched_for or names_results or not numbers or (sheet.n_rows > 1 and usual(sheet, words.DATASET)):
        return False
    if sheet.n_rows > 1 and sum(column.recurs and column.n_distinct > 1 for column in numbers) > 1:
        return False  # such as true and predicted classes
    are_counts = [sheet.n_rows == 1 and not column.has_fractions for column in numbers]
    sizes = [size for size in (numbers[0].known if len(numbers) == 1 else [c.size for c in numbers]) if size > 0]
    are_unlike = max(sizes, default=0) >= 30 * min(sizes, default=1) or all(are_counts)
    return bool(are_unlike and np.logical_or(are_counts, [column.is_round for column in numbers]).mean() >= 0.75)


def _scores_spec(sheet: Sheet, fit: Fit, siblings: Siblings) -> TableSpec:
    table, options, keys = sheet.table, sheet.options, fit.keys
    asked = {table.find(name) for name in (options.metric, options.time) if name}
    free = [column for column in sheet.columns if column.name not in keys.taken]
    scores = [column for column in free if column.name in asked or _holds_scores(sheet, column, fit.layout)]
    if not scores:
        raise Doubt(f"{sheet.source}: no column holds scores.", *(Cure.of("one does", metric=c.name) for c in free))
    if fit.layout == "long" and counts_resamples(sheet, keys, siblings):
        headings: dict[str, Heading | None] = {column.name: Heading(repeat=column.name) for column in scores}
    elif fit.layout == "long":
        headings = long_headings(scores, asked)
    else:
        headings = wide_headings(scores, table.levels, options.metric)
    unfit, cautions = [name for name, heading in headings.items() if heading is None], fit.cautions
    if unfit and fit.layout != "long":
        sentence = (
            "These columns are left out, because they lack the metrics that the other headings have: "
            f"{listing(map(repr, unfit), 20)}."
        )
        cautions += (Notice("layout", sentence),)
    are_only_names = all(heading == Heading(name=heading.name) for heading in headings.values() if heading)
    if fit.layout != "long" and are_only_names and (crossed := crossed_headings(scores, table.levels)):
        cures = tuple(Cure.of(f"'{name}' is the metric", metric=name) for name in crossed[:3])
        cautions += (Notice("layout", f"{listing(map(repr, crossed))} are taken as parts of names.", cures),)
    used = [column for column in scores if column.name not in unfit]
    cells = [cell for column in used for cell in column.cells[:2000]]
    labels = [column for column in free if column not in scores]
    labels += [c for c in sheet.numbers(*keys.dataset) if c.name in keys.ids and c.recurs]  # may tell rows apart
    known = {*keys.dataset, *keys.method, *keys.repeat, *(column.name for column in used + labels)}
    spec = TableSpec(
        layout=fit.layout,  # type: ignore[arg-type]
        header_rows=sheet.header_rows,
        dataset_columns=keys.dataset,
        method_columns=keys.method,
        repeat_columns=keys.repeat,
        score_columns=tuple(column.name for column in used),
        ignored_columns=tuple(name for name in table.columns if name not in known),
        headings={name: heading for name, heading in headings.items() if heading},
        where=options.where,
        decimal=options.decimal or proven_decimal(sheet.grid, cells),  # type: ignore[arg-type]
        all_are_percent=bare_numbers_are_percent(cells),
    ).changed(reasons=keys.reasons | {"layout": fit.reason}, cautions=cautions)
    return _with_labels(_with_metrics_in_rows(spec, sheet, siblings), labels)


def _holds_scores(sheet: Sheet, column: Profile, layout: str) -> bool:
    """Scores that cannot be read still count, so that they are an error and not a column dropped."""
    options, name = sheet.options, column.name
    if name in options.keep and not column.is_text:
        return True
    labels = [*filter(None, [options.family_column]), *options.where, *options.lower_is_better_where]
    if name in map(sheet.table.find, labels):
        return False
    if column.is_text:
        return _is_garbled(column) and (layout != "long" or bool(metric_names.preference(name)))
    if metric_names.said_lower(name) is not None and set(column.cells) <= RIGHT.keys():  # a column higher_is_better
        return False
    is_label = names.is_setting(name) or name_key(name) in ("family", "failure")
    if layout == "long":
        return not (is_label or names.is_count(name) or (not any(column.cells) and not metric_names.is_telling(name)))
    return not ((is_label or name.startswith("#")) and (not any(column.cells) or sheet.can_name(column)))


def _is_garbled(column: Profile) -> bool:
    filled = [cell for cell in column.cells[:200] if not is_missing(cell)]
    if 2 * sum(bool(_SIZE_OR_VERSION.fullmatch(cell)) for cell in filled) > len(filled):
        return False
    scores = [cell for cell in filled if _LIKE_A_SCORE.search(cell) and sum(map(str.isalpha, cell)) < 7]
    return any(map(is_number, scores)) or 2 * len(scores) > len(filled)


def _with_metrics_in_rows(spec: TableSpec, sheet: Sheet, siblings: Siblings) -> TableSpec:
    """Each file may be one method's {task: {metric: value}}."""
    if spec.layout != "wide" or len(spec.dataset_columns) != 1 or not siblings.would_conflict(sheet.grid):
        return spec
    if not all(map(metric_names.is_measure, set(sheet.table.columns[spec.dataset_columns[0]]))):
        return spec
    reasons = spec.reasons | {"layout": "the rows are metrics, and other files have the same headings"}
    return spec.changed(
        layout="transposed", dataset_columns=(), metric_column=spec.dataset_columns[0], reasons=reasons, cautions=()
    )


def _with_labels(spec: TableSpec, labels: list[Profile]) -> TableSpec:
    """Some labels say something about the scores beside them: their metric, their unit, or a failure."""
    measures = list(dict.fromkeys(spec.heading(column).measure or UNNAMED for column in spec.score_columns))
    scores = [name for name in measures if not names.is_time(name)]
    unknown = [name for name in scores if not metric_names.is_telling(name)]
    values = [name for name in scores if metric_names.is_neutral(name)] or (unknown if len(unknown) == 1 else [])
    for column in labels:
        cells, last_word = {cell.lower() for cell in set(column.cells) if cell}, names.words_in(column.name)[-1:]
        if names_metrics(column) and values and not spec.metric_column:
            spec = spec.changed(metric_column=column.name, value_column=min(values, key=lambda name: name != "result"))
        elif name_key(column.name) in words.STATUS and (len(cells) <= 3 or any(map(is_failure, cells))):
            spec = spec.changed(status_column=column.name)
        elif last_word in (("unit",), ("units",)) and (column.n_distinct > 1 or cells <= SECONDS_IN.keys()):
            times = [name for name in measures if names.is_time(name)] if cells <= SECONDS_IN.keys() else []
            named = [name for name in measures if names.words_in(name) == names.words_in(column.name)[:-1]]
            spec = spec.changed(unit_column=column.name, unit_of=tuple(named or times or values[:1] or scores))
    special = (spec.metric_column, spec.unit_column, spec.status_column)
    return spec.changed(label_columns=tuple(column.name for column in labels if column.name not in special))
