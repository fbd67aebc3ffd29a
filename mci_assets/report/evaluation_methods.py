"""The sentences of the methods text that describe the evaluation, from the record of what ran."""

from collections.abc import Iterator, Mapping
from typing import Any

from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.core.text import listed
from mci_assets.evaluation.adjustment import NEGATIVE_CONTROL_LEVEL
from mci_assets.evaluation.chance import SIGNIFICANCE
from mci_assets.evaluation.confounds import AGE, CONDITIONS
from mci_assets.evaluation.metrics import CROSS_VALIDATION_WIDENING
from mci_assets.evaluation.verdict import ADJUSTED_SIGNIFICANCE
from mci_assets.report.wording import confound_names, model_title, outcome_title

Record = Mapping[str, Any]


def evaluation_methods(run: ThemeRun, metrics: Record) -> str:
    if not metrics["primary"]:
        return "No model was fitted."
    sentences = [*_validation(run, metrics)]
    if metrics["verdict"] == "too_few":
        sentences.append("There were too few participants for a test against chance or against confounds.")
    else:
        sentences += [*_chance(run, metrics), *_adjustment(metrics)]
    return " ".join([*sentences, *_outcomes(metrics), *_outside_test(metrics)])


def _validation(run: ThemeRun, metrics: Record) -> Iterator[str]:
    primary, cohort = metrics["primary"], run.training.cohort
    named = str(getattr(run.task.settings, "primary", primary))
    if named == primary:
        yield f"The primary model was {model_title(primary)}."
    else:
        yield (
            f"The primary model was {model_title(primary)}, in place of {model_title(named)}, "
            "which the settings named but which did not suit these recordings."
        )
    repeats = f", repeated {metrics['repeats']} times" if metrics["repeats"] > 1 else ""
    strata = "diagnosis and language" if _has_languages(run) else "diagnosis"
    yield (
        f"It was evaluated by {metrics['folds']}-fold cross-validation by participant{repeats}, "
        f"stratified by {strata} (seed {run.params.seed}, preset {run.params.preset}). Every step of "
        f"fitting used training participants only. {run.class_names[1]} was the positive class."
    )
    if run.moca_points:
        yield (
            f"For {run.moca_points} recordings, the task's own point was taken out of the MoCA behind "
            "the label, by counting it as earned."
        )
    if not cohort.at_first_visit.all():
        yield (
            f"Models were trained on every usable visit with a label of {' or '.join(run.class_names)}, "
            "and each participant was scored at the first of those."
        )
    if cohort.at_first_visit.sum() > len(cohort.first_rows):
        yield "A participant's score was the mean of their recordings' out-of-fold scores."
    yield (
        "The 95% intervals of the AUC are approximate: Hanley and McNeil's standard error on the logit "
        f"scale, widened {CROSS_VALIDATION_WIDENING} times because folds share training data, and near 0 "
        "and 1 bounded by Wilson's interval on the smaller class."
    )


def _chance(run: ThemeRun, metrics: Record) -> Iterator[str]:
    themes = metrics["themes_tested"]
    level = _percent(SIGNIFICANCE / themes)
    if themes > 1:
        level += f": {_percent(SIGNIFICANCE)} shared among {themes} themes (Bonferroni)"
    if metrics["permutation_p"] is None:
        yield f"The AUC was tested against 0.5 by its one-sided bound, formed in the same way, at {level}."
    else:
        early = metrics["shuffles"] < run.shuffle_count
        yield (
            f"The AUC was tested against {metrics['shuffles']} permutations of the labels between "
            f"participants{' of one language' * _has_languages(run)}, each with the whole fit repeated, "
            f"at {level}."
            + f" Permuting stopped short of {run.shuffle_count} once p was certain to exceed 0.05."
            * early
        )
    if run.inputs.is_primary(run.theme):
        yield "The settings named this as the primary theme, so no correction was made for other themes."


def _adjustment(metrics: Record) -> Iterator[str]:
    if metrics["obstacle"] == "age_unknown":
        yield "No adjustment for confounds was made, because age was known for too few participants."
        return
    if metrics["adjusted_p"] is None:
        yield "No adjustment for confounds was possible, because they left too little of the diagnosis."
        return
    adjusted, level = metrics["adjusted_for"], _percent(ADJUSTED_SIGNIFICANCE / metrics["themes_tested"])
    regressed = f"Among {metrics['adjusted_participants']} participants, the score was regressed on"
    yield f"{regressed} {listed(['the diagnosis', *(confound_names([name]) for name in adjusted)])}."
    if AGE in adjusted:
        yield "Age entered as a fixed effect that could bend."
    if set(adjusted) - {AGE}:
        yield (
            "Another confound entered as a fixed effect if it was related to the diagnosis or the score, "
            "and else as a random effect. A propensity score from the fixed effects entered too."
        )
    yield (
        f"The diagnosis was tested one-sided at {level}, and the adjusted AUC is that of the scores less "
        "the confounds' part."
    )
    if CONDITIONS in adjusted:
        yield (
            "As a negative control, the recording conditions were tested for a difference between the "
            f"groups, at {_percent(NEGATIVE_CONTROL_LEVEL)}."
        )
    if metrics["look_alikes"]:
        yield f"{metrics['look_alikes']} participants who may have been enrolled twice were left out of this."
    if metrics["unchecked"]:
        yield f"Too little was known of {confound_names(metrics['unchecked'])} to adjust for."


def _outcomes(metrics: Record) -> Iterator[str]:
    outcomes = dict.fromkeys(metrics["outcomes"].values())
    if outcomes:
        against = " and with demographics" * all(
            f"demographics_{o}" in metrics["baselines"] for o in outcomes
        )
        yield (
            f"Predictions of {listed([outcome_title(name) for name in outcomes])} used the same folds, "
            f"and were compared with the training mean{against}."
        )


def _outside_test(metrics: Record) -> Iterator[str]:
    if test := metrics.get("test"):
        scored = f"The final model then scored {test['participants']} participants who had no part in fitting"
        yield scored + ("." if test["auc"] is None else ", with DeLong's interval on the logit scale.")


def _has_languages(run: ThemeRun) -> bool:
    cohort = run.training.cohort
    return len(set(cohort.languages[cohort.first_rows])) > 1


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
