"""Hashes of the code behind a result: some definitions, all that they use, and the libraries among that.

The source is read and never imported. A method counts once its class is used and any used code mentions
its name, which errs towards counting too many.
"""

import re
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import mci_assets
from mci_assets.core.errors import InputError
from mci_assets.core.files import content_hash, short_hash
from mci_assets.store.source import Definition, Module, read_module

# These decide where and when work is done, and never its result.
PLUMBING = (
    "mci_assets.store.",
    *(f"mci_assets.core.{name}." for name in ("errors", "files", "hardware", "hub", "progress")),
    *(f"{library}." for library in ("filelock", "huggingface_hub", "pydantic", "pydantic_core")),
)
# Any other base from a library may call methods that our own code never mentions.
PASSIVE_BASES = ("abc.", "typing.")
CALLED_BY_LIBRARIES = ("forward", "close", "read", "write")


@dataclass(frozen=True, eq=False)
class Fingerprint:
    source: str
    """The same on every machine, so that a saved model can be held to it."""
    libraries: frozenset[str]
    files: Mapping[Path, int]
    """Each file that was read, with its time."""

    @cached_property
    def with_libraries(self) -> str:
        return _hash([self.source, *(f"{name} {_version(name)}" for name in sorted(self.libraries))])

    def require_unedited(self) -> None:
        """Refuse to work where the code in memory may not be the code that was hashed."""
        for file, read_ns in self.files.items():
            with suppress(FileNotFoundError):  # A cluster's worker may be installed elsewhere.
                modified_ns = file.stat().st_mtime_ns
                if modified_ns != read_ns or mci_assets.IMPORTED_AT_NS < modified_ns < time.time_ns():
                    raise InputError(f"{file} was changed while this program ran. Start the program again.")


def name_of(code: Any) -> str:
    return f"{code.__module__}:{code.__qualname__}"


@cache
def fingerprint(*roots: str, without: frozenset[str] = frozenset()) -> Fingerprint:
    """Hash `module:function`, `module:Class` or `module:Class.method`, but for the functions `without`."""
    reach = _Reach({"mci_assets", *(root.replace(":", ".").partition(".")[0] for root in roots)}, without)
    for root in roots:
        module, _, name = root.partition(":")
        found = _module(module)
        if not found or name.partition(".")[0] not in {*found.definitions, *found.imports}:
            raise LookupError(f"There is no source for {root}: define it at the top level of a module.")
        reach.follow(root)
        reach.words.update(name.split(".")[1:])
    reach.finish()
    texts = sorted({definition.text for definition in reach.definitions} - {""})
    data = sorted(content_hash(file) for file in reach.files if file.suffix != ".py")
    libraries = {name.partition(".")[0] for name in reach.foreign} - sys.stdlib_module_names
    return Fingerprint(_hash([*texts, *sorted(reach.foreign), *data]), frozenset(libraries), reach.files)


class _Reach:
    """Gathers all that some code can run."""

    def __init__(self, packages: set[str], without: frozenset[str]) -> None:
        self._packages, self._seen = packages, set(without)
        self._waiting: list[Definition] = []
        self.definitions: set[Definition] = set()
        self.words = {"", *CALLED_BY_LIBRARIES}
        self.foreign: set[str] = set()
        self.files: dict[Path, int] = {}

    def follow(self, name: str) -> None:
        dotted = name.replace(":", ".")
        if name in self._seen or f"{dotted}.".startswith(PLUMBING):
            return
        self._seen.add(name)
        if dotted.partition(".")[0] not in self._packages:
            self.foreign.add(dotted)
        elif ":" in name:
            place, _, inner = name.partition(":")
            self._follow_within(_module(place), inner)
        else:
            parts = dotted.split(".")
            depth = next((n for n in range(len(parts), 1, -1) if _module(".".join(parts[:n]))), 1)
            self.follow(f"{'.'.join(parts[:depth])}:{'.'.join(parts[depth:]) or '*'}")

    def finish(self) -> None:
        while self._waiting:
            while self._waiting:
                self._take(self._waiting.pop())
            self._waiting = [
                method
                for owner in self.definitions
                for called_as in owner.methods.keys() & self.words
                for method in owner.methods[called_as]
                if method not in self.definitions
            ]

    def _follow_within(self, module: Module | None, name: str) -> None:
        if module is None:
            return
        first = name.partition(".")[0]
        self.files[module.file] = module.modified_ns
        if first in module.imports:
            self.follow(module.absolute(name, {}))
        if first == "*":
            for each in [*module.definitions, *module.imports]:
                self.follow(f"{module.name}:{each}")
        elif first not in module.definitions and "*" in module.imports:
            self.follow(module.imports["*"].replace("*", name))
        self._waiting += [*module.definitions.get(first, []), *module.definitions.get("", [])]

    def _take(self, definition: Definition) -> None:
        if definition in self.definitions:
            return
        self.definitions.add(definition)
        self.words |= definition.words
        for base in definition.bases:
            if base.replace(":", ".").partition(".")[0] not in self._packages:
                self.words.update(() if base.startswith(PASSIVE_BASES) else definition.methods)
        for name in definition.names:
            self.follow(name)
        if f"{definition.module.name}:__file__" in definition.names:
            for file in _data_files(definition):
                self.files[file] = file.stat().st_mtime_ns
                if file.suffix == ".html":  # A template calls methods too.
                    self.words.update(re.findall(r"\.(\w+)", file.read_text(encoding="utf-8")))


def _data_files(definition: Definition) -> list[Path]:
    """Give the files beside a module that a definition names, or failing that all of them."""
    folder = definition.module.file.parent
    beside = [path for path in folder.iterdir() if not path.name.startswith((".", "__"))]
    named = [path for path in beside if any(w.partition("/")[0] == path.name for w in definition.words)]
    files = [file for path in named for file in (path, *path.rglob("[!.]*"))] or beside
    return [file for file in files if file.is_file() and file.suffix not in (".py", ".pyc")]


@cache
def _module(name: str) -> Module | None:
    top, *inner = name.split(".")
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    places = [Path(folder, *inner) for folder in (spec and spec.submodule_search_locations) or ()]
    files = [file for place in places for file in (place / "__init__.py", place.with_suffix(".py"))]
    files += [Path(file)] if (file := getattr(sys.modules.get(name), "__file__", None)) else []
    files += [Path(spec.origin)] if spec and spec.origin and not inner else []
    return next((read_module(name, f) for f in files if f.suffix == ".py" and f.is_file()), None)


@cache
def _version(library: str) -> str | None:
    """Leave out a build's mark, such as +cpu, since the device makes nothing stale."""
    with suppress(metadata.PackageNotFoundError):
        return metadata.version(library).partition("+")[0]
    marks = [f"\n{library}{end}" for end in ("/", ".py,", "\n")]
    providers = {package.name for package, listing in _listings() if any(m in listing for m in marks)}
    return " ".join(map(metadata.version, sorted(providers))) or None


@cache
def _listings() -> list[tuple[metadata.Distribution, str]]:
    """Give the names that each package installs. `packages_distributions` takes ten times as long."""
    return [
        (package, f"\n{package.read_text('top_level.txt') or package.read_text('RECORD')}\n")
        for package in metadata.distributions()
    ]


def _hash(parts: Iterable[str]) -> str:
    return short_hash("\n".join(parts), 16)
