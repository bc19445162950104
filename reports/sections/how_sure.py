"""Which findings depend on one dataset or one group of them."""

from ...analysis import Comparison
from ...analysis.leaderboard.fragility import Fragility
from ...analysis.text.legends import how_sure
from ...data.files import listing
from ..render.blocks import Block, Table, TableCell, fold, present
from .context import Context
from .folding import folded_if_long
from .shared import diagram, ranks_of_parts


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    if not comparison.has_tests:
        return []
    fragile = folded_if_long("The findings that can vanish", _fragile_table(comparison, comparison.fragility))
    return present(" ".join(how_sure(comparison)), fragile, _families_once(page))


def _fragile_table(comparison: Comparison, found: Fragility) -> Table | None:
    rows = []
    for fragile in found.fragile:
        datasets = f"{len(fragile.datasets)}: {listing(fragile.datasets, 3)}" if fragile.datasets else "none"
        rows.append(
            [
                TableCell(fragile.finding, kind="prose"),
                TableCell(datasets, kind="prose", whole=", ".join(fragile.datasets)),
            ]
        )
        if found.n_groups_tried:
            rows[-1].append(
                TableCell(listing(fragile.groups, 4) or "none", kind="prose", whole=", ".join(fragile.groups))
            )
    header = ["finding", "datasets that it depends on", "groups that it depends on"]
    caption = (
        f"The findings that vanish when the analysis, with {comparison.test_label()}, "
        "is repeated without one dataset or "
        "one group. Leaving out a large group also costs the tests power."
    )
    return Table("fragile", caption, header[: len(rows[0])], rows) if rows else None


def _families_once(page: Context) -> Block | None:
    comparison = page.comparison
    if not comparison.families:
        return None
    once = comparison.families_once()
    table = ranks_of_parts(
        comparison, "ranks-families-once", "counted", {"every dataset": comparison, "each family once": once}
    )
    blocks: list[Block] = ["Here each set of datasets that share their bags is replaced by its mean scores.", table]
    if once.has_tests:
        title = f"{once.n_datasets} independent units"
        blocks.append(diagram(page, once, "cd-families-once", title, comparison.about.test))
    return fold("Each family counted once", *blocks)
