"""Friedman, Nemenyi and all-pairs Wilcoxon-Holm from a DataFrame, beside a script on scipy and scikit-posthocs."""

import timeit
import tracemalloc
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scikit_posthocs
from bagbench.analysis import compare
from bagbench.benchmark.harness.provenance import hardware
from scipy import stats


def script(frame: pd.DataFrame) -> Any:
    columns = frame.to_numpy().T
    nemenyi = scikit_posthocs.posthoc_nemenyi_friedman(frame)
    return (
        stats.friedmanchisquare(*columns),
        nemenyi,
        scikit_posthocs.posthoc_wilcoxon(columns.tolist(), p_adjust="holm"),
    )


def ours(frame: pd.DataFrame) -> Any:
    result = compare(frame)
    return result.friedman, result.adjusted("nemenyi"), result.adjusted("wilcoxon", "holm")


if __name__ == "__main__":
    print(hardware())
    for n, k, repeats in ((72, 6, 20), (1000, 50, 3), (10_000, 50, 3)):
        scores = np.random.default_rng(0).normal(0.8 + 0.001 * np.arange(k), 0.04, (n, k)).round(3)
        frame = pd.DataFrame(scores, index=[f"d{i}" for i in range(n)], columns=[f"m{j}" for j in range(k)])
        theirs, mine = (min(timeit.repeat(partial(work, frame), number=1, repeat=repeats)) for work in (script, ours))
        tracemalloc.start()
        ours(frame)
        print(
            f"{n} x {k}: script {theirs:.3f} s, bagbench {mine:.3f} s and "
            f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
        )
        tracemalloc.stop()
