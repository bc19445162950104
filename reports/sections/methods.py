"""How the results were made: the methods paragraph, the parameters, the datasets and the credits."""

from typing import Any

from ...analysis import Comparison
from ...data.files import listing, readable
from ...data.files.run_format import ChosenFacts
from ..render.blocks import Block, Table, TableCell, fold, present
from ..render.cells import number
from .context import Context
from .folding import MOST_ROWS_UNFOLDED, folded
from .prose import methods_paragraph, provenance


def section(page: Context) -> list[Block]:
    comparison, run = page.comparison, page.comparison.about.run
    paragraph, references = methods_paragraph(comparison)
    chosen = [_chosen_table(comparison, name, page.file_name("parameters", name)) for name in comparison.order]
    user_files = [f"{facts.source}: {' '.join(facts.notes)}" for facts in run.datasets.values() if facts.source]
    return present(
        paragraph,
        fold("References", *references),
        fold("Notes on this study", *run.notes),
        fold("Parameters that the search chose", *chosen, is_printed=comparison.n_datasets <= MOST_ROWS_UNFOLDED),
        fold(
            "How the results were read and made", *comparison.about.reading_notes, *user_files, _fits_table(comparison)
        ),
        folded("Datasets", _datasets_table(comparison)),
        fold("Versions, hardware and credits", *provenance(run)),
    )


def _chosen_table(comparison: Comparison, method: str, name: str) -> Table | None:
    facts = comparison.about.run.methods.get(method)
    by_dataset = {
        dataset: chosen
        for dataset, chosen in (facts.chosen if facts else {}).items()
        if dataset in comparison.about.all_datasets
    }
    parameters = list(dict.fromkeys(parameter for chosen in by_dataset.values() for parameter in chosen))
    if not facts or not by_dataset:
        return None
    shown = [found for chosen in by_dataset.values() for found in chosen.values()]
    has_medians = all(found.median is not None for found in shown if found.low is not None)
    rows = [
        [TableCell(dataset), *(_chosen_cell(chosen[key], has_medians) for key in parameters)]
        for dataset, chosen in by_dataset.items()
    ]
    middle = "median" if has_medians else "lower of the two middle values"
    caption = f"The parameters that won for {method}: the {middle} over folds, and the extremes."
    if any(found.low is None for found in shown):
        caption += " Of those that are not numbers, the commonest is shown."
    if ranges := [f"{key} {_range_text(space)}" for key, space in facts.search.items()]:
        caption += f" The search drew {'; '.join(ranges)}."
    if any(found.edge for found in shown):
        caption += " † Most lie at the low or high edge of that range."
    return Table(name, caption, ["dataset", *parameters], rows)


def _range_text(space: dict[str, Any]) -> str:
    if choices := space.get("choice"):
        return f"from among {listing(choices, 12)}"
    low, high = space.get("log_uniform") or space.get("uniform") or space["integer"]
    return f"from {readable(low)} to {readable(high)}{' on a log scale' if space.get('log_uniform') else ''}"


def _chosen_cell(facts: ChosenFacts, has_median: bool) -> TableCell:
    if facts.low is None or facts.high is None:
        return TableCell(str(facts.typical))
    value = facts.median if has_median and facts.median is not None else facts.typical
    spread = f" ({readable(facts.low, 3)} to {readable(facts.high, 3)})" if facts.low != facts.high else ""
    if facts.edge:
        return TableCell(f"{readable(value, 3)}{spread} † {facts.edge}", value, kind="flagged")
    return TableCell(f"{readable(value, 3)}{spread}", value)


def _fits_table(comparison: Comparison) -> Table | None:
    keys = ("draws", "inner_fits", "inner_unconverged", "outer_fits", "outer_unconverged")
    rows = [
        [TableCell(name), *(number(getattr(facts, key), ",d") for key in keys), TableCell(", ".join(facts.reused_from))]
        for name, facts in comparison.about.run.methods.items()
    ]
    header = ["method", "candidates", "inner fits", "not converged", "outer fits", "not converged", "reused from"]
    width = len(header) - (not any(row[-1].text for row in rows))
    caption = (
        "Fits that were run, and how many stopped at the solver's limit on steps. "
        "The search skips inner fits that cannot change the winner."
    )
    return Table("fits", caption, header[:width], [row[:width] for row in rows]) if rows else None


def _datasets_table(comparison: Comparison) -> Table | None:
    rows = [
        [
            TableCell(name),
            TableCell(facts.domain),
            TableCell("generated" if facts.generated else "real"),
            *(number(count, ",d") for count in (facts.bags, facts.instances, facts.features)),
        ]
        for name, facts in comparison.about.run.datasets.items()
    ]
    return (
        Table("datasets", "The datasets.", ["dataset", "domain", "kind", "bags", "instances", "features"], rows)
        if rows
        else None
    )
