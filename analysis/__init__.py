"""Statistics over a table of scores: `compare` for a report, `gate` for a CI build."""

from ..data.files import InputError
from .api import compare
from .comparison import Comparison
from .gating import GateResult, assert_no_regression, gate, write_baseline

__all__ = ["Comparison", "GateResult", "InputError", "assert_no_regression", "compare", "gate", "write_baseline"]
