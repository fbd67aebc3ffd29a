"""How much room a table needs, as classes of report.css. The page has no script that could measure it."""

from mci_assets.core.pages import cell
from mci_assets.task.table_cells import Cell, Numbers
from mci_assets.task.tables_and_figures import Table

LONGEST_UNBROKEN_WORD = 13
SHORTEST_SENTENCE = 29
GAP_LETTERS = 2
FITTING_LETTERS = {"": 34, "wide": 72, "wider": 116}
"""What fits across a phone, a tablet, and a sheet of A4 or a desktop's page."""


def width_class(table: Table) -> str:
    columns = zip(table.columns, *table.rows, strict=True)
    letters = sum(max(map(_unbroken_letters, column)) + GAP_LETTERS for column in columns)
    return next((name for name, most in FITTING_LETTERS.items() if letters <= most), "widest")


def cell_classes(value: Cell) -> str:
    """A long word may break anywhere, which a number never does. A sentence gets a card's whole width."""
    fitting = {"long": _has_long_word(value), "text": len(cell_text(value)) >= SHORTEST_SENTENCE}
    return " ".join(name for name, fits in fitting.items() if fits)


def cell_text(value: Cell) -> str:
    """Keep the two ends of an interval on one line."""
    return value.text.replace(" to ", "\u00a0to\u00a0") if isinstance(value, Numbers) else cell(value)


def _longest_word(value: Cell) -> int:
    return max(map(len, cell_text(value).split(" ")))


def _has_long_word(value: Cell) -> bool:
    return isinstance(value, str) and _longest_word(value) > LONGEST_UNBROKEN_WORD


def _unbroken_letters(value: Cell) -> int:
    return LONGEST_UNBROKEN_WORD if _has_long_word(value) else _longest_word(value)
