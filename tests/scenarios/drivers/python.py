"""Carries out scenario steps with the Python API: see ../README.md."""

import asyncio
import contextlib
import inspect
import json
import sys
from datetime import timedelta

import deckwatch
from deckwatch.testing import FakeCluster


def sized(obj):
    int(obj["data"]["size"])
    return obj


def labelled(label):
    return label and (lambda event: label in event.object.labels)


def told(event):
    fields = "type", "key", "object", "old", "initial", "missed"
    return {name: getattr(event, name) for name in fields}


def act(obj, ctx, verb, kind=None, name=None, target=None, body=None, **options):
    if verb == "condition":
        return ctx.condition(options.pop("type"), options.pop("holds", None), **options)
    target = obj if target == "primary" else target and json.loads(target)
    if verb == "prune":
        if target:
            ctx.keep(target)
        return ctx.prune()
    arguments = [it for it in (kind, name, target, body and json.loads(body)) if it is not None]
    return getattr(ctx, verb)(*arguments, **options)


def fail(step, handler, ctx):
    if ctx.attempt > step.get("failures", 0) or step.get("failing", handler) != handler:
        return
    if step.get("raises") == "retry":
        raise deckwatch.Retry("not yet", after=step.get("seconds"))
    if step.get("raises") == "permanent":
        raise deckwatch.Permanent("InvalidSpec", "it cannot work")
    raise RuntimeError("the scenario asks for a failure")


class Driver:
    """Each public method is a step, and takes its fields."""

    fake = None

    def start(self, **options):
        if self.fake:
            self.fake.close()
        self.fake = FakeCluster()
        self.cluster = self.fake.connect(**options)
        self.held, self.sources, self.turns, self.called = {}, {}, {}, []
        self.controllers, self.pending = {}, {}

    def load(self, path):
        return self.fake.load(path)

    async def disconnect(self, expire_history):
        self.outage = contextlib.AsyncExitStack()
        await self.outage.enter_async_context(self.fake.disconnected(expire_history))

    def reconnect(self, expire_history):
        return self.outage.aclose()

    def fail(self, verb, kind, **options):
        self.fake.fail(verb, kind, **options)

    def advance(self, seconds):
        return self.fake.advance(seconds)

    def settle(self, allow_failures=False):
        return self.fake.settle(allow_failures=allow_failures)

    def failures(self):
        return [vars(it) for it in self.fake.failures]

    def objects(self, kind):
        return self.fake.objects(kind)

    def requests(self):
        requests = self.fake.take_requests()
        return [{"verb": it.verb, "kind": it.kind, "status": it.status} for it in requests]

    def explain(self):
        return [
            {"labels": str(it.query.labels), "objects": it.objects, "handles": len(it.handles)}
            for it in self.cluster.explain()
        ]

    def union(self, labels, value):
        return str(deckwatch.Selector(labels).union(deckwatch.Selector(value)))

    def watch(self, id, kind, strict=False, **options):
        self.held[id] = self.cluster.watch(kind, decode=sized if strict else None, **options)

    def source(self, id, key, strict=False, **options):
        self.sources[id] = deckwatch.source(key=key)
        self.held[id] = self.sources[id].watch(decode=sized if strict else None, **options)

    def put(self, id, body):
        self.sources[id].put(json.loads(body))

    def reset(self, id, body):
        self.sources[id].reset(json.loads(body))

    def remove(self, id, key):
        self.sources[id].remove(key)

    def synced(self, id):
        return self.held[id].synced()

    def list(self, id, **options):
        return self.held[id].list(**options)

    def get(self, id, name, namespace=None):
        return self.held[id].get(name, namespace=namespace)

    def lookup(self, id, index, value):
        return self.held[id].lookup(index, value)

    def size(self, id):
        return len(self.held[id])

    def health(self, id):
        return self.held[id].health.state

    def subscribe(self, id, of, **options):
        self.held[id] = self.held[of].subscribe(**options)

    async def next(self, id):
        with contextlib.suppress(deckwatch.TimeoutError):
            return told(await self.held[id].next(timeout=0))

    def write(self, verb, kind, namespace=None, name=None, body=None, **options):
        arguments = ([name] if name else []) + ([json.loads(body)] if body else [])
        return getattr(self.cluster.resource(kind, namespace=namespace), verb)(
            *arguments, **options
        )

    def rewrite(self, id, kind, name, namespace=None):
        return self.cluster.resource(kind).replace(self.get(id, name, namespace).to_dict())

    def queue(self, id, **options):
        self.held[id] = self.cluster.queue(id, **options)

    def add(self, id, key, seconds=0):
        self.held[id].add(key, after=seconds)

    def feed(self, id, of, when=None):
        self.held[id].feed(self.held[of], when=labelled(when))

    async def take(self, id):
        with contextlib.suppress(deckwatch.TimeoutError):
            work = await self.held[id].next(timeout=0)
            self.turns[work.key] = work
            return {"key": work.key, "attempt": work.attempt, "events": [*map(told, work.events)]}

    def finish(self, key, outcome, seconds=0):
        work = self.turns.pop(key)
        {"done": work.done, "retry": work.retry, "requeue": lambda: work.requeue(seconds)}[
            outcome
        ]()

    def controller(self, id, of, **step):
        options = {
            name: step[name] for name in ("trigger", "backoff", "replaces", "ready") if name in step
        }
        options["name"] = None if step.get("unnamed") else id
        controller = self.controllers[id] = self.cluster.controller(
            self.held[of], workers=1, when=labelled(step.get("when")), **options
        )
        controller.reconcile(self._handler(id, "reconcile", step))
        if "finalizer" in step:
            controller.finalize(step["finalizer"])(self._handler(id, "finalize", step))
        if "every" in step:
            controller.every(timedelta(seconds=step["every"]))(self._handler(id, "timer", step))
        if "daemon" in step:
            controller.daemon(self._daemon(id, step))
        if "owns" in step:
            controller.owns(self.held[step["owns"]])
        if "map" in step:
            controller.watches(
                self.held[step["watches"]], map=lambda it: it.labels.get(step["map"])
            )
        elif "watches" in step:
            controller.watches(self.held[step["watches"]], index=step["index"])
        run = self.cluster.run(controller, lease=step.get("lease"), shards=step.get("shards"))
        self.held[id] = asyncio.create_task(run)

    def _handler(self, id, name, step):
        async def handle(obj, ctx):
            if pending := self.pending.pop((id, ctx.key), None):
                fields, answer = pending
                answer.set_result(call := asyncio.ensure_future(act(obj, ctx, **fields)))
                await asyncio.wait([call])
                return None
            self._record(id, name, obj, ctx)
            fail(step, name, ctx)
            if "apply" in step:
                await ctx.apply(json.loads(step["apply"]))
            if step.get("prune"):
                await ctx.prune()
            return deckwatch.Requeue(after=step["requeue"]) if "requeue" in step else None

        return handle

    def _daemon(self, id, step):
        fake = self.fake

        async def follow(obj, ctx):
            try:
                while True:
                    self._record(id, "daemon", ctx.latest(), ctx)
                    fail(step, "daemon", ctx)
                    await ctx.sleep(step["daemon"])
            finally:
                if ctx.cancelled and fake is self.fake:
                    self._record(id, "cancelled", obj, ctx)

        return follow

    def _record(self, id, name, obj, ctx):
        call = {"controller": id, "handler": name, "key": ctx.key, "attempt": ctx.attempt}
        self.called.append(call | {"object": obj, "causes": [*map(vars, ctx.causes)]})

    async def context(self, id, key, **fields):
        self.pending[id, key] = fields, (answer := asyncio.Future())
        self.controllers[id].enqueue(key)
        return await (await answer)

    def calls(self):
        calls, self.called = self.called, []
        return calls

    async def stop(self, id):
        self.held[id].cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await self.held[id]

    def close(self, id):
        self.held[id].close()


async def main():
    driver = Driver()
    while line := await asyncio.to_thread(sys.stdin.buffer.readline):
        step = json.loads(line)
        try:
            value = getattr(driver, step.pop("op"))(**step)
            reply = {"value": await value if inspect.isawaitable(value) else value}
        except deckwatch.Error as error:
            facts = {"kind": error.kind, "status": error.status, "reason": error.reason}
            reply = {"error": facts | {"message": str(error)}}
        print(json.dumps(reply, default=deckwatch.Object.to_dict), flush=True)
    driver.fake.close()


asyncio.run(main())
