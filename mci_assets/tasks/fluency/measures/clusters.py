"""Clusters and switches, by the rule that suits the question (Troyer, Moscovitch and Winocur, 1997)."""

from collections.abc import Sequence
from itertools import pairwise

from mci_assets.tasks.fluency.measures.english_clusters import are_related, find_runs
from mci_assets.tasks.fluency.measures.question import Question
from mci_assets.tasks.fluency.measures.thai_clusters import CLUSTERED_LETTER, assign_clusters
from mci_assets.tasks.fluency.settings import BlendRule


def has_clusters(question: Question) -> bool:
    return bool(question.scheme) or question.prompt == CLUSTERED_LETTER or question.language == "en"


def find_links(words: Sequence[str], question: Question, rule: BlendRule) -> list[bool]:
    """Say of each word after the first whether it is related to the one before, whatever the others are."""
    if scheme := question.scheme:
        return [
            a == b or bool(scheme.subcategories_of(a) & scheme.subcategories_of(b))
            for a, b in pairwise(words)
        ]
    if question.prompt == CLUSTERED_LETTER:
        return [len(set(assign_clusters(pair, rule))) == 1 for pair in pairwise(words)]
    return [are_related(a, b) for a, b in pairwise(words)]


def measure_clusters(
    words: Sequence[str], question: Question, rule: BlendRule
) -> tuple[list[int], dict[str, float | None]]:
    """Give each word's cluster, the first if it is in two, and the list's measures."""
    if question.prompt == CLUSTERED_LETTER:
        clusters = [int(cluster) for cluster in assign_clusters(words, rule)]
        return clusters, {"clustering": len(set(clusters)), "switching": count_switches(clusters)}
    runs = _chains(find_links(words, question, rule)) if question.scheme and words else find_runs(words)
    first_run = {place: number for number, run in reversed(list(enumerate(runs, 1))) for place in run}
    clusters = [first_run[place] for place in range(len(words))]
    return clusters, {
        "clustering": sum(len(run) > 1 for run in runs),
        "switching": count_switches(clusters),
        "mean_cluster_size": sum(map(len, runs)) / len(runs) - 1 if runs else None,
    }


def count_switches(clusters: Sequence[int]) -> int:
    """Count moves between clusters in a word list."""
    return sum(a != b for a, b in pairwise(clusters))


def _chains(links: Sequence[bool]) -> list[range]:
    """In a category, a cluster lasts until an answer shares no subcategory with the one before."""
    starts = [0, *(place for place, linked in enumerate(links, 1) if not linked), len(links) + 1]
    return [range(*pair) for pair in pairwise(starts)]
