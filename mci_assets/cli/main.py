"""The `mci` command."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from mci_assets import __version__
from mci_assets.cli import files, running, setup, tables, upkeep
from mci_assets.core.hardware import collect_garbage_seldom

EXTENDED_BY_TASKS = {
    "import": tables.WithTaskKinds,
    "inspect": files.WithTaskColumns,
    "predict": files.WithTaskColumns,
}

app = typer.Typer(
    add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)
for command in (
    setup.init,
    setup.demo,
    tables.import_,
    tables.check,
    running.run,
    running.status,
    running.review,
    files.inspect,
    files.predict,
    files.score,
    running.ui,
    upkeep.fetch,
    upkeep.gc,
    upkeep.forget,
):
    name = command.__name__.rstrip("_")
    app.command(name, cls=EXTENDED_BY_TASKS.get(name))(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the release.")
    ] = False,
) -> None:
    """Study mild cognitive impairment in recorded interviews. For research, not diagnosis.

    Example: mci demo
    """


def main() -> None:
    collect_garbage_seldom()
    if isinstance(sys.stdout, TextIOWrapper):  # Redirected on Windows, it cannot hold Thai or Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
    app()
