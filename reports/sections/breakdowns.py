"""The ranks within each group of datasets."""

from ...data.files import listing
from ..render.blocks import Block, fold, present
from .context import Context
from .folding import folded_if_long
from .shared import diagram, ranks_of_parts

_MOST_GROUP_DIAGRAMS = 30


def section(page: Context) -> list[Block]:
    blocks: list[Block | None] = []
    for column in page.groups:
        parts = page.comparison.by_group(column)
        testable = [(label, part) for label, part in parts.items() if part.has_tests][:_MOST_GROUP_DIAGRAMS]
        diagrams: list[Block] = [
            diagram(page, part, f"cd-{column}-{label}", f"{label} ({part.n_datasets} datasets)", part.about.test)
            for label, part in testable
        ]
        if single := [label for label, part in parts.items() if part.n_datasets == 1]:
            diagrams.append(f"With one dataset there is no test, and so no diagram: {listing(single)}.")
        table = ranks_of_parts(page.comparison, page.file_name("ranks-by", column), column, parts)
        blocks += [folded_if_long(f"Ranks by {column}", table), fold(f"A diagram for each {column}", *diagrams)]
    return present(*blocks)
