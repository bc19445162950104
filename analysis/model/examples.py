"""The per-example outputs behind the scores on one dataset."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from ...data.metric_types import Outputs


@dataclass(frozen=True)
class Examples:
    outputs: Mapping[str, tuple[Outputs, ...]]  # by each method's name in the files, and then for each repeat
    cluster_name: str = ""  # what the outputs' clusters are, such as "patient"


def digest(outputs: Outputs) -> str:
    """The same for the same examples with the same true labels. Baselines store it, so it may not change."""
    truth = [] if outputs.truth is None else outputs.truth.tolist()
    labels = [f"{label:.5g}" if isinstance(label, float) else label for label in truth]
    return sha256("\0".join([*outputs.ids, *labels]).encode(errors="replace")).hexdigest()[:16]
