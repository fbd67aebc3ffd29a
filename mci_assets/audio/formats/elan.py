"""ELAN's annotation files."""

from rustling.elan import ELAN, Annotation

from mci_assets.audio.formats.document import Document
from mci_assets.audio.formats.tiers import LEVELS, Tier, read_tiers, tier_kind
from mci_assets.audio.transcript import Line
from mci_assets.core.errors import Unusable


def read_elan(text: str) -> Document:
    """Take the independent tiers. One that only numbers or bounds the turns has its words in a child."""
    if "</ANNOTATION_DOCUMENT>" not in text:
        raise Unusable("the ELAN file is damaged or cut short")
    try:
        (found,) = ELAN.from_strs([text], parallel=False).tiers()
    except ValueError as error:
        raise Unusable("the ELAN file is damaged or cut short") from error
    by_id = {one.id: one for tier in found.values() for one in tier.annotations}
    tiers = []
    for tier in found.values():
        if tier.parent_id is None:
            speaker, kind = tier_kind(tier.id)
            name, annotations = tier.id, tier.annotations
            children = [found[child] for child in tier.child_ids or () if tier_kind(child)[1] in LEVELS]
            if children and (kind == "ref" or not any(one.value.strip() for one in annotations)):
                name, annotations = f"text@{speaker}", children[0].annotations
            lines = [_line(one, by_id) for one in annotations if one.value.strip()]
            tiers.append(Tier(name, lines, tier.participant))
    return read_tiers(tiers, "ELAN file")


def _line(annotation: Annotation, by_id: dict[str, Annotation]) -> Line:
    timed = annotation if annotation.start_time is not None else by_id.get(annotation.parent_id or "")
    if timed is None or timed.start_time is None or timed.end_time is None:
        return Line(annotation.value)
    return Line(annotation.value, timed.start_time / 1000, timed.end_time / 1000)
