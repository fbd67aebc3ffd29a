"""Studies made from public cohorts, run through `mci run`. None is MCI data.

python -m benchmarks.real_studies FOLDER [NAME...]
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import yaml

from benchmarks.timing import DATA, print_table, timed
from mci_assets.core.csv_files import write_records
from mci_assets.core.files import write_text
from mci_assets.report.wording import with_interval


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))


def write_study(root: Path, people: list[dict], recordings: list[dict], params: dict) -> Path:
    write_records(root / "data" / "participants.csv", people)
    write_records(root / "data" / "recordings.csv", recordings)
    write_text(root / "params.yaml", yaml.safe_dump(params))
    return root


def link_audio(root: Path, source: Path) -> None:
    if not (root / "data" / "audio").exists():
        (root / "data").mkdir(parents=True, exist_ok=True)
        (root / "data" / "audio").symlink_to(source)


def uams_pd(root: Path, data: Path = DATA) -> Path:
    """Parkinson's disease against controls, one held vowel each. The controls are far younger."""
    source = data / "cohort" / "uams_pd"
    rows = rows_of(source / "Demographics_age_sex.csv")
    link_audio(root, source / "audio")
    people = [
        {"participant": r["Sample ID"], "diagnosis": r["Label"], "age": r["Age"], "sex": r["Sex"]}
        for r in rows
    ]
    recordings = [
        {
            "participant": r["Sample ID"],
            "file": f"audio/{r['Sample ID']}.wav",
            "task": "speech",
            "theme": "vowel",
        }
        for r in rows
    ]
    return write_study(root, people, recordings, {"labels": {"positive": ["PwPD"]}})


def librispeech_sex(root: Path, data: Path = DATA) -> Path:
    """Women against men, one read sentence each: an effect that any voice model must find."""
    source = data / "cohort" / "librispeech_sex"
    rows = rows_of(source / "labels.csv")
    link_audio(root, source / "audio")
    people = [{"participant": r["participant"], "diagnosis": r["sex"]} for r in rows]
    recordings = [
        {"participant": r["participant"], "file": r["file"], "task": "speech", "language": "en"} for r in rows
    ]
    return write_study(root, people, recordings, {"labels": {"positive": ["F"], "negative": ["M"]}})


def nour2023(root: Path, data: Path = DATA) -> Path:
    """Schizophrenia against controls: five minutes of words in P, typed."""
    source = data / "fluency" / "nour2023"
    lists = defaultdict(list)
    for row in rows_of(source / "words.csv"):
        if row["task"] == "letter_p":
            lists[row["participant"]].append(row["word"])
    for person, words in lists.items():
        write_text(root / "data" / "lists" / f"{person}.txt", "\n".join(words))
    people = [
        {"participant": r["participant"], "diagnosis": r["group"], "age": r["age"]}
        | {"sex": {"0": "F", "1": "M"}.get(r["male"]), "education": r["yrs_ed"]}
        for r in rows_of(source / "participants.csv")
    ]
    recordings = [
        {"participant": person, "transcript": f"lists/{person}.txt", "task": "fluency"}
        | {"theme": "letter-p", "language": "en", "prompt": "P"}
        for person in lists
    ]
    params = {"labels": {"positive": ["schizophrenia"]}, "fluency": {"task_length_s": 300}}
    return write_study(root, people, recordings, params)


STUDIES = {build.__name__: build for build in (uams_pd, nour2023, librispeech_sex)}


def run(root: Path) -> dict:
    """Run a study of one theme, and give its figures."""
    subprocess.run(
        [sys.executable, "-m", "mci_assets", "run", "--study", root], check=True, stdout=sys.stderr
    )
    (themes,) = json.loads((root / "results" / "metrics.json").read_bytes()).values()
    (figures,) = themes.values()
    return figures


def main(folder: str, *names: str) -> None:
    rows = []
    for name in names or STUDIES:
        root = STUDIES[name](Path(folder, name))
        first = timed(lambda root=root: run(root))
        figures, again = first.value, timed(lambda root=root: run(root))
        rivals = [
            with_interval(figures["baselines"].get(b, {})) for b in ("demographics", "recording_conditions")
        ]
        model = figures["primary"]
        area = with_interval(figures["models"][model])
        rows.append(
            [
                name,
                figures["participants"],
                model,
                area,
                *rivals,
                figures["verdict"],
                first.wall_s,
                again.wall_s,
            ]
        )
    print_table(
        ["Cohort", "People", "Model", "AUC", "Demographics", "Conditions", "Verdict", "Run, s", "Again, s"],
        rows,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
