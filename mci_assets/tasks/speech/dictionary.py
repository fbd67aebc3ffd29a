"""Every speech measure's name and meaning, in the order of features.csv."""

FORMANTS = range(1, 5)
MFCCS = range(1, 13)

VOICE_MEASURES = {
    "intensity_sd_db": "How much loudness varies while voicing, in dB.",
    "f0_median_hz": "Median pitch over voiced frames, in Hz.",
    "f0_iqr_semitones": "The range of the middle half of pitch, in semitones. Low is monotonous.",
    **{f"f{n}_mean_hz": f"Mean of formant {n}, a resonance of the vocal tract, in Hz." for n in FORMANTS},
    **{f"f{n}_sd_hz": f"How much formant {n} moves, in Hz." for n in FORMANTS},
    "hnr_db": "Harmonics-to-noise ratio, in dB. Low is hoarse.",
    "gne_ratio": "Glottal-to-noise excitation ratio, from 0 to 1. Low is breathy.",
    "jitter_percent": "Change in length from one cycle of the vocal folds to the next, in percent.",
    "shimmer_percent": "Change in amplitude from one cycle to the next, in percent.",
    **{
        f"mfcc_{n}_mean": f"Mean mel-cepstral coefficient {n}: timbre of voice and microphone." for n in MFCCS
    },
}

TIMING_MEASURES = {
    "talk_time_s": "Time for which the participant makes sound, pauses aside, in seconds.",
    "voiced_share": "The share of talk time in which the vocal folds vibrate.",
    "pause_share": "Pauses as a share of talk time and pauses. Other people's turns are neither.",
    "pauses_per_min": "Pauses per minute of talk time and pauses.",
    "long_pauses_per_min": "Pauses of a second or more, per minute of talk time and pauses.",
    "mean_pause_s": "Mean length of a pause, in seconds.",
    "longest_pause_s": "Length of the longest pause, in seconds.",
    "mean_run_s": "Mean length of speech between pauses, in seconds.",
}

WORD_MEASURES = {
    "word_count": "Words, fillers aside. In Chinese every measure of words counts characters.",
    "speech_rate_words_per_min": "Words per minute of talk time and pauses.",
    "articulation_rate_words_per_min": "Words per minute of talk time.",
    "fillers_per_100_words": 'Sounds such as "um". Undefined unless the transcript is verbatim.',
    "repeats_per_100_words": "Words and phrases said again at once.",
    "pronouns_per_100_words": "Personal and pointing pronouns, which stand in for names of things.",
    "vague_words_per_100_words": 'Words such as "thing" and "stuff".',
    "mattr_ratio": "Variety of words: the mean share of distinct ones in each run of 20.",
}

RESPONSE_MEASURES = {
    "response_delay_s": "Median wait between another person's turn and the participant's answer, in seconds.",
}

FREQUENCY_MEASURES = {
    "word_frequency_zipf": "How common the content words are: 3 is once in a million words, 4 ten times.",
}

CONTENT_MEASURES = {
    "content_unit_count": "Facts on the prompt's list that were mentioned. Undefined without a list.",
    "content_unit_share": "The share of the list's facts that were mentioned.",
    "content_units_per_100_words": "Facts mentioned per 100 words. Low is wordy and empty.",
}

ACOUSTIC_MEASURES = VOICE_MEASURES | TIMING_MEASURES
MEASURES = ACOUSTIC_MEASURES | WORD_MEASURES | RESPONSE_MEASURES | FREQUENCY_MEASURES | CONTENT_MEASURES
