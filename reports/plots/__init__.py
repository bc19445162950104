"""One file for each figure. They draw what they are given, and know nothing of a comparison."""
