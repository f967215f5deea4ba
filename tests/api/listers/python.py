"""Lists a package's public API from its source and stubs, which no Python version reads otherwise.

A member that is inherited from a private class is listed under the public one. A private type that
a signature names, such as a TypedDict of options, is listed after a `~`.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef
_HOOKS = {"__post_init__", "__slots__", "__del__", "__repr__"}
# Users are given these, though the types of their constructors do not show it.
_NEVER_CONSTRUCTED = {"Admission", "Feed"}


@dataclass(frozen=True)
class _Definition:
    module: Path
    name: str
    statements: tuple[ast.stmt, ...]

    @property
    def as_class(self) -> ast.ClassDef | None:
        return self.statements[0] if isinstance(self.statements[0], ast.ClassDef) else None


def listing(package: Path) -> set[str]:
    return set(_Package(package).lines())


class _Package:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._modules = {
            _module_at(file): list(_top_level(ast.parse(file.read_bytes()).body))
            for file in [*folder.rglob("*.py"), *folder.rglob("*.pyi")]
        }
        self._public = dict(self._exports())
        self._mentioned: list[_Definition] = []

    def lines(self) -> Iterator[str]:
        for path, definition in self._public.items():
            yield from self._describe(path, definition) if definition else [path]
        # The list grows as it is read.
        for definition in self._mentioned:
            yield from self._describe(f"~{definition.name}", definition)

    def _exports(self) -> Iterator[tuple[str, _Definition | None]]:
        for module, body in self._modules.items():
            parts = module.relative_to(self._folder.parent).parts
            if any(part.startswith("_") for part in parts):
                continue
            names = [name for name in map(_name_of, body) if _is_public(name)]
            if declared := self._find(module, "__all__"):
                names = [name for name in names if name.startswith("__") and name != "__all__"]
                names += ast.literal_eval(declared.statements[0].value)
            for name in names:
                yield ".".join([*parts, name]), self._find(module, name)

    def _find(self, module: Path, name: str) -> _Definition | None:
        """Follows relative imports to where a name is defined."""
        body = self._modules.get(module, [])
        if statements := tuple(it for it in body if _name_of(it) == name):
            return _Definition(module, name, statements)
        for statement in body:
            if isinstance(statement, ast.ImportFrom) and statement.level:
                start = (module / "__init__" if module.is_dir() else module).parents
                source = start[statement.level - 1].joinpath(*(statement.module or "").split("."))
                for alias in statement.names:
                    if (alias.asname or alias.name) == name and source != module:
                        return self._find(source, alias.name)
        return None

    def _private(self, module: Path, node: ast.AST) -> _Definition | None:
        found = self._find(module, node.id) if isinstance(node, ast.Name) else None
        return None if found in self._public.values() else found

    def _code(self, module: Path, node: ast.AST) -> str:
        """The node as text. The private names in it are noted, to be listed too."""
        for part in ast.walk(node):
            found = self._private(module, part)
            if found and found not in self._mentioned:
                self._mentioned.append(found)
        return ast.unparse(node)

    def _describe(self, path: str, definition: _Definition) -> Iterator[str]:
        if not (node := definition.as_class):
            yield from self._member(path, definition)
            return
        bases, members = self._flatten(definition)
        keywords = [ast.unparse(it) for it in node.keywords]
        yield f"{path}: class({', '.join(bases + keywords)}){_decorators(node)}"
        if "dataclass" in _decorators(node):
            fields = [it for it in node.body if isinstance(it, ast.AnnAssign)]
            for position, field in enumerate(fields):
                yield f"{path}.{_name_of(field)}: argument {position}"
        if node.name in _NEVER_CONSTRUCTED:
            members.pop("__init__", None)
        for name, member in members.items():
            if _is_public(name) and not self._is_internal_constructor(member):
                yield from self._member(f"{path}.{name}", member)

    def _flatten(self, definition: _Definition) -> tuple[list[str], dict[str, _Definition]]:
        """The bases that users can name, and the members with those of the other bases."""
        module, node = definition.module, definition.as_class
        bases: list[str] = []
        members: dict[str, _Definition] = {}
        for base in node.bases:
            parent = self._private(module, base.value if isinstance(base, ast.Subscript) else base)
            if parent and parent.as_class:
                further, inherited = self._flatten(parent)
                bases += further
                members = inherited | members
            else:
                bases.append(self._code(module, base))
        body = [*_attributes(node), *node.body]
        for name in filter(None, map(_name_of, body)):
            members[name] = _Definition(module, name, tuple(s for s in body if _name_of(s) == name))
        return list(dict.fromkeys(bases)), members

    def _is_internal_constructor(self, member: _Definition) -> bool:
        """Whether it takes something that users cannot make."""
        if member.name != "__init__":
            return False
        for part in ast.walk(member.statements[-1].args):
            found = self._private(member.module, part)
            if found and found.as_class and "TypedDict" not in self._flatten(found)[0]:
                return True
            if isinstance(part, ast.Name) and part.id == "_native":
                return True
        return False

    def _member(self, path: str, member: _Definition) -> Iterator[str]:
        functions = [it for it in member.statements if isinstance(it, Function)]
        for it in [it for it in functions if "@overload" in _decorators(it)] or functions:
            keyword = "async def" if isinstance(it, ast.AsyncFunctionDef) else "def"
            returns = f" -> {self._code(member.module, it.returns)}" if it.returns else ""
            parameters = self._code(member.module, it.args)
            yield f"{path}: {keyword}({parameters}){returns}{_decorators(it)}"
        for it in member.statements:
            if isinstance(it, ast.AnnAssign | ast.Assign):
                text = path
                if isinstance(it, ast.AnnAssign):
                    text += f": {self._code(member.module, it.annotation)}"
                if it.value and member.name != "__version__":
                    text += f" = {self._code(member.module, it.value)}"
                yield text


def _module_at(file: Path) -> Path:
    return file.parent if file.stem == "__init__" else file.with_suffix("")


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.If):
            yield from _top_level(statement.body + statement.orelse)
        else:
            yield statement


def _attributes(node: ast.ClassDef) -> Iterator[ast.stmt]:
    """What the methods assign to `self`, as declarations without values."""
    annotations = {
        it.target: it.annotation for it in ast.walk(node) if isinstance(it, ast.AnnAssign)
    }
    declared = set(map(_name_of, node.body))
    for it in ast.walk(node):
        match it:
            case ast.Attribute(ast.Name("self"), name, ast.Store()) if name not in declared:
                declared.add(name)
                yield ast.AnnAssign(ast.Name(name), annotations.get(it, ast.Constant(...)), None, 1)


def _name_of(statement: ast.stmt) -> str:
    match statement:
        case ast.ClassDef(name) | ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            return name
        case ast.AnnAssign(ast.Name(name)) | ast.Assign([ast.Name(name)]):
            return name
    return ""


def _is_public(name: str) -> bool:
    return name not in _HOOKS and (name[:1].isalpha() or name.endswith("__"))


def _decorators(node: ast.ClassDef | Function) -> str:
    return "".join(f" @{ast.unparse(it)}" for it in node.decorator_list)
