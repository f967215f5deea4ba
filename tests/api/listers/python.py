"""Lists a package's public API as griffe reads it from the source and stubs.

A member that is inherited from a private class is listed under the public one. A private type that
a signature names, such as a TypedDict of options, is listed after a `~`.
"""

from collections.abc import Iterator
from pathlib import Path

import griffe

_HOOKS = {"__post_init__", "__slots__", "__del__", "__repr__", "__all__"}
# Users are given these, though the types of their constructors do not show it.
_NEVER_CONSTRUCTED = {"Admission", "Feed"}


def listing(package: Path) -> set[str]:
    module = griffe.load(package.name, search_paths=[package.parent], allow_inspection=False)
    return set(_Lister(module).lines())


class _Lister:
    def __init__(self, package: griffe.Module) -> None:
        self._package = package
        self._exports = dict(_exports(package))
        self._public = {it.path for it in self._exports.values()}
        self._mentioned: list[griffe.Object] = []

    def lines(self) -> Iterator[str]:
        for path, it in self._exports.items():
            yield from self._describe(path, it)
        # The list grows as it is read.
        for it in self._mentioned:
            yield from self._describe(f"~{it.name}", it)

    def _describe(self, path: str, it: griffe.Object) -> Iterator[str]:
        if it.is_class:
            keywords = [f"{name}={value}" for name, value in it.keywords.items()]
            yield f"{path}: class({', '.join([*self._bases(it), *keywords])}){_decorators(it)}"
            yield from self._members(path, it)
        elif it.is_function:
            for form in it.overloads or [it]:
                yield f"{path}: {self._signature(form)}"
        else:
            annotation = f": {self._code(it.annotation)}" if it.annotation else ""
            is_constant = it.labels != {"instance-attribute"} and it.name != "__version__"
            value = f" = {self._code(it.value)}" if it.value and is_constant else ""
            labels = "".join(f" @{label}" for label in sorted(it.labels & {"property", "writable"}))
            yield f"{path}{annotation}{value}{labels}"
        # In a stub, overloads have no implementation to be listed with.
        for name, forms in it.overloads.items() if it.is_class else ():
            yield from (f"{path}.{name}: {self._signature(form)}" for form in forms)

    def _bases(self, it: griffe.Class) -> Iterator[str]:
        """Those that users can name."""
        for base in it.bases:
            hidden = self._private(base)
            yield from self._bases(hidden) if hidden and hidden.is_class else [self._code(base)]

    def _members(self, path: str, owner: griffe.Class) -> Iterator[str]:
        for name, member in owner.all_members.items():
            if member.inherited and member.final_target.parent.path in self._public:
                continue
            if _is_public(name) and (name != "__init__" or self._is_constructible(owner, member)):
                yield from self._describe(f"{path}.{name}", member)

    def _is_constructible(self, owner: griffe.Class, constructor: griffe.Function) -> bool:
        """Whether users can make all that the constructor takes."""
        names = [name for it in constructor.parameters for name in _names(it.annotation)]
        if owner.name in _NEVER_CONSTRUCTED or "_native" in map(str, names):
            return False
        classes = [it for it in map(self._private, names) if it and it.is_class]
        return all("TypedDict" in self._bases(it) for it in classes)

    def _signature(self, it: griffe.Function) -> str:
        for annotation in [it.returns, *(parameter.annotation for parameter in it.parameters)]:
            self._code(annotation)
        keyword = "async def" if "async" in it.labels else "def"
        return it.signature(return_type=True, name=keyword) + _decorators(it)

    def _code(self, expression: griffe.Expr | str | None) -> str:
        """As text. The private names in it are noted, to be listed too."""
        for found in map(self._private, _names(expression)):
            if found and found not in self._mentioned:
                self._mentioned.append(found)
        return str(expression)

    def _private(self, name: griffe.Expr) -> griffe.Object | None:
        package, _, path = name.canonical_path.partition(".")
        if package != self._package.name:
            return None
        found = _resolved(self._package[path])
        return None if found.is_module or found.path in self._public else found


def _exports(module: griffe.Module) -> Iterator[tuple[str, griffe.Object]]:
    for name, member in module.members.items():
        if not member.is_alias and member.is_module:
            yield from _exports(member) if _is_public(name) else ()
        elif member.is_public or name == "__version__":
            yield member.path, _resolved(member)


def _resolved(it: griffe.Object | griffe.Alias) -> griffe.Object:
    return it.final_target if it.is_alias else it


def _names(expression: griffe.Expr | str | None) -> list[griffe.ExprName]:
    parts = expression.iterate(flat=True) if isinstance(expression, griffe.Expr) else []
    return [it for it in parts if isinstance(it, griffe.ExprName)]


def _is_public(name: str) -> bool:
    return name not in _HOOKS and (name[:1].isalpha() or name.endswith("__"))


def _decorators(it: griffe.Class | griffe.Function) -> str:
    return "".join(f" @{decorator.value}" for decorator in it.decorators)
