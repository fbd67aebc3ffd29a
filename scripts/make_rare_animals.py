"""List WordNet's animals: `python -m scripts.make_rare_animals /usr/share/wordnet`."""

import re
import sys
import textwrap
from pathlib import Path

from mci_assets.audio.word_frequency import zipf
from mci_assets.tasks.fluency.measures.spelling import EVERYDAY_ZIPF

TARGET = Path(__file__).parents[1] / "mci_assets/tasks/fluency/measures/rare_animals.txt"
ANIMAL = "00015388"


def main(folder: Path) -> None:
    lines = (folder / "data.noun").read_text().splitlines()
    notice = [f"# {line.lstrip(' 0123456789').rstrip()}".rstrip() for line in lines if line[0] == " "]
    kinds = {line[:8]: re.findall(r" ~ (\d{8}) n", line) for line in lines if line[0] != " "}
    animals = [ANIMAL]
    for sense in animals:
        animals += kinds[sense]
    senses, names = set(animals), []
    for line in (folder / "index.noun").read_text().splitlines():
        name, *_ = line.split()
        words = re.split("[_-]", name)
        # Everyday words, such as "queen", are animals only at a stretch. Nobody says a Latin name.
        is_said = min(zipf(w, "en") for w in words) > 0 if words[1:] else zipf(name, "en") < EVERYDAY_ZIPF
        if senses.intersection(line.split()) and re.fullmatch("[a-z'_-]+", name) and is_said:
            names.append(name)
    listed = textwrap.fill(", ".join(names), 110, break_on_hyphens=False).replace("_", " ")
    TARGET.write_text(
        "\n".join(["# Made by scripts/make_rare_animals.py from WordNet 3.0.", *notice, listed, ""])
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
