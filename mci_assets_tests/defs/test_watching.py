"""What the sensors take for a change of the inputs."""

from mci_assets.defs.watching import take_snapshot
from mci_assets.study.folder import Study
from mci_assets_tests.study.samples import write


def test_a_link_back_to_the_study_does_not_make_its_results_inputs(tmp_path):
    study = Study(write(tmp_path, {"params.yaml": "", "data/a.txt": "fig"}))
    (study.data / "study").symlink_to(tmp_path)
    before = take_snapshot(study).mark
    write(tmp_path, {"results/metrics.json": "{}"})
    assert take_snapshot(study).mark == before
    write(tmp_path, {"data/b.txt": "fox"})
    assert take_snapshot(study).mark != before
