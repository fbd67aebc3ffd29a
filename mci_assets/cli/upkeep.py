"""Commands that look after a study over the years."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from mci_assets.cli.output import HERE, JsonOption, StudyOption, answering
from mci_assets.core.progress import announce
from mci_assets.study.folder import Study

if TYPE_CHECKING:
    from mci_assets.upkeep.withdrawal.erasure import ErasureSummary


def forget(
    participant: Annotated[str, typer.Argument(metavar="PARTICIPANT", help="The id in participants.csv.")],
    yes: Annotated[bool, typer.Option("--yes", help="Erase. Without it, only list.")] = False,
    also: Annotated[
        list[str] | None,
        typer.Option("--also", metavar="FILE", help="A file in data/ that is theirs too. May be repeated."),
    ] = None,
    study: StudyOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Erase someone who withdrew consent: rows, media, derived files, models and DVC's copies.

    Example: mci forget P017 --yes
    """
    from mci_assets.store.locking import exclusive_of_review
    from mci_assets.upkeep.withdrawal.erasure import Erasure

    with answering(as_json) as answer, exclusive_of_review(Study.at(study).private):
        erasure = Erasure(Study.at(study), participant, also or ())
        summary = erasure.summary()
        answer.data = asdict(summary) | {"erased": yes}
        answer.lines = [*_described(summary), "Nothing was erased. Add --yes to go ahead."]
        if yes:
            announce("\n".join(_described(summary)))
            answer.data["left"] = left = erasure.carry_out()
            answer.lines = [
                *(_not_finished(left) if left else ["Erased. A search of the study finds nothing left."]),
                "`mci run` makes the results again without this person.",
            ]


def gc(study: StudyOption = HERE, as_json: JsonOption = False) -> None:
    """Free the store of results that today's data and settings do not use.

    Example: mci gc
    """
    from mci_assets.upkeep.garbage_collection import collect_garbage

    with answering(as_json) as answer:
        entries, size = collect_garbage(Study.at(study))
        answer.data = {"removed": entries, "freed_bytes": size}
        answer.lines = [f"Removed {entries} unused results, and freed {size / 1e6:.1f} MB."]


def fetch(study: StudyOption = HERE, as_json: JsonOption = False) -> None:
    """Download the pretrained models that this study needs. After it, nothing needs the network.

    Example: mci fetch
    """
    from mci_assets.upkeep.fetching import fetch_models

    with answering(as_json) as answer:
        answer.data = {"themes": fetch_models(Study.at(study), announce)}
        answer.lines = ["Every model is on this machine. The study now runs offline."]


def _described(summary: "ErasureSummary") -> list[str]:
    return [
        "To erase:",
        *(f"  {place}" for place in [*summary.rows, *summary.files]),
        *(f"  the results and model of {theme}" for theme in summary.themes),
        f"  {summary.store_entries} results in the store, and {summary.dvc_objects} objects in DVC's cache",
        f"Versions in DVC that will check out without this person: {summary.dvc_versions}.",
        "This cannot reach, so see to them yourself:",
        *(f"  {place}" for place in summary.out_of_reach),
    ]


def _not_finished(left: list[str]) -> list[str]:
    return [
        "Not finished. What was listed is gone, but these are left:",
        *(f"  {place}" for place in left),
        "Look at each, and then run this again. `--also FILE` erases a file in data/ with all its versions.",
    ]
