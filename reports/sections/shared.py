"""The diagram, the table and the phrases that several sections use."""

from dataclasses import replace
from functools import partial

from ...analysis import Comparison
from ...analysis.text.cautions import cannot_reject
from ...analysis.text.legends import gaps_legend, units_text
from ...analysis.text.over_datasets import overall_p_text
from ...analysis.text.wording import p_equals, places_text
from ...data.files import InputError, listing
from ..plots.critical_difference import Diagram, draw_diagram
from ..render.blocks import Figure, Table, TableCell
from ..render.cells import number, p_cell
from .context import Context


def alpha_text(level: float) -> str:
    return f"α\u00a0=\u00a0{level:g}"


def which_are_shown(names: list[str], comparison: Comparison) -> str:
    return (
        f" This shows only {len(names):,} of the {comparison.n_methods:,} methods."
        if len(names) < comparison.n_methods
        else ""
    )


def diagram(page: Context, comparison: Comparison, name: str, title: str, test: str) -> Figure:
    """With each family counted once."""
    figure = _diagram(page, comparison.independent, name, title, test)
    if comparison.families:
        figure.caption += f" The ranks are over {units_text(comparison)}, with each family's mean score."
    if comparison.overall_test and not comparison.methods_differ:
        figure.caption += (
            f" The test of all methods together finds no difference at {alpha_text(comparison.friedman_alpha)} "
            f"({overall_p_text(comparison.overall_test)})."
        )
    return figure


def protocol_diagram(page: Context, comparison: Comparison, name: str, title: str) -> Figure:
    figure = _diagram(page, comparison, name, title, comparison.about.test)
    figure.caption += f" It counts all {comparison.n_datasets} datasets as independent, as the study's protocol does."
    if comparison.friedman.p >= comparison.friedman_alpha:
        figure.caption += (
            f" Friedman's test finds no significant difference at {alpha_text(comparison.friedman_alpha)} "
            f"({p_equals(comparison.friedman.p)})."
        )
    return figure


def _diagram(page: Context, comparison: Comparison, name: str, title: str, test: str) -> Figure:
    names = page.in_diagrams(comparison.order)
    names = names if len(names) > 1 else comparison.order[:2]
    try:
        bars, unjoined = comparison.bars(test, among=names)
    except InputError:  # Conover's test has no answer where a group's datasets all agree
        return _diagram(page, comparison, name, title, "nemenyi")
    label = comparison.test_label(test)
    caption = f"A bar joins methods that {label} does not show to differ at {alpha_text(comparison.alpha)}."
    if not bars:
        caption = (
            f"By {label} at {alpha_text(comparison.alpha)}, "
            f"{'no group can be joined' if unjoined else 'all pairs differ'}."
        )
    if cannot_reject(comparison, test):
        caption += f" With only {comparison.n_datasets} datasets it cannot show a difference, whatever the scores."
    if unjoined:
        named = listing((f"{a} with {b}" for a, b in unjoined), 12)
        caption += f" Not shown to differ, though under no bar: {named}."
    caption = " ".join([caption + which_are_shown(names, comparison), *gaps_legend(comparison)])
    ranks, cd = (
        {name: comparison.mean_ranks[name] for name in names},
        comparison.nemenyi_cd if test == "nemenyi" else None,
    )
    draw = partial(draw_diagram, Diagram(ranks, comparison.n_methods, bars, cd))
    return Figure(page.file_name(name), title, caption, draw, page.look)


def ranks_of_parts(page: Context, name: str, heading: str, parts: dict[str, Comparison]) -> Table:
    comparison = page.comparison
    table_of = partial(_ranks_of_parts, comparison, name, heading, parts)
    return replace(table_of(page.in_diagrams(comparison.order)), for_csv=partial(table_of, comparison.order))


def _ranks_of_parts(
    comparison: Comparison, name: str, heading: str, parts: dict[str, Comparison], methods: list[str]
) -> Table:
    rows = []
    for label, part in parts.items():
        best = min(part.mean_ranks.values())
        ranks = [number(part.mean_ranks.get(method), ".2f", part.mean_ranks.get(method) == best) for method in methods]
        is_of_another_row = part.independent is not part and part.independent in parts.values()
        test = p_cell(part.overall_test.p, 0) if part.overall_test and not is_of_another_row else number(None)
        rows.append([TableCell(label), number(part.n_datasets, "d"), *ranks, test])
    return Table(
        name,
        "Mean ranks, with the best of each row in bold. The p-value is of the test that all methods are alike"
        + (", with each family counted once. One dataset or one family allows no test." if comparison.families else ".")
        + which_are_shown(methods, comparison),
        [heading, "datasets", *methods, "p"],
        rows,
    )


def ranking_table(
    page: Context, name: str, caption: str, places: dict[str, int], columns: dict[str, list[TableCell]]
) -> Table:
    """A row for each method, from the best. With `top`, only the CSV file has them all."""
    rows = {
        method: [TableCell(method, place=place), *cells]
        for (method, place), *cells in zip(places.items(), *columns.values(), strict=True)
    }
    whole, shown = Table(name, caption, ["method", *columns], list(rows.values())), page.among(list(rows))
    if len(shown) < len(rows):
        caption += f" This shows only {len(shown):,} of the {len(rows):,} methods."
    return replace(whole, caption=caption, rows=[rows[method] for method in shown], for_csv=lambda: whole)


def range_cells(places: dict[str, list[int]]) -> list[TableCell]:
    return [TableCell(places_text(ends), kind="range") for ends in places.values()]
