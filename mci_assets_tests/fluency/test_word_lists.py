import csv
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.core.errors import Unusable
from mci_assets.tasks.fluency.measures.english_clusters import are_related
from mci_assets.tasks.fluency.measures.question import Question
from mci_assets.tasks.fluency.measures.rulings import rule_on
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.measures.tokens import split_list
from mci_assets.tasks.fluency.prompts import prompt_problem

TEN = "fish fox fan fire fork flag frog face fun fence"


def rulings(text, letter="F"):
    return [word.ruling for word in score_words(text, letter).words]


@pytest.mark.parametrize(
    "pair", ["arm art", "sand stand", "sat seat", "some sum", "fight flight", "foot fit"]
)
def test_each_of_troyers_rules_relates_words(pair):
    assert are_related(*pair.split())


@pytest.mark.parametrize("pair", ["fish fox", "fat fin", "funny fifty", "sat spit", "fzzq fqqz"])
def test_other_words_are_unrelated(pair):
    assert not are_related(*pair.split())


def test_lone_words_count_as_switches_and_as_clusters_of_size_zero():
    scored = score_words("flag flute fly fox fit fat fence", "F")
    assert [word.cluster for word in scored.words] == [1, 1, 1, 2, 3, 3, 4]
    assert (scored.features["switching"], scored.features["clustering"]) == (3, 2)
    assert scored.features["mean_cluster_size"] == (2 + 0 + 1 + 0) / 4


@pytest.mark.parametrize(
    ("text", "switches", "size"),
    [
        ("fat fit fish", 1, (1 + 1) / 2),  # A vowel apart, then two letters shared: fit is in both.
        ("sly slit slim slam", 0, 3),  # Slim and slam differ in a vowel, but within a longer run.
        ("sand stand star stop", 1, (1 + 2) / 2),
    ],
)
def test_a_run_rests_on_one_relation_and_may_overlap_the_next(text, switches, size):
    features = score_words(text, text[0]).features
    assert (features["switching"], features["mean_cluster_size"]) == (switches, size)


def test_repeats_and_intrusions_are_counted_apart():
    features = score_words("sun, sea, city, sun, um, sand, sun, zoo", "S").features
    assert [features[f"{name}_count"] for name in ("word", "repeat", "intrusion")] == [3, 2, 2]


@pytest.mark.parametrize(
    "text", ["love lover loving", "sun sunny sunnier", "slow slowly slowest slowness", "swim swimmers"]
)
def test_forms_of_one_stem_are_one_word_for_moca(text):
    features = score_words(text, text[0]).features
    assert (features["moca_word_count"], features["word_count"]) == (1, len(text.split()))


@pytest.mark.parametrize("text", ["corn corner", "flow flower", "fat father", "fin finer", "part party"])
def test_words_that_only_look_alike_are_two(text):
    assert score_words(text, text[0]).features["moca_word_count"] == 2


@pytest.mark.parametrize("separator", ["\n", ", ", ";", "\t"])
def test_an_answer_of_two_words_is_one_answer(separator):
    answers = ["sea lion", "sea shell", "swimming pool", "sand storm", "soap"]
    scored = score_words(separator.join(answers), "S")
    assert [(word.word, word.ruling) for word in scored.words] == [(one, "counted") for one in answers]


@pytest.mark.parametrize(
    "text",
    ["pen post office pig ping pong pot", "pen post office pig ping pong\npot", "pen pig pot\npark pie"],
)
def test_spaces_part_answers_where_nothing_else_does_but_compounds_stay_whole(text):
    features = score_words(text, "P").features
    assert (features["word_count"], features["intrusion_count"]) == (5, 0)


@pytest.mark.parametrize(
    "aside",
    [
        "(sighs, stops, said sock first)",
        "is that six already",
        "did I say sun",
        "sorry I can't think of any more words starting with S",
        "my sister was a singer",
        "oh this is so hard",
    ],
)
@pytest.mark.parametrize("separator", ["\n", ", "])
def test_an_aside_is_no_answer_repeat_or_intrusion(aside, separator):
    features = score_words(separator.join(["sun", "sea", aside, "sand"]), "S").features
    assert [features[f"{name}_count"] for name in ("word", "repeat", "intrusion")] == [3, 0, 0]


def test_brackets_round_a_whole_list_are_no_remark():
    assert rulings("[fish, fox, fan]") == ["counted"] * 3


def test_answers_between_asides_count():
    text = "fish I don't know fox what else and a fan is that four already let me think fork"
    assert [w.word for w in score_words(text, "F").words if w.ruling == "counted"] == [
        "fish",
        "fox",
        "fan",
        "fork",
    ]


def test_small_words_in_the_letter_are_answers():
    assert score_words("the this that there table", "T").features["word_count"] == 5
    assert score_words("a, an, and, are, all", "A").features["word_count"] == 5


@pytest.mark.parametrize("text", ["um, uh", "I don't know", "phone, um, house"])
def test_an_attempt_with_no_valid_word_scores_zero(text):
    features = score_words(text, "F").features
    assert (features["word_count"], features["moca_point"]) == (0, 0)


def test_rarer_words_have_a_lower_frequency():
    common, rare = (score_words(text, "F").features for text in ("food family", "fjord ferrule"))
    assert rare["mean_word_frequency"] < 3 < 5 < common["mean_word_frequency"]
    assert rare["total_word_rarity"] > common["total_word_rarity"]


def test_every_word_gets_a_ruling():
    assert rulings("fish Um phone (pause) fi- fish fishing forty-five f FILLEDPAUSE_um") == [
        *("counted", "filler", "wrong letter", "remark", "fragment"),
        *("repeat", "same stem", "number", "fragment", "remark"),
    ]


def test_dropped_words_leave_the_sequence_and_repeats_stay():
    features = score_words("fat um phone fat", "F").features
    assert (features["word_count"], features["levenshtein_similarity"]) == (1, 1)


@pytest.mark.parametrize(
    ("last", "point"), [("feather", 1), ("fish", 0), ("foxes", 0), ("five", 0), ("phone", 0)]
)
def test_mocas_point_needs_an_eleventh_new_word(last, point):
    assert score_words(f"{TEN} {last}", "F").features["moca_point"] == point


def test_a_possible_name_is_flagged_and_still_counts():
    scored = score_words(f"{TEN} France", "F")
    assert [word.word for word in scored.words if word.possible_name] == ["france"]
    assert scored.features["moca_point"] == 1
    assert any("names" in note for note in scored.notes)
    assert not any(word.possible_name for word in score_words(TEN.title(), "F").words)


@pytest.mark.parametrize(
    "text",
    [
        "1. Fish\r\n2) fox\r\n3 - fiancé\r\n",
        "• fish\n• fox\n• fiance\u0301",
        '"fish";"fox";"fiancé";;',
        '["fish", "fox", "fiancé"]',
        "ﬁsh\tFOX\u00a0fiancé.",
        "fish/fox，fiancé",
    ],
)
def test_a_list_reads_the_same_however_it_was_typed(text):
    assert [token.word for token in split_list(text)] == ["fish", "fox", "fiancé"]


@pytest.mark.parametrize("prompt", ["FAS", "F, A, S", "7", "เ", "?"])
def test_a_prompt_that_is_no_letter_or_category_is_refused(prompt):
    assert prompt_problem(prompt)
    with pytest.raises(Unusable, match="one letter"):
        score_words(TEN, prompt)


@pytest.mark.parametrize("prompt", ["F", " f ", "ก", "É", "п", "", "Letter F", "animals", "菜"])
def test_a_letter_a_category_or_nothing_is_a_prompt(prompt):
    assert prompt_problem(prompt) is None


@pytest.mark.parametrize(
    ("text", "letter", "language", "cause"),
    [
        ("(not given)", "F", None, "no words"),
        (TEN, "P", None, "begins with the letter"),
        ("ไก่ กา กบ", "K", "th", "does not belong to the language"),
        ("cat cow dog deer fox lion", "F", None, "another task"),
        ("fish fox", "", None, "give the letter"),
        ("fish " * 5001, "F", None, "not one fluency task"),
    ],
    ids=["a remark", "other letter", "other script", "animals", "too few to infer", "a book"],
)
def test_what_cannot_be_scored_is_refused_and_not_given_zero(text, letter, language, cause):
    with pytest.raises(Unusable, match=cause):
        score_words(text, letter, language)


def test_a_clear_letter_is_inferred():
    assert score_words(f"{TEN} um I don't know").letter == "f"
    assert score_words("ไก่ แก้ว กบ").letter == "ก"


def test_another_language_has_similarities_but_no_clusters():
    features = score_words("école éléphant enfant", "E", "fr").features
    assert (features["word_count"], features["switching"]) == (3, None)
    assert features["semantic_similarity"] is not None


@given(st.text(max_size=60), st.sampled_from(["f", "ก"]))
def test_any_text_gets_one_ruling_per_word(text, letter):
    tokens = split_list(text)
    assert [word.word for word in rule_on(tokens, Question(letter, "en"))] == [token.word for token in tokens]


def test_real_lists_have_the_wrong_letters_that_their_source_reports(data):
    lists = defaultdict(list)
    with (data / "fluency/nour2023/words.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["task"] == "letter_p":
                lists[row["participant"]].append(split_list(row["word"])[0])
    found = [word.ruling for tokens in lists.values() for word in rule_on(tokens, Question("p", "en"))]
    assert (len(lists), found.count("wrong letter")) == (53, 11)
