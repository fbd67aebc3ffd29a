"""The diagram of who was listed, who was left out and why, and who was analysed."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mci_assets.evaluation.small_groups import FEWEST_SHOWN
from mci_assets.report.cohort_tables import TRAINED, Flow, InclusionStatus, is_few
from mci_assets.task.tables_and_figures import Figure, new_drawing, to_svg

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_REASONS = 6
WIDTH_IN, BOX_IN, SIDE_IN, STEM_IN = 5.6, 3.3, 1.2, 0.7
LINE_IN, PADDING_IN, GAP_IN = 0.17, 0.09, 0.16
LETTERS_PER_IN = 13
LINE_COLOUR = "#56616c"


def flow_diagram(statuses: Sequence[InclusionStatus], class_names: tuple[str, str]) -> Figure:
    flow = Flow.of(statuses)
    lost = [len(people) for people in flow.left_out.values()]
    sizes = [len(flow.trained), len(flow.held_out), *lost]
    boxes = [["Listed", _people(sizes)]]
    if lost:
        boxes.append([f"Left out: {_people(lost)}", *_reasons(flow)])
    if flow.held_out:
        boxes.append(["Held out as the test set", _by_diagnosis(flow.held_out, class_names)])
    boxes.append([TRAINED, _by_diagnosis(flow.trained, class_names)])
    caption = (
        "A person is left out when none of their recordings could be used, and is counted under the first "
        "reason."
        if lost
        else "Nobody who was listed was left out."
    )
    if any(map(is_few, sizes)):
        caption += (
            f" Counts under {FEWEST_SHOWN} are hidden, so totals that hold them are given as ranges. "
            "The study's own recordings.csv has every reason."
        )
    return Figure("flow", "Flow of participants", caption, _draw(boxes))


def _people(parts: Sequence[int]) -> str:
    """Give a total as no more than follows from its parts, of which the small ones are hidden."""
    shown, hidden = sum(part for part in parts if not is_few(part)), sum(map(is_few, parts))
    if not hidden:
        return f"{shown} people"
    if hidden == 1 and not shown:
        return f"under {FEWEST_SHOWN} people"
    return f"{shown + hidden} to {shown + hidden * (FEWEST_SHOWN - 1)} people"


def _reasons(flow: Flow) -> Iterator[str]:
    sizes = {reason: len(people) for reason, people in flow.left_out.items()}
    # In order of their true sizes, the hidden ones would narrow each other down.
    ranked = sorted(sizes, key=lambda reason: (-max(sizes[reason], FEWEST_SHOWN - 1), reason))
    for reason in ranked[:MOST_REASONS]:
        yield f"• {_people([sizes[reason]])}: {reason}"
    if rest := ranked[MOST_REASONS:]:
        yield f"• {_people([sizes[reason] for reason in rest])}: other reasons"


def _by_diagnosis(people: Sequence[InclusionStatus], class_names: tuple[str, str]) -> str:
    labels = [person.label for person in people]
    normal, impaired = labels.count(0), labels.count(1)
    split = f" ({impaired} {class_names[1]}, {normal} {class_names[0]})"
    return _people([len(labels)]) + split * (min(normal, impaired) >= FEWEST_SHOWN)


def _draw(boxes: Sequence[Sequence[str]]) -> str:
    """The first and last boxes stand on the stem, and the others branch from it. Places are in inches."""
    spans = [(0.0, BOX_IN), *[(SIDE_IN, WIDTH_IN - SIDE_IN)] * (len(boxes) - 2), (0.0, BOX_IN)]
    wrapped = [_wrapped(box, width) for box, (_, width) in zip(boxes, spans, strict=True)]
    heights = [len(lines) * LINE_IN + 2 * PADDING_IN for lines in wrapped]
    gap = GAP_IN if len(boxes) > 2 else 2 * GAP_IN
    tops = [sum(heights[:place]) + place * gap for place in range(len(boxes))]
    drawing = new_drawing(WIDTH_IN, tops[-1] + heights[-1])
    drawing.set_layout_engine("none")
    axes = drawing.add_axes((0.005, 0.01, 0.99, 0.98), xlim=(0, WIDTH_IN), ylim=(tops[-1] + heights[-1], 0))
    axes.set_axis_off()
    _arrow(axes, (STEM_IN, heights[0]), (STEM_IN, tops[-1]))
    for lines, (left, width), top, height in zip(wrapped, spans, tops, heights, strict=True):
        fill = "white" if left else "#eef3f7"
        axes.bar(left, height, width, top, align="edge", fc=fill, ec=LINE_COLOUR, lw=0.8, clip_on=False)
        if left:
            _arrow(axes, (STEM_IN, top + height / 2), (left, top + height / 2))
        for number, line in enumerate(lines):
            place = left + PADDING_IN, top + PADDING_IN + (number + 0.5) * LINE_IN
            axes.text(*place, line, va="center", weight="normal" if number else "bold")
    return to_svg(drawing)


def _wrapped(box: Sequence[str], width_in: float) -> list[str]:
    letters = int(width_in * LETTERS_PER_IN)
    return [
        line
        for text in box
        for line in textwrap.wrap(text, letters, subsequent_indent="   ", max_lines=3, placeholder="…")
    ]


def _arrow(axes: "Axes", start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": LINE_COLOUR, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)
