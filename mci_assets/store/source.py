"""A module's source as definitions: what each one says, comments and types aside, and what it names."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import resolve_name
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
NAMING = (ast.Name, ast.Attribute)

# Types say which classes are used, but change no result themselves.
UNHASHED_FIELDS = {"annotation", "returns", "type_comment", "ctx", "kind"}
PLAIN_DECORATORS = {"property", "cached_property", "classmethod", "staticmethod", "abstractmethod"}


@dataclass(eq=False)
class Definition:
    """A top-level statement, a class without its methods, or one method."""

    module: "Module"
    nodes: list[ast.AST]
    owner: str = ""
    counts: bool = True
    """A setting's default does not: its value is hashed wherever it is used."""
    methods: dict[str, list["Definition"]] = field(default_factory=dict)
    bases: list[str] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return self.owner + _spelt(self.nodes) if self.counts else ""

    @cached_property
    def names(self) -> set[str]:
        """The dotted names that it uses, with the imports inside it written out."""
        inner = self._inner
        local = {alias: to for n in inner if isinstance(n, Import) for alias, to in self.module.imported(n)}
        continued = {node.value for node in inner if isinstance(node, ast.Attribute)}
        dotted = {_dotted(n) for n in inner if isinstance(n, NAMING) and n not in continued} - {""}
        return {self.module.absolute(name, local) for name in dotted}

    @cached_property
    def words(self) -> set[str]:
        """Its attributes and strings, any of which may name a method or a file."""
        inner = self._inner
        strings = {n.value for n in inner if isinstance(n, ast.Constant) and isinstance(n.value, str)}
        return strings | {node.attr for node in inner if isinstance(node, ast.Attribute)}

    @cached_property
    def _inner(self) -> list[ast.AST]:
        return _within(self.nodes)


class Module:
    def __init__(self, name: str, file: Path) -> None:
        self.name, self.file, self.modified_ns = name, file, file.stat().st_mtime_ns
        self.imports: dict[str, str] = {}
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        """By the name that they bind. Statements that bind none are under "", and always count."""
        for statement in ast.parse(file.read_bytes()).body:
            self._add(statement)

    def imported(self, statement: Import) -> Iterator[tuple[str, str]]:
        """Give each name that an import binds, with the dotted name that it stands for."""
        for alias in statement.names:
            if isinstance(statement, ast.ImportFrom):
                package = self.name if self.file.stem == "__init__" else self.name.rpartition(".")[0]
                origin = resolve_name("." * statement.level + (statement.module or ""), package)
                yield alias.asname or alias.name, f"{origin}.{alias.name}"
            else:
                top = alias.name.partition(".")[0]
                yield alias.asname or top, alias.name if alias.asname else top

    def absolute(self, name: str, local: dict[str, str]) -> str:
        first, dot, rest = name.partition(".")
        origin = local.get(first) or self.imports.get(first)
        return origin + dot + rest if origin else f"{self.name}:{name}"

    def _add(self, statement: ast.stmt) -> None:
        if isinstance(statement, Function):
            self.definitions[statement.name].append(Definition(self, [statement]))
        elif isinstance(statement, ast.ClassDef):
            self.definitions[statement.name].append(self._class(statement))
        elif not _is_docstring(statement):
            inner = _within([statement])
            imports = [node for node in inner if isinstance(node, Import)]
            self.imports.update(pair for node in imports for pair in self.imported(node))
            bound = {n.id for n in inner if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            bound |= {node.name for node in inner if isinstance(node, Function | ast.ClassDef)}
            for name in bound or ([] if imports else [""]):
                self.definitions[name].append(Definition(self, [statement]))

    def _class(self, node: ast.ClassDef) -> Definition:
        bases = [_dotted(base.value if isinstance(base, ast.Subscript) else base) for base in node.bases]
        rest = [statement for statement in node.body if not isinstance(statement, Function)]
        head = Definition(self, [*node.decorator_list, *node.bases, *node.keywords, *rest], node.name)
        head.counts = not any(base.endswith("Settings") for base in bases)
        head.bases = [self.absolute(base, {}) for base in bases]
        for method in (statement for statement in node.body if isinstance(statement, Function)):
            is_plain = all(_dotted(decorator) in PLAIN_DECORATORS for decorator in method.decorator_list)
            called_as = method.name if is_plain and not re.fullmatch("__.*__", method.name) else ""
            head.methods.setdefault(called_as, []).append(Definition(self, [method], node.name))
        return head


read_module = cache(Module)


def _within(nodes: list[ast.AST]) -> list[ast.AST]:
    """List these nodes and all below them, as `ast.walk` does in three times as long."""
    found = [*nodes]
    for node in found:
        for name in node._fields:
            if isinstance(value := getattr(node, name, None), list):
                found += [item for item in value if isinstance(item, ast.AST)]
            elif isinstance(value, ast.AST) and name != "ctx":
                found.append(value)
    return found


def _dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return (start := _dotted(node.value)) and f"{start}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _spelt(node: object) -> str:
    """Write code out alike on every Python version, which `ast.dump` does not."""
    if isinstance(node, list):
        return f"[{','.join(_spelt(n) for n in node if not (_is_docstring(n) or isinstance(n, Import)))}]"
    if isinstance(node, ast.JoinedStr):
        return "f" + _spelt([part for part in node.values if getattr(part, "value", None) != ""])
    if not isinstance(node, ast.AST):
        return ascii(node)
    parts = [
        f"{name}={_spelt(value)}"
        for name in node._fields
        if name not in UNHASHED_FIELDS and (value := getattr(node, name, None)) not in (None, [])
    ]
    return f"{type(node).__name__}({','.join(parts)})"
