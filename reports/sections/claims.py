"""A study's claims, each with its verdict."""

from ...analysis.study.claims import HOLDS, UNSETTLED, UNTESTABLE, ClaimResult
from ..render.blocks import Block, Table, TableCell, present
from .context import Context


def section(page: Context) -> list[Block]:
    comparison = page.comparison
    caption = "Each claim, computed from these results."
    if comparison.families:
        caption += " The claims count every dataset, as the study's protocol does, though some are of one family."
    table, declared = _claims_table(comparison.claims, caption), comparison.about.run.study_datasets
    if table is None or comparison.n_datasets >= declared:
        return present(table)
    return [
        f"These results cover {comparison.n_datasets} of the study's {declared} datasets, and so do the verdicts.",
        table,
    ]


def _claims_table(found: list[ClaimResult], caption: str) -> Table | None:
    kinds = {HOLDS: "holds", UNSETTLED: "unsettled", UNTESTABLE: "untestable"}
    rows = [
        [
            TableCell(f"{index + 1}. {claim.statement}", kind="prose"),
            TableCell(claim.label, bold=True, kind=kinds.get(claim.verdict, "fails")),
            TableCell(claim.evidence, kind="prose"),
        ]
        for index, claim in enumerate(found)
    ]
    return Table("claims", caption, ["claim", "verdict", "evidence"], rows) if rows else None
