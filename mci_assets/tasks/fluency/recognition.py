"""What Whisper is shown before a word list, so that it writes separate words and not a sentence."""

from mci_assets.tasks.fluency.prompts import is_category, prompt_of

# Seldom-said words, so that one echoed from here is easy to spot in a draft.
THAI_EXAMPLE = "กังสดาล, กำมะหยี่, เกาลัด, กระสวย, กุญชร,"


def whisper_prompts(prompt: str) -> dict[str, str]:
    """Give the prompt by language. The English one holds no possible answer that Whisper could echo."""
    if is_category(prompt_of(prompt)):
        return {
            "en": "A list of names. Um, uh, hmm,",
            "zh": "一个一个地说：嗯，呃，还有，",
            "th": "เอ่อ, อืม, แล้วก็,",
        }
    letter = prompt_of(prompt).upper()
    return {
        "en": f"A list of single words{f' that begin with {letter}' if letter else ''}. Um, uh, hmm,",
        "th": THAI_EXAMPLE,
    }
