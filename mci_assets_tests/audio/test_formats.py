import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.formats.export import exports
from mci_assets.audio.formats.files import read_document, read_turns
from mci_assets.audio.spans import Span, merge
from mci_assets.audio.supplied import Wanted, participant_part
from mci_assets.audio.transcript import Line, Transcript, Voices, utterances
from mci_assets.audio.voices import by_turns
from mci_assets.audio.words import find_words
from mci_assets.core.errors import Unusable

TALKBANK = "{http://www.talkbank.org/ns/talkbank}"
HEADER = "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tPAR Participant, INV Investigator\n"


@pytest.fixture
def read(tmp_path):
    def read(name, text, speaker=None, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        document = read_document(tmp_path / name, "cp1252", speaker)
        return participant_part(document, Wanted(speaker=speaker, **options)).transcript

    return read


def words(transcript):
    return [word.text for word in transcript.words]


def talkbank_words(element):
    """Give the words as spoken: a replacement is the transcriber's, not the speaker's."""
    for child in element:
        if child.tag != f"{TALKBANK}w":
            yield from talkbank_words(child)
        elif not child.get("untranscribed"):
            for replacement in child.findall(f"{TALKBANK}replacement"):
                child.remove(replacement)
            for part in child.findall(f"{TALKBANK}mor") + child.findall(f"{TALKBANK}mk"):
                child.remove(part)
            yield re.sub(r"\W", "", "".join(child.itertext()))


def test_every_chat_sample_gives_the_words_of_talkbanks_own_parse(data):
    files = sorted((data / "formats/chat").glob("*.cha"))
    assert len(files) == 22
    for file in files:
        parsed = ElementTree.parse(file.parent / "xml" / f"{file.stem}.xml")
        expected = [(u.get("who"), list(talkbank_words(u))) for u in parsed.iter(f"{TALKBANK}u")]
        lines = read_document(file, "cp1252").lines
        found = [(x.speaker, [re.sub(r"\W", "", m[0]) for m in find_words(x.text, True)]) for x in lines]
        assert found == expected, file.name


def test_an_utterance_with_a_bullet_on_each_word_runs_to_the_last(data):
    (line,) = read_document(data / "formats/chat/snd-multiple.cha", "cp1252").lines
    assert (line.start_s, line.end_s) == (0, 9.565)


def test_chat_keeps_old_fillers_and_repeats_and_ignores_a_broken_mor_tier(read):
    body = (
        "*INV:\twhat do you see ?\n*PAR:\t&uh the &-um boy [/] boy &=laughs\n\tfalls .\n%mor:\tn| [\n@End\n"
    )
    transcript = read("a.cha", HEADER + body)
    assert words(transcript) == ["uh", "the", "um", "boy", "boy", "falls"]
    assert (transcript.verbatim, transcript.language, transcript.warnings) == (True, "en", [])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("*PAR:\thi .\n*PAR the boy .\n@End", "line 6 .* begins with neither"),
        ("*PAR:\tthe <boy is .\n@End", "line 5 .* bracket"),
        ("*PAT:\tthe boy .\n@End", "line 5 .* not in @Participants"),
        ("*PAR:\tthe boy .\n*PAR:\tand", "no @End"),
    ],
)
def test_a_real_chat_error_is_named_with_its_line(read, body, cause):
    with pytest.raises(Unusable, match=cause):
        read("a.cha", HEADER + body)


@pytest.mark.parametrize(
    ("name", "speaker", "opening"),
    [
        ("mary.TextGrid", None, "mary rolled the barrel"),
        ("mary_longfile.TextGrid", None, "mary rolled the barrel"),
        ("mary_with_negative_zero.TextGrid", None, "mary rolled the barrel"),
        ("bobby_words_with_newlines.TextGrid", None, "BOBBY Noun RIPPED"),
        ("bobby_words_with_newlines_longfile.TextGrid", None, "BOBBY Noun RIPPED"),
        ("michaelandsickmichael.TextGrid", "michael", "this is the acoustic"),
        ("michaelandsickmichael_short_tg.TextGrid", "sickmichael", "uh so this is the sick"),
        (
            "primock57_day1_consultation01_doctor.TextGrid",
            "doctor",
            "Hello Hi Um should we start Yeah okay Hello how",
        ),
        ("vietnamese.TextGrid", None, "ở địa bàn"),
        ("../../fluency/vfclust/EXAMPLE.TextGrid", None, "SEMBLANCE SIMPLE"),
        ("../vtt/cue_tags.vtt", None, "When the moon hits your eye"),
        ("../vtt/teams_style.vtt", "speaker b", "I was also thinking"),
        ("../vtt/w3c_voice_tags.vtt", "Roger Bingham", "We are in New York City"),
        ("../vtt/zoom_meeting001_transcript.vtt", "George Harrison", "Mary Kate I think"),
    ],
)
def test_a_sample_gives_the_chosen_speakers_words(data, name, speaker, opening):
    document = read_document(data / "formats/textgrid" / name, "cp1252")
    assert " ".join(words(participant_part(document, Wanted(speaker=speaker)).transcript)).startswith(opening)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("all_tiers_have_the_same_name", "same name"), ("bobby_phones_elan", "no tier of words")],
)
def test_a_textgrid_without_clear_words_is_refused_with_the_cause(data, name, cause):
    with pytest.raises(Unusable, match=cause):
        read_document(data / f"formats/textgrid/{name}.TextGrid", "cp1252")


@pytest.mark.parametrize("name", ["michaelandsickmichael", "michaelandsickmichael_short_tg"])
@pytest.mark.parametrize("share", [0.3, 0.5, 0.8])
def test_a_textgrid_cut_short_is_refused(data, read, name, share):
    text = (data / f"formats/textgrid/{name}.TextGrid").read_text()
    with pytest.raises(Unusable, match="cut short"):
        read("a.TextGrid", text[: int(share * len(text))])


def test_no_caption_of_any_sample_is_lost(data):
    files = [*(data / "formats/vtt").iterdir(), *(data / "formats/srt").iterdir()]
    assert len(files) == 13
    for file in files:
        assert len(read_document(file, "cp1252").lines) == file.read_bytes().replace(b"\0", b"").count(b"-->")


def test_a_caption_with_broken_times_is_not_dropped_quietly(read):
    with pytest.raises(Unusable, match="caption 2"):
        read("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nhi\n\n00:03.000 --> soon\nthere\n")


def test_rttm_turns_are_kept_apart_by_recording(data):
    turns = read_turns(data / "formats/rttm/ami_debug.train.rttm", "cp1252")
    assert (len(turns), turns["trn00"][0]) == (10, Line("", 3.168, 3.968, "MÉO069"))
    assert len(read_turns(data / "formats/rttm/sample.rttm", "cp1252")["sample"]) == 10


def test_a_typed_list_keeps_its_raw_text(read):
    assert read("a.csv", "fort, friend;  um\r\nnote: f-stop [?]", encoding="utf-16").text == (
        "fort, friend;  um\nnote: f-stop [?]"
    )


def test_a_typed_interview_gives_only_the_participants_lines(read):
    text = "Interviewer: What do you see?\nParticipant: A boy.\nI mean: a girl [laughs].\nInterviewer: Good."
    assert words(read("a.txt", text)) == ["A", "boy", "I", "mean", "a", "girl"]


def test_traditional_and_simplified_chinese_are_the_same_transcript(read):
    assert read("a.txt", "他沒有看著什麼") == read("b.txt", "他没有看着什么")


@pytest.mark.parametrize(("text", "verbatim"), [("the um boy", True), ("the umbrella", False)])
def test_plain_text_counts_as_verbatim_only_if_it_shows_a_filler(read, text, verbatim):
    assert read("a.txt", text).verbatim is verbatim


def test_a_language_outside_the_study_is_named(read):
    with pytest.raises(Unusable, match="in th, which is not among"):
        read("a.txt", "ไก่ แก้ว", candidates=["en"])


def test_thai_in_the_wrong_code_page_is_not_taken_for_english(read):
    with pytest.raises(Unusable, match=r"language|UTF-8"):
        read("a.txt", "ไก่ แก้ว เกลือ กาแฟ", encoding="cp874", candidates=["en", "th"])


def test_a_speaker_whom_the_file_lacks_is_not_guessed(data):
    with pytest.raises(Unusable, match="names none of the 2"):
        participant_part(
            read_document(data / "formats/vtt/teams_style.vtt", "cp1252"), Wanted(speaker="Speaker C")
        )


def test_a_transcript_over_20_mb_is_refused(read):
    with pytest.raises(Unusable, match="over 20 MB"):
        read("a.txt", "a" * 20_000_001)


def test_a_correction_may_add_lines_and_speakers_and_change_their_case(read):
    text = (
        "# mci-assets language=en verbatim=no\n[0.5-2.8] other: xxx\n[3.5-7.9] participant: A dog. Mary: no\n"
        "a cat\n[8.0-9.0] wife: go on\n[9.5-11.0] Participant: Tell me what you see.\n"
    )
    assert " ".join(words(read("a.txt", text, "second"))) == "A dog Mary no a cat Tell me what you see"


@given(
    turns=st.lists(
        st.tuples(st.integers(150, 900), st.integers(100, 3000), st.booleans()), min_size=1, max_size=8
    ),
    said=st.sampled_from(['He said: "no"', "男孩，没有", "ไก่ แก้ว", "at 10:30, um"]),
    offset_s=st.sampled_from([0.0, 12.345]),
    name=st.sampled_from(["transcript.txt", "transcript.TextGrid"]),
)
def test_an_export_reads_back_as_the_same_words_and_turns(tmp_path_factory, turns, said, offset_s, name):
    spans, now = {True: [], False: []}, 0
    for gap, length, own in [(0, 500, True), *turns]:
        spans[own].append(Span((now + gap) / 1000, (now + gap + length) / 1000))
        now += gap + length
    voices = Voices(
        duration_s=now / 1000 + 1, participant=spans[True], others=spans[False], basis="separated"
    )
    lines = [Line(said, *span) for span in utterances(voices.participant, voices.others)[::2]]
    file = tmp_path_factory.mktemp("export") / name
    file.write_bytes(exports(Transcript(lines=lines, language="de"), voices, offset_s)[name].encode())

    back = participant_part(
        read_document(file, "cp1252", "PAR"), Wanted(speaker="PAR", part=(offset_s, None))
    )
    assert (back.transcript.lines, back.transcript.language, back.transcript.verbatim) == (lines, "de", False)
    again = by_turns(merge(spans[True] + spans[False]), back.turns, voices.duration_s)
    assert (again.participant, again.others) == (voices.participant, voices.others)
