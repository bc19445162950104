"""A comparison as one offline page, and as files for a paper."""

from collections.abc import Callable, Sequence
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path

from matplotlib.figure import Figure as Drawing

from ..analysis import Comparison, InputError
from ..analysis.leaderboard.fragility import MOST_GROUPS
from ..analysis.study.claims import tally
from ..data.files import counted, listing, write_file
from .plots import drawing
from .render import exports
from .render.blocks import Block, Figure, Table, leaves
from .render.pages import render
from .sections import (
    bag_size,
    breakdowns,
    claims,
    control,
    costs,
    curves,
    how_sure,
    leaderboard,
    methods,
    mistakes,
    one_dataset,
    pairs,
    parts,
    profiles,
    prose,
    published,
    scores,
)
from .sections.context import Context

SECTIONS: dict[str, Callable[[Context], list[Block]]] = {
    "Bag size": bag_size.section,
    "Results": one_dataset.section,
    "Leaderboard": leaderboard.section,
    "On these datasets": one_dataset.beside_the_ranks,
    "By dataset or slice": parts.section,
    "Where the models differ": mistakes.section,
    "Published figures": published.section,
    "Claims": claims.section,
    "How sure": how_sure.section,
    "Against the control": control.section,
    "Pair by pair": pairs.section,
    "Heatmap and profiles": profiles.section,
    "Cost": costs.section,
    "By group": breakdowns.section,
    "Curves": curves.section,
    "Scores": scores.section,
    "Methods": methods.section,
}
_APART = "By dataset or slice"
_AT_HAND = ("Bag size", "Results", _APART, "Where the models differ", "Curves")


class Report:
    """A comparison as one page that needs no network. In a notebook it shows itself.

    Parameters
    ----------
    comparison
        What `compare` returned.
    title
        The page's heading.
    groups
        The columns to break the ranks down by. By default these are all that have a few distinct values.
    digits
        The decimals of scores.
    highlight
        A method that is to stand out.
    figure_width, font
        The width of the figures in inches, and an installed font for them.

    Examples
    --------
    >>> from bagbench.analysis import compare
    >>> rows = [{"dataset": "a", "svm": 0.9, "tree": 0.8}, {"dataset": "b", "svm": 0.8, "tree": 0.7}]
    >>> "svm" in Report(compare(rows, higher_is_better=True)).html
    True
    """

    def __init__(
        self,
        comparison: Comparison,
        title: str | None = None,
        groups: Sequence[str] = (),
        *,
        digits: int | None = None,
        highlight: str | None = None,
        figure_width: float | None = None,
        font: str | None = None,
    ) -> None:
        if digits is not None and digits not in range(8):
            raise InputError(f"--digits is {digits}. Give a whole number from 0 to 7.")
        if figure_width is not None and not 3 <= figure_width <= 20:
            raise InputError(f"--figure-width is {figure_width}. Give inches, from 3 to 20.")
        self._comparison = comparison
        size = f"{counted(comparison.n_methods, 'method')} on {comparison.about.evidence}"
        self._title = (
            title or (not comparison.about.is_merged and comparison.about.run.title) or f"A comparison of {size}"
        )
        most_labels = min(MOST_GROUPS, comparison.n_datasets - 1)
        usual_groups = [name for name, labels in comparison.about.groups.items() if 1 < len(set(labels)) <= most_labels]
        highlight = highlight and comparison.method_named("--highlight", highlight)
        look = drawing.Look(figure_width and 72 * figure_width, highlight, tuple(comparison.order))
        self._page = Context(comparison, list(groups) or usual_groups, digits, look)
        self._fonts, self._lacking = drawing.fonts_for(
            [*comparison.order, comparison.about.metric, *_labels(comparison)], font
        )

    @cached_property
    def _sections(self) -> dict[str, list[Block]]:
        sections = {title: blocks for title, section in SECTIONS.items() if (blocks := section(self._page))}
        if self._comparison.leading_result and "Leaderboard" in sections:  # it follows what the verdict leads with
            sections = {title: sections[title] for title in sorted(sections, key=lambda title: title not in _AT_HAND)}
        if self._comparison.about.cohorts:
            sections = {title: sections[title] for title in sorted(sections, key=lambda title: title != _APART)}
        for table in (leaf for blocks in sections.values() for leaf in leaves(blocks) if isinstance(leaf, Table)):
            table.highlight = self._page.look.highlight
        return sections

    @property
    def _leaves(self) -> list[Block]:
        return [leaf for blocks in self._sections.values() for leaf in leaves(blocks)]

    @property
    def figures(self) -> dict[str, Drawing]:
        """The matplotlib figures, by the names of their files. A change to one shows in `save` and `export`."""
        with drawing.style(self._fonts):
            return {leaf.name: leaf.drawn for leaf in self._leaves if isinstance(leaf, Figure)}

    @cached_property
    def cautions(self) -> list[str]:
        """What the page asks its reader to keep in mind."""
        lines = self._comparison.cautions
        if unranked := self._comparison.unranked_metrics:
            lines.insert(
                len(self._comparison.about.reading_cautions),
                "These metrics are not ranked, because bagbench cannot tell which way is better: "
                f"{listing(unranked, 20)}. "
                "To rank one, give it as --metric, with --lower-is-better or --higher-is-better.",
            )
        return lines

    @property
    def html(self) -> str:
        """The whole page."""
        lines = self._comparison.verdict
        if self._comparison.claims:
            lines.append(tally(self._comparison.claims))
        with drawing.style(self._fonts):
            return render(
                "report.html",
                title=self._title,
                summary=self._comparison.about.summary,
                verdict=lines,
                cautions=self.cautions,
                sections=self._sections,
            )

    def save(self, path: str | PathLike[str]) -> None:
        """Write the page."""
        write_file(Path(path), self.html)

    def _repr_html_(self) -> str:
        return (
            f'<iframe srcdoc="{escape(self.html)}" sandbox="allow-scripts" '
            'style="width:100%;height:800px;border:0"></iframe>'
        )

    def export(self, folder: str | PathLike[str], *, tidy: bool = False) -> list[str]:
        """Write the figures and tables to a folder for a paper, and return a list of warnings.

        Each figure is written as SVG, PDF and PNG, and each table as LaTeX, Markdown and CSV. `paper.tex` includes them
        all. With `tidy`, the less used files go into the subfolder `more`, as they do on the command line.
        """
        figures = [leaf for leaf in self._leaves if isinstance(leaf, Figure)]
        tables = [leaf for leaf in self._leaves if isinstance(leaf, Table)]
        with drawing.style(self._fonts):
            unusual = exports.export(
                Path(folder), self._title, prose.methods_paragraph(self._comparison)[0], figures, tables, tidy
            )
        warnings = []
        if self._lacking:
            warnings.append(
                f"No installed font has '{self._lacking}', so the PDF and PNG figures show boxes there. "
                "Install one that does."
            )
        if unusual:
            warnings.append(
                f"pdfLaTeX's fonts lack '{unusual[:40]}'. "
                "Compile the tables with XeLaTeX or LuaLaTeX and a font that has them."
            )
        return warnings


def _labels(comparison: Comparison) -> list[str]:
    """The names of datasets, slices and classes that figures may show."""
    mistakes = comparison.mistakes
    confusions = (
        [counts for name in mistakes.evidence for counts in mistakes.confusions(name).values()] if mistakes else []
    )
    slices = [label for column, results in comparison.by_slice.items() for label in (column, *results)]
    datasets = comparison.about.datasets if mistakes or comparison.leading_result else []
    return [*datasets, *slices, *{true for counts in confusions for true, _ in counts}]
