"""What a methods text may say, and when it is true: by the steps that ran and the study's tables."""

from dataclasses import dataclass
from pathlib import Path

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.analysis.theme_statistics import Statistics


@dataclass
class Ran:
    run: ThemeRun
    metrics: dict
    statistics: Statistics

    def __post_init__(self):
        self.steps = {Path(entry).parent.name for entry in self.run.runner.entries()}
        self.rows = [entry.recording for entry in self.run.theme.entries]
        self.task, self.params = self.run.theme.task, self.run.params
        self.models = set(self.run.results)
        self.languages = {row.language for row in self.rows}

    def has(self, measure):
        return any(one.features.get(measure) is not None for one in self.run.task_measures)

    def loaded(self, model):
        return any(name.endswith(model) for name in self.run.runner.revisions)


def claims(ran):
    of_task = {"fluency": _fluency, "speech": _speech, "face": _face}.get(ran.task, lambda _: {})
    return _recordings(ran) | of_task(ran) | _evaluation(ran) | _statistics(ran)


def _statistics(ran):
    compared = bool(ran.statistics.differences)
    return {
        "each measure was modelled on the diagnosis": compared,
        "Benjamini and Hochberg": compared,
        "controls' measures were regressed": bool(ran.statistics.control_effects) and not compared,
        "with and without the out-of-fold score": "added_value" in ran.metrics,
        "ICC(2,1)": bool(ran.statistics.reliability),
        "mixed model (REML)": "slopes" in ran.steps,
        "Cox regression": "conversion" in ran.metrics,
    }


def _recordings(ran):
    has_sound = ran.task in ("fluency", "speech")
    return {
        "The language was English": "en" in ran.languages,
        "Thai": "th" in ran.languages,
        "Chinese": "zh" in ran.languages,
        "cut from a recording of the whole visit": any(row.whole for row in ran.rows),
        "located with Silero": "sound" in ran.steps,
        "There was no sound": has_sound and not all(row.file for row in ran.rows),
        "All speech on the track": any(row.speaker == "only" for row in ran.rows),
        "within their supplied turns": "supplied_turns" in ran.steps,
        "supplied as text": "supplied_transcript" in ran.steps,
        "recognised automatically": "recognition" in ran.steps,
        "recognised automatically with whisper-tiny": "recognition" in ran.steps
        and ran.loaded("whisper-tiny"),
        "A person corrected the words": ran.run.study.corrections.exists(),
        "made elsewhere": ran.task == "table",
    }


def _fluency(ran):
    prompts = {row.prompt for row in ran.rows}
    return {
        "begin with the letter F, in a time taken to be 60 s": "F" in prompts,
        "begin with the letter ก": "ก" in prompts,
        "members of the category “animals”": "animals" in prompts,
        "Silence and speech": ran.has("total_silence_s"),
        "pydub": "fluency_pydub" in ran.steps,
        "unconfirmed draft": "recognition" in ran.steps and "th" in ran.languages,
        "repeats and intrusions were counted": ran.has("repeat_count"),
        f"divided by the number of {ran.params.fluency.words.average_over}": ran.has(
            "levenshtein_similarity"
        ),
        "sentence model paraphrase-multilingual-MiniLM-L12-v2": ran.loaded("MiniLM-L12-v2"),
        "Troyer": "F" in prompts,
        "four clusters": "ก" in prompts,
        "built-in, model-labelled scheme": "animals" in prompts,
        "wordfreq": "en" in ran.languages,
        "count in each 15 s": ran.has("word_count_0_to_15_s"),
        "support vector machine": "svm" in ran.models,
        f"XGBoost ({ran.params.fluency.models.trees} trees)": "xgboost" in ran.models,
        "ranked by chi-square": "svm" in ran.models,
        "chose its number of features": "svm" in ran.models,
        "at every number of features": "svm_top_1" in ran.models,
        "(counts and order)": "families" in ran.models and "sound" not in ran.steps,
        "held to their sign": "families" in ran.models,
    }


def _speech(ran):
    has_words = ran.has("mattr_ratio")
    return {
        "Praat gave": ran.has("f1_mean_hz"),
        "It gave pitch": ran.has("f0_median_hz"),
        "A pause was at least 0.25 s": "sound" in ran.steps,
        "delay before answering": ran.has("response_delay_s"),
        "Rates of speech": ran.has("speech_rate_words_per_min"),
        "immediate repeats": ran.has("word_count"),
        "Fillers were counted": ran.has("fillers_per_100_words"),
        "Pronouns": ran.has("pronouns_per_100_words"),
        "type-token": has_words,
        "Zipf": ran.has("word_frequency_zipf"),
        "Content units": ran.has("content_unit_count"),
        "embedded with bert-base-uncased": has_words and ran.loaded("bert-base-uncased"),
        "bert-base-chinese": ran.loaded("bert-base-chinese"),
        "mean encoder state of whisper-tiny": bool({"encoder_state", "recognition"} & ran.steps),
        "core words": has_words and "families" in ran.models,
        "held to their sign": has_words and "families" in ran.models,
        "centred by language": len(ran.languages) > 1 and bool(ran.models),
        "AdamW": bool({"text", "audio"} & ran.models),
        "two transformer layers": "text" in ran.models,
        "supplied by the study": "reference_states" in ran.steps and "similarity" in ran.models,
        "made from the training fold's": "reference_states" not in ran.steps and "similarity" in ran.models,
        "The audio network": "audio" in ran.models,
        "The multimodal network": "multimodal" in ran.models,
    }


def _face(ran):
    measured = ran.run.task_measures
    return {
        "sampled ten times a second": "face_crops" in ran.steps,
        "detected with YuNet": ran.params.face.crops.detector == "yunet",
        "RetinaFace": ran.params.face.crops.detector == "retina-face",
        "name tag, read with rapidocr": any(one.details["identified_by"] == "name tag" for one in measured),
        "the one main face": any(one.details["identified_by"] == "main face" for one in measured),
        "96 × 96": "face_crops" in ran.steps,
        "graded automatically": any("quality" not in row.columns for row in ran.rows),
        "graded by a person": any("quality" in row.columns for row in ran.rows),
        f"Videos graded {ran.params.face.lowest_grade} or better": True,
        "A segment ended": "face_crops" in ran.steps,
        "autoencoder, fitted on each fold's": "face_autoencoder" in ran.steps,
        "mean was subtracted": bool(ran.models) and ran.params.face.transformer.centre_videos,
        "cut into sequences": "transformer" in ran.models,
        "A transformer": "transformer" in ran.models,
        "majority of its sequences": "transformer" in ran.models,
        "To explore": len(ran.models) > 1,
    }


def _evaluation(ran):
    metrics, fitted = ran.metrics, "fold_fit" in ran.steps
    primary, named = metrics["primary"], getattr(ran.run.task.settings, "primary", metrics["primary"])
    folds = {fit.fold for fit in ran.run.results[primary].fits} if fitted else ()
    is_tested = min(metrics["impaired"], metrics["normal"]) >= 8
    entries = ran.run.theme.entries
    tested = {e.recording.participant for e in entries if e.assessment.held_out and not e.unlabelled}
    is_adjusted = metrics.get("adjusted_p") is not None
    return {
        "No model was fitted": not fitted,
        "ridge regression to each family": "families" in ran.models,
        "The linear model was a logistic regression": "linear" in ran.models,
        "missing value took the training median": ran.task == "table" and fitted,
        f"The primary model was {primary}": fitted,
        "in place of": fitted and primary != named,
        f"{len(folds)}-fold cross-validation": fitted,
        "training participants only": fitted,
        "MCI was the positive class": fitted,
        "Hanley and McNeil": fitted,
        "too few participants for a test": fitted and not is_tested,
        f"against {metrics.get('shuffles')} permutations": "shuffled_aucs" in ran.steps,
        "one-sided bound": is_tested and "shuffled_aucs" not in ran.steps,
        "regressed on the diagnosis": is_adjusted,
        "Age entered": is_adjusted and "age" in metrics["adjusted_for"],
        "Another confound": is_adjusted and metrics["adjusted_for"] != ["age"],
        "A propensity score": is_adjusted and metrics["adjusted_for"] != ["age"],
        "tested one-sided": is_adjusted,
        "Too little was known": is_adjusted and bool(metrics["unchecked"]),
        "Predictions of": any(name.endswith(("_mmse", "_moca")) for name in metrics["models"]),
        "on every usable visit with a label": fitted and any(e.visit_number > 1 for e in entries),
        f"then scored {len(tested)} participants who had no part": fitted and bool(tested),
        "no other set of settings": fitted,
    }
