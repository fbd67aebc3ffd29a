"""Which of the speakers named in a transcript or a file of turns is the participant."""

from collections import Counter
from collections.abc import Sequence

from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable

PARTICIPANT = "participant"
OTHER = "other"
PARTICIPANT_ROLES = {
    PARTICIPANT,
    "par",
    "patient",
    "subject",
    "interviewee",
    "受试者",
    "受試者",
    "被试",
    "ผู้ป่วย",
}
OTHER_ROLES = {OTHER, "inv", "interviewer", "investigator", "examiner", "主试", "主試", "ผู้สัมภาษณ์"}
# Values of the `speaker` column that describe the sound, rather than name anybody.
KEYWORDS = ("only", "left", "right", "first", "second")


def is_role(name: str) -> bool:
    return name.casefold() in PARTICIPANT_ROLES | OTHER_ROLES


def choose_participant(lines: Sequence[Line], wanted: str | None) -> tuple[str | None, list[str]]:
    """Give the participant's name (None if no speaker is named), and any warning about the choice."""
    amounts: Counter[str] = Counter()
    for line in lines:
        if line.speaker:
            amounts[line.speaker] += len(line.text) or round(10 * ((line.end_s or 0) - (line.start_s or 0)))
    by_name = {name.casefold(): name for name in amounts}
    wanted = (wanted or "").casefold()
    if not amounts or wanted in by_name:
        return by_name.get(wanted), []
    if PARTICIPANT in by_name:  # An export has this name, whatever the table called the speaker before.
        return by_name[PARTICIPANT], []
    if wanted in ("first", "second") and len(amounts) > 1:
        return list(amounts)[wanted == "second"], []
    unmatched = bool(wanted) and wanted not in KEYWORDS
    candidates = [name for name, _ in amounts.most_common() if name.casefold() in PARTICIPANT_ROLES]
    candidates = candidates or [
        name for name, _ in amounts.most_common() if name.casefold() not in OTHER_ROLES
    ]
    if not candidates:
        raise Unusable("only the interviewer speaks in the transcript or turns")
    if unmatched and len(candidates) > 1:
        raise Unusable(f"`speaker` names none of the {len(amounts)} speakers in the transcript or turns")
    if unmatched and len(amounts) > 1:
        return candidates[0], ["`speaker` names nobody in the transcript or turns, so roles decided"]
    if len(candidates) > 1:
        return candidates[0], [
            f"of {len(amounts)} speakers, the one who says most was taken; fill in `speaker`"
        ]
    return candidates[0], []
