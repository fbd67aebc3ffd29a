"""The statistics of a paper in the headline and in the methods text."""

from collections.abc import Iterator, Mapping
from typing import Any

from mci_assets.analysis.theme_statistics import Statistics
from mci_assets.core.text import listed
from mci_assets.evaluation.statistics.differences import compared
from mci_assets.evaluation.statistics.slopes import allowed_for
from mci_assets.evaluation.statistics.visits import Visits
from mci_assets.report.wording import confound_names, outcome_title


def added_value_sentence(metrics: Mapping[str, Any]) -> Iterator[str]:
    if not (found := metrics.get("added_value")):
        return
    known = _known(found["added_to"], found["demographics"])
    among = (
        f" in the {found['participants']} people who have them all"
        if len(known) > 1
        else " in those who have it"
    )
    evidence = (
        f"{listed(known)}{among * (found['participants'] < metrics['participants'])} (AUC "
        f"{found['auc_without']:.2f} without the score and {found['auc_with']:.2f} with it; gain "
        f"{found['gain']:z.2f}, 95% interval {found['gain_low']:z.2f} to {found['gain_high']:z.2f})"
    )
    if found["gain_low"] <= 0:
        yield f"The score was not shown to add to {evidence}."
    elif metrics["verdict"] == "signal":
        yield f"The score added to {evidence}."
    else:
        yield f"The score seemed to add to {evidence}, but that is in the same doubt."


def statistics_methods(statistics: Statistics, visits: Visits) -> Iterator[str]:
    if statistics.differences:
        regressors = confound_names(["the diagnosis", *map(str, compared(visits)[1])])
        yield (
            f"At first visits, each measure was modelled on {regressors} by least squares, with the larger "
            "of the HC3 and the ordinary standard error, and Satterthwaite's degrees of freedom. Effect "
            "sizes are differences over the residual SD, and p values were corrected over each group's "
            "measures by Benjamini and Hochberg's method."
        )
    elif statistics.control_effects:
        yield "The controls' measures were regressed on their traits by least squares, with robust errors."
    if added := statistics.added_value:
        yield (
            f"Logistic models of {listed(_known(added.added_to, added.demographics))}, with and without the "
            "out-of-fold score, were compared on the same folds by DeLong's paired interval, widened alike."
        )
    if statistics.reliability:
        yield "Reliability is ICC(2,1) over the first two visits of participants whose diagnosis stayed."
    if statistics.slopes:
        drifts = confound_names(allowed_for(visits)[1].columns)
        yield (
            "Each measure was modelled on years by first diagnosis and the known covariates, in a linear "
            "mixed model (REML) with a random intercept, and a random slope if enough had three visits."
            + (f" Slopes could also differ by {drifts}." if drifts else "")
        )
    if statistics.conversions:
        yield "Time to conversion was modelled on the first visit's out-of-fold score by Cox regression."


def _known(tests: list[str], demographics: list[str]) -> list[str]:
    return [*map(outcome_title, tests), *demographics]
