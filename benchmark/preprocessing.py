"""Z-scores over instances."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ..data.dataset import Bags, check_bags


class BagScaler(TransformerMixin, BaseEstimator):
    """Z-scores each feature over all instances of the fitted bags. A constant feature is only shifted."""

    def fit(self, bags: Any, y: Any = None) -> Self:
        instances = np.concatenate(check_bags(bags))
        first = instances[0].copy()
        instances -= first  # makes a constant feature exactly 0, whatever its mean would round to
        shift = instances.mean(axis=0)
        instances -= shift
        spread = np.sqrt(np.einsum("ij,ij->j", instances, instances) / len(instances))
        self.mean_, self.scale_ = first + shift, np.where(spread > 0, spread, 1.0)
        return self

    def transform(self, bags: Any) -> Bags:
        check_is_fitted(self)
        return [(bag - self.mean_) / self.scale_ for bag in check_bags(bags, len(self.mean_))]
