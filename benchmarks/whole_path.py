"""Whole commands, timed from a cold start.

python -m benchmarks.whole_path [startup | interfaces | many_themes | workers | orchestration]...
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.real_studies import librispeech_sex, nour2023, uams_pd
from benchmarks.timing import print_table, timed
from mci_assets.core.csv_files import write_records
from mci_assets.core.files import remove
from samples.studies import add_people, change_params, make_study, rows

Rows = Iterator[tuple[str, float]]
MEASURE = (
    "from mci_assets.analysis.open_study import OpenStudy, Study;"
    "opened = OpenStudy(Study.at('.')); opened.run(opened.themes()[0]).measured"
)


def seconds(folder: Path, program: str, *arguments: object, best_of: int = 1) -> float:
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    run = lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True)  # noqa: E731
    return min(timed(run).wall_s for _ in range(best_of))


def startup(root: Path) -> Rows:
    make_study(root)
    yield "Importing torch", seconds(root, "python", "-c", "import torch", best_of=3)
    yield "`mci --help`", seconds(root, "mci", "--help", best_of=3)
    yield "`mci status`", seconds(root, "mci", "status", best_of=3)


def interfaces(root: Path) -> Rows:
    """53 real word lists, with the default settings. Each interface redoes them with a new seed."""
    seconds(nour2023(root), "mci", "init")
    yield "First `mci run`", seconds(root, "mci", "run")
    ways = {
        "`mci run`": ["mci", "run"],
        "`dvc repro`": ["dvc", "repro"],
        "Dagster's `update_study`": [
            "dagster",
            "job",
            "execute",
            "-mmci_assets.definitions",
            "-jupdate_study",
        ],
        "Python's `run_study`": ["python", "-c", "import mci_assets; mci_assets.run_study()"],
    }
    for seed, (name, command) in enumerate(ways.items(), 1):
        change_params(root, seed=seed)
        yield f"All models again, by {name}", seconds(root, *command)
    yield "`mci predict`", seconds(root, "mci", "predict", "data/lists/101.txt")
    (root / "results/report.html").unlink()
    yield "Writing the report again", seconds(root, "mci", "run")


def many_themes(root: Path) -> Rows:
    """2,000 typed lists in 50 themes, with small models, so that bookkeeping is most of the work."""
    make_study(root, people=0)
    change_params(root, compute={"workers": None}, evaluation={"repeats": 1, "permutations": 0})
    for theme in range(50):
        add_people(root, range(40 * theme, 40 * theme + 40), theme=f"theme-{theme}", age=70)
    yield "First run of 2,000 lists in 50 themes", seconds(root, "mci", "run")
    yield "Again, with nothing changed", seconds(root, "mci", "run", best_of=2)


def workers(root: Path) -> Rows:
    """Measuring 81 real recordings, four times. Different ends, all past the true one, prevent reuse."""
    table = uams_pd(root) / "data/recordings.csv"
    write_records(table, [row | {"end_s": 100 + part} for row in rows(table) for part in range(4)])
    for count in (1, 2):
        change_params(root, compute={"workers": count})
        shutil.rmtree(root / ".mci", ignore_errors=True)
        yield (
            f"Measuring 324 vowels with {count} of {os.cpu_count()} workers",
            seconds(root, "python", "-c", MEASURE),
        )


def orchestration(root: Path) -> Rows:
    """48 real readers, from sound to report. Then again, with only the store kept."""
    seconds(librispeech_sex(root), "mci", "init")
    yield "First run of librispeech_sex", seconds(root, "mci", "run")
    for made in ("results", "data.dvc", ".dvc/cache", ".mci/dagster", ".mci/mlflow.db", ".mci/themes"):
        remove(root / made)
    yield "Its start-up, Dagster, DVC, MLflow and report alone", seconds(root, "mci", "run")


PARTS = {part.__name__: part for part in (startup, interfaces, many_themes, workers, orchestration)}

if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        chosen = sys.argv[1:] or PARTS
        print_table(["Work", "Wall, s"], (row for name in chosen for row in PARTS[name](Path(scratch, name))))
