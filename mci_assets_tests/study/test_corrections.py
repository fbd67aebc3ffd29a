import json

import pytest

from mci_assets.core.errors import InputError
from mci_assets.store.digests import Digests
from mci_assets.study.folder import Study
from mci_assets.study.reading import read_inputs
from mci_assets.upkeep.status import study_status
from samples.layouts import noise, small_study, write

PARTS = "file,participant,task,start_s,end_s,exclude\nv.wav,P1,speech,0,60,\nv.wav,P1,speech,90,150,noisy\n"


def entries(root):
    inputs = read_inputs(Study.at(root), Digests(root / ".mci"))
    return [entry for theme in inputs.themes for entry in theme.entries]


def save(root, entry, encoding="utf-8", **content):
    whose = {"participant": entry.recording.participant, "task": entry.recording.task, "file": "v.wav"}
    text = json.dumps(whose | content).encode(encoding)
    write(root, {f"data/corrections/{entry.recording_id}.json": text})


@pytest.fixture
def root(tmp_path):
    return small_study(tmp_path, recordings=PARTS, files={"v.wav": noise(1)})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_part_of_a_file_has_its_own_correction_and_keeps_its_id(root, encoding):
    first, second = entries(root)
    save(root, second, encoding, cells={"start_s": "1:35", "end_s": ""}, exclude=False)
    same, moved = entries(root)
    assert same == first
    assert (moved.recording.start_s, moved.recording.end_s, moved.left_out) == (95, None, None)
    assert moved.recording_id == second.recording_id


@pytest.mark.parametrize("rows", [["F,z", "S,s"], ["A,a", "F,f", "S,s"], ["S,s", "F,f"]])
def test_a_correction_stays_with_its_prompt_when_rows_of_the_same_file_change(tmp_path, rows):
    def table(rows):
        return "file,participant,task,prompt,theme\n" + "".join(f"v.wav,P1,fluency,{row}\n" for row in rows)

    root = small_study(tmp_path, recordings=table(["F,f", "S,s"]), files={"v.wav": noise(1)})
    save(root, entries(root)[0], exclude=True)
    write(root, {"data/recordings.csv": table(rows)})
    assert [entry.recording.prompt for entry in entries(root) if entry.left_out] == ["F"]


def test_a_correction_of_a_moved_file_is_pointed_to_its_own_test_alone(tmp_path):
    table = "file,participant,task,prompt\nv.wav,P1,fluency,F\nv.wav,P1,fluency,S\n"
    root = small_study(tmp_path, recordings=table, files={"v.wav": noise(1), "w.wav": noise(2)})
    save(root, entries(root)[1], exclude=True, prompt="S")
    write(root, {"data/recordings.csv": table.replace("v.wav", "w.wav")})
    with pytest.raises(InputError, match=r"rename it \(r\w+\.json for data/recordings.csv, row 3\)"):
        entries(root)


def test_a_mark_alone_changes_nothing_even_once_its_row_is_gone(root):
    before = entries(root)
    save(root, before[0], checked=True, saves=[{"by": "Ann", "at": "2027-01-04T10:00:00Z"}])
    assert entries(root) == before
    write(root, {"data/recordings.csv": PARTS.replace(",0,60", ",5,60")})
    assert len(entries(root)) == 2


def test_a_correction_whose_row_has_changed_names_the_ids_that_it_could_take(root):
    save(root, entries(root)[0], exclude=True)
    write(root, {"data/recordings.csv": PARTS.replace(",0,60", ",5,60")})
    with pytest.raises(InputError, match=r"whose row is gone.*rename it \(r\w+\.json for .*row 2"):
        entries(root)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ({"cells": {"start_s": "70"}}, "`end_s` is not after `start_s`"),
        ({"cells": {"file": "/etc/passwd"}}, "`file` cannot be corrected"),
        ({"cells": {"start_s": "soon"}}, "start_s 'soon'"),
        ({"word": []}, "word: Extra inputs"),
        ({"turns": [{"start_s": 3, "end_s": 2, "participant": True}]}, "in order"),
        ({"participant": "P2"}, "another `participant`"),
    ],
)
def test_a_faulty_correction_is_named_with_its_cause(root, content, said):
    first, _ = entries(root)
    save(root, first, **content)
    with pytest.raises(InputError, match=f"{first.recording_id}.json.*{said}"):
        entries(root)


def test_a_row_that_is_brought_back_is_checked_for_being_someone_elses_recording(tmp_path):
    table = "file,participant,task,exclude\nv.wav,P1,speech,\nw.wav,P2,speech,a copy\n"
    root = small_study(tmp_path, recordings=table, files={"v.wav": noise(1), "w.wav": noise(1)})
    save(root, entries(root)[1], exclude=False)
    with pytest.raises(InputError, match="has the same recording"):
        entries(root)


@pytest.mark.parametrize("name", ["a.txt.rtf", "a.txt.bak", "a"])
def test_a_correction_with_the_wrong_suffix_is_not_ignored(tmp_path, name):
    with pytest.raises(InputError, match=f"corrections/{name} is no kind of transcript"):
        entries(small_study(tmp_path, files={f"corrections/{name}": "fish", "corrections/Thumbs.db": ""}))


def test_status_names_a_transcript_that_a_correction_has_replaced(tmp_path):
    root = small_study(tmp_path, files={"corrections/a.txt.txt": "fish"})
    (theme,) = study_status(Study.at(root))["themes"]
    assert theme["not_read"] == [{"file": "a.txt", "replaced_by": "corrections/a.txt.txt"}]
