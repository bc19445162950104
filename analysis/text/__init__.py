"""A comparison in words and as JSON. Nothing is estimated or tested here."""
