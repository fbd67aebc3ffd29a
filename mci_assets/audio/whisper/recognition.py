"""From the participant's speech to a transcript, its language and the encoder's mean state."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np

from mci_assets.audio.decode import Samples
from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Line, Recognition, Transcript, Word, utterances
from mci_assets.audio.whisper.engine import STATE_S, Encoded, Engine, Piece
from mci_assets.audio.whisper.reading import WindowDecoder
from mci_assets.audio.whisper.windows import Window, pack
from mci_assets.audio.words import find_words, one_script
from mci_assets.core.arrays import Floats
from mci_assets.core.errors import Unusable
from mci_assets.core.hardware import Hardware

# Whisper tidies away every filler unless the text before it has some.
DISFLUENT_PROMPTS = {
    "en": "Um, so, uh, I was, I was going to say, uh, that it's, um, fine. Uh, and then, um, we went on.",
    "zh": "嗯，这个，呃，我是说，嗯，就是，就是这样。",
    "th": "เอ่อ คือว่า อืม ก็ ก็ประมาณนี้",
}
# Decoding waits on memory, so windows share the wait. Each holds about 110 MB with whisper-small.
WINDOWS_AT_ONCE = 4
SURE_LANGUAGE = 0.8
UNLIKELY_LANGUAGE = 0.05
LANGUAGE_NEEDS_S = 3.0


@cache
def load_engine(name: str, model: str, hardware: Hardware) -> Engine:
    if name == "openai-whisper":
        from mci_assets.audio.whisper.original import OriginalEngine

        return OriginalEngine(model, hardware.torch_device())
    from mci_assets.audio.whisper.fast import FastEngine

    return FastEngine(model, hardware.device)


def recognise(
    engine: Engine,
    samples: Samples,
    speech: Sequence[Span],
    others: Sequence[Span] = (),
    *,
    language: str | None = None,
    candidates: Sequence[str] = (),
    prompts: Mapping[str, str] | None = None,
) -> Recognition:
    """Transcribe the stretches in `speech`. Without a language, one of `candidates` is detected.

    `prompts` replace those that keep fillers, by language, so the transcript is then not verbatim.
    """
    windows = pack(samples, speech, others)
    if not windows:
        return Recognition(Transcript(language=language), None)
    opening = engine.encode(windows[0].sound(samples))
    language, warnings = _language(engine, opening, windows[0], language, candidates)
    prompt = (DISFLUENT_PROMPTS if prompts is None else prompts).get(language, "")
    decoder, pieces = WindowDecoder(engine, samples, language, prompt), []
    states: list[tuple[Floats, int]] = []
    for first in range(0, len(windows), WINDOWS_AT_ONCE):
        batch = windows[first : first + WINDOWS_AT_ONCE]
        encoded = [opening if w is windows[0] else engine.encode(w.sound(samples)) for w in batch]
        states += map(_voiced_state, batch, encoded)
        pieces += decoder.read(batch, encoded)
    if decoder.loops:
        warnings.append(f"Whisper repeated itself in {decoder.loops} place(s), and the repeats were dropped")
    if decoder.unread_s:
        warnings.append(
            f"no words were recognised in {sum(decoder.unread_s):.1f} s of the participant's voice"
        )

    lines, words = _lay_out(pieces, utterances(speech, others), language)
    verbatim = prompts is None and bool(prompt)
    transcript = Transcript(
        lines=lines, words=words, language=language, origin="recognised", verbatim=verbatim, warnings=warnings
    )
    return Recognition(transcript, _pooled(states))


def encoder_state(
    engine: Engine, samples: Samples, speech: Sequence[Span], others: Sequence[Span] = ()
) -> list[float] | None:
    """Give what `recognise` gives as `encoder_state`, without decoding any text."""
    return _pooled(_voiced_state(w, engine.encode(w.sound(samples))) for w in pack(samples, speech, others))


def _voiced_state(window: Window, encoded: Encoded) -> tuple[Floats, int]:
    middles = (np.flatnonzero(window.voiced) + 0.5) * window.length_s / len(window.frames)
    return encoded.states[(middles / STATE_S).astype(int)].sum(axis=0, dtype=np.float64), len(middles)


def _pooled(states: Iterable[tuple[Floats, int]]) -> list[float] | None:
    sums = list(states)
    if not sums:
        return None
    mean: list[float] = (np.sum([s for s, _ in sums], axis=0) / sum(n for _, n in sums)).round(5).tolist()
    return mean


def _language(
    engine: Engine, encoded: Encoded, window: Window, stated: str | None, candidates: Sequence[str]
) -> tuple[str, list[str]]:
    allowed = [
        code for code in ([stated] if stated else candidates or engine.languages) if code in engine.languages
    ]
    if not allowed:
        raise Unusable(f"this Whisper model does not know the language {stated or ', '.join(candidates)}")
    probabilities = engine.language_probabilities(encoded)
    detected, chosen = (
        max(probabilities, key=probabilities.__getitem__),
        max(allowed, key=probabilities.__getitem__),
    )
    long_enough = window.voiced_s(0, window.length_s) >= LANGUAGE_NEEDS_S
    if (
        detected != chosen
        and long_enough
        and probabilities[detected] > SURE_LANGUAGE
        and probabilities[chosen] < UNLIKELY_LANGUAGE
    ):
        if stated:
            return stated, [f"the table says {stated}, but the speech sounds like {detected}"]
        raise Unusable(f"the speech sounds like {detected}, which is not among audio.languages")
    if not stated and probabilities[chosen] < 0.5:
        return chosen, [
            f"the language was taken to be {chosen}, but Whisper is unsure; state it in the table"
        ]
    return chosen, []


def _lay_out(
    pieces: Sequence[Piece], stretches: Sequence[Span], language: str
) -> tuple[list[Line], list[Word]]:
    """Give each word to the utterance that holds most of it, and keep its times within that utterance."""
    text = one_script("".join(piece.text for piece in pieces), language)
    matches = find_words(text)
    if not matches:
        return [], []
    owners = np.repeat(np.arange(len(pieces)), [len(piece.text) for piece in pieces])
    owners = np.pad(owners, (0, max(0, len(text) - len(owners))), mode="edge")
    times = np.array(
        [(pieces[owners[m.start()]].start_s, pieces[owners[m.end() - 1]].end_s) for m in matches]
    )
    spoken_by = np.cumsum([stretch.length_s for stretch in stretches])
    spoken = np.interp(times, np.ravel(stretches), np.concatenate([[0], np.repeat(spoken_by, 2)[:-1]]))
    homes = np.maximum.accumulate(
        np.searchsorted(spoken_by, spoken.mean(axis=1)).clip(max=len(stretches) - 1)
    )

    clipped = (times[i].clip(*stretches[home]).round(3).tolist() for i, home in enumerate(homes))
    words = [Word(match[0], *when) for match, when in zip(matches, clipped, strict=True)]
    firsts = np.flatnonzero(np.diff(homes, prepend=-1))
    edges = [0, *(_line_start(text, matches[i - 1].end(), matches[i].start()) for i in firsts[1:]), len(text)]
    lines = [Line(text[edges[n] : edges[n + 1]].strip(), *stretches[homes[i]]) for n, i in enumerate(firsts)]
    return lines, words


def _line_start(text: str, word_end: int, next_word: int) -> int:
    """Break between two words at the last space, so that an opening quotation mark stays with its word."""
    space = text.rfind(" ", word_end, next_word)
    return next_word if space < 0 else space
