"""How many people an interval of a given width takes."""

import math
from bisect import bisect_left

from mci_assets.evaluation.metrics import auc_interval
from mci_assets.evaluation.settings import FEWEST_PER_CLASS

MOST_PEOPLE = 10**7


def people_needed(area: float, impaired_share: float, width: float) -> int:
    """Give the fewest people whose cross-validated AUC would have a 95% interval no wider than this."""

    def is_enough(people: int) -> bool:
        impaired = math.ceil(people * impaired_share - 0.5)
        if min(impaired, people - impaired) < FEWEST_PER_CLASS:
            return False
        low, high = auc_interval(area, impaired, people - impaired)
        return high - low <= width

    return bisect_left(range(MOST_PEOPLE), True, key=is_enough)
