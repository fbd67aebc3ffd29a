"""A withdrawal takes the person's rows out of the tables, and changes nothing else in them."""

import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.comments import Comment

from mci_assets.upkeep.withdrawal.id_tables import read_id_table
from mci_assets_tests.studies import edit, holding, mci, rows
from mci_assets_tests.study.samples import entries, redcap, small_study, workbook
from mci_assets_tests.upkeep.helpers import checked_out, commit, contents, forget, start_versions

RECORDINGS = "file,participant,task\na.txt,GONE7,fluency\nb.txt,P2,fluency\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_other_rows_keep_their_very_bytes(tmp_path, encoding):
    kept = 'Étude\r\nparticipant;diagnosis;notes\r\n{}"P2"; NC ;café\r\n'
    small_study(tmp_path, kept.format('GONE7;MCI;"two\r\nlines"\r\n').encode(encoding), RECORDINGS)
    (tmp_path / "data/participants.csv").chmod(0o600)
    assert forget(tmp_path, "GONE7")["left"] == []
    assert (tmp_path / "data/participants.csv").read_bytes() == kept.format("").encode(encoding)
    assert (tmp_path / "data/participants.csv").stat().st_mode & 0o777 == 0o600
    assert not holding(tmp_path, "GONE7")


NOTES = st.sampled_from(["", "27", '"a,b"', '"two\nlines"', "5'11\"", '"a" b'])


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["2", "27", "027", "P27"]), NOTES)))
def test_exactly_the_rows_with_that_id_go(tmp_path_factory, people):
    def text(people):
        return "participant,notes\n" + "".join(f"{person},{note}\n" for person, note in people)

    (file := tmp_path_factory.mktemp("table") / "participants.csv").write_text(text(people))
    table = read_id_table(file, "participants", {}, "cp1252")
    assert table.without("27").decode() == text(row for row in people if row[0] != "27")


def test_an_unclosed_quotation_does_not_take_the_rows_below_with_it(tmp_path):
    small_study(tmp_path, 'participant,diagnosis\nGONE7,"MCI\nP2,NC\n', RECORDINGS)
    forget(tmp_path, "GONE7")
    assert (tmp_path / "data/participants.csv").read_text() == "participant,diagnosis\nP2,NC\n"


def parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_id_is_gone_from_every_sheet_of_a_workbook_in_every_version(tmp_path):
    people = [["participant", "diagnosis", "age"], ["GONE7", "MCI"], ["P2", "NC", 70]]
    book = openpyxl.load_workbook(
        io.BytesIO(workbook(Participants=people, Phones=[["id"], ["GONE7", "555-01"]]))
    )
    book["Phones"].sheet_state = "hidden"
    book.save(content := io.BytesIO())
    root = small_study(tmp_path / "study", None, RECORDINGS, files={"participants.xlsx": content.getvalue()})
    version = commit(start_versions(root))
    assert forget(root, "GONE7")["left"] == []
    for study in (root, checked_out(root, version, tmp_path / "clone")):
        whole = b"".join(parts(study / "data/participants.xlsx").values())
        assert b"GONE7" not in whole
        assert b"555-01" not in whole
        assert [(e.recording.participant, e.assessment.age) for e in entries(study)] == [("P2", 70)]


def test_a_workbook_keeps_its_other_sheets_links_and_formulas(tmp_path):
    def annotate(page):
        page["D2"].hyperlink, page["D3"].hyperlink = "https://example.org/gone", "https://example.org/kept"
        page["B2"].comment = Comment("rang twice", "nurse")

    people = [["participant", "diagnosis", "age", "chart"], [2, "MCI", "=2024-1941"], [3, "NC", "=2024-1954"]]
    sites = [["id", "name"], [1, "North"], [2, "South"]]
    files = {"participants.xlsx": workbook(annotate, Participants=people, Sites=sites)}
    root = small_study(tmp_path, None, RECORDINGS.replace("GONE7", "2").replace("P2", "3"), files=files)
    file = root / "data/participants.xlsx"
    saved = {name: part.replace(b"1954</f><v />", b"1954</f><v>70</v>") for name, part in parts(file).items()}
    with zipfile.ZipFile(file, "w") as archive:  # As Excel saves it: with the formula's value.
        for name, part in saved.items():
            archive.writestr(name, part.replace(b"1954</f><v></v>", b"1954</f><v>70</v>"))

    assert forget(root, "2")["left"] == [
        "data/participants.xlsx, which holds the id in row 3 of the sheet 'Sites'"
    ]
    book = openpyxl.load_workbook(file)
    assert [list(row) for row in book["Sites"].values] == sites
    assert book["Participants"]["C3"].value == "=2024-1954"
    assert book["Participants"]["D3"].hyperlink.target == "https://example.org/kept"
    assert [(e.recording.participant, e.assessment.age) for e in entries(root)] == [("3", 70)]
    assert not [gone for gone in (b"/gone", b"rang twice", b"1941") if gone in b"".join(parts(file).values())]


def as_ods(file, *table):
    names = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in table)
    body = f'<office:spreadsheet><table:table table:name="People">{lines}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {names}>{body}</office:document-content>")


def test_a_workbook_that_cannot_be_rewritten_is_refused_before_anything_goes(tmp_path):
    root = small_study(tmp_path / "study", None, RECORDINGS)
    as_ods(root / "data/participants.ods", ["participant", "diagnosis"], ["GONE7", "MCI"], ["P2", "NC"])
    version, before = commit(start_versions(root)), contents(root / "data")
    assert "Save it as xlsx or CSV" in forget(root, "GONE7", status=2)["reason"]
    assert contents(root / "data") == before

    (root / "data/participants.ods").unlink()
    (root / "data/participants.csv").write_text("participant,diagnosis\nGONE7,MCI\nP2,NC\n")
    assert forget(root, "GONE7")["left"] == []
    old = checked_out(root, version, tmp_path / "clone") / "data/participants.csv"
    assert rows(old) == [{"participant": "P2", "diagnosis": "NC"}]


def test_no_later_import_brings_the_person_back(tmp_path):
    root, export = small_study(tmp_path / "study"), redcap(tmp_path / "source", ["GONE7", "P3"])
    mci("import", "redcap", export, "--study", root)
    forget(root, "GONE7")
    edit(export, "visit_1", "visit_2")
    mci("import", "redcap", export, "--study", root)
    assert not holding(root, "GONE7")


def test_the_person_stays_out_after_imported_txt_is_deleted(tmp_path):
    root, export = small_study(tmp_path / "study"), redcap(tmp_path / "source", ["GONE7", "P3"])
    mci("import", "redcap", export, "--study", root)
    forget(root, "GONE7")
    (root / "data/imported.txt").unlink()
    mci("import", "redcap", export, "--study", root)
    assert not holding(root, "GONE7")


def test_a_table_left_half_written_by_a_killed_program_goes_too(tmp_path):
    small_study(tmp_path, "participant,diagnosis\nGONE7,MCI\nP2,NC\n", RECORDINGS)
    (tmp_path / f"data/.{'a1' * 16}.tmp").write_text(RECORDINGS)
    assert forget(tmp_path, "GONE7")["left"] == []
    assert not holding(tmp_path, "GONE7")


def test_an_id_in_another_letter_case_can_still_be_imported(tmp_path):
    root = small_study(tmp_path / "study")
    mci("import", "redcap", redcap(tmp_path / "first", ["p17"]), "--study", root)
    forget(root, "p17")
    mci("import", "redcap", redcap(tmp_path / "second", ["P17"]), "--study", root)
    assert "P17" in [row["participant"] for row in rows(root / "data/participants.csv")]
