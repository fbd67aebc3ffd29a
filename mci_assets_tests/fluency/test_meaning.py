import numpy as np
import pytest
from scipy.special import ndtr

from mci_assets.core.bert import gelu, read_tokenizer
from mci_assets.core.errors import InputError
from mci_assets.core.hub import fetch_model
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.measures.sentence_model import FILES, load_sentence_model
from mci_assets.tasks.fluency.measures.word_pieces import WordPieces
from mci_assets.tasks.fluency.settings import WordSettings

VECTORS = {"ไก่": [1, 0], "กา": [3, 4], "กบ": [0, 2]}
TEXT = ("3 2\n" + "".join(f"{word} {x} {y} \n" for word, (x, y) in VECTORS.items())).encode()
BINARY = b"3 2\n" + b"".join(
    w.encode() + b" " + np.array(v, "<f4").tobytes() + b"\n" for w, v in VECTORS.items()
)


def semantic_similarity(text, file):
    return score_words(text, "ก", settings=WordSettings(word_vectors=file)).features["semantic_similarity"]


def test_word_vectors_equal_those_of_transformers():
    from transformers import BertModel, PreTrainedTokenizerFast

    name, words = WordSettings().sentence_model, ["fish", "กระต่าย", "pterodactyl", "กบ", "fox"]
    folder = fetch_model(name, FILES)
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=str(folder / "tokenizer.json"))
    reference, ours = BertModel.from_pretrained(folder), load_sentence_model(name).embed(words)
    for word in words:
        states = reference(tokenizer(word, return_tensors="pt").input_ids).last_hidden_state
        np.testing.assert_allclose(ours[word], states[0].mean(0).detach(), atol=1e-4)


def test_words_are_cut_as_the_whole_vocabulary_cuts_them():
    from wordfreq import top_n_list

    words = [
        word for language in ("en", "zh", "de", "ru") for word in top_n_list(language, 8000, "small")[::20]
    ]
    words += ["polar bear", "กระต่าย", "ﬁsh", "Ｆox", "a𓀀𓀁b", "", "x<mask>y", "o'clock", "a" * 600]
    folder = fetch_model(WordSettings().sentence_model, FILES)
    whole, pieces = read_tokenizer(folder), WordPieces(folder)
    for batch in (words, *([word] for word in words[-30:])):
        assert pieces.encode(batch) == [whole.encode(word).ids for word in batch]


def test_gelu_is_exact_to_single_precision():
    values = np.concatenate([np.linspace(-12, 12, 10_001), [-1e4, 1e4]]).astype("f4")
    np.testing.assert_allclose(gelu(values), values * ndtr(values.astype(float)), rtol=3e-7, atol=1e-6)


def test_related_words_are_nearer_than_unrelated_ones():
    related, unrelated = (score_words(t).features for t in ("pear peach plum", "pear parliament piston"))
    assert related["semantic_similarity"] > unrelated["semantic_similarity"] + 0.1


@pytest.mark.parametrize(
    ("name", "content"), [("thai.vec", TEXT), ("thai.bin", BINARY)], ids=["text", "binary"]
)
def test_a_word2vec_file_gives_cosines_for_the_pairs_it_knows(tmp_path, name, content):
    (file := tmp_path / name).write_bytes(content)
    assert semantic_similarity("ไก่ กา กบ กิน", file) == pytest.approx((0.6 + 0.8) / 2)
    assert semantic_similarity("ไก่ กิน กา", file) is None


@pytest.mark.parametrize(("name", "content"), [("a.vec", TEXT[:-12]), ("b.bin", BINARY[:-5]), ("c.vec", b"")])
def test_a_cut_off_word2vec_file_is_named(tmp_path, name, content):
    (file := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        semantic_similarity("ไก่ กา", file)
