"""The manual's example task, as a package of its own that an entry point announces."""

import json
import os
import random
import re
import sqlite3
import tomllib
from pathlib import Path

import dagster as dg
import pytest

from mci_assets_tests.studies import edit, tool

PAGE = (Path(__file__).parents[2] / "docs/adding-a-task.md").read_text()


def write_package(folder):
    """Lay the package out as pip does."""
    project = tomllib.loads(re.search(r"```toml\n(.*?)```", PAGE, re.S)[1])["project"]
    ((group, points),) = project["entry-points"].items()
    declaration, task = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    files = {
        "mci_tapping/__init__.py": declaration,
        "mci_tapping/task.py": task,
        "mci_tapping-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: mci-tapping\nVersion: 1.0\n",
        "mci_tapping-1.0.dist-info/entry_points.txt": f"[{group}]\ntapping = {points['tapping']}\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_taps(file, gap_s, seed):
    draw = random.Random(seed)
    file.write_text("\n".join(f"{tap * gap_s + draw.gauss(0, 0.02):.3f}" for tap in range(20)))


@pytest.fixture(scope="module")
def tapping(tmp_path_factory):
    """A finished study in which people with MCI tap more slowly, and a way to run commands in it."""
    folder = tmp_path_factory.mktemp("tapping")
    write_package(folder / "site")
    (data := folder / "study/data").mkdir(parents=True)
    people = {f"T{number}": "MCI" if number % 2 else "NC" for number in range(24)}
    for number, (person, diagnosis) in enumerate(people.items()):
        write_taps(data / f"{person}.txt", 0.5 if diagnosis == "MCI" else 0.3, number)
    rows = [f"{person},{people[person]},{70 + number // 2}" for number, person in enumerate(people)]
    (data / "participants.csv").write_text("\n".join(["participant,diagnosis,age", *rows]))
    settings = {
        "files": [{"pattern": "{participant}.txt", "task": "tapping"}],
        "tapping": {"folds": 3, "fewest_taps": 10},
        "evaluation": {"repeats": 1, "permutations": 39},
        "compute": {"workers": 1},
    }
    (data.parent / "params.yaml").write_text(json.dumps(settings))
    path = os.pathsep.join(filter(None, [str(folder / "site"), os.environ.get("PYTHONPATH")]))

    def mci(*arguments):
        return json.loads(
            tool(data.parent, "mci", *arguments, "--json", env=os.environ | {"PYTHONPATH": path})
        )

    mci("run")
    write_taps(data.parent / "slow.txt", 0.5, 99)
    return data.parent, mci


def test_it_reaches_a_verdict_dagster_and_mlflow(tapping):
    study, _ = tapping
    assert json.loads((study / "results/metrics.json").read_text())["tapping"]["all"]["verdict"] == "signal"
    assert "Finger tapping" in (study / "results/report.html").read_text()
    with dg.DagsterInstance.from_config(str(study / ".mci/dagster")) as instance:
        assert instance.get_latest_materialization_event(dg.AssetKey(["tapping", "final_model"]))
    with sqlite3.connect(study / ".mci/mlflow.db") as database:
        assert database.execute("select count(*) from runs where name like 'tapping/all/%'").fetchone()[0]


def test_its_model_predicts_until_a_measure_is_edited(tapping):
    study, mci = tapping
    assert mci("predict", "slow.txt")["predicted"] == "MCI"
    edit(study.parent / "site/mci_tapping/task.py", "1 / gaps_s.mean()", "60 / gaps_s.mean()")
    declined = mci("predict", "slow.txt")
    assert declined["status"] == "declined"
    assert declined["reason"].startswith("the measure `taps_per_s` changed")
    assert not mci("status")["up_to_date"]
