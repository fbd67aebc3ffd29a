"""The measures of a word list. In a notebook, call `score_words`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap

from mci_assets.audio.spans import Span
from mci_assets.core.errors import Unusable
from mci_assets.tasks.fluency.dictionary import MOCA_WORDS, WORD_FEATURES
from mci_assets.tasks.fluency.letters import infer_letter, is_thai, letter_of, letter_problem
from mci_assets.tasks.fluency.measures.english_clusters import number_runs
from mci_assets.tasks.fluency.measures.meaning import semantic_similarities
from mci_assets.tasks.fluency.measures.rulings import QUALIFYING, RuledWord, rule_on, why_not_a_word
from mci_assets.tasks.fluency.measures.similarity import levenshtein_similarity, orthographic_similarity
from mci_assets.tasks.fluency.measures.thai_clusters import CLUSTERED_LETTER, assign_clusters
from mci_assets.tasks.fluency.measures.tokens import Token, cut_if_unseparated, split_list
from mci_assets.tasks.fluency.settings import WordSettings

MOST_WORDS = 5000
LONGEST_LIKELY_WORD = 24

Features = dict[str, float | None]


@dataclass(frozen=True)
class ScoredList:
    letter: str
    language: str | None
    words: list[RuledWord]
    features: Features
    notes: list[str]
    """Doubts, and why a feature is undefined."""


def score_words(
    words: Iterable[str] | str,
    letter: str = "",
    language: str | None = None,
    settings: WordSettings | None = None,
) -> ScoredList:
    """Score one minute's words. The letter and the language may be left to be inferred.

    >>> score_words(["fat", "fit", "um", "phone", "fox"], "F").features["word_count"]
    3
    """
    tokens = cut_if_unseparated(split_list(words)) if isinstance(words, str) else split_list("\n".join(words))
    return score_tokens(tokens, letter, language, settings or WordSettings())


def score_tokens(
    tokens: Sequence[Token],
    prompt: str,
    language: str | None,
    settings: WordSettings,
    window: Span | None = None,
    no_moca_because: str | None = None,
) -> ScoredList:
    """Rule on every word, then measure those that qualify, repeats included."""
    letter = choose_letter(tokens, prompt)
    language = language or ("th" if is_thai(letter) else "en" if letter.isascii() else None)
    if is_thai(letter) != (language == "th"):
        raise Unusable("the letter does not belong to the language; check `prompt` and `language`")
    ruled = rule_on(tokens, letter, language, window)
    words = [word.word for word in ruled if word.ruling in QUALIFYING]
    if not words:
        raise Unusable("no word within the task's time begins with the letter; check `prompt`")

    notes = [] if prompt.strip() else ["The letter was inferred from the words, since `prompt` is empty."]
    if any(len(word.word) > LONGEST_LIKELY_WORD and word.ruling != "remark" for word in ruled):
        notes.append("An entry is long enough to be several words. Put a space or a comma between words.")
    clusters, cluster_features = _cluster(words, letter, language, settings)
    if clusters:
        numbers = iter(clusters)
        ruled = [
            replace(word, cluster=next(numbers)) if word.ruling in QUALIFYING else word for word in ruled
        ]
    else:
        notes.append("No cluster features: clusters are defined for English and for the Thai letter ก alone.")
    features = dict.fromkeys(WORD_FEATURES) | _similarities(words, settings) | cluster_features
    if len(words) < 2:
        notes.append("No similarities: they need two words.")
    elif features["semantic_similarity"] is None:
        notes.append("No semantic similarity: the word vectors lack a word of every pair.")

    counted = [word for word in ruled if word.ruling == "counted"]
    features |= {"word_count": len(set(words)), "moca_word_count": len(counted)}
    if no_moca_because:
        notes.append(f"No MoCA point: {no_moca_because}.")
    else:
        features["moca_point"] = int(len(counted) >= MOCA_WORDS)
        if sum(not word.possible_name for word in counted) < MOCA_WORDS <= len(counted):
            notes.append("MoCA's point rests on words that may be names, which MoCA does not count.")
    return ScoredList(letter, language, ruled, features, notes)


def choose_letter(tokens: Sequence[Token], prompt: str) -> str:
    """Take the letter from the prompt, or else from the words. Refuse what is no letter list."""
    if problem := letter_problem(prompt):
        raise Unusable(problem)
    if len(tokens) > MOST_WORDS:
        raise Unusable(f"the text has over {MOST_WORDS} words, so it is not one fluency task")
    answers = [token.word for token in tokens if not why_not_a_word(token)]
    if not answers:
        raise Unusable("there are no words")
    if letter := letter_of(prompt) or infer_letter(answers):
        return letter
    raise Unusable("`prompt` is empty and the words do not show one letter; give the letter")


def count_switches(clusters: Sequence[int]) -> int:
    """Count moves between clusters in a word list (Troyer et al., 1997)."""
    return sum(a != b for a, b in pairwise(clusters))


def _cluster(
    words: Sequence[str], letter: str, language: str | None, settings: WordSettings
) -> tuple[list[int], Features]:
    if letter == CLUSTERED_LETTER:
        clusters = [int(cluster) for cluster in assign_clusters(words, settings.thai_clusters)]
        return clusters, {"clustering": len(set(clusters)), "switching": count_switches(clusters)}
    if language != "en":
        return [], {}
    runs = number_runs(words)
    return runs, {
        "clustering": len({a for a, b in pairwise(runs) if a == b}),
        "switching": count_switches(runs),
        "mean_cluster_size": len(words) / runs[-1] - 1,
    }


def _similarities(words: Sequence[str], settings: WordSettings) -> Features:
    def average(pairs: Sequence[float]) -> float | None:
        return sum(pairs) / (len(pairs) + (settings.average_over == "words")) if pairs else None

    semantic = average(semantic_similarities(words, settings))
    return {
        "orthographic_similarity": average(list(starmap(orthographic_similarity, pairwise(words)))),
        "levenshtein_similarity": average(list(starmap(levenshtein_similarity, pairwise(words)))),
        # Later digits are single-precision noise, which differs with the words embedded alongside.
        "semantic_similarity": None if semantic is None else round(semantic, 4),
    }
