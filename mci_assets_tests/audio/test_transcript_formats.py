import datetime
import json
from xml.sax.saxutils import escape

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from mci_assets.audio.spans import Span
from mci_assets.audio.supplied import Wanted, read_supplied
from mci_assets.audio.transcript import Word
from mci_assets.core.errors import Unusable
from mci_assets_tests.audio.transcripts import (
    ASKED,
    SAID,
    TURNS,
    WORDS,
    chat,
    said,
    supplied,
    typed,
    words_of,
)

OWN_TURNS = [Span(5, 11), Span(15, 19)]


def test_chat_marks_fillers_and_drops_fragments_omissions_and_other_peoples_words(tmp_path):
    text = chat("*PAR:\ta dog 0is &-well &-I_mean &+ru &ru running &*INV:mhm &uh <oh dear> [e] off .")
    words = supplied(tmp_path, text, "a.cha").transcript.words
    assert [word.text for word in words if not word.is_filler] == ["a", "dog", "running", "off"]
    assert [word.text for word in words if word.is_filler] == ["well", "I-mean", "uh"]


GEMS = chat(
    "@G:\tKite\n*PAR:\ta kite flies . \x151000_3000\x15\n*PAR:\tshall I stop ? [+ exc] \x154000_5000\x15\n"
    "@Bg:\tTea_Making\n*PAR:\tboil water . \x159000_12000\x15\n@Eg:\tTea_Making\n"
    "*PAR:\tbye . \x1520000_21000\x15"
)


@pytest.mark.parametrize(
    ("wanted", "words", "turns"),
    [
        ({"prompt": "kite"}, "a kite flies", [Span(1, 3)]),
        ({"prompt": "kite-picture"}, "a kite flies", [Span(1, 3)]),
        ({"theme": "tea"}, "boil water", [Span(9, 12)]),
        ({"prompt": "drink", "part": (8, 13)}, "boil water", [Span(1, 4)]),
    ],
)
def test_only_the_gem_that_was_asked_for_is_measured(tmp_path, wanted, words, turns):
    found = supplied(tmp_path, GEMS, "a.cha", **wanted)
    assert (words_of(found), found.turns.participant) == (words, turns)


def test_a_prompt_that_names_no_gem_is_refused(tmp_path):
    with pytest.raises(Unusable, match="names none of the 2"):
        said(tmp_path, GEMS, "a.cha", prompt="cookie")


def test_another_task_is_never_measured_in_place_of_the_one_asked_for(tmp_path):
    sandwich = "@G:\tSandwich\n*PAR:\tcut bread ."
    assert said(tmp_path, chat(f"@G:\tCookie\n*INV:\twell ?\n{sandwich}"), "a.cha", prompt="cookie") == ""
    with pytest.raises(Unusable, match="names none of the 1"):
        said(tmp_path, chat(sandwich), "a.cha", prompt="cookie-theft")


def test_an_utterance_runs_from_its_first_bullet_to_its_last(tmp_path):
    text = chat("*PAR:\ta \x15100_400\x15 red \x15400_900\x15\n\tkite \x15900_2500\x15 .")
    assert supplied(tmp_path, text, "a.cha").turns.participant == [Span(0.1, 2.5)]


def test_chats_roles_name_the_participant_even_in_a_txt_file(tmp_path):
    text = chat("*ANN:\twell then .\n*TOM:\ta dog .", "ANN Ann Investigator, TOM Tom Target_Adult")
    assert said(tmp_path, text) == "a dog"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.srt",
            typed(
                "{n}\n00:00:{start},000 --> 00:00:{end},000\n[{who}]: {text}\n", ("SPEAKER_00", "SPEAKER_01")
            ),
        ),
        (
            "a.srt",
            typed("{n}\n00:00:{start},000 --> 00:00:{end},000\n{who}\n{text}\n", ("Speaker 1", "Speaker 2")),
        ),
        (
            "a.vtt",
            "WEBVTT\n\n" + typed("00:{start}.000 --> 00:{end}.000\n<v {who}>{text}</v>\n", ("Ann", "Tom")),
        ),
        (
            "a.txt",
            "WEBVTT\n\n" + typed("00:{start}.000 --> 00:{end}.000\n{who}: {text}\n", ("ann lee", "iPad (2)")),
        ),
        ("a.csv", "start time,end time,speaker,dialog\n" + typed('{start}.0,{end}.0,{who},"{text}"')),
        ("a.csv", "Start,End,Speaker,Text\n" + typed("{start},{end},{who},{text}")),
        ("a.csv", "Visit 1;;;\n\nInício;Fim;Falante;Fala\n" + typed("{start},0;{end},0;{who};{text}")),
        ("a.csv", "No.,Timespan,Content,Speaker\n" + typed('{n},0:{start}.0 - 0:{end}.0,"{text}",{who}')),
        (
            "a.tsv",
            "start_time\tstop_time\tspeaker\tvalue\n"
            + typed("{start}\t{end}\t{who}\t{text}", ("Ellie", "Tom")),
        ),
        ("a.tsv", "start\tend\ttext\n" + typed("{start}000\t{end}000\t{who}: {text}")),
        ("a.txt", typed("{who}\t\t00:00:{start}.000\t{start}.0\t00:00:{end}.000\t{end}.0\t{text}")),
        ("a.csv", "start,end,is_patient,text\n" + typed('{start},{end},{who},"{text}"', "01")),
        (
            "a.txt",
            "Begin Time - ss.msec\tEnd Time - ss.msec\tAnn\tTom\n"
            + "".join(
                f"{a}.0\t{b}.0\t" + "\t" * who + text + "\t" * (1 - who) + "\n" for who, text, a, b in TURNS
            ),
        ),
        ("a.txt", typed("{start}.000000\t{end}.000000\t{who}: {text}")),
    ],
)
def test_captions_and_tables_give_the_participants_words_and_turns(tmp_path, name, text):
    found = supplied(tmp_path, text, name)
    assert (words_of(found), found.turns.participant) == (WORDS, OWN_TURNS)


def test_two_people_in_one_caption_are_kept_apart(tmp_path):
    text = "WEBVTT\n\n00:01.000 --> 00:05.000\n<v Examiner>And then?</v>\n<v Patient>A <i>dog</i>.</v>\n"
    assert said(tmp_path, text, "a.vtt") == "A dog"


@pytest.mark.parametrize(
    "text",
    [
        typed('{who},"{text}"'),
        "Who,What\n" + typed('{who},"{text}"', ("Ann", "Tom")),
        f'Examiner,Patient\n{ASKED[0]},"{SAID[0]}"\n{ASKED[1]},{SAID[1]}',
        f'text\n"{SAID[0]}"\n{SAID[1]}',
        f'id,transcript\nP01,"{SAID[0]} {SAID[1]}"',
        f"{SAID[0]}\n{SAID[1]}",
        typed("{who}: {text}"),
    ],
)
def test_a_table_without_times(tmp_path, text):
    assert said(tmp_path, text, "a.csv") == WORDS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,speaker,text\n1,Patient,A dog.\n1,Patient,A cat.\n2,Patient,A kite.", "several people"),
        ("id,transcript\nA1,The dog runs.\nB2,The cat sits.", "several people"),
        ("start,end,speaker,text", "no column of speech"),
        ("item,reply,score\none,the dog,2\ntwo,the cat,1", "no column of speech"),
        ('speaker,text\nExaminer,"And then?\nPatient,"A dog, a cat."\n', "quotation mark"),
        ("text,speaker\nA dog, a cat,Patient", "more or fewer cells"),
        ("start,end,speaker,text\nsoon,4,Patient,A dog.", "times of turn 1"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(tmp_path, text, cause):
    with pytest.raises(Unusable, match=cause):
        said(tmp_path, text, "a.csv")


@pytest.mark.parametrize("unit", ["minute", "second"])
def test_a_workbook_gives_minutes_and_seconds_however_excel_stored_them(tmp_path, unit):
    book = openpyxl.Workbook()
    book.active.append(["Start", "End", "Speaker", "Text"])
    for who, text, *times in TURNS:
        book.active.append([*(datetime.time(**{unit: time}) for time in times), "IP"[who], text])
    book.save(tmp_path / "a.xlsx")
    found = read_supplied(tmp_path / "a.xlsx", Wanted())
    assert (words_of(found), found.turns.participant) == (WORDS, OWN_TURNS)


def test_whispers_json_gives_words_with_their_times(tmp_path):
    words = [{"word": " A", "start": 1.0, "end": 1.2}, {"word": " dog.", "start": 1.2, "end": 1.9}]
    text = json.dumps(
        {"segments": [{"start": 1, "end": 2, "text": " A dog.", "words": words}], "language": "en"}
    )
    found = supplied(tmp_path, text, "a.json")
    assert found.transcript.words == [Word("A", 1.0, 1.2), Word("dog", 1.2, 1.9)]
    assert (found.shared, found.transcript.verbatim) == (True, False)


def test_a_whisperx_segment_is_parted_where_its_speaker_changes(tmp_path):
    spoken = [(word, "SPEAKER_00") for word in ASKED[0].split()] + [
        ("Two", "SPEAKER_01"),
        ("dogs.", "SPEAKER_01"),
    ]
    words = [{"word": w, "start": n, "end": n + 1, "speaker": who} for n, (w, who) in enumerate(spoken)]
    segment = {
        "start": 0,
        "end": 11,
        "text": f"{ASKED[0]} Two dogs.",
        "speaker": "SPEAKER_00",
        "words": words,
    }
    found = supplied(tmp_path, json.dumps({"segments": [segment]}), "a.json")
    assert (words_of(found), found.turns.participant) == ("Two dogs", [Span(9, 11)])


ALL_TEXT = " ".join(text for _, text, _, _ in TURNS)
EACH_WORD = [(who, word, start, end) for who, text, start, end in TURNS for word in text.split()]
DEEPGRAM_WORDS = [
    {"word": word.lower().strip(".,?"), "punctuated_word": word, "start": start, "end": end, "speaker": who}
    for who, word, start, end in EACH_WORD
]
SERVICES = {
    "Rev": {
        "monologues": [
            {"speaker": who, "elements": [{"value": text[:-1], "ts": a, "end_ts": b}, {"value": text[-1]}]}
            for who, text, a, b in TURNS
        ]
    },
    "Deepgram": {
        "results": {"channels": [{"alternatives": [{"transcript": ALL_TEXT, "words": DEEPGRAM_WORDS}]}]}
    },
    "words alone": {
        "text": ALL_TEXT,
        "words": [{"text": w, "start": a, "end": b, "speaker_id": f"s{who}"} for who, w, a, b in EACH_WORD],
    },
}


@pytest.mark.parametrize("service", SERVICES)
def test_json_without_segments_gives_turns_by_its_words(tmp_path, service):
    found = supplied(tmp_path, json.dumps(SERVICES[service]), "a.json")
    assert (words_of(found), found.turns.participant) == (WORDS, [Span(5, 11), Span(15, 19)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"segments": [{"text": "A', "cut short"),
        ('{"SamplingFrequency": 16000}', "not Whisper's"),
        (
            json.dumps([{"start": a, "end": b, "text": text} for _, text, a, b in TURNS]),
            "examiner's instructions",
        ),
    ],
)
def test_other_json_is_refused(tmp_path, text, cause):
    with pytest.raises(Unusable, match=cause):
        said(tmp_path, text, "a.json")


def elan(tiers, children=""):
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{s}" TIME_VALUE="{s}000"/>' for s in range(1, 20))
    body = ""
    for number, (name, person, who, shown) in enumerate(tiers):
        body += f'<TIER TIER_ID="{name}" PARTICIPANT="{person}" LINGUISTIC_TYPE_REF="u">'
        for speaker, text, start, end in TURNS:
            if speaker == who:
                body += (
                    f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}-{start}" '
                    f'TIME_SLOT_REF1="t{start}" TIME_SLOT_REF2="t{end}">'
                    f"<ANNOTATION_VALUE>{escape(shown or text)}</ANNOTATION_VALUE>"
                    "</ALIGNABLE_ANNOTATION></ANNOTATION>"
                )
        body += "</TIER>"
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<ANNOTATION_DOCUMENT FORMAT="3.0" VERSION="3.0">'
        f'<HEADER TIME_UNITS="milliseconds"/><TIME_ORDER>{slots}</TIME_ORDER>'
        f"{body}{children}</ANNOTATION_DOCUMENT>"
    )


def child(name, parent, texts):
    annotations = "".join(
        f'<ANNOTATION><REF_ANNOTATION ANNOTATION_ID="{name}{start}" ANNOTATION_REF="a1-{start}">'
        f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
        for start, text in zip((5, 15), texts, strict=True)
    )
    return f'<TIER TIER_ID="{name}" PARENT_REF="{parent}" LINGUISTIC_TYPE_REF="r">{annotations}</TIER>'


@pytest.mark.parametrize(
    "text",
    [
        elan([("Examiner", "P01", 0, ""), ("Patient", "P01", 1, ""), ("Gestures", "P01", 1, "points")]),
        elan([("A", "Ann", 0, ""), ("B", "Tom", 1, "")], child("B-english", "B", ["one", "two"])),
        elan([("tx@A", "", 0, ""), ("ref@B", "", 1, "001")], child("tx@B", "ref@B", SAID)),
    ],
)
def test_elan_gives_the_participants_tier_of_words(tmp_path, text):
    found = supplied(tmp_path, text, "a.eaf")
    assert (words_of(found), found.turns.participant) == (WORDS, OWN_TURNS)


def test_an_elan_file_cut_short_is_refused(tmp_path):
    with pytest.raises(Unusable, match="cut short"):
        said(tmp_path, elan([("Patient", "", 1, "")])[:-100], "a.eaf")


def from_word(tmp_path, document):
    document.save(tmp_path / "a.docx")
    return words_of(read_supplied(tmp_path / "a.docx", Wanted()))


def test_teams_word_document(tmp_path):
    document = docx.Document()
    for text in ("Visit-20240301_101500-Meeting Recording", "March 1, 2024, 10:15AM", "0m 20s"):
        document.add_paragraph(text)
    document.add_paragraph("\nLee, Ann started transcription")
    for who, text, start, _ in TURNS:
        document.add_paragraph(f"\n{('Lee, Ann', 'Tom Day (Guest)')[who]}   0:{start:02}\n{text}")
    document.add_paragraph("\nLee, Ann stopped transcription")
    assert from_word(tmp_path, document) == WORDS


def in_bold(speaker):
    document = docx.Document()
    document.add_heading("Picnic Scene")
    for who, text, _, _ in TURNS:
        document.add_paragraph().add_run(text).bold = who == speaker
    return document


def test_an_interviewer_may_be_marked_by_bold_type_alone(tmp_path):
    assert from_word(tmp_path, in_bold(0)) == WORDS


def test_bold_type_is_not_the_interviewers_where_the_instructions_are_plain(tmp_path):
    with pytest.raises(Unusable, match="another speaker's"):
        from_word(tmp_path, in_bold(1))


def test_a_speaker_and_a_time_may_share_a_cell(tmp_path):
    found = supplied(tmp_path, typed("{who}: 00:{start}\t{text}", ("S1", "S2")))
    assert (words_of(found), found.turns.participant[0].start_s) == (WORDS, 5)


@pytest.mark.parametrize("header", [[], [("Time", "Speaker", "Transcript")]])
def test_a_table_in_a_word_document(tmp_path, header):
    document = docx.Document()
    document.add_paragraph("Interview 12")
    table = document.add_table(0, 3)
    for row in header + [(f"0:{start:02}", ("I:", "R:")[who], text) for who, text, start, _ in TURNS]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text.replace(", ", ",\n")
    assert from_word(tmp_path, document) == WORDS


def test_tracked_changes_are_read_as_accepted(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("The ")
    for change, tag, text in (("del", "delText", "cat"), ("ins", "t", "dog")):
        paragraph._p.append(
            parse_xml(f"<w:{change} {nsdecls('w')}><w:r><w:{tag}>{text}</w:{tag}></w:r></w:{change}>")
        )
    assert from_word(tmp_path, document) == "The dog"


def test_a_damaged_word_document_is_refused(tmp_path):
    with pytest.raises(Unusable, match="save it again"):
        said(tmp_path, "PK not a document", "a.docx")


PORTUGUESE = (
    "A menina perdeu um sapato na escada, e depois o príncipe foi procurar por ela em todas as casas. "
)
CHINESE = "小女孩在草地上放风筝，小狗跟在她的后面跑来跑去。"


@pytest.mark.parametrize(
    ("text", "wanted", "cause"),
    [
        (PORTUGUESE, {"candidates": ["en", "zh"]}, "in pt, which is not among"),
        (PORTUGUESE, {"language": "en"}, "given as en, but its words are pt"),
        (CHINESE, {"language": "en"}, "given as en, but its words are zh"),
        (WORDS, {"language": "th"}, "given as th, but its words are en"),
        (PORTUGUESE, {"language": "sk"}, "given as sk, but its words are pt"),
        (CHINESE + WORDS, {"language": "zh"}, "mixes two languages"),
        (f"{PORTUGUESE} {WORDS} and then goes home", {"language": "pt"}, "mixes two languages"),
    ],
)
def test_a_transcript_in_another_language_than_assumed_is_refused(tmp_path, text, wanted, cause):
    with pytest.raises(Unusable, match=cause):
        said(tmp_path, text, **wanted)


@pytest.mark.parametrize(
    ("text", "language"), [(PORTUGUESE, "pt"), (WORDS, "en"), (f"{CHINESE}还有 cookie 和 iPad", "zh")]
)
def test_the_language_is_told_from_the_words(tmp_path, text, language):
    assert supplied(tmp_path, text, candidates=["en", "pt", "zh"]).transcript.language == language
