"""Does a study survive what happens to it? Each trial must end with the results of an undisturbed run.

python -m benchmarks.faults STUDY [kills | twins | cluster]...

STUDY is copied, and its params.yaml and data/ are left as they are.
"""

import sys
from pathlib import Path

from benchmarks.timing import print_table
from samples.faults import TRIALS, run_trials

if __name__ == "__main__":
    print_table(
        ["Trial", "What happened", "Same results"],
        run_trials(Path(sys.argv[1]), sys.argv[2:] or list(TRIALS)),
    )
