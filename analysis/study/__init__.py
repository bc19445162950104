"""What only the run of a study has: its claims, the published figures that it quotes, and its curves."""
