"""Benchmarks of bag kernels, statistical comparisons of methods, and a CI gate."""

__version__ = "1.0.0"
