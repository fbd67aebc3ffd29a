"""Which counts of people may be shared. Totals are public, so what is hidden must not follow from them."""

from collections import Counter
from collections.abc import Mapping, Sequence

FEWEST_SHOWN = 5
UNKNOWN = "unknown"


def categories_to_merge(sizes: Mapping[str, int]) -> list[str]:
    """Name the rare categories, and the next smallest too if together they are still too few."""
    merged: list[str] = []
    for name in sorted(sizes, key=lambda name: (sizes[name], name)):
        if sizes[name] < FEWEST_SHOWN or 0 < sum(sizes[other] for other in merged) < FEWEST_SHOWN:
            merged.append(name)
    return merged


def hide_small(counts: Sequence[int]) -> list[int | None]:
    """Hide the small parts of a known total, and as many more as keep subtraction from telling them."""
    hidden: list[int] = []
    for place in sorted(range(len(counts)), key=counts.__getitem__):
        is_exposed = len(hidden) == 1 or sum(counts[other] for other in hidden) < FEWEST_SHOWN
        if counts[place] < FEWEST_SHOWN or (hidden and is_exposed):
            hidden.append(place)
    return [None if place in hidden else count for place, count in enumerate(counts)]


def shareable_counts(
    categories: Sequence[str], labels: Sequence[int]
) -> dict[str | None, tuple[int | None, int | None]]:
    """Count the impaired and the unimpaired people of each category. The key None holds those merged."""
    merged = categories_to_merge(Counter(categories))
    kept = [None if name in merged else name for name in categories]
    cells = Counter(zip(kept, labels, strict=True))
    names = sorted(set(kept), key=lambda name: (name is None, name))
    impaired, normal = (hide_small([cells[name, label] for name in names]) for label in (1, 0))
    return dict(zip(names, zip(impaired, normal, strict=True), strict=True))
