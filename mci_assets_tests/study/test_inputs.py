import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.core.errors import InputError
from mci_assets.study.folder import Study, safe_name
from mci_assets.study.removals import KnownFiles
from mci_assets_tests.study.samples import (
    PEOPLE,
    RECORDINGS,
    entries,
    noise,
    problems,
    read,
    small_study,
    write,
)


def labels(root):
    return [entry.assessment.label for entry in entries(root)]


def test_every_kind_of_problem_is_listed_at_once_with_its_file_and_row(tmp_path):
    people = "participant,diagnosis,mmse\nP1,MCI,31\nP2,1,\nP3,NC,\nP3,MCI,\n,NC,\n"
    recordings = "file,participant,task\nx.wav,P1,speech\ny.wav,P3,speech\ngone.wav,P9,talk\n"
    small_study(
        tmp_path, people, recordings, "seed: 1\nfluency:\n  fold: 3\n", {"x.wav": noise(1), "y.wav": noise(1)}
    )
    expected = [
        "params.yaml, line 3: there is no setting `fluency.fold`. Did you mean `fluency.folds`?",
        "data/participants.csv, row 2: mmse '31' is not between 0 and 30",
        "data/participants.csv, row 3: diagnosis '1' is not a known label",
        "data/participants.csv, row 5: P3 already has the diagnosis NC",
        "data/participants.csv, row 6: the participant is empty",
        "data/recordings.csv, row 3: P3 has the same recording as P1 (data/recordings.csv, row 2)",
        "data/recordings.csv, row 4: participant 'P9' is not in participants.csv",
        "data/recordings.csv, row 4: task 'talk' is not one of",
        "data/recordings.csv, row 4: there is no file data/gone.wav",
    ]
    found = problems(tmp_path)
    assert [sum(line.startswith(start) for line in found) for start in expected] == [1] * len(found)


def test_recordings_are_checked_even_without_a_table_of_people(tmp_path):
    missing, absent = problems(small_study(tmp_path, None, RECORDINGS.replace("b.txt", "c.txt")))
    assert "participants.csv is missing" in missing
    assert "row 3: there is no file data/c.txt" in absent


def test_a_wrong_setting_leaves_its_neighbours_in_force(tmp_path):
    params = "labels: {positive: [AD], below: high}\nseed: -1\n"
    found = problems(small_study(tmp_path, PEOPLE.replace("MCI", "AD"), params=params))
    assert sorted(line.split("`")[1] for line in found) == ["labels.below", "seed"]


@pytest.mark.parametrize(
    ("params", "said"),
    [
        ("seed: 1\nseed: 2", "line 2: `seed` is set twice"),
        ("seed: [1", "line 1: this is not valid YAML"),
        ("- seed", "write settings as `name: value`"),
        ("repeats: 2", "Did you mean `evaluation.repeats`?"),
        ("labels: {ignore: [no]}", "in quotation marks"),
        ("labels: {ignore: mci}", "'mci' stands in more than one"),
        ("a: &a [*a]", "params.yaml: "),
        ("files: [{pattern: '*.wav', task: speech}]", "needs {participant}"),
        ("files: [{pattern: '../{participant}.wav', task: speech}]", "must lie within data/"),
        ("files: [{pattern: '{participant}_{wave}.wav', task: speech}]", "has {wave}"),
    ],
)
def test_a_wrong_setting_is_named_with_its_cause(tmp_path, params, said):
    (problem,) = problems(small_study(tmp_path, params=params))
    assert said in problem


def test_one_fault_in_many_rows_is_counted_and_not_repeated(tmp_path):
    found = problems(small_study(tmp_path, PEOPLE + "".join(f"Q{n},AD\n" for n in range(100))))
    assert len(found) == 5
    assert found[-1].endswith("The same holds for 95 more below.")


def test_codes_are_labels_only_as_params_says(tmp_path):
    small_study(
        tmp_path, 'participant,diagnosis\nP1,"0,5"\nP2,1.0\n', params="labels: {positive: 0.5, negative: 1}"
    )
    assert labels(tmp_path) == [1, 0]


def test_na_is_no_diagnosis_but_none_must_be_explained(tmp_path):
    assert entries(small_study(tmp_path, PEOPLE.replace("NC", "NA")))[1].unlabelled == "no diagnosis"
    assert "'None' is not a known label" in problems(small_study(tmp_path, PEOPLE.replace("NC", "None")))[0]


def test_a_score_under_the_cut_off_is_impaired_and_one_at_it_is_not(tmp_path):
    small_study(tmp_path, "participant,moca\nP1,24\nP2,25\n", params="labels: {from_score: moca}")
    assert [(e.assessment.label, e.assessment.diagnosis) for e in entries(tmp_path)] == [
        (1, "MoCA under 25"),
        (0, "MoCA 25 or more"),
    ]


def test_an_ignored_diagnosis_is_measured_and_has_no_label(tmp_path):
    small_study(tmp_path, PEOPLE.replace("NC", "AD"), params="labels: {ignore: ad}")
    assert [(e.left_out, bool(e.unlabelled)) for e in entries(tmp_path)] == [(None, False), (None, True)]


def test_a_redcap_export_with_three_event_rows_gives_one_label_and_the_id_intact(tmp_path):
    export = (
        "\ufeffrecord_id,redcap_event_name,age,visit_date,diagnosis,mmse\n"
        "007,enrolment,71,,,\n007,visit,,2024-02-01,MCI,\n007,testing,,2024-02-09,,24\n"
    )
    (entry,) = entries(small_study(tmp_path, export, "file,participant,task\na.txt,007,fluency\n"))
    found = entry.assessment
    assert (entry.recording.participant, found.label, found.age, found.mmse) == ("007", 1, 71, 24)


def test_an_id_that_lost_its_zeros_is_pointed_to_and_not_guessed(tmp_path):
    small_study(
        tmp_path, "participant,diagnosis\n007,MCI\n17,NC\n", "file,participant,task\na.txt,7,fluency\n"
    )
    assert "the nearest is '007'" in problems(tmp_path)[0]


CONVERTER = "participant,diagnosis,assessed_on\nP1,MCI,2023-01-10\nP1,NC,2021-01-10\n"


def visits(*days, theme="all"):
    return "file,participant,task,theme,recorded_on\n" + "".join(
        f"a.txt,P1,speech,{theme or day},{day}\n" for day in days
    )


def test_a_recording_takes_the_nearest_assessment_within_a_year(tmp_path):
    small_study(
        tmp_path, CONVERTER, visits("2021-12-01", "2022-03-01", "2024-01-10", "2024-02-01", theme=None)
    )
    assert labels(tmp_path) == [0, 1, 1, None]
    assert entries(tmp_path)[-1].unlabelled == "no assessment within 12 months"


def test_a_visit_after_a_conversion_has_its_own_label(tmp_path):
    found = entries(small_study(tmp_path, CONVERTER, visits("2023-01-01", "2021-01-01")))
    assert [(e.visit, e.assessment.label, e.left_out) for e in found] == [("1", 0, None), ("2", 1, None)]


def test_a_changed_diagnosis_needs_the_recordings_date(tmp_path):
    assert "Fill in `recorded_on`" in problems(small_study(tmp_path, CONVERTER, visits("")))[0]


def test_a_person_on_both_sides_of_the_split_is_refused(tmp_path):
    people = "participant,diagnosis,split\nP1,MCI,train\nP2,NC,\nP1,MCI,test\n"
    assert "both train and test" in problems(small_study(tmp_path, people))[0]


@pytest.mark.parametrize(
    ("first", "second", "is_shared"),
    [
        (",,", ",,", True),
        ("0,60,", "1,61,", True),
        (",,", "10,20,", True),
        ("0,60,", "59,120,", False),
        (",,left", ",,right", False),
    ],
)
def test_two_people_may_share_a_file_but_not_the_same_part_of_it(tmp_path, first, second, is_shared):
    recordings = (
        f"file,participant,task,start_s,end_s,speaker\nx.wav,P1,speech,{first}\nx.wav,P2,speech,{second}\n"
    )
    small_study(tmp_path, recordings=recordings, files={"x.wav": noise(1)})
    assert "has the same recording" in problems(tmp_path)[0] if is_shared else labels(tmp_path) == [1, 0]


def test_one_table_of_answers_under_two_ids_points_to_the_import(tmp_path):
    recordings = "transcript,participant,task\nall.csv,P1,fluency\nall.csv,P2,fluency\n"
    small_study(tmp_path, recordings=recordings, files={"all.csv": "participant,word\nP1,fig\nP2,fox\n"})
    assert problems(tmp_path)[0].endswith("A table of several people needs `mci import`.")


def test_exclude_leaves_a_row_out_without_its_words_or_its_file(tmp_path):
    recordings = "file,participant,task,exclude\ngone.wav,P1,speech,Mrs Lee coughed\n"
    recordings += "b.txt,P2,speech,NA\na.txt,P2,speech,No\n"
    found = entries(small_study(tmp_path, recordings=recordings))
    assert [entry.left_out for entry in found] == ["excluded in recordings.csv", None, None]


@pytest.mark.parametrize(
    "path", ["../params.yaml", "/etc/hostname", "C:\\lists\\a.txt", "x/../../data2/a.txt"]
)
def test_a_path_outside_data_is_refused(tmp_path, path):
    assert (
        "is outside data/" in problems(small_study(tmp_path, recordings=RECORDINGS.replace("a.txt", path)))[0]
    )


def test_a_windows_path_and_a_name_from_a_mac_are_found(tmp_path):
    name = unicodedata.normalize("NFD", "lists/é.txt")
    small_study(tmp_path, recordings=RECORDINGS.replace("a.txt", "lists\\é.txt"), files={name: "fee"})
    assert entries(tmp_path)[0].recording.transcript.read_text() == "fee"


@given(st.text("./\\%a2E|:", min_size=1), st.text("./\\%a2E|:", min_size=1))
def test_a_theme_names_one_folder_of_its_own_inside_the_results(tmp_path_factory, theme, other):
    study = Study(tmp_path_factory.getbasetemp())
    assert study.theme_results("face", theme).resolve().parent == study.results / "face"
    assert (safe_name(theme) == safe_name(other)) == (theme == other)


PATTERN = (
    "files: [{pattern: 'audio/{theme}/{participant}_*.wav', task: speech, transcript: 'typed/{stem}.txt'}]"
)
MATCHING = {
    "audio/zoo/P1_a.WAV": "1",
    "audio/zoo/P2_a.wav": "2",
    "audio/zoo/._P2_a.wav": "",
    "typed/P2_a.txt": "hi",
}


def test_a_pattern_lists_files_with_their_columns_and_transcripts(tmp_path):
    found = [entry.recording for entry in entries(small_study(tmp_path, PEOPLE, None, PATTERN, MATCHING))]
    assert [(r.participant, r.theme, bool(r.transcript)) for r in found] == [
        ("P1", "zoo", False),
        ("P2", "zoo", True),
    ]


def test_a_row_overrules_the_pattern_for_its_file(tmp_path):
    small_study(
        tmp_path,
        PEOPLE,
        "file,participant,task,theme,end_s\naudio/zoo/P2_a.wav,P2,speech,zoo,9\n",
        PATTERN,
        MATCHING,
    )
    assert [entry.recording.end_s for entry in entries(tmp_path)] == [None, 9]


@pytest.mark.parametrize(("gone", "left"), [("a.txt", 4), ("audio/zoo/P1_a.WAV", 3)])
def test_a_file_that_was_there_stops_the_run_until_its_loss_is_accepted(tmp_path, gone, left):
    inputs = read(small_study(tmp_path, params=PATTERN, files=MATCHING))
    KnownFiles(inputs.study).remember(inputs.listed_files, inputs.matched_files)
    (tmp_path / "data" / gone).unlink()
    assert f"data/{gone} was there and is gone" in problems(tmp_path)[0]
    KnownFiles(inputs.study).accept_removals()
    assert (len(entries(tmp_path)), sum(not entry.left_out for entry in entries(tmp_path))) == (left, 3)


SPOKEN = "file,participant,task,transcript\nv/x.mp4,P1,speech,a.txt\nv/x.mp4,P1,face,\n"


@pytest.mark.parametrize("name", ["v/x.mp4.txt", "v/x.mp4.TextGrid"])
def test_a_correction_wins_with_no_table_edit_and_deleting_it_undoes_it(tmp_path, name):
    inputs = read(
        small_study(tmp_path, recordings=SPOKEN, files={"v/x.mp4": "", f"corrections/{name}": "hi"})
    )
    correction = tmp_path / "data/corrections" / name
    assert [theme.entries[0].recording.transcript for theme in inputs.themes] == [None, correction]
    KnownFiles(inputs.study).remember(inputs.listed_files, inputs.matched_files)
    correction.unlink()
    assert entries(tmp_path)[1].recording.transcript.name == "a.txt"


@pytest.mark.parametrize(
    ("more_rows", "names", "said"),
    [
        ("", ["v/x.txt"], "corrects no recording of speech"),
        ("", ["v/x.mp4.txt", "v/x.mp4.TextGrid"], "correct the same recording"),
        ("v/x.mp4,P1,fluency,,600\n", ["v/x.mp4.txt"], "use different parts of the file"),
    ],
)
def test_a_correction_is_never_quietly_unused_or_misapplied(tmp_path, more_rows, names, said):
    files = {"v/x.mp4": ""} | {f"corrections/{name}": "hi" for name in names}
    small_study(
        tmp_path, recordings=SPOKEN.replace("transcript", "transcript,start_s") + more_rows, files=files
    )
    assert said in problems(tmp_path)[0]


def test_reading_a_study_loads_no_heavy_library(tmp_path):
    script = (
        "import sys; from mci_assets.upkeep.status import *; study_status(Study.at(sys.argv[1]));"
        "print({'numpy', 'pandas', 'dagster', 'av'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, small_study(tmp_path)], capture_output=True, text=True
    )
    assert done.stdout == "set()\n", done.stderr


@given(st.data())
def test_damage_to_any_input_gives_a_message_and_never_a_traceback(tmp_path_factory, draw):
    files = {
        "params.yaml": PATTERN,
        "data/participants.csv": CONVERTER,
        "data/recordings.csv": visits("2021-01-01"),
    }
    name = draw.draw(st.sampled_from(list(files)))
    at = draw.draw(st.integers(0, len(files[name])))
    files[name] = (
        files[name][:at]
        + draw.draw(st.text('",;\n\0{}[]*:/.9é-'))
        + files[name][at + draw.draw(st.integers(0, 9)) :]
    )
    root = write(small_study(tmp_path_factory.getbasetemp() / "damaged", files=MATCHING), files)
    try:
        assert all(entry.recording.participant for entry in entries(root))
    except InputError as error:
        assert all(line.startswith(("data/", "params.yaml")) for line in error.problems)  # noqa: PT017
