"""The table that says whether it was the words, the timing or the voice."""

from collections.abc import Mapping

from mci_assets.evaluation.metrics import Metrics
from mci_assets.report.wording import with_interval
from mci_assets.task.tables_and_figures import Table


def family_table(families: Mapping[str, Metrics]) -> Table | None:
    rows = [
        [name.replace("_", " ").capitalize(), with_interval(metrics), metrics["weight"]]
        for name, metrics in families.items()
    ]
    caption = (
        "Each family of measures in a model of its own, on people it had not seen, and its share of the "
        "weight when all are combined. These figures are not adjusted for confounds, and the best of "
        "several looks better than it is."
    )
    columns = ["Family", "AUC alone (95% interval)", "Share of the weight"]
    return Table("families", "Which kind of measure tells", caption, columns, rows) if rows else None
