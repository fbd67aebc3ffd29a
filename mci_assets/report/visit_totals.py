"""Scores that span several recordings of a visit, whatever their themes."""

from collections import defaultdict
from collections.abc import Sequence

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.task.declaration import Measured
from mci_assets.task.registry import declaration_of


def visit_total_rows(summaries: Sequence[ThemeSummary]) -> list[dict[str, object]]:
    """Give a row for each person and visit that has any total."""
    visits = defaultdict(list)
    for summary in summaries:
        for row in summary.recordings:
            features = summary.features.get(row.get("recording_id") or "", {})
            key = row["participant"] or "", row.get("visit") or "", summary.task
            visits[key].append(Measured(row.get("prompt") or "", features))
    rows: dict[tuple[str, str], dict[str, object]] = {}
    for (participant, visit, task), measured in sorted(visits.items()):
        if totals := declaration_of(task).visit_totals(measured):
            rows.setdefault((participant, visit), {"participant": participant, "visit": visit}).update(totals)
    return list(rows.values())
