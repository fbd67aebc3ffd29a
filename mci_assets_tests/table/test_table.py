import json

import numpy as np
import pandas as pd
import pytest
import yaml

from mci_assets.core.errors import InputError
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.validation import cross_validate
from mci_assets.study.folder import Study
from mci_assets.study.importers.plan import carry_out, plan_import
from mci_assets.study.params import Params
from mci_assets.tasks.table.numbers import number_reader
from mci_assets.tasks.table.row_files import read_measures
from mci_assets_tests.studies import QUICK, holding, mci, person_id, rows
from mci_assets_tests.study.samples import entries, problems, small_study, write

PEOPLE = 24
IMPAIRED = np.arange(PEOPLE) % 2
RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "Subject": map(person_id, range(PEOPLE)),
        "Dx": np.where(IMPAIRED, "MCI", "NC"),
        "pause_s": (RANDOM.normal(size=PEOPLE) + 3 * IMPAIRED).round(4),
        "words": RANDOM.choice(np.arange(50, 400), PEOPLE, replace=False),
    }
)


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "study", {"params.yaml": yaml.safe_dump(QUICK)})


def imported(root, table=TABLE, saved_as=(), **options):
    table.to_csv(source := root.parent / "measures.csv", index=False, **dict(saved_as))
    carry_out(plan := plan_import(Study.at(root), "features", source, fixed={"theme": "talk"}, **options))
    return plan


def measures(root):
    return pd.DataFrame([read_measures(entry.recording.file) for entry in entries(root)])


@pytest.mark.parametrize(
    ("name", "values", "is_kept"),
    [
        ("SampleID", RANDOM.integers(1, 999, PEOPLE), False),
        ("n", RANDOM.permutation(PEOPLE) + 101, False),
        ("hospital", RANDOM.integers(10**6, 10**7, PEOPLE), False),
        ("seen", 20240101 + RANDOM.integers(0, 20, PEOPLE), False),
        ("date_of_birth", 20000 + RANDOM.integers(0, 2000, PEOPLE), False),
        ("tested", 45000 + np.arange(PEOPLE) * 37 % 300, False),
        ("D.O.B.", ["3 May 1950"] * PEOPLE, False),
        ("Postcode", ["AB1 3XY"] * PEOPLE, False),
        ("onset", np.where(IMPAIRED, 60.5 + np.arange(PEOPLE), -999), True),
        ("first_name", ["Wilhelmina"] * PEOPLE, False),
        ("coded", np.where(np.arange(PEOPLE) == 0, 2, 1 + IMPAIRED), True),
        ("years_ill", np.where(IMPAIRED, RANDOM.random(PEOPLE), np.nan), True),
        ("dose", IMPAIRED * RANDOM.random(PEOPLE), True),
        ("MoCA_recall", RANDOM.integers(0, 6, PEOPLE), True),
        ("hand", ["left", "right", "right"] * 8, True),
    ],
)
def test_an_id_a_date_or_a_fact_about_the_person_is_no_measure(root, name, values, is_kept):
    imported(root, TABLE.assign(**{name: values}))
    assert list(measures(root)) == ["pause_s", "words"]
    assert (name in entries(root)[1].assessment.further) == is_kept


def test_measures_with_misleading_names_stay_and_the_options_overrule_any_guess(root):
    names = [
        "age_of_acquisition",
        "brunet_index",
        "open_class_ratio",
        "turns",
        "num_words",
        "text_id",
        "noise",
    ]
    table = TABLE.assign(**{name: RANDOM.random(PEOPLE) for name in names})
    imported(root, table, keep=["noise"], measures=["text_id"])
    assert list(measures(root)) == ["pause_s", "words", *names[:-1]]


def test_the_studys_own_columns_and_diagnoses_count_too(root):
    people = TABLE[["Subject", "Dx"]].assign(grip=1)
    write(root, {"data/participants.csv": people.to_csv(index=False)})
    imported(root, TABLE.drop(columns="Dx").assign(grip=RANDOM.random(PEOPLE), flag=IMPAIRED))
    assert list(measures(root)) == ["pause_s", "words"]


def test_a_copy_of_a_diagnosis_that_came_after_the_import_reaches_no_model():
    inputs = TABLE[["pause_s"]].assign(flag=IMPAIRED * 1.0)
    models = Params().task("table", [], None).model_set(inputs, Cohort.of(range(PEOPLE), IMPAIRED))
    assert list(models.unfitted) == ["flag"]
    assert "flag" not in repr(models.models)


def test_a_european_spreadsheet_gives_the_same_numbers(root):
    imported(root, saved_as={"sep": ";", "decimal": ","})
    assert measures(root).to_dict("list") == TABLE[["pause_s", "words"]].to_dict("list")


@pytest.mark.parametrize(
    ("cell", "beside", "value"),
    [("1,234", "0,5", 1.234), ("1,234", "0.5", 1234), ("1.234", "0,5", 1234), ("-2E-3", "", -0.002)],
)
def test_a_tables_other_numbers_settle_its_decimal_mark(cell, beside, value):
    assert number_reader([cell, beside])(cell) == value


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (TABLE.assign(rate=["<0.1"] + ["1.5"] * 23), "row 2: rate '<0.1' is not a number"),
        (TABLE[["Subject", "Dx"]].assign(words="1,234"), "decimal comma or a thousands separator"),
        (TABLE.assign(rate=[*np.arange(23) / 7, -999]), "row 25: rate -999 looks like a code"),
        (TABLE.assign(nouns=[999, *np.arange(23) % 9]), "row 2: nouns 999 looks like a code"),
        (
            TABLE.assign(Subject=["p17", "P17", *TABLE["Subject"][2:]]),
            "P17 and p17 differ only in letter case",
        ),
        (TABLE.assign(length="3 s"), "length '3 s' is not a number"),
        (TABLE[["Subject", "Dx"]], "no column of numbers"),
        (TABLE.assign(patient=np.arange(PEOPLE) // 2), "`patient` shows fewer people"),
        (TABLE[["Subject"]].assign(**{f"m{n}": n + 0.5 for n in range(10)}), "the very same measures"),
    ],
)
def test_a_doubtful_table_is_refused_and_nothing_is_written(root, table, said):
    with pytest.raises(InputError, match=said):
        imported(root, table)
    assert not (root / "data").exists()


def test_a_listed_code_is_missing_unless_it_lies_among_the_columns_numbers(root):
    write(root, {"params.yaml": "tables: {missing: [99]}"})
    imported(root, TABLE.assign(pause_s=[99, *TABLE["pause_s"][1:]], words=[99, *TABLE["words"][1:]]))
    assert read_measures(entries(root)[0].recording.file) == {"pause_s": None, "words": 99}


@pytest.mark.parametrize(
    ("people", "written"), [(["p17", "P17"], ["p17", "P17"]), (["p17", "P2"], ["P17", "P2"])]
)
def test_a_withdrawn_persons_measures_do_not_return_under_another_letter_case(root, people, written):
    write(root, {"data/participants.csv": "participant,diagnosis\n{},NC\n{},MCI\n".format(*people)})
    imported(root, table := TABLE[:2].drop(columns="Dx").assign(Subject=written))
    mci("forget", "p17", "--yes", "--study", root)
    imported(root, table)
    assert [row["participant"] for row in rows(root / "data/recordings.csv")] == people[1:]
    assert measures(root)["words"].tolist() == [TABLE["words"][1]]


def test_another_table_does_not_overwrite_a_themes_measures(root):
    imported(root)
    with pytest.raises(InputError, match="a theme of its own"):
        imported(root, TABLE.rename(columns={"pause_s": "smile"}))
    assert list(measures(root)) == ["pause_s", "words"]


def test_ids_that_lost_their_zeros_make_no_new_people(root):
    write(root, {"data/participants.csv": "participant,diagnosis\n007,NC\n"})
    with pytest.raises(InputError, match=r"has the id 7, and participants\.csv has 007"):
        imported(root, TABLE[:1].assign(Subject=7))


def test_dated_rows_are_visits_with_their_own_diagnoses(root):
    years = TABLE[:2].assign(Subject="P1", ExamDate=["13/01/2021", "01/02/2023"], age=[70, None])
    imported(root, years)
    assert [
        (e.visit, str(e.recording.recorded_on), e.assessment.label, e.assessment.age) for e in entries(root)
    ] == [
        ("1", "2021-01-13", 0, 70),
        ("2", "2023-02-01", 1, 72.1),
    ]


def test_a_numbered_centre_is_the_site_and_a_wave_the_visit(root):
    imported(root, TABLE.assign(Centre=np.arange(PEOPLE) // 12, wave=2))
    assert {(e.assessment.site, e.visit) for e in entries(root)} == {("0", "2"), ("1", "2")}


def test_a_row_of_totals_and_a_footnote_are_nobody(root):
    imported(
        root, pd.concat([TABLE, pd.DataFrame([{"Subject": "Total", "words": 9}, {"Subject": "* pilot"}])])
    )
    assert len(entries(root)) == PEOPLE


def test_importing_again_takes_corrected_numbers_and_keeps_ids_and_your_edits(root):
    imported(root)
    before = entries(root)
    assert imported(root, TABLE[::-1]).is_empty
    before[0].recording.file.write_text("words\n7\n")
    plan = imported(root, TABLE.assign(words=TABLE["words"] + 1))
    assert measures(root)["words"].tolist() == [7, *(TABLE["words"][1:] + 1)]
    assert f"Files in data/ that take the source's new content: {PEOPLE - 1}." in plan.notes
    assert sum("differs from its source, and stays" in note for note in plan.notes) == 1
    assert [entry.recording_id for entry in entries(root)] == [entry.recording_id for entry in before]


def test_a_table_of_many_people_named_in_recordings_csv_is_refused(tmp_path):
    listed = "file,participant,task\nall.csv,P1,table\nall.csv,P2,table\n"
    found = problems(small_study(tmp_path, recordings=listed, files={"all.csv": TABLE.to_csv()}))
    assert ["use `mci import features`" in problem for problem in found] == [True, True]


def test_imported_measures_reach_a_verdict_predict_inspect_and_forget(root):
    TABLE.assign(Age=70 + np.arange(PEOPLE) // 2).to_csv(source := root.parent / "measures.csv", index=False)
    mci("import", "features", source, "--theme", "talk", "--study", root)
    mci("run", "--study", root)
    assert json.loads((root / "results/metrics.json").read_text())["table"]["talk"]["verdict"] == "signal"
    features = rows(root / "results/table/talk/features.csv")
    assert [float(row["pause_s"]) for row in features] == TABLE["pause_s"].tolist()

    (new := root.parent / "new.csv").write_text("New patient\n\nid;age;words;pause_s\n17;80;200;4,5\n")
    assert mci("inspect", new, "--task", "table")["features"] == {"words": 200, "pause_s": 4.5}
    assert mci("predict", new, "--study", root)["predicted"] == "MCI"
    new.write_text("words,pauses\n200,4.5\n")
    assert mci("predict", new, "--study", root)["reason"] == "the file lacks the measure `pause_s`"

    mci("forget", person_id(3), "--yes", "--study", root)
    assert holding(root, person_id(3)) == []
    assert len(measures(root)) == PEOPLE - 1


def test_an_embedding_of_noise_does_not_drown_a_good_measure():
    random, labels = np.random.default_rng(1), np.arange(60) % 2
    inputs = pd.DataFrame(random.normal(size=(60, 400))).add_prefix("emb_")
    inputs = inputs.assign(pause_s=random.normal(2 * labels))  # Alone, its expected AUC is 0.92.
    cohort = Cohort.of(range(60), labels)
    models = Params().task("table", [], None).model_set(inputs, cohort)
    assert cross_validate(models.models[models.primary], inputs, cohort, 5, 1, 0).metrics["auc"] > 0.85
