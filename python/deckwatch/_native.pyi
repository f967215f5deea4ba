"""The native module. Only `Object`, `Selector` and `Query` are public."""

import builtins
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeAlias, TypeVar, final

_T_co = TypeVar("_T_co", covariant=True)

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
class Calls:
    """The core's calls into one Python function."""

    def ready(self) -> Operation[object]: ...
    def take(self) -> list[tuple[int, tuple[Any, ...] | None]]:
        """Each call's id, with its arguments if it starts and None if it is cancelled."""

    def answer(self, id: int, value: object) -> None:
        """`value` is what the function returned, or the exception that it raised."""

    def suspend(self) -> None:
        """Ends every call with no answer, until `resume`."""

    def resume(self) -> None: ...

@final
class RawEvent:
    def fields(
        self, fit: Callable[[Object], tuple[object] | None] | None
    ) -> tuple[Any, ...] | None:
        """The fields of `Event`, or None if `fit` hides it."""

_Options: TypeAlias = Mapping[str, object]

@final
class Resource:
    def send(self, verb: str, name: str | None, body: str, options: _Options) -> Operation[Object]:
        """The result is None if the server answers a deletion with a mere Status."""

    def list(self, options: _Options) -> Operation[builtins.list[Object]]: ...
    def modify(self, name: str, options: _Options) -> Modification: ...
    def modify_named_in(self, body: str, options: _Options) -> Modification: ...
    def is_kind(self, name: str) -> bool: ...

@final
class Modification:
    def read(self) -> Operation[Object]: ...
    def write_model(self, known: str, changed: str) -> Operation[Object | None]: ...
    def write_body(
        self, edited: str, returned: str | None, knowns: list[str]
    ) -> Operation[Object | None]:
        """The result is None if the object must be read again."""

_Taken: TypeAlias = tuple[str, int, list[tuple[int, RawEvent]], Work]

@final
class Queue:
    def add(self, key: str, after: float) -> None: ...
    def feed(self, watch: Watch, when: Calls | None, options: _Options) -> int: ...
    def ready(self, timeout: float | None) -> Operation[object]: ...
    def take(self) -> _Taken | None:
        """A key, its attempt, its events with their feeds' numbers, and the hold on it."""

    def depth(self) -> int: ...
    def close(self) -> None: ...

@final
class Work:
    def done(self) -> None: ...
    def requeue(self, after: float) -> None: ...
    def retry(self) -> None: ...

@final
class Controller:
    def name(self) -> str: ...
    def handle(self, finalizer: str | None, calls: Calls) -> None: ...
    def watches(
        self, watch: Watch, index: str | None, map: Calls | None, when: Calls | None
    ) -> None: ...
    def owns(self, watch: Watch, when: Calls | None) -> None: ...
    def enqueue(self, key: str, after: float) -> None: ...

@final
class Context:
    def key(self) -> str: ...
    def attempt(self) -> int: ...
    def is_cancelled(self) -> bool: ...
    def describe(self) -> str: ...
    def excuses(self, error_kind: str) -> bool: ...
    def call(self, method: str, arguments: list[str], options: _Options) -> Operation[Any]: ...

@final
class FakeCluster:
    def url(self) -> str: ...
    def kubeconfig(self) -> os.PathLike[str]: ...
    def connect(self, options: _Options) -> Cluster: ...
    def load(self, sources: list[object]) -> None: ...
    def disconnect(self) -> None: ...
    def reconnect(self, expire_history: bool) -> None: ...
    def fail(self, verb: str, kind: str, options: _Options) -> None: ...
    def requests(self, forget: bool) -> list[tuple[Any, ...]]: ...
    def settle(self, timeout: float | None) -> Operation[object]: ...
    def advance(self, seconds: float) -> Operation[object]: ...
    def close(self) -> None: ...

@final
class Webhooks:
    def __new__(cls, options: _Options) -> Webhooks: ...
    def route(self, path: str, mutates: bool, calls: Calls) -> None: ...

@final
class Leadership:
    def won(self) -> Operation[object]: ...
    def is_leading(self) -> bool: ...
    def lost(self) -> Operation[object]:
        """Raises `NotLeaderError` when the term is over."""

    def release(self) -> Operation[object]: ...

@final
class Feed:
    def __new__(cls, key: str) -> Feed: ...
    def reset(self, rows: object) -> None: ...
    def put(self, row: object) -> None: ...
    def remove(self, key: object) -> None: ...
    def fail(self, cause: str) -> None: ...
    def watch(self, options: _Options) -> Watch: ...
    def close(self) -> None: ...

@final
class DecodeCache:
    """Which objects fit a model, for as long as each lives."""

    def get(self, object: Object) -> bool | None: ...
    def record(self, object: Object, fits: bool) -> bool:
        """Returns whether that is news."""

@final
class Notifier:
    """Owns the writing end of a socket pair, and writes to it when an operation is woken."""

    def __new__(cls, descriptor: int) -> Notifier: ...
    def take(self) -> list[int]:
        """The tokens of the operations woken since the last call."""

@final
class Operation(Generic[_T_co]):
    """A call that has not finished yet."""

    def poll(self, notifier: Notifier, token: int) -> tuple[_T_co] | None:
        """The result in a tuple; or None, and `notifier` is told when it is worth polling again."""

    def stop(self) -> None:
        """Asks a run to drain and end."""

    def cancel(self) -> None: ...

@final
class Cluster:
    def __new__(cls, options: _Options) -> Cluster: ...
    def namespace(self) -> str: ...
    def health(self) -> tuple[Any, ...]: ...
    def explain(self) -> list[tuple[Any, ...]]: ...
    def resource(self, kind: str, namespace: str | None) -> Resource: ...
    def queue(self, name: str, options: _Options) -> Queue: ...
    def controller(self, primary: Watch, when: Calls | None, options: _Options) -> Controller: ...
    def run(
        self,
        controllers: list[Controller],
        webhooks: list[Webhooks],
        alive: Calls,
        options: _Options,
    ) -> Operation[object]: ...
    def leader(self, lease: str, alive: Calls, options: _Options) -> Leadership: ...
    def metrics(self) -> str: ...
    def watch(self, kind: str, options: _Options) -> Watch: ...
    def close(self) -> None: ...

@final
class Watch:
    def synced(self, timeout: float | None) -> Operation[object]: ...
    def health(self) -> tuple[Any, ...]:
        """The fields of `Health`."""

    def describe(self) -> str: ...
    def get(self, name: object, namespace: str | None) -> Object | None: ...
    def lookup(self, index: str, value: object) -> list[Object]: ...
    def list(self, namespace: str | None, labels: object) -> list[Object]: ...
    def count(self) -> int: ...
    def subscribe(self, options: _Options) -> Subscription: ...
    def close(self) -> None: ...

@final
class Subscription:
    def ready(self, timeout: float | None) -> Operation[object]:
        """Finishes when `take` has something to give. It consumes nothing."""

    def take(self, fit: Callable[[Object], tuple[object] | None] | None) -> tuple[Any, ...] | None:
        """The fields of the next `Event`; empty if `fit` hid it; None if none is waiting."""

    def feed_callback(self) -> None:
        """Have a fake's `settle` wait until the reader comes back after each event."""

    def wait_for_kind(self) -> None:
        """From now on an unknown kind is waited out."""

    def close(self) -> None: ...

def poll(fetch: Calls, key: str, every: float, options: _Options) -> Watch: ...
def dumps(value: object, form: str) -> str: ...
def check_typed_patch(full: str, explicit: str) -> None: ...
def format_duration(nanoseconds: int) -> str: ...
def parse_duration(text: str) -> int: ...
def after_fork() -> None:
    """Disowns every handle that exists."""

def logs_ready() -> Operation[object]: ...
def take_logs() -> list[tuple[int, str, float]]:
    """Each record's level, message and time."""
