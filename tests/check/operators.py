"""Small operators with one bug each, of the kinds that the Sieve and Acto papers report.

Each is a function that sets up a controller. With `fixed`, it is its own right twin.
"""

import contextlib
import secrets
from base64 import b64decode
from dataclasses import dataclass, field
from datetime import datetime, timezone

import deckwatch
from tests.check.apps import APPS, body, config, definition, scenario_of, status

CREATE = scenario_of({})
UPDATE = scenario_of({}, {"text": "two"})
DELETE = scenario_of({}, deletes=True)


@dataclass
class Case:
    set_up: object
    scenario: object
    kind: str
    options: dict = field(default_factory=dict)

    def arguments(self, fixed):
        async def operate(cluster, outside=None):
            apps = cluster.watch(APPS)
            controller = cluster.controller(apps, name="app")
            rig = Rig(cluster, apps, controller, outside, fixed)
            self.set_up(rig)
            await cluster.run(controller, lease="app")

        return {
            "operate": operate,
            "scenario": self.scenario,
            "load": [definition()],
        } | self.options


@dataclass
class Rig:
    cluster: object
    apps: object
    controller: object
    outside: object
    fixed: bool

    def owned(self, kind):
        self.controller.owns(watch := self.cluster.watch(kind))
        return watch

    def reconcile(self, function):
        self.controller.reconcile(function)


CASES = {}


def case(scenario, kind, **options):
    def register(set_up):
        CASES[set_up.__name__] = Case(set_up, scenario, kind, options)

    return register


@case(CREATE, "diverged")
def two_creates_under_one_test(rig):
    maps, logins = rig.owned("configmaps"), rig.owned("secrets")

    @rig.reconcile
    async def reconcile(app, ctx):
        if is_new := maps.get(app.key) is None:
            await ctx.create(config(app.name))
        if logins.get(app.key) is None and (is_new or rig.fixed):
            await ctx.create(body("Secret", app.name))


@case(CREATE, "diverged")
def status_set_only_on_creation(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        if is_new := maps.get(app.key) is None:
            await ctx.create(config(app.name))
        if is_new or rig.fixed:
            await ctx.status({"config": app.name})


@case(UPDATE, "diverged")
def second_write_guarded_by_the_first(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        text = app["spec"]["text"]
        stored = maps.get(app.key)
        if rig.fixed or stored is None or stored["data"]["text"] != text:
            await ctx.apply(config(app.name, text=text))
            await ctx.status({"text": text})


@case(DELETE, "diverged", outside=dict)
def clean_up_that_must_see_an_event(rig):
    async def withdraw(app, _ctx=None):
        rig.outside.pop(app.name, None)

    async def hear(event):
        if event.type == "deleted":
            await withdraw(event.object)

    @rig.reconcile
    async def reconcile(app, ctx):
        rig.outside[app.name] = app["spec"]["text"]

    if rig.fixed:
        rig.controller.finalize("example.org/withdraw")(withdraw)
    else:
        rig.apps.on_event(hear)


@case(scenario_of({"tags": {"a": "1", "b": "2"}}, {"tags": {"b": None}}), "diverged")
def removed_label_stays(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        wanted = config(app.name)
        wanted["metadata"]["labels"] = app["spec"].get("tags", {})
        if rig.fixed:
            await ctx.apply(wanted)
        elif maps.get(app.key) is None:
            await ctx.create(wanted)
        else:
            await ctx.patch(wanted)


@case(CREATE, "diverged")
def child_is_not_watched(rig):
    if rig.fixed:
        rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        await ctx.apply(config(app.name, text=app["spec"]["text"]))


@case(scenario_of({"size": 2}), "repeated")
def counts_children_in_a_stale_cache(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        have = maps.list(labels={"app": app.name})
        for extra in have[app["spec"]["size"] :]:
            await ctx.delete(extra)
        metadata = {"generateName": f"{app.name}-", "labels": {"app": app.name}}
        part = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
        for _ in range(app["spec"]["size"] - len(have)):
            if rig.fixed:
                await ctx.create(part)
            else:
                owner = {"apiVersion": app["apiVersion"], "kind": "App", "name": app.name}
                metadata["ownerReferences"] = [owner | {"uid": app.uid, "controller": True}]
                await rig.cluster.resource("configmaps").create(part)
        await ctx.status({"size": app["spec"]["size"]})


@case(CREATE, "not_idempotent")
def password_kept_in_memory(rig):
    logins, passwords = rig.owned("secrets"), {}

    @rig.reconcile
    async def reconcile(app, ctx):
        password = passwords.setdefault(app.uid, secrets.token_hex())
        if rig.fixed and (stored := logins.get(app.key)):
            password = b64decode(stored["data"]["password"]).decode(errors="replace")
        await ctx.apply(body("Secret", app.name, stringData={"password": password}))


@case(CREATE, "diverged", outside=list)
def outside_call_is_repeated(rig):
    @rig.reconcile
    async def reconcile(app, ctx):
        if not status(app, "ordered"):
            if not (rig.fixed and app.name in rig.outside):
                rig.outside.append(app.name)
            await ctx.status({"ordered": True})


@case(CREATE, "diverged")
def error_is_swallowed(rig):
    rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        with contextlib.suppress(*[] if rig.fixed else [deckwatch.Error]):
            await ctx.apply(config(app.name))


@case(CREATE, "diverged")
def remembers_a_primary_by_name(rig):
    done = set()

    @rig.reconcile
    async def reconcile(app, ctx):
        if (known := app.uid if rig.fixed else app.name) not in done:
            await ctx.status({"greeted": True})
            done.add(known)


@case(DELETE, "leftover")
def child_has_no_owner(rig):
    rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        await ctx.apply(config(app.name), owned=rig.fixed)


@case(CREATE, "restless")
def status_has_the_time_of_each_reconcile(rig):
    @rig.reconcile
    async def reconcile(app, ctx):
        if not (rig.fixed and status(app, "since")):
            await ctx.status({"since": datetime.now(timezone.utc).isoformat()})


@case(CREATE, "diverged", outside=dict)
def marked_done_before_the_work(rig):
    @rig.reconcile
    async def reconcile(app, ctx):
        if not status(app, "done"):
            if rig.fixed:
                rig.outside[app.name] = "made"
            await ctx.status({"done": True})
            rig.outside[app.name] = "made"


@case(scenario_of({"size": 2}, {"size": 1}, {"size": 0}), "diverged")
def scales_down_by_one(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        size = app["spec"]["size"]
        for number in range(size):
            await ctx.apply(config(f"{app.name}-{number}"))
        if rig.fixed:
            await ctx.prune()
        elif last := maps.get(f"{app.key}-{size}"):
            await ctx.delete(last)


@case(CREATE, "diverged", outside=dict)
def password_is_set_in_two_places(rig):
    logins = rig.owned("secrets")

    @rig.reconcile
    async def reconcile(app, ctx):
        if logins.get(app.key) is None:
            password = secrets.token_hex()
            known = rig.outside.setdefault(app.name, password)
            data = {"password": known if rig.fixed else password}
            await ctx.create(body("Secret", app.name, stringData=data))


@case(CREATE, "failing")
def create_guarded_by_the_status(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        if not (maps.get(app.key) if rig.fixed else status(app, "made")):
            await ctx.create(config(app.name))
        await ctx.status({"made": True})


@case(CREATE, "not_idempotent")
def appends_on_each_reconcile(rig):
    rig.controller.owns(rig.cluster.watch("configmaps"), when=lambda it: it.type == "deleted")

    @rig.reconcile
    async def reconcile(app, ctx):
        stored = await ctx.get("configmaps", app.name)
        if stored is None:
            await ctx.create(config(app.name, hosts=app.name))
        elif not rig.fixed:
            hosts = f"{stored['data']['hosts']},{app.name}"
            await ctx.patch(config(app.name, hosts=hosts))


@case(UPDATE, "diverged")
def acts_only_on_a_modification(rig):
    @rig.reconcile
    async def reconcile(app, ctx):
        is_modified = any(it.type == "modified" for it in ctx.causes)
        if rig.fixed or is_modified or ctx.attempt > 1 or not status(app, "text"):
            await ctx.status({"text": app["spec"]["text"]})


def status_names_a_config(fake):
    names = [it["metadata"]["name"] for it in fake.objects("configmaps")]
    for app in fake.objects(APPS):
        assert status(app, "config") in [None, *names], "the status names a missing ConfigMap"


@case(CREATE, "invariant", invariant=status_names_a_config)
def status_runs_ahead(rig):
    rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        if rig.fixed:
            await ctx.apply(config(app.name))
        await ctx.status({"config": app.name})
        await ctx.apply(config(app.name))


@case(CREATE, "failing", spec_changes=True)
def divides_by_the_size(rig):
    @rig.reconcile
    async def reconcile(app, ctx):
        await ctx.status({"share": 60 // max(app["spec"]["size"], rig.fixed)})


@case(CREATE, "path_dependent", spec_changes=True)
def child_is_never_updated(rig):
    maps = rig.owned("configmaps")

    @rig.reconcile
    async def reconcile(app, ctx):
        wanted = config(app.name, text=app["spec"]["text"])
        if rig.fixed:
            await ctx.apply(wanted)
        elif maps.get(app.key) is None:
            await ctx.create(wanted)
