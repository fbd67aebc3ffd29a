"""Picture descriptions and other speech."""

from mci_assets.task.declaration import Asset, Cost, Declaration, MeasureGroup
from mci_assets.tasks.speech.dictionary import (
    CONTENT_MEASURES,
    FREQUENCY_MEASURES,
    RESPONSE_MEASURES,
    TIMING_MEASURES,
    VOICE_MEASURES,
    WORD_MEASURES,
)
from mci_assets.tasks.speech.settings import PAPER, SpeechSettings

HERE = "mci_assets.tasks.speech"

MAIN_MEASURES = (
    "content_unit_count",
    "word_count",
    "speech_rate_words_per_min",
    "pause_share",
    "mean_pause_s",
    "response_delay_s",
    "pronouns_per_100_words",
    "word_frequency_zipf",
    "mattr_ratio",
)
OF_WORDS = (*CONTENT_MEASURES, *WORD_MEASURES, *FREQUENCY_MEASURES)
OF_DELIVERY = (*TIMING_MEASURES, *RESPONSE_MEASURES, "f0_iqr_semitones", "intensity_sd_db")

TASK = Declaration(
    name="speech",
    title="Speech",
    implementation=f"{HERE}.task:SpeechTask",
    measures=[
        MeasureGroup(VOICE_MEASURES),  # Its voiced frames also decide the pauses.
        MeasureGroup(TIMING_MEASURES, f"{HERE}.measures.timing:measure_timing"),
        MeasureGroup(WORD_MEASURES, f"{HERE}.measures.lexical:measure_words"),
        MeasureGroup(RESPONSE_MEASURES, f"{HERE}.measures.timing:measure_response"),
        MeasureGroup(FREQUENCY_MEASURES, f"{HERE}.measures.content_words:measure_frequency"),
        MeasureGroup(CONTENT_MEASURES, f"{HERE}.measures.content_units:find_units"),
    ],
    clinical_measures=list(dict.fromkeys([*MAIN_MEASURES, *OF_WORDS, *OF_DELIVERY])),
    settings=SpeechSettings,
    model_settings=["primary", "linear", "networks"],
    paper_settings=PAPER,
    media="sound",
    reads_prompts=True,
    battery_cues=f"{HERE}.battery:battery_cues",
    assets=[
        Asset("transcripts", "The participant's words, supplied or recognised, and who spoke when."),
        Asset("acoustic_features", "Praat's measures of the participant's voice.", after=["transcripts"]),
        Asset(
            "text_embeddings", "A frozen BERT's states for the participant's words.", after=["transcripts"]
        ),
    ],
    cost=Cost(
        s_per_minute=1,
        training_s=10,
        training_s_per_recording=0.2,
        slow_models_s_per_minute=0.8,
        slow_models_s_per_recording=0.15,
        bytes_per_minute=1.6e6,
        bytes_per_recording=2e5,
    ),
    empty_details={"language": None, "text": "", "words": []},
    importers={name: f"{HERE}.corpora:read_{name}" for name in ("taukadial", "adress", "adresso")},
    in_meetings=True,
    demo=f"{HERE}.demo",
)
