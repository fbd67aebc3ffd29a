"""Commands on single files, and on saved models."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from mci_assets.cli.output import (
    HERE,
    JsonOption,
    StudyOption,
    TaskOption,
    ThemeOption,
    answering,
    columns,
    shown,
)
from mci_assets.core.errors import InputError
from mci_assets.core.progress import notify
from mci_assets.study.folder import Study

COLUMN = "As the column of recordings.csv."
Column = Annotated[str | None, typer.Option(help=COLUMN)]
ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A model's folder. It needs no study.")]
UnprovenOption = Annotated[
    bool, typer.Option("--unproven", help="Give a risk even if the model's verdict is not signal.")
]
Trait = Annotated[str | None, typer.Option(help="As the column of participants.csv. For the percentiles.")]
OfEarlier = Annotated[list[str] | None, typer.Option(help="Of the earlier files. Give it once per file.")]


def _kept_option(column: str) -> Any:
    """Make an option whose value goes into the context's `meta`, since no parameter takes it."""

    def keep(context: typer.Context, value: str | None) -> None:
        context.meta[column] = value

    option = typer.Option(
        None, f"--{column.replace('_', '-')}", help=COLUMN, callback=keep, expose_value=False
    )

    def command(value: str | None = option) -> None: ...

    (holder := typer.Typer(add_completion=False)).command()(command)
    (made,) = typer.main.get_command(holder).params
    made.name = column
    return made


class WithTaskColumns(TyperCommand):
    """Adds an option for each column that a task declares, and only once this command is the one in use."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        from mci_assets.study.tables.recordings import TASK_COLUMNS

        for name in TASK_COLUMNS:
            self.params.append(_kept_option(name))
        return super().parse_args(ctx, args)


def inspect(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A recording, or a typed word list or transcript.")
    ],
    task: Annotated[str, typer.Option(help="The task, as in recordings.csv.")],
    language: Column = None,
    prompt: Column = None,
    transcript: Column = None,
    turns: Column = None,
    speaker: Column = None,
    track: Column = None,
    participant: Column = None,
    start_s: Column = None,
    end_s: Column = None,
    study: StudyOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Measure one recording or word list.

    It needs no study, and takes the settings of one if it is run in it. The demo's settings, with their
    tiny models, serve only the demo's own files.

    Example: mci inspect words.txt --task fluency --language en --prompt F
    """
    given = locals() | context.meta
    from mci_assets.analysis.inspection import describe_file, inspect_recording
    from mci_assets.study.params import Params
    from mci_assets.study.params_file import read_params

    with answering(as_json) as answer:
        in_study = study != HERE or _takes_settings_here(file)
        params = read_params(Study.at(study).params_file) if in_study else Params()
        prompts = Study.at(study).prompts if in_study else None
        found = answer.data = inspect_recording(describe_file(file, given), params, prompts)
        answer.lines = [f"{file}: {found['status']}" + (f" ({found['reason']})" if found["reason"] else "")]
        answer.lines += [f"Note: {note}" for note in found.get("notes", [])]
        if any("ruling" in word for word in found.get("words", [])):
            answer.lines += columns(found["words"])
        elif found.get("text"):
            answer.lines.append(found["text"])
        answer.lines += [f"{name}: {shown(value)}" for name, value in found["features"].items()]


def _takes_settings_here(file: Path) -> bool:

    here = Study(HERE.resolve())
    if here.is_demo and not file.resolve().is_relative_to(here.data.resolve()):
        notify("This folder holds the demo, whose models are tiny. The default settings are used instead.")
        return False
    return here.params_file.is_file()


def predict(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings of one person.")],
    task: TaskOption = None,
    theme: ThemeOption = None,
    model: ModelOption = None,
    prevalence: Annotated[
        float, typer.Option(min=0.001, max=0.999, help="The share with MCI among people like this one.")
    ] = 0.2,
    unproven: UnprovenOption = False,
    age: Trait = None,
    sex: Trait = None,
    education: Trait = None,
    trait: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Any other column that the norms allow for."),
    ] = None,
    earlier: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A recording of an earlier visit. Repeat it.")
    ] = None,
    earlier_on: Annotated[
        list[str] | None,
        typer.Option(metavar="DATE", help="Once for all the earlier files, or once per file."),
    ] = None,
    earlier_transcript: OfEarlier = None,
    earlier_speaker: OfEarlier = None,
    page: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a one-page result.")] = None,
    recorded_on: Column = None,
    language: Column = None,
    prompt: Annotated[
        list[str] | None, typer.Option(help=f"{COLUMN} Give it once, or once per file.")
    ] = None,
    transcript: Annotated[list[str] | None, typer.Option(help=f"{COLUMN} Give it once per file.")] = None,
    turns: Column = None,
    speaker: Column = None,
    track: Column = None,
    participant: Column = None,
    start_s: Column = None,
    end_s: Column = None,
    study: StudyOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Give a new person's scores, percentiles and risk. For research, not diagnosis.

    Example: mci predict new.m4a --task fluency --age 74 --sex F --education 12 --page new.html
    """
    given = locals() | context.meta
    from mci_assets.analysis.new_person import NewPerson
    from mci_assets.analysis.prediction import find_model, predict_person
    from mci_assets.analysis.saved_model import SavedModel
    from mci_assets.report.person_result import PersonResult, check_page

    with answering(as_json) as answer:
        saved = SavedModel(model or find_model(study, task, theme, prompt or []))
        check_page(page)
        traits = {"age": age, "sex": sex, "education": education} | dict(map(_name_and_value, trait or []))
        of_earlier = {"recorded_on": earlier_on, "transcript": earlier_transcript, "speaker": earlier_speaker}
        person = NewPerson.read(saved, files, given, traits, earlier or [], of_earlier)
        result = PersonResult(saved, person, predict_person(saved, person, prevalence, unproven))
        answer.data, answer.lines = asdict(result.risk), result.lines()
        if page:
            result.write_page(page)
            answer.lines.append(f"Wrote {page}.")


def score(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder, from another study.")],
    study: StudyOption = HERE,
    theme: ThemeOption = None,
    unproven: UnprovenOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score a saved model on this study's people.

    Example: mci score ../first-study/results/speech/pictures/model
    """
    from mci_assets.analysis.model_card import ModelCard
    from mci_assets.analysis.other_study import score_study
    from mci_assets.report.findings import finding

    with answering(as_json) as answer:
        answer.data = score_study(Study.at(study), model, theme, unproven)
        metrics = answer.data["metrics"]
        answer.lines = [
            f"{name}: {shown(v)}" for name, v in metrics.items() if isinstance(v, str | int | float)
        ]
        answer.lines += [finding(metrics, ModelCard.read(model).class_names)] if metrics else []
        answer.lines += [f"declined {row['file']}: {row['reason']}" for row in answer.data["declined"]]
        answer.lines.append("--json also gives each person's prediction.")


def _name_and_value(option: str) -> tuple[str, str]:
    name, equals, value = option.partition("=")
    if not equals:
        raise InputError(f"--trait {option} has no value. Write it as NAME=VALUE.")
    return name, value
