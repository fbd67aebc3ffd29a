"""Transcripts written for a test, and what is read from them."""

from mci_assets.audio.supplied import Wanted, read_supplied

ASKED = ("Now tell me what you see in this picture.", "Good. Anything else?")
SAID = ("A girl is flying a kite, and the dog runs.", "The man reads his book.")
WORDS = "A girl is flying a kite and the dog runs The man reads his book"
TURNS = ((0, ASKED[0], 1, 4), (1, SAID[0], 5, 11), (0, ASKED[1], 12, 14), (1, SAID[1], 15, 19))


def typed(layout, names=("Interviewer", "Participant")):
    """Write the four turns. A layout may use {who}, {text}, {start}, {end} and {n}."""
    return "".join(
        layout.format(who=names[who], text=text, start=f"{start:02}", end=f"{end:02}", n=n) + "\n"
        for n, (who, text, start, end) in enumerate(TURNS, 1)
    )


def chat(body, people="PAR Participant, INV Investigator"):
    return f"@UTF8\n@Begin\n@Languages:\teng\n@Participants:\t{people}\n{body}\n@End\n"


def supplied(folder, text, name="a.txt", **wanted):
    (folder / name).write_bytes(text.encode())
    return read_supplied(folder / name, Wanted(**wanted))


def words_of(found):
    return " ".join(word.text for word in found.transcript.words)


def said(folder, text, name="a.txt", **wanted):
    return words_of(supplied(folder, text, name, **wanted))
