"""Someone else's measures, evaluated as our own are."""

from mci_assets.core.recording import Recording
from mci_assets.task.declaration import Cost, Declaration

HERE = "mci_assets.tasks.table"


def _row_problem(recording: Recording) -> str | None:
    from mci_assets.tasks.table.row_files import shared_table_problem

    return shared_table_problem(recording.file) if recording.file else None


TASK = Declaration(
    name="table",
    title="Imported measures",
    implementation=f"{HERE}.task:TableTask",
    try_file=f"{HERE}.row_files:read_measures",
    row_problem=_row_problem,
    cost=Cost(s_per_kb=0.006, training_s=1, training_s_per_recording=0.001, bytes_per_recording=1e4),
    importers={"features": f"{HERE}.importer:read_features"},
    demo=f"{HERE}.demo",
)
