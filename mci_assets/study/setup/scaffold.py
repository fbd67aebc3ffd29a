"""The files that make a folder a study. Nothing that is there already is overwritten."""

import codecs
import os
import re
import sysconfig
from pathlib import Path

import mci_assets
from mci_assets.core.files import HALF_WRITTEN, remove, write_bytes, write_text
from mci_assets.core.progress import announce
from mci_assets.store.code_version import code_version
from mci_assets.store.linked_folders import files_under, restore_linked_folders
from mci_assets.store.versioning import keep_index_in_study, start_versioning
from mci_assets.study.folder import Study
from mci_assets.study.setup.access import close_new_study, close_to_others
from mci_assets.study.setup.launcher import write_launcher
from mci_assets.study.setup.params_template import params_template
from mci_assets.task.registry import outside_tasks

TEMPLATES = Path(__file__).parent / "template"
PATH_PREFIX = 'env PATH="$PATH:$DVC_ROOT/.mci/bin" '
IGNORE_ALL = b"/*"
TABLE_HEADERS = {
    "participants": "participant,diagnosis,mmse,moca,age,sex,education,site,assessed_on,split\n",
    "recordings": "file,participant,task,theme,language,prompt,transcript,recorded_on,start_s,end_s\n",
}


def create_study(root: Path, params: str | None = None) -> Study:
    study = Study(root.resolve())
    if not study.private.exists():
        close_new_study(study)
    # Under the name dvc.yaml, DVC would take the template for a stage of the demo.
    stage = (TEMPLATES / "stages.yaml").read_text()
    files = {
        "params.yaml": params or params_template(),
        "dvc.yaml": stage.replace(PATH_PREFIX, "") if os.name == "nt" else stage,
        "workspace.yaml": (TEMPLATES / "workspace.yaml").read_text(),
    }
    for name, text in files.items():
        if not (study.root / name).exists():
            write_text(study.root / name, text)
    start_versioning(study.root)
    prepare_study(study)
    return study


def write_table_templates(study: Study) -> None:
    if (study.root / "data.dvc").exists():
        return  # A clone, whose tables `dvc pull` brings.
    for stem, header in TABLE_HEADERS.items():
        if not any(study.data.glob(f"{stem}.*")):
            write_text(study.data / f"{stem}.csv", header)


def prepare_study(study: Study) -> None:
    """Refresh what is particular to this machine: who may read the study, and what plain `dvc` needs."""
    close_to_others(study)
    _ignore_unknown_files(study.root / ".gitignore")
    keep_index_in_study(study.root)
    restore_linked_folders(study.root)
    write_text(study.private / ".gitignore", "*\n")
    if not (study.dagster_home / "dagster.yaml").exists():
        write_text(study.dagster_home / "dagster.yaml", (TEMPLATES / "dagster.yaml").read_text())
    write_launcher(study)
    # The stage in dvc.yaml depends on this, so that any change of the code makes it stale.
    if os.name == "nt":  # Links there need an administrator.
        write_text(study.private / "product-version", code_version())
    else:
        _link(study.private / "bin" / "mci", Path(sysconfig.get_path("scripts"), "mci"))
        _link(study.private / "product-version", Path(mci_assets.__file__).parent)
    if outside_tasks() or any(is_linked for _, is_linked in files_under(study.data)):
        _always_run(study.root / "dvc.yaml")
    _add_lines(study.root / ".dvcignore", ["/results/review", "__pycache__", HALF_WRITTEN])
    home = study.dagster_home.as_posix().replace("'", r"\'")
    _add_lines(study.root / ".env", [f"DAGSTER_HOME='{home}'", "DAGSTER_DISABLE_TELEMETRY=1"])


def _always_run(stages: Path) -> None:
    """DVC sees neither linked folders nor other packages' code, so `mci run` must judge what is stale."""
    if stages.exists() and b"always_changed" not in (text := stages.read_bytes()):
        write_bytes(
            stages, re.sub(rb"(?m)^( +)cmd: .*mci run(\r?\n)", rb"\g<0>\1always_changed: true\2", text)
        )


def _ignore_unknown_files(file: Path) -> None:
    """Put our rules first, so that the user's own have the last word."""
    present = file.read_bytes() if file.exists() else b""
    if IGNORE_ALL not in present.split():
        rules = (TEMPLATES / "gitignore.txt").read_bytes()
        write_bytes(file, rules + present.removeprefix(codecs.BOM_UTF8))
        if present:
            announce(f"Git now ignores new files in the study, unless {file} names them.")


def _link(link: Path, target: Path) -> None:
    if link.resolve() == target.resolve() or not target.exists():
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    remove(link)
    link.symlink_to(target)


def _add_lines(file: Path, lines: list[str]) -> None:
    """Add the lines that are missing. `NAME=value` replaces an earlier value of NAME."""
    # As bytes, since Dagster and DVC read UTF-8 and Python on Windows would read the locale's code page.
    present = file.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines() if file.exists() else []
    if missing := [line for line in map(str.encode, lines) if line not in present]:
        replaced = {line.partition(b"=")[0] for line in missing}
        kept = [line for line in present if line.partition(b"=")[0] not in replaced]
        write_bytes(file, b"\n".join([*kept, *missing]) + b"\n")
