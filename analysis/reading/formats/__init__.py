"""Files whose format is known, and so need no guessing. Each tool has a module."""
