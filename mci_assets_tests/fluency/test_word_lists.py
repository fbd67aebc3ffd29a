import csv
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mci_assets.core.errors import Unusable
from mci_assets.tasks.fluency.letters import letter_problem
from mci_assets.tasks.fluency.measures.english_clusters import are_related
from mci_assets.tasks.fluency.measures.rulings import rule_on
from mci_assets.tasks.fluency.measures.scoring import score_words
from mci_assets.tasks.fluency.measures.tokens import split_list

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


@pytest.mark.parametrize("prompt", ["animals", "FAS", "7", "猫", "เ", "?"])
def test_a_prompt_that_is_no_letter_is_refused(prompt):
    assert letter_problem(prompt)
    with pytest.raises(Unusable, match="one letter"):
        score_words(TEN, prompt)


@pytest.mark.parametrize("prompt", ["F", " f ", "ก", "É", "п", ""])
def test_a_letter_or_nothing_is_a_prompt(prompt):
    assert letter_problem(prompt) is None


@pytest.mark.parametrize(
    ("text", "letter", "language", "cause"),
    [
        ("um, uh", "F", None, "no words"),
        (TEN, "P", None, "begins with the letter"),
        ("ไก่ กา กบ", "K", "th", "does not belong to the language"),
        ("cat cow dog deer lion", "", None, "give the letter"),
        ("fish fox", "", None, "give the letter"),
        ("fish " * 5001, "F", None, "not one fluency task"),
    ],
    ids=["fillers", "other letter", "other script", "animals", "too few to infer", "a book"],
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
    assert [word.word for word in rule_on(tokens, letter, "en")] == [token.word for token in tokens]


def test_real_lists_have_the_wrong_letters_that_their_source_reports(data):
    lists = defaultdict(list)
    with (data / "fluency/nour2023/words.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["task"] == "letter_p":
                lists[row["participant"]].append(split_list(row["word"])[0])
    found = [word.ruling for tokens in lists.values() for word in rule_on(tokens, "p", "en")]
    assert (len(lists), found.count("wrong letter")) == (53, 11)
