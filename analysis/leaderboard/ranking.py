"""The methods of a table in order of mean rank, and the parts into which that table can be cut."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ...data.files import InputError, did_you_mean, listing
from ..model import Cell, ScoreTable
from ..settings import MOST_IN_ALL_PAIRS, Settings
from ..stats.elo import BradleyTerry
from ..stats.ties import Ranked, rank_rows, with_worst
from ..stats.units import unit_codes
from .families import family_means
from .selection import select, with_ranked_names
from .unequal_sets import places_on_shared

_MOST_SCALE_RATIO = 10
_DECIMALS_OF_A_FIT = 7  # so that methods with the same results tie


@dataclass(frozen=True, eq=False)
class Ranking:
    table: ScoreTable  # all that was read
    used: ScoreTable  # the part that ranks, tests and plots share, with the best method first
    ranked: Ranked  # of `used`
    settings: Settings
    missing: list[Cell]  # of the whole table, whether filled or not
    mean_ranks: dict[str, float]  # with gaps, those that are expected if every method had every dataset

    @classmethod
    def of(cls, table: ScoreTable, settings: Settings) -> Self:
        chosen, missing = select(table, settings)
        has_gaps = settings.missing == "pairwise" and bool(np.isnan(chosen.scores).any())
        ranked = rank_rows(chosen.scores, chosen.lower_by_dataset, settings.tolerance)
        if len(chosen.datasets) == 1 and (places := places_on_shared(chosen, settings)):
            ranked = ranked._replace(ranks=np.array([[places[name] for name in chosen.methods]]))
        mean_ranks = ranked.ranks.mean(axis=0)
        if has_gaps:  # a plain mean would reward a method for being absent where its strong rivals are present
            ranked, k = ranked.with_gaps(np.isnan(chosen.scores)), len(chosen.methods)
            mean_ranks = (k - (k - 1) * BradleyTerry.of(ranked.ranks).win_rates).round(_DECIMALS_OF_A_FIT)
        best_first = np.argsort(mean_ranks, kind="stable")
        used = chosen.select(range(len(chosen.datasets)), best_first)
        return cls(
            table=table,
            used=used,
            ranked=Ranked(*(matrix[:, best_first] for matrix in ranked)),
            settings=with_ranked_names(settings.completed(table.run, has_gaps), used),
            missing=missing,
            mean_ranks=dict(zip(used.methods, mean_ranks[best_first].tolist(), strict=True)),
        )

    @property
    def order(self) -> list[str]:
        return self.used.methods

    @property
    def ranks(self) -> np.ndarray:
        return self.ranked.ranks

    @property
    def n_datasets(self) -> int:
        return len(self.used.datasets)

    @property
    def n_methods(self) -> int:
        return len(self.order)

    @property
    def alpha(self) -> float:
        return self.settings.levels[0]

    @property
    def friedman_alpha(self) -> float:
        return self.settings.levels[1]

    @property
    def anchors(self) -> list[str]:
        return self.used.anchors.names if self.used.anchors else []

    @cached_property
    def columns(self) -> dict[str, int]:
        """Where each method stands in `order`."""
        return {name: column for column, name in enumerate(self.order)}

    @cached_property
    def has_gaps(self) -> bool:
        """Whether some of the methods that are ranked lack some datasets, as the policy "pairwise" allows."""
        return bool(np.isnan(self.ranks).any())

    @cached_property
    def datasets_of(self) -> dict[str, int]:
        """How many each method has a score of its own on: among all that were read, or with gaps all that are used."""
        if self.has_gaps:
            return dict(zip(self.order, np.isfinite(self.ranks).sum(axis=0).tolist(), strict=True))
        lacking = Counter(method for _, method in self.missing)
        return {name: len(self.table.datasets) - lacking[name] for name in self.order}

    @property
    def reference(self) -> str | None:
        """The method against which each other is tested, where there are too many to test all pairs."""
        return (self.settings.control or self.order[0]) if self.n_methods > MOST_IN_ALL_PAIRS else None

    @cached_property
    def scores(self) -> np.ndarray:
        """As means take them. A cell that is ranked last has its dataset's worst score, and a gap stays NaN."""
        return self.used.scores if self.has_gaps else with_worst(self.used.scores, self.used.lower_by_dataset)

    @cached_property
    def mean_scores(self) -> dict[str, float]:
        """NaN for a method with gaps, whose mean would tell more of its datasets than of itself."""
        return dict(zip(self.order, self.scores.mean(axis=0).tolist(), strict=True))

    @cached_property
    def scale_ratio(self) -> float:
        """How many times larger the scores are on one dataset than on another. 1 for shares and percentages."""
        sizes = np.nanmedian(np.abs(self.used.scores), axis=1)
        return float(sizes.max() / sizes[sizes > 0].min()) if sizes.any() and not self.table.full_scale else 1.0

    @property
    def has_one_scale(self) -> bool:
        """Whether a mean of raw scores says anything."""
        return self.table.measure.is_one_metric and self.scale_ratio <= _MOST_SCALE_RATIO

    @property
    def rope(self) -> float | None:
        """As given, or one point for a metric that has points."""
        if self.settings.rope is not None:
            return self.settings.rope
        return self.table.full_scale and self.table.full_scale / 100

    @cached_property
    def families(self) -> dict[str, int]:
        """The size of each family that has several datasets."""
        return {name: count for name, count in Counter(self.used.families).items() if name and count > 1}

    @cached_property
    def units(self) -> np.ndarray:
        """A code for each dataset, which those of a family share."""
        return unit_codes(self.used.families)

    @property
    def n_units(self) -> int:
        return int(self.units.max()) + 1

    # Parts of the table.

    def part(self, datasets: Sequence[str] | None = None, methods: Sequence[str] | None = None) -> Self:
        wanted_datasets, wanted_methods = set(datasets or self.used.datasets), set(methods or self.order)
        rows = [row for row, name in enumerate(self.used.datasets) if name in wanted_datasets]
        # In the order of the whole table, so that ties are broken as they are there.
        columns = [self.columns[name] for name in self.table.methods if name in wanted_methods and name in self.columns]
        return self.of(self.used.select(rows, columns), self.settings.for_part())

    def by_group(self, column: str) -> dict[str, Self]:
        groups = self.used.groups
        if column not in groups:
            known = f"Give one of: {listing(groups)}." if groups else "The table has none."
            raise InputError(
                f"--group: no column '{column}' has one value for each dataset.{did_you_mean(column, groups)} {known}"
            )
        datasets, labels = np.array(self.used.datasets, object), np.array(groups[column], object)
        parts = {}
        for label in sorted(set(labels)):
            with suppress(InputError):  # gaps may leave a group's methods with no order
                parts[label or "(blank)"] = self.part(datasets[labels == label].tolist())
        return parts

    @property
    def unranked_metrics(self) -> list[str]:
        directions = {name: measure.direction for name, measure in self.table.measures.items()}
        del directions[self.table.metric]
        return [name for name, direction in directions.items() if not (direction.is_known and direction.is_settled)]

    def on_metric(self, metric: str) -> Self:
        if metric in self.unranked_metrics:
            raise InputError(
                f"bagbench cannot tell which way '{metric}' is better. Compare it with --metric and --lower-is-better "
                "or --higher-is-better."
            )
        return self.of(
            replace(self.table, metric=metric),
            replace(self.settings, control=None, rope=None, detect=None, fixed_datasets=False),
        )

    def families_once(self) -> Self:
        """With each family as one dataset. The control and the rope stay as they are."""
        table = family_means(
            self.used, rescale=self.settings.scale_free or not self.has_one_scale, has_gaps=self.has_gaps
        )
        return self.of(table, replace(self.settings.for_part(), control=self.settings.control, rope=self.rope))
