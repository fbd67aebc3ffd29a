"""The statistics of a theme as whole tables, for results/ and for Python. They hold no id."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from mci_assets.analysis.theme_statistics import Statistics
from mci_assets.core.csv_files import write_records
from mci_assets.evaluation.statistics.differences import q_values
from mci_assets.evaluation.statistics.slopes import Slope

Row = dict[str, str | int | float | None]


def write_statistics(folder: Path, statistics: Statistics) -> None:
    for name, rows in statistics_rows(statistics).items():
        if rows:
            write_records(folder / f"{name}.csv", rows)


def statistics_rows(statistics: Statistics) -> dict[str, list[Row]]:
    """Give each table by its file's name. One that the data does not allow is empty."""
    differences = [asdict(difference) for difference in statistics.differences]
    return {
        "group_differences": [{name: row[name] for name in row if name != "sd"} for row in differences],
        "control_effects": [asdict(effect) for effect in statistics.control_effects],
        "reliability": [asdict(found) for found in statistics.reliability],
        "slopes": list(_slope_rows(statistics.slopes)),
    }


def _slope_rows(slopes: Sequence[Slope]) -> Iterator[Row]:
    own = q_values([slope.per_year.p for slope in slopes], [slope.group for slope in slopes])
    compared = [(slope.against_controls.p, slope.group) for slope in slopes if slope.against_controls]
    against = iter(q_values([p for p, _ in compared], [group for _, group in compared]))
    for slope, q in zip(slopes, own, strict=True):
        row: Row = {"measure": slope.measure, "group": slope.group, "people": slope.people}
        row |= dict(zip(("slope", "low", "high", "p", "q"), (*slope.per_year, q), strict=True))
        difference = (*slope.against_controls, next(against)) if slope.against_controls else (None,) * 5
        names = (f"difference{part}" for part in ("", "_low", "_high", "_p", "_q"))
        yield row | dict(zip(names, difference, strict=True))
