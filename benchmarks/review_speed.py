"""How soon `mci review` shows the queue of 2,000 synthetic recordings, and one of an hour.

python -m benchmarks.review_speed
"""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.sync_api import Page

from mci_assets.audio.decode import RATE
from mci_assets.audio.phrase_bank import assemble, read_bank, write_audio
from mci_assets.store.digests import Digests
from mci_assets.study.corrections.from_review import Correction, write_correction
from mci_assets.study.folder import Study
from mci_assets.study.reading import read_inputs
from samples.layouts import write
from samples.review_studies import chromium, reviewing
from samples.studies import QUICK, word_list, write_study

RECORDINGS = 2000
HOUR_S = 3600
EVERY_S = 6
REPEATS = 5
SETTLING_S = 2
WAVEFORM_DRAWN = """() => {
  const canvas = document.querySelector(".close canvas");
  const row = canvas?.width && canvas.getContext("2d").getImageData(0, canvas.height * 0.4, canvas.width, 1);
  return row && row.data.some((value, place) => place % 4 === 0 && value === 0x27);
}"""


def make_study(root: Path) -> None:
    """The lists are run, and half are marked as checked. Everyone is a control, so no model is fitted."""
    ids = [f"P{number:04}" for number in range(RECORDINGS - 1)]
    lists = {f"lists/{person}.txt": "\n".join(word_list(n).split()[:9]) for n, person in enumerate(ids)}
    row = {"task": "fluency", "language": "en", "prompt": "F"}
    rows = [
        row | {"participant": person, "transcript": name} for person, name in zip(ids, lists, strict=True)
    ]
    phrases = [
        (p.text, s) for p, s in read_bank("speech").items() if p.text.isascii() and len(s) < EVERY_S * RATE
    ]
    said = [(at_s, *phrases[n % len(phrases)]) for n, at_s in enumerate(range(0, HOUR_S, EVERY_S))]
    sound = assemble(((at_s, sound) for at_s, _, sound in said), HOUR_S, np.random.default_rng(0))
    write_audio(root / "data/hour.m4a", sound)
    lines = "".join(
        f"[{at_s}.000-{at_s + len(s) / RATE:.3f}] participant: {text}\n" for at_s, text, s in said
    )
    write(root / "data", lists | {"hour.txt": lines})
    rows.append(
        {
            "participant": "HOUR",
            "task": "speech",
            "language": "en",
            "file": "hour.m4a",
            "transcript": "hour.txt",
        }
    )
    write_study(
        root, [{"participant": row["participant"], "diagnosis": "control"} for row in rows], rows, QUICK
    )
    run = [sys.executable, "-m", "mci_assets", "run", "--study", root, "--task", "fluency"]
    subprocess.run(run, check=True, stdout=sys.stderr)
    study = Study(root)
    for key, entry in list(read_inputs(study, Digests(study.private)).uncorrected.items())[:-1:2]:
        whose = {"participant": entry.recording.participant, "task": "fluency", "file": ""}
        write_correction(study, key, Correction(**whose, checked=True))


def cpu_s() -> float:
    """Add up the server's and the browser's time. Unlike the wait, it holds on a busy machine."""
    total_s = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total_s += sum(process.cpu_times()[:4])
    return total_s


def report(what: str, page: Page, address: str, wait: Callable[[], object]) -> None:
    waits_s, costs_s = [], []
    for _ in range(REPEATS):
        page.goto("about:blank")
        time.sleep(SETTLING_S)
        cost_s, began = cpu_s(), time.perf_counter()
        page.goto(address)
        wait()
        waits_s.append(time.perf_counter() - began)
        costs_s.append(cpu_s() - cost_s)
    wait_s, cost_s = statistics.median(waits_s), statistics.median(costs_s)
    print(f"{what}: first {waits_s[0]:.2f} s, median {wait_s:.2f} s and {cost_s:.2f} CPU s", flush=True)


def measure(root: Path) -> None:
    began = time.perf_counter()
    with reviewing(root) as address:
        print(f"The program starts in {time.perf_counter() - began:.2f} s")
        with chromium() as browser:
            page = browser.new_page()
            page.set_default_timeout(600_000)
            report("The queue", page, address, page.locator("tbody tr").first.wait_for)
            page.get_by_placeholder("Find a participant").fill("HOUR")
            hour = address.partition("?")[0] + page.get_by_role("link", name="HOUR").get_attribute("href")
            report("An hour, to its waveform", page, hour, lambda: page.wait_for_function(WAVEFORM_DRAWN))
            words = page.locator('[data-score="Words"]')
            words.or_(asking := page.get_by_role("button", name="Measure it now")).wait_for()
            if asking.count():
                asking.click()
            print(f"It has {words.inner_text()} words.")
            report("An hour, to its words and scores", page, hour, words.wait_for)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        make_study(Path(scratch).resolve())
        measure(Path(scratch).resolve())
