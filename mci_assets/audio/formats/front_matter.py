"""The lines of a typed transcript that nobody said: its header, its headings and its footer."""

import re
from collections.abc import Sequence

from mci_assets.audio.formats.labels import COLON, TIMED, Label, is_talk, looks_like_name, match_label
from mci_assets.audio.roles import role_of

LONGEST_HEADER = 40
ID = re.compile(r"[A-Za-z_#-]*\d[\w-]*\s*")
FULL_NAME = re.compile(r"[A-Z][\w.]+ [A-Z]")

_FACT = re.compile(
    r"(?:(?:participant|patient|subject|interview|study|audio|recording|session|visit|file)(?:'s)?[ _]?)?"
    r"(?:id|code|number|no\.?|name|date(?: of \w+)?|time|duration|length|location|site|file(?: ?name)?|title"
    r"|age|sex|gender|language|diagnosis|speakers|participants|attendees|keywords|summary|transcript(?:ion)?"
    r"|transcriber|typist|(?:transcribed|checked|exported|recorded|created)(?: by| on)?)"
    r"|study|project|visit|session|interview|recording|audio|data|duração|nome|idade|local|arquivo"
    r"|日期|[时時][间間长長]|地[点點]|.{0,3}(?:[编編][号號]|姓名|年[龄齡]|性[别別])"
    r"|วันที่|เวลา|สถานที่|รหัส.*|ชื่อ|อายุ|เพศ",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"^[^:：]{0,60}(?:\b(?:transcri(?:pt|ption|ção)|interview|entrevista|exported|report)\b|[访訪][谈談]|[转轉][录錄写寫]"
    r"|บทสัมภาษณ์)[^.?!:：]{0,60}$",
    re.IGNORECASE,
)
_COMMENT = re.compile(
    r"\s*(?:(?:(?:transcriber|typist)(?:'s)? )?(?:notes?|comments?)|n\.?b\.?|obs\.?|observação|nota"
    r"|[备備]?[注註]|หมายเหตุ|%\w+|@\w+)\s*[:：]"
    r"|\s*(?:(?:\d+[ -]?(?:s|secs?|seconds?)|long|short) (?:pause|silence)|(?:pause|silence),? \d+ ?\w*"
    r"|(?-i:TC)\s+[\d:.]+ - [\d:.]+"  # ELAN's export as text.
    r"|(?-i:Patient|Participant|Interviewer|Examiner) (?:laugh|cough|sigh|point|nod|pause)s)\W*$",
    re.IGNORECASE,
)
_FOOTER = re.compile(
    r"\W*(?:transcri(?:bed|ption) (?:by|with) .*"
    r"|[^:]{1,60} (?:started|stopped) (?:the )?(?:transcription|recording)"
    r"|(?:the )?end of (?:the )?(?:transcript(?:ion)?|interview|recording|audio|file|tape)|(?-i:END|ENDS)"
    r"|(?:recording|interview|audio|tape) (?:ends|ended|stops|stopped)(?: at [\d:]+)?|page \d+(?: of \d+)?"
    r"|(?:transcription|meeting) ended after [\d:]+|this editable transcript was computer generated.*"
    r"|.{1,60} (?:começou|iniciou|parou|interrompeu) a transcrição|fim da (?:entrevista|transcrição|gravação)"
    r"|.{1,30}(?:[开開]始|停止)了?(?:[听聽转轉][录錄]|[转轉][写寫])|(?:[访訪][谈談]|[录錄]音)[结結]束"
    r"|จบการ(?:สัมภาษณ์|สนทนา|บันทึก\S*))\W*",
    re.IGNORECASE,
)
_APPENDIX = re.compile(
    r"\W*(?:(?:field|interviewer(?:'s)?|examiner(?:'s)?|transcriber(?:'s)?) (?:notes|comments)|observações"
    r"|(?-i:Notes|NOTES|Comments|COMMENTS|Observations|OBSERVATIONS)|[备備][注註]|หมายเหตุ)\W*",
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"\W*(?:\d\d?[.)] )?(?:(?:task|tarefa|任[务務]) ?\d*\W+(?P<task>\w.{0,60}?)"
    r"|(?P<known>(?:task|tarefa|任[务務]) ?\d+|cookie(?: theft)?(?: picture)?|picture description|cinderella"
    r"|sandwich|animals?(?: naming)?|(?:\w+ )?fluency(?:\W+\w+)?|letter \w|story re(?:call|telling)"
    r"|(?:boston|picture|confrontation) naming(?: test)?|logical memory|digit span"
    r"|(?:delayed|immediate) recall|[图圖]片描述|看[图圖][说說][话話]|[动動]物流[畅暢]性"
    r"|การบรรยายภาพ|descrição da figura|fluência verbal))\W*"
    r"|\s*(?:#+|[-=*]{3,})\s*(?P<marked>\w[^:]{0,60}?)[\s#=*-]*",
    re.IGNORECASE,
)


def header_rows(texts: Sequence[str]) -> set[int]:
    """Find the opening lines such as "Date: 3 May" and "Participant: P012"."""
    facts: set[int] = set()
    people: dict[int, Label] = {}
    for row, text in enumerate(texts[:LONGEST_HEADER]):
        if not (label := match_label(COLON, text)):
            if is_talk(text) and (facts or people):
                break
        elif _FACT.fullmatch(label.name) or _explains_initials(label):
            facts.add(row)
        elif _names_somebody(label) and label.name not in {other.name for other in people.values()}:
            people[row] = label
        elif role_of(label.name) or is_talk(label.text):
            break
        elif row - 1 in people and FULL_NAME.match(people[row - 1].text):
            facts.add(row)  # "Informant: wife", under "Patient: Tom Day".
    # "Participant: Yes" is speech, unless it stands in a block that is set apart.
    rows = sorted({*facts, *people})
    after = texts[rows[-1] + 1 :] if rows else []
    is_block = len(rows) > 1 and rows[-2] == rows[-1] - 1 and any(after) and not after[0].strip()
    return facts | {
        row
        for row, label in people.items()
        if is_block
        or row < max(facts, default=0)
        or (len(rows) > 1 and FULL_NAME.match(label.text))
        or ID.fullmatch(label.text)
    }


def is_comment(text: str) -> bool:
    return bool(_COMMENT.match(text))


def is_footer(text: str) -> bool:
    return len(text) < 200 and bool(_FOOTER.fullmatch(text))


def opens_appendix(text: str) -> bool:
    """Know a heading under which somebody wrote about the interview."""
    return len(text) < 80 and bool(_APPENDIX.fullmatch(text))


def task_heading(text: str) -> str | None:
    """Give the task that a line such as "Task 2: Animals" begins."""
    match = _HEADING.fullmatch(text) if len(text) < 80 else None
    return match and (match["task"] or match["known"] or match["marked"])


def title_rows(texts: Sequence[str]) -> set[int]:
    """Find a title above prose. Above a speaker's name, anything is a title."""
    rows: set[int] = set()
    for row, text in enumerate(texts[:LONGEST_HEADER]):
        if not text.strip():
            continue
        is_apart = not "".join(texts[row + 1 : row + 2]).strip() and not text.rstrip().endswith(
            tuple(".?!,。")
        )
        is_title = text.startswith("#") or _TITLE.search(text) or (is_apart and re.search(r"\d", text))
        if not is_title or (is_talk(text) and not text.startswith("#")) or match_label(TIMED, text):
            break
        rows.add(row)
    return rows if any(map(is_talk, texts[max(rows, default=0) + 1 :])) else set()


def _explains_initials(label: Label) -> bool:
    return (
        len(label.name) <= 3
        and label.text.istitle()
        and bool(role_of(label.text))
        and label.name[0] == label.text[0]
    )


def _names_somebody(label: Label) -> bool:
    value = label.text.strip()
    return (
        bool(role_of(label.name))
        and (looks_like_name(value) or value.isdigit())
        and not re.search(r"[.。]$|[,，、?!？]", value)
    )
