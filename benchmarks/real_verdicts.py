"""Verdicts on real voices whose labels mean nothing, without and with a confound.

python -m benchmarks.real_verdicts FOLDER

It measures librispeech_sex in FOLDER, or reuses what benchmarks.real_studies measured there.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.real_studies import librispeech_sex
from benchmarks.timing import print_table
from mci_assets.analysis.open_study import OpenStudy
from mci_assets.analysis.sample import Sample
from mci_assets.analysis.theme_run import ThemeRun
from mci_assets.audio.clip import Clip
from mci_assets.audio.decode import decode
from mci_assets.audio.phrase_bank import write_audio
from mci_assets.evaluation.baselines import CONFOUNDS, linear_baseline
from mci_assets.evaluation.chance import shuffle_labels
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.verdict import judge
from mci_assets.study.folder import Study
from samples.simulations import evaluate, shuffler

FOLDS = 5
SIGNAL_TO_NOISE_DB = 15


def judged(run: ThemeRun, sample: Sample, cohort: Cohort) -> tuple[str, float]:
    model = evaluate(run.model_set.models[run.model_set.primary], sample.inputs, cohort, FOLDS, 0)
    tables = {name: table for name, table in sample.baseline_inputs().items() if name in CONFOUNDS}
    confounds = {
        name: evaluate(linear_baseline(table), table, cohort, FOLDS, 0) for name, table in tables.items()
    }
    return judge(cohort, model, confounds, shuffler(cohort, FOLDS, 0, 199)).verdict, model.result.metrics[
        "auc"
    ]


def with_noise(run: ThemeRun, folder: Path) -> Sample:
    """Add hiss to every recording."""
    recordings = [entry.recording for entry in run.training.entries]
    for row in range(len(recordings)):
        samples = decode(Clip(recordings[row].file))
        hiss = np.random.default_rng(row).normal(
            0, samples.std() / 10 ** (SIGNAL_TO_NOISE_DB / 20), len(samples)
        )
        write_audio(file := folder / f"noisy-{row}.flac", (samples + hiss).astype(np.float32))
        recordings[row] = replace(recordings[row], file=file)
    return Sample(run.training.entries, run.params.task("speech", recordings, run.runner).measure())


def mixed(clean: Sample, noisy: Sample, cohort: Cohort) -> Sample:
    return Sample(
        clean.entries, [(noisy if mci else clean).measures[r] for r, mci in enumerate(cohort.labels)]
    )


def main(folder: Path) -> None:
    root = folder / "librispeech_sex"
    opened = OpenStudy(Study.at(root if root.exists() else librispeech_sex(root)))
    run = opened.run(opened.themes()[0])
    shuffled = [shuffle_labels(run.training.cohort, 1, number) for number in range(10)]
    noisy = with_noise(run, root)
    trials = {
        "Ten shuffles": [judged(run, run.training, cohort) for cohort in shuffled],
        "Ten shuffles, with noise in one group": [
            judged(run, mixed(run.training, noisy, c), c) for c in shuffled
        ],
    }
    rows = (
        [name, dict(Counter(v for v, _ in found)), float(np.mean([a for _, a in found]))]
        for name, found in trials.items()
    )
    print_table(["Labels", "Verdicts", "Mean AUC"], rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
