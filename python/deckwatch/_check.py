"""Finds an operator's bugs, by running a scenario once for each fault that it could meet."""

from __future__ import annotations

import json
import os
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._calls import Answerer, Call, serving
from ._cluster import Cluster
from ._core import library
from ._fake import FakeCluster, answer_with, sources_text
from ._logs import start_relay
from ._native import dumps
from ._options import CheckOptions
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Finding:
    """One bug, with the shortest run that shows it. `str` tells all of it."""

    kind: str
    message: str
    trace: str = field(repr=False)
    """The steps, the fault and the writes after it, a line each."""
    replay: str
    """The value of the option `replay` that repeats it."""
    count: int
    """How many faults led to it."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Report:
    """The outcome of `check`. `str` tells every finding."""

    runs: int
    findings: list[Finding]
    untried: int
    """How many faults were left when the time budget ran out."""
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def raise_if_any(self) -> None:
        """Raise an `AssertionError` with the findings, if there are any."""
        __tracebackhide__ = True
        if self.findings:
            raise AssertionError(self.text)


async def check(
    operate: Callable[..., Awaitable[object]],
    scenario: Callable[..., Awaitable[object]],
    *,
    load: Iterable[object] | os.PathLike[str] = (),
    invariant: Callable[..., object] | None = None,
    outside: Callable[[], object] | None = None,
    **options: Unpack[CheckOptions],
) -> Report:
    """Run `scenario(fake, user)` against `operate(cluster)`, once for each fault.

    Args:
        load: what each run's fake holds at its start, as `FakeCluster.load` takes it.
        invariant: called with the fake after each write. An exception is a finding.
        outside: makes a JSON-like stand-in for a system outside Kubernetes, for each run. It is
            the last argument of `operate`, `scenario` and `invariant`, and is compared too.
        ignore: kinds of finding, or field paths, that are harmless.
        seed: decides the order of the faults.
        replay: a finding's `replay`, to try only that fault, with the operator's logs.
        spec_changes: also set, change, remove and put back each field of the primaries' `spec`.
        time_budget: seconds after which no more faults are tried, 60 by default.
        workloads: have stand-ins make Pods for workloads, and mark them ready.
        user: the operator's user, to whom RBAC applies.
    """
    made: list[object] = []
    functions: list[tuple[_core.Calls, Answerer]] = []

    def offer(answerer: Answerer) -> _core.Calls:
        functions.append((calls := library.new_calls(), answerer))
        return calls

    def offer_own(
        name: str, function: Callable[..., object], *given: Callable[[], Any]
    ) -> _core.Calls:
        def run() -> object:
            return function(*(each() for each in given), *made)

        return offer(lambda call: answer_with(call, name, run, native.logs_failures))

    def fake() -> FakeCluster:
        return FakeCluster._around(native.fake())

    async def reset(call: Call) -> None:
        assert outside is not None
        made[:] = [outside()]
        call.calls.answer_json(call.id, "null")

    async def describe(call: Call) -> None:
        call.calls.answer_json(call.id, json.dumps(made[0], default=_plain))

    is_one = isinstance(load, str | Mapping) or not isinstance(load, Iterable)
    native: _core.Check = library.new_check(
        sources_text([load] if is_one else list(load)),  # type: ignore[arg-type]
        offer_own("operate", operate, lambda: Cluster(native.operator_cluster())),
        offer_own("scenario", scenario, fake, lambda: Cluster(native.user_cluster())),
        None if invariant is None else offer_own("invariant", invariant, fake),
        None if outside is None else offer(reset),
        None if outside is None else offer(describe),
        options,
    )
    start_relay()
    async with serving(functions):
        report = json.loads(await wait(native.run()))
    return Report(**report | {"findings": [Finding(**it) for it in report["findings"]]})


def _plain(value: object) -> object:
    """The core compares a list in any order, so a set is as good as one."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, set | frozenset):
        return list(value)
    return json.loads(dumps(value, "row"))
