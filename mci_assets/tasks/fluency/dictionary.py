"""Every fluency measure's name and meaning, in the order of features.csv."""

MOCA_WORDS = 11
MOCA_LENGTH_S = 60

SILENCE_FEATURES = {
    "total_silence_s": "Time in which the participant is not speaking, in seconds.",
    "total_voiced_s": "Time in which the participant is speaking, in seconds.",
    "silence_segment_count": "Number of silences, those before the first word and after the last included.",
    "voiced_segment_count": "Number of stretches of speech.",
    "mean_silence_s": "Total silence divided by the number of silences, in seconds.",
    "q1_silence_s": "Silence in the first half of the task, in seconds.",
    "q2_silence_s": "Silence in the second half of the task, in seconds.",
    "silence_before_first_word_s": "Time until the participant first speaks, in seconds.",
    "q1_minus_q2_silence_s": "Silence in the first half less silence in the second, in seconds.",
}


MODELLED_WORD_FEATURES = {
    "orthographic_similarity": "Letters shared by neighbouring words, weighted by nearness, from 0 to 1.",
    "levenshtein_similarity": "How few edits turn each word into the next, from 0 to 1.",
    "semantic_similarity": "Nearness in meaning of neighbouring words (cosine). Weak for Thai by default.",
    "clustering": "Thai: clusters used, of four. English: number of runs of two or more related words.",
    "switching": "Number of moves from one cluster to another.",
}
WORD_FEATURES = MODELLED_WORD_FEATURES | {
    "mean_cluster_size": "English only: words in a run less one, averaged over runs, lone words included.",
    "word_count": "Number of different words that begin with the letter.",
    "moca_word_count": "The same, without numbers and further forms of an earlier English word.",
    "moca_point": f"MoCA's point: 1 for at least {MOCA_WORDS} such words in {MOCA_LENGTH_S} s, else 0.",
}

FEATURES = SILENCE_FEATURES | WORD_FEATURES
MODELLED_FEATURES = (*SILENCE_FEATURES, *MODELLED_WORD_FEATURES)
