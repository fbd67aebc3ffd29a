"""`mci forget` erases what was saved in review."""

import json

from mci_assets.store.digests import Digests
from mci_assets.study.folder import Study
from mci_assets.study.reading import read_inputs
from mci_assets_tests.studies import holding
from mci_assets_tests.upkeep.helpers import commit, forget, start_versions
from samples.layouts import small_study, write

PEOPLE = "participant,diagnosis\nANN01,MCI\nBOB02,NC\n"
RECORDINGS = "file,participant,task\na.txt,ANN01,fluency\nb.txt,BOB02,fluency\n"


def add_word(root, person, word):
    entries = read_inputs(Study.at(root), Digests(root / ".mci")).uncorrected.values()
    (entry,) = (entry for entry in entries if entry.recording.participant == person)
    whose = {"participant": person, "task": "fluency", "file": entry.recording.transcript.name}
    name = f"data/corrections/{entry.recording_id}.json"
    write(root, {name: json.dumps(whose | {"words": [{"text": word}]})})
    return root / name


def test_corrections_go_from_every_version_even_under_an_earlier_id(tmp_path):
    def tables(person):
        return {
            "participants.csv": PEOPLE.replace("ANN01", person),
            "recordings.csv": RECORDINGS.replace("ANN01", person),
        }

    root = small_study(tmp_path, params="automation: {version_data: false}\n", files=tables("TYPO9"))
    earlier = add_word(root, "TYPO9", "fjord")
    commit(start_versions(root))
    earlier.unlink()
    write(root / "data", tables("ANN01"))
    add_word(root, "ANN01", "fennel")
    kept = add_word(root, "BOB02", "falcon")
    commit(root)
    add_word(root, "ANN01", "fuchsia")
    forget(root, "ANN01")
    assert not any(holding(root, word) for word in ("ANN01", "fjord", "fennel", "fuchsia"))
    assert kept.exists()
    assert len(holding(root, "falcon")) == 2
