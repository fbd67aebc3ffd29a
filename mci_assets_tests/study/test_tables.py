import csv
import io
import zipfile
from datetime import date, time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.core import cells
from mci_assets.study.tables.dates import date_reader
from mci_assets.study.tables.headers import Columns
from mci_assets.study.tables.sheets import read_sheet
from mci_assets_tests.study.samples import PEOPLE, entries, problems, small_study, workbook

CLEAN = "participant,diagnosis,age,site\nP1,MCI,71.5,Zürich\nP2,NC,68,Leeds\n"
SAVED_OTHERWISE = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("71.5", "71,5"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "a title, details and empty rows": "Memory study\nID,2024-17\n,,,\n"
    + CLEAN.replace("P2", "\nP2")
    + ",,,\n",
    "other headings": CLEAN.replace("participant,diagnosis,age", " Participant ID ,DX,Age (years)"),
    "a repeated header": CLEAN.replace("P2", "participant,diagnosis,age,site\nP2"),
    "pasted text": CLEAN.replace("MCI", " ｍｃｉ\u200b").replace("ü", "u\u0308"),
    "a workbook under the wrong name": workbook(
        Notes=[["Ask Sam"]],
        People=[
            [],
            ["participant", "diagnosis", "age", "site"],
            ["P1", "MCI", 71.5, "Zürich"],
            ["P2", "NC", 68, "Leeds"],
        ],
    ),
}


def people_in(root):
    return [
        (e.recording.participant, e.assessment.label, e.assessment.age, e.assessment.site)
        for e in entries(root)
    ]


@pytest.mark.parametrize("way", SAVED_OTHERWISE)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, way):
    small_study(tmp_path, SAVED_OTHERWISE[way])
    assert people_in(tmp_path) == [("P1", 1, 71.5, "Zürich"), ("P2", 0, 68, "Leeds")]


@given(
    st.lists(
        st.tuples(st.from_regex(r"[0-9A-Z]{1,4}", fullmatch=True), st.text("ab ,;|\"'ก没é").map(str.strip))
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, rows, separator, encoding, quoting):
    text, file, faults = io.StringIO(), tmp_path_factory.getbasetemp() / "written.csv", []
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("participant", "site"), *rows])
    file.write_bytes(text.getvalue().encode(encoding))
    sheet = read_sheet(file, "t", Columns(["participant", "site"], {}), "cp1252", faults)
    assert ([(r.cells["participant"], r.cells.get("site", "")) for r in sheet.rows], faults) == (rows, [])


@pytest.mark.parametrize(
    ("language", "code_page", "normal", "woman", "theme", "day"),
    [
        ("th", "cp874", "ปกติ", "หญิง", "อักษร ก", "29/2/2567"),
        ("zh", "gb18030", "正常", "女", "图片", "2024年2月29日"),
    ],
)
def test_thai_or_chinese_csv_saved_by_excel_equals_the_clean_file(
    tmp_path, language, code_page, normal, woman, theme, day
):
    people = f"participant,diagnosis,sex,assessed_on\r\nP1,{normal},{woman},{day}\r\n"
    recordings = f"file,participant,task,theme,language\r\na.txt,P1,speech,{theme},{language}\r\n"
    small_study(
        tmp_path, people.encode(code_page), recordings.encode(code_page), f"labels: {{negative: {normal}}}"
    )
    (entry,) = entries(tmp_path)
    found = entry.assessment
    assert (found.label, found.sex, found.assessed_on, entry.recording.theme) == (
        0,
        "female",
        date(2024, 2, 29),
        theme,
    )


@pytest.mark.parametrize(
    "cell",
    ["2024-03-14", "2024/3/14", "14/03/2024", "3/14/24", "14.3.2024", "14 Mar 2024",
     "March 14, 2024", "45365", "20240314",
     "2024-03-14 09:30:00", "Thu 14/03/2024 09:30", "2567-03-14", "14 มี.ค. 2567", "๑๔/๓/๒๕๖๗", "14-Mar-24"],
)  # fmt: skip
def test_a_date_that_can_be_read_one_way_is_read(cell):
    assert date_reader([cell], None)(cell) == date(2024, 3, 14)


@pytest.mark.parametrize(
    "cell", ["01/02/2024", "Thu 1/2/24", "010203", "March 2024", "2024", "31/02/2024", "14/3/67"]
)
def test_a_date_that_is_ambiguous_or_partial_is_refused(cell):
    with pytest.raises(ValueError, match=r"Write it as|Correct it"):
        date_reader([cell], None)(cell)


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2025, 12, 31)), min_size=1),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]),
)
def test_day_and_month_are_never_swapped(days, form):
    written = [day.strftime(form) for day in days]
    read = date_reader(written, None)
    if any(day.day > 12 for day in days) or all(day.day == day.month for day in days):
        assert list(map(read, written)) == days
    else:
        with pytest.raises(ValueError, match="day or the month first"):
            list(map(read, written))


def test_an_ambiguous_date_is_refused_by_name_until_the_order_is_set(tmp_path):
    people = "participant,diagnosis,assessed_on\nP1,MCI,01/02/2024\nP2,NC,\n"
    (problem,) = problems(small_study(tmp_path, people))
    assert problem.startswith("data/participants.csv, row 2: assessed_on '01/02/2024' could have the day")
    small_study(tmp_path, people, params="tables: {date_order: month_first}")
    assert entries(tmp_path)[0].assessment.assessed_on == date(2024, 1, 2)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("90", 90),
        ("1,5", 1.5),
        ("1:30", 90),
        ("12.5 s", 12.5),
        ("1,250.25", 1250.25),
        ("1.250,25", 1250.25),
        ("1\xa0250", 1250),
        ("1:00:01.5", 3601.5),
    ],
)
def test_times_are_seconds_or_clock_times(cell, expected):
    assert cells.seconds(cell) == expected


@pytest.mark.parametrize("cell", ["1,200", "1,200 s", "2 min", "-1", "inf", "1:75", "soon"])
def test_a_doubtful_time_is_refused(cell):
    with pytest.raises(ValueError, match=r"Write|Leave"):
        cells.seconds(cell)


@pytest.mark.parametrize("cell", ["0.5 0 1 1", "0.5,0,1,1", "0,5;0;1;1", "[0.5, 0, 1, 1]"])
def test_a_region_may_be_separated_in_any_usual_way(cell):
    assert cells.region(cell) == (0.5, 0, 1, 1)


@pytest.mark.parametrize(
    ("people", "said"),
    [
        ('participant,diagnosis,notes\nP1,MCI,"deaf\nP2,NC,\n', "row 2: a quotation mark is not closed"),
        ("participant,diagnosis,age\nP1,MCI,71,5\nP2,NC,68\n", "row 2: it has more cells than the header"),
        ("participant,diagnosis,Diagnosis\nP1,MCI,NC\nP2,NC,NC\n", "row 1: two columns are called"),
        (
            "participant,diagnosis,educaton\nP1,MCI,9\nP2,NC,9\n",
            "row 1: the column `educaton` would be ignored",
        ),
        ("name,diagnosis\nP1,MCI\n", "row 1: no column is called `participant`"),
        ("", "row 1: no column is called `participant`"),
        (b"PK\x03\x04 cut short", "the workbook cannot be read"),
    ],
)
def test_a_table_that_would_be_misread_is_refused_with_its_row(tmp_path, people, said):
    assert said in problems(small_study(tmp_path, people))[0]


def test_a_column_mapped_in_params_may_keep_our_name_in_the_other_table(tmp_path):
    params = "tables: {columns: {participant: Code, diagnosis: Cognitive status}}"
    small_study(tmp_path, "id,code,cognitive_status\n1,P1,MCI\n2,P2,NC\n", params=params)
    assert [entry.assessment.label for entry in entries(tmp_path)] == [1, 0]


def test_a_mapping_to_a_column_that_is_not_there_is_refused(tmp_path):
    (problem,) = problems(small_study(tmp_path, params="tables: {columns: {mmse: MMSE_sum}}"))
    assert "neither table has that column" in problem


def with_workbook(root, table, content):
    return small_study(root, files={f"{table}.csv": None, f"{table}.xlsx": content})


def test_a_diagnosis_merged_over_rows_holds_for_each(tmp_path):
    rows = [["participant", "diagnosis", "assessed_on"], ["P1", "MCI", date(2024, 1, 2)], ["P2"]]
    with_workbook(tmp_path, "participants", workbook(lambda page: page.merge_cells("B2:B3"), People=rows))
    assert [(e.assessment.label, e.assessment.assessed_on) for e in entries(tmp_path)] == [
        (1, date(2024, 1, 2)),
        (1, None),
    ]


def test_two_sheets_that_could_both_be_the_table_are_refused(tmp_path):
    rows = [line.split(",") for line in PEOPLE.split()]
    with_workbook(tmp_path, "participants", workbook(Leeds=rows[:2], York=rows[::2]))
    assert "'Leeds' and 'York' could both be the table" in problems(tmp_path)[0]


def test_a_time_of_day_or_an_error_in_a_workbook_is_not_taken_for_a_value(tmp_path):
    rows = [
        ["file", "participant", "task", "end_s"],
        ["a.txt", "P1", "speech", time(1, 30)],
        ["b.txt", "P2", "speech", "#REF!"],
    ]
    first, second = problems(with_workbook(tmp_path, "recordings", workbook(Sheet=rows)))
    assert "row 2: end_s '1:30 o'clock' is not a length of time" in first
    assert "row 3: end_s '#REF!' is not a number" in second


@pytest.mark.parametrize("corner", ["XFD1048576", "OJ200000", "CV150000"])
def test_a_workbook_with_a_cell_in_a_far_corner_is_refused(tmp_path, corner):
    content = workbook(lambda page: page.__setitem__(corner, "x"), Sheet=[["participant"]])
    (problem,) = problems(with_workbook(tmp_path, "participants", content))
    assert problem.startswith("data/participants.xlsx: the workbook")


def test_a_workbook_that_unpacks_to_a_huge_size_is_refused(tmp_path):
    content = io.BytesIO(workbook(Sheet=[["participant"]]))
    with (
        zipfile.ZipFile(content, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/x.xml", "w") as part,
    ):
        for _ in range(31):
            part.write(bytes(10_000_000))
    assert "too large" in problems(with_workbook(tmp_path, "participants", content.getvalue()))[0]


def test_a_table_past_the_row_limit_is_refused(tmp_path):
    (problem,) = problems(small_study(tmp_path, "participant\n" + "P1\n" * 200_001))
    assert "over the limit of 200,000 rows" in problem
