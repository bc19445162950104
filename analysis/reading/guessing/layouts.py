"""The layouts of a table of scores: a function that fits the table to each, and the choice among them."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ...model import Cure, Notice
from ..advice import Doubt
from ..records import MAX_METHODS
from ..scales import row_medians
from . import metric_names, names, words
from .file_names import Siblings
from .keys import Keys, free_texts, partners, refuse_numeric_keys, with_partner, with_row_names
from .lines import line_of_means
from .profiles import Profile, Sheet

_UNDER_METRICS = re.compile(r"\w*metrics[./]")  # as trackers and nested JSON write them


@dataclass(frozen=True)
class Fit:
    layout: str
    keys: Keys
    reason: str
    cautions: tuple[Notice, ...] = ()


def choose_layout(sheet: Sheet, keys: Keys, siblings: Siblings) -> Fit:
    asked = sheet.declared.layout if sheet.options.layout == "auto" else sheet.options.layout
    if asked != "auto":
        fit = {"long": _long, "wide": _wide, "transposed": _transposed}[asked](sheet, keys)
        return replace(fit, reason="as asked, or as the format says")
    if keys.dataset and keys.method:
        scores = sheet.numbers(*keys.taken)
        # A leaderboard may say what data each model was trained on. A long table has each method on several rows.
        is_label = sheet.tell_rows_apart(*keys.method) and sheet.table.distinct(*keys.dataset) > 1
        if is_label and len(scores) > 2 and not (_measures(scores) or sheet.options.dataset_column):
            return _transposed(sheet, replace(keys, dataset=()))
        return _long(sheet, keys)
    if counts_resamples(sheet, keys, siblings) or _heads_measures(sheet, keys, siblings):
        return _long(sheet, keys)
    fit = _wide(sheet, keys) if keys.dataset else _transposed(sheet, keys) if keys.method else None
    fit = fit or _wide_or_transposed(sheet, keys, siblings)
    if not _headings_count(sheet, keys):
        return fit
    sentence = f"The numbered headings are taken as {'methods' if fit.layout == 'wide' else 'datasets'}."
    caution = Notice("layout", sentence, (Cure.of("they are folds or seeds", layout="long"),))
    return replace(fit, cautions=(*fit.cautions, caution))


def _long(sheet: Sheet, keys: Keys) -> Fit:
    """Columns name the datasets and the methods, as far as there are several, and each heading is a measure."""
    texts, cautions = [column for column in free_texts(sheet, keys) if column.n_distinct > 1 or sheet.n_rows == 1], ()
    if texts and not keys.dataset and not keys.method:
        run_names = tuple(column.name for column in texts if names.words_in(column.name)[-1:] == ("name",))
        with_datasets = with_row_names(sheet, keys, "dataset", may_be_crossed=True)
        keys = keys.having("method", run_names[:1], "the runs' names") if run_names and texts[1:] else with_datasets
        if keys.dataset:
            cure = Cure.of("they are methods", method_column=keys.dataset)
            cautions = (Notice("rows", f"The names in '{keys.dataset[0]}' are taken as datasets.", (cure,)),)
    if bool(keys.dataset) != bool(keys.method):
        keys = with_partner(sheet, keys)
    if keys.method and not keys.dataset and not sheet.tell_rows_apart(*keys.method, *keys.repeat):
        refuse_numeric_keys(sheet, keys, "long")
    return Fit("long", keys, "the headings of numbers name metrics or repeats, and not methods", cautions)


def _wide(sheet: Sheet, keys: Keys) -> Fit:
    """A row is a dataset, and each heading of numbers is a method."""
    if not keys.dataset:
        keys = with_row_names(sheet, keys, "dataset", may_be_crossed=len(sheet.numbers(*keys.taken)) == 1)
    if not keys.dataset and not keys.repeat:
        keys = keys.having("dataset", keys.ids[:1], "it numbers the rows")
        if not keys.dataset:
            refuse_numeric_keys(sheet, keys, "wide")
    fit = Fit("wide", keys, "no column names the methods, so the headings do")
    if len(keys.dataset) != 1 or keys.repeat or sheet.options.dataset_column or sheet.tell_rows_apart(*keys.dataset):
        return fit
    # Where a dataset has several rows, another column may divide it, as forecasts' horizons do.
    is_merged = any(column.is_merged for column in sheet.columns if column.name in keys.dataset)
    for part in [*filter(sheet.can_name, sheet.numbers(*keys.taken)), *free_texts(sheet, keys) * is_merged]:
        if part.recurs and all(part.cells) and (is_merged or sheet.tell_rows_apart(*keys.dataset, part.name)):
            cure = Cure.of("they are folds or seeds", repeat_column=part.name)
            caution = Notice("layout", f"Each value of '{part.name}' is taken as another dataset.", (cure,))
            return replace(fit, keys=keys.having("dataset", (part.name,), ""), cautions=(caution,))
    return fit


def _transposed(sheet: Sheet, keys: Keys) -> Fit:
    """A row is a method, or one of its runs, and each heading of numbers is a dataset."""
    if not keys.method:
        keys = replace(keys, dataset=(), method=keys.dataset) if keys.dataset else with_row_names(sheet, keys, "method")
    return Fit("transposed", keys, "the rows are methods, so the headings are datasets")


def _wide_or_transposed(sheet: Sheet, keys: Keys, siblings: Siblings) -> Fit:
    """Both fit, and no column's heading says what the rows are."""
    axis = names.role_key(sheet.grid.level_names[0]) if len(sheet.grid.level_names) == 1 else ""
    has_row_names = bool(free_texts(sheet, keys))
    if axis in words.DATASET or (siblings.has_twin(sheet.grid) and not has_row_names and not keys.taken):
        return _transposed(sheet, keys)
    scores = np.array([column.numbers for column in sheet.numbers(*keys.taken) if not sheet.can_name(column)])
    if axis in words.METHOD or keys.repeat or len(scores) < 2:
        return _wide(sheet, keys)
    # People average over datasets, and seldom over methods.
    if has_row_names and line_of_means(scores) and not line_of_means(scores.T):
        fit, taken, cure = _transposed(sheet, keys), "datasets", Cure.of("they are methods", layout="wide")
    else:
        fit, taken, cure = _wide(sheet, keys), "methods", Cure.of("they are datasets", layout="transposed")
        if _variation(scores.T) > (3 if has_row_names else 1 / 3) * _variation(scores):  # as datasets differ more
            return fit
    # Trying a cure means reading the table again, so one that must fail is left out.
    cures = () if taken == "methods" and not keys.taken and sheet.n_rows > MAX_METHODS else (cure,)
    caution = Notice(
        "layout",
        f"Nothing says whether the headings of {sheet.source} are methods or datasets, so they are taken as {taken}.",
        cures,
    )
    return replace(fit, cautions=(*fit.cautions, caution))


def _variation(lines: np.ndarray) -> float:
    """How far the lines' levels typically lie from each other."""
    levels = row_medians(lines)[None, :]
    return float(row_medians(np.abs(levels - row_medians(levels)))[0])


def _measures(columns: list[Profile]) -> list[Profile]:
    """By their headings. Words that all of several share, as 'eval' in 'eval_loss', name no method."""
    rests = {column: metric_names.beyond_measure(column.name) for column in columns}
    with_rest = [rest for rest in rests.values() if rest]
    allowed = [frozenset(), *with_rest] if len(with_rest) > 1 and len(set(with_rest)) == 1 else [frozenset()]
    return [column for column in columns if rests[column] in allowed or _UNDER_METRICS.match(column.name)]


def _heads_measures(sheet: Sheet, keys: Keys, siblings: Siblings) -> bool:
    """Whether the headings of numbers are measures. One heading cannot decide that, as it may be a method's name."""
    scores = sheet.numbers(*keys.taken)
    measures = [column for column in _measures(scores) if not siblings.is_named_after(sheet.grid, column.name)]
    others = [c for c in scores if c not in measures and not (names.is_setting(c.name) or sheet.can_name(c))]
    others = [column for column in others if not (column.recurs and column.is_round)]  # as a learning rate is
    if sheet.options.metric and (asked := sheet.table.find(sheet.options.metric)) in [c.name for c in scores]:
        if [column.name for column in measures] == [asked] and others and metric_names.is_telling(asked):
            _refuse_name_of_metric(sheet, measures[0], others)
        return True
    has_one_key = bool(keys.dataset or keys.method) and all(all(sheet.table.columns[key]) for key in keys.taken)
    if has_one_key and (measures or len(scores) == 1) and partners(sheet, keys):
        return True
    if not measures or not others:
        return bool(measures)
    if not free_texts(sheet, Keys()):
        return len(measures) > len(others)
    return sheet.options.duplicates == "error" and siblings.would_conflict(sheet.grid)


def _refuse_name_of_metric(sheet: Sheet, asked: Profile, others: list[Profile]) -> None:
    if all(asked.size / 2 < other.size < 2 * asked.size for other in others):
        kinds = {"long": "metrics", "wide": "methods", "transposed": "datasets"}
        cures = (Cure.of(f"the headings are {kind}", layout=layout) for layout, kind in kinds.items())
        raise Doubt(f"{sheet.source}: '{asked.name}' may be the metric, or a name like '{others[0].name}'.", *cures)


def _headings_count(sheet: Sheet, keys: Keys) -> bool:
    headings = {column.name for column in sheet.numbers(*keys.taken)}
    return len(headings) > 1 and any(headings == set(map(str, range(n, n + len(headings)))) for n in (0, 1))


def counts_resamples(sheet: Sheet, keys: Keys, siblings: Siblings) -> bool:
    """Whether headings such as 0, 1, 2 are repeats, which they are if something else names the methods."""
    is_method_named = siblings.has_twin(sheet.grid) or bool(keys.dataset and keys.method)
    is_asked = sheet.options.layout == "long" and sheet.options.metric not in sheet.table.columns
    return sheet.declared.headings_are_repeats or (_headings_count(sheet, keys) and (is_method_named or is_asked))
