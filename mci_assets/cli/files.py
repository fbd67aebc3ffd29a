"""Commands on single files, and on saved models."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from mci_assets.cli.output import HERE, JsonOption, StudyOption, TaskOption, ThemeOption, answering, shown

if TYPE_CHECKING:
    from mci_assets.analysis.prediction import Risk

COLUMN = "As the column of recordings.csv."
Column = Annotated[str | None, typer.Option(help=COLUMN)]
ModelOption = Annotated[Path | None, typer.Option(metavar="DIR", help="A model's folder. It needs no study.")]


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
        from mci_assets.study.recordings import TASK_COLUMNS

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

    It needs no study, and takes the settings of one if it is run in it.

    Example: mci inspect words.txt --task fluency --language en --prompt F
    """
    given = locals() | context.meta
    from mci_assets.analysis.inspection import describe_file, inspect_recording
    from mci_assets.study.folder import Study
    from mci_assets.study.params import Params
    from mci_assets.study.params_file import read_params

    with answering(as_json) as answer:
        in_study = study != HERE or Study(study).params_file.is_file()
        params = read_params(Study.at(study).params_file) if in_study else Params()
        prompts = Study.at(study).prompts if in_study else None
        found = answer.data = inspect_recording(describe_file(file, given), params, prompts)
        answer.lines = [f"{file}: {found['status']}" + (f" ({found['reason']})" if found["reason"] else "")]
        answer.lines += [f"Note: {note}" for note in found.get("notes", [])]
        if any("ruling" in word for word in found.get("words", [])):
            answer.lines += [
                "  " + "  ".join(shown(v) for v in word.values() if v is not None) for word in found["words"]
            ]
        elif found.get("text"):
            answer.lines.append(found["text"])
        answer.lines += [f"{name}: {shown(value)}" for name, value in found["features"].items()]


def predict(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Recordings of one person.")],
    task: TaskOption = None,
    theme: ThemeOption = None,
    model: ModelOption = None,
    prevalence: Annotated[
        float, typer.Option(min=0.001, max=0.999, help="The share with MCI among people like this one.")
    ] = 0.2,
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
    """Give a trained model's risk for a new person. For research, not diagnosis.

    Example: mci predict new.m4a --transcript new.txt --task fluency
    """
    given = locals() | context.meta
    from mci_assets.analysis.prediction import find_model, predict_person
    from mci_assets.analysis.saved_model import SavedModel

    with answering(as_json) as answer:
        saved = SavedModel(model or find_model(study, task, theme))
        risk = predict_person(saved, files, prevalence, given)
        answer.data, answer.lines = asdict(risk), _risk_lines(risk, saved.card.class_names[1])


def score(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model's folder, from another study.")],
    study: StudyOption = HERE,
    theme: ThemeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a saved model on this study's people.

    Example: mci score ../first-study/results/speech/pictures/model
    """
    from mci_assets.analysis.model_card import ModelCard
    from mci_assets.analysis.other_study import score_study
    from mci_assets.report.findings import finding
    from mci_assets.study.folder import Study

    with answering(as_json) as answer:
        answer.data = score_study(Study.at(study), model, theme)
        metrics = answer.data["metrics"]
        answer.lines = [
            f"{name}: {shown(v)}" for name, v in metrics.items() if isinstance(v, str | int | float)
        ]
        answer.lines += [finding(metrics, ModelCard.read(model).class_names)] if metrics else []
        answer.lines += [f"declined {row['file']}: {row['reason']}" for row in answer.data["declined"]]
        answer.lines.append("--json also gives each person's prediction.")


def _percent(share: float | None) -> str:
    return shown(None) if share is None else f"{share:.0%}"


def _risk_lines(risk: "Risk", impaired: str) -> list[str]:
    if risk.probability is None:
        return [f"Declined: {risk.reason}."]
    stated = risk.at_prevalence
    lines = [
        f"Probability of {impaired}: {risk.probability:.0%}, among people like those who trained the model.",
        f"Where {stated['prevalence']:.0%} of people have {impaired}:",
        f"  this person's probability: {stated['probability']:.0%}",
        f"  the model's positive predictive value: {_percent(stated['positive_predictive_value'])}",
        f"  the model's negative predictive value: {_percent(stated['negative_predictive_value'])}",
    ]
    lines += [] if risk.mmse is None else [f"Estimated MMSE: {risk.mmse:.1f}"]
    lines += ["What moved the score most:"] if risk.contributions else []
    lines += [
        f"  {name}: {shift:+.2f}, {'toward' if shift > 0 else 'away from'} {impaired}"
        for name, shift in risk.contributions.items()
    ]
    lines += [f"Not used: {r['file']} ({r['reason']})" for r in risk.recordings if r["status"] == "excluded"]
    if risk.seen_in_training:
        lines.append("The model was trained on this file or person, so this is no test of it.")
    trust = "" if risk.verdict == "signal" else " Do not rely on this probability."
    return [*lines, f"The model's verdict is {risk.verdict}.{trust} For research, not diagnosis."]
