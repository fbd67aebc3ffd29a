"""A cohort whose tables and recordings come again every year."""

import pytest

from mci_assets.analysis.sample import Sample
from mci_assets.analysis.visit_table import visits_of
from mci_assets.study.folder import Study
from mci_assets.study.setup.params_template import params_template
from mci_assets.study.setup.scaffold import write_table_templates
from mci_assets.task.base import Measures
from mci_assets_tests.studies import mci
from mci_assets_tests.study.samples import entries, read, small_study, write

FIRST = "ID,Visit date,Consensus,Referral,APOE\nP1,2024-03-01,NC,MCI,3/4\n"
SECOND = FIRST + "P1,2025-02-20,MCI,NC,\nP2,2025-04-01,NC,MCI,3/3\n"


@pytest.fixture
def root(tmp_path):
    write_table_templates(Study(write(tmp_path / "study", {"params.yaml": params_template()})))
    return tmp_path / "study"


def bring(root, kind, name, text, *options):
    return mci("import", kind, write(root.parent / "source", {name: text}) / name, *options, "--study", root)


def column(root, name):
    header, *lines = (root / "data/participants.csv").read_text().splitlines()
    return [line.split(",")[header.split(",").index(name)] for line in lines]


def test_next_years_table_is_read_with_this_years_options(root):
    bring(root, "redcap", "2024.csv", FIRST, "--column", "diagnosis=Consensus", "--keep", "apoe")
    plan = bring(root, "redcap", "2025.csv", SECOND)
    assert (column(root, "diagnosis"), column(root, "APOE")) == (["NC", "MCI", "NC"], ["3/4", "", "3/3"])
    assert plan["participants"]["updated"] == 0


def test_the_last_choice_of_a_column_holds(root):
    for choice in ("Consensus", "Referral", "Consensus"):
        bring(root, "redcap", "2024.csv", FIRST, "--column", f"diagnosis={choice}")
    bring(root, "redcap", "2025.csv", SECOND)
    assert column(root, "diagnosis") == ["NC", "MCI", "NC"]


def test_a_kept_column_that_was_deleted_does_not_come_back(root):
    bring(root, "redcap", "2024.csv", FIRST, "--keep", "APOE")
    table = root / "data/participants.csv"
    table.write_text(table.read_text().replace(",APOE", "").replace(",3/4", ""))
    bring(root, "redcap", "2025.csv", SECOND)
    assert "3/3" not in table.read_text()


def test_a_date_after_the_id_in_a_files_name_is_the_day_of_the_recording(root, tmp_path):
    bring(root, "redcap", "2025.csv", SECOND, "--column", "diagnosis=Consensus")
    lists = write(tmp_path / "lists", {"P1_2024-03-01.txt": "fig", "p1 2025-02-20.txt": "fox"})
    mci("import", "folder", lists, "--task", "fluency", "--study", root)
    found = [
        (e.recording.participant, str(e.recording.recorded_on), e.assessment.label) for e in entries(root)
    ]
    assert found == [("P1", "2024-03-01", 0), ("P1", "2025-02-20", 1)]


def test_a_folder_of_which_nothing_is_taken_says_how_to_describe_its_names(root, tmp_path):
    bring(root, "redcap", "2024.csv", FIRST)
    lists = write(tmp_path / "lists", {"P1_baseline.txt": "fig"})
    assert "--pattern" in mci("import", "folder", lists, "--task", "fluency", "--study", root)["notes"][0]


@pytest.mark.parametrize(
    ("firsts", "groups"),
    [
        (["MCI"] * 5 + ["aMCI"], ["MCI/aMCI"] * 6),
        (["naMCI"] * 3 + ["aMCI"] * 3, ["aMCI/naMCI"] * 6),
        (["MCI"] * 5 + ["aMCI"] * 5, ["MCI"] * 5 + ["aMCI"] * 5),
    ],
)
def test_subtypes_too_rare_to_stand_alone_stay_in_the_statistics(tmp_path, firsts, groups):
    people = "participant,diagnosis\n" + "".join(f"P{n},{name}\n" for n, name in enumerate(firsts))
    table = "file,participant,task\n" + "".join(f"{n}.txt,P{n},fluency\n" for n in range(len(firsts)))
    files = {f"{n}.txt": "fig" for n in range(len(firsts))}
    small_study(tmp_path, people, table, "labels: {positive: [MCI, aMCI, naMCI]}", files)
    sample = Sample.of((entry, Measures(features={"words": 1})) for entry in entries(tmp_path))
    assert visits_of(sample, read(tmp_path).params, "NC").groups.tolist() == groups


def test_next_years_measures_are_read_with_this_years_options(root):
    table = "ID,date,Result,speed\nP1,2024-03-01,NC,1.2\nP2,2024-03-05,MCI,0.9\n"
    bring(root, "features", "2024.csv", table, "--column", "diagnosis=Result")
    bring(root, "features", "2025.csv", table + "P1,2025-03-01,MCI,1.05\n")
    assert column(root, "diagnosis") == ["NC", "MCI", "MCI"]
