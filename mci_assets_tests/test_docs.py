"""The manual says what the product does."""

import os
import re
import shlex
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
from mci_assets_tests.review.pages import Page
from mci_assets_tests.studies import rows
from scripts.write_reference import reference_pages

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_generated_pages_are_up_to_date():
    assert {file: file.read_text() for file in reference_pages()} == reference_pages(), "Run `make docs`"


def test_every_setting_is_described_and_read_somewhere():
    source = "\n".join(file.read_text() for file in (ROOT / "mci_assets").rglob("*.py"))
    for name, _, description in all_settings(Params()):
        assert description, name
        assert re.search(rf"[.\"]{name.split('.')[-1]}\b", source), name


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_shown_commands_and_settings_are_accepted(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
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


def run_in(folder, *command):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def correct_the_typing_slip(study):
    """Do what the tutorial asks of its reader in `mci review`."""
    page = Page(study)
    _, animals = (row["id"] for row in page.queue()["rows"] if row["participant"] == "SYN001")
    path = f"/api/recordings/{animals}"
    view = page.client.post(f"{path}/view", json={"changes": {}}).json()
    assert [int(score["value"]) for score in view["headline"]] == [16, 0, 2]
    (slip,) = (row["edit"] for row in view["words"]["rows"] if row["edit"]["was"] == "crew")
    body = {"changes": {"words": [slip | {"text": "crow"}]}, "by": "Ann"}
    assert page.client.put(path, json=body | {"version": page.client.get(path).json()["version"]}).is_success


@pytest.mark.slow
def test_the_tutorial_and_the_python_examples_run(tmp_path):
    folder, done = tmp_path, []
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", tutorial, re.MULTILINE | re.DOTALL):
        if language == "yaml":
            (folder / "params.yaml").write_text(block)
            continue
        for line in block.splitlines():
            if language == "text":
                assert line in done[-1].stdout
            elif line.startswith("cd "):
                folder /= line.removeprefix("cd ")
            elif line == "mci review":
                correct_the_typing_slip(folder)
            else:
                done.append(run_in(folder, *shlex.split(line)))
    assert [one.args for one in done if one.returncode] == [("mci", "check")]
    assert all("Probability of MCI" in one.stdout for one in done[-2:])
    assert rows(folder / "results/fluency/animals/features.csv")[0]["word_count"] == "17.0"

    examples = run_in(folder, "python", "-c", *blocks(ROOT / "docs/python.md", "python"))
    assert examples.returncode == 0, examples.stdout
    assert "something" in examples.stdout


def test_the_source_folder_holds_the_settings_that_the_demo_needs():
    assert (ROOT / "params.yaml").read_text() == demo_params()
