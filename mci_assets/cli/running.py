"""Commands that run a study and watch it."""

from typing import Annotated

import typer

from mci_assets.cli.output import (
    HERE,
    Answer,
    JsonOption,
    StudyOption,
    TaskOption,
    ThemeOption,
    answering,
)
from mci_assets.core.progress import announce
from mci_assets.study.folder import Study

MOST_LISTED = 20


def run(
    study: StudyOption = HERE,
    task: TaskOption = None,
    theme: ThemeOption = None,
    accept_removed: Annotated[
        bool, typer.Option("--accept-removed", help="Go on without files that are gone.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Bring the results up to date, computing only what has changed.

    Example: mci run --task fluency
    """

    with answering(as_json) as answer:
        run_study(Study.at(study), answer, task, theme, accept_removed)


def run_study(
    study: Study,
    answer: Answer,
    task: str | None = None,
    theme: str | None = None,
    accept_removed: bool = False,
) -> None:
    from mci_assets.defs.update import update_study

    update = update_study(study, task, theme, accept_removed, announce=announce)
    computed = {asset: count.computed for asset, count in update.counts.items()}
    reused = {asset: count.reused for asset, count in update.counts.items()}
    answer.data = {"computed": computed, "reused": reused, "report": study.report}
    answer.lines = ["These results are synthetic."] if study.synthetic_mark.exists() else []
    for summary in update.summaries:
        excluded = sum(row["status"] == "excluded" for row in summary.recordings)
        losses = f" Recordings not in the model: {excluded}; `mci status` says why." if excluded else ""
        answer.lines.append(f"{summary.task}/{summary.theme}: {summary.sentence}{losses}")
    answer.lines += [
        f"Computed {sum(computed.values())} results and reused {sum(reused.values())}.",
        f"Report: {study.report}",
    ]


def status(study: StudyOption = HERE, as_json: JsonOption = False) -> None:
    """Show what is stale, excluded or failed, and why.

    Example: mci status --study my-study
    """
    from mci_assets.upkeep.status import study_status

    with answering(as_json) as answer:
        answer.data = study_status(Study.at(study))
        for theme in answer.data["themes"]:
            why = f" ({theme['why']})" if theme["why"] else ""
            answer.lines.append(
                f"{theme['task']}/{theme['theme']}: {theme['state']}{why}, {theme['recordings']} recordings"
            )
            answer.lines += [
                f"  data/{row['file']} is not read: data/{row['replaced_by']} takes its place"
                for row in theme["not_read"][:MOST_LISTED]
            ]
            answer.lines += [
                f"  excluded {row['file']}: {row['reason']}" for row in theme["excluded"][:MOST_LISTED]
            ]
            if len(theme["excluded"]) > MOST_LISTED:
                answer.lines.append(
                    f"  and {len(theme['excluded']) - MOST_LISTED} more, in results/recordings.csv"
                )
        if answer.data["failure"]:
            answer.lines += ["The last run failed:", answer.data["failure"]]
        answer.lines.append(
            "Up to date." if answer.data["up_to_date"] else "`mci run` brings the results up to date."
        )


def review(
    study: StudyOption = HERE,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 3100, or any free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser, unless --json is given.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Open the page where recordings are checked and corrected, until Ctrl-C.

    Example: mci review --study my-study
    """
    from mci_assets.review.server import ReviewServer

    with answering(as_json) as answer:
        server = ReviewServer(Study.at(study), port)
        if server.problems:
            announce(f"Problems in the study's files: {len(server.problems)}. `mci check` lists them.")
        answer.data = {"review": server.address}
        answer.lines = [
            f"Review: {server.address}",
            "Leave this window open while you check. Ctrl-C stops it.",
        ]
    if browser and not as_json:
        server.open_in_browser()
    server.serve()


def ui(
    study: StudyOption = HERE,
    port: Annotated[int, typer.Option(min=1, max=65535, help="Dagster's port.")] = 3000,
    mlflow_port: Annotated[int, typer.Option(min=1, max=65535, help="MLflow's port.")] = 5000,
    as_json: JsonOption = False,
) -> None:
    """Serve Dagster, with its daemon, and MLflow on 127.0.0.1, until Ctrl-C.

    Example: mci ui --port 3001
    """
    from mci_assets.defs.servers import Servers

    with Servers() as servers:
        with answering(as_json) as answer:
            answer.data = servers.start(Study.at(study), port, mlflow_port)
            answer.lines = [
                f"Dagster: {answer.data['dagster']}",
                f"MLflow:  {answer.data['mlflow']}",
                "Ctrl-C stops both.",
            ]
        raise typer.Exit(servers.wait())
