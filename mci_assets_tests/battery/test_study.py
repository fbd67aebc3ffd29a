"""A study of batteries, typed with times, from its rows to its results."""

import json
import shutil
import subprocess
import sys

import pytest

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.audio.battery.cutting import NOT_FOUND
from mci_assets.core.csv_files import write_records
from mci_assets.defs.graph import nodes_of
from mci_assets.defs.instance import study_instance
from mci_assets.defs.materializer import Materializer
from mci_assets.study.folder import Study
from mci_assets_tests.studies import change_params, edit, holding, make_study, mci, person_id, rows, word_list
from mci_assets_tests.upkeep.helpers import forget
from samples.scripts import add_battery, fluency_visit

PEOPLE, SKIPPER = 3, 2


def unrun(root):
    make_study(root, PEOPLE)
    shutil.rmtree(root / "data/lists")
    (root / "data/recordings.csv").unlink()
    for number in range(PEOPLE):
        add_battery(root, number, fluency_visit(number, skips_animals=number == SKIPPER))
    return root


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    root = unrun(tmp_path_factory.mktemp("battery") / "study")
    mci("run", "--study", root)
    return root


@pytest.fixture
def root(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def parts(root):
    return {(row["participant"], row["theme"]): row for row in rows(root / "results/recordings.csv")}


def ids(root):
    themes = OpenStudy(Study(root)).themes()
    return {(e.recording.participant, t.name): e.recording_id for t in themes for e in t.entries}


def computed(root):
    return {asset: count for asset, count in mci("run", "--study", root)["computed"].items() if count}


def correct(root, number, theme, **changes):
    person = person_id(number)
    file = root / f"data/corrections/{ids(root)[person, theme]}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"participant": person, "task": "fluency", "file": "visit"} | changes))


def test_each_part_is_a_recording_of_its_own_theme(finished):
    counts = {
        theme: [float(row["word_count"]) for row in rows(finished / f"results/fluency/{theme}/features.csv")]
        for theme in ("F", "animals")
    }
    assert counts == {"F": [len(word_list(n).split()) for n in range(PEOPLE)], "animals": [6, 4]}
    row, start_s = parts(finished)[person_id(1), "F"], fluency_visit(1).starts_s["F"]
    assert [float(row["start_s"]), float(row["end_s"])] == pytest.approx([start_s, start_s + 60], abs=0.01)


def test_a_skipped_test_is_excluded_with_the_reason(finished):
    row = parts(finished)[person_id(SKIPPER), "animals"]
    assert (row["status"], row["reason"], row["start_s"]) == ("excluded", NOT_FOUND, "")


def test_a_part_s_id_is_the_same_before_the_cut_and_in_any_order(finished, tmp_path):
    fresh = unrun(tmp_path / "study")
    change_params(fresh, battery=[{"task": "fluency", "prompt": prompt} for prompt in ("animals", "F")])
    assert ids(fresh) == {key: row["recording_id"] for key, row in parts(finished).items()}
    assert len(set(ids(fresh).values())) == 2 * PEOPLE


def test_check_counts_the_parts_before_they_are_cut(tmp_path):
    checked = mci("check", "--study", unrun(tmp_path / "study"))
    found = [(t["theme"], t["recordings"], t["left_out"], t["normal"]) for t in checked["themes"]]
    assert found == [("animals", PEOPLE, 0, 2), ("F", PEOPLE, 0, 2)]
    assert not any("not been cut" in warning for warning in checked["warnings"])


def test_check_finds_a_transcript_that_cannot_be_cut(tmp_path):
    root = unrun(tmp_path / "study")
    (root / "data/untimed.txt").write_text("Examiner: Name animals. Go.\nParticipant: Dog, cat.")
    edit(root / "data/recordings.csv", f"visits/{person_id(0)}.vtt", "untimed.txt")
    assert any(
        "untimed.txt" in w and "a time on each turn" in w for w in mci("check", "--study", root)["warnings"]
    )


@pytest.mark.parametrize(
    ("battery", "said"),
    [
        ([], "lists no tests"),
        ([{"task": "face", "prompt": "x"}], "one of: fluency, speech"),
        ([{"task": "fluency", "prompt": "FAS"}], "one letter"),
        ([{"task": "fluency", "prompt": "F"}, {"task": "fluency", "prompt": "letter f"}], "twice"),
        ([{"task": "fluency", "prompt": "tools"}], "tools.en.scheme.csv"),
    ],
)
def test_a_faulty_battery_is_refused_before_any_work(tmp_path, battery, said):
    change_params(root := unrun(tmp_path / "study"), battery=battery)
    assert said in json.dumps(mci("check", "--study", root, status=2))


def test_one_battery_under_two_ids_stops_the_run(tmp_path):
    table = unrun(tmp_path / "study") / "data/recordings.csv"
    edit(table, f"visits/{person_id(1)}", f"visits/{person_id(0)}")
    assert "has the same recording" in json.dumps(mci("check", "--study", table.parents[1], status=2))


def test_status_knows_the_parts_without_heavy_imports(finished):
    code = (
        "import sys; from mci_assets.study.folder import Study; from mci_assets.upkeep.status import *;"
        f"assert study_status(Study.at({str(finished)!r}))['up_to_date'];"
        "assert not {'pandas', 'torch', 'dagster', 'av', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_new_cue_makes_the_parts_stale_for_dagster_too_and_recomputes_no_measure(root):
    def behind():
        with study_instance(opened := Study(root)) as instance:
            materializer = Materializer(instance, OpenStudy(opened))
            nodes = nodes_of(["fluency"], "measure")
            return any(
                materializer.behind(node, theme) for node in nodes for theme in materializer.inputs.themes
            )

    change_params(root, fluency={"models": {"trees": 6}})
    assert not behind()
    edit(root / "params.yaml", "prompt: F", "prompt: F\n  cues: [the sixth letter]")
    assert behind()
    assert {theme["why"] for theme in mci("status", "--study", root)["themes"]} == {
        "its batteries have to be cut"
    }
    assert computed(root) == {"battery/parts": PEOPLE}
    assert not behind()


def test_a_changed_battery_alone_is_worked_on_again_even_after_gc(root):
    mci("gc", "--study", root)
    edit(root / f"data/visits/{person_id(0)}.vtt", "whale", "camel")
    work = computed(root)
    assert (work["battery/transcripts"], work["battery/parts"], work["fluency/pvf_features"]) == (1, 1, 1)
    assert computed(root) == {}


def test_a_correction_sets_a_part_s_edges_and_none_is_scored_without_them(root):
    start_s = fluency_visit(0).starts_s["animals"]
    correct(root, 0, "animals", cells={"end_s": str(start_s + 4.2)})
    correct(root, SKIPPER, "animals", exclude=False)
    assert "battery/parts" not in computed(root)
    assert float(rows(root / "results/fluency/animals/features.csv")[0]["word_count"]) == 2
    assert parts(root)[person_id(SKIPPER), "animals"]["reason"] == NOT_FOUND


def test_forgetting_erases_a_battery_and_keeps_the_work_on_the_others(root):
    theirs = [*OpenStudy(Study(root)).inputs.batteries.recordings][1]
    assert holding(root, theirs)
    assert forget(root, person_id(1))["left"] == []
    assert holding(root, person_id(1)) == holding(root, theirs) == []
    assert holding(root / ".mci/store", f"{fluency_visit(1).starts_s['F']:.2f}".rstrip("0") + ",") == []
    assert not {"battery/transcripts", "battery/parts", "fluency/pvf_features"} & computed(root).keys()


def test_a_folder_import_makes_battery_rows(tmp_path):
    root, source = make_study(tmp_path / "study", 1), tmp_path / "source"
    write_records(root / "data/recordings.csv", [], ["participant", "task", "file"])
    change_params(root, battery=[{"task": "speech", "prompt": "cookie", "theme": "picture"}])
    source.mkdir()
    (source / f"{person_id(0)}.vtt").write_text(fluency_visit(0).as_captions())
    mci("import", "folder", source, "--task", "battery", "--study", root)
    assert [row["task"] for row in rows(root / "data/recordings.csv")] == ["battery"]
    assert list(ids(root)) == [(person_id(0), "picture")]


def test_the_parts_of_typed_batteries_count_as_no_sound(finished):
    assert [theme["minutes"] for theme in mci("check", "--study", finished)["themes"]] == [0, 0]
