"""Bag kernels, scikit-learn estimators on them, and the harness that runs studies."""

from .estimators import BagMKL, BagNuSVC, BagRidge, BagSVC, BagSVR
from .preprocessing import BagScaler

__all__ = ["BagMKL", "BagNuSVC", "BagRidge", "BagSVC", "BagSVR", "BagScaler"]
