"""What the default settings find in real patients, as the table of docs/validation.md.

python -m benchmarks clinical
python -m benchmarks.clinical --keep FOLDER
"""

import argparse
import tempfile
from itertools import chain
from pathlib import Path

from benchmarks import clinical_fluency, clinical_speech
from benchmarks.timing import print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="Keep the speech measures here, for the next run.")
    kept = parser.parse_args().keep
    with tempfile.TemporaryDirectory() as scratch:
        rows = chain(clinical_speech.rows((kept or Path(scratch)).absolute()), clinical_fluency.rows())
        print_table(["Check", "Cohort", "Result"], rows)


if __name__ == "__main__":
    main()
