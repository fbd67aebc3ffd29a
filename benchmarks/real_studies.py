"""Studies made from public cohorts, run through `mci run`. None is MCI data.

python -m benchmarks.real_studies FOLDER [NAME...]
"""

import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.timing import print_table, timed
from mci_assets.core.files import write_text
from mci_assets.report.wording import with_interval
from samples import DATA
from samples.studies import rows, run, write_study


def link_audio(root: Path, source: Path) -> None:
    if not (root / "data" / "audio").exists():
        (root / "data").mkdir(parents=True, exist_ok=True)
        (root / "data" / "audio").symlink_to(source)


def uams_pd(root: Path, data: Path = DATA) -> Path:
    """Parkinson's disease against controls, one held vowel each. The controls are far younger."""
    source = data / "cohort" / "uams_pd"
    table = rows(source / "Demographics_age_sex.csv")
    link_audio(root, source / "audio")
    people = [
        {"participant": r["Sample ID"], "diagnosis": r["Label"], "age": r["Age"], "sex": r["Sex"]}
        for r in table
    ]
    recordings = [
        {
            "participant": r["Sample ID"],
            "file": f"audio/{r['Sample ID']}.wav",
            "task": "speech",
            "theme": "vowel",
        }
        for r in table
    ]
    return write_study(root, people, recordings, {"labels": {"positive": ["PwPD"]}})


def librispeech_sex(root: Path, data: Path = DATA) -> Path:
    """Women against men, one read sentence each: an effect that any voice model must find."""
    source = data / "cohort" / "librispeech_sex"
    table = rows(source / "labels.csv")
    link_audio(root, source / "audio")
    people = [{"participant": r["participant"], "diagnosis": r["sex"]} for r in table]
    recordings = [
        {"participant": r["participant"], "file": r["file"], "task": "speech", "language": "en"}
        for r in table
    ]
    return write_study(root, people, recordings, {"labels": {"positive": ["F"], "negative": ["M"]}})


def nour2023(root: Path, data: Path = DATA) -> Path:
    """Schizophrenia against controls: five minutes of words in P, typed."""
    source = data / "fluency" / "nour2023"
    lists = defaultdict(list)
    for row in rows(source / "words.csv"):
        if row["task"] == "letter_p":
            lists[row["participant"]].append(row["word"])
    for person, words in lists.items():
        write_text(root / "data" / "lists" / f"{person}.txt", "\n".join(words))
    people = [
        {"participant": r["participant"], "diagnosis": r["group"], "age": r["age"]}
        | {"sex": {"0": "F", "1": "M"}.get(r["male"]), "education": r["yrs_ed"]}
        for r in rows(source / "participants.csv")
    ]
    recordings = [
        {"participant": person, "transcript": f"lists/{person}.txt", "task": "fluency"}
        | {"theme": "letter-p", "language": "en", "prompt": "P"}
        for person in lists
    ]
    params = {"labels": {"positive": ["schizophrenia"]}, "fluency": {"task_length_s": 300}}
    return write_study(root, people, recordings, params)


STUDIES = {build.__name__: build for build in (uams_pd, nour2023, librispeech_sex)}


def main(folder: str, *names: str) -> None:
    table = []
    for name in names or STUDIES:
        root = STUDIES[name](Path(folder, name))
        first = timed(lambda root=root: run(root))
        metrics, again = first.value, timed(lambda root=root: run(root))
        confounds = [
            with_interval(metrics["baselines"].get(b, {})) for b in ("demographics", "recording_conditions")
        ]
        model = metrics["primary"]
        area = with_interval(metrics["models"][model])
        table.append(
            [
                name,
                metrics["participants"],
                model,
                area,
                *confounds,
                metrics["verdict"],
                first.wall_s,
                again.wall_s,
            ]
        )
    print_table(
        ["Cohort", "People", "Model", "AUC", "Demographics", "Conditions", "Verdict", "Run, s", "Again, s"],
        table,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
