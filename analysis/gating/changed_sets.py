"""What the gate makes of examples that only one side has."""

from collections import defaultdict

from ...data.files import counted, listing
from .matching import SetChange
from .pairing import Absence, Pairing, Place
from .result import ExampleChange


def absences(pairing: Pairing, allow_removed: float) -> dict[Place, Absence]:
    """Those of the pairing, and those of scores that lost more than this share of their examples."""
    found = {}
    for place, match in pairing.matches.items():
        if match.sets.n_removed > allow_removed * match.sets.n_before * (1 + 1e-9):
            found[place] = Absence("missing", f"{_how_many(match.sets)}{_which(match.sets)} {_cure(match.sets)}")
    return found | pairing.absences


def example_changes(pairing: Pairing) -> list[ExampleChange]:
    return [
        ExampleChange(*pairing.name(place), sets.added, sets.n_removed, sets.removed, sets.is_new_sample)
        for place, match in pairing.matches.items()
        if (sets := match.sets).added or sets.n_removed or sets.is_new_sample
    ]


def notes(pairing: Pairing, absent: dict[Place, Absence]) -> list[str]:
    """Methods that share a test set share a note."""
    places: dict[tuple[str, str], list[Place]] = defaultdict(list)  # by the words before and after their names
    for place, match in pairing.matches.items():
        sets = match.sets
        if sets.is_new_sample:
            start = "The examples cannot be paired with the baseline's"
            end = (
                ", so they are tested unpaired, as a new sample. That catches only larger losses. If a column "
                "identifies the examples, name it with --id-column, also when you write the baseline."
            )
            places[start, end].append(place)
        if sets.added:
            start = f"{counted(len(sets.added), 'new example')} did not count"
            places[start, f": {listing(sets.added, 5)}. Update the baseline to gate them."].append(place)
        if sets.n_removed and place not in absent:
            places[_how_many(sets), f"{_which(sets)} --allow-removed covers that."].append(place)
    return [start + pairing.named(found) + end for (start, end), found in places.items()]


def _how_many(sets: SetChange) -> str:
    verb = "is" if sets.n_removed == 1 else "are"
    return f"{sets.n_removed:,} of the baseline's {sets.n_before:,} examples {verb} gone"


def _which(sets: SetChange) -> str:
    text = f": {listing(sets.removed, 5)}." if sets.removed else "."
    if sets.n_relabelled:
        text += f" That counts {sets.n_relabelled:,} with another true label now."
    if sets.n_incomplete:
        text += f" That counts {sets.n_incomplete:,} that only some tries or seeds lack."
    return text


def _cure(sets: SetChange) -> str:
    """A large --allow-removed would switch the check off, so none is suggested."""
    share = sets.n_removed / sets.n_before
    if enough := [step for step in (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1) if step >= share]:
        return f"If you intended that, give --allow-removed {enough[0]:g}, or write the baseline again."
    if share > 0.5 and 2 * len(sets.added) > sets.n_removed:
        return "If each run draws a new sample, put the run's name in its ids. It is then tested unpaired."
    return "If you intended that, write the baseline again."
