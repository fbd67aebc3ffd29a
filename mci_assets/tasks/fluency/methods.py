"""The fluency task's sentences of the methods text."""

from collections.abc import Iterator

from mci_assets.core.hub import public_name
from mci_assets.core.text import listed
from mci_assets.evaluation.tabular import MOST_SEARCHED, TabularLearner
from mci_assets.task.base import ModelSet
from mci_assets.tasks.fluency.measures.trial import Trial
from mci_assets.tasks.fluency.prompts import is_letter, is_thai
from mci_assets.tasks.fluency.settings import FluencySettings, WordSettings


def task_methods(trial: Trial, settings: FluencySettings) -> str:
    asked = "words that begin with the letter" if is_letter(trial.prompt) else "members of the category"
    prompt = trial.prompt.upper() if is_letter(trial.prompt) else f"“{trial.prompt}”"
    return f"Participants named {asked} {prompt}, in a time taken to be {settings.task_length_s:g} s."


def scoring_methods(trial: Trial, is_unconfirmed: bool, settings: FluencySettings) -> Iterator[str]:
    features = trial.features
    if features["total_silence_s"] is not None:
        timed = ", as timed by pydub," if settings.silence_detector == "pydub" else ""
        yield f"Silence and speech{timed} were measured over the task and its two halves."
    if features["word_count"] is None:
        yield "The recognised words were an unconfirmed draft, and gave no measures."
        return
    if is_unconfirmed and trial.language == "th":
        yield "The recognised words were used unconfirmed."
    yield "Fillers and asides were dropped, and different words, repeats and intrusions were counted."
    if features["orthographic_similarity"] is not None:
        yield (
            "Orthographic and Levenshtein similarity were summed over adjacent words, repeats included, "
            f"and divided by the number of {settings.words.average_over}."
        )
    if features["semantic_similarity"] is not None:
        yield f"Semantic similarity was formed alike, from the cosine under {_vectors(settings.words)}."
    if features["switching"] is not None:
        yield _clusters(trial, settings.words)
    if features["mean_word_frequency"] is not None:
        source = "the Thai National Corpus" if trial.language == "th" else "wordfreq"
        yield f"Word frequencies came from {source}."
    if features["word_count_0_to_15_s"] is not None:
        yield "Word times gave the count in each 15 s."


def _vectors(words: WordSettings) -> str:
    if words.word_vectors:
        return "supplied word vectors"
    return f"the sentence model {public_name(words.sentence_model)}"


def _clusters(trial: Trial, words: WordSettings) -> str:
    if not is_letter(trial.prompt):
        scheme = "the study's own scheme" if trial.own_scheme else "a built-in, model-labelled scheme"
        return f"A switch was an answer that shared no subcategory with the one before, by {scheme}."
    if is_thai(trial.prompt):
        rule = {"spoken": "pronunciation", "spelling": "spelling"}[words.thai_clusters]
        return f"Clustering and switching followed four clusters of Thai words, assigned by {rule}."
    return "Clustering and switching followed Troyer's rules."


def paper_model_methods(model_set: ModelSet, settings: FluencySettings, people: int) -> Iterator[str]:
    """`people` counts the larger class."""
    models = settings.models
    titles = {
        "svm": f"a support vector machine (Gaussian kernel, C = {models.svm_c:g})",
        "random_forest": f"a random forest ({models.trees} trees)",
        "xgboost": f"XGBoost ({models.trees} trees)",
    }
    fitted = {name: one for name, one in model_set.models.items() if isinstance(one, TabularLearner)}
    if not fitted:
        return
    yield (
        f"On {len(next(iter(fitted.values())).columns)} of the published features, "
        f"{listed([titles[name] for name in fitted])} were fitted with balanced class weights. "
        "Within each training fold, missing values took the median, and features were ranked by chi-square "
        "after min-max scaling and then standardised. Each model chose its number of features by AUC on up "
        f"to {models.inner_folds} inner folds of participants."
    )
    if people > MOST_SEARCHED:
        yield f"That choice used at most {MOST_SEARCHED} participants of each class, drawn at random."
    if model_set.exploratory:
        yield "To explore, each was also cross-validated at every number of features."
