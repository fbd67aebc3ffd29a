"""Real runs of an edited copy of the product: each pays for just what depends on the edit."""

import json
import os
import shutil
from pathlib import Path

import pytest

import mci_assets
from mci_assets.core.hub import REVISIONS, fetch_model
from mci_assets.tasks.fluency.measures.sentence_model import FILES
from mci_assets.tasks.fluency.settings import WordSettings
from mci_assets_tests.studies import THEME, edit, person_id, tool

pytestmark = pytest.mark.slow


@pytest.fixture
def copy(study, tmp_path):
    """The product's source, and a way to run it on a finished study."""
    source = shutil.copytree(Path(mci_assets.__file__).parent, tmp_path / "code/mci_assets")
    shutil.copytree(study / THEME / "model", tmp_path / "old-model")
    environment = os.environ | {"PYTHONPATH": str(source.parent)}

    def mci(*arguments, **variables):
        return json.loads(tool(study, "mci", *arguments, "--json", env=environment | variables))

    return source, mci


def old_model_says(mci, **variables):
    return mci("predict", f"data/lists/{person_id(1)}.txt", "--model", "../old-model", **variables)


def test_a_comment_or_another_task_s_code_recomputes_nothing(copy):
    source, mci = copy
    edit(source / "tasks/fluency/measures/similarity.py", "def _best_overlap", "# New.\ndef _best_overlap")
    edit(source / "tasks/speech/measures/lexical.py", "def mattr(words", "def mattr(others")
    assert mci("status")["up_to_date"]
    assert not any(mci("run")["computed"].values())
    assert old_model_says(mci)["status"] == "predicted"


@pytest.mark.parametrize(
    ("file", "old", "new", "measure"),
    [
        ("clusters.py", "sum(a != b for a, b", "2 * sum(a != b for a, b", "switching"),
        ("similarity.py", "sum(1 / (1 + min", "sum(1 / (2 + min", "orthographic_similarity"),
    ],
)
def test_an_edited_measure_or_its_helper_is_measured_again_and_refused_by_name(copy, file, old, new, measure):
    source, mci = copy
    edit(source / "tasks/fluency/measures" / file, old, new)
    assert old_model_says(mci)["reason"].startswith(f"the measure `{measure}` changed")
    computed = mci("run")["computed"]
    assert (computed["fluency/transcripts"], computed["fluency/pvf_features"]) == (0, 20)
    assert computed["fluency/trained_models"]


def test_a_model_s_new_revision_is_measured_again_and_refused_by_name(copy, tmp_path):
    source, mci = copy
    name, revision = WordSettings().sentence_model, "f" * 40
    snapshots = tmp_path / "hub" / f"models--{name.replace('/', '--')}" / "snapshots"
    snapshots.mkdir(parents=True)
    (snapshots / revision).symlink_to(fetch_model(name, FILES))
    edit(source / "core/hub.py", REVISIONS[name], revision)
    hub = {"HF_HUB_CACHE": str(tmp_path / "hub")}
    assert old_model_says(mci, **hub)["reason"].startswith(f"the pretrained model {name} changed")
    computed = mci("run", **hub)["computed"]
    assert (computed["fluency/transcripts"], computed["fluency/pvf_features"]) == (0, 20)
    assert computed["fluency/trained_models"] == 0  # These weights give the numbers that the old ones gave.
