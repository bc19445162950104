"""Measures every simulated world, and writes the tables into the manual. With --trials or --only, it only prints."""

import argparse
import re
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import boards, claims, examples, gate_alarms, gate_losses, one_dataset, over_datasets
from .world import Rates, World, measure

TRIALS = 1000
_PAGE = Path(__file__).parents[2] / "docs" / "explanation" / "error-rates.md"
# Each part's table follows a comment on the page, such as <!-- calibration: leaderboards -->.
_PARTS = {
    "leaderboards": over_datasets.LEADERBOARDS,
    "tests over datasets": over_datasets.TESTS,
    "gaps": boards.GAPS,
    "many methods": boards.MANY,
    "fixed datasets": boards.FIXED,
    "predictions": one_dataset.EXAMPLES,
    "clusters, tries, seeds and slices": examples.DESIGNS,
    "seeds and folds": one_dataset.REPEATS,
    "a few datasets": examples.DATASETS,
    "detect": examples.PLANS,
    "claims": claims.CLAIMS,
    "gate unchanged": gate_alarms.UNCHANGED,
    "gate losses": gate_losses.WORLDS,
}
_RARELY = 0.1  # an interval that is given less often than this has too few trials for a rate


class Row(NamedTuple):
    world: str
    coverage: str
    false_positives: str
    caught: str


def _coverage(name: str, rates: Rates) -> str:
    if rates.given[name] < _RARELY:
        return f"{name} left out"
    left_out = f" (left out of {1 - rates.given[name]:.0%})" if rates.given[name] < 0.99 else ""
    return f"{name} {100 * rates.coverage[name]:.1f}{left_out}"


def _row(world: World, rates: Rates) -> Row:
    caution = f" (cautioned in {rates.cautioned:.0%})" if rates.cautioned >= 0.01 else ""
    return Row(
        world.name + caution,
        ", ".join(_coverage(name, rates) for name in rates.given),
        ", ".join(f"{name} {100 * rate:.1f}" for name, rate in rates.false_positives.items()),
        ", ".join(f"{name} {100 * rate:.0f}" for name, rate in rates.caught.items()),
    )


def _table(part: str, rows: Sequence[Row]) -> str:
    """As Markdown, without the columns that are empty."""
    coverage = "Differences found, in %" if part == "detect" else "Coverage, in %"
    headings = Row("Simulated results", coverage, "False positives, in %", "Losses caught, in %")
    filled = [column for column in range(len(headings)) if any(row[column] for row in rows)]
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(line[column] for column in filled)} |\n" for line in lines)


def _write_into_page(part: str, rows: Sequence[Row]) -> None:
    marker = f"<!-- calibration: {part} -->\n\n"
    before, after = _PAGE.read_text(encoding="utf-8").split(marker)
    _PAGE.write_text(before + marker + _table(part, rows) + re.sub(r"^(\|.*\n)*", "", after), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=TRIALS)
    parser.add_argument("--only", default="", help="a pattern for the names of the parts and their worlds")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        for part, worlds in _PARTS.items():
            if chosen := [world for world in worlds if re.search(options.only, f"{part} {world.name}")]:
                rows = list(map(_row, chosen, pool.map(partial(measure, n_trials=options.trials), chosen)))
                print(_table(part, rows), flush=True)
                if options.trials == TRIALS and not options.only:
                    _write_into_page(part, rows)


if __name__ == "__main__":
    main()
