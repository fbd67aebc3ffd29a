"""The manual says what the product does."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from mci_assets.cli.main import app
from mci_assets.demo import demo_params
from mci_assets.study.params import Params
from mci_assets.study.params_file import all_settings
from scripts.write_reference import reference_pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def test_the_generated_pages_are_up_to_date():
    assert {file: file.read_text() for file in reference_pages()} == reference_pages(), "Run `make docs`"


def test_every_setting_is_described_and_read_somewhere():
    source = "\n".join(file.read_text() for file in (ROOT / "mci_assets").rglob("*.py"))
    for name, _, description in all_settings(Params()):
        assert description, name
        assert re.search(rf"[.\"]{name.split('.')[-1]}\b", source), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_shown_commands_and_settings_are_accepted(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
    for block in blocks(page, "yaml"):
        Params.model_validate(yaml.safe_load(block))
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if line.startswith("mci "):
            _, name, *arguments = shlex.split(line.partition("&&")[0], comments=True)
            get_command(app).commands[name].make_context(name, arguments)


def test_every_command_has_an_example_and_takes_study_and_json():
    for name, command in get_command(app).commands.items():
        assert f"mci {name}" in command.help
        assert {"--study", "--json"} <= {option for parameter in command.params for option in parameter.opts}


@pytest.mark.slow
def test_the_tutorial_and_the_python_examples_run(tmp_path, data):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def output(folder, *command):
        return subprocess.run(
            command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    assert "Probability of MCI" in output(
        tmp_path, "bash", "-ec", "".join(blocks(ROOT / "docs/tutorial.md", "sh"))
    )
    shutil.copyfile(data / "speech/en/mfa/61-70968-0000.flac", tmp_path / "words/speech.wav")
    assert "wizard" in output(tmp_path / "words", "python", "-c", *blocks(ROOT / "docs/python.md", "python"))


def test_the_source_folder_holds_the_settings_that_the_demo_needs():
    assert (ROOT / "params.yaml").read_text() == demo_params()
