"""Which columns name the datasets, the methods and the repeats, and so which layout a table has."""

import re
import shlex
from dataclasses import dataclass, field

import numpy as np

from ....data.files import Grid, InputError, NoTableError, decimal_mark, listing, name_key
from ..cells import holds_numbers, is_number, is_whole, parse_cells
from ..options import TableOptions
from ..table import SourceTable
from . import metric_names, names

METRIC_COLUMNS = ("metric", "metrics", "measure", "metric_name", "eval_metric", "scoring")


@dataclass
class Roles:
    """A table's columns by what they do."""

    layout: str = "wide"
    dataset: list[str] = field(default_factory=list)
    method: list[str] = field(default_factory=list)
    repeat: list[str] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    is_search: bool = False  # scikit-learn's cv_results_
    counts_resamples: bool = False  # whether headings such as 0, 1, 2 are repeats
    reasons: dict[str, str] = field(default_factory=dict)
    cautions: list[str] = field(default_factory=list)

    def assign(self, kind: str, headings: list[str], reason: str) -> None:
        getattr(self, kind).extend(headings)
        self.reasons.setdefault(f"{kind}_columns", reason)
        self.numbers, self.texts = ([h for h in side if h not in headings] for side in (self.numbers, self.texts))


def sample(table: SourceTable, headings: list[str]) -> np.ndarray:
    """The first rows' numbers, for checking a guess."""
    columns = [table.columns[heading][:500] for heading in headings]
    return np.transpose([parse_cells(cells, decimal_mark(cells) or ".").values for cells in columns])


def find_roles(table: SourceTable, grid: Grid, options: TableOptions, has_twin: bool) -> Roles:
    """`has_twin` says that another source has the same headings."""
    roles = _by_content(table, grid, options)
    _by_option_and_name(roles, table, options, has_twin)
    if not roles.numbers:
        raise NoTableError(
            f"{table.source}: no column holds scores, which are numbers with no unit but % or one of time. "
            f"Check the cells, the separator and the header ({listing(table.columns)})."
        )
    layout = grid.layout if options.layout == "auto" else options.layout
    is_declared = len(grid.level_names) == 1 and names.role_key(grid.level_names[0]) in names.DATASET
    if layout == "auto" and is_declared and not roles.dataset:
        layout = "transposed"
    is_long = layout == "long" or (layout == "auto" and _heads_metrics(roles, table, options, has_twin))
    has_no_named_key = not roles.dataset and not roles.method
    if has_no_named_key:
        _by_place(roles, table, is_long, layout)
    if layout == "transposed" and not roles.method:
        roles.method, roles.dataset = roles.dataset, []
    if (is_long or (layout == "auto" and len(roles.numbers) == 1)) and bool(roles.dataset) != bool(roles.method):
        _find_partner(roles, table)
    why = _choose_layout(roles, table, layout, is_long, has_twin, has_no_named_key)
    if roles.layout == "wide" and not options.dataset_column:
        _extend_key(roles, table)
    roles.reasons["layout"] = why if options.layout == "auto" else "as asked"
    return roles


def _choose_layout(
    roles: Roles, table: SourceTable, layout: str, is_long: bool, has_twin: bool, has_no_named_key: bool
) -> str:
    """Sets it in `roles`, and returns the reason."""
    if is_long or (roles.dataset and roles.method and layout == "auto"):
        roles.layout, why = "long", "the headings of numbers name metrics or repeats, and not methods"
    elif roles.method and layout != "wide":
        roles.layout, why = "transposed", "the rows are methods, so the headings are datasets"
    elif layout == "transposed" or (layout == "auto" and has_twin and not (roles.dataset or roles.repeat)):
        roles.layout, why = "transposed", "other files have the same headings, so each is one method's runs"
    else:
        why = "no column names the methods, so the headings do"
        if layout == "auto" and has_no_named_key and not roles.repeat and _varies_across(roles, table):
            roles.cautions.append(
                f"Nothing in {table.source} says that its headings are methods, and its scores differ more across than "
                "down. If the headings are datasets, give --layout transposed; if not, --layout wide."
            )
    return why


def _extend_key(roles: Roles, table: SourceTable) -> None:
    """Where a dataset has several rows, the next column may divide it, as forecasts' horizons do."""
    headings = list(table.columns)
    if len(roles.dataset) != 1 or roles.repeat or roles.dataset[0] == headings[-1]:
        return
    key, part = roles.dataset[0], headings[headings.index(roles.dataset[0]) + 1]
    is_merged = 2 * table.columns[key].count("") >= len(table.lines)
    is_design = part in roles.numbers and _could_name(roles, table, part) and not table.columns[part].count("")
    is_division = is_design or (is_merged and part in roles.texts and name_key(part) not in METRIC_COLUMNS)
    if (
        is_division
        and _recurs(table, part)
        and (is_merged or table.distinct(key, part) == len(table.lines) > table.distinct(key))
    ):
        roles.assign("dataset", [part], "")
        roles.cautions.append(
            f"Each value of '{part}' is taken as another dataset. If they are folds or seeds, give --repeat-column "
            f"{shlex.quote(part)}."
        )


def _by_content(table: SourceTable, grid: Grid, options: TableOptions) -> Roles:
    roles = Roles()
    excluded = set(map(table.find, options.exclude))
    for index, (heading, cells) in enumerate(table.columns.items()):
        is_typed_as_name = index in grid.text_columns and all(cell.isdecimal() or not cell for cell in cells)
        is_text = (is_typed_as_name and any(cells)) or not holds_numbers(cells)
        (roles.texts if is_text else roles.numbers).append(heading)
    roles.assign("ignored", [h for h in table.columns if h in excluded], "excluded, or they count or rank the rows")
    return roles


def _by_option_and_name(roles: Roles, table: SourceTable, options: TableOptions, has_twin: bool) -> None:
    for kind in ("dataset", "method", "repeat"):
        if given := getattr(options, f"{kind}_column"):
            roles.assign(kind, [table.require(name, f"--{kind}-column") for name in given], "as asked")
    first = next(iter(table.columns))
    digits = [h for h in roles.numbers if h != first]
    is_count = len(digits) > 1 and any(digits == [str(n + start) for n in range(len(digits))] for start in (0, 1))
    heads_the_count = is_count and names.role_key(first) in names.REPEAT  # as "Resamples:" does
    free = [h for h in roles.texts + roles.numbers if any(table.columns[h]) and not (h == first and heads_the_count)]
    free.sort(key=list(table.columns).index)
    # "Dataset / Method" heads the names of the rows, and "Models" above "Metric" names a row of headings.
    heading_of = {re.split(r"[\\/]", h)[0] if h == first and not names.is_setting(h) else h: h for h in free}
    if name_key(table.levels[first][-1]) in METRIC_COLUMNS and len(table.levels[first]) > 1:
        heading_of = {text: h for text, h in heading_of.items() if h != first}
    heading_of |= {table.levels[h][-1]: h for h in free if len(table.levels[h]) > 1 and h in roles.texts}
    if not roles.dataset and (found := names.find(heading_of, names.DATASET)):
        roles.assign("dataset", [heading_of[found]], "a usual name for datasets")
    # "Kernel" or "Model" over a column of scores is a method, not the column of methods.
    could_name = [text for text, heading in heading_of.items() if _could_name(roles, table, heading)]
    ranks_of_a_search = [h for h in roles.numbers if h.startswith("rank_test_")]
    roles.is_search = bool(ranks_of_a_search) and "params" in free
    if roles.is_search:
        roles.assign("ignored", ranks_of_a_search, "")
        if not roles.method and not names.find((h for h in could_name if not names.is_setting(h)), names.METHOD):
            roles.assign("method", ["params"], "each candidate of scikit-learn's search is a method")
    in_words = [text for text in could_name if heading_of[text] in roles.texts]  # 'models' may be a count of them
    found = names.find(in_words, names.METHOD) or names.find(could_name, names.METHOD)
    if found and not roles.method and options.layout != "wide":
        roles.assign("method", [heading_of[found]], "a usual name for methods")
    _find_repeats(roles, table, [h for h in free if h in roles.texts + roles.numbers])
    roles.counts_resamples = is_count and (heads_the_count or has_twin or bool(roles.dataset and roles.method))
    roles.assign("ignored", [heading for heading in roles.numbers if _is_id(roles, table, heading)], "")


def _is_id(roles: Roles, table: SourceTable, heading: str) -> bool:
    """Whole numbers under 'id' or 'task_id'. Under 'Kernel' they may be scores, unless the rows name the methods."""
    role = names.role_key(heading)
    is_of_a_key = role in names.DATASET + names.METHOD and (bool(roles.method) or role != name_key(heading))
    is_a_long_tables_id = bool(roles.method) and name_key(heading).endswith("_id")
    is_named_so = is_of_a_key or is_a_long_tables_id or name_key(table.levels[heading][-1]) in names.INDEX
    return is_named_so and all(is_whole(cell) or not is_number(cell) for cell in table.columns[heading][:500])


def _could_name(roles: Roles, table: SourceTable, heading: str) -> bool:
    """Numbers name things if they are whole and each stands on several rows."""
    if heading not in roles.numbers:
        return heading in roles.texts
    cells = table.columns[heading]
    return all(is_whole(cell) or not is_number(cell) for cell in cells[:200]) and 2 * len(set(cells)) <= len(cells) + 2


def _find_repeats(roles: Roles, table: SourceTable, free: list[str]) -> None:
    found = []
    for heading in (heading for heading in free if names.role_key(heading) in names.REPEAT):
        cells = table.columns[heading]
        parts = {cell.lower() for cell in set(cells)} & names.PARTS
        if len(parts) > 1:
            raise InputError(
                f"{table.source}: column '{heading}' mixes {listing(sorted(parts))}, which must not be averaged. "
                f"Choose one, as in --where {heading}={'test' if 'test' in parts else max(parts)}."
            )
        numbers = sample(table, [heading])
        is_curve = names.role_key(heading).startswith("iter") and (numbers > len(set(cells))).any()  # 100, 200, 300
        if not is_curve and not (numbers % 1 > 0).any():
            found.append(heading)
    # A tracker's id for each run would pass any two rows as repeats.
    numbered = [heading for heading in found if heading in roles.numbers or table.distinct(heading) < len(table.lines)]
    if found:
        roles.assign("repeat", numbered or found, "usual names for folds, seeds and runs")


def _heads_metrics(roles: Roles, table: SourceTable, options: TableOptions, has_twin: bool) -> bool:
    is_of_scikit_learn = roles.is_search or {"fit_time", "score_time"} <= set(roles.numbers)
    if is_of_scikit_learn or roles.counts_resamples or (options.metric and table.find(options.metric) in roles.numbers):
        return True
    headings = [h for h in roles.numbers if not (names.is_setting(h) or names.is_descriptor(h))]
    plain = [re.sub(r"^(eval_)?metrics[./]", "", heading) for heading in headings]
    is_metric = [metric_names.is_measure((names.numbered_repeat(h) or ("", h))[1] or "score") for h in plain]
    if plain != headings or (
        has_twin and any(map(metric_names.is_telling, headings)) and sum(is_metric) * 3 > len(plain)
    ):
        return True
    unexplained = [h for h, known in zip(headings, is_metric, strict=True) if not known and not _recurs(table, h)]
    return any(is_metric) and not unexplained


def _recurs(table: SourceTable, heading: str) -> bool:
    return 2 * table.distinct(heading) <= len(table.lines)


def _by_place(roles: Roles, table: SourceTable, is_long: bool, layout: str) -> None:
    """No column has a usual name, so the one of text with most names, or a first of whole numbers, names the rows."""
    texts = [h for h in roles.texts if not names.is_bookkeeping(h) and name_key(h) != "status"]
    first, n_rows = next(iter(table.columns)), len(table.lines)
    if (
        len(texts) > 1
        and (is_long or len(roles.numbers) == 1)
        and all(table.distinct(h, *roles.repeat) < n_rows for h in texts)
    ):
        shown = listing((f"{heading} ({table.columns[heading][0][:20]}, ...)" for heading in texts), 20)
        raise InputError(
            f"{table.source}: cannot tell which columns name the datasets and the methods. "
            f"Give --dataset-column and --method-column, from: {shown}."
        )
    run_names = [heading for heading in texts if names.words(heading)[-1:] == ["name"]]
    if is_long and run_names and len(texts) > 1:
        roles.assign("method", run_names[:1], "the names of an experiment tracker's runs")
    elif texts and not (is_long and table.distinct(max(texts, key=table.distinct)) == 1 < n_rows):
        over_datasets = [h for h in roles.numbers if re.search(r"\b(on|over|across)\b.*\b(datasets|tasks)", h.lower())]
        if over_datasets and layout == "auto":
            roles.assign("method", [texts[0]], f"'{over_datasets[0]}' says that the headings are datasets")
        else:
            roles.assign("dataset", [max(texts, key=table.distinct)], "the column of text with the most names")
    elif first in roles.ignored and not is_long and not roles.repeat and layout != "transposed":
        roles.ignored.remove(first)
        roles.assign("dataset", [first], "it numbers the rows")
    elif not is_long and not roles.repeat and layout == "auto":
        _refuse_numeric_keys(roles, table, list(_leading_keys(roles, table)))


def _leading_keys(roles: Roles, table: SourceTable) -> list[str]:
    """The first columns, where their numbers come in runs as a design's do, or alone are whole."""
    wholes = [h for h in roles.numbers if all(map(is_whole, table.columns[h]))]
    if wholes == roles.numbers[:1] == list(table.columns)[:1] and not _recurs(table, wholes[0]):
        return wholes
    keys = []
    for heading in roles.numbers[:-1]:
        cells = table.columns[heading]
        if 3 * sum(map(str.__ne__, cells, cells[1:])) >= len(cells) or len(set(cells)) == 1:
            break
        keys.append(heading)
    return keys


def _refuse_numeric_keys(roles: Roles, table: SourceTable, keys: list[str]) -> None:
    if keys:
        options = " ".join(f"--dataset-column {shlex.quote(heading)}" for heading in keys)
        raise InputError(
            f"{table.source}: no column is called dataset, and the numbers of {listing(map(repr, keys))} may name the "
            f"datasets. If so, give {options}; if they are scores, give --layout {'long' if roles.method else 'wide'}."
        )


def _varies_across(roles: Roles, table: SourceTable) -> bool:
    """Datasets usually differ more than methods do."""
    scores = np.ma.masked_invalid(sample(table, roles.numbers))
    down, across = (np.ma.median(np.abs(m - np.ma.median(m))) for m in (np.ma.median(scores, axis) for axis in (1, 0)))
    return min(scores.shape) > 2 and bool(across > down)


def _find_partner(roles: Roles, table: SourceTable) -> None:
    """One key is known. Where its rows repeat, the text that tells them apart is the other."""
    stacked = [heading for heading in roles.texts if name_key(heading) in METRIC_COLUMNS]
    keys = [*roles.dataset, *roles.method, *roles.repeat, *stacked]
    kind, apart = "method" if roles.dataset else "dataset", table.distinct(*keys)
    varying = [h for h in roles.texts if not names.is_bookkeeping(h) and table.distinct(*keys, h) > apart]
    recurring = [heading for heading in varying if table.distinct(heading) < len(table.lines)]
    if len(recurring or varying) == 1:
        roles.assign(kind, recurring or varying, f"the only text that tells one {kind}'s rows from another's")
    elif varying:
        raise InputError(
            f"{table.source}: cannot tell which column names the {kind}s. Give --{kind}-column one or more of: "
            f"{listing(varying, 20)}."
        )
    elif kind == "dataset" and roles.reasons.get("layout") != "as asked":
        design = [h for h in roles.numbers if _recurs(table, h) and not metric_names.is_measure(h)]
        design = [h for h in design if not names.is_setting(h) and table.distinct(*keys, h) > apart]
        _refuse_numeric_keys(roles, table, design)
