"""How often each interval holds a known truth, and how often each test finds a difference where there is none."""
