"""Write the manual's two reference pages from the code. A test fails while they are out of date."""

from pathlib import Path

from mci_assets.study.setup.params_template import settings_table
from mci_assets.task.registry import declarations

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = "<!-- Written by `make docs`. Edit the source, not this page. -->\n"


def reference_pages() -> dict[Path, str]:
    settings = (
        "# Settings\n\nEvery key of params.yaml, with dots for nesting. An empty file is valid. "
        "`preset: paper` changes the\ndefaults as shown, and your own values win over both.\n\n"
    )
    features = (
        "# Features\n\nThe columns of features.csv. A value that cannot be measured is empty, never 0.\n"
    )
    for task in declarations().values():
        rows = "".join(f"| `{name}` | {meaning} |\n" for name, meaning in task.meanings.items())
        features += f"\n## {task.title}\n\n| Feature | Meaning |\n|---|---|\n{rows}"
    return {
        DOCS / "settings.md": GENERATED + settings + settings_table(),
        DOCS / "features.md": GENERATED + features,
    }


if __name__ == "__main__":
    for file, text in reference_pages().items():
        file.write_text(text, encoding="utf-8")
