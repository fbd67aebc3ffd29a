"""The inputs of a theme as Dagster sees them, and the checks of `mci check`. They report counts alone."""

from collections.abc import Callable, Collection
from operator import attrgetter
from typing import Any

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.files import short_hash
from mci_assets.study.check.probes import probe_theme
from mci_assets.study.inputs import Inputs, Theme
from mci_assets.study.params_file import all_settings
from mci_assets.task.registry import declaration_of

ERRORS = {
    "settings_valid": "params.yaml has no unknown or wrong setting.",
    "tables_valid": "Every row can be read, and has a known person and label.",
    "files_present": "Every listed file is there, and every correction has its recording.",
    "one_person_per_recording": "No recording is listed under two ids.",
}
WARNINGS = {
    "no_repeated_recordings": "No recording is listed twice in a theme.",
    "files_readable": "Every file opens, and is within the limits.",
    "enough_people": "The tables list enough people of each diagnosis for a verdict.",
}


def count_faults(inputs: Inputs, task: str, measured: Callable[[Theme], Collection[str]]) -> dict[str, int]:
    """Count the faults of each check. Errors stop every task, and warnings cover all of this one's themes.

    `measured` names the recordings that are known to be readable.
    """
    findings, themes = inputs.findings, [theme for theme in inputs.themes if theme.task == task]
    found = (findings.settings, findings.tables, findings.files, findings.shared_media, findings.copies)
    unreadable = sum(bool(probed.fault) for t in themes for probed in probe_theme(inputs, t, but=measured(t)))
    too_small = sum(not theme.has_enough_people for theme in themes)
    return dict(zip(ERRORS | WARNINGS, [*map(len, found), unreadable, too_small], strict=True))


def version_of(*parts: str) -> str:
    return short_hash(" ".join(parts), 16)


def _recordings(opened: OpenStudy, theme: Theme) -> object:
    prompts = opened.study.prompts if declaration_of(theme.task).reads_prompts else None
    recordings = [entry.recording for entry in theme.entries if not entry.left_out]
    return [recordings, prompts, theme.awaits_cut, theme.doubted_parts]


def _measure_settings(opened: OpenStudy, theme: Theme) -> dict[str, object]:
    params = opened.inputs.params
    sections = params.for_task(theme.task).keys() & {theme.task, "audio"}
    of_models = tuple(
        f"{theme.task}.{name}." for name in ("folds", *declaration_of(theme.task).model_settings)
    )
    return {
        name: attrgetter(name)(params)
        for name, *_ in all_settings(params)
        if name.partition(".")[0] in sections and not f"{name}.".startswith(of_models)
    }


def _model_settings(opened: OpenStudy, theme: Theme) -> object:
    params = opened.inputs.params
    return [params.for_task(theme.task), params.labels, opened.inputs.themes_tested(theme)]


def _count_recordings(opened: OpenStudy, theme: Theme, _: Collection[int]) -> dict[str, Any]:
    return {"recordings": len(theme.entries)}


def _count_people(opened: OpenStudy, theme: Theme, _: Collection[int]) -> dict[str, Any]:
    normal, impaired = theme.class_sizes
    return {"normal": normal, "impaired": impaired, "data_version": opened.data_version(theme)}


INPUTS: dict[str, tuple[str, Callable[[OpenStudy, Theme], object], Callable[..., dict[str, Any]]]] = {
    "raw_recordings": ("The theme's recordings, with their corrections.", _recordings, _count_recordings),
    "measure_settings": ("The settings by which recordings are measured.", _measure_settings, lambda *_: {}),
    "labels": (
        "Each recording with its person's diagnosis and details.",
        OpenStudy.data_version,
        _count_people,
    ),
    "model_settings": (
        "All the settings that can change a model or its verdict, with the number of themes.",
        _model_settings,
        lambda *_: {},
    ),
}
"""Each input's description, its content, and its metadata."""
