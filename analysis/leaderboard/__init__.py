"""What a table of scores shows: ranks, their tests, aggregate measures, fragility and Pareto fronts."""
