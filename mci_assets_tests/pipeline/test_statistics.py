"""The statistics of a paper, from a study's tables to its results."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.saved_norms import read_norms
from mci_assets.analysis.theme_statistics import theme_statistics
from mci_assets.core.csv_files import write_records
from mci_assets.core.files import write_text
from mci_assets.report.theme_outputs import publish_evaluation
from mci_assets.report.visits_file import write_visits
from mci_assets.study.folder import Study
from mci_assets.tasks.table import demo
from mci_assets_tests.studies import QUICK, THEME, holding, mci, rows, word_list
from samples.studies import write_study

CLINIC = f"results/table/{demo.THEME}"
UNRECORDED = "NEVER-RECORDED"


@pytest.fixture(scope="module")
def finished_clinic(tmp_path_factory):
    """The demo's yearly cohort, with columns of the user's own and two assessments without a recording."""
    root = tmp_path_factory.mktemp("clinic") / "study"
    people, recordings = demo.write_cohort(root / "data")
    for row in people:
        row |= {"Hearing aid?": "=ไม่", "z score": "-1,5", "visit_number": "007"}
    people += [
        {"participant": UNRECORDED, "diagnosis": "mci"},
        {"participant": "SYNV002", "diagnosis": "AD", "assessed_on": "2027-01-01"},
    ]
    mci("run", "--study", write_study(root, people, recordings, QUICK | demo.PARAMS))
    return root


@pytest.fixture
def clinic(finished_clinic, tmp_path):
    return Path(shutil.copytree(finished_clinic, tmp_path / "study", symlinks=True))


def metrics(root):
    return json.loads((root / "results/metrics.json").read_text())["table"][demo.THEME]


def add_assessment(root, **cells):
    write_records(root / "data/participants.csv", [*rows(root / "data/participants.csv"), cells])


def test_a_model_s_folder_holds_the_norms_of_its_controls(finished_study):
    norms = read_norms(finished_study / THEME / "model")["en f"]
    mean = sum(len(word_list(number).split()) for number in range(0, 20, 2)) / 10
    assert (norms.controls, norms.traits) == (10, ["age"])
    assert norms.standing({"word_count": 9}, {"age": 74.5})["word_count"].expected == pytest.approx(mean)


def test_a_study_of_single_visits_without_a_moca_says_nothing_of_either(finished_study):
    page = (finished_study / "results/report.html").read_text()
    assert "Forest plot" in page
    assert not re.search("Repeated visits|add(ed)? to|ICC", page)
    assert not (finished_study / THEME / "reliability.csv").exists()


def test_the_visits_table_has_every_person_assessment_and_measure(finished_clinic):
    table = pd.read_csv(finished_clinic / "results/visits.csv")
    assert len(table) == demo.PEOPLE * demo.VISITS + 2
    assert set(table.diagnosis) == {"NC", "MCI", "AD"}
    theirs = table[table.participant == "SYNV002"]
    files = sorted(finished_clinic.glob("data/*/SYNV002-*.csv"))
    given = [float(rows(file)[0]["words_per_min"]) for file in files]
    assert theirs.table_yearly_visits_words_per_min.fillna(0).tolist() == [*given, 0]
    assert theirs.years_since_first_visit.round().tolist()[:3] == [0, 1, 2]
    assert table.table_yearly_visits_model_score.notna().equals(table.impaired.notna() & table.visit.notna())


def test_kept_columns_stay_numbers_codes_and_text_under_names_that_r_keeps(finished_clinic):
    first = rows(finished_clinic / "results/visits.csv")[1]
    assert (first["Hearing_aid"], first["z_score"], first["visit_number_2"]) == ("'=ไม่", "-1.5", "007")
    assert all(re.fullmatch(r"[A-Za-z]\w*", name) for name in first)


def test_the_codebook_describes_every_column(finished_study):
    codebook = {row["column"]: row for row in rows(finished_study / "results/codebook.csv")}
    assert list(codebook) == list(rows(finished_study / "results/visits.csv")[0])
    assert all(row["meaning"] and row["source"] for row in codebook.values())
    assert codebook["fluency_letter_f_word_count"]["unit"] == "count"


def test_the_planted_effects_are_found_and_the_noise_is_not(finished_clinic):
    def column(file, name, **only):
        found = rows(finished_clinic / CLINIC / file)
        return {row["measure"]: float(row[name]) for row in found if only.items() <= row.items()}

    for q in (column("group_differences.csv", "q"), column("slopes.csv", "difference_q", group="MCI")):
        assert q["words_recalled"] < 0.05 < q["loudness_db"]
    icc = column("reliability.csv", "icc")
    assert icc["loudness_db"] < 0.3 < 0.8 < icc["words_recalled"]


def test_conversions_count_also_where_nothing_was_recorded(finished_clinic):
    courses = (
        pd.read_csv(finished_clinic / "data/participants.csv").groupby("participant").diagnosis.agg(list)
    )
    to_dementia = sum(course[0] == "MCI" and "AD" in course for course in courses)
    from_normal = sum(course[0] == "NC" and set(course) != {"NC"} for course in courses)
    found = metrics(finished_clinic)["conversion"]
    assert (found["NC to impairment"]["events"], found["MCI to dementia"]["events"]) == (
        from_normal,
        to_dementia,
    )
    assert found["MCI to dementia"]["low"] > 1


def test_the_headline_says_that_the_score_adds_to_the_moca(finished_clinic):
    findings = (finished_clinic / "results/report.html").read_text().partition("The AUC is the chance")[0]
    assert "The score added to MoCA, age, sex and education (AUC" in findings


def test_only_the_tables_of_people_hold_an_id(finished_clinic):
    named = {
        file.name for file in holding(finished_clinic / "results", "SYNV0") if "review" not in file.parts
    }
    assert named == {"visits.csv", "recordings.csv", "features.csv", "predictions.csv"}


def test_a_later_diagnosis_makes_the_theme_stale_and_refits_no_mixed_model(clinic):
    add_assessment(clinic, participant="SYNV004", diagnosis="AD", assessed_on="2027-01-01")
    opened = OpenStudy(Study(clinic))
    (theme,) = opened.themes()
    assert opened.why_stale(theme) == "recordings or labels changed"
    assert theme_statistics(run := opened.run(theme)).slopes
    assert sum(count.computed for count in run.runner.counts().values()) == 0


def test_a_new_person_without_a_recording_makes_the_visits_table_stale(clinic):
    assert OpenStudy(Study(clinic)).report_is_current()
    add_assessment(clinic, participant="NEW", diagnosis="NC")
    assert not OpenStudy(Study(clinic)).report_is_current()


@pytest.mark.parametrize("person", ["SYNV002", UNRECORDED])
def test_a_withdrawn_person_is_erased_from_the_visits_table(clinic, person):
    assert clinic / "results/visits.csv" in holding(clinic, person)
    mci("forget", person, "--yes", "--study", clinic)
    assert holding(clinic, person) == []


def test_a_visit_s_letters_get_columns_of_their_own_and_a_total(tmp_path):
    lists = {"F": "fox\nfig\nfern", "A": "ant\napple"}
    for letter, words in lists.items():
        write_text(tmp_path / f"data/{letter}.txt", words)
    asked = {"participant": "P1", "task": "fluency", "theme": "letters", "language": "en"}
    recordings = [asked | {"prompt": letter, "transcript": f"{letter}.txt"} for letter in lists]
    opened = OpenStudy(
        Study(write_study(tmp_path, [{"participant": "P1", "diagnosis": "NC"}], recordings, QUICK))
    )
    write_visits(tmp_path, opened.inputs.visits, [publish_evaluation(opened, *opened.themes())])
    (row,) = rows(tmp_path / "visits.csv")
    names = "fluency_letters_f_word_count", "fluency_letters_a_word_count", "letters_word_count"
    assert [row[name] for name in names] == ["3", "2", "5"]


def test_a_theme_with_nothing_measured_has_no_statistics(tmp_path):
    write_text(tmp_path / "data/row.csv", "a,b\n1,2,3")
    recordings = [{"participant": "P1", "task": "table", "file": "row.csv"}]
    opened = OpenStudy(
        Study(write_study(tmp_path, [{"participant": "P1", "diagnosis": "NC"}], recordings, QUICK))
    )
    assert list(publish_evaluation(opened, *opened.themes()).sections) == ["Who was studied"]
