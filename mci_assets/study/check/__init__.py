"""`mci check`: the problems, a look at each file, and the cost of a run."""
