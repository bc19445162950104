"""Bags that occur more than once, and so can be on both sides of a split."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Self

import numpy as np

from .dataset import Dataset
from .files import counted, listing
from .lazy import Bags, LazyBags, take


def copies_caution(data: Dataset, name: str = "") -> str:
    """Empty if there are no copies, or if the dataset's groups or parts keep them together."""
    if isinstance(data.bags, LazyBags):
        digests = [source.digest for source in data.bags.sources]
    else:  # the order of a bag's instances means nothing
        digests = [hashlib.sha256(b"".join(sorted(map(bytes, bag + 0.0)))).hexdigest() for bag in data.bags]
    alike = defaultdict(list)
    for index, digest in enumerate(digests):
        alike[digest].append(index)
    copies = [own for own in alike.values() if len(own) > 1 and data.can_be_parted(own)]
    if not copies:
        return ""
    named = listing((" = ".join(data.bag_ids[index] for index in own[:3]) for own in copies), 3)
    count = counted(sum(map(len, copies)), "row" if data.tabular else "bag")
    return (
        f"{name or data.name} has {count} that are copies of one another ({named}). "
        "If one copy is used for training and another for testing, the test is too easy."
        " Remove the copies, or put them in one group (group_column)."
    )


@dataclass(frozen=True)
class TrainingBags:
    """Enough of a model's training bags to know them again, without their features."""

    digests: frozenset[bytes]
    names: frozenset[str]
    groups: frozenset[str]
    group_name: str
    do_names_show_groups: bool  # as P17_slide2 shows its patient, P17

    @classmethod
    def of(cls, data: Dataset, places: np.ndarray) -> Self:
        names = [data.bag_ids[place] for place in places]
        groups = [] if data.groups is None else data.groups[places].tolist()
        digests = frozenset(map(_digest, take(data.bags, places)))
        # Every file numbers its own rows or bags from the start, so a bare number tells nothing.
        telling = frozenset(name for name in names if not name.isdecimal())
        do_names_show_groups = bool(groups) and all(
            group in _beginnings(name) for name, group in zip(names, groups, strict=True)
        )
        return cls(digests, telling, frozenset(groups), data.group_name, do_names_show_groups)

    def among(self, bags: Bags) -> np.ndarray:
        """For each bag, whether it has the very instances of a training bag."""
        return np.array([_digest(bag) in self.digests for bag in bags])

    def cautions(self, new: Dataset, source: str, is_known: np.ndarray) -> list[str]:
        """`is_known` is what `among` gave."""
        names = np.array(new.bag_ids)
        is_named = ~is_known & np.isin(names, list(self.names))
        is_kin = ~is_known & ~is_named & self._share_a_group(new)
        kinds = [
            (is_known, "among the training bags", "The model has seen their labels, so"),
            (is_named, "named like a training bag, with other features", "If they are the same cases,"),
            (is_kin, f"from a {self.group_name} that is in the training data too", "If that is the same one,"),
        ]
        return [
            f"{source}: {found.sum():,} of {counted(len(names), 'bag')} {'is' if found.sum() == 1 else 'are'} {what} "
            f"({listing(names[found], 4)}). {why} their predictions are no fair test. Leave them out of any score."
            for found, what, why in kinds
            if found.any()
        ]

    def _share_a_group(self, new: Dataset) -> np.ndarray:
        """A folder of bags has no column of groups, but its names may show them."""
        if new.groups is not None:
            return np.isin(new.groups, list(self.groups))
        return np.array([self.do_names_show_groups and bool(_beginnings(name) & self.groups) for name in new.bag_ids])


def _beginnings(name: str) -> set[str]:
    """Up to the end of each run of letters or digits but the last, so that P17b begins with P17 and not with P1."""
    return {name[: match.end()] for match in re.finditer(r"\d+|[^\W\d_]+", name)} - {name}


def _digest(bag: np.ndarray) -> bytes:
    """The same in any format, in single or double precision, and for any order of the instances."""
    with np.errstate(over="ignore"):
        rows = np.where(np.isnan(bag), np.nan, bag + 0.0).astype(np.float32, order="C")
    return hashlib.sha256(b"".join(sorted(map(bytes, rows)))).digest()[:16]
