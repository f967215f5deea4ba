"""Runs the user's functions when the core asks for them."""

import asyncio
import contextlib
import contextvars
import functools
import inspect
import threading
import traceback
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._errors import ClosedError
from ._native import Object, RawEvent
from ._waiting import block, wait


class Call(NamedTuple):
    """One call of a function, which answers it through `calls`."""

    calls: _core.Calls
    id: int
    objects: list[Object]
    events: list[RawEvent]
    context: _core.Context | None


Answerer: TypeAlias = Callable[[Call], Awaitable[None]]

# A thread cannot be interrupted. So a task that waits for one is cancelled only when the thread
# has ended, if its value here says so.
_in_threads: dict[asyncio.Task[Any] | None, bool] = {}
# The tasks that `ctx.sleep` has cancelled. A second cancellation would cut their clean-up short.
woken_to_stop: weakref.WeakSet[asyncio.Task[Any]] = weakref.WeakSet()


async def serve(calls: _core.Calls, answerer: Answerer) -> None:
    """Has `answerer` answer each call, until the core has no more."""
    running: dict[int, asyncio.Task[None]] = {}

    def end(call: int, task: asyncio.Task[None]) -> None:
        del running[call]
        failure = asyncio.CancelledError() if task.cancelled() else task.exception()
        if failure is not None:
            _fail(calls, call, failure)

    try:
        while True:
            for call, starts, objects, events, context in calls.take():
                if starts:
                    answer = answerer(Call(calls, call, objects, events, context))
                    task = running[call] = asyncio.ensure_future(answer)
                    task.add_done_callback(functools.partial(end, call))
                elif (task := running.get(call)) in _in_threads:  # type: ignore[assignment]
                    _in_threads[task] = True
                elif task is not None and task not in woken_to_stop:
                    task.cancel()
            await wait(calls.ready())
    except ClosedError:
        pass
    finally:
        calls.pause()
        for task in running.values():
            task.cancel()


def _fail(calls: _core.Calls, call: int, raised: BaseException) -> None:
    # A SyntaxError starts with indented lines that show its place.
    line = next(it for it in traceback.format_exception_only(raised) if it[0] != " ").strip()
    calls.fail(call, line.encode(errors="replace").decode())


@contextlib.asynccontextmanager
async def serving(functions: Sequence[tuple[_core.Calls, Answerer]]) -> AsyncIterator[None]:
    for calls, _ in functions:
        calls.resume()
    servers = [asyncio.create_task(serve(*each), name="deckwatch") for each in functions]
    try:
        yield
    finally:
        for server in servers:
            server.cancel()
        if servers:
            await asyncio.wait(servers)


def serve_on_a_thread(calls: _core.Calls, answerer: Callable[[Call], None]) -> None:
    """As `serve`, one call at a time, for a program that has no event loop."""

    def run() -> None:
        try:
            while True:
                block(calls.ready())
                for call, starts, objects, events, context in calls.take():
                    try:
                        if starts:
                            answerer(Call(calls, call, objects, events, context))
                    except Exception as error:
                        _fail(calls, call, error)
        except ClosedError:
            pass
        finally:
            calls.pause()

    threading.Thread(target=run, name="deckwatch", daemon=True).start()


def is_async(function: object) -> bool:
    """Whether calling it only makes a coroutine, as with an object whose `__call__` is async."""
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(
        type(function).__call__
    )


async def in_thread(function: Callable[..., object], *arguments: object) -> Any:
    """A daemon thread, as asyncio's executor is small and would hold up the program's exit.

    What the function returns is awaited, if it can be.
    """
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[tuple[object, BaseException | None]] = loop.create_future()
    context = contextvars.copy_context()

    def settle(result: object, raised: BaseException | None) -> None:
        if not outcome.done():
            outcome.set_result((result, raised))

    def work() -> None:
        result, raised = None, None
        try:
            result = context.run(function, *arguments)
        except BaseException as error:
            raised = error
        # The loop may have ended meanwhile.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(settle, result, raised)

    threading.Thread(target=work, name="deckwatch-handler", daemon=True).start()
    _in_threads[task := asyncio.current_task()] = False
    try:
        result, raised = await outcome
    finally:
        cancelled = _in_threads.pop(task)
    if raised is not None:
        raise raised
    if not inspect.isawaitable(result):
        return result
    if cancelled and task is not None:
        task.cancel()
    return await result
