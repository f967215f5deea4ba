"""Calls a controller's handlers, and tells the core how each ended."""

from __future__ import annotations

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

from ._calls import Answerer, Call, in_thread, is_async
from ._context import Context, ContextBase
from ._error import Error
from ._errors import InvalidError, NotLeaderError
from ._kinds import kind_of
from ._logs import logger
from ._model import Model
from ._native import Object
from ._outcomes import Permanent, Requeue, Retry
from ._tracing import traced
from .blocking._context import Context as BlockingContext


def answerer(handler: Callable[[Any, Any], Any], model: Model[Any] | None) -> Answerer:
    try:
        inspect.signature(handler).bind(None, None)
    except TypeError:
        raise InvalidError("a handler must take two arguments: the object and a context") from None
    except ValueError:
        pass
    on_the_loop = is_async(handler)
    fit = (lambda obj: (obj,)) if model is None else model.fit

    async def answer(call: Call) -> None:
        assert call.context is not None
        fitted = fit(call.objects[0])
        # The loop may have hung since the core asked.
        if call.context.is_cancelled():
            raise NotLeaderError("the call was cancelled before it began")
        if fitted is None:
            return call.calls.answer_misfit(call.id)
        ctx = (Context if on_the_loop else BlockingContext)(call.context, fit, fitted[0])
        try:
            run = handler(*fitted, ctx) if on_the_loop else in_thread(handler, *fitted, ctx)
            result = await traced(call.context, run)
        except (Retry, Permanent) as failure:
            result = failure
        except (Exception, asyncio.CancelledError) as error:
            _log_failure(error, ctx)
            raise
        _tell(call, result)

    return answer


def _tell(call: Call, result: object) -> None:
    """A slip from `raise` to `return` must not pass for success."""
    if isinstance(result, Retry):
        call.calls.answer_retry(call.id, _unicode(result.message), result.after)
    elif isinstance(result, Permanent):
        call.calls.answer_permanent(call.id, _unicode(result.reason), _unicode(result.message))
    elif isinstance(result, Requeue):
        call.calls.answer_handled(call.id, result.after, None)
    else:
        # `return await ctx.status(...)` is only a way to end.
        is_answer = isinstance(result, Object) or kind_of(type(result)) is not None
        is_unused = result is not None and not is_answer
        call.calls.answer_handled(
            call.id, None, f"a {type(result).__name__}" if is_unused else None
        )


def _unicode(text: str) -> str:
    return text.encode(errors="replace").decode()


def _log_failure(error: BaseException, ctx: ContextBase) -> None:
    """A handler that merely awaited something cancelled has failed, like any other."""
    kind = error.kind if isinstance(error, Error) else None
    if isinstance(error, asyncio.CancelledError):
        # Only from Python 3.11 on does a task know that it was itself cancelled.
        if getattr(asyncio.current_task(), "cancelling", int)() > 0:
            return
        kind = "cancelled"
    if message := ctx._native.failure(kind):
        logger.exception("%s", message, extra=ctx.log.extra)
