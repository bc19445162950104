"""The interquartile mean of all runs on all datasets."""

from collections.abc import Sequence

import numpy as np

from .jackknife import Jackknife


def interquartile_jackknife(runs: Sequence[tuple[np.ndarray, np.ndarray]], units: np.ndarray) -> Jackknife:
    """`runs` has, for each method, its scores and the dataset of each.

    The mean is without the lowest and highest quarter, rounded down. It varies as does the mean of the scores clipped
    at the quartiles, divided by the share that is kept (Tukey and McLaughlin, Sankhya 1963).
    """
    values, kept_shares, clipped_means, counts = [], [], [], []
    for scores, datasets in runs:
        kept = np.sort(scores)[len(scores) // 4 : len(scores) - len(scores) // 4]
        values.append(kept.mean())
        kept_shares.append(len(kept) / len(scores))
        counts.append(np.bincount(datasets))
        clipped_means.append(np.bincount(datasets, np.clip(scores, kept[0], kept[-1])) / counts[-1])
    clipped = Jackknife.of_means(np.transpose(clipped_means), units, np.transpose(counts))
    without_each = values + (clipped.without_each - clipped.values) / kept_shares
    return Jackknife(np.array(values), without_each, clipped.sizes, kept_share=min(kept_shares))
