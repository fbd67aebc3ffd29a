"""Steps: plain functions whose results are kept in the store under a hash of their arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from inspect import signature
from pathlib import Path
from types import GenericAlias
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter

P = ParamSpec("P")
T = TypeVar("T")

OUTPUT = Path("<output>")
"""Pass this as a keyword argument, and the function gets a folder for its bulky files.

The folder outlives an interruption, so a long step can resume from what it finds there.
"""


@dataclass(frozen=True)
class Step(Generic[P, T]):
    """A module-level function that returns something pydantic can write as JSON.

    Its key covers its own source, all that it calls, the libraries among that, and its arguments.
    `in_workers=False` suits work too slight to pay for starting a process.
    `trains` marks fitting, whose result may vary with the number of threads.
    `model_bytes` is the memory of the network that it runs, or a function of its arguments by name.
    `is_brief` tells from those arguments whether a call ends sooner than a worker would start.
    """

    name: str
    function: Callable[P, T]
    in_workers: bool = True
    trains: bool = False
    model_bytes: int | Callable[..., int] = 0
    is_brief: Callable[..., bool] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> "Call[T]":
        outputs = [name for name, value in kwargs.items() if value is OUTPUT]
        return Call(self, args, {name: kwargs[name] for name in kwargs if name not in outputs}, outputs)


@dataclass(frozen=True)
class Call(Generic[T]):
    """A step with its arguments, not yet run."""

    step: Step[..., T]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outputs: list[str]

    @property
    def model_bytes(self) -> int:
        return size(**self._by_name) if callable(size := self.step.model_bytes) else size

    @property
    def is_brief(self) -> bool:
        return bool(self.step.is_brief and self.step.is_brief(**self._by_name))

    @property
    def _by_name(self) -> dict[str, Any]:
        return signature(self.step.function).bind_partial(*self.args, **self.kwargs).arguments


@dataclass(frozen=True)
class Stored(Generic[T]):
    """A step's result, and its entry in the store, which is a folder if the step wrote files."""

    value: T
    folder: Path


@dataclass(frozen=True)
class Exclusion:
    """Stands in for the result of a recording that cannot be used."""

    reason: str


@cache
def result_codec(function: Callable[..., Any]) -> TypeAdapter[tuple[Any]]:
    """Read and write a function's result. The tuple lets one configuration reach nested dataclasses."""
    returned = get_type_hints(function)["return"]
    wrapped: Any = GenericAlias(tuple, (returned,))
    return TypeAdapter(wrapped, config=ConfigDict(ser_json_inf_nan="constants"))
