import weakref
from types import SimpleNamespace

import pytest

from mci_assets.core import hardware
from mci_assets.core.errors import InputError
from mci_assets.core.hardware import Hardware
from mci_assets.core.loaded import kept_loaded
from mci_assets.store.workers import worker_count

GB = 2**30


class Model:
    pass


def test_a_model_is_kept_between_calls_and_freed_before_another_loads():
    load_first = kept_loaded()(lambda name: Model())
    first = weakref.ref(load_first("a"))
    assert load_first("a") is first()
    assert kept_loaded()(lambda: first() is None)()

    previous = weakref.ref(load_first("a"))
    load_first("b")
    assert previous() is None


@pytest.mark.parametrize(
    ("memory_gb", "model_gb", "card_gb", "expected"),
    [
        (16, 0, None, 5),
        (16, 9, None, 1),
        (128, 9, None, 12),
        (128, 9, 24, 2),
        (128, 9, 8, 1),
        (128, 0, None, 16),
    ],
)
def test_workers_fit_the_model_into_the_machine_and_the_card(
    monkeypatch, memory_gb, model_gb, card_gb, expected
):
    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=memory_gb * GB))
    assert worker_count(None, model_gb * GB, card_gb and card_gb * GB) == expected


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, False, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_auto_takes_the_gpu_that_torch_finds(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(hardware, "_may_have_gpu", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: cuda)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: mps)
    assert (Hardware().torch_device(), Hardware("cpu").torch_device()) == (expected, "cpu")


def test_a_gpu_that_was_asked_for_and_is_absent_is_an_error(monkeypatch):
    monkeypatch.setattr(hardware, "_may_have_gpu", lambda: False)
    with pytest.raises(InputError, match=r"compute\.device is cuda"):
        Hardware("cuda").torch_device()
