"""The gate's result as Markdown, JUnit XML and HTML."""

from xml.etree import ElementTree

from ..analysis import GateResult
from .drawing import one_line
from .markup import Cell, Table, markdown_text, to_markdown
from .pages import render
from .tables import number

_MOST_IN_MARKDOWN = 100  # a pull request's comment has a size limit


def _summary_tables(result: GateResult) -> list[Table]:
    regressions = [
        [
            Cell(r.kind),
            Cell(r.method),
            Cell("all" if r.dataset is None else r.dataset),
            number(r.before, ".4g"),
            number(r.after, ".4g"),
            Cell(r.evidence, kind="prose"),
        ]
        for r in result.regressions
    ]
    methods = [
        [
            Cell(m.method),
            number(m.before, ".4g"),
            number(m.after, ".4g"),
            Cell("/".join(map(str, m.better_same_worse))),
            number(m.p),
            number(m.adjusted_p),
        ]
        for m in result.methods
    ]
    tables = [
        Table("regressions", "Regressions.", ["kind", "method", "dataset", "before", "after", "evidence"], regressions),
        Table(
            "methods",
            f"Mean {result.metric} by method.",
            ["method", "before", "after", "better/same/worse", "one-sided p", "Holm p"],
            methods,
        ),
    ]
    return [table for table in tables if table.rows]


def gate_markdown(result: GateResult) -> str:
    tables, more = _summary_tables(result), len(result.regressions) - _MOST_IN_MARKDOWN
    if more > 0:
        tables[0].rows, tables[0].caption = (
            tables[0].rows[:_MOST_IN_MARKDOWN],
            f"Regressions, with {more} more not shown.",
        )
    notes = "".join(f"- {markdown_text(note)}\n" for note in result.notes)
    return "\n".join([f"### bagbench gate {markdown_text(result.headline)}\n", *map(to_markdown, tables), notes])


def gate_junit(result: GateResult) -> str:
    """A test case for each method as a whole, and one for each cell."""
    cases: dict[tuple[str, str | None], list[str]] = {(m.method, None): [] for m in result.methods}
    cases |= {(cell.method, cell.dataset): [] for cell in result.cells}
    for regression in result.regressions:
        cases.setdefault((regression.method, regression.dataset), []).append(one_line(str(regression)))
    counts = {"tests": str(len(cases)), "failures": str(sum(map(bool, cases.values()))), "errors": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name="bagbench gate")
    for (method, dataset), found in cases.items():
        case = ElementTree.SubElement(
            suite, "testcase", classname=one_line(method), name=one_line(dataset or "all datasets")
        )
        if found:
            ElementTree.SubElement(case, "failure", message=found[0]).text = "\n".join(found)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(one_line, result.notes))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def gate_html(result: GateResult) -> str:
    flagged = {(r.dataset, r.method): r.kind for r in result.regressions}
    rows = [
        [
            Cell(c.dataset),
            Cell(c.method),
            number(c.before, ".4g"),
            number(c.after, ".4g"),
            number(None if c.after is None else c.after - c.before, "+.3g"),
        ]
        + [Cell(flagged.get(c[:2], ""), bold=True, kind="fails" * (c[:2] in flagged))]
        for c in sorted(
            result.cells,
            key=lambda c: (
                -float("inf") if c.after is None else (c.after - c.before) * (-1 if result.lower_is_better else 1)
            ),
        )
    ]
    caption = f"Every cell, the largest drop first; {'lower' if result.lower_is_better else 'higher'} is better."
    cells = Table("cells", caption, ["dataset", "method", "before", "after", "change", "regression"], rows)
    return render("gate.html", title="Regression gate", result=result, tables=[*_summary_tables(result), cells])
