"""Verbal fluency, recorded or typed."""

from mci_assets.task.declaration import Asset, Cost, Declaration, MeasureGroup
from mci_assets.tasks.fluency.dictionary import FEATURES, SILENCE_FEATURES, WORD_FEATURES, WORD_TIME_FEATURES
from mci_assets.tasks.fluency.prompts import missing_scheme, prompt_of, prompt_problem
from mci_assets.tasks.fluency.settings import PAPER, FluencySettings
from mci_assets.tasks.fluency.totals import letter_totals

HERE = "mci_assets.tasks.fluency"

FUNCTIONS = {
    "orthographic_similarity": f"{HERE}.measures.similarity:orthographic_similarity",
    "levenshtein_similarity": f"{HERE}.measures.similarity:levenshtein_similarity",
    "semantic_similarity": f"{HERE}.measures.meaning:semantic_similarities",
    "switching": f"{HERE}.measures.clusters:count_switches",
}

MAIN_MEASURES = (
    "word_count",
    "repeat_count",
    "intrusion_count",
    "moca_point",
    "switching",
    "mean_cluster_size",
    "mean_word_frequency",
    "word_count_0_to_15_s",
)

TASK = Declaration(
    name="fluency",
    title="Verbal fluency",
    implementation=f"{HERE}.task:FluencyTask",
    measures=[
        MeasureGroup(SILENCE_FEATURES, f"{HERE}.measures.silence:measure_silence"),
        *(MeasureGroup({name: meaning}, FUNCTIONS.get(name)) for name, meaning in WORD_FEATURES.items()),
        MeasureGroup(WORD_TIME_FEATURES),
    ],
    clinical_measures=list(dict.fromkeys([*MAIN_MEASURES, *FEATURES])),
    settings=FluencySettings,
    model_settings=["models", "primary"],
    paper_settings=PAPER,
    media="sound",
    try_transcript=f"{HERE}.typed_lists:try_list",
    row_problem=lambda recording: prompt_problem(recording.prompt or ""),
    prompt_key=prompt_of,
    reads_prompts=True,
    prompt_file_problem=missing_scheme,
    visit_totals=letter_totals,
    battery_cues=f"{HERE}.battery:battery_cues",
    assets=[
        Asset("transcripts", "Each word list, typed or recognised, and when the participant spoke."),
        Asset("pvf_features", "The ruling on each word, and each list's scores.", after=["transcripts"]),
    ],
    cost=Cost(
        s_per_minute=0.4,
        spoken_share=0.4,
        s_per_recording=0.008,
        training_s=3,
        training_s_per_recording=0.004,
        slow_models_s_per_minute=0.02,
        slow_models_s_per_recording=0.01,
        bytes_per_minute=8e5,
        bytes_per_recording=2e4,
    ),
    part_of_moca=True,
    empty_details={"language": None, "text": "", "words": []},
    importers={"responses": f"{HERE}.responses:read_responses"},
    demo=f"{HERE}.demo",
)
