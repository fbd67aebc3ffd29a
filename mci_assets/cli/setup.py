"""Commands that make a study."""

from pathlib import Path
from typing import Annotated

import typer

from mci_assets.cli.output import HERE, JsonOption, StudyOption, answering
from mci_assets.cli.running import run_study
from mci_assets.core.progress import announce

FolderArgument = Annotated[Path | None, typer.Argument(metavar="[DIR]", show_default=False)]


def init(folder: FolderArgument = None, study: StudyOption = HERE, as_json: JsonOption = False) -> None:
    """Make a study: git, DVC, a commented params.yaml and empty tables.

    Files that are there already are kept.

    Example: mci init my-study
    """
    from mci_assets.study.setup.scaffold import create_study, write_table_templates

    with answering(as_json) as answer:
        created = create_study(folder or study)
        write_table_templates(created)
        answer.data = {"study": created.root}
        answer.lines = [
            f"Made a study in {created.root}",
            "Next: run `dvc pull` there, which fetches data/."
            if (created.root / "data.dvc").exists() and not any(created.data.glob("*"))
            else "Next: put recordings under data/, fill in its two tables, and run `mci run` there.",
        ]


def demo(
    folder: FolderArgument = None,
    files_only: Annotated[
        bool, typer.Option("--files-only", help="Only write the tutorial's files, into DIR or ./practice.")
    ] = False,
    study: StudyOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Generate a synthetic study and run it.

    Without DIR it goes into ./mci-demo, or here if this folder is empty or the demo.
    Other data is never overwritten.

    Example: mci demo
    """
    from mci_assets.demo import create_demo, default_folder, write_practice_files

    with answering(as_json) as answer:
        if files_only:
            folder = (folder or study / "practice").resolve()
            write_practice_files(folder)
            answer.data = {"folder": folder}
            answer.lines = [f"Wrote an invented clinic's recordings and spreadsheets to {folder}"]
        else:
            run_study(create_demo(folder or default_folder(study), announce), answer)
