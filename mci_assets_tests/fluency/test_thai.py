from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.audio.transcript import Line, Transcript
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.measures.similarity import levenshtein_similarity, orthographic_similarity
from mci_assets.tasks.fluency.measures.thai_clusters import Cluster, assign_clusters, sound_key
from mci_assets.tasks.fluency.measures.trial import Setup, score_trial
from mci_assets.tasks.fluency.settings import WordSettings

thai_like = st.text("กรลวะาำิ่้์เไนมตย", min_size=1, max_size=9)


def words_of(scored):
    return [word.word for word in scored.words]


@pytest.mark.parametrize("rule", ["spoken", "spelling"])
def test_each_reference_word_falls_in_its_cluster(golden, rule):
    expected = {word: clusters[f"{rule}_rule"] for word, clusters in golden["cluster_of_word_alone"].items()}
    settings = WordSettings(thai_clusters=rule)
    assert {
        word: score_words([word], "ก", settings=settings).words[0].cluster for word in expected
    } == expected


def test_each_reference_pair_has_its_similarities_and_homophony(golden):
    for pair in golden["pairs"]:
        first, second = pair["words"]
        similarity = levenshtein_similarity(first, second)
        assert orthographic_similarity(first, second) == pytest.approx(float(Fraction(pair["orthographic"])))
        assert similarity == pytest.approx(float(Fraction(pair["levenshtein_ratio"])))
        assert (1 - similarity) * max(len(first), len(second)) == pytest.approx(pair["edit_distance"])
        assert (first != second and sound_key(first) == sound_key(second)) == pair["homophones"]


def test_each_reference_list_has_its_features(golden):
    for case in golden["lists"]:
        scored = score_words(case["words"], "ก")
        assert [word.cluster for word in scored.words] == case["clusters"]
        assert scored.features["clustering"] == case["clustering"]
        assert scored.features["switching"] == case["switching"]
        for measure in ("orthographic", "levenshtein"):
            assert scored.features[f"{measure}_similarity"] == pytest.approx(
                case[f"{measure}_mean"], abs=5e-5
            )


@pytest.mark.parametrize("pair", ["กำ กรรม", "กฎ กด", "เกียรติ เกียจ", "กาญจน์ กาล", "กริช กฤษณ์", "กระใด กระได"])
def test_words_that_sound_alike_share_a_key(pair):
    assert len(set(map(sound_key, pair.split()))) == 1


@pytest.mark.parametrize(
    "pair", ["กระจก กระดก", "ไกล ไกร", "กรม กลม", "กร กล", "กัน กั้น", "กาน กัน", "กรอง กลอง"]
)
def test_words_that_sound_different_do_not(pair):
    assert len(set(map(sound_key, pair.split()))) == 2


def test_look_alike_spellings_are_one_word():
    scored = score_words(["กำแพง", "ก\u0e4d\u0e32แพง", "กำเเพง", "กำ\u200bแพง", "กุ้ง", "ก\u0e49\u0e38ง"], "ก")
    assert words_of(scored) == ["กำแพง"] * 4 + ["กุ้ง"] * 2
    assert scored.features["word_count"] == 2


def test_a_vowel_written_first_does_not_hide_the_letter():
    scored = score_words("ไก่ แก้ว เกลือ โกง ใกล้ ไข่ เอ่อ", "ก")
    assert [word.ruling for word in scored.words] == ["counted"] * 5 + ["wrong letter", "filler"]


def test_typed_separators_are_final():
    assert words_of(score_words("แกงกะหรี่, การ กิน\nกบ", "ก")) == ["แกงกะหรี่", "การ", "กิน", "กบ"]
    assert words_of(score_words("แกงกะหรี่", "ก")) == ["แกงกะหรี่"]


def test_unseparated_text_is_cut_and_keeps_its_prefixes():
    assert words_of(score_words("กุหลาบการกินกระต่ายกาแฟ", "ก")) == ["กุหลาบ", "การกิน", "กระต่าย", "กาแฟ"]


def test_lines_of_unseparated_words_give_a_warning():
    assert any("several words" in note for note in score_words("กุหลาบกระต่ายกาแฟกางเกงกำแพง\nกบ", "ก").notes)


def test_another_thai_letter_has_words_but_no_clusters():
    features = score_words("เสือ สวย ส้ม กบ", "ส").features
    assert (features["word_count"], features["clustering"], features["switching"]) == (3, None, None)


def test_a_number_and_a_province_are_told_from_ordinary_words():
    nine, province, chicken = score_words("เก้า กาญจนบุรี ไก่", "ก").words
    assert (nine.ruling, province.ruling) == ("number", "counted")
    assert (province.possible_name, chicken.possible_name) == (True, False)


def test_the_papers_average_divides_by_words():
    features = score_words("ก่อน ก้อน", "ก", settings=WordSettings(average_over="words")).features
    assert features["levenshtein_similarity"] == 0.75 / 2


def test_a_draft_keeps_what_was_heard_and_feeds_no_feature_until_trusted():
    heard = Transcript(lines=[Line("กาแฟ, กุหลาป, ขนม")], language="th", origin="recognised")
    draft = score_trial(heard, None, Setup(prompt="ก"), WordSettings())
    assert [(w.raw, w.word) for w in draft.words] == [("กาแฟ", "กาแฟ"), ("กุหลาป", "กุหลาบ"), ("ขนม", "ขนม")]
    assert set(draft.features.values()) == {None}
    trusted = score_trial(heard, None, Setup(prompt="ก", trust_thai_draft=True), WordSettings())
    assert trusted.features["word_count"] == 2


@given(thai_like, thai_like)
def test_orthographic_similarity_is_symmetric_and_one_only_for_the_same_word(first, second):
    similarity = orthographic_similarity(first, second)
    assert similarity == orthographic_similarity(second, first)
    assert 0 <= similarity <= 1
    assert (similarity == 1) == (first == second)


@given(st.lists(thai_like.map("ก".__add__), min_size=1, max_size=8))
def test_clusters_ignore_order_and_a_repeat_is_no_homophone(words):
    assert assign_clusters(words[::-1]) == assign_clusters(words)[::-1]
    assert Cluster.HOMOPHONE not in assign_clusters([words[0]] * 2)
