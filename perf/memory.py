"""Time and peak memory of one NSK Gram matrix, on random bags of TRX's shape and of ten times its instances."""

import time

import numpy as np
from bagbench.benchmark.harness.provenance import hardware, peak_bytes
from bagbench.benchmark.kernels import NSK

if __name__ == "__main__":
    NSK()([np.eye(2)])
    print(f"{hardware()}; {peak_bytes() / 1e6:.0f} MB before any bag")
    for instances in (26_611, 266_110):
        bags = np.array_split(np.random.default_rng(0).normal(size=(instances, 8)), 193)
        start = time.perf_counter()
        NSK(0.1)(bags)
        print(f"{instances:,} instances: {time.perf_counter() - start:.1f} s, peak {peak_bytes() / 1e6:.0f} MB")
