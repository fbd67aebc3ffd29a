"""The files that make a folder a study. Nothing that is there already is overwritten."""

import os
import shutil
import sysconfig
from pathlib import Path

from mci_assets import version
from mci_assets.core.files import write_text
from mci_assets.store.versioning import start_versioning
from mci_assets.study.folder import Study
from mci_assets.study.params_template import params_template

TEMPLATES = Path(__file__).parent / "template"
PATH_PREFIX = 'env PATH="$PATH:$DVC_ROOT/.mci/bin" '
IGNORED = {".gitignore": ["/data", "/results", "/.mci", "/.env"], ".dvcignore": ["/results/review"]}
TABLE_HEADERS = {
    "participants": "participant,diagnosis,mmse,moca,age,sex,education,site,assessed_on,split\n",
    "recordings": "file,participant,task,theme,language,prompt,transcript,recorded_on,start_s,end_s\n",
}


def create_study(root: Path, params: str | None = None) -> Study:
    study = Study(root.resolve())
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
    for name, lines in IGNORED.items():
        _add_lines(study.root / name, lines)
    link_to_installation(study)
    return study


def write_table_templates(study: Study) -> None:
    for stem, header in TABLE_HEADERS.items():
        if not any(study.data.glob(f"{stem}.*")):
            write_text(study.data / f"{stem}.csv", header)


def link_to_installation(study: Study) -> None:
    """Refresh what is particular to this machine, so that plain `dvc` and `dagster` work in the study."""
    write_text(study.private / ".gitignore", "*\n")
    if not (study.dagster_home / "dagster.yaml").exists():
        write_text(study.dagster_home / "dagster.yaml", (TEMPLATES / "dagster.yaml").read_text())
    _link(study.private / "bin" / "mci", Path(sysconfig.get_path("scripts"), "mci"))
    _link(study.private / "product-version", Path(version.__file__))
    home = study.dagster_home.as_posix().replace("'", r"\'")
    _add_lines(study.root / ".env", [f"DAGSTER_HOME='{home}'", "DAGSTER_DISABLE_TELEMETRY=1"])


def _link(link: Path, target: Path) -> None:
    if link.resolve() == target.resolve() or not target.exists():
        return
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    if os.name == "nt":  # Links there need an administrator.
        shutil.copyfile(target, link)
    else:
        link.symlink_to(target)


def _add_lines(file: Path, lines: list[str]) -> None:
    """Add the lines that are missing. `NAME=value` replaces an earlier value of NAME."""
    present = file.read_text().splitlines() if file.exists() else []
    if missing := [line for line in lines if line not in present]:
        replaced = {line.partition("=")[0] for line in missing}
        kept = [line for line in present if line.partition("=")[0] not in replaced]
        write_text(file, "\n".join([*kept, *missing]) + "\n")
