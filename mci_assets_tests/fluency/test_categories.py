import pytest

from mci_assets.audio.spans import Span
from mci_assets.audio.transcript import Line, Transcript, Voices, Word
from mci_assets.core.errors import InputError, Unusable
from mci_assets.tasks.fluency.measures.scheme import BUILT_IN, built_in_scheme
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.measures.trial import Setup, score_trial
from mci_assets.tasks.fluency.prompts import BUILT_IN_LANGUAGES
from mci_assets.tasks.fluency.settings import WordSettings

FRUIT = "category,word\norchard,apple\norchard,pear\ncitrus,lemon\ncitrus,blood orange\nintrusion,turnip\n"


def counts(text, prompt="animals", **options):
    features = score_words(text, prompt, **options).features
    return [features[f"{name}_count"] for name in ("word", "repeat", "intrusion")]


def heard(text, timed_words, language):
    words = [Word(word, at_s, at_s + 0.3) for word, at_s in timed_words]
    transcript = Transcript(lines=[Line(text, 0, 60)], words=words, language=language, origin="recognised")
    voices = Voices(duration_s=60, participant=[Span(1, 55)], others=[], basis="own track")
    return score_trial(transcript, voices, Setup(prompt="animals"), WordSettings())


def test_the_checks_know_the_built_in_languages():
    assert {file.name for file in BUILT_IN.iterdir()} == {f"animals.{one}.txt" for one in BUILT_IN_LANGUAGES}


@pytest.mark.parametrize("language", BUILT_IN_LANGUAGES)
def test_every_listed_animal_counts_as_one_answer(language):
    forms = built_in_scheme("animals", language).members
    ruled = [word for form in forms for word in score_words(form, "animals", language).words]
    assert [(word.word, word.ruling) for word in ruled] == [(form, "counted") for form in forms]


def test_a_switch_is_an_answer_that_shares_no_subcategory_with_the_last():
    scored = score_words("dog, cat, lion, zebra, salmon, trout, sparrow", "animals")
    assert [word.cluster for word in scored.words] == [1, 1, 1, 1, 2, 2, 3]
    measures = [scored.features[name] for name in ("switching", "clustering", "mean_cluster_size")]
    assert measures == pytest.approx([2, 2, (3 + 1 + 0) / 3])
    assert scored.features["moca_point"] is None


def test_plurals_and_short_forms_are_repeats():
    assert counts("hippo, mice, foxes, hippopotamus, mouse, fox, sea-horse, Seahorses, ponies, pony") == [
        5,
        5,
        0,
    ]


def test_a_compound_stays_whole_where_spaces_part_the_answers():
    words = score_words("dog cat fish polar bear guinea pig grey seal sea horse", "animals").words
    assert [w.word for w in words] == [
        "dog",
        "cat",
        "fish",
        "polar bear",
        "guinea pig",
        "grey seal",
        "seahorse",
    ]


def test_a_rare_word_that_the_scheme_lacks_counts_and_is_flagged():
    scored = score_words("dog, hoatzin, table, mouse deer", "animals")
    assert [(word.ruling, word.doubt) for word in scored.words] == [
        ("counted", None),
        ("counted", "not in the scheme"),
        ("wrong category", "not in the scheme"),
        ("counted", "not in the scheme"),
    ]
    assert sum("the scheme lacks" in note for note in scored.notes) == 2


def test_a_misspelling_is_mended_in_view_and_a_real_word_is_not():
    words = score_words("girafe, elefant, hoarse, house", "animals").words
    assert [(w.raw, w.word) for w in words if w.doubt == "mended"] == [
        ("girafe", "giraffe"),
        ("elefant", "elephant"),
        ("hoarse", "horse"),
    ]


def test_animals_within_talk_count_and_the_talk_does_not():
    assert counts(
        "Animals: well there's a lion and a tiger. What else? My neighbour has a dog. That's all"
    ) == [3, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "狗，猫，老虎，长颈鹿，虎，桌子",
        "狗、貓、老虎、長頸鹿、虎、桌子",
        "嗯狗猫还有老虎我马上想想长颈鹿虎，桌子",
        "狗猫牛羊狗，牛奶",
        "หมากาไก่หมูหมา กาแฟ",
        "หมา แมว เสือ ยีราฟ สุนัข โต๊ะ",
        "หมาแมวแล้วก็เสือ เอ่อ นึกไม่ออก ยีราฟ สุนัข กาแฟ",
    ],
)
def test_chinese_and_thai_animals_are_scored_however_they_are_parted(text):
    assert counts(text) == [4, 1, 1]


def test_a_letters_list_under_animals_is_refused_and_a_failed_attempt_is_zero():
    with pytest.raises(Unusable, match="another task"):
        score_words("fish, fork, fan, fence, fire, flag", "animals")
    assert counts("um, I can't think, table") == [0, 0, 1]


@pytest.mark.parametrize(
    "text", [FRUIT, "My fruit\n\n" + FRUIT.replace(",", ";").replace("category;word", "Category;Item")]
)
def test_a_studys_own_scheme_serves_any_category(tmp_path, text):
    (scheme := tmp_path / "fruit.csv").write_text(text)
    said = "apples, pear, blood orange, lemon, mango, turnip, car, apple"
    assert counts(said, "fruit", scheme=scheme) == [5, 1, 2]
    assert score_words(said, "fruit", scheme=scheme).features["switching"] == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("apple\npear\n", "needs the columns"),
        ("category,word\n", "needs the columns"),
        (FRUIT + ",fig\n", "row 7"),
    ],
)
def test_a_faulty_scheme_is_named_with_its_fault(tmp_path, text, cause):
    (scheme := tmp_path / "fruit.csv").write_text(text)
    with pytest.raises(InputError, match=f"fruit.csv.*{cause}"):
        score_words("apple", "fruit", scheme=scheme)


def test_recognised_words_give_counts_per_15_s_and_gaps():
    times = [("Dog", 1), ("cat", 2), ("is", 5), ("that", 5.3), ("enough", 5.6), ("sea", 16), ("lion", 16.3)]
    features = heard(
        "Dog, cat, is that enough? sea lion, whale, dog.", [*times, ("whale", 19), ("dog", 50)], "en"
    ).features
    assert [features[f"word_count_{s}_to_{s + 15}_s"] for s in (0, 15, 30, 45)] == [2, 2, 0, 0]
    assert (features["mean_gap_within_clusters_s"], features["mean_gap_between_clusters_s"]) == (2, 14)
    assert (features["repeat_count"], features["intrusion_count"]) == (1, 0)


def test_recognised_chinese_takes_its_times_from_the_characters():
    trial = heard("老虎狮子，麻雀", zip("老虎狮子麻雀", [1, 1.3, 4, 4.3, 20, 20.3], strict=True), "zh")
    assert [(word.word, word.start_s) for word in trial.words] == [("老虎", 1), ("狮子", 4), ("麻雀", 20)]
