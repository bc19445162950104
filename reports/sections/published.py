"""A study's scores beside those that others have published."""

import numpy as np

from ...analysis.study.published import Published
from ..render.blocks import Block, Table, TableCell, present
from ..render.cells import number
from .context import Context


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    return present(*(_published_table(published, page.file_name("published")) for published in comparison.published))


def _published_table(published: Published, name: str) -> Table | None:
    """Where a method has several datasets, its published row follows ours."""
    found = published.cells
    datasets, methods = (list(dict.fromkeys(getattr(row, key) for row in found)) for key in ("dataset", "method"))
    if len(datasets) < 2:
        rows = [
            [
                TableCell(row.method),
                number(row.ours, ".3f"),
                number(row.published, ".3f"),
                number(row.ours - row.published, ".3f"),
            ]
            for row in found
        ]
        return Table(name, published.caption, ["method", "ours", "published", "difference"], rows) if rows else None
    rows = []
    for method in methods:
        by_dataset = {row.dataset: (row.ours, row.published) for row in found if row.method == method}
        pairs = [*(by_dataset.get(dataset) for dataset in datasets), tuple(np.mean(list(by_dataset.values()), axis=0))]
        rows.append([TableCell(method), *(number(pair and pair[0], ".3f") for pair in pairs)])
        rows.append(
            [TableCell(f"{method}, published", kind="quoted"), *(number(pair and pair[1], ".3f") for pair in pairs)]
        )
    return Table(name, published.caption, ["method", *datasets, "mean"], rows)
