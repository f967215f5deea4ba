"""The native module. Only `Object`, `Selector` and `Query` are public. `_core.py` has its calls."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, final

from ._core import Library, Notifier, Subscription

LIBRARY: Library
VERSION: str

@final
class Object(Mapping[str, Any]):
    """One version of one object: a read-only mapping of its top-level fields.

    A field is decoded when first read, into plain dicts and lists. Changing those reaches neither
    the cache, nor `json`, `to_dict()` or a write.
    """

    def __new__(cls, body: Mapping[str, Any] | bytes) -> Object:
        """An object from a body that has a `metadata.name`, as a test might need."""

    @property
    def name(self) -> str:
        """`metadata.name`."""

    @property
    def namespace(self) -> str | None:
        """`metadata.namespace`, or None for a cluster-scoped object."""

    @property
    def key(self) -> str:
        """Its "namespace/name", or "name" for a cluster-scoped object."""

    @property
    def uid(self) -> str:
        """`metadata.uid`."""

    @property
    def resource_version(self) -> str:
        """`metadata.resourceVersion`."""

    @property
    def labels(self) -> dict[str, str]:
        """A copy of `metadata.labels`."""

    @property
    def json(self) -> bytes:
        """The whole body, as the server wrote it."""

    def to_dict(self) -> dict[str, Any]:
        """A fresh copy of the whole body, in plain dicts and lists."""

    def __getitem__(self, key: str, /) -> Any: ...
    def __iter__(self) -> Iterator[str]: ...
    def __len__(self) -> int: ...

_Labels: TypeAlias = str | Mapping[str, str] | Selector

@final
class Selector:
    """A label selector, which parses, refuses and matches as the API server does.

    Selectors that match the same labels are equal, and `str` gives the same canonical text.
    """

    def __new__(cls, labels: _Labels | None = None) -> Selector:
        """From text as kubectl takes it, or a mapping. By default it matches everything."""

    def matches(self, labels: Mapping[str, str] | None) -> bool:
        """Whether it matches these labels."""

    def contains(self, other: _Labels) -> bool:
        """Whether it matches all that `other` does."""

    def union(self, other: _Labels) -> Selector:
        """The least selector that matches all that either does. It may match more."""

@final
class Query:
    """A namespace, a label selector and a field selector. By default it selects everything."""

    def __new__(
        cls,
        namespace: str | None = None,
        labels: _Labels | None = None,
        fields: str | Mapping[str, str] | None = None,
    ) -> Query: ...
    @property
    def namespace(self) -> str | None:
        """None means every namespace."""

    @property
    def labels(self) -> Selector:
        """The label selector."""

    @property
    def fields(self) -> str:
        """The field selector, as canonical text."""

    def contains(self, other: Query) -> bool:
        """Whether it selects all that `other` does."""

    def union(self, other: Query) -> Query:
        """The least query that selects all that either does.

        Unless one contains the other, it raises across namespaces and across field selectors.
        """

@final
class RawEvent:
    def fields(
        self, fit: Callable[[Object], tuple[object] | None] | None
    ) -> tuple[Any, ...] | None:
        """The fields of `Event`, or None if `fit` hides it."""

def take_event(
    subscription: Subscription, fit: Callable[[Object], tuple[object] | None] | None
) -> tuple[Any, ...] | None:
    """The fields of the next `Event`; empty if `fit` hid it; None if none is waiting."""

def dumps(value: object, form: str) -> str: ...
def notifier(descriptor: int) -> Notifier:
    """Owns the writing end of a socket pair, and writes to it when an operation is woken."""

def after_fork() -> None:
    """Disowns every handle that exists."""
