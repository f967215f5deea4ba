"""A write that would change nothing is not sent, and every other is."""

import asyncio
import collections
import contextlib

import pytest

import deckwatch
from tests.support.controllers import child, running
from tests.support.manifests import database, deployment, secret, widget
from tests.support.stepping import shown, stepping
from tests.support.waiting import TIMEOUT, eventually

DATABASES = "databases.example.com"
A, B = (child("c", {"app": "web"}, v=it) for it in "ab")


@pytest.fixture
async def cluster(kubeconfig):
    async with deckwatch.connect(kubeconfig, qps=0) as unlimited:
        yield unlimited


@pytest.fixture
def writes(requests):
    """How many were sent since the last call, dry runs too."""

    def take():
        count = sum(it.verb not in ("get", "list", "watch") for it in requests.all())
        requests.clear()
        return count

    return take


@pytest.fixture
async def start(cluster, synced, databases):
    """Starts a controller of one Database, which owns some watches."""
    databases.create(database("db"))

    @contextlib.asynccontextmanager
    async def started(*owned, prepare=lambda controller: None, primary=None, **options):
        primary = await synced(DATABASES) if primary is None else primary
        controller = cluster.controller(primary, **{"name": "operator"} | options)
        for watch in owned:
            controller.owns(watch)
        prepare(controller)
        async with stepping(cluster, controller, "db") as step:
            yield step

    return started


@pytest.fixture
async def far(proxied_kubeconfig, namespace):
    """Opens a watch through the proxy. Writes go straight to the server."""
    async with deckwatch.connect(proxied_kubeconfig) as connected:

        async def open_watch(kind):
            watch = connected.watch(kind, namespace=namespace)
            await watch.synced(TIMEOUT)
            return watch

        yield open_watch


def applying(body, **options):
    return lambda ctx: ctx.apply(body, **options)


async def costs(step, writes, *calls):
    """How many writes each call sends, in a reconcile of its own."""
    writes()
    counts = []
    for call in calls:
        await step(call)
        counts.append(writes())
    return counts


def web(**container):
    body = {"apiVersion": "apps/v1", "kind": "Deployment"} | deployment("web")
    body["spec"]["template"]["spec"]["containers"][0] |= container
    return body


async def test_200_primaries_with_3_children_and_a_status_cost_800_writes_and_then_none(
    kubeconfig, cluster, namespace, databases, writes
):
    primaries = cluster.resource(DATABASES)
    for first in range(0, 200, 20):
        await asyncio.gather(*(primaries.create(database(f"d{first + at}")) for at in range(20)))
    writes()

    async def operate(reconciles):
        calls = collections.Counter()
        async with deckwatch.connect(kubeconfig, qps=0) as fresh:
            controller = fresh.controller(fresh.watch(DATABASES, namespace=namespace), workers=8)
            for kind in ("configmaps", "secrets", "deployments.apps"):
                controller.owns(fresh.watch(kind, namespace=namespace))

            @controller.reconcile
            async def reconcile(db, ctx):
                body = web(ports=[{"containerPort": 80}], env=[], args=[], resources={})
                await ctx.apply(body | {"metadata": {"name": db.name, "annotations": {}}})
                await ctx.apply(child(db.name))
                await ctx.apply(secret(db.name, password="é"))
                await ctx.status({"phase": "Running", "error": None})
                calls[db.name] += 1

            async with running(fresh, controller):
                await eventually(lambda: sum(it >= reconciles for it in calls.values()) == 200, 60)
        return writes()

    # Each key's own writes wake it for a second reconcile.
    assert await operate(reconciles=2) == 800
    assert await operate(reconciles=1) == 0


async def test_a_skipped_write_returns_the_cached_object(start, synced, writes, configmaps):
    async with start(watch := await synced()) as step:
        await step(applying(A))
        await shown(watch, "c", stored := configmaps.label("c", theirs="1"))
        writes()
        assert (await step(applying(A)))["metadata"]["labels"] == stored["metadata"]["labels"]
        assert writes() == 0


async def test_conditions_and_readiness_are_sent_when_they_change(start, writes, databases):
    def condition(*arguments, **options):
        return lambda ctx: ctx.condition("Up", *arguments, **options)

    async with start() as step:
        calls = [condition(True), condition(True, message="m"), condition(False)]
        assert await costs(step, writes, *(it for it in calls for _ in "12")) == [1, 0] * 3
        databases.patch("db", {"spec": {"replicas": 2}})
    async with start() as step:
        assert await costs(step, writes, calls[2], calls[2]) == [1, 0]
    for expected in (1, 0):
        async with start(ready="Ready") as step:
            await step(calls[2])
            await step(calls[2])
        assert writes() == expected


async def test_a_rewritten_value_costs_one_write_after_a_start(
    start, synced, writes, admin, namespace
):
    deployments = admin.resource("deployments", namespace, "apps/v1")
    body = web(resources={"limits": {"cpu": "0.5"}})
    body["metadata"]["annotations"] = {}
    watch, apply = await synced("deployments.apps"), applying(body)
    for _ in range(2):
        async with start(watch) as step:
            assert await costs(step, writes, apply, apply) == [1, 0]
    async with start(watch) as step:
        revision = {"metadata": {"annotations": {"revision": "1"}}}
        await shown(watch, "web", deployments.patch("web", revision))
        await step(apply)
        deployments.patch("web", {"metadata": {"annotations": {"revision": "2"}}})
        await shown(watch, "web", deployments.patch("web", {"status": {"replicas": 1}}, "status"))
        assert await costs(step, writes, apply) == [0]
        edit = web(resources={"limits": {"cpu": "2"}})
        await shown(watch, "web", deployments.apply(edit, "other"))
        assert await costs(step, writes, apply, apply) == [1, 0]


async def test_a_value_that_is_another_managers_is_applied_to_own_it(
    start, synced, writes, configmaps
):
    async with start(watch := await synced()) as step:
        await step(applying(child("c", {"app": "web"})))
        await shown(watch, "c", configmaps.apply(A, "other"))
        assert await costs(step, writes, applying(A), applying(A)) == [1, 0]
    assert configmaps.apply(child("c"), "other")["data"] == {"v": "a"}


async def test_a_secret_whose_string_data_was_applied_as_it_is_is_compared_by_its_data(
    start, synced, writes, databases, secrets
):
    uid = databases.get("db")["metadata"]["uid"]
    owner = {"apiVersion": "example.com/v1", "kind": "Database", "name": "db", "uid": uid}
    body = secret("s", password="x")
    body["metadata"]["ownerReferences"] = [owner | {"controller": True}]
    secrets.apply(body, "operator")
    async with start(watch := await synced("secrets")) as step:
        assert await costs(step, writes, applying(body)) == [0]
        await shown(watch, "s", secrets.patch("s", {"data": {"password": "eQ=="}}))
        assert await costs(step, writes, applying(body), applying(body)) == [1, 0]
    assert secrets.get("s")["data"] == {"password": "eA=="}


async def test_a_map_that_an_apply_empties_ends_as_the_body_has_it(start, synced, writes, widgets):
    full, empty = (applying(widget("w", inner=it, size=1)) for it in ({"a": 1}, {}))
    async with start(await synced("example.com/v1/Widget")) as step:
        assert await costs(step, writes, full, empty, empty, empty) == [1, 1, 1, 0]
    assert widgets.get("w")["spec"]["inner"] == {}


async def test_an_empty_selector_is_not_taken_for_none(start, synced, admin, namespace):
    head = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "p"}}
    async with start(await synced("poddisruptionbudgets")) as step:
        await step(applying(head | {"spec": {"selector": None}}))
        assert (await step(applying(head | {"spec": {"selector": {}}})))["spec"] == {"selector": {}}


@pytest.mark.parametrize(
    "options", [{"metadata_only": True}, {"drop": "binaryData"}, {"labels": "elsewhere"}]
)
async def test_a_cache_without_the_whole_object_proves_nothing(start, synced, writes, options):
    async with start(await synced(**options)) as step:
        assert await costs(step, writes, applying(A), applying(A)) == [1, 1]


async def test_a_cache_of_another_version_proves_nothing(start, synced, writes, widgets):
    new = applying(widget("w", size=1))
    old = applying(widget("w", size=1) | {"apiVersion": "example.com/v1beta1"})
    async with start(await synced("example.com/v1/Widget")) as step:
        assert await costs(step, writes, old, old, new, new) == [1, 1, 1, 0]


async def test_dry_runs_and_preconditions_go_to_the_server(start, synced, writes):
    async with start(await synced()) as step:
        stored = (await step(applying(A)))["metadata"]
        await step(lambda ctx: ctx.status({"phase": "a"}))
        calls = [applying(A, dry_run=True), lambda ctx: ctx.status({"phase": "a"}, dry_run=True)]
        for field in ("uid", "resourceVersion"):
            calls += [applying(A | {"metadata": A["metadata"] | {field: stored[field]}})] * 2
        assert 0 not in await costs(step, writes, *calls)


@pytest.mark.parametrize(
    ("relate", "owned", "cost"),
    [
        (lambda it, watch: it.owns(watch, when=lambda event: True), True, 1),
        (lambda it, watch: it.watches(watch, map=lambda obj: ["db"]), True, 1),
        (lambda it, watch: it.owns(watch), False, 1),
        (lambda it, watch: it.watches(watch, index="image"), False, 0),
        (lambda it, watch: it.watches(watch, index="phase"), False, 1),
    ],
)
async def test_an_apply_is_skipped_only_if_a_later_change_would_wake_the_key(
    start, synced, writes, databases, relate, owned, cost
):
    databases.patch("db", {"spec": {"image": "c"}})
    primary = await synced(DATABASES, indexes={"image": "spec.image", "phase": "status.phase"})
    watch, apply = await synced(), applying(A, owned=owned)
    async with start(primary=primary, prepare=lambda it: relate(it, watch)) as step:
        assert await costs(step, writes, apply, apply) == [1, cost]


@pytest.mark.parametrize(
    ("options", "cost"), [({}, 0), ({"trigger": "generation"}, 1), ({"when": lambda it: True}, 1)]
)
async def test_a_write_to_the_primary_is_skipped_only_if_any_change_would_wake_it(
    start, writes, options, cost
):
    labelled = database("db") | {"metadata": {"name": "db", "labels": {"a": "1"}}}
    calls = [
        lambda ctx: ctx.status({"phase": "a"}),
        applying(labelled),
        applying(database("db") | {"status": {"podIP": "1"}}, subresource="status"),
    ]
    async with start(**options) as step:
        assert await costs(step, writes, *(it for it in calls for _ in "12")) == [1, cost] * 3


async def test_a_write_that_undoes_one_which_the_cache_lacks_is_sent(
    start, far, proxy, configmaps, databases
):
    async def there_and_back(ctx):
        proxy.stall()
        for body, phase in ((B, "b"), (A, "a")):
            await ctx.apply(body)
            await ctx.status({"phase": phase})

    async with start(await far("configmaps"), primary=await far(DATABASES)) as step:
        await step(applying(A))
        await step(lambda ctx: ctx.status({"phase": "a"}))
        await step(there_and_back)
        proxy.restore()
    assert configmaps.get("c")["data"] == {"v": "a"}
    assert databases.get("db")["status"] == {"phase": "a"}


@pytest.mark.parametrize("is_cancelled", [False, True])
async def test_a_write_with_no_answer_yet_or_ever_leaves_its_object_in_doubt(
    proxied_kubeconfig, proxy, synced, databases, configmaps, writes, is_cancelled
):
    async def overtake(ctx):
        writes()
        proxy.stall()
        first = asyncio.ensure_future(ctx.apply(B))
        await asyncio.wait([first], timeout=0.2)
        if is_cancelled:
            first.cancel()
        second = asyncio.ensure_future(ctx.apply(A))
        done, _ = await asyncio.wait([second], timeout=0.2)
        proxy.restore()
        await asyncio.wait([first, second])
        return done

    databases.create(database("db"))
    async with deckwatch.connect(proxied_kubeconfig) as slow:
        primary = slow.watch(DATABASES, namespace=configmaps.namespace)
        controller = slow.controller(primary).owns(await synced())
        async with stepping(slow, controller, "db") as step:
            await step(applying(A))
            assert not await step(overtake)


async def test_a_reconcile_undoes_a_daemons_write_that_the_cache_lacks(
    start, far, proxy, configmaps
):
    contexts = []

    async def daemon(obj, ctx):
        contexts.append(ctx)
        await asyncio.Event().wait()

    async with start(await far("configmaps"), prepare=lambda it: it.daemon(daemon)) as step:
        await step(applying(A))
        await step(applying(A))
        await eventually(lambda: contexts)
        proxy.stall()
        await contexts[0].patch("configmaps", "c", {"data": {"v": "b"}}, field_manager="operator")
        await step(applying(A))
        proxy.restore()
    assert configmaps.get("c")["data"] == {"v": "a"}


async def test_a_daemon_sends_each_apply_of_a_child_and_only_a_new_status(start, synced, writes):
    contexts = []

    async def daemon(obj, ctx):
        contexts.append(ctx)
        await asyncio.Event().wait()

    primary, watch = await synced(DATABASES), await synced()
    async with start(watch, primary=primary, prepare=lambda it: it.daemon(daemon)):
        [ctx] = await eventually(lambda: contexts)
        await shown(watch, "c", await ctx.apply(A))
        await shown(primary, "db", await ctx.status({"phase": "a"}))
        calls = [applying(A), lambda ctx: ctx.status({"phase": "a"})]
        assert await costs(lambda call: call(ctx), writes, *calls) == [1, 0]


async def test_a_timer_sends_a_condition_once(cluster, synced, databases, writes):
    databases.create(database("db"))
    controller, calls = cluster.controller(await synced(DATABASES)), []

    @controller.every(0.005)
    async def check(obj, ctx):
        calls.append(await ctx.condition("Up", True))

    async with running(cluster, controller):
        await eventually(lambda: len(calls) > 10)
    assert writes() == 1


async def test_a_watch_that_is_not_live_proves_nothing(start, far, proxy, configmaps):
    async with start(watch := await far("configmaps")) as step:
        await step(applying(A))
        await step(applying(A))
        with proxy.outage():
            await eventually(lambda: watch.health.state != "live")
            configmaps.delete("c")
            await step(applying(A))
            assert configmaps.get("c")["data"] == {"v": "a"}


async def test_a_skip_by_a_cache_that_is_behind_is_made_up_for(
    cluster, synced, far, proxy, databases, configmaps
):
    databases.create(database("db"))
    controller, calls = cluster.controller(await synced(DATABASES)), []
    controller.owns(await far("configmaps"))

    @controller.reconcile
    async def reconcile(obj, ctx):
        await ctx.apply(A)
        calls.append(obj.get("spec"))

    async with running(cluster, controller):
        await eventually(lambda: len(calls) > 1)
        proxy.stall()
        configmaps.delete("c")
        databases.patch("db", {"spec": {"replicas": 2}})
        await eventually(lambda: {"replicas": 2} in calls)
        assert "c" not in configmaps.names()
        proxy.restore()
        await eventually(lambda: "c" in configmaps.names())


async def test_a_clean_up_sends_every_write(cluster, synced, databases, requests):
    databases.create(database("db"))
    controller = cluster.controller(await synced(DATABASES)).owns(watch := await synced())

    async def apply(obj, ctx):
        await ctx.apply(A)

    controller.reconcile(apply)
    controller.finalize("example.com/last")(apply)
    async with running(cluster, controller):
        await eventually(lambda: watch.get("c"))
        databases.delete("db")
        await eventually(lambda: not databases.names())
    assert len(requests.all("configmaps", "patch")) == 2


async def test_a_former_managers_fields_are_taken_over_first(start, synced, configmaps):
    async with start(watch := await synced()) as step:
        await step(applying(A))
    await shown(watch, "c", configmaps.apply(child("c", old="1"), "former"))
    async with start(watch, replaces=["former"]) as step:
        assert (await step(applying(A)))["data"] == {"v": "a"}


async def test_an_object_that_matches_and_is_not_a_child_is_still_refused(
    start, synced, databases, configmaps
):
    databases.patch("db", {"spec": {"image": "c"}})
    owner = {"apiVersion": "v1", "kind": "Pod", "name": "p", "uid": "u", "controller": True}
    configmaps.apply(A, "operator")
    configmaps.patch("c", {"metadata": {"ownerReferences": [owner]}})
    primary, watch = await synced(DATABASES, indexes={"image": "spec.image"}), await synced()
    async with start(primary=primary, prepare=lambda it: it.watches(watch, index="image")) as step:
        with pytest.raises(deckwatch.ConflictError, match="controls it"):
            await step(applying(A))


async def test_a_write_that_would_be_skipped_is_fenced(start, synced):
    async def keep(ctx):
        return ctx

    async with start(await synced()) as step:
        await step(applying(A))
        ctx = await step(keep)
    with pytest.raises(deckwatch.NotLeaderError):
        await ctx.apply(A)
