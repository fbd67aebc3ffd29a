"""How many themes share the 5% chance of a false verdict."""

from mci_assets.study.inputs import Inputs, Theme


def is_primary(inputs: Inputs, theme: Theme) -> bool:
    return (
        inputs.params.evaluation.primary_theme or ""
    ).casefold() == f"{theme.task}/{theme.name}".casefold()


def themes_tested(inputs: Inputs, theme: Theme) -> int:
    """Count the themes that list enough people for a verdict. The primary theme stands alone."""
    if is_primary(inputs, theme) or not theme.has_enough_people:
        return 1
    return sum(each.has_enough_people for each in inputs.themes)
