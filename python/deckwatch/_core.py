"""Written by `make bindings` from the declarations in core/src. Do not edit."""

# fmt: off
# ruff: noqa

from __future__ import annotations

import builtins
from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias, TypeVar

from ._native import LIBRARY, Object, RawEvent
from ._options import Seconds

T_co = TypeVar("T_co", covariant=True)
library: Library = LIBRARY


class Check(Protocol):
    """A handle."""
    def fake(self) -> FakeCluster:
        ...
    def operator_cluster(self) -> Cluster:
        ...
    def user_cluster(self) -> Cluster:
        ...
    def logs_failures(self) -> bool:
        """
        Whether what `operate`, the scenario or the invariant has just raised is worth a stack trace.
        """
    def run(self) -> Operation[str]:
        """The report, as JSON."""


class Cluster(Protocol):
    """A handle."""
    def home(self) -> str:
        """The namespace of the context or the service account."""
    def health(self) -> str:
        ...
    def not_live_reasons(self) -> builtins.list[str]:
        """Why `/healthz` would fail, for a host that serves its own probes."""
    def not_ready_reasons(self) -> builtins.list[str]:
        """Why `/readyz` would fail, but for the program's own checks."""
    def explain(self) -> str:
        ...
    def metrics(self) -> str:
        ...
    def watch(self, kind: str, options: Mapping[str, object], /) -> Watch:
        ...
    def resource(self, kind: str, namespace: str | None, /) -> Resource:
        ...
    def queue(self, name: str, options: Mapping[str, object], /) -> Queue:
        ...
    def controller(self, primary: Watch, filter: Calls | None, options: Mapping[str, object], /) -> Controller:
        ...
    def run(self, services: builtins.list[Service], options: Mapping[str, object], /) -> Operation[None]:
        """
        The Lease is renewed only while the host polls the operation. Its `stop` starts the drain.
        """
    def run_hosted(self, services: builtins.list[Service], injected: builtins.list[Watch], options: Mapping[str, object], /) -> Operation[None]:
        """
        As `run`, for a host that follows `lease_changed`. The run waits for `injected` to sync too.
        """
    def lease_changed(self, seen: int, /) -> Operation[None]:
        """
        Waits until its runs have gained or lost their Lease more than `seen` times. The two alternate.
        The call also says that the host has dealt with that many, which a release waits for.
        """
    def leader(self, lease: str, options: Mapping[str, object], /) -> Leadership:
        """Starts to campaign."""
    def close(self) -> None:
        ...
    def is_describing(self) -> bool:
        """Whether it wants `define` for each type that is given to `watch` or `resource`."""
    def define(self, version: str, /) -> None:
        """Takes one element of what `crd` takes."""


class Service(Protocol):
    """A handle."""


class Leadership(Protocol):
    """A handle."""
    def won(self) -> Operation[None]:
        ...
    def is_leading(self) -> bool:
        ...
    def lost(self) -> Operation[None]:
        """Ends with the error that says so, once the term is over."""
    def release(self) -> Operation[None]:
        ...


class Invocation(Protocol):
    """A handle."""
    def exit_code(self) -> int | None:
        """The process's exit code, if there is nothing left to do."""
    def program_file(self) -> str:
        """The file that holds the program."""
    def program_function(self) -> str:
        """The function in it that takes the cluster."""
    def prints_manifests(self) -> bool:
        """If so, the program's own output must stay off stdout, and signals need no handler."""
    def chooses_logs(self) -> bool:
        """Whether the arguments say how to log."""
    def shows_level(self, level: str, /) -> bool:
        ...
    def write_log(self, level: str, message: str, fields: str, trace: str | None, /) -> None:
        """Writes a line to stderr. `fields` is a JSON object."""
    def open_cluster(self) -> Cluster:
        """The cluster to give the program."""
    def stop(self) -> None:
        """For a signal: every run drains and ends."""
    def overdue(self) -> Operation[None]:
        """Ends when the program should be waited for no longer."""
    def finish(self) -> None:
        """Prints the manifests, if that is the task, once the program has ended or is overdue."""
    def close(self) -> None:
        ...


class Context(Protocol):
    """A handle."""
    def controller(self) -> str:
        ...
    def id(self) -> str:
        ...
    def causes(self) -> builtins.list[CauseFields]:
        ...
    def latest(self) -> Object:
        ...
    def key(self) -> str:
        ...
    def attempt(self) -> int:
        ...
    def is_cancelled(self) -> bool:
        ...
    def failure(self, error_kind: str | None, /) -> str | None:
        """
        What to log beside an exception that ended the handler, unless it only stopped as it should.
        `error_kind` is that of one of our errors, or `cancelled` for the host's own cancellation.
        """
    def apply(self, body: str, options: Mapping[str, object], /) -> Operation[Object]:
        """
        A forced server-side apply under the controller's name, with the primary as owner. It is a
        conflict if the object exists and is not the primary's child, but see the option `adopt`.
        """
    def prune(self) -> Operation[None]:
        """
        Deletes the children in `owns` watches that earlier reconciles applied, and that this one has
        neither applied nor passed to `keep`. It refuses after an apply that failed or still runs, in a
        timer or a daemon, and if the controller's field manager may be another's too.
        """
    def keep(self, child: str, /) -> None:
        ...
    def note_bad_body(self) -> None:
        """A body could not be made into JSON, so the core never heard of that child."""
    def create(self, body: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Makes an object, with the primary as owner."""
    def patch(self, patch: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Patches the object that the patch's own kind and metadata name, else the primary."""
    def patch_named(self, kind: str, name: str, patch: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Patches the object of this kind and name or key."""
    def patch_object(self, target: str, patch: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Patches this very object, and never a later one of its name."""
    def delete_named(self, kind: str, name: str, options: Mapping[str, object], /) -> Operation[Object | None]:
        """Deletes the object of this kind and name or key. One that is already gone is no error."""
    def delete_object(self, target: str, options: Mapping[str, object], /) -> Operation[Object | None]:
        """
        Deletes this very object, and never a later one of its name. One that is already gone is no
        error.
        """
    def status(self, status: StatusBody, options: Mapping[str, object], /) -> Operation[Object]:
        """
        Writes the primary's status. A model sets every field that it declares, and only `conditions`
        merge, by type. Anything else is a merge patch, but see the option `replace`.
        """
    def condition(self, type: str, status: bool | None, reason: str | None, message: str | None, /) -> Operation[Object]:
        """
        Sets one of the primary's conditions, and leaves the others as they are. With no status, it
        is `Unknown`. It sets `observedGeneration`, and moves `lastTransitionTime` only if the status
        changes. A reason is one word in camel case.
        """
    def get(self, kind: str, name: str, options: Mapping[str, object], /) -> Operation[Object | None]:
        """The server's object of this kind and name or key, if there is one."""
    def sleep(self, time: Seconds, /) -> Operation[None]:
        """
        Waits on the clock that a fake cluster moves. It ends with an error, which is not logged, once
        the handler should stop.
        """
    def event(self, reason: str, message: str, type: str, /) -> Operation[None]:
        """
        Records a Kubernetes Event on the primary. A repeat raises the count of the first. A failure is
        only logged, unless this replica no longer leads.
        """
    def span(self) -> str | None:
        """The `name` and `attributes` that the handler's span starts with, as JSON, if it has one."""
    def record_requests(self) -> None:
        """For a span that is sampled. Until this call, no request is kept."""
    def ended_span(self, raised: str | None, error_kind: str | None, public_message: str | None, /) -> str:
        """
        The span's further `attributes`, `error` and `children`, as JSON. `raised` is the name of
        an exception's type, and `error_kind` as for `failure`. Only the message of a `Retry` or a
        `Permanent` may be given.
        """


class Controller(Protocol):
    """A handle."""
    def name(self) -> str:
        ...
    def service(self) -> Service:
        ...
    def reconcile(self, handler: Calls, /) -> None:
        ...
    def add_finalizer(self, name: str, handler: Calls, /) -> None:
        ...
    def every(self, period: Seconds, handler: Calls, /) -> None:
        ...
    def daemon(self, handler: Calls, /) -> None:
        ...
    def owns(self, watch: Watch, filter: Calls | None, /) -> None:
        ...
    def watches(self, watch: Watch, index: str | None, map: Calls | None, filter: Calls | None, /) -> None:
        """By an index or by a function, of which exactly one must be given."""
    def needs(self, resource: str, verbs: Sequence[str], namespace: str | None, /) -> None:
        ...
    def enqueue(self, key: str, after: Seconds, /) -> None:
        ...


class Webhooks(Protocol):
    """A handle."""
    def service(self) -> Service:
        ...
    def route(self, path: str, mutates: bool, kind: str | None, handler: Calls, /) -> None:
        ...
    def convert(self, path: str, kind: str, handler: Calls, /) -> None:
        """`handler` gets a row with the `apiVersion` that is wanted, and the object."""


class Calls(Protocol):
    """A handle."""
    def ready(self) -> Operation[None]:
        """Waits until `take` has something to give. The wait does not keep the host's end open."""
    def take(self) -> builtins.list[CallMessage]:
        """The messages that are waiting. It fails with `closed` once no more can come."""
    def answer_handled(self, id: int, requeue_after: Seconds | None, unused: str | None, /) -> None:
        """A handler has returned. It may want another call, or have returned something `unused`."""
    def answer_retry(self, id: int, message: str, after: Seconds | None, /) -> None:
        ...
    def answer_permanent(self, id: int, reason: str, message: str, /) -> None:
        ...
    def answer_misfit(self, id: int, /) -> None:
        """A handler was not called, since the object does not fit its model."""
    def answer_verdicts(self, id: int, verdicts: builtins.list[bool], /) -> None:
        """A filter's verdict on each event, or a readiness check's one."""
    def answer_keys(self, id: int, keys: builtins.list[builtins.list[str]], /) -> None:
        """The keys that each object leads to."""
    def answer_json(self, id: int, text: str, /) -> None:
        """
        A poll's rows; a converted object; or a webhook's verdict, with any of `deny`, `status`,
        `object`, `known` and `warnings`.
        """
    def answer_unwritable(self, id: int, cause: str, /) -> None:
        ...
    def answer_text(self, id: int, text: str, /) -> None:
        """The text of a program's own metrics."""
    def fail(self, id: int, raised: str, /) -> None:
        """The function raised. A call that was already answered stays so."""
    def pause(self) -> None:
        """Ends every call with no answer, until `resume`."""
    def resume(self) -> None:
        ...


class Groups(Protocol):
    """A handle."""
    def changed(self, is_read: bool, /) -> builtins.list[Object]:
        """
        Some of the objects to classify, until there are none. A read fails before the first sync.
        """
    def assign(self, groups: builtins.list[builtins.list[int]], /) -> None:
        """The groups of each object that `changed` gave."""
    def unused(self) -> builtins.list[int]:
        """The groups that have no member, and that every subscriber knows to be so."""
    def all(self) -> builtins.list[int]:
        """The groups that have members."""
    def count(self) -> int:
        ...
    def has(self, group: int, /) -> bool:
        ...
    def members(self, group: int, /) -> Batch:
        """Sorted by key."""
    def wait_for_kind(self) -> None:
        """From now on an unknown kind is waited out, for a callback that could not hear of it."""
    def follow(self) -> GroupChanges:
        """Each group that there is, and then each whose members change."""
    def close(self) -> None:
        ...


class GroupChanges(Protocol):
    """A handle."""
    def ready(self, timeout: Seconds | None, /) -> Operation[None]:
        """Waits until there are objects to classify, a group to take, or an error."""
    def take(self) -> int | None:
        ...
    def close(self) -> None:
        ...


class Library(Protocol):
    """A handle."""
    def new_check(self, sources: str, operate: Calls, scenario: Calls, invariant: Calls | None, reset_outside: Calls | None, describe_outside: Calls | None, options: Mapping[str, object], /) -> Check:
        """
        `sources` are those of a fake's `load`. Each function answers with JSON: `describe_outside` with
        the outside, and the others with null.
        """
    def connect(self, options: Mapping[str, object], /) -> Cluster:
        ...
    def invoke(self, language: str, words: Sequence[str], /) -> Invocation:
        """Reads the arguments, and does at once whatever needs no program."""
    def new_webhooks(self, options: Mapping[str, object], /) -> Webhooks:
        ...
    def crd(self, versions: str, /) -> str:
        """The CustomResourceDefinition of a JSON array of versions, as JSON."""
    def kind_name(self, api_version: str, kind: str, plural: str | None, /) -> str:
        """What `watch` and `resource` take for a type's kind, in that version alone."""
    def new_calls(self) -> Calls:
        ...
    def logs_ready(self) -> Operation[None]:
        """Waits until there is a log record to take."""
    def take_logs(self) -> str:
        """The log records that are waiting, as JSON."""
    def parse_selector(self, selection: str, /) -> str:
        """The canonical text of a label selector, from a JSON string or object."""
    def selector_matches(self, text: str, labels: str, /) -> bool:
        ...
    def selector_contains(self, one: str, other: str, /) -> bool:
        ...
    def selector_union(self, one: str, other: str, /) -> str:
        ...
    def parse_query(self, parts: str, /) -> str:
        """
        A query's canonical parts, from a JSON object with any of `namespace`, `labels` and `fields`.
        """
    def query_contains(self, one: str, other: str, /) -> bool:
        ...
    def query_union(self, one: str, other: str, /) -> str:
        ...
    def restricted(self, kind: str, fitted: bool, fits: bool, /) -> str | None:
        """The type of an event for a reader who sees an object only while it fits a model, if any."""
    def check_typed_patch(self, full: str, chosen: str, /) -> None:
        """Refuses a typed patch with fields at their defaults. `chosen` is `full` without those."""
    def format_duration(self, nanoseconds: int, /) -> str:
        ...
    def parse_duration(self, text: str, /) -> int:
        ...
    def new_monitoring(self, options: Mapping[str, object], /) -> Monitoring:
        ...
    def start_fake(self, options: Mapping[str, object], /) -> FakeCluster:
        ...
    def blocking_notifier(self) -> Notifier:
        """A notifier for a thread of the host's to wait at."""
    def poll(self, fetch: Calls, key: str, every: Seconds, options: Mapping[str, object], /) -> Watch:
        ...
    def new_feed(self, key: str, /) -> Feed:
        ...


class Listing(Protocol):
    """A handle."""
    def take(self) -> builtins.list[Object]:
        """The next objects, or none at the end."""


class Monitoring(Protocol):
    """A handle."""
    def service(self) -> Service:
        ...
    def add_check(self, name: str, check: Calls, /) -> None:
        """`check` answers with one verdict."""
    def add_metrics(self, render: Calls, /) -> None:
        """`render` answers with text."""


class LogReader(Protocol):
    """A handle."""
    def ready(self) -> Operation[None]:
        """Waits until there are lines or the end to take. It consumes nothing."""
    def take(self) -> builtins.list[str] | None:
        """The lines that are waiting, or nothing after the last."""
    def close(self) -> None:
        ...


class Forward(Protocol):
    """A handle."""
    def address(self) -> str:
        ...
    def port(self) -> int:
        ...
    def closed(self) -> Operation[None]:
        """Waits until it is closed, by whatever means."""
    def close(self) -> None:
        ...


class Queue(Protocol):
    """A handle."""
    def add(self, key: str, after: Seconds, /) -> None:
        ...
    def feed(self, watch: Watch, filter: Calls | None, options: Mapping[str, object], /) -> int:
        """Gives the feed's number."""
    def ready(self, timeout: Seconds | None, /) -> Operation[None]:
        """Waits until `take` has work or an error to give. It consumes nothing."""
    def take(self) -> Turn | None:
        ...
    def depth(self) -> int:
        ...
    def close(self) -> None:
        ...


class Work(Protocol):
    """A handle."""
    def done(self) -> None:
        ...
    def requeue(self, after: Seconds, /) -> None:
        ...
    def retry(self) -> None:
        ...


class Resource(Protocol):
    """A handle."""
    def exec(self, name: str, command: Sequence[str], stdin: str | bytes | None, options: Mapping[str, object], /) -> Operation[ExecFields]:
        ...
    def logs(self, name: str, options: Mapping[str, object], /) -> LogReader:
        ...
    def forward(self, name: str, port: int, options: Mapping[str, object], /) -> Operation[Forward]:
        ...
    def get(self, name: str, options: Mapping[str, object], /) -> Operation[Object]:
        """The object. It is an error of the kind `not_found` if there is none."""
    def list(self, options: Mapping[str, object], /) -> Operation[builtins.list[Object]]:
        """The objects in the resource's namespace, or in all if it has none."""
    def create(self, body: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Makes an object. It is a conflict if that exists."""
    def patch(self, name: str, patch: str, options: Mapping[str, object], /) -> Operation[Object]:
        """
        Changes a part of an object. A model's nulls are left out, and a field of it that holds any
        other default is refused, since it may never have been set.
        """
    def apply(self, body: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Server-side apply. It needs a field manager, or a connection with a name."""
    def delete(self, name: str, options: Mapping[str, object], /) -> Operation[Object | None]:
        """Deletes an object, and gives its last state if the server sends one."""
    def replace_whole(self, body: str, options: Mapping[str, object], /) -> Operation[Object]:
        """Writes a body that is whole, so that nothing need be read first."""
    def modify(self, name: str, options: Mapping[str, object], /) -> Modification:
        ...
    def modify_named_in(self, body: str, options: Mapping[str, object], /) -> Modification:
        """As `modify`, for a replacement by a body that may lack fields."""
    def is_kind(self, name: str, /) -> bool:
        """Whether another name is for the same kind, as far as is known with no request."""


class Modification(Protocol):
    """A handle."""
    def read(self) -> Operation[Object]:
        ...
    def write_model(self, known: str, changed: str, /) -> Operation[Object | None]:
        """`known` is the model of the object last read, and `changed` what it should become."""
    def write_body(self, edited: str, returned: str | None, knowns: builtins.list[str], /) -> Operation[Object | None]:
        """
        `edited` is the body after the change, and `returned` any object that the change gave back.
        `knowns` are what this kind's `decode` functions make of the object last read.
        """


class FakeCluster(Protocol):
    """A handle."""
    def url(self) -> str:
        ...
    def kubeconfig(self) -> str:
        ...
    def connect(self, options: Mapping[str, object], /) -> Cluster:
        ...
    def load(self, sources: str, /) -> None:
        """
        `sources` is a JSON array, in which a string is the path of a file or folder, and the rest are
        bodies.
        """
    def load_apart(self, sources: str, /) -> Operation[None]:
        """As `load`, on a thread of its own. In a check, only this one is a step of the scenario."""
    def objects(self, kind: str, /) -> str:
        """A JSON array."""
    def running(self, operate: Calls, options: Mapping[str, object], /) -> Running:
        """`operate` is called once, and takes its cluster from the result."""
    def failures(self) -> str:
        ...
    def disconnect(self) -> None:
        ...
    def reconnect(self, expire_history: bool, /) -> None:
        ...
    def fail(self, verb: str, kind: str, fault: Mapping[str, object], /) -> None:
        ...
    def requests(self, forget: bool, /) -> str:
        ...
    def settle(self, timeout: Seconds | None, allow_failures: bool, /) -> Operation[None]:
        ...
    def advance(self, time: Seconds, /) -> Operation[None]:
        ...
    def close(self) -> None:
        ...


class Running(Protocol):
    """A handle."""
    def operator_cluster(self) -> Cluster:
        ...
    def started(self) -> Operation[None]:
        ...
    def stop(self) -> Operation[None]:
        """Drains it. It fails if the operator had died, unless that was reported."""


class Operation(Protocol[T_co]):
    """A handle."""
    def poll(self, notifier: Notifier, token: int, /) -> Sequence[T_co]:
        """
        The outcome alone in a list. With none yet, `notifier` gets `token` when it is worth asking
        again.
        """
    def stop(self) -> None:
        """Asks a run to drain and end. Any other call goes on."""
    def cancel(self) -> None:
        """Gives it up at once."""


class Notifier(Protocol):
    """A handle."""
    def take(self) -> builtins.list[int]:
        """
        The tokens of the operations woken since the last call. A blocking one waits for the first.
        """


class Watch(Protocol):
    """A handle."""
    def group(self) -> Groups:
        ...
    def synced(self, timeout: Seconds | None, /) -> Operation[None]:
        ...
    def closed(self) -> Operation[None]:
        """Waits until it is closed, by whatever means. The wait does not keep it open."""
    def health(self) -> str:
        ...
    def describe(self) -> str:
        ...
    def get(self, name: object, namespace: str | None, /) -> Object | None:
        ...
    def list(self, namespace: str | None, labels: str, /) -> Batch:
        """`labels` is a JSON string or object."""
    def lookup(self, index: str, value: object, /) -> Batch:
        ...
    def count(self) -> int:
        ...
    def count_fitting(self) -> int:
        """How many objects are not known to be misfits."""
    def unjudged(self) -> builtins.list[str]:
        """
        The keys of the objects that the host has yet to try. From now on each counts as fitting, unless
        it is reported.
        """
    def report_misfit(self, misfit: Object, /) -> bool:
        """
        Notes that an object does not fit, and says whether the user has yet to hear of it. Text that a
        later version has replaced is not worth a report.
        """
    def subscribe(self, options: Mapping[str, object], /) -> Subscription:
        ...
    def subscribe_for_misfits(self) -> Subscription:
        """Each object's latest state, for a host that reports misfits whether or not anybody reads."""
    def close(self) -> None:
        ...


class Subscription(Protocol):
    """A handle."""
    def ready(self, timeout: Seconds | None, /) -> Operation[None]:
        """Waits until there are events or an error to take. It consumes nothing."""
    def take(self) -> RawEvent | None:
        ...
    def take_batch(self) -> builtins.list[RawEvent]:
        ...
    def listen(self, hears_errors: bool, /) -> None:
        """
        Says that a callback hears the events, so that a fake's `settle` waits for it. Unless it
        `hears_errors`, they are logged and waited out, and it only ever learns of the end.
        """
    def close(self) -> None:
        ...


class Feed(Protocol):
    """A handle."""
    def reset(self, rows: str, /) -> None:
        ...
    def put(self, row: str, /) -> None:
        ...
    def remove(self, key: object, /) -> None:
        ...
    def fail(self, cause: str, /) -> None:
        ...
    def watch(self, options: Mapping[str, object], /) -> Watch:
        ...
    def close(self) -> None:
        ...


StatusBody: TypeAlias = "tuple[str, bool]"  # text, is_model


CauseFields: TypeAlias = "tuple[str, str | None, str | None]"  # of_type, kind, key


CallMessage: TypeAlias = "tuple[int, bool, builtins.list[Object], builtins.list[RawEvent], Context | None]"  # id, start, objects, events, context


Batch: TypeAlias = "tuple[builtins.list[Object], Listing | None]"  # objects, rest


ExecFields: TypeAlias = "tuple[int, bytes, bytes]"  # code, stdout, stderr


Turn: TypeAlias = "tuple[str, int, builtins.list[RawEvent], builtins.list[int], Work]"  # key, attempt, events, feeds, work
