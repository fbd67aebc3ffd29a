"""Synthetic cohort studies of any size, with sites, interviewers, dates, MMSE and return visits."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import wordfreq

from mci_assets.core.csv_files import write_records
from mci_assets.core.files import write_text
from mci_assets.evaluation.cohort import Cohort
from mci_assets.tasks.speech import columns
from mci_assets.tasks.speech.dictionary import MEASURES
from mci_assets.tasks.table.row_files import row_text
from samples.speech_cohorts import describe_picture
from samples.studies import rows

SITES = ("North", "South", "East", "West")
INTERVIEWERS_PER_SITE = 3
SHARE_IMPAIRED = 0.35
SHARE_RETURNING = 0.1
TABLE_MEASURES = [f"measure_{a}{b}" for a in "abcde" for b in "abcdefgh"]
BERT_WIDTH = 768
PROMPTS = {"fluency": "F", "speech": "cookie", "table": ""}


def add_cohort(root: Path, task: str, numbers: range) -> Path:
    """Add people to a study of one theme. Impairment and age both move the measures."""
    people, recordings = rows(root / "data/participants.csv"), rows(root / "data/recordings.csv")
    for number in numbers:
        for person, recording in _visits(root, task, number):
            people.append(person)
            recordings.append(recording)
    write_records(root / "data/participants.csv", people)
    write_records(root / "data/recordings.csv", recordings)
    return root


def measured_speech(people: int) -> tuple[pd.DataFrame, Cohort]:
    """Give what the speech models would get from typed descriptions, with random states for BERT's."""
    random = np.random.default_rng(0)
    labels = 1 * (random.random(people) < SHARE_IMPAIRED)
    inputs = pd.DataFrame(
        random.normal(0.1 * labels[:, None], 1, (people, len(MEASURES))), columns=[*MEASURES]
    )
    stems = [" ".join(f"stem{n}" for n in set(random.zipf(1.2, 150 - 20 * label))) for label in labels]
    others = dict.fromkeys([columns.WHISPER_STATES, *columns.MEAN_STATES.values()]) | {
        columns.LANGUAGE: "en",
        columns.PROMPT: PROMPTS["speech"],
        columns.TEXT_STATES: Path("states"),
        columns.STEMS: stems,
        columns.MEAN_STATES["en"]: list(random.standard_normal((people, BERT_WIDTH), np.float32)),
    }
    inputs = inputs.assign(talk_time_s=np.nan).join(pd.DataFrame(others, dtype=object))
    return inputs, Cohort.of(range(people), labels, ["en"] * people)


def _visits(root: Path, task: str, number: int) -> Iterator[tuple[dict, dict]]:
    random, name = np.random.default_rng(number), f"P{number:05}"
    impaired, site = random.random() < SHARE_IMPAIRED, random.choice(SITES)
    age, first = random.normal(72 + 2 * impaired, 6), date(2019, 1, 1) + timedelta(int(random.integers(1400)))
    lasting = {"sex": random.choice(["F", "M"]), "education": random.integers(8, 21), "site": site}
    for year in range(1 + (random.random() < SHARE_RETURNING)):
        impaired |= year > 0 and random.random() < 0.15
        loss = impaired + (age + year - 72) / 20
        visit = {"participant": name, "recorded_on": first + timedelta(365 * year)}
        person = {
            "participant": name,
            "assessed_on": visit["recorded_on"],
            "age": round(age + year),
            **lasting,
        }
        person |= {
            "diagnosis": "MCI" if impaired else "NC",
            "mmse": min(30, round(random.normal(28 - 2 * loss))),
        }
        file = f"{task}/{name}-{year}.{'csv' if task == 'table' else 'txt'}"
        write_text(root / "data" / file, _content(task, name, loss, random))
        visit |= {"task": task, "theme": "cohort", "language": "en", "prompt": PROMPTS[task]}
        visit |= {"interviewer": f"{site} {random.integers(INTERVIEWERS_PER_SITE)}"}
        yield person, visit | {"file" if task == "table" else "transcript": file}


def _content(task: str, name: str, loss: float, random: np.random.Generator) -> str:
    if task == "table":
        values = random.normal(0.5 * loss * (np.arange(len(TABLE_MEASURES)) < 5))
        return row_text(name, dict(zip(TABLE_MEASURES, values.round(4).tolist(), strict=True)))
    if task == "speech":
        return describe_picture("wording" if random.random() < 0.3 + 0.4 * loss else None, random, 12)
    words, shares = _words_in_f()
    said = list(
        random.choice(words, max(4, round(random.normal(14 - 3 * loss, 3.5))), replace=False, p=shares)
    )
    return "\n".join([*said, *random.choice(said, random.poisson(0.4 + 0.5 * max(loss, 0)))])


@cache
def _words_in_f() -> tuple[list[str], np.ndarray]:
    words = [w for w in wordfreq.top_n_list("en", 30_000) if w[0] == "f" and w.isalpha() and len(w) > 2]
    shares = 1 / np.arange(20, 20 + len(words))
    return words, shares / shares.sum()
