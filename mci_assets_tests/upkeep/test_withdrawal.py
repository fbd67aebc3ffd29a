"""`mci forget` erases what is that person's, nothing else, and says what is left."""

import json
import os
import shutil

import pytest

from mci_assets_tests.accounts import bound_by_permissions, open_folder
from mci_assets_tests.studies import THEME, edit, holding, invoke, mci, person_id, rows
from mci_assets_tests.study.samples import small_study
from mci_assets_tests.upkeep.helpers import (
    checked_out,
    commit,
    contents,
    forget,
    interrupted,
    start_versions,
)

PEOPLE = "participant,diagnosis,mmse\nANN01,MCI,22\nBOB02,NC,27\nCYD03,NC,29\n"
HEADER = "participant,task,transcript\n"
LISTS = {"ANN01": "fjord fig", "BOB02": "fuchsia fox", "CYD03": "falcon fry"}


def three(root, **names):
    """Each has a word list, whose name does not give the id away."""
    names = {"ANN01": "lists/a.txt", "BOB02": "lists/b.txt", "CYD03": "lists/c.txt"} | names
    table = HEADER + "".join(f"{person},fluency,{name}\n" for person, name in names.items())
    files = {f"lists/{person[0].lower()}.txt": words for person, words in LISTS.items()}
    quiet = "automation: {version_data: false}\n"
    return small_study(root, PEOPLE, table, quiet, files | {"a.txt": None, "b.txt": None})


def without(files, person):
    """The same files, less a person's list and rows."""
    return {
        name: b"".join(line for line in content.splitlines(True) if person.encode() not in line)
        for name, content in files.items()
        if content != LISTS[person].encode()
    }


def traces(root, person):
    return holding(root, person) + holding(root, LISTS[person])


@pytest.mark.parametrize("cell", ["lists/", ".", "participants.csv", "lists/b.txt", "lists/../lists/b.txt"])
def test_a_row_that_names_a_folder_or_another_s_file_deletes_neither(tmp_path, cell):
    root = three(tmp_path, ANN01=cell)
    forget(root, "ANN01")
    assert len(contents(root / "data/lists")) == 3
    assert [row["participant"] for row in rows(root / "data/participants.csv")] == ["BOB02", "CYD03"]


def test_the_slurm_logs_that_a_killed_run_left_are_erased(tmp_path):
    (logs := three(tmp_path) / ".mci/slurm-logs").mkdir(parents=True)
    (logs / "mci-7.err").write_text("OSError: data/ANN01.wav")
    forget(tmp_path, "ANN01")
    assert not holding(tmp_path, "ANN01")


def test_a_file_that_another_s_link_leads_to_stays(tmp_path):
    root = three(tmp_path, BOB02="link.txt")
    (root / "data/link.txt").symlink_to("lists/a.txt")
    assert forget(root, "ANN01")["left"] == ["data/lists/a.txt, which is listed for someone else too"]
    assert (root / "data/link.txt").read_text() == LISTS["ANN01"]


def test_an_emptied_folder_goes_only_if_it_is_named_after_them(tmp_path):
    root = three(tmp_path, ANN01="disk/ANN01/first/a.txt")
    (root / "data/disk/ANN01/first").mkdir(parents=True)
    (root / "data/lists/a.txt").rename(root / "data/disk/ANN01/first/a.txt")
    assert forget(root, "ANN01")["left"] == []
    assert list((root / "data/disk").iterdir()) == []


def test_a_shared_file_goes_with_the_last_of_its_people(tmp_path):
    root = start_versions(three(tmp_path, BOB02="lists/a.txt"))
    commit(root)
    forget(root, "ANN01")
    assert holding(root / "data", LISTS["ANN01"])
    forget(root, "BOB02")
    assert not holding(root, LISTS["ANN01"])


def test_a_table_of_several_people_s_answers_loses_only_their_rows(tmp_path):
    root = three(tmp_path, ANN01="all.csv")
    (root / "data/all.csv").write_text("participant,word\nANN01,fig\nBOB02,fox\nANN01,fur\n")
    commit(start_versions(root))
    assert forget(root, "ANN01")["left"] == []
    assert (root / "data/all.csv").read_text() == "participant,word\nBOB02,fox\n"
    assert not holding(root, "ANN01")


@pytest.mark.parametrize("person", ["27", "ann01", "ANN0", "participant", ""])
def test_an_unknown_id_changes_nothing_even_if_it_is_someone_s_score(tmp_path, person):
    commit(root := start_versions(three(tmp_path)))
    before = contents(root / "data"), contents(root / ".dvc/cache")
    forget(root, person, status=2)
    assert (contents(root / "data"), contents(root / ".dvc/cache")) == before


@pytest.mark.parametrize("cache", [None, "type = symlink"])
def test_older_commits_check_out_whole_after_each_of_two_withdrawals(tmp_path, cache):
    root, versions = start_versions(three(tmp_path / "study"), cache), {}
    versions[commit(root)] = contents(root / "data")
    (root / "data/lists/c.txt").unlink()
    (root / "data/lists/c.txt").write_text("falcon fry fur")
    versions[commit(root)] = contents(root / "data")
    for person in ("ANN01", "BOB02"):
        assert forget(root, person)["left"] == []
        assert not traces(root, person)
        for version, files in versions.items():
            versions[version] = without(files, person)
            clone = checked_out(root, version, tmp_path / f"{person}-{version}")
            assert contents(clone / "data") == versions[version]


def test_a_moved_study_loses_the_file_names_that_dvc_noted_at_its_old_place(tmp_path):
    commit(root := start_versions(three(tmp_path / "old")))
    assert holding(root / ".mci", "lists/a.txt")
    forget(root := root.rename(tmp_path / "new"), "ANN01")
    assert not holding(root, "lists/a.txt")


def test_objects_whose_listing_an_earlier_release_removed_go_too(tmp_path):
    commit(root := start_versions(three(tmp_path)))
    next(root.glob(".dvc/cache/files/md5/*/*.dir")).unlink()
    (root / "data/lists/a.txt").write_text("corrected")
    commit(root)
    forget(root, "ANN01")
    assert not traces(root, "ANN01")


def test_old_versions_are_read_with_the_settings_of_their_commit(tmp_path):
    root = start_versions(three(tmp_path))
    tables, params = list(root.glob("data/*.csv")), (root / "params.yaml").read_text()
    (root / "params.yaml").write_text(params + "tables: {columns: {participant: code}}\n")
    for table in tables:
        edit(table, "participant", "code")
    commit(root)
    (root / "params.yaml").write_text(params)
    for table in tables:
        edit(table, "code", "participant")
    assert forget(root, "ANN01")["left"] == []
    assert not traces(root, "ANN01")


def test_a_corrected_id_decides_whose_a_file_is_in_older_versions_too(tmp_path):
    root = start_versions(three(tmp_path, ANN01="lists/b.txt", BOB02="lists/a.txt"))
    commit(root)
    three(root)
    assert any("'BOB02' in older versions" in place for place in forget(root, "ANN01")["left"])
    assert not traces(root, "ANN01")
    assert len(holding(root, LISTS["BOB02"])) == 2  # In data/ and in the cache.


def test_a_name_that_now_holds_another_recording_is_spared(tmp_path):
    commit(root := start_versions(three(tmp_path)))
    edit(root / "data/recordings.csv", "ANN01,fluency,lists/a.txt\n", "")
    (root / "data/lists/a.txt").write_text("a newcomer's words")
    assert "may be another file now" in forget(root, "ANN01")["left"][0]
    assert (root / "data/lists/a.txt").exists()
    assert not traces(root, "ANN01")


def test_a_shared_cache_keeps_another_study_s_person_of_the_same_id(tmp_path):
    ours, other = (start_versions(three(tmp_path / n), f"dir = {tmp_path / 'cache'}") for n in "ab")
    (other / "data/lists/a.txt").write_text("another person altogether")
    edit(other / "data/participants.csv", "MCI,22", "MCI,19")
    commit(ours)
    version = commit(other)
    assert any("unknown to this study" in place for place in forget(ours, "ANN01")["left"])
    assert not holding(tmp_path / "cache", LISTS["ANN01"])
    assert contents(checked_out(other, version, tmp_path / "clone") / "data") == contents(other / "data")


def test_a_file_listed_by_its_absolute_path_goes_or_is_reported(tmp_path):
    root = three(tmp_path / "study", ANN01=tmp_path / "study/data/lists/a.txt", BOB02=tmp_path / "b.txt")
    assert forget(root, "ANN01")["files"] == ["data/lists/a.txt"]
    assert not traces(root, "ANN01")
    assert forget(root, "BOB02")["left"] == [f"{tmp_path}/b.txt, which a row names outside data/"]


@pytest.mark.parametrize(("link", "target"), [("disk.txt", "absent/a.txt"), ("disk", "absent")])
def test_a_link_to_an_absent_disk_is_reported(tmp_path, link, target):
    root = three(tmp_path / "study", ANN01="disk.txt" if link == "disk.txt" else "disk/a.txt")
    (root / "data" / link).symlink_to(tmp_path / target)
    (left,) = forget(root, "ANN01")["left"]
    assert left.endswith(f"{tmp_path}/absent/a.txt, on a disk that is not there now")


def test_what_no_table_lists_is_reported_until_it_is_dealt_with(tmp_path):
    root = start_versions(three(tmp_path))
    shutil.copy(root / "data/participants.csv", root / "data/old.csv")
    shutil.copy(root / "data/lists/a.txt", root / "data/spare.txt")
    (root / "data/ANN01 consent.png").write_bytes(b"\0signature")
    (root / "export.txt").write_text("rang ANN01", encoding="utf-16")
    commit(root)
    assert sorted(forget(root, "ANN01")["left"]) == [
        "a version of data/ANN01 consent.png in DVC's cache",
        "data/ANN01 consent.png, whose name holds the id",
        "data/old.csv, which holds the id in row 2",
        "data/spare.txt, which is a copy of one of their files",
        "export.txt in git's history",
        "export.txt, which holds the id",
    ]
    for name in ("data/old.csv", "export.txt"):
        (root / name).unlink()
    also = ["--also", "data/ANN01 consent.png", "--also", "data/spare.txt"]
    assert forget(root, "ANN01", *also)["left"] == ["export.txt in git's history"]
    assert not traces(root, "ANN01")
    assert "other people" in forget(root, "ANN01", "--also", "lists/b.txt", status=2)["reason"]


def test_files_found_by_a_pattern_go_with_their_corrections_in_every_version(tmp_path):
    files = {f"by/{person}.txt": words for person, words in LISTS.items()}
    params = "automation: {version_data: false}\nfiles: [{pattern: 'by/{participant}.txt', task: fluency}]\n"
    root = small_study(tmp_path, PEOPLE, None, params, files | {"corrections/by/ANN01.txt.txt": "fennel"})
    commit(start_versions(root))
    assert forget(root, "ANN01")["left"] == []
    assert not traces(root, "ANN01") + holding(root, "fennel")
    assert len(holding(root, LISTS["BOB02"])) == 2


def test_a_folder_that_may_not_be_changed_is_refused_before_anything_goes(tmp_path, monkeypatch):
    before = contents((root := three(tmp_path)) / "data")
    access = os.access  # The tests may run as root, whom no mode stops.
    monkeypatch.setattr(os, "access", lambda path, mode: path != root / "data/lists" and access(path, mode))
    assert "may not be changed" in forget(root, "ANN01", status=2)["reason"]
    assert contents(root / "data") == before


def test_a_withdrawal_stopped_at_any_change_is_finished_by_running_it_again(tmp_path):
    first = start_versions(three(tmp_path / "first"))
    (first / "data/lists/old.txt").write_text("an earlier visit")
    edit(first / "data/recordings.csv", HEADER, f"{HEADER}ANN01,fluency,lists/old.txt\n")
    commit(first)
    commit(three(first))
    whole = shutil.copytree(first, tmp_path / "whole")
    with interrupted(whole, at=0) as changes:
        forget(whole, "ANN01")
    assert not traces(whole, "ANN01") + holding(whole, "an earlier visit")
    for at in range(1, len(changes) + 1):
        root = shutil.copytree(first, tmp_path / str(at))
        with interrupted(root, at):
            assert invoke("forget", "ANN01", "--yes", "--study", root).exit_code == 130
        for listing in root.glob(".dvc/cache/files/md5/*/*.dir"):
            names = [file["md5"] for file in json.loads(listing.read_text())]
            assert all((listing.parents[1] / name[:2] / name[2:]).exists() for name in names)
        assert forget(root, "ANN01")["left"] == []
        for folder in ("data", ".dvc/cache"):
            assert contents(root / folder) == contents(whole / folder), changes[at - 1]


def test_rows_deleted_by_hand_leave_nothing_and_others_are_not_measured_again(study):
    person = person_id(3)
    for table in study.glob("data/*.csv"):
        table.write_text("".join(line for line in table.read_text().splitlines(True) if person not in line))
    shutil.rmtree(study / "results")
    words = (study / f"data/lists/{person}.txt").read_text()
    (study / "data/lists").rename(study / "unplugged")
    (study / "data/lists").mkdir()
    (study / f"unplugged/{person}.txt").rename(study / f"data/lists/{person}.txt")
    trials = len(list(study.glob(".mci/store/*/fluency_trial/*")))

    assert forget(study, person)["left"] == []
    assert not holding(study, person) + holding(study, words)
    assert len(list(study.glob(".mci/store/*/fluency_trial/*"))) == trials - 1
    assert not list(study.glob(".mci/store/*/*_fit/*"))


def test_the_user_s_files_in_results_stay_and_are_reported_if_they_may_hold_the_person(study, tmp_path):
    person, page = person_id(3), study / "results/review/fluency/letter-f/0004"
    version = commit(start_versions(study))
    (study / THEME / "thoughts.txt").write_text("mine")
    (study / "results/mine.txt").write_text(f"ask about {person}")
    edit(study / THEME / "features.csv", person_id(4), "checked")
    page.mkdir(parents=True)
    (page / "words.txt").write_text("corrected")

    left = [place.partition(",")[0] for place in forget(study, person)["left"]]
    kept = [
        *study.glob("results/edited/*/fluency/letter-f/*.*"),
        page / "words.txt",
        study / "results/mine.txt",
    ]
    assert sorted(left) == sorted(str(file.relative_to(study)) for file in kept)
    assert len(kept) == 3
    assert (study / THEME / "thoughts.txt").read_text() == "mine"

    old = checked_out(study, version, tmp_path / "clone")
    assert len(rows(old / THEME / "features.csv")) == 19
    assert (old / "results/metrics.json").exists()
    assert not (old / THEME / "model").exists()
    assert not holding(old, person)


def test_gc_keeps_a_stale_theme_s_fitted_models(study):
    fits = sorted(study.glob(".mci/store/*/*_fit/*"))
    with (study / THEME / "features.csv").open("a") as table:
        table.write("one more line\n")
    assert mci("gc", "--study", study)["removed"] == 0
    assert sorted(study.glob(".mci/store/*/*_fit/*")) == fits != []


def test_a_folder_that_may_not_be_read_is_named_as_not_searched():
    with open_folder() as folder:
        root = three(folder / "study")
        forget(root, "BOB02")  # This imports all that the next one needs.
        (root / "data/lost+found").mkdir(0)
        with bound_by_permissions(root):
            left = forget(root, "ANN01")["left"]
    assert left == ["data/lost+found, which may not be read and so was not searched"]
