"""The gate's result, or the error that stopped it, as Markdown, JUnit XML and HTML."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from importlib.util import find_spec
from xml.etree import ElementTree

from markupsafe import Markup

from ..analysis import GateResult
from ..analysis.gating.result import Change, in_words
from .plots import drawing
from .plots.drawing import one_line
from .render.blocks import Table, TableCell
from .render.cells import number
from .render.markup import markdown_text, to_markdown
from .render.pages import render

_MOST_FINDINGS = 100  # a pull request's comment has a size limit
_NOT_RUN = "ERROR: the gate could not read its input."
_SUITE = "bagbench gate"
_JUDGED = ["before", "after", "change", "failed as", "p", "smallest loss caught", "judged by"]
_STATES = {"missing": "missing", "failed": "no result", "slowdown": "too slow", "power": "too little evidence"}


def _findings(result: GateResult) -> list[str]:
    found = [result.describe(regression) for regression in result.regressions[:_MOST_FINDINGS]]
    if (more := len(result.regressions) - _MOST_FINDINGS) > 0:
        found.append(f"There are {more:,} more, which --json lists.")
    return found + [("Undecided: " if found else "") + doubt for doubt in result.doubts_in_words]


def _methods_table(part: GateResult, name: str) -> Table:
    failed = {regression.method for regression in part.regressions if regression.metric == part.metric}
    has_several = any(change.n_datasets > 1 for change in part.methods)
    header = ["method", "before", "after", "smallest loss caught"]
    if has_several:
        header += ["datasets better/same/worse", "p", "p for all methods"]
    rows = []
    for change in part.methods:
        has_failed = change.method in failed
        row = [TableCell(in_words(None, change.method), bold=has_failed, kind="fails" if has_failed else "")]
        row += [number(change.before, ".4g"), number(change.after, ".4g"), number(change.detectable_drop, ".2g")]
        if has_several:
            row += [
                TableCell("/".join(map(str, change.better_same_worse))),
                number(change.p),
                number(change.adjusted_p),
            ]
        rows.append(row)
    return Table(name, f"Mean {part.metric} by method.", header, rows)


def gate_markdown(result: GateResult) -> str:
    findings = "".join(f"- {markdown_text(line)}\n" for line in _findings(result))
    notes = [f"{markdown_text(line)}\n" for line in [*result.notes, *(part.power for part in result.by_metric)]]
    tables = [_methods_table(part, "methods") for part in result.by_metric if part.methods]
    shown = [to_markdown(table.cut_to(_MOST_FINDINGS, "--json has all")) for table in tables]
    heading = f"### bagbench gate {markdown_text(result.headline)}\n"
    return "\n".join(filter(None, [f"{markdown_text(result.summary)}\n", heading, findings, *notes, *shown]))


def error_markdown(message: str) -> str:
    return f"### bagbench gate {_NOT_RUN}\n\n{markdown_text(message)}\n"


@dataclass
class _Case:
    """JUnit's three kinds of fault."""

    failure: list[str] = field(default_factory=list)
    error: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def state(self) -> str | None:
        return next((name for name, messages in vars(self).items() if messages), None)


def gate_junit(result: GateResult) -> str:
    """A test case for each method as a whole, each score and each slice. One that is undecided is skipped."""

    def key(method: str, dataset: str | None, slice_name: str | None = None) -> tuple[str, str]:
        return method, ", ".join(filter(None, [dataset or "all datasets", slice_name]))

    keys = [key(change.method, None) for change in result.methods]
    keys += [key(cell.method, cell.dataset) for cell in result.cells]
    keys += [key(found.method, found.dataset, found.slice) for found in result.slices]
    cases = defaultdict(_Case, {name: _Case() for name in keys})
    for found in result.regressions:
        cases[key(found.method, found.dataset, found.slice)].failure.append(result.describe(found))
    for doubt in result.doubts:
        case = cases[key(doubt.method, doubt.dataset, doubt.slice)]
        (case.failure if result.strict else case.skipped).append(f"Undecided: {doubt}")
    power = [part.power for part in result.by_metric]
    return _junit(cases, [result.summary, result.headline, *power, *result.notes])


def error_junit(message: str) -> str:
    return _junit({(_SUITE, "reading the results"): _Case(error=[message])}, [_NOT_RUN])


def _junit(cases: dict[tuple[str, str], _Case], output: list[str]) -> str:
    states = [case.state for case in cases.values()]
    counts = {"failures": states.count("failure"), "errors": states.count("error"), "skipped": states.count("skipped")}
    attributes = {name: str(count) for name, count in ({"tests": len(cases)} | counts).items()}
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes, name=_SUITE)
    for (group, name), case in cases.items():
        element = ElementTree.SubElement(suite, "testcase", classname=one_line(group), name=one_line(name))
        if case.state:
            lines = list(map(one_line, getattr(case, case.state)))
            ElementTree.SubElement(element, case.state, message=lines[0]).text = "\n".join(lines)
    ElementTree.SubElement(suite, "system-out").text = "\n".join(map(one_line, output))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


@dataclass(frozen=True)
class _MetricSection:
    metric: str
    thresholds: list[str]
    plot: Markup | None
    lacks_matplotlib: bool  # and so has no plot, although it has enough scores for one
    tables: list[Table]


def gate_html(result: GateResult) -> str:
    sections = [_section(part, f"-{index}" if index else "") for index, part in enumerate(result.by_metric)]
    return render("gate.html", title="Regression gate", result=result, findings=_findings(result), sections=sections)


def error_html(message: str) -> str:
    """So that an earlier page does not stand as the answer."""
    return render("gate_error.html", title="Regression gate", headline=_NOT_RUN, message=message)


def _section(part: GateResult, suffix: str) -> _MetricSection:
    states, plot = _states_of_scores(part), None
    scored = [(cell, state) for cell, state in zip(part.cells, states, strict=True) if cell.after is not None]
    lacks_matplotlib = len(scored) > 1 and not find_spec("matplotlib")
    if len(scored) > 1 and not lacks_matplotlib:
        plot = _plot(scored, part.metric, f"gate{suffix}")
    tables = [_scores_table(part, states, f"cells{suffix}"), _slices_table(part, f"slices{suffix}")]
    if len(part.cells) > len(part.methods):
        tables.insert(0, _methods_table(part, f"methods{suffix}"))
    return _MetricSection(
        part.metric, part.thresholds, plot, lacks_matplotlib, [table for table in tables if table.rows]
    )


def _plot(scored: list[tuple[Change, list[str]]], metric: str, name: str) -> Markup:
    from .plots.before_after import draw_before_after

    with drawing.style(drawing.fonts_for([metric])[0]):
        figure = draw_before_after([cell for cell, _ in scored], ["worse" in state for _, state in scored], metric)
        return Markup(drawing.inline_svg(figure, name))


def _states_of_scores(part: GateResult) -> list[list[str]]:
    """Why each score failed. Where a method failed as a whole, only the datasets that got worse share in that."""
    states: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for found in part.regressions:
        if found.metric == part.metric and not found.slice:
            states[found.dataset, found.method].append(_STATES.get(found.kind, "worse"))
    result = []
    for cell, finding in zip(part.cells, part.findings, strict=True):
        has_drifted = "worse" in states.get((None, cell.method), []) and (finding.drop or 0) > 0
        result.append(list(dict.fromkeys(states.get((cell.dataset, cell.method), []) + ["worse"] * has_drifted)))
    return result


def _scores_table(part: GateResult, states: list[list[str]], name: str) -> Table:
    def order(index: int) -> tuple[bool, float]:
        drop = part.findings[index].drop
        return not states[index], -math.inf if drop is None else -drop

    rows = []
    for index in sorted(range(len(part.cells)), key=order):
        cell, finding = part.cells[index], part.findings[index]
        row = [
            _name_cell(cell, part),
            *_scores(cell.before, cell.after),
            TableCell(", ".join(states[index]), bold=True),
        ]
        row += [
            number(finding.p, ".2g"),
            number(finding.detectable_drop, ".2g"),
            TableCell(finding.basis, kind="prose basis"),
        ]
        rows.append(_marked(row, bool(states[index])))
    header = ["dataset" if part.cells[0].dataset != "dataset" else "method", *_JUDGED]
    return Table(name, "Every score: those that failed first, and then the largest losses.", header, rows)


def _name_cell(cell: Change, part: GateResult) -> TableCell:
    """The method stands under the dataset, so that both scores fit beside them on a phone."""
    if cell.dataset == "dataset":
        return TableCell(in_words(None, cell.method))
    return TableCell(cell.dataset, note=cell.method if len(part.methods) != 1 else "")


def _slices_table(part: GateResult, name: str) -> Table:
    failed = {(found.dataset, found.method, found.slice) for found in part.regressions if found.metric == part.metric}
    rows = []
    for found in sorted(part.slices, key=lambda found: found.p):
        has_failed = (found.dataset, found.method, found.slice) in failed
        label = TableCell(found.slice, note=in_words(found.dataset, found.method) if len(part.cells) > 1 else "")
        row = [label, *_scores(found.before, found.after), TableCell("worse" if has_failed else "", bold=True)]
        row += [
            number(found.p, ".2g"),
            number(found.detectable_drop, ".2g"),
            TableCell(found.basis, kind="prose basis"),
        ]
        rows.append(_marked(row, has_failed))
    return Table(name, "Every slice, with the clearest losses first.", ["slice", *_JUDGED], rows)


def _scores(before: float, after: float | None) -> list[TableCell]:
    return [number(before, ".4g"), number(after, ".4g"), number(None if after is None else after - before, "+.3g")]


def _marked(row: list[TableCell], has_failed: bool) -> list[TableCell]:
    return [entry._replace(kind=f"{entry.kind} fails") for entry in row] if has_failed else row
