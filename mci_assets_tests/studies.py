"""Small studies of typed word lists, and the `mci` command run in this process."""

import json
import subprocess
import sys
from pathlib import Path

from typer.testing import CliRunner

from mci_assets.cli.main import app
from samples.studies import (  # noqa: F401
    ALIKE,
    QUICK,
    UNLIKE,
    add_people,
    change_params,
    make_study,
    person_id,
    rows,
    word_list,
)

THEME = "results/fluency/letter-f"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def figures(root, theme="letter-f"):
    return json.loads((root / "results/metrics.json").read_text())["fluency"][theme]


def invoke(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def mci(*arguments, status=0):
    """Run a command with --json, and give its answer."""
    result = invoke(*arguments, "--json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def tool(root, name, *arguments, **options):
    """Run an installed program as a user would, with this environment's folder off the PATH."""
    command = [Path(sys.executable).with_name(name), *map(str, arguments)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def holding(folder, *texts):
    """List the files whose name or bytes hold any of these texts."""
    files = (file for file in folder.rglob("*") if file.is_file())
    held = {file: bytes(file.relative_to(folder)) + b"\n" + file.read_bytes() for file in files}
    return [file for file, content in held.items() if any(text.encode() in content for text in texts)]
