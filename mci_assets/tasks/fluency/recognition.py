"""What Whisper is shown before a word list, so that it writes separate words and not a sentence."""

from mci_assets.tasks.fluency.letters import letter_of

# Seldom-said words, so that one echoed from here is easy to spot in a draft.
THAI_EXAMPLE = "กังสดาล, กำมะหยี่, เกาลัด, กระสวย, กุญชร,"


def whisper_prompts(prompt: str) -> dict[str, str]:
    """Give the prompt by language. The English one holds no possible answer that Whisper could echo."""
    letter = letter_of(prompt).upper()
    return {
        "en": f"A list of single words{f' that begin with {letter}' if letter else ''}. Um, uh, hmm,",
        "th": THAI_EXAMPLE,
    }
