"""Freezes, photos, still people, masks and darker skin, made from public clips."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import print_table
from mci_assets.core.errors import Unusable
from mci_assets.tasks.face.measures.boxes import Box
from mci_assets.tasks.face.measures.crops import Crops
from mci_assets.tasks.face.measures.extraction import extract_crops
from mci_assets.tasks.face.measures.quality import grade_of
from mci_assets.tasks.face.measures.source import Source
from mci_assets.tasks.face.settings import CropSettings
from samples import DATA
from samples import spoilt_faces as spoilt

CLIPS = ("id2_vcd_swwp2s", "lbbc2a", "lrwp9a", "lwbsza")
PHOTOS = ("024_03", "038_03")


def measure(images, folder: Path, encoding: str = "crf 18") -> tuple[float, str]:
    """Give the seconds of face that are kept, and the grade."""
    try:
        found = extract_crops(Source(spoilt.save(folder / "a.mkv", images, encoding)), CropSettings(), folder)
    except Unusable:
        return 0, "excluded"
    return sum(segment.frames for segment in found.segments) / 10, grade_of(found.quality)


def main() -> None:
    with TemporaryDirectory() as scratch:
        folder, people = Path(scratch), []
        for name in CLIPS:
            measure(clip := spoilt.frames_of(DATA / f"video/grid/{name}.mpg"), folder)
            people.append((clip, [Box(*box) for box in Crops(folder).boxes]))
        photos = [spoilt.portrait_photo(DATA / f"video/stills/london/{name}.jpg") for name in PHOTOS]
        videos = {
            "Talking, 3 s": [clip for clip, _ in people],
            "The same, frozen for 4 s more": [c[:40] + [c[40]] * 100 + c[40:] for c, _ in people],
            "Photo, 6 s": [[photo] * 150 for photo in photos],
            "Only blinking, 6 s": [spoilt.sitting_still(clip[0], boxes[0], 6) for clip, boxes in people[:2]],
        }
        videos["The same, frozen for 4 s more after a blink"] = [
            c[:65] + [c[65]] * 100 + c[65:] for c in videos["Only blinking, 6 s"]
        ]
        rows = [
            [
                encoding,
                *(" ".join(f"{measure(v, folder, encoding)[0]:g}" for v in kind) for kind in videos.values()),
            ]
            for encoding in spoilt.ENCODINGS
        ]
        print_table(["Seconds kept of each", *videos], rows)

        changes = {"None": lambda image, face: image}
        changes |= {f"Mask, {n}": lambda i, f, c=c: spoilt.masked(i, f, c) for n, c in spoilt.MASKS.items()}
        changes |= {f"Beard, level {n}": lambda i, f, n=n: spoilt.bearded(i, f, n) for n in (40, 190)}
        changes |= {"Thick glasses": spoilt.with_glasses}
        changes |= {f"Skin x {s}": lambda i, f, s=s: spoilt.with_darker_skin(i, f, s) for s in (0.5, 0.25)}
        changes |= {f"Picture x {s}": lambda i, f, s=s: (i * s).astype("uint8") for s in (0.5, 0.25)}
        rows = [
            [
                name,
                *(
                    measure([change(c[n], b[n * 2 // 5]) for n in range(15, 55)], folder)[1]
                    for c, b in people
                ),
            ]
            for name, change in changes.items()
        ]
        print_table(["Grade", *CLIPS], rows)


if __name__ == "__main__":
    main()
