"""The commented params.yaml and the manual's settings page, both made from the settings themselves."""

import json
import textwrap
from typing import Any

from mci_assets.study.params import Params
from mci_assets.study.params_file import all_settings

HEADING = """\
# Settings of this study. Each has a default, shown here: remove the # before a line to change it.
"""
# `dvc exp run -S` wipes a file of comments alone, so these two are real keys.
ALWAYS_WRITTEN = ("preset", "seed")


def params_template() -> str:
    lines = [HEADING]
    open_sections: list[str] = []
    for dotted, value, description in all_settings(Params()):
        *sections, name = dotted.split(".")
        for depth, section in enumerate(sections):
            if sections[: depth + 1] != open_sections[: depth + 1]:
                lines += [""] * (depth == 0) + [f"{'  ' * depth}{section}:"]
        lines += [""] * bool(open_sections and not sections)
        open_sections, indent = sections, "  " * len(sections)
        lines += textwrap.wrap(
            description, 110, initial_indent=f"{indent}## ", subsequent_indent=f"{indent}## "
        )
        lines.append(f"{indent}{'' if dotted in ALWAYS_WRITTEN else '# '}{name}: {_written(value)}")
    return "\n".join(lines) + "\n"


def settings_table() -> str:
    paper = {name: value for name, value, _ in all_settings(Params(preset="paper"))}
    rows = [
        f"| `{name}` | `{_written(value)}` | {'' if paper[name] == value else f'`{_written(paper[name])}`'} "
        f"| {description} |"
        for name, value, description in all_settings(Params())
    ]
    return "\n".join(["| Setting | Default | Paper preset | Meaning |", "|---|---|---|---|", *rows]) + "\n"


def _written(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
