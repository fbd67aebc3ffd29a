"""What is said: stems, word frequency, content units and core words."""

import numpy as np
import pandas as pd
import pytest

from mci_assets.audio.spans import Span
from mci_assets.audio.stemming import STEMMERS, stem
from mci_assets.audio.words import find_words
from mci_assets.core.errors import InputError
from mci_assets.evaluation.cohort import Cohort
from mci_assets.evaluation.families import Family
from mci_assets.evaluation.learner import Fitting
from mci_assets.evaluation.validation import cross_validate
from mci_assets.tasks.speech.columns import CORE_WORDS
from mci_assets.tasks.speech.measures.content_units import find_units, words_and_stops
from mci_assets.tasks.speech.measures.content_words import (
    content_words,
    measure_frequency,
    split_words,
)
from mci_assets.tasks.speech.measures.lexical import to_units
from mci_assets.tasks.speech.measures.timing import measure_response
from mci_assets.tasks.speech.models.core_words import CoreWordCounter, core_word_shares
from mci_assets.tasks.speech.models.families import SpeechFamilyLearner
from mci_assets.tasks.speech.unit_lists import COOKIE_THEFT_LISTS, read_unit_list

CORE_ALONE = SpeechFamilyLearner(families=(Family(name="content", columns=(CORE_WORDS,)),))


def words_of(text, language):
    return split_words(to_units(match[0] for match in find_words(text)), language)


def earned(text, language, file=None):
    units = read_unit_list(file or COOKIE_THEFT_LISTS[language], language)
    return {
        unit: said
        for unit, said in find_units(words_and_stops(text, language), units, language).items()
        if said
    }


def tellings(texts, prompt="story"):
    return pd.DataFrame({"stems": texts, "language": "en", "prompt": prompt})


@pytest.mark.parametrize(
    ("language", "text", "content"),
    [
        ("en", "Um, and the cat is on the ladder", ["cat", "ladder"]),
        ("fr", "et l'échelle de la cuisine", ["échelle", "cuisine"]),
        ("zh", "他的饼干在厨房", ["饼干", "厨房"]),
        ("th", "แมวและสุนัข", ["แมว", "สุนัข"]),
        ("zu", "ikati nenja", ["ikati", "nenja"]),
    ],
)
def test_content_words_are_found_in_any_language(language, text, content):
    assert content_words(words_of(text, language), language) == content


def test_every_listed_stemmer_exists_and_joins_inflections():
    assert all(stem("a", language) for language in STEMMERS)
    assert (stem("falling", "en"), stem("meninas", "pt")) == (stem("falls", "en"), stem("menina", "pt"))


def test_rarer_words_lower_the_frequency_and_a_typing_slip_does_not():
    def frequency(*words):
        return measure_frequency(words, "en")["word_frequency_zipf"]

    assert frequency("footstool") < frequency("chair") == frequency("chair", "chiarr")


def test_cookie_theft_units_come_with_the_words_that_earned_them():
    assert earned("Mother's water is, uh, still running. Water!", "en") == {
        "woman": "mother's",
        "water": "water",
        "the water overflows": "water is still running",
    }


@pytest.mark.parametrize(
    ("text", "language", "units"),
    [
        ("There is no boy. That isn't a stool, and the water is not running", "en", {"water"}),
        ("A girl, no, a boy. I hope he doesn't fall", "en", {"girl", "boy", "the stool tips"}),
        ("She is not noticing the sink", "en", {"the woman does not notice", "sink"}),
        ("没有男孩，是不是厨房？她没注意", "zh", {"kitchen", "the woman does not notice"}),
    ],
)
def test_what_is_denied_earns_no_unit(text, language, units):
    assert set(earned(text, language)) == units


def test_chinese_units_need_their_characters_side_by_side():
    assert set(earned("男孩在拿那个饼干，厨师在房间", "zh")) == {"boy", "cookies", "the boy takes cookies"}


def test_a_phrase_is_not_earned_by_words_far_apart_or_by_part_of_a_word():
    assert set(earned("The water is cold and a boycott is running", "en")) == {"water"}


def test_both_built_in_lists_name_the_same_units():
    english, chinese = (list(read_unit_list(file, code)) for code, file in COOKIE_THEFT_LISTS.items())
    assert english == chinese


@pytest.mark.parametrize(
    "table",
    [
        "unit,words\ncat,cat; kitten\ndog,dog\n",
        "My list\n\nUnit;Words\ncat;Cat, Kitten\n;\ndog;DOG\n",
        'unit,words\ncat,"cat\nkitten"\ndog,dog\n',
        "words\tunit\ncat\tcat\ndog\tdog\nkitten\tCat\n",
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, table):
    (tmp_path / "list.csv").write_text(table)
    assert earned("Two kittens and a dog", "en", tmp_path / "list.csv") == {"cat": "kittens", "dog": "dog"}


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("unit,words\n", "holds 0 words"),
        ("unit,words\ncat,\n", "row 2: it needs"),
        ("unit,words\ncat,cat,kitten\n", "row 2: it has more cells"),
        ("unit,words\ncat,a b c d e f g h i\n", "over 8 words"),
        ("cat,cat\n", "`unit`"),
    ],
)
def test_a_faulty_list_is_refused_with_its_name_and_the_cause(tmp_path, table, cause):
    (tmp_path / "list.csv").write_text(table)
    with pytest.raises(InputError, match=rf"prompts/list\.csv.*{cause}"):
        read_unit_list(tmp_path / "list.csv", "en")


def test_the_delay_is_timed_from_questions_and_not_from_an_mhm():
    runs = [Span(5, 8), Span(9, 10), Span(11, 12), Span(18, 20)]
    others = [Span(0, 3), Span(8.3, 8.6), Span(13, 14), Span(15, 17)]
    assert measure_response(runs, others) == {"response_delay_s": 1.5}  # The median of 2 s and 1 s.


def test_a_persons_own_tellings_make_no_word_core_for_them():
    # Five people say "ball", the first of them twice. So each of them has only four others who do.
    inputs = tellings(["shoe ball"] * 6 + ["shoe", "shoe"])
    counter = CoreWordCounter(inputs, Cohort.of([0, 0, 1, 2, 3, 4, 5, 6], [0] * 7 + [1]))
    assert counter.shares(np.arange(8)).tolist() == [1] * 6 + [0.5, 0.5]


def test_core_words_are_the_controls_and_belong_to_one_prompt():
    inputs = tellings(["shoe"] * 6 + ["thing"] * 6 + ["cat"] * 6, ["story"] * 12 + ["picture"] * 6)
    words = CoreWordCounter(inputs, Cohort.of(range(18), [0] * 6 + [1] * 6 + [0] * 6)).core_words()
    assert words == {"en": {"story": ["shoe"], "picture": ["cat"]}}
    new = tellings(["cat"] * 4, ["Picture", "story", "", "other"])
    np.testing.assert_equal(core_word_shares(new, words), [1, 0, 1, np.nan])


def test_a_model_folder_holds_no_stem_that_under_five_people_said(tmp_path):
    people = np.repeat(np.arange(12), 2)
    inputs = tellings([f"shoe {'ipswich' if person < 4 else 'ball'}" for person in people])
    CORE_ALONE.fit(inputs, Cohort.of(people, people >= 6), Fitting()).save(tmp_path)
    saved = b"".join(file.read_bytes() for file in tmp_path.iterdir())
    assert (b"shoe" in saved, b"ipswich" in saved) == (True, False)


def test_core_words_average_chance_where_the_groups_speak_alike():
    def area(seed):
        said = np.random.default_rng(seed).random((40, 100)) < np.linspace(0.05, 0.6, 100)
        inputs = tellings([" ".join(map(str, np.flatnonzero(row))) for row in said])
        return cross_validate(CORE_ALONE, inputs, Cohort.of(range(40), np.arange(40) % 2), 5).metrics["auc"]

    assert 0.4 < np.mean([area(seed) for seed in range(20)]) < 0.56


def test_a_phrase_is_not_pieced_together_from_two_sentences():
    assert set(earned("The water is off. Run along, she says.", "en")) == {"water"}
    assert earned("The water is... it is running.", "en")["the water overflows"] == "water is it is running"
    assert earned("The water is. Running.", "en")["the water overflows"] == "water is running"
