"""The demo's memory clinic: a cohort of its own that comes three times, a year apart.

People with MCI recall less and speak more slowly, and decline faster. Those who decline far enough convert.
Loudness has nothing to do with it, and is not even stable.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from mci_assets.core.files import write_text
from mci_assets.task.demo_people import Row
from mci_assets.tasks.table.row_files import row_text

THEME = "yearly-visits"
PARAMS = {"labels": {"ignore": ["AD"]}}
PEOPLE = 100
VISITS = 3
STAGES = {"NC": -np.inf, "MCI": 1.0, "AD": 2.9}
"""The impairment at which each diagnosis begins."""


def write_cohort(data: Path) -> tuple[list[Row], list[Row]]:
    """Give the rows of participants.csv and of recordings.csv."""
    rows = [row for number in range(1, PEOPLE + 1) for row in _visits(data, number)]
    return [assessment for assessment, _ in rows], [recording for _, recording in rows]


def _visits(data: Path, number: int) -> Iterator[tuple[Row, Row]]:
    random, person = np.random.default_rng([number, ord("y")]), f"SYNV{number:03}"
    age, education = int(random.integers(64, 86)), int(random.integers(8, 19))
    impairment = random.uniform(1, 2.6) if number % 2 else random.uniform(-0.6, 1)
    own, day = random.normal(size=3), date(2022, 1, 3) + timedelta(int(random.integers(300)))
    about = {
        "participant": person,
        "age": str(age),
        "sex": "FM"[number // 2 % 2],
        "education": str(education),
    }
    for visit in range(1, VISITS + 1):
        noise, ageing = random.normal(size=5), (age + visit - 76) / 10
        measures = {
            "words_recalled": max(
                0, round(21 - 3 * impairment - ageing + 2 * own[0] + noise[0] + (visit > 1))
            ),
            "words_per_min": round(135 - 9 * impairment + education / 2 + 11 * own[1] + 5 * noise[1], 1),
            "mean_pause_s": round(
                float(np.exp(-0.5 + 0.08 * impairment + 0.2 * own[2] + 0.15 * noise[2])), 2
            ),
            "loudness_db": round(62 + 3 * noise[3], 1),
        }
        file = f"{THEME}/{person}-{visit}.csv"
        write_text(data / file, row_text(person, measures))
        diagnosis = [name for name, start in STAGES.items() if impairment >= start][-1]
        moca = min(30, round(26.5 - 1.5 * impairment + 2.5 * noise[4]))
        yield (
            about | {"diagnosis": diagnosis, "moca": str(moca), "assessed_on": str(day)},
            {"file": file, "participant": person, "task": "table", "theme": THEME, "recorded_on": str(day)},
        )
        day += timedelta(int(random.integers(330, 400)))
        impairment += max(0, random.normal(0.03 + 0.2 * impairment, 0.15))
