"""The `evaluation` and `analysis` sections of params.yaml. Every command loads this, so it is light."""

from pydantic import Field

from mci_assets.core.settings import Names, Settings

FEWEST_PER_CLASS = 8
"""With fewer people in a class, no verdict is given."""
TOO_LARGE = "the theme has more recordings than `evaluation.all_models_up_to`"
PAPER = {"all_models_up_to": None}


class EvaluationSettings(Settings):
    repeats: int = Field(5, ge=1, le=100)
    """How often cheap models are cross-validated, each time on new folds."""
    permutations: int = Field(199, ge=0, le=9999)
    """Label shuffles that test a cheap primary model against chance. Under 19, its interval decides."""
    all_models_up_to: int | None = Field(1000, ge=0)
    """A theme with more recordings leaves out the papers' slow comparisons: fluency's grid, and the speech
    networks other than the primary model. With `null` there is no limit."""
    confounds: Names = ()
    """Columns of participants.csv to adjust the verdict for, beside those that are always used."""
    primary_theme: str | None = None
    """The theme named beforehand, as `TASK/THEME`. It alone is not corrected for the number of themes."""

    def fits_all_models(self, recordings: int) -> bool:
        return self.all_models_up_to is None or recordings <= self.all_models_up_to


class AnalysisSettings(Settings):
    adjust: Names = ("age", "sex", "education")
    """Columns of participants.csv that group differences, slopes, conversion and norms allow for."""
    outcomes: Names = ("mmse", "moca")
    """Numeric columns of participants.csv to predict, where they are known."""
    added_to: Names = ("moca",)
    """Columns of participants.csv to which, with demographics, the score should add something."""
    dementia: Names = ("AD", "dementia", "Alzheimer's", "Alzheimer's disease", "DLB", "FTD", "VaD", "PDD")
    """Diagnoses that count as a conversion from MCI. List those that you use in `labels` too."""
