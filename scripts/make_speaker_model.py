"""Write the speaker encoder that the package ships, from its makers' wheel.

pip download --no-deps Resemblyzer==0.1.4
python scripts/make_speaker_model.py Resemblyzer-0.1.4-py3-none-any.whl
"""

import hashlib
import sys
import zipfile
from pathlib import Path

import torch
from safetensors.torch import save

from mci_assets.audio.voiceprints import WEIGHTS

WHEEL_SHA256 = "8f12eb2f1a9982d32e8db7856de754709b59c93a77bcf0ff536584b619a9dd1f"


def main(wheel: Path) -> None:
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != WHEEL_SHA256:
        sys.exit(f"{wheel} is not the wheel of Resemblyzer 0.1.4.")
    with zipfile.ZipFile(wheel) as archive, archive.open("resemblyzer/pretrained.pt") as checkpoint:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)["model_state"]
        licence = archive.read("Resemblyzer-0.1.4.dist-info/LICENSE")
    WEIGHTS.write_bytes(save({n: w.half() for n, w in state.items() if n.startswith(("lstm", "linear"))}))
    notice = b"The weights are Resemblyzer 0.1.4's (Resemble AI), rounded to 16 bits.\n\n"
    WEIGHTS.with_suffix(".LICENSE").write_bytes(notice + licence)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
