import errno
import io
import json
import shlex
import wave

import numpy as np
import pytest

from mci_assets.store.digests import Digests
from mci_assets.store.locking import exclusive
from mci_assets.study.folder import Study
from mci_assets.study.reading import read_inputs
from mci_assets.study.setup.launcher import launcher
from mci_assets.tasks.fluency.measures.silence import window_problem
from mci_assets.tasks.fluency.measures.trial import Trial
from mci_assets.tasks.fluency.review import trial_warnings
from mci_assets_tests.review.pages import Page
from mci_assets_tests.studies import THEME, holding, mci, person_id, rows
from mci_assets_tests.upkeep.helpers import forget
from samples.layouts import noise, small_study

LISTS = "file,participant,task,prompt,language\nmci/a.txt,ANN01,fluency,F,en\nb.txt,BOB02,fluency,F,en\n"
PEOPLE = "participant,diagnosis\nANN01,MCI\nBOB02,NC\n"
FILES = {"mci/a.txt": "fig, Fiona, fax, phone, fox", "a.txt": None}


@pytest.fixture
def root(tmp_path):
    return small_study(tmp_path, PEOPLE, LISTS, "automation: {version_data: false}\n", FILES)


@pytest.fixture
def page(root):
    return Page(root)


def scores(view):
    return {score["label"]: int(score["value"]) for score in view["headline"]}


def test_nothing_that_the_page_is_sent_tells_a_diagnosis_or_a_folder(page):
    sent = [page.queue(), page.client.get(page.path("ANN01")).json(), page.view("ANN01")]
    assert "mci" not in json.dumps([sent[0]["rows"], *sent[1:]]).lower()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"was": "phone", "number": 4, "text": "foam"}, (5, 0, 0, 5)),
        ({"was": "phone", "number": 4, "text": "foam, fig"}, (5, 1, 0, 5)),
        ({"was": "phone", "number": 4, "text": "phone", "ruling": "counted"}, (5, 0, 0, 5)),
        ({"was": "Fiona", "number": 2, "text": "Fiona", "ruling": "name"}, (4, 0, 1, 3)),
        ({"was": "fax", "number": 3, "text": "fax", "ruling": "aside"}, (3, 0, 1, 3)),
        ({"was": "fax", "number": 3, "text": ""}, (3, 0, 1, 3)),
        ({"number": 1, "text": "fox"}, (4, 1, 1, 4)),
    ],
)
def test_an_edit_changes_the_words_repeats_intrusions_and_moca_count_before_any_run(page, edit, expected):
    assert tuple(scores(page.view("ANN01", words=[edit])).values()) == expected


def test_a_name_stays_flagged_after_another_word_is_corrected(page):
    view = page.view("ANN01", words=[{"was": "fax", "number": 3, "text": "fix"}])
    assert [row["doubt"] for row in view["words"]["rows"]] == ["", "may be a name", "", "", ""]


def test_a_list_in_a_shared_table_is_corrected_alone_and_holds_nobody_elses_words(tmp_path):
    table = "participant,word\nANN01,fig\nANN01,phone\nBOB02,falcon\nBOB02,phone\n"
    listed = LISTS.replace("mci/a.txt", "all.csv").replace("b.txt", "all.csv")
    page = Page(small_study(tmp_path, PEOPLE, listed, files={"all.csv": table}))
    view = page.view("ANN01")
    assert "falcon" not in json.dumps(view)
    edit = view["words"]["rows"][1]["edit"] | {"text": "foam"}
    assert scores(page.view("ANN01", words=[edit]))["Words"] == 2


def test_a_saved_edit_reaches_the_features_and_the_run_scores_nothing_again(study):
    page, person, features = Page(study), person_id(3), study / THEME / "features.csv"
    before = {row["participant"]: float(row["word_count"]) for row in rows(features)}
    page.view(person, words=(added := [{"text": "forest", "number": 1}]))
    assert page.save(person, words=added).json()["saves"][0]["by"] == "Ann"
    assert mci("run", "--study", study)["computed"]["fluency/pvf_features"] == 0
    assert {row["participant"]: float(row["word_count"]) for row in rows(features)} == before | {
        person: before[person] + 1
    }
    assert not (study / "results/review").exists()


def test_checking_a_recording_or_saving_it_unchanged_leaves_the_study_up_to_date(study):
    page, person = Page(study), person_id(3)
    unchanged = [row["edit"] for row in page.view(person)["words"]["rows"]]
    page.save(person, words=unchanged, cells={"prompt": "F", "start_s": ""}, exclude=False)
    assert mci("status", "--study", study)["up_to_date"]
    last = Page(study).queue()["rows"][-1]
    assert (last["participant"], last["state"], last["by"]) == (person, "checked", "Ann")


def test_warnings_come_first_and_a_new_one_brings_a_checked_recording_back(study):
    page, person, summary = Page(study), person_id(7), study / ".mci/themes/fluency/letter-f/summary.json"
    assert {row["state"] for row in page.queue()["rows"]} == {"to check"}
    page.save(person, warnings_seen=["one"])
    for warnings, place, state in ((["one"], -1, "checked"), (["one", "two"], 0, "doubtful")):
        content = json.loads(summary.read_text())
        content["warnings"][page.path(person).rpartition("/")[2]] = warnings
        summary.write_text(json.dumps(content))
        row = page.queue()["rows"][place]
        assert (row["participant"], row["state"]) == (person, state)


@pytest.mark.parametrize(("cells", "is_measured"), [({}, True), ({"start_s": "0.5"}, False)])
def test_sound_replaced_under_its_name_must_be_checked_again(tmp_path, cells, is_measured):
    root = small_study(tmp_path, PEOPLE, LISTS.replace("mci/a.txt", "a.wav"), files={"a.wav": noise(1, 2)})
    page, study = Page(root), Study.at(root)

    def state():
        entries = read_inputs(study, Digests(study.private)).themes[0].entries
        return next(r["state"] for r in page.queue()["rows"] if r["file"] == "a.wav"), not entries[0].left_out

    page.save("ANN01", cells=cells)
    assert state() == ("checked", True)
    (root / "data/a.wav").write_bytes(noise(2, 2))
    assert state() == ("doubtful", is_measured)
    page.save("ANN01", cells=cells)
    assert state() == ("checked", True)


def test_a_second_tab_cannot_overwrite_the_first(page):
    page.save("ANN01", version="", exclude=True)
    refused = page.save("ANN01", version="")
    assert (refused.status_code, refused.json()["theirs"]["changes"]["exclude"]) == (409, True)
    assert page.queue()["rows"][-1]["reasons"] == ["Excluded: excluded in review"]
    assert scores(page.view("ANN01", exclude=True))["Words"] == 4


def test_a_failed_save_says_why_and_leaves_the_earlier_one(page, root, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    page.save("ANN01", exclude=True)
    (file,) = (root / "data/corrections").iterdir()
    before = file.read_bytes()
    assert "start_s 'soon'" in page.save("ANN01", cells={"start_s": "soon"}).json()["error"]
    assert page.save("ANN01", words=[{"text": "a" * 9000}] * 300).status_code == 413
    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    assert "space" in page.save("ANN01").json()["error"]
    assert [each.read_bytes() for each in file.parent.iterdir()] == [before]


def test_only_the_own_page_with_the_token_is_answered_and_only_about_listed_media(page):
    path, body = page.path("ANN01"), {"changes": {}, "version": "", "by": "Ann"}
    assert page.client.put(path, json=body, headers={"Origin": "http://elsewhere.test"}).status_code == 403
    assert page.client.post("/api/run", data={"a": "b"}).status_code == 415
    for address in (f"{path}/video", "/api/recordings/participants.csv/video", "/static/..%2Fapp.py"):
        assert page.client.get(address).status_code == 404
    page.client.cookies.clear()
    assert {page.client.get(address).status_code for address in ("/", "/api/queue", path)} == {403}


def test_the_page_works_while_a_run_holds_the_study(page, root):
    with exclusive(root / ".mci"):
        assert scores(page.view("BOB02"))["Words"] == 1
        assert page.save("BOB02").status_code == 200


def test_a_withdrawal_erases_what_the_page_computed_and_an_open_tab_cannot_bring_it_back(page, root):
    path, words = page.path("ANN01"), [{"text": "fjord"}]
    page.view("ANN01", words=words)
    page.view("BOB02", words=[{"text": "falcon"}])
    version = page.save("ANN01", words=words).json()["version"]
    assert forget(root, "ANN01")["left"] == []
    assert page.client.put(path, json={"changes": {}, "version": version, "by": "Ann"}).status_code == 404
    assert page.client.post(f"{path}/view", json={"changes": {}}).status_code == 404
    assert not holding(root, "ANN01") + holding(root, "fjord")
    assert holding(root / ".mci/store", "falcon")


def test_a_task_with_no_editor_shows_its_measures_and_can_be_excluded(tmp_path):
    table = "file,participant,task\nt.csv,P1,table\n"
    page = Page(small_study(tmp_path, recordings=table, files={"t.csv": "pitch,rate\n120,3.5\n"}))
    assert [row[0] for row in page.view("P1")["listings"][0]["rows"]] == ["pitch", "rate"]
    assert page.save("P1", exclude=True).json()["changes"]["exclude"]


def test_the_sound_comes_in_ranges_that_join_up_to_the_recording(tmp_path):
    table = "file,participant,task,exclude\nv.wav,P1,speech,noisy\n"
    page = Page(small_study(tmp_path, recordings=table, files={"v.wav": (sound := noise(1, seconds=40))}))
    content, path = b"", page.path("P1")
    for last in ("1", "1000", "", ""):
        content += page.client.get(f"{path}/sound", headers={"Range": f"bytes={len(content)}-{last}"}).content
    served, original = (
        np.frombuffer(wave.Wave_read(io.BytesIO(c)).readframes(-1), "<i2") for c in (content, sound)
    )
    assert np.abs(served - original).max() <= 1
    assert page.view("P1")["unmeasured"]
    assert not list(tmp_path.glob(".mci/store/*/*/*"))


@pytest.mark.parametrize("length_s", [9, 200])
def test_a_word_list_whose_audio_is_not_as_long_as_the_test_needs_a_look(length_s):
    notes = [
        f"No silence features: {why}." for why in (window_problem(length_s, 60, False), "there is no audio")
    ]
    assert trial_warnings(Trial("en", [], {}, notes, "F")) == notes[:1]


def test_a_launcher_keeps_an_awkward_path_whole():
    command = ["/bin/python", "--study", '/a b/50% "$x"']
    assert shlex.split(launcher(command, "darwin")[1].splitlines()[1]) == ["exec", *command]
    assert r'''Exec="/bin/python" "--study" "/a b/50%% \\"\\$x\\""''' in launcher(command, "linux")[1]
    assert '"C:\\a b\\50%%"' in launcher(["C:\\a b\\50%"], "win32")[1]
