"""Replays a handler's span, as the core describes it, to the program's OpenTelemetry."""

from __future__ import annotations

import asyncio
import functools
import json
import sys
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any

from . import _core
from ._error import Error
from ._native import VERSION
from ._outcomes import Permanent, Retry

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer, TracerProvider


def traced(context: _core.Context, call: Awaitable[object]) -> Awaitable[object]:
    """`call`, in a span if the program has a tracer provider. Only the program imports the API."""
    # Another thread may be half-way through importing it.
    get_provider = getattr(sys.modules.get("opentelemetry.trace"), "get_tracer_provider", None)
    tracer = get_provider and _tracer(get_provider())
    start = tracer and context.span()
    return _in_span(context, call, tracer, json.loads(start)) if tracer and start else call


@functools.lru_cache(maxsize=1)
def _tracer(provider: TracerProvider) -> Tracer | None:
    from opentelemetry import trace

    is_absent = isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider)
    return None if is_absent else provider.get_tracer("deckwatch", VERSION)


async def _in_span(
    context: _core.Context, call: Awaitable[object], tracer: Tracer, start: dict[str, Any]
) -> object:
    from opentelemetry import trace

    # A root: whatever was current when the run began would make one trace without end.
    no_parent = trace.set_span_in_context(trace.INVALID_SPAN)
    span = tracer.start_span(start["name"], no_parent, attributes=start["attributes"])
    if is_sampled := span.is_recording():
        context.record_requests()
    failure: BaseException | None = None
    try:
        with trace.use_span(span, record_exception=False, set_status_on_exception=False):
            result = await call
        failure = result if isinstance(result, Retry | Permanent) else None
        return result
    except BaseException as error:
        failure = error
        raise
    finally:
        if is_sampled:
            _replay(tracer, span, json.loads(context.ended_span(*_describe(failure))))
        span.end()


def _describe(failure: BaseException | None) -> tuple[str | None, str | None, str | None]:
    if failure is None:
        return None, None, None
    name = type(failure).__name__
    if isinstance(failure, Retry | Permanent):
        return name, None, failure.message.encode(errors="replace").decode()
    if isinstance(failure, asyncio.CancelledError):
        return name, "cancelled", None
    return name, failure.kind if isinstance(failure, Error) else None, None


def _replay(tracer: Tracer, span: Span, record: dict[str, Any]) -> None:
    from opentelemetry import trace

    span.set_attributes(record["attributes"])
    if record["error"] is not None:
        span.set_status(trace.Status(trace.StatusCode.ERROR, record["error"]))
    parent = trace.set_span_in_context(span)
    for it in record["children"]:
        kind, start = trace.SpanKind.CLIENT, it["start"] * 1000
        child = tracer.start_span(it["name"], parent, kind, start_time=start)
        _replay(tracer, child, it)
        child.end(it["end"] * 1000)
