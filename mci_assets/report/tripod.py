"""The TRIPOD+AI checklist (Collins et al., BMJ 2024;385:e078378), by its item numbers and in our words."""

from collections.abc import Sequence
from typing import NamedTuple

from mci_assets.analysis.summary import ThemeSummary
from mci_assets.task.tables_and_figures import Table

FINDINGS, METHODS, MEASURES, VERSIONS = "Findings", "Methods", "What each measure means", "Versions"
MODEL = "The theme's folder model/, beside this report"
ALL_OF_IT = "All of it"


class Item(NamedTuple):
    number: str
    topic: str
    places: tuple[str, ...] = ()
    """Parts of the report, or names of tables and figures. The first must be there for the item to be."""
    left: str = ""
    """What the author has to add even so."""


ITEMS = [
    Item("1", "A title that names the model, the population and the outcome"),
    Item("2", "The abstract", (FINDINGS,), "The abstract itself"),
    Item("3a", "The clinical setting, and why a model is needed"),
    Item("3b", "Whom the model is for, and who would use it"),
    Item("3c", "Known inequalities in health between groups"),
    Item("4", "The aims"),
    Item("5a", "Where the data came from, and how typical they are"),
    Item("5b", "When people were recruited and followed"),
    Item("6a", "The setting and the centres"),
    Item("6b", "Who could take part"),
    Item("6c", "Treatments that people had"),
    Item("7", "How the data were prepared and checked", (METHODS, "inclusion"), "Any checks of your own"),
    Item("8a", "How and when the diagnosis was made"),
    Item("8b", "Who made the diagnosis"),
    Item("8c", "Whether they were blind to the recordings"),
    Item("9a", "How the predictors were chosen", (METHODS,), "Why this task"),
    Item("9b", "What each predictor is", (MEASURES, METHODS), "When and how you recorded, and any blinding"),
    Item("9c", "Who judged any predictor", (METHODS,), "Who transcribed, corrected or graded"),
    Item("10", "Why this many people", ("people_needed",), "How you settled on the size"),
    Item("11", "Missing data", ("inclusion", "cohort"), "Why data are missing, and how gaps were treated"),
    Item("12a", "How the data were split", (METHODS, "flow")),
    Item("12b", "How predictors were scaled or transformed", (METHODS,), "Check that this covers your model"),
    Item("12c", "The kind of model, its tuning and its validation", (METHODS,), "Why this model"),
    Item("12d", "How differences between centres were handled", (METHODS,), "Anything beyond adjusting"),
    Item("12e", "The measures of performance", ("models", "roc", "performance", "baselines"), "Why these"),
    Item("12f", "How the model was updated, if it was"),
    Item("12g", "How the predictions for an outside test were made", ("test_set", METHODS, VERSIONS)),
    Item("13", "Unequal group sizes, and recalibration", ("performance",), "How the groups were weighted"),
    Item("14", "What was done about fairness", ("subgroups",), "Your approach, and why"),
    Item("15", "What the model gives, and its threshold", ("roc", "performance"), "Why this threshold"),
    Item("16", "How the outside test's setting and people differ"),
    Item("17", "Ethical approval and consent"),
    Item("18a", "Funding"),
    Item("18b", "Conflicts of interest"),
    Item("18c", "The protocol"),
    Item("18d", "Registration"),
    Item("18e", "Whether the data can be had"),
    Item("18f", "Whether the code can be had", (VERSIONS,), "Where the code and params.yaml can be had"),
    Item("19", "How patients and the public were involved"),
    Item("20a", "The flow of participants", ("flow", "inclusion"), "People never listed, and any follow-up"),
    Item("20b", "What the participants were like", ("cohort",), "Dates, treatments, and each centre apart"),
    Item("20c", "The outside test's people beside the others"),
    Item("21", "People and cases in each analysis", ("flow", FINDINGS, "subgroups")),
    Item("22", "The whole model, for others to use", (MODEL,), "Who may have it, and how"),
    Item("23a", "Performance, with intervals", ("models", "roc", "performance", "subgroups", "test_set")),
    Item("23b", "Performance in each centre, if examined", ("subgroups",), "Centres too small to be shown"),
    Item("24", "Results of updating the model, if it was"),
    Item("25", "What the results mean", (FINDINGS,), "Your reading, beside other studies"),
    Item("26", "Limitations", (FINDINGS, "baselines"), "Your discussion of them"),
    Item("27a", "What to do with poor or missing input in practice"),
    Item("27b", "What a user must do and know"),
    Item("27c", "Next steps for research"),
]


def checklist(summaries: Sequence[ThemeSummary]) -> Table:
    themes = [_places(summary) for summary in summaries]
    caption = (
        "The items of the guideline for reporting prediction models (Collins et al., BMJ 2024;385:e078378), "
        "in short. A journal will want the official form, with your manuscript's page numbers."
    )
    columns = ["Item", "What to report", "Where this report answers", "What the author must write"]
    return Table("tripod_ai", "TRIPOD+AI checklist", caption, columns, [_row(item, themes) for item in ITEMS])


def _places(summary: ThemeSummary) -> dict[str, str]:
    """Give the title of each place that this theme has."""
    parts = [FINDINGS, METHODS, VERSIONS]
    parts += [MEASURES] * bool(summary.dictionary) + [MODEL] * bool(summary.metrics["primary"])
    shown = {item.name: item.title for items in summary.sections.values() for item in items}
    return {part: part for part in parts} | shown


def _row(item: Item, themes: Sequence[dict[str, str]]) -> list[str | None]:
    answering = [places for places in themes if item.places and item.places[0] in places]
    if not answering:
        return [item.number, item.topic, None, ALL_OF_IT]
    titles = dict.fromkeys(places[name] for name in item.places for places in answering if name in places)
    some = f" (in {len(answering)} of {len(themes)} themes)" * (len(answering) < len(themes))
    return [item.number, item.topic, "; ".join(titles) + some, item.left or None]
