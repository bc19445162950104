"""How two of bagbench's runs differ, apart from their scores."""

from dataclasses import dataclass
from functools import cached_property

from ...data.files import listing
from ...data.files.baseline_format import Baseline
from ...data.files.run_format import Manifest
from ..model import Cell
from .evidence import Evidence


@dataclass(frozen=True)
class StudyChanges:
    """For results that are not from runs, nothing is known to differ."""

    old: Baseline | Manifest
    new: Baseline | Manifest

    @cached_property
    def _protocol(self) -> dict[str, str]:
        return self.new.protocol.changes_from(self.old.protocol) if self.old.protocol and self.new.protocol else {}

    @cached_property
    def _is_data_the_same(self) -> dict[str, bool]:
        now = {name: facts.data_hash for name, facts in self.new.datasets.items() if facts.data_hash}
        return {name: f.data_hash == now[name] for name, f in self.old.datasets.items() if f.data_hash and name in now}

    @cached_property
    def with_other_data(self) -> list[str]:
        return [name for name, is_same in self._is_data_the_same.items() if not is_same]

    def has_same_data(self, dataset: str) -> bool:
        return self._is_data_the_same.get(dataset, False)

    def has_other_seeds(self, old: Evidence, new: Evidence) -> bool:
        """The best results so far may be of another seed than the baseline's protocol, so their outputs say."""
        if not self.old.protocol or not self.new.protocol:
            return False
        if old.examples and new.examples:
            return old.examples.repeats[0].repeat != new.examples.repeats[0].repeat
        return "seed" in self._protocol

    def has_other_draws(self, cell: Cell, old: Evidence, new: Evidence) -> bool:
        """Whether a search chose among other random candidates. A changed parameter is no such luck."""
        if not self.has_other_seeds(old, new) and "draw_scheme" not in self._protocol:
            return False
        facts = self.new.methods.get(cell[1]) if isinstance(self.new, Manifest) else None
        return facts is None or facts.draws > 1

    def cautions(self, has_reruns: bool) -> list[str]:
        cautions, differing = [], dict(self._protocol)
        if self.with_other_data:
            cautions.append(f"The data differ between the two runs for: {listing(self.with_other_data)}.")
        if has_reruns:
            differing.pop("seed", None)
        if is_of_first_release := differing.pop("draw_scheme", None):
            cautions.append(
                "One side drew its parameters to try in the older way (draw_scheme = 1), "
                "so the two differ as if the seed had changed. "
                "Write the baseline again, so that the gate can catch smaller losses."
            )
        if differing:
            cautions.append(f"The two runs' protocols differ ({listing(differing.values())}).")
        old, new = self.old.methods, self.new.methods
        redefined = [name for name in old if name in new and old[name].definition != new[name].definition]
        if redefined and not is_of_first_release:
            cautions.append(f"The parameters or search differ between the two runs for: {listing(redefined)}.")
        return cautions
