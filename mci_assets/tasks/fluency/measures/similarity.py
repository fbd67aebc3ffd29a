"""How alike two words are in spelling. Words are compared by code point, so a Thai tone mark is a letter."""

from collections import defaultdict

from rapidfuzz.distance import Levenshtein


def orthographic_similarity(first: str, second: str) -> float:
    """Score shared letters by how near they stand, from 0 to 1.

    The shorter word slides along the longer. Each of its letters earns 1 / (1 + d), where d is the
    distance to the nearest same letter. The best sum is divided by the longer word's length.
    """
    short, long = sorted((first, second), key=len)
    directions = [(short, long), (long, short)] if len(short) == len(long) else [(short, long)]
    return max(_best_overlap(*direction) for direction in directions) / len(long)


def levenshtein_similarity(first: str, second: str) -> float:
    """Give 1 - edit distance / the longer word's length."""
    return Levenshtein.normalized_similarity(first, second)


def _best_overlap(short: str, long: str) -> float:
    places = defaultdict(list)
    for place, letter in enumerate(long):
        places[letter].append(place)
    shared = [(place, places[letter]) for place, letter in enumerate(short) if letter in places]
    return max(
        sum(1 / (1 + min(abs(place + lag - other) for other in others)) for place, others in shared)
        for lag in range(len(long) - len(short) + 1)
    )
