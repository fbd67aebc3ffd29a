"""Runs the calls that the store lacks, and counts the work."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from mci_assets.store.digests import Digests, Seen
from mci_assets.store.entries import compute, entry_path, load, store_in
from mci_assets.store.fingerprints import Fingerprint, fingerprint, name_of
from mci_assets.store.settings import ComputeSettings
from mci_assets.store.steps import Call, Exclusion, Step, Stored
from mci_assets.store.workers import run_parallel

T = TypeVar("T")


class Count(NamedTuple):
    computed: int = 0
    reused: int = 0


class NoResult(RuntimeError):
    """A step that always has a result gave none. Under `IdleRunner`, it has not run yet."""


class Runner:
    """Gives the results of calls. `folder` holds the store and the remembered file hashes."""

    def __init__(
        self, folder: Path, workers: int | ComputeSettings | None = None, digests: Digests | None = None
    ) -> None:
        self.store = store_in(folder)
        self.digests = digests or Digests(folder)
        self._compute = workers if isinstance(workers, ComputeSettings) else ComputeSettings(workers=workers)
        self._results: dict[Path, Stored[Any] | Exclusion] = {}
        self.revisions: dict[str, str | None] = {}
        """The pretrained models behind all that was asked for."""
        self.note_use: Callable[[Iterable[str]], None] = lambda _: None
        """Is told of entries, relative to the store, before they are loaded or computed."""
        self._code: dict[Path, Fingerprint] = {}
        self._computed: set[Path] = set()
        self._uncounted: set[Path] = set()
        self._asked: dict[str, dict[Step[..., Any], set[Path]]] = defaultdict(lambda: defaultdict(set))

    def map(
        self, asset: str, calls: Iterable[Call[T] | Exclusion], counted: bool = True
    ) -> list[Stored[T] | Exclusion]:
        """Give a result per call, counted under `asset`. An exclusion from an earlier step passes through.

        Counts are of recordings, so a step that is called several times for one is not `counted`.
        """
        calls, tables = list(calls), dict[int, str]()
        entries = [call if isinstance(call, Exclusion) else self._entry(call, tables) for call in calls]
        self.digests.save()
        wanted = {
            e: c for e, c in zip(entries, calls, strict=True) if isinstance(e, Path) and isinstance(c, Call)
        }
        for entry, call in wanted.items():
            (self._asked[asset][call.step] if counted else self._uncounted).add(entry)
        self.note_use(entry.relative_to(self.store).as_posix() for entry in wanted)
        if missing := {entry: call for entry, call in wanted.items() if not self._load(call, entry)}:
            self._fill(asset, missing, len(wanted))
        return [self._results[entry] if isinstance(entry, Path) else entry for entry in entries]

    def require(self, asset: str, calls: Iterable[Call[T]]) -> list[Stored[T]]:
        """Like `map`, for steps that work on a whole cohort and so exclude nothing."""
        results = self.map(asset, calls)
        stored = [result for result in results if isinstance(result, Stored)]
        if len(stored) < len(results):
            raise NoResult(f"A step of {asset} excluded a whole cohort")
        return stored

    def has(self, call: Call[Any]) -> bool:
        """Say whether a call's outcome is stored. Computes and counts nothing."""
        return self._load(call, self._entry(call, {}))

    def counts(self) -> dict[str, Count]:
        """Count each asset's results. Two steps on one recording count once."""
        counts = {}
        for asset, steps in self._asked.items():
            computed = max(len(entries & self._computed) for entries in steps.values())
            counts[asset] = Count(computed, max(map(len, steps.values())) - computed)
        return counts

    def entries(self) -> list[str]:
        """List the entries that were asked for, relative to the store."""
        used = {entry for steps in self._asked.values() for entries in steps.values() for entry in entries}
        return sorted(entry.relative_to(self.store).as_posix() for entry in used | self._uncounted)

    def _entry(self, call: Call[Any], tables: dict[int, str]) -> Path:
        seen = Seen(revisions=self.revisions, download=True, tables=tables)
        arguments = self.digests.of([call.args, call.kwargs], seen)
        code = fingerprint(name_of(call.step.function), *sorted(map(name_of, seen.classes)))
        entry = entry_path(self.store, call.step.name, self.digests.of([code.with_libraries, arguments]))
        self._code[entry] = code
        return entry

    def _load(self, call: Call[Any], entry: Path) -> bool:
        if entry not in self._results and (result := load(call, entry)):
            self._results[entry] = result
        return entry in self._results

    def _fill(self, asset: str, missing: Mapping[Path, Call[Any]], batch_size: int) -> None:
        steps = {call.step for call in missing.values()}
        # A lone call gets all of this machine's cores. But training is sensitive to the number of
        # threads, so the last fit of an interrupted batch must run as the others did.
        is_lone = (batch_size if any(step.trains for step in steps) else len(missing)) == 1
        here = not any(step.in_workers for step in steps) or (is_lone and not self._compute.cluster)
        jobs = [(call, entry, self._code[entry]) for entry, call in missing.items()]
        model_bytes = max(call.model_bytes for call in missing.values())
        brief = all(call.is_brief for call in missing.values())
        run_parallel(compute, jobs, asset, self._compute, here, self.store.parent, model_bytes, brief)
        self._computed.update(missing)
        for entry, call in missing.items():
            if not self._load(call, entry):
                raise RuntimeError(
                    f"The result of {call.step.name} is not in this machine's store, or is mistyped"
                )


class IdleRunner(Runner):
    """Computes nothing, and so shows which stored entries a task can still reach."""

    def _fill(self, asset: str, missing: Mapping[Path, Call[Any]], batch_size: int) -> None:
        self._results |= dict.fromkeys(missing, Exclusion("not computed"))
