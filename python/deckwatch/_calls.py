"""Runs the user's functions when the core asks for them."""

import asyncio
import contextlib
import contextvars
import functools
import inspect
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, TypeAlias

from . import _native
from ._errors import ClosedError
from ._waiting import block, wait

Answerer: TypeAlias = Callable[..., Awaitable[object]]

# A thread cannot be interrupted. So a task that waits for one is cancelled only when the thread
# has ended, if its value here says so.
_in_threads: dict[asyncio.Task[Any] | None, bool] = {}


async def serve(calls: _native.Calls, answerer: Answerer) -> None:
    """Answers each call with what `answerer` returns or raises, until the core has no more."""
    running: dict[int, asyncio.Task[object]] = {}

    def answer(call: int, task: asyncio.Task[object]) -> None:
        del running[call]
        failure = asyncio.CancelledError() if task.cancelled() else task.exception()
        calls.answer(call, task.result() if failure is None else failure)

    try:
        while True:
            for call, arguments in calls.take():
                if arguments is not None:
                    task = running[call] = asyncio.ensure_future(answerer(*arguments))
                    task.add_done_callback(functools.partial(answer, call))
                elif (task := running.get(call)) in _in_threads:  # type: ignore[assignment]
                    _in_threads[task] = True
                elif task is not None:
                    task.cancel()
            await wait(calls.ready())
    except ClosedError:
        pass
    finally:
        calls.suspend()
        for task in running.values():
            task.cancel()


async def sign_of_life() -> None:
    """The core renews a Lease only while this is answered, so a loop that hangs gives it up."""


@contextlib.asynccontextmanager
async def serving(functions: Sequence[tuple[_native.Calls, Answerer]]) -> AsyncIterator[None]:
    for calls, _ in functions:
        calls.resume()
    servers = [asyncio.create_task(serve(*each), name="deckwatch") for each in functions]
    try:
        yield
    finally:
        for server in servers:
            server.cancel()
        await asyncio.wait(servers)


def serve_on_a_thread(calls: _native.Calls, answerer: Callable[..., object]) -> None:
    """As `serve`, one call at a time, for a program that has no event loop."""

    def run() -> None:
        try:
            while True:
                block(calls.ready())
                for call, arguments in calls.take():
                    try:
                        answer = None if arguments is None else answerer(*arguments)
                    except Exception as error:
                        answer = error
                    calls.answer(call, answer)
        except ClosedError:
            pass
        finally:
            calls.suspend()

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
