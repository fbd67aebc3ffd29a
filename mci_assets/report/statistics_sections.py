"""What the report shows of a theme's statistics: the leading measures, where the CSV files have them all."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mci_assets.analysis.theme_statistics import Statistics
from mci_assets.core.text import listed
from mci_assets.evaluation.statistics.design import is_complete
from mci_assets.evaluation.statistics.differences import Difference, compared
from mci_assets.evaluation.statistics.visits import Visits
from mci_assets.report.statistics_files import statistics_rows
from mci_assets.report.wording import confound_names
from mci_assets.task.table_cells import Cell, estimate, p_value
from mci_assets.task.tables_and_figures import (
    BASELINE_COLOUR,
    MCI_COLOUR,
    Figure,
    Table,
    TableOrFigure,
    new_drawing,
    to_svg,
)

Row = Mapping[str, Any]

MOST_IN_TABLE = 8
MOST_IN_PLOT = 20
LEVEL = 0.05
INTERVAL = " (95% interval)"
Q = f"q is p corrected for the number of measures: under {LEVEL}, chance is an unlikely cause."
STYLES = [(MCI_COLOUR, "o"), ("#6b3fa0", "s"), ("#2c7d4f", "D"), ("#8c6d1f", "^"), ("#333333", "v")]


def statistics_sections(
    statistics: Statistics, visits: Visits, people: int
) -> dict[str, list[TableOrFigure]]:
    """`people` is the number behind the theme's AUC."""
    rows = statistics_rows(statistics)
    differing = [*_differences(rows["group_differences"], statistics.differences, visits)]
    parts: dict[str, list[TableOrFigure]] = {
        "Which measures differ": differing or [*_control_effects(rows["control_effects"])],
        "Repeated visits": [
            *_reliability(rows["reliability"]),
            *_slopes(rows["slopes"]),
            *_conversion(statistics),
        ],
        "How many more people": [*_people_needed(statistics, people)],
    }
    return {title: items for title, items in parts.items() if items}


def _differences(rows: Sequence[Row], found: Sequence[Difference], visits: Visits) -> Iterator[TableOrFigure]:
    if not rows:
        return
    first, traits = compared(visits)
    counts = Counter(first.groups[is_complete(traits)].tolist())
    shown = sorted({visits.controls, *(difference.group for difference in found)})
    sizes = listed([f"{counts[group]} {group}" for group in shown])
    adjusted = f"allowing for {confound_names(traits.columns)}" if len(traits.columns) else "unadjusted"
    caption = f"Each group less {visits.controls} at the first visit, {adjusted} ({sizes})."
    if traits.isna().any(axis=None):
        caption += " People who lack one of these are left out, and not counted."
    if lacking := [name for name in visits.traits.columns if name not in traits]:
        caption += f" Too little is known of {confound_names(lacking)} to allow for it."
    caption += (
        f" A confound that is not in the tables can lie behind a difference. The effect size is in SDs. {Q}"
    )
    columns = {"group": "Group", "difference": f"Difference{INTERVAL}", "effect_size": "Effect size"}
    columns |= {"p": "p", "q": "q"}
    yield _leading("group_differences", "Differences between the groups", caption, columns, rows, _by_p)
    yield forest_plot(found, _ranked(rows, _by_p)[:MOST_IN_PLOT])


def forest_plot(found: Sequence[Difference], measures: Sequence[str]) -> Figure:
    groups = sorted({difference.group for difference in found})
    drawing = new_drawing(7, 1.1 + len(measures) * (0.1 + 0.12 * len(groups)))
    axes, marks = drawing.subplots(), []
    axes.axvline(0, color=BASELINE_COLOUR, linewidth=0.8)
    for number, group in enumerate(groups):
        colour, marker = STYLES[number % len(STYLES)]
        shown = [d for d in found if d.group == group and d.measure in measures]
        places = [measures.index(d.measure) + 0.7 * ((number + 0.5) / len(groups) - 0.5) for d in shown]
        axes.hlines(
            places, [d.low / d.sd for d in shown], [d.high / d.sd for d in shown], colour, linewidth=1
        )
        fills = [colour if d.q < LEVEL else "white" for d in shown]
        axes.scatter(
            [d.effect_size for d in shown], places, 20, fills, marker=marker, edgecolors=colour, zorder=3
        )
        marks += axes.plot([], [], color=colour, marker=marker, markersize=4, linewidth=1)
    axes.set_yticks(range(len(measures)), [name[:45] for name in measures])
    axes.set(ylim=(len(measures) - 0.5, -0.5), xlabel=f"Difference from {found[0].reference}, in SDs")
    drawing.legend(marks, groups, loc="outside upper right", ncols=4, frameon=False)
    caption = f"Effect sizes with 95% intervals, the smallest p first. A filled mark has q under {LEVEL}."
    return Figure("forest_plot", "Forest plot of the differences", caption, to_svg(drawing))


def _control_effects(rows: Sequence[Row]) -> Iterator[Table]:
    if rows:
        caption = (
            f"Among the controls, the change in a measure for each unit of a trait, given the others. {Q}"
        )
        columns = {"trait": "Trait", "slope": f"Slope{INTERVAL}", "q": "q"}
        yield _leading("control_effects", "Measures and the controls' traits", caption, columns, rows, _by_p)


def _reliability(rows: Sequence[Row]) -> Iterator[Table]:
    if rows:
        caption = (
            "The first two visits of people whose diagnosis stayed the same. An ICC of 1 is full agreement, "
            "and 0 is none. The practice effect is the second visit less the first, with any true change."
        )
        columns = {"people": "People", "icc": f"ICC{INTERVAL}", "practice_effect": "Practice effect"}
        yield _leading("reliability", "The most stable measures", caption, columns, rows, lambda r: -r["icc"])


def _slopes(rows: Sequence[Row]) -> Iterator[Table]:
    if rows:
        caption = f"By first diagnosis, from a mixed model. People are those who came again. {Q}"
        columns = {"group": "Group", "people": "People", "slope": f"Change a year{INTERVAL}", "q": "q"}
        key = "p"
        if any(row["difference"] is not None for row in rows):
            columns |= {"difference": "Less the controls'", "difference_q": "Its q"}
            key = "difference_p"
        yield _leading("slopes", "Change over the years", caption, columns, rows, lambda r: _by_p(r, key))


def _conversion(statistics: Statistics) -> Iterator[Table]:
    columns = {"people": "People", "events": "Converted", "hazard_ratio": f"Hazard ratio{INTERVAL}", "p": "p"}
    if found := statistics.record.get("conversion"):
        caption = (
            "The hazard ratio is how many times as fast people convert for each SD of the model's score at "
            "their first visit. The score comes from a model that had not seen them. 1 is no link."
        )
        rows = [
            [kind, *_cells(row, columns), confound_names(row["adjusted_for"]) or None]
            for kind, row in found.items()
        ]
        yield Table("conversion", "Who converts", caption, ["From", *columns.values(), "Allowing for"], rows)


def _people_needed(statistics: Statistics, people: int) -> Iterator[Table]:
    if statistics.people_needed:
        mix = "in today's proportions" if statistics.is_planned_from_results else "in two equal groups"
        caption = (
            f"The people needed, {mix}, for a 95% interval of this width around an AUC of "
            f"{statistics.planned_auc:.2f}. A width of 0.20 is about 0.10 on either side."
        )
        rows = [[width, needed, needed - people] for width, needed in statistics.people_needed.items()]
        yield Table(
            "people_needed", "Planning the study's size", caption, ["Width", "People", "More than now"], rows
        )


def _cells(row: Row, columns: Mapping[str, str]) -> Iterator[Cell]:
    for name, heading in columns.items():
        if heading.endswith(INTERVAL):
            yield estimate(row[name], row["low"], row["high"])
        else:
            yield p_value(row[name]) if name in ("p", "q", "difference_q") else row[name]


def _by_p(row: Row, key: str = "p") -> float:
    return 1.0 if row[key] is None else float(row[key])


def _ranked(rows: Sequence[Row], rank: Callable[[Row], float]) -> list[str]:
    return list(dict.fromkeys(row["measure"] for row in sorted(rows, key=rank)))


def _leading(
    file: str,
    title: str,
    caption: str,
    columns: Mapping[str, str],
    rows: Sequence[Row],
    rank: Callable[[Row], float],
) -> Table:
    measures = _ranked(rows, rank)
    if len(measures) > MOST_IN_TABLE:
        caption += (
            f" These are the leading {MOST_IN_TABLE} of {len(measures)} measures. {file}.csv has them all."
        )
    shown = [
        [measure, *_cells(row, columns)]
        for measure in measures[:MOST_IN_TABLE]
        for row in rows
        if row["measure"] == measure
    ]
    return Table(f"leading_{file}", title, caption, ["Measure", *columns.values()], shown)
