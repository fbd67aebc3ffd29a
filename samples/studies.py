"""Small studies: of synthetic word lists, or of given rows."""

import csv
import json
import random
import subprocess
import sys
from pathlib import Path

import yaml

from mci_assets.core.csv_files import write_records
from mci_assets.core.files import write_text
from mci_assets.study.params import overlay

ALIKE = ["flag", "flat", "flap", "flash", "flame", "flask", "flake", "flare", "flax", "flan", "flab", "flack"]
UNLIKE = [
    "fig",
    "foot",
    "funny",
    "feather",
    "fabric",
    "frozen",
    "fish",
    "fox",
    "fuel",
    "fence",
    "farm",
    "fry",
]
QUICK = {
    "evaluation": {"repeats": 2, "permutations": 19},
    "fluency": {"folds": 3, "models": {"trees": 5, "grid": False}},
    "compute": {"workers": 1},
    "automation": {"version_data": False},
}


def person_id(number):
    return f"PATIENT-7c41e9-{number:03}"


def word_list(number):
    """People with an odd number have MCI, and stay with words that sound alike."""
    draw = random.Random(number)
    return "\n".join(draw.sample(ALIKE if number % 2 else UNLIKE + ALIKE[:2], draw.randint(7, 12)))


def add_people(root, numbers, theme="letter-f", **columns):
    people, recordings = rows(root / "data/participants.csv"), rows(root / "data/recordings.csv")
    (root / "data/lists").mkdir(parents=True, exist_ok=True)
    for number in numbers:
        person = person_id(number)
        if person not in [row["participant"] for row in people]:
            diagnosis = "MCI" if number % 2 else "control"
            people.append({"participant": person, "diagnosis": diagnosis, "age": 70 + number // 2} | columns)
        (root / f"data/lists/{person}.txt").write_text(word_list(number))
        recordings.append(
            {"participant": person, "task": "fluency", "theme": theme, "language": "en", "prompt": "F"}
            | {"transcript": f"lists/{person}.txt"}
        )
    write_records(root / "data/participants.csv", people)
    write_records(root / "data/recordings.csv", recordings)


def change_params(root, **changes):
    file = root / "params.yaml"
    file.write_text(yaml.safe_dump(overlay(yaml.safe_load(file.read_text()), changes)))


def make_study(root, people=20):
    root.mkdir(parents=True, exist_ok=True)
    (root / "params.yaml").write_text(yaml.safe_dump(QUICK))
    add_people(root, range(people))
    return root


def rows(file):
    if not file.exists():
        return []
    with file.open(encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))


def write_study(root: Path, people: list[dict], recordings: list[dict], params: dict) -> Path:
    write_records(root / "data" / "participants.csv", people)
    write_records(root / "data" / "recordings.csv", recordings)
    write_text(root / "params.yaml", yaml.safe_dump(params))
    return root


def run(root: Path) -> dict:
    """Run a study of one theme, and give its metrics."""
    subprocess.run(
        [sys.executable, "-m", "mci_assets", "run", "--study", root], check=True, stdout=sys.stderr
    )
    (themes,) = json.loads((root / "results" / "metrics.json").read_bytes()).values()
    (metrics,) = themes.values()
    return metrics
