"""Does the evaluation tell the truth? `python -m benchmarks.simulations [NAME...]`."""

import sys

from benchmarks.timing import print_table
from samples.simulations import SIMULATIONS

if __name__ == "__main__":
    chosen = sys.argv[1:] or SIMULATIONS
    rows = ([name, what, float(value)] for name in chosen for what, value in SIMULATIONS[name]().items())
    print_table(["Simulation", "Metric", "Value"], rows)
