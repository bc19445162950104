"""Each kernel's exponent in bag size. With --save, it becomes the one that reports show."""

import json
import sys
import timeit

import numpy as np
from bagbench.benchmark import kernels
from bagbench.benchmark.harness.provenance import hardware
from bagbench.benchmark.study.loading import REFERENCE

N_BAGS, N_FEATURES, SIZES = 16, 10, (128, 256, 512, 1024)


def exponent(name: str) -> float:
    kernel, rng, seconds = getattr(kernels, name)(), np.random.default_rng(0), []
    for size in SIZES:
        bags = list(rng.normal(size=(N_BAGS, size, N_FEATURES)))
        kernel(bags[:2])
        seconds.append(min(timeit.repeat(lambda given=bags: kernel(given), number=1, repeat=3)))
    return round(float(np.polyfit(np.log(SIZES), np.log(seconds), 1)[0]), 2)


if __name__ == "__main__":
    found = {"hardware": hardware(), "bags": N_BAGS, "features": N_FEATURES, "bag_sizes": SIZES}
    found["exponents"] = {name: exponent(name) for name in ("EMD", "MMD", "NSK", "MiGraph", "YARDS", "Box")}
    print(text := json.dumps(found, indent=1))
    if "--save" in sys.argv:
        (REFERENCE / "scaling.json").write_text(text + "\n")
