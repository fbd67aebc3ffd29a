"""Face networks share a GPU only as far as its memory goes. The card here is a stand-in."""

from types import SimpleNamespace

import pytest
import torch

from mci_assets.analysis.final_model import FIT_EVERYONE
from mci_assets.analysis.theme_run import FIT_FOLDS
from mci_assets.core.hardware import Hardware
from mci_assets.store import workers
from mci_assets.store.runner import Runner
from mci_assets.store.steps import OUTPUT
from mci_assets.tasks.face import steps
from mci_assets.tasks.face.models.autoencoders import build_autoencoder
from mci_assets.tasks.face.models.learner import TransformerLearner
from mci_assets.tasks.face.models.transformer import SequenceTransformer
from mci_assets.tasks.face.settings import AutoencoderSettings, TransformerSettings

GB = 2**30


def training_bytes(network, *inputs):
    """Count weights, gradients and Adam's two moments, and all that the backward pass keeps."""
    kept = {}

    def keep(tensor):
        kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        network(*inputs)
    for weight in network.parameters():
        kept[weight.untyped_storage().data_ptr()] = 4 * weight.nbytes
    return sum(kept.values())


@pytest.mark.parametrize("architecture", ["small", "resnet50"])
def test_an_autoencoders_memory_is_estimated_within_a_tenth(architecture):
    call = steps.TRAIN([], AutoencoderSettings(architecture=architecture, batch_size=4), 0, Hardware())
    needed = training_bytes(build_autoencoder(architecture), torch.zeros(4, 3, 96, 96))
    assert call.model_bytes == pytest.approx(needed, rel=0.1)


@pytest.mark.parametrize(("width", "frames"), [(256, 15), (2048, 50)])
def test_a_transformers_memory_is_estimated_within_a_tenth(width, frames):
    settings, places = TransformerSettings(feed_forward_width=width, sequence_frames=frames), torch.zeros(32)
    network = SequenceTransformer(settings, 10, 10)
    needed = training_bytes(network, torch.zeros(32, frames, 128), places.long(), places.long())
    learner = TransformerLearner(settings=settings)
    for call in (FIT_FOLDS([(learner, None, None)]), FIT_EVERYONE(learner)):
        assert call.model_bytes == pytest.approx(needed, rel=0.1)


@pytest.mark.parametrize(("card_gb", "expected"), [(8, 2), (24, 7), (None, 16)])
def test_the_papers_autoencoders_train_as_many_at_once_as_fit_the_card(
    monkeypatch, tmp_path, card_gb, expected
):
    def stop_at_the_pool(function, jobs, compute, *_):
        raise StopIteration(workers.worker_count(compute.workers))

    monkeypatch.setattr("joblib.cpu_count", lambda: 16)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=128 * GB))
    monkeypatch.setattr(Hardware, "card_bytes", lambda _: card_gb and card_gb * GB)
    monkeypatch.setattr(Hardware, "describe", lambda _: "a stand-in")
    monkeypatch.setattr(workers, "_finish", stop_at_the_pool)
    settings = AutoencoderSettings(architecture="resnet50")
    calls = [steps.TRAIN([], settings, seed, Hardware(), folder=OUTPUT) for seed in range(20)]
    with pytest.raises(StopIteration) as stopped:
        Runner(tmp_path).require("face/autoencoder", calls)
    assert stopped.value.value == expected
