"""A program's own readiness checks and metrics."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from ._calls import Answerer, Call, in_thread, is_async
from ._core import library
from ._errors import InvalidError
from ._options import MonitoringOptions

if TYPE_CHECKING:
    from typing_extensions import Unpack

Check = TypeVar("Check", bound=Callable[[], object])
Render = TypeVar("Render", bound=Callable[[], str | bytes | Awaitable[str | bytes]])


class Monitoring:
    """Your own readiness checks and metrics, which `Cluster.run` adds to the endpoints of `serve`.

    A plain `def` runs in a thread. A function is not called again while its last call runs.

    Args:
        readiness_timeout: seconds that a check may take: 0.9, as a kubelet waits for 1.
        metrics_timeout: seconds that a metrics function may take: 3.
    """

    def __init__(self, **options: Unpack[MonitoringOptions]) -> None:
        self._native = library.new_monitoring(options)
        self._functions: list[tuple[_core.Calls, Answerer]] = []

    def readiness(self, name: str) -> Callable[[Check], Check]:
        """Decorates `check()`, which passes by returning something true, or nothing.

        Anything else, an exception or a time-out fails /readyz with `name`.
        """

        def register(check: Check) -> Check:
            async def answer(call: Call) -> None:
                result = await _call(check)
                call.calls.answer_verdicts(call.id, [result is None or bool(result)])

            _require_function(check)
            self._native.add_check(name, calls := library.new_calls())
            self._functions.append((calls, answer))
            return check

        if not isinstance(name, str):
            raise InvalidError('a readiness check needs a name, as in readiness("database")')
        return register

    def metrics(self, render: Render) -> Render:
        """Adds to /metrics what `render()` returns, as `prometheus_client.generate_latest` does.

        If it fails or runs out of time, the rest is served without it.
        """

        async def answer(call: Call) -> None:
            text = await _call(render)
            if not isinstance(text, str | bytes):
                raise InvalidError(f"it returned a {type(text).__name__}, not text")
            call.calls.answer_text(call.id, text if isinstance(text, str) else text.decode())

        _require_function(render)
        self._native.add_metrics(calls := library.new_calls())
        self._functions.append((calls, answer))
        return render


def _require_function(given: object) -> None:
    if not callable(given):
        raise InvalidError(f"expected a function, not a {type(given).__name__}")


async def _call(function: Callable[[], Any]) -> object:
    return await (function() if is_async(function) else in_thread(function))
