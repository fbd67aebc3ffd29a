"""The page in Chromium. Set MCI_SCREENSHOTS to a folder to keep a picture of each screen."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.csv_files import write_records
from mci_assets.study.folder import Study
from mci_assets.study.store_use import StoreUse
from mci_assets_tests.studies import make_study, mci, person_id, rows
from samples.layouts import noise, write
from samples.review_studies import chromium, mixed_study, reviewing
from samples.scripts import add_battery, fluency_visit

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")]
expect.set_options(timeout=90_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def page():
    with chromium() as browser:
        page, faults = browser.new_context(viewport={"width": 1366, "height": 860}).new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda d: faults.append(d) if d.type == "alert" else d.accept("Ann"))
        page.on("request", lambda r: re.match("http://127.0.0.1|data:|blob:", r.url) or faults.append(r.url))
        yield page
        assert faults == []


def shoot(page, name):
    if folder := os.environ.get("MCI_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"))


def settled(page):
    expect(page.locator(".toolbar [role=status]")).not_to_have_text("Measuring…")


def show(page, person):
    page.locator("#study").click()
    page.get_by_role("link", name=person, exact=True).click()
    expect(page.get_by_role("heading", name=person)).to_be_visible()
    settled(page)


def press(page, name, **options):
    page.get_by_role("button", name=name, **options).first.click()
    settled(page)


def retype(page, box, text):
    box.fill(text)
    box.press("Enter")
    settled(page)


def score(page, label="Words"):
    return page.locator(f'[data-score="{label}"]')


def drag(page, start, share):
    """Drag from a share of the waveform's width, or from an edge, to another share."""
    box = page.locator(".close canvas").bounding_box()
    if isinstance(start, str):
        page.locator(f".close .edge.{start}").hover()
    else:
        page.mouse.move(box["x"] + start * box["width"], box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + 50, steps=3)
    page.mouse.up()
    settled(page)


def choose_voice(page):
    shoot(page, "voices-open")
    page.get_by_label("Voice 2").check()
    settled(page)
    page.locator(".word", has_text="wizard").first.click()
    expect(page.locator(".word.now")).to_be_visible()
    expect(page.locator("button.play")).to_have_text("▶ Play")


def give_away_a_turn(page):
    drag(page, 0.6, 0.99)
    shoot(page, "stretch")
    press(page, "This is someone else")


def correct_chinese(page):
    page.locator(".text").first.dblclick()
    shoot(page, "chinese-editing")
    retype(page, page.get_by_label("Text of the line"), f"男孩站在凳子上偷饼干。{MARKUP}")


def correct_thai(page):
    retype(page, page.get_by_label("Answer 3"), "กลอง")
    press(page, "Add an answer")
    retype(page, page.get_by_label("Added answer"), "กุญแจ")


def rule_on_a_name(page):
    page.get_by_label("Ruling on Fiona").select_option("name")
    expect(score(page, "Words for MoCA")).to_have_text("2")


def confirm_draft(page):
    shoot(page, "draft-open")
    page.get_by_label("I have listened").check()


def click_face(page):
    shoot(page, "face-open")
    press(page, "This is the participant")


EDITS = {
    "VOICE": choose_voice,
    "TURN": give_away_a_turn,
    "EDGE": lambda page: drag(page, "end", 0.5),
    "CHINESE": correct_chinese,
    "THAI": correct_thai,
    "NAME": rule_on_a_name,
    "DRAFT": confirm_draft,
    "FACE": click_face,
    "GRADE": lambda page: page.get_by_label("Grade").select_option("poor"),
    "OUT": lambda page: press(page, "Exclude"),
    "BACK": lambda page: press(page, "Bring back"),
    "SAME": lambda page: None,
}


def features(root):
    return {row["participant"]: row for file in root.glob("results/*/*/features.csv") for row in rows(file)}


def entries(root):
    return {f"v2/{entry.parent.name}/{entry.name}" for entry in root.glob(".mci/store/v2/*/*")}


def test_each_kind_of_edit_survives_a_restart_reaches_the_features_and_touches_no_other_recording(
    page, data, tmp_path
):
    root = mixed_study(tmp_path / "study", data)
    mci("run", "--study", root)
    before, shown, by_page = features(root), {}, set()
    with reviewing(root) as address:
        page.goto(address)
        expect(page.locator("#progress")).to_have_text("0 of 13 checked")
        shoot(page, "queue")
        assert page.locator("tbody a").all_inner_texts()[:3] == ["DRAFT", "FACE", "VOICE"]
        for person, edit in EDITS.items():
            stored = entries(root)
            show(page, person)
            edit(page)
            settled(page)
            shown[person] = page.locator("[data-score]").all_inner_texts()
            shoot(page, person.lower())
            page.keyboard.press("Control+s")
            expect(page.locator("#toast")).to_contain_text(f"Saved {person}")
            own = [use.entries for use in StoreUse.all_in(Study(root)) if set(use.sources.files) == {person}]
            assert entries(root) - stored <= set().union(*own)
            by_page |= {entry.split("/")[1] for entry in entries(root) - stored}

    with reviewing(root) as address:
        page.goto(address)
        expect(page.locator("#progress")).to_have_text("12 of 13 checked")
        for person in EDITS:
            show(page, person)
            assert page.locator("[data-score]").all_inner_texts() == shown[person]
        stored = entries(root)
        page.locator("#study").click()
        page.get_by_role("button", name="Update the results").click()
        expect(page.get_by_text("The results were updated.")).to_be_visible(timeout=400_000)
        shoot(page, "queue-after")

    # The page has done all the measuring but the speech model's own, of the four descriptions that changed.
    steps = [entry.split("/")[1] for entry in entries(root) - stored]
    assert {"recognition", "acoustics", "fluency_trial", "face_crops"} < by_page
    assert by_page.isdisjoint(steps)
    assert steps.count("bert_states") <= 4
    after = features(root)
    assert (after.keys() - before.keys(), before.keys() - after.keys()) == (
        {"VOICE", "FACE", "BACK"},
        {"GRADE", "OUT"},
    )
    assert [after[person] for person in ("SAME", "LEFT")] == [before[person] for person in ("SAME", "LEFT")]

    def change(person, measure="word_count"):
        return tuple(float(cell) if (cell := table[person][measure]) else None for table in (before, after))

    assert (change("CHINESE"), change("THAI"), change("NAME", "moca_word_count")) == (
        (13, 16),
        (3, 5),
        (3, 2),
    )
    assert change("DRAFT") == (None, float(shown["DRAFT"][0]))
    for person in ("TURN", "EDGE"):
        talked_s, talks_s = change(person, "talk_time_s")
        assert talks_s < 0.7 * talked_s
        assert change(person)[1] == float(shown[person][0])


def test_the_keyboard_undo_two_tabs_and_a_failed_save(page, tmp_path):
    root, first = make_study(tmp_path, people=3), person_id(0)
    with reviewing(root) as address:
        page.goto(address)
        shoot(page, "queue-unmeasured")
        press(page, "Start checking")
        words = int(score(page).inner_text())
        press(page, "Remove")
        expect(score(page)).to_have_text(str(words - 1))
        page.keyboard.press("Control+z")
        expect(score(page)).to_have_text(str(words))

        page.get_by_label("Answer 1", exact=True).fill("zebra")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("heading", name=person_id(1))).to_be_visible()
        (file,) = (root / "data/corrections").iterdir()
        assert "zebra" in file.read_text()
        page.locator("#toast").get_by_role("button", name="Undo").click()
        expect(page.get_by_role("heading", name=first)).to_be_visible()
        expect(page.locator("#progress")).to_have_text("0 of 3 checked")
        assert "zebra" not in file.read_text()

        settled(page)
        other = page.context.browser.new_page()
        other.goto(address)
        show(other, first)
        other.get_by_label("Your name").fill("Bea")
        press(other, "Exclude")
        other.get_by_role("button", name="Save and next").click()
        expect(other.locator("#toast")).to_contain_text("Saved")
        retype(page, page.get_by_label("Answer 2", exact=True), "forest")
        press(page, "Save and next")
        expect(page.get_by_role("alert")).to_contain_text("Bea changed this recording")
        shoot(page, "conflict")
        assert "forest" not in file.read_text()

    press(page, "Save mine over theirs")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. The review program is not running")
    expect(page.get_by_label("Answer 2", exact=True)).to_have_value("forest")
    shoot(page, "failed")
    with reviewing(root, address) as again:
        page.context.request.get(again)  # As the launcher's new tab does.
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("heading", name=person_id(1))).to_be_visible()
    assert "forest" in file.read_text()


def test_a_timed_part_keeps_its_time_when_its_start_is_moved(page, tmp_path):
    root, visit = make_study(tmp_path, people=1), fluency_visit(0, skips_animals=True)
    (root / "data/recordings.csv").unlink()
    add_battery(root, 0, visit)
    write(root, {"data/visit.wav": noise(0, 200)})
    (row,) = rows(root / "data/recordings.csv")
    write_records(root / "data/recordings.csv", [row | {"file": "visit.wav"}])
    opened = OpenStudy(Study(root))
    opened.cut_batteries(opened.themes())
    with reviewing(root) as address:
        page.goto(address)
        press(page, "Start checking")
        expect(page.get_by_role("button", name="Bring back")).to_be_visible()
        for start, end in (("1:10", "2:10.0"), ("1:15", "2:15.0")):
            retype(page, page.get_by_label("Test starts"), start)
            expect(page.get_by_label("ends")).to_have_value(end)
        expect(page.get_by_role("button", name="Exclude")).to_be_visible()
