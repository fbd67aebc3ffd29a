from pathlib import Path

import pytest
import torch

from mci_assets.evaluation import training
from mci_assets.evaluation.learner import Fitting


def fit(fitting, epochs=6, fail_at=None, validation=None):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Linear(3, 8), torch.nn.Dropout(0.3), torch.nn.Linear(8, 1))
    rows, begun, weights = torch.randn(32, 3), [], []

    def losses(random):
        begun.append(True)
        if len(begun) == fail_at:
            raise KeyboardInterrupt
        for batch in random.permutation(32).reshape(4, 8):
            yield (network(rows[batch]) - rows[batch, :1]).square().mean()
        weights.append(network[0].weight.detach().clone())

    optimizer = torch.optim.AdamW(network.parameters(), 0.05)
    validate = validation and (lambda: validation[len(begun) - 1])
    history = training.train(network, optimizer, losses, fitting, epochs, validate, patience=2)
    return network[0].weight, history, weights


def test_a_resumed_fit_equals_an_undisturbed_one_and_repeats_no_epoch(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "CHECKPOINT_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        fit(Fitting(checkpoints=tmp_path), fail_at=5)
    resumed, history, epochs_run = fit(Fitting(checkpoints=tmp_path))
    undisturbed, expected, _ = fit(Fitting())
    assert torch.equal(resumed, undisturbed)
    assert (history, len(epochs_run)) == (expected, 2)
    assert not list(tmp_path.iterdir())


def test_training_stops_when_patience_ends_and_keeps_the_best_epoch():
    kept, history, weights = fit(Fitting(), validation=[3, 1, 2, 2, 0, 0])
    assert (history.epochs, len(weights)) == (2, 4)
    assert torch.equal(kept, weights[1])


def test_a_final_fit_runs_for_the_epochs_it_is_given():
    assert fit(Fitting(epochs=3))[1].epochs == 3


def fit_convolution(checkpoints=None, each_epoch=lambda number: None):
    torch.manual_seed(0)
    network = torch.nn.Conv2d(3, 4, 3).to(memory_format=torch.channels_last)
    pictures, begun = torch.randn(8, 3, 6, 6), []

    def losses(_):
        each_epoch(len(begun))
        begun.append(True)
        yield (network(pictures) - 1).square().mean()

    def validate():
        return float((network(pictures) - 1).square().mean())

    optimizer = torch.optim.Adam(network.parameters(), 0.01, fused=True)
    training.train(network, optimizer, losses, Fitting(checkpoints=checkpoints), 6, validate)
    return network.weight


@pytest.fixture
def interrupted(tmp_path, monkeypatch):
    def stop(epoch):
        if epoch == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "CHECKPOINT_EVERY_S", 0)
    with pytest.raises(KeyboardInterrupt):
        fit_convolution(tmp_path, stop)
    return tmp_path


def test_resuming_channels_last_weights_equals_an_undisturbed_fit(interrupted):
    assert torch.equal(fit_convolution(interrupted), fit_convolution())


@pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="Only Linux lists what is mapped")
def test_a_resumed_checkpoint_is_not_kept_mapped(interrupted):
    mapped = []
    fit_convolution(
        interrupted, lambda _: mapped.append(str(interrupted) in Path("/proc/self/maps").read_text())
    )
    assert mapped == [False] * 3
