"""What is stale, excluded or failed in a study, and why."""

from typing import Any

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.study.folder import Study
from mci_assets.study.inputs import Theme


def study_status(study: Study) -> dict[str, Any]:
    opened = OpenStudy(study)
    themes = [_theme_status(opened, theme) for theme in opened.themes()]
    return {
        "up_to_date": all(theme["state"] == "current" for theme in themes) and opened.report_is_current(),
        "themes": themes,
        "failure": study.last_failure.read_text(encoding="utf-8") if study.last_failure.exists() else None,
    }


def _theme_status(opened: OpenStudy, theme: Theme) -> dict[str, Any]:
    summary, why = opened.summary(theme), opened.why_stale(theme)
    name_of = opened.study.name_of
    return {
        "task": theme.task,
        "theme": theme.name,
        "state": "stale" if why else "current",
        "why": why,
        "recordings": len(theme.entries),
        "verdict": summary and summary.metrics["verdict"],
        "not_read": [
            {"file": name_of(entry.unread), "replaced_by": name_of(entry.recording.transcript)}
            for entry in theme.entries
            if entry.unread
        ],
        "excluded": [
            {
                "file": row["file"] or row["transcript"],
                "participant": row["participant"],
                "reason": row["reason"],
            }
            for row in (summary.recordings if summary else [])
            if row["status"] == "excluded"
        ],
    }
