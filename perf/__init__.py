"""Benchmarks. `make bench-NAME` runs one; docs/performance.md and docs/gate.md give their results."""
