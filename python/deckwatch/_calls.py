"""Runs the user's functions when the core asks for them."""

import asyncio
import contextlib
import contextvars
import inspect
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from . import _native
from ._errors import ClosedError
from ._waiting import wait

# A thread cannot be interrupted, so the task that waits for one is not cancelled either.
_waiting_for_threads: set[asyncio.Task[Any] | None] = set()


async def serve(calls: _native.Calls, handle: Callable[..., Awaitable[object]]) -> None:
    """Answers each call with what `handle` returns or raises, until the core has no more."""
    running: dict[int, asyncio.Task[None]] = {}

    async def run(call: int, arguments: tuple[Any, ...]) -> None:
        try:
            answer = await handle(*arguments)
        except Exception as error:
            answer = error
        calls.answer(call, answer)
        del running[call]

    def answer_if_cancelled(task: asyncio.Task[None], call: int) -> None:
        if running.pop(call, None):
            calls.answer(call, asyncio.CancelledError() if task.cancelled() else task.exception())

    try:
        while True:
            for call, arguments in calls.take():
                if arguments is not None:
                    running[call] = task = asyncio.create_task(run(call, arguments))
                    task.add_done_callback(lambda task, call=call: answer_if_cancelled(task, call))  # type: ignore[misc]
                elif call in running and running[call] not in _waiting_for_threads:
                    running[call].cancel()
            await wait(calls.ready())
    except ClosedError:
        pass
    finally:
        calls.close()
        for task in list(running.values()):
            task.cancel()


async def invoke(function: Callable[..., object], *arguments: object) -> Any:
    """Awaits an async function, and runs a plain one in a thread so that it may block."""
    if inspect.iscoroutinefunction(function):
        return await function(*arguments)
    result = await in_thread(function, *arguments)
    return await result if inspect.isawaitable(result) else result


async def in_thread(function: Callable[..., object], *arguments: object) -> Any:
    """A daemon thread, as asyncio's executor is small and would hold up the program's exit."""
    loop = asyncio.get_running_loop()
    outcome: asyncio.Future[tuple[object, BaseException | None]] = loop.create_future()
    context = contextvars.copy_context()

    def work() -> None:
        result, raised = None, None
        try:
            result = context.run(function, *arguments)
        except BaseException as error:
            raised = error
        # The loop may have ended meanwhile.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(
                lambda: outcome.done() or outcome.set_result((result, raised))
            )

    threading.Thread(target=work, name="deckwatch-handler", daemon=True).start()
    _waiting_for_threads.add(task := asyncio.current_task())
    try:
        result, raised = await outcome
    finally:
        _waiting_for_threads.discard(task)
    if raised is not None:
        raise raised
    return result
