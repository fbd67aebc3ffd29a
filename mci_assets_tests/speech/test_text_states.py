import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.core.hardware import Hardware
from mci_assets.core.hub import fetch_model
from mci_assets.tasks.speech.measures.bert import MODEL_FILES, embed_tokens
from mci_assets.tasks.speech.models.networks import WINDOW_STEPS, TextEncoder
from mci_assets.tasks.speech.models.references import Consensus, find_most_central, measure_coverage
from mci_assets.tasks.speech.settings import BertSettings, NetworkSettings

WORDS = np.eye(40, dtype=np.float32)


def test_a_text_longer_than_berts_window_keeps_every_token():
    states = embed_tokens("the dog barks . " * 110 + "zebra", BertSettings().english, Hardware("cpu"))
    assert states.shape == (110 * 5 + 1, 768)  # BERT spells "barks" with two tokens.


def states_in_transformers(folder, text):
    from transformers import AutoModel, AutoTokenizer

    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder)(inputs.input_ids).last_hidden_state[0, 1:-1].detach().numpy()


@pytest.mark.parametrize(
    "language", ["en", *(pytest.param(code, marks=pytest.mark.slow) for code in ("zh", "pt"))]
)
def test_berts_states_are_those_of_transformers(language):
    model, text = BertSettings().model_for(language), "the boy's café is overflowing 男 孩 não caiu"
    expected = states_in_transformers(fetch_model(model, MODEL_FILES), text)
    np.testing.assert_allclose(embed_tokens(text, model, Hardware("cpu")), expected, atol=1e-3)


def test_a_relative_of_bert_serves_as_the_text_encoder(tmp_path):
    from transformers import AutoTokenizer, DistilBertConfig, DistilBertModel

    AutoTokenizer.from_pretrained(fetch_model(BertSettings().english, MODEL_FILES)).save_pretrained(tmp_path)
    DistilBertModel(DistilBertConfig(dim=8, hidden_dim=8, n_layers=1, n_heads=2)).save_pretrained(tmp_path)
    expected = states_in_transformers(tmp_path, "the stool tips")
    np.testing.assert_allclose(
        embed_tokens("the stool tips", str(tmp_path), Hardware("cpu")), expected, atol=1e-5
    )


def test_coverage_is_low_just_where_the_reference_went_unsaid():
    assert measure_coverage(WORDS[[7, 6, 0, 1, 4]], WORDS[:8], 4) == pytest.approx([1, 0, 0.5, 1])


@given(st.integers(1, 40), st.integers(1, 100))
def test_a_reference_of_any_length_covers_itself_in_every_part(tokens, parts):
    assert measure_coverage(WORDS[:tokens][::-1], WORDS[:tokens], parts) == pytest.approx(np.ones(parts))


def test_the_most_central_description_shares_most_with_the_others():
    assert find_most_central([WORDS[[0, 1]], WORDS[[2, 3]], WORDS[[0, 1, 2, 3]], WORDS[[9]]]) == 2


def test_a_word_that_only_the_central_control_said_cannot_be_read_from_the_reference():
    name = 39
    descriptions = [WORDS[[0, 1, 2, name]], *(WORDS[[word % 3, 10 + word]] for word in range(6))]
    descriptions = [states + np.float32(0.01) * WORDS[1] for states in descriptions]
    assert find_most_central(descriptions) == 0
    consensus = Consensus.of(descriptions, np.arange(7))
    assert name not in consensus.states().argmax(axis=1)
    assert not consensus.states(without=0)[:, name].any()


def test_padding_and_long_neighbours_do_not_change_an_encoding():
    torch.manual_seed(0)
    encoder = TextEncoder(16, NetworkSettings(width=8, heads=2)).eval()
    short, long = torch.randn(5, 16), torch.randn(WINDOW_STEPS + 3, 16)
    torch.testing.assert_close(encoder([long, short]), torch.cat([encoder([long]), encoder([short])]))
