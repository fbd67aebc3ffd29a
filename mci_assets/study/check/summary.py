"""`mci check`: everything that is wrong with a study's inputs, its cohorts, and the cost of a run."""

import os
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from mci_assets.evaluation.settings import FEWEST_PER_CLASS
from mci_assets.store.digests import Digests
from mci_assets.store.workers import worker_count
from mci_assets.study.check.estimate import START_UP_S, batteries_cost_s, expected_parts, theme_cost
from mci_assets.study.check.probes import Probed, probe_batteries, probe_theme
from mci_assets.study.findings import NO_RECORDINGS, abridged
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Inputs, Theme
from mci_assets.study.reading import read_usable_inputs


@dataclass(frozen=True, kw_only=True)
class ThemeCohort:
    task: str
    theme: str
    recordings: int
    left_out: int
    minutes: float
    normal: int
    impaired: int
    """People for training, before any recording is excluded for its content."""
    test: int
    unlabelled: int


@dataclass(frozen=True, kw_only=True)
class Checked:
    problems: Sequence[str]
    """These stop a run."""
    warnings: Sequence[str]
    themes: Sequence[ThemeCohort]
    expected_s: int | None
    expected_bytes: int | None
    """For a first run. None under the paper preset, for which no rates were measured."""


def check_study(study: Study) -> Checked:
    digests = Digests(study.private)
    inputs = read_usable_inputs(study, digests)
    digests.save()
    findings = inputs.findings
    if not inputs.themes and not findings.problems:
        findings.tables.append(NO_RECORDINGS)
    probed = [probe_theme(inputs, theme) for theme in inputs.themes]
    batteries = probe_batteries(inputs)
    for theme, own in zip(inputs.themes, probed, strict=True):
        own += expected_parts(theme, batteries, len(inputs.params.battery))
    unusable = (
        f"data/{study.name_of(p.file)} will be excluded: {p.fault}."
        for p in chain(batteries, *probed)
        if p.fault
    )
    warnings = [*findings.notes, *findings.copies, *dict.fromkeys(unusable)]
    warnings += [line for theme in inputs.themes for line in _cohort_warnings(theme)]
    seconds, size = _cost(inputs, probed, batteries)
    if size > (free := shutil.disk_usage(study.root).free):
        warnings.append(f"A first run may need {size / 1e9:.1f} GB, and {free / 1e9:.1f} GB is free.")
    measured = inputs.params.preset == "default"
    return Checked(
        problems=findings.problems,
        warnings=abridged(warnings),
        themes=list(map(_cohort, inputs.themes, probed)),
        expected_s=round(seconds) if measured else None,
        expected_bytes=round(size) if measured else None,
    )


def _cohort_warnings(theme: Theme) -> list[str]:
    name, (normal, impaired) = theme.full_name, theme.class_sizes
    reasons = Counter(
        reason for e in theme.entries if (reason := e.unlabelled if e.is_expected else e.left_out)
    )
    warnings = [
        f"{name}: recordings not used for training, {count}: {why}." for why, count in reasons.items()
    ]
    if not theme.has_enough_people:
        warnings.append(
            f"{name}: too few people for a verdict, with {normal} normal and {impaired} impaired. "
            f"Each class needs {FEWEST_PER_CLASS}: add people, or join themes."
        )
    return warnings


def _cohort(theme: Theme, probed: Sequence[Probed]) -> ThemeCohort:
    kept, (normal, impaired) = [e for e in theme.entries if e.is_expected], theme.class_sizes
    labelled = {e.recording.participant: e.assessment.held_out for e in kept if not e.unlabelled}
    return ThemeCohort(
        task=theme.task,
        theme=theme.name,
        recordings=len(theme.entries),
        left_out=len(theme.entries) - len(kept),
        minutes=round(sum(p.duration_s for p in probed) / 60, 1),
        normal=normal,
        impaired=impaired,
        test=sum(labelled.values()),
        unlabelled=len({e.recording.participant for e in kept} - labelled.keys()),
    )


def _cost(
    inputs: Inputs, probed: Sequence[Sequence[Probed]], batteries: Sequence[Probed]
) -> tuple[float, float]:
    params = inputs.params
    cores = worker_count(params.compute.workers)
    costs = [theme_cost(t.task, ps, params, cores) for t, ps in zip(inputs.themes, probed, strict=True)]
    costs.append((START_UP_S + batteries_cost_s(batteries, params, cores), 0))
    versioned = {*inputs.listed_files, *inputs.matched_files} if params.automation.version_data else set()
    in_dvc_cache = sum(file.stat().st_size for file in versioned if os.access(file, os.R_OK))
    return sum(seconds for seconds, _ in costs), in_dvc_cache + sum(size for _, size in costs)
