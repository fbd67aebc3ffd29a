"""A full disk and damaged databases, met through the real libraries."""

import errno

import numpy as np
import pytest
from safetensors.numpy import save_file

from mci_assets.core.errors import InputError
from mci_assets.core.storage_errors import storage_errors_named
from mci_assets_tests.studies import invoke, mci


def test_a_full_disk_is_named_and_other_faults_are_not_mistaken_for_one(tmp_path):
    with pytest.raises(InputError, match="is full"), storage_errors_named(tmp_path):
        raise OSError(errno.ENOSPC, "No space left on device")
    with pytest.raises(KeyError), storage_errors_named(tmp_path):
        raise KeyError


def test_weights_that_do_not_fit_are_named(tmp_path):
    """A limit on the size of files stands in for the disk, which a test cannot fill."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with (
            pytest.raises(InputError, match=r"is full, so .*weights\.safetensors"),
            storage_errors_named(tmp_path),
        ):
            save_file({"weights": np.zeros(2**18)}, tmp_path / "weights.safetensors")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize(
    ("name", "kept_bytes"),
    [
        ("mlflow.db", 0),
        ("dagster/history/runs.db", 4096),
        pytest.param("mlflow.db", 65536, marks=pytest.mark.slow),
        pytest.param("dagster/history/runs/index.db", 0, marks=pytest.mark.slow),
        pytest.param("dagster/schedules/schedules.db", 0, marks=pytest.mark.slow),
    ],
)
def test_a_damaged_database_is_named_in_one_line(study, name, kept_bytes):
    content = (file := study / ".mci" / name).read_bytes()
    file.write_bytes(content[:kept_bytes].ljust(len(content), b"?"))
    (study / "results/fluency/letter-f/models.csv").unlink()
    failed = invoke("run", "--study", study)
    assert failed.exit_code == 2
    assert failed.stderr.splitlines()[-1].startswith(f"The database {file} is damaged.")
    assert "Traceback" not in failed.stderr + (mci("status", "--study", study)["failure"] or "")
