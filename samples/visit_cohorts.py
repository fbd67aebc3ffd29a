"""Synthetic cohorts who come back every year, with known group differences, slopes and hazards."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mci_assets.evaluation.statistics.visits import Visits

SIZES = {"NC": 50, "MCI": 30, "AD": 12}
DIFFERENCES = {"NC": 0, "MCI": -3, "AD": -7}
SLOPES = {"NC": 0.3, "MCI": -0.7, "AD": -1.7}
AGE_SLOPE = -0.15
HAZARD_RATIO = 2.0


def visit_table(seed: int, sizes: Mapping[str, int] = SIZES, visits: int = 3) -> pd.DataFrame:
    """`words` has the planted effects. `pause` is skewed, and goes with age alone. Patients are older."""
    random = np.random.default_rng(seed)
    groups = np.repeat(list(sizes), list(sizes.values()))
    count = len(groups)
    people = pd.DataFrame({"person": range(count), "group": groups})
    people["age"] = (random.normal(72, 6, count) + 4 * (groups != "NC")).round()
    people["sex"] = random.choice(["female", "male"], count)
    people["education"] = random.integers(6, 20, count).astype(float)
    level = 20 + people["group"].map(DIFFERENCES) + AGE_SLOPE * (people["age"] - 72)
    level += 0.3 * (people["education"] - 12) + random.normal(0, 3, count)
    slope = people["group"].map(SLOPES) + random.normal(0, 0.8, count)
    tables = []
    for visit in range(visits):
        years = visit * random.uniform(0.9, 1.1, count)
        words = level + slope * years + random.normal(0, 1.5, count)
        pause = np.exp(0.02 * (people["age"] - 72) + random.normal(0, 0.6, count))
        came = random.random(count) < (0.9 if visit else 1)
        tables.append(people.assign(years=years, words=words, pause=pause)[came])
    return pd.concat(tables).sort_values(["person", "years"], ignore_index=True).round(4)


def as_visits(table: pd.DataFrame) -> Visits:
    traits = [name for name in ("age", "sex", "education") if name in table]
    about = ["person", "group", "years", "form", "site", *traits]
    return Visits(
        table["person"].to_numpy(),
        table["group"].to_numpy(np.str_),
        table["years"].to_numpy(),
        table.get("form", pd.Series("", table.index)).to_numpy(np.str_),
        table[traits].reset_index(drop=True),
        table.filter(["site"]).reset_index(drop=True),
        table.drop(columns=about, errors="ignore").reset_index(drop=True),
        "NC",
    )


def follow_up(seed: int, count: int = 150) -> pd.DataFrame:
    """Each SD of `score` multiplies the hazard by HAZARD_RATIO. Times are rounded, and so have ties."""
    random = np.random.default_rng(seed)
    age = random.normal(74, 6, count).round()
    score = 0.6 * (age - 74) / 6 + random.normal(0, 0.8, count)
    score = ((score - score.mean()) / score.std(ddof=1)).round(4)
    onset = random.exponential(8 / (HAZARD_RATIO**score * 1.04 ** (age - 74)))
    last = random.uniform(1, 5, count)
    years = np.ceil(12 * np.minimum(onset, last)) / 12
    return pd.DataFrame({"score": score, "age": age, "years": years, "converted": onset <= last})
