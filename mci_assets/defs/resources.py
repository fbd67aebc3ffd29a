"""The study as a Dagster resource, and the wall that keeps patient details out of Dagster's records."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

from mci_assets.analysis.open_study import OpenStudy
from mci_assets.core.errors import InputError
from mci_assets.core.files import write_text
from mci_assets.core.storage_errors import storage_errors_named
from mci_assets.store.locking import exclusive
from mci_assets.study.folder import Study

STUDY_VARIABLE = "MCI_STUDY"


def served_study() -> Study:
    """The study of this Dagster process: the one that `mci ui` names, or the working directory."""
    return Study(Path(os.environ.get(STUDY_VARIABLE, ".")).resolve())


@dg.resource(description="The study's inputs and store, locked for the length of a run.")
def study_resource() -> Iterator[OpenStudy]:
    study = served_study()
    with exclusive(study.private):
        yield OpenStudy(study)


@contextmanager
def redact_errors(opened: OpenStudy) -> Iterator[None]:
    """Fail without the error's own words, which may name a file or a person. The study keeps those."""
    try:
        with storage_errors_named(opened.study.private):
            yield
    except Exception as error:  # noqa: BLE001  Raised again below.
        opened.failure = error
        is_input = isinstance(error, InputError)
        write_text(opened.study.last_failure, str(error) if is_input else traceback.format_exc())
        where = "".join(
            f"\n  {frame.filename}:{frame.lineno} in {frame.name}"
            for frame in traceback.extract_tb(error.__traceback__)
        )
        cause = "The study's input has a problem." if is_input else f"{type(error).__name__} at:{where}\n"
        failure = dg.Failure(f"{cause} Run `mci status` in the study for the details.")
        try:
            raise failure from None
        finally:
            failure.__context__ = None  # Dagster records the context even where it is suppressed.
