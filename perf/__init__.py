"""Benchmarks. `make bench-NAME` runs one, and the pages in docs/explanation give their results."""
