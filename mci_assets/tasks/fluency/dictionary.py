"""Every fluency measure's name and meaning, in the order of features.csv."""

MOCA_WORDS = 11
MOCA_LENGTH_S = 60
INTERVAL_S = 15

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


PAPER_WORD_FEATURES = {
    "orthographic_similarity": "Letters shared by neighbouring words, weighted by nearness, from 0 to 1.",
    "levenshtein_similarity": "How few edits turn each word into the next, from 0 to 1.",
    "semantic_similarity": "Nearness in meaning of neighbouring words (cosine). Weak for Thai by default.",
    "clustering": "Number of clusters of two or more words. For the Thai letter ก: clusters used, of four.",
    "switching": "Number of moves from one cluster to another.",
}
TOTALS = {
    "switched_word_count": "Different words that are unrelated to the different word before.",
    "clustered_word_count": "Different words that share a cluster with the different word before.",
    "total_semantic_distance": "1 less the cosine from each different word to the next, summed.",
    "total_word_rarity": "How far the Zipf frequency of each different word lies below 5.5, summed.",
}
WORD_FEATURES = PAPER_WORD_FEATURES | {
    "mean_cluster_size": "Words in a cluster less one, averaged, lone words included. Not for ก.",
    "word_count": "Number of different words that begin with the letter or belong to the category.",
    "moca_word_count": "Letters: the same, without numbers and further forms of an earlier English word.",
    "moca_point": f"MoCA's point: 1 for at least {MOCA_WORDS} such words in {MOCA_LENGTH_S} s, else 0.",
    "repeat_count": "Number of answers that had been given before (perseverations).",
    "intrusion_count": "Number of answers in another letter or outside the category, or that are no words.",
    "mean_word_frequency": "Mean Zipf frequency of the different words: 3 is once in a million words.",
    **TOTALS,
}
INTERVALS = {f"word_count_{s}_to_{s + INTERVAL_S}_s": s for s in range(0, MOCA_LENGTH_S, INTERVAL_S)}
WORD_TIME_FEATURES = {
    **{
        name: f"Different words begun from {s} s to {s + INTERVAL_S} s into the task."
        for name, s in INTERVALS.items()
    },
    "mean_gap_within_clusters_s": "Mean seconds from the start of a word to that of a related next one.",
    "mean_gap_between_clusters_s": "Mean seconds from the start of a word to that of an unrelated next one.",
}

FEATURES = SILENCE_FEATURES | WORD_FEATURES | WORD_TIME_FEATURES
PAPER_FEATURES = (*SILENCE_FEATURES, *PAPER_WORD_FEATURES)
