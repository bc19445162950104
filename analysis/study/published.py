"""A run's scores beside the figures that its study quotes from other people's work."""

import math
from typing import NamedTuple

from ...data.files.run_format import PublishedFacts
from ..model import ScoreTable


class Beside(NamedTuple):
    method: str
    dataset: str
    ours: float
    published: float


class Published(NamedTuple):
    facts: PublishedFacts
    cells: list[Beside]  # those that have both figures, in the order of the study

    @property
    def caption(self) -> str:
        return f"Our {self.facts.metric} beside the published figures, which are not ours: {self.facts.source}"


def beside_published(table: ScoreTable, facts: PublishedFacts) -> Published:
    measure, cells = table.measures.get(facts.metric), []
    for method, scores in facts.scores.items():
        for dataset, score in scores.items():
            if measure and method in table.methods and dataset in table.datasets:
                ours = float(measure.values[table.datasets.index(dataset), table.methods.index(method)])
                cells.append(Beside(method, dataset, ours, score))
    return Published(facts, [cell for cell in cells if not math.isnan(cell.ours)])
