"""Teams' generators against each other's solvers, on tasks in either of Algobattle's formats."""
