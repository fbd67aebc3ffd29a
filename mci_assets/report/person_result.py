"""One person's result, for the terminal and as a page: scores, then change, and any risk last."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mci_assets.analysis.against_controls import EarlierVisit
from mci_assets.analysis.new_person import NewPerson
from mci_assets.analysis.prediction import Risk
from mci_assets.analysis.saved_model import SavedModel
from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text
from mci_assets.core.pages import cell, render
from mci_assets.core.text import listed
from mci_assets.evaluation.learner import OUTCOME
from mci_assets.evaluation.risk import RATES
from mci_assets.evaluation.statistics.norms import Change

TEMPLATE = Path(__file__).with_name("templates") / "person.html"
# What one sheet of A4 holds.
MOST_SCORES, MOST_CHANGES, MOST_VISITS, MOST_NOTES = 10, 6, 2, 3
BY_CHANCE = "By chance alone, about one measure in 20 of a healthy person"


def check_page(page: Path | None) -> None:
    """Refuse before the work, and never write over a recording that was named by mistake."""
    if page and (page.suffix.lower() not in (".html", ".htm") or page.is_dir()):
        raise InputError(f"The page {page} must be a file whose name ends in .html.")


@dataclass(frozen=True)
class PersonResult:
    model: SavedModel
    person: NewPerson
    risk: Risk

    @cached_property
    def names(self) -> list[str]:
        """The measures in a fixed order. Leading with this person's most extreme ones would mislead."""
        ordered = dict.fromkeys([*self.model.declaration.clinical_measures, *self.risk.measures])
        return [name for name in ordered if name in self.risk.measures]

    def lines(self) -> list[str]:
        controls, lines = self.risk.controls, ["Scores:"] if self.names else []
        for name in self.names:
            line = f"  {name}: {_number(self.risk.measures[name])}"
            if standing := controls.standings.get(name):
                line += f" (expected {_number(standing.expected)}, "
                line += f"percentile {_percentile(standing.percentile)})"
            lines.append(line)
        lines += [self.norms_sentence()] if self.names else []
        for visit in controls.earlier:
            lines.append(f"Change since {self.title_of(visit)}:")
            lines += [
                f"  {name}: {self.change_in(name, visit)}" for name in self.names if name in visit.measures
            ]
            lines += [f"  Not judged: {visit.reason}."] if visit.reason else []
        lines += [*filter(None, [self.change_sentence()]), *self.notes(), *self.risk_sentences()]
        impaired = self.model.card.class_names[1]
        lines += ["What moved the score most:"] if self.risk.contributions else []
        lines += [
            f"  {name}: {shift:+.2f}, {'toward' if shift > 0 else 'away from'} {impaired}"
            for name, shift in self.risk.contributions.items()
        ]
        if self.risk.reason and self.risk.reason == self.model.why_unproven():
            lines.append("--unproven gives its probability all the same.")
        return [*lines, "For research, not diagnosis."]

    def write_page(self, page: Path) -> None:
        visits = self.risk.controls.earlier
        html = render(
            TEMPLATE,
            result=self,
            scores=self.names[:MOST_SCORES],
            changes=self.names[:MOST_CHANGES],
            visits=visits if len(visits) <= MOST_VISITS else [visits[0], visits[-1]],
            notes=self.notes(),
            most_notes=MOST_NOTES,
            number=_number,
            percentile=_percentile,
        )
        try:
            write_text(page, html)
        except OSError as error:
            raise InputError(f"The page {page} cannot be written: {error.strerror}.") from error

    def norms_sentence(self) -> str:
        controls = self.risk.controls
        if not controls.standings:
            return f"No percentiles: {controls.reason or 'the controls had none of these measures'}."
        count = max(standing.controls for standing in controls.standings.values())
        allowing = f", allowing for {listed(controls.allows_for)}" if controls.allows_for else ""
        return (
            f"A percentile is the share of such people who score lower, from {count} of the study's "
            f"controls{allowing}. {BY_CHANCE} is under the 5th, and as many are over the 95th."
        )

    def title_of(self, visit: EarlierVisit) -> str:
        gap = "" if visit.years_before is None else f" ({visit.years_before:.1f} years before)"
        return (visit.recorded_on or "the earlier visit") + gap

    def change_in(self, name: str, visit: EarlierVisit) -> str:
        if name not in visit.measures:
            return cell(None)
        moved = f"{_number(visit.measures[name])} to {_number(self.risk.measures[name])}"
        change = visit.changes.get(name)
        return f"{moved}, {_judged(change)} (index {change.index:+z.1f})" if change else moved

    def change_sentence(self) -> str | None:
        controls = self.risk.controls
        if not any(visit.changes for visit in controls.earlier):
            return None
        apart = "" if controls.retest_years is None else f", {controls.retest_years:.1f} years apart"
        return (
            f"Change is judged against that of the controls between their first two visits{apart}, practice "
            f"included. {BY_CHANCE} changes reliably."
        )

    def notes(self) -> list[str]:
        listing = self.risk.recordings
        is_partial = any(r["status"] == "used" for r in listing)  # Else `reason` tells of them all.
        left_out = [
            f"Not in the risk: {r['file']} ({r['reason']})." for r in listing if is_partial and "reason" in r
        ]
        notes = [f"Note: {note.removesuffix('.')}." for r in listing for note in r.get("notes", [])]
        return list(dict.fromkeys([*left_out, *notes]))

    def risk_sentences(self) -> Iterator[str]:
        risk, card = self.risk, self.model.card
        if risk.probability is None:
            yield f"Declined: {risk.reason}."
            return
        stated, impaired = risk.at_prevalence, card.class_names[1]
        yield (
            f"Probability of {impaired}: {_percent(stated['probability'])}, where "
            f"{100 * stated['prevalence']:g}% of people like this one have it. "
            f"The likelier class there is {stated['predicted']}."
        )
        if risk.verdict != "signal":
            yield f"The model's verdict is {risk.verdict}. Do not rely on this probability."
        yield (
            f"In the model's own study, where {card.calibration.prevalence:.0%} had it, it would be "
            f"{_percent(risk.probability)}"
            + ("." if risk.predicted else ", and the other class the likelier.")
        )
        rates = [
            f"{name.replace('_', ' ')} {stated[name]:.0%} "
            f"({stated[f'{name}_low']:.0%} to {stated[f'{name}_high']:.0%})"
            for name in RATES
            if stated[name] is not None
        ]
        if rates:
            yield f"At the stated prevalence, with 95% intervals, the model has {listed(rates)}."
        if risk.mmse is not None:
            error = card.cross_validated_mmse.get("rmse")
            yield f"Estimated MMSE: {risk.mmse:.1f}" + (
                f", typically {error:.1f} points out." if error else "."
            )
        elif OUTCOME in card.learners:
            yield "No MMSE is estimated: its model is not shown to beat guessing the mean."
        if risk.seen_in_training:
            yield "The model was trained on this file or person, so this is no test of it."


def _judged(change: Change) -> str:
    if not change.is_reliable:
        return "no reliable change"
    return f"reliably {'higher' if change.index > 0 else 'lower'} than expected"


def _number(value: float) -> str:
    return f"{value:z.0f}" if value == round(value) or abs(value) >= 100 else f"{value:z.3g}"


def _percentile(value: float) -> str:
    """A study's few controls cannot place anyone more finely."""
    return "under 1" if value < 1 else "over 99" if value > 99 else f"{value:.0f}"


def _percent(share: float) -> str:
    return f"{_percentile(100 * share)}%"
