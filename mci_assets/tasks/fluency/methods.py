"""A methods paragraph for the fluency task, from the settings in force."""

from mci_assets.audio.settings import AudioSettings
from mci_assets.core.hub import public_name
from mci_assets.tasks.fluency.settings import FluencySettings

PRIMARIES = {
    "families": "the combination of ridge regressions",
    "svm": "the support vector machine",
    "random_forest": "the random forest",
    "xgboost": "XGBoost",
}


def describe_methods(fluency: FluencySettings, audio: AudioSettings) -> str:
    words, models = fluency.words, fluency.models
    detector = {"silero": "Silero VAD", "pydub": "pydub"}[fluency.silence_detector]
    meaning = (
        "supplied word vectors"
        if words.word_vectors
        else f"the sentence model {public_name(words.sentence_model)} (weak for single Thai words)"
    )
    drafts = "were used unconfirmed" if fluency.use_thai_drafts else "gave no word features until confirmed"
    rule = {"spoken": "pronunciation", "spelling": "spelling"}[words.thai_clusters]
    return (
        f"Participants named words in one letter, or members of one category, "
        f"for {fluency.task_length_s:g} s. "
        f"Their speech was located with {detector}, pauses under {audio.activity.shortest_pause_s:g} s were "
        "bridged, and nine measures of silence and speech were taken over the task and its two halves. "
        f"Words came from typed lists or else from Whisper ({public_name(audio.whisper.model)}); "
        f"recognised Thai lists {drafts}. Fillers and asides were dropped. Different words, repeats and "
        "intrusions were counted; repeats were kept in sequence, and intrusions were not. "
        "Orthographic, Levenshtein and semantic similarity were summed over adjacent "
        f"words and divided by the number of {words.average_over}. The last was the cosine under {meaning}. "
        "Clustering and switching followed four clusters for the Thai letter ก, assigned "
        f"by {rule}, and Troyer's rules for English letters. In a category, a switch was an answer that "
        "shared no subcategory with the one before, by the study's scheme or a built-in, model-labelled one. "
        "Word frequencies came from wordfreq or the Thai National Corpus. "
        "One model combined ridge regressions on the counts, the order of words and their timing, with "
        "weights of at least 0 and signs under which a higher count could not raise the score. "
        "For three others, on the published features, within "
        "each training fold missing values took the median, "
        "and features were ranked by chi-square after min-max scaling and then standardised. "
        f"A support vector machine (Gaussian kernel, C = {models.svm_c:g}), a random forest and "
        f"XGBoost ({models.trees} trees each) were fitted with balanced class weights, each choosing its "
        f"number of features by AUC on {models.inner_folds} inner folds of participants. "
        f"The primary model was {PRIMARIES[fluency.primary]}. "
        "SHAP values describe the models refitted on everyone."
    )
