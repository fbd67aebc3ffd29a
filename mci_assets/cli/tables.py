"""Commands that fill a study's tables and check them."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from mci_assets.cli.output import HERE, INPUT_PROBLEM, JsonOption, StudyOption, answering
from mci_assets.core.errors import InputError
from mci_assets.core.progress import announce
from mci_assets.study.folder import Study

if TYPE_CHECKING:
    from mci_assets.study.check.summary import Checked
    from mci_assets.study.importers.plan import Plan

MOST_LISTED = 40
Every = Annotated[str | None, typer.Option(help="Fills this column for every recording.")]


class WithTaskKinds(TyperCommand):
    """Names the kinds that tasks add, and loads the tasks only once this command is the one in use."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        from mci_assets.task.registry import declarations

        added = (kind for task in declarations().values() for kind in task.importers)
        kind: Any = self.params[0]
        kind.help = f"One of: {', '.join(['zoom', 'redcap', 'folder', *added])}."
        return super().parse_args(ctx, args)


def import_(
    kind: Annotated[str, typer.Argument(metavar="KIND")],
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A folder, or a table.")],
    task: Annotated[
        list[str] | None,
        typer.Option(help="For zoom and folder: the recordings' task. Repeat it for several."),
    ] = None,
    pattern: Annotated[
        str | None,
        typer.Option(help="The files' names, or Zoom's topics, such as '{participant}_{theme}.wav'."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="OURS=THEIRS", help="For a table, such as diagnosis=cog_status."),
    ] = None,
    interviewer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="For zoom: a speaker who is not the participant.")
    ] = None,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Further columns to keep in participants.csv.")
    ] = None,
    measures: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Columns that are measures, whatever they look like."),
    ] = None,
    theme: Every = None,
    language: Every = None,
    prompt: Every = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and change nothing.")] = False,
    study: StudyOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Copy recordings into the study and fill its tables, from a known layout.

    The source is never changed. Run it again as sessions arrive: your own edits to the tables are kept.

    Example: mci import zoom ~/Documents/Zoom --theme summertime --language en
    """
    from mci_assets.store.locking import exclusive
    from mci_assets.study.importers.plan import carry_out, plan_import

    with answering(as_json) as answer:
        given = {"theme": theme, "language": language, "prompt": prompt}
        fixed = {name: cell for name, cell in given.items() if cell}
        tasks = [name.lower() for name in task or []]
        options = {"tasks": tasks, "fixed": fixed, "pattern": pattern, "interviewers": interviewer or []}
        options |= {"keep": _names(keep), "measures": _names(measures)}
        opened = Study.at(study)
        with nullcontext() if dry_run else exclusive(opened.private):
            plan = plan_import(opened, kind.lower(), source, columns=_renamings(column or []), **options)
            answer.data, answer.lines = _plan_data(plan) | {"dry_run": dry_run}, _plan_lines(plan)
            if dry_run:
                answer.lines.append("Nothing was changed. Leave out --dry-run to go ahead.")
            else:
                announce("\n".join(answer.lines))
                carry_out(plan)
                following = "mci check" if plan.has_recordings else "import the recordings"
                answer.lines = [f"{'Nothing new' if plan.is_empty else 'Imported'}. Next: {following}"]


def check(study: StudyOption = HERE, as_json: JsonOption = False) -> None:
    """List every problem with the settings, tables and files, then the cohorts and the cost of a run.

    Problems stop a run, and give exit status 2. Warnings do neither.

    Example: mci check --study my-study
    """
    from mci_assets.study.check.summary import check_study

    with answering(as_json) as answer:
        checked = check_study(Study.at(study))
        reason = "\n".join(checked.problems) or None
        answer.data = {"status": "error" if reason else "ok", "reason": reason, **asdict(checked)}
        answer.lines = _check_lines(checked)
        if reason:
            announce(reason)
    if checked.problems:
        raise typer.Exit(INPUT_PROBLEM)


def _names(options: Sequence[str] | None) -> list[str]:
    return [name.strip() for name in ",".join(options or []).split(",") if name.strip()]


def _renamings(options: Sequence[str]) -> dict[str, str]:
    from mci_assets.study.tables.participants import COLUMNS

    pairs = {ours: theirs for ours, _, theirs in (option.partition("=") for option in options)}
    if not all(ours in COLUMNS and theirs for ours, theirs in pairs.items()):
        raise InputError(f"Write --column OURS=THEIRS, where OURS is one of: {', '.join(COLUMNS)}.")
    return pairs


def _plan_data(plan: "Plan") -> dict[str, Any]:
    counts = {
        stem: {
            "added": len(m.added),
            "updated": len(m.changed),
            "unchanged": m.unchanged,
            "deleted_by_you": m.removed_by_user,
        }
        for stem, m in plan.merges.items()
    }
    return counts | {
        "copied": {name: str(source) for name, source in plan.copying.due.items()},
        "copied_bytes": plan.copied_bytes,
        "conflicts": [conflict for merged in plan.merges.values() for conflict in merged.conflicts],
        "unmatched_files": plan.unmatched_files,
        "without_recordings": plan.without_recordings,
        "without_row": plan.without_row,
        "notes": plan.notes,
    }


def _plan_lines(plan: "Plan") -> list[str]:
    facts = _plan_data(plan)
    lines = [
        f"{stem}: {len(m.added)} rows to add, {len(m.changed)} to update, {m.unchanged} unchanged"
        + (f", {m.removed_by_user} that you deleted stay out" if m.removed_by_user else "")
        for stem, m in plan.merges.items()
        if m.marks
    ]
    sections = {
        f"Files to copy, {_size(plan.copied_bytes)}": [
            f"{src} -> data/{n}" for n, src in plan.copying.due.items()
        ],
        "Files left behind": [f"{name}: {why}" for name, why in plan.unmatched_files.items()],
        "Your edits that differ from the source": facts["conflicts"],
        "People with no recording": plan.without_recordings if plan.has_recordings else [],
        "People with recordings and no row in participants.csv": plan.without_row,
    }
    for title, items in sections.items():
        lines += [f"{title} ({len(items)}):", *_indented(items)] if items else []
    return [*lines, *plan.notes]


def _check_lines(checked: "Checked") -> list[str]:
    lines = [f"Warnings ({len(checked.warnings)}):", *_indented(checked.warnings)] if checked.warnings else []
    if checked.problems:
        return [*lines, f"Problems to mend before a run: {len(checked.problems)}."]
    lines.append("No problems.")
    for t in checked.themes:
        people = {
            "normal": t.normal,
            "impaired": t.impaired,
            "in the test set": t.test,
            "unlabelled": t.unlabelled,
        }
        shown = [f"{count} {who}" for who, count in people.items() if count or who in ("normal", "impaired")]
        length = f" ({t.minutes:,g} minutes)" if t.minutes else ""
        lines.append(f"{t.task}/{t.theme}: {t.recordings} recordings{length}; people: {', '.join(shown)}")
    if checked.expected_s is None or checked.expected_bytes is None:
        return [*lines, "Time and disk are estimated for the default preset only. The paper's wants a GPU."]
    time = _duration(checked.expected_s)
    return [*lines, f"A first run should take roughly {time} and {_size(checked.expected_bytes)} of disk."]


def _indented(items: Sequence[str]) -> list[str]:
    more = [f"and {len(items) - MOST_LISTED} more, which --json lists"] if len(items) > MOST_LISTED else []
    return [f"  {item}" for item in (*items[:MOST_LISTED], *more)]


def _duration(seconds: int) -> str:
    if seconds < 90:
        return f"{5 * math.ceil(seconds / 5)} s"
    return f"{round(seconds / 60)} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} hours"


def _size(size_bytes: int) -> str:
    return f"{size_bytes / 1e9:,.1f} GB" if size_bytes > 1e9 else f"{math.ceil(size_bytes / 1e6)} MB"
