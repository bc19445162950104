"""One file for each part of the page. Its `section` gives blocks, and one that gives none is left out."""
