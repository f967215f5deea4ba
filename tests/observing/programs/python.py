"""The operator that `test_languages.py` describes."""

import asyncio
import json
import logging
import os
import sys

import prometheus_client
from opentelemetry import trace
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider

import deckwatch


def show(**line: object) -> None:
    sys.stdout.write(json.dumps(line) + "\n")


class SpanPrinter(SpanProcessor):
    def on_end(self, span: ReadableSpan) -> None:
        show(
            span=span.name,
            id=span.context.span_id,
            parent=span.parent and span.parent.span_id,
            kind=span.kind.name,
            attributes=dict(span.attributes),
            events=[dict(it.attributes) for it in span.events],
            error=span.status.description,
            start=span.start_time / 1e9,
            end=span.end_time / 1e9,
        )


class LogPrinter(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        names = {"controller": "controller", "key": "key", "id": "reconcile_id"}
        fields = {name: getattr(record, attribute, None) for name, attribute in names.items()}
        show(log=record.getMessage(), fields=fields)


class Broken(Exception):
    pass


logging.basicConfig(handlers=[LogPrinter()], level=logging.INFO)
trace.set_tracer_provider(provider := TracerProvider())
provider.add_span_processor(SpanPrinter())
tracer = trace.get_tracer("test")


def begin(obj, ctx):
    ctx.log.info("hello")
    tracer.start_span("own").end()
    match obj.name:
        case "broken":
            raise Broken("private-matter")
        case "retry":
            raise deckwatch.Retry("starting", after=3600)
        case "permanent":
            raise deckwatch.Permanent("InvalidSpec", "size must be odd")


async def on_the_loop(obj, ctx):
    await ctx.sleep(0.001)
    begin(obj, ctx)
    await ctx.get("configmaps", "absent")
    await ctx.patch({"data": {"seen": "yes"}})
    return {"phase": "Ready"}


def in_a_thread(obj, ctx):
    begin(obj, ctx)
    ctx.get("configmaps", "absent")
    ctx.patch({"data": {"seen": "yes"}})
    return {"phase": "Ready"}


def fail():
    raise Broken("private-matter")


async def hang(*_):
    await asyncio.Event().wait()


prometheus_client.Counter("orders", "Orders taken.").inc(3)
monitoring = deckwatch.Monitoring(readiness_timeout=0.3)
monitoring.readiness("fine")(lambda: True)
monitoring.readiness("database")(lambda: False)
monitoring.readiness("queue")(fail)
monitoring.readiness("cache")(hang)
monitoring.metrics(prometheus_client.generate_latest)
monitoring.metrics(fail)


async def main():
    async with deckwatch.connect() as cluster:

        def watch(speed):
            return cluster.watch("configmaps", namespace=cluster.namespace, labels=f"speed={speed}")

        seen = cluster.controller(watch("quick"), name="seen", backoff=120)
        seen.reconcile(in_a_thread if sys.argv[1] == "thread" else on_the_loop)
        seen.every(0.5)(lambda obj, ctx: None)
        seen.daemon(lambda obj, ctx: None)
        hasty = cluster.controller(watch("slow"), name="hasty", timeout=0.2)
        hasty.reconcile(hang)
        with tracer.start_as_current_span("run"):
            await cluster.run(seen, hasty, monitoring, serve=os.environ["SERVE"], signals=True)


asyncio.run(main())
