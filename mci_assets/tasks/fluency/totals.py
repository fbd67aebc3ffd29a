"""The total over a visit's letters, as for F, A and S."""

from collections.abc import Sequence

from mci_assets.task.declaration import Measured
from mci_assets.tasks.fluency.prompts import is_letter, prompt_of

SUMMED = ("word_count", "moca_word_count", "repeat_count", "intrusion_count")


def letter_totals(visit: Sequence[Measured]) -> dict[str, str | float | None]:
    """Sum the lists of two or more letters. If one was excluded, the total is unknown and not smaller."""
    lists: dict[str, list[Measured]] = {}
    for one in visit:
        if is_letter(letter := prompt_of(one.prompt)):
            lists.setdefault(letter.upper(), []).append(one)
    if len(lists) < 2:
        return {}
    totals: dict[str, str | float | None] = {"letters": "".join(sorted(lists))}
    for name in SUMMED:
        # A letter that was given twice counts once, by its first list that was scored.
        counts = [[n for one in same if (n := one.features.get(name)) is not None] for same in lists.values()]
        totals[f"letters_{name}"] = int(sum(first for first, *_ in counts)) if all(counts) else None
    return totals
