"""Downloading a study's pretrained models ahead of time."""

from collections.abc import Callable

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.study.folder import Study


def fetch_models(study: Study, announce: Callable[[str], None]) -> list[str]:
    """Fetch all that each theme could need, and name the themes."""
    opened = OpenStudy(study)
    for theme in opened.themes():
        announce(f"{theme.task}: fetch the models of {theme.name}")
        recordings = [entry.recording for entry in theme.entries if entry.is_expected]
        runner = opened.runner(recordings)
        opened.inputs.params.task(theme.task, recordings, runner, study.prompts).fetch_models()
    return [theme.full_name for theme in opened.themes()]
