"""The report's sentences, written from the metrics and settings."""

from collections.abc import Mapping
from typing import Any

from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.study.params import Params
from mci_assets.task.registry import declarations

TASK_TITLES = {name: task.title for name, task in declarations().items()}
VERDICT_TITLES = {
    "signal": "Signal",
    "no_signal": "Not shown",
    "confounded": "Confounded",
    "too_few": "Too few people",
}
BASELINE_TITLES = {
    "majority": "Always the larger group",
    "demographics": "Demographics",
    "recording_conditions": "Recording conditions",
    "amount": "Amount said or shown",
}
_SPELLINGS = {"svm": "SVM", "xgboost": "XGBoost", "mmse": "(MMSE)"}


def model_title(name: str) -> str:
    return " ".join(_SPELLINGS.get(word, word) for word in name.split("_"))


def with_interval(metrics: Mapping[str, Any], name: str = "auc") -> str | None:
    if metrics.get(name) is None:
        return None
    return f"{metrics[name]:z.2f} ({metrics[f'{name}_low']:z.2f} to {metrics[f'{name}_high']:z.2f})"


def verdict_sentence(metrics: Mapping[str, Any], class_names: tuple[str, str]) -> str:
    normal, impaired = class_names
    people = (
        f"{metrics['participants']} people ({metrics['impaired']} {impaired}, {metrics['normal']} {normal})"
    )
    if metrics["verdict"] == "too_few":
        return f"With {people}, there are too few to judge. Each group needs at least {FEWEST_PER_CLASS}."
    primary, p = metrics["models"][metrics["primary"]], metrics["permutation_p"]
    area = f"AUC {primary['auc']:.2f}, 95% interval {primary['auc_low']:.2f} to {primary['auc_high']:.2f}"
    evidence = f"({area}{'' if p is None else f'; p = {p:.3f}'})"
    confounds = " and ".join(
        f"{BASELINE_TITLES[name].lower()} alone (AUC {area:.2f})"
        for name, area in metrics["confounds"].items()
    )
    if metrics["verdict"] == "no_signal":
        sentence = (
            f"Among {people}, a difference was not shown {evidence}. "
            f"An AUC as high as {primary['auc_high']:.2f} is not ruled out."
        )
        return f"{sentence} The groups were told apart by {confounds}." if confounds else sentence
    sentence = f"Among {people}, the model told the groups apart better than chance {evidence}"
    if metrics["verdict"] == "confounded":
        return (
            f"{sentence}. So did {confounds}, and the model was not shown to add to that. "
            f"Do not read it as a sign of {impaired}."
        )
    return f"{sentence}. So did {confounds}, but the model adds to that." if confounds else f"{sentence}."


def evaluation_methods(metrics: Mapping[str, Any], params: Params, class_names: tuple[str, str]) -> str:
    if not metrics["primary"]:
        return "No model was fitted."
    repeats = f", repeated {metrics['repeats']} times" if metrics["repeats"] > 1 else ""
    chance = (
        "its interval lay above 0.5"
        if metrics["permutation_p"] is None
        else f"p was at most 0.05 against {params.evaluation.permutations} permutations of the labels "
        "between participants of one language, each with the whole fit repeated"
    )
    return (
        f"The primary model ({model_title(metrics['primary'])}) was named in the settings beforehand. "
        f"It was evaluated by {metrics['folds']}-fold cross-validation by participant{repeats}, "
        f"stratified by diagnosis and language (seed {params.seed}, preset {params.preset}). "
        "Imputation, scaling, selection and early stopping used training participants only. "
        f"{class_names[1]} was the positive class, and a participant's score was the mean of their "
        "recordings' out-of-fold scores at their first usable visit. Training used every labelled visit "
        "under its own label, with participants weighted alike. "
        "The 95% intervals of the AUC are approximate: Hanley and McNeil's "
        "standard error, widened 1.41 times on the logit scale because folds share training data, "
        "and near 0 and 1 bounded by Wilson's interval on the smaller class. "
        f"The model was taken to beat chance if {chance}. Ridge logistic baselines used the same folds. "
        "If demographics or recording conditions also beat chance, the result was called confounded unless "
        "the score's partial correlation with the diagnosis, given them, was above zero, and the score "
        "also added to a logistic model of them (each one-sided, 5%)."
    )
