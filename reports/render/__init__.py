"""Blocks as HTML, LaTeX, Markdown and CSV."""
