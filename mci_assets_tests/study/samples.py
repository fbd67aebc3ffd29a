"""The sample layouts, and what the product reads from them."""

import pytest

from mci_assets.core.errors import InputError
from mci_assets.store.digests import Digests
from mci_assets.study.folder import Study
from mci_assets.study.reading import read_inputs
from samples.layouts import (  # noqa: F401
    PEOPLE,
    RECORDINGS,
    adress,
    adresso,
    captions,
    chat,
    noise,
    redcap,
    small_study,
    taukadial,
    workbook,
    write,
)


def read(root):
    return read_inputs(Study.at(root), Digests(root / ".mci"))


def entries(root):
    return [entry for theme in read(root).themes for entry in theme.entries]


def problems(root):
    with pytest.raises(InputError) as raised:
        read(root)
    return list(raised.value.problems)


def snapshot(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()
    }
