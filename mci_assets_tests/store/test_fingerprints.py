"""A fingerprint changes with whatever the code can run, and with nothing else."""

import itertools
import os
import time

import pytest

from mci_assets.core.errors import InputError
from mci_assets.store import fingerprints
from mci_assets.store.fingerprints import fingerprint

FILES = {
    "__init__.py": "",
    "step.py": '''
from pathlib import Path
from numpy import mean as centre
from . import shapes
from .helpers import double

LIMIT = 3
NAMES = {"a": 1}
NAMES |= {"b": 2}

def step(values: list) -> float:
    """Say something."""
    from PACKAGE.late import shift

    words = Path(__file__).with_name("words.txt").read_text()  # A comment.
    return double(centre(values)) + shift() + shapes.Square().area() + LIMIT + len(words) + len(NAMES)

def unused():
    return 100
''',
    "helpers.py": "def double(x):\n    return _times(x, 2)\n\ndef _times(x, n):\n    return x * n\n",
    "late.py": "def shift():\n    return 10\n",
    "shapes.py": """
class Shape:
    def __init__(self):
        self.side = 4

class Square(Shape):
    def area(self):
        return self.side**2

    def close(self):
        self.side = None

    def draw(self):
        return "square"
""",
    "words.txt": "cat",
    "other.txt": "dog",
}
NUMBERS = itertools.count()


@pytest.fixture
def hashed(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def hash_with(old="", new="", without=None):
        assert any(old in text for text in FILES.values())
        (package := tmp_path / f"sample_{next(NUMBERS)}").mkdir()
        monkeypatch.syspath_prepend(tmp_path)
        for name, text in FILES.items():
            (package / name).write_text(text.replace(old, new).replace("PACKAGE", package.name))
        left_out = frozenset([f"{package.name}.{without}"] if without else [])
        return fingerprint(f"{package.name}.step:step", without=left_out)

    return hash_with


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("+ LIMIT", "- LIMIT"),
        ("LIMIT = 3", "LIMIT = 4"),
        ('"b": 2', '"b": 0'),
        ("x * n", "x + n"),
        ("return 10\n", "return 11\n"),
        ("side**2", "side**3"),
        ("side = 4", "side = 5"),
        ("import mean", "import median"),
        ("cat", "cow"),
        ("side = None", "side = 0"),
    ],
)
def test_an_edit_to_anything_that_runs_changes_it(hashed, old, new):
    assert hashed(old, new).source != hashed().source


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("A comment.", "Another."),
        ("Say something.", "Say more."),
        ("values: list", "values: tuple"),
        ("LIMIT = 3", "LIMIT = (\n    3\n)"),
        ("return 100", "return 200"),
        ('"square"', '"box"'),
        ("dog", "fox"),
    ],
)
def test_comments_layout_types_and_unused_code_leave_it_alone(hashed, old, new):
    assert hashed(old, new).with_libraries == hashed().with_libraries


def test_a_function_that_is_left_out_takes_its_own_helpers_with_it(hashed):
    assert hashed("x * n", "x + n", "helpers:double").source == hashed(without="helpers:double").source


def test_a_library_s_version_counts_for_the_store_but_not_for_a_saved_model(hashed, monkeypatch):
    before = hashed()
    assert before.libraries == {"numpy"}
    stored_as = before.with_libraries
    monkeypatch.setattr(fingerprints, "_version", lambda _: "99")
    assert hashed().source == before.source
    assert hashed().with_libraries != stored_as


def test_code_edited_under_a_running_program_is_refused(hashed):
    found = hashed()
    os.utime(next(iter(found.files)), (time.time() - 1,) * 2)
    with pytest.raises(InputError, match="Start the program again"):
        found.require_unedited()
