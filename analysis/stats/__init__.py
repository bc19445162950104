"""Estimates and tests: arrays in, records out. Nothing here knows of tables, files or sentences."""
