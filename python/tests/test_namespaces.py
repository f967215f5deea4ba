"""Watches of several namespaces, for users who have rights in only some."""

import asyncio
import contextlib

import pytest

import deckwatch
from tests.support.admin import RBAC
from tests.support.controllers import child, record, running
from tests.support.endpoints import serving
from tests.support.events import names, story, take
from tests.support.manifests import configmap, secret
from tests.support.waiting import TIMEOUT, eventually, eventually_blocking

READ = ["list", "watch"]
FINALIZER = "example.com/cleanup"
QUICK = {"lease_duration": 60, "renew_deadline": 45, "retry_period": 0.1}


class Tenants:
    """Namespaces that a user's operator follows. Each holds one ConfigMap of its own name."""

    def __init__(self, admin, user, new_namespace):
        self._admin = admin
        self._user = user
        self._new_namespace = new_namespace
        self.labels = {"tenant-of": user}

    def add(self, *kinds, matches=True):
        name = self._new_namespace()
        self.maps(name).create(configmap(name))
        for kind in kinds:
            self._admin.grant(self._user, name, kind, READ)
        self.label(name, matches)
        return name

    def maps(self, name):
        return self._admin.resource("configmaps", name)

    def label(self, name, matches):
        value = self._user if matches else None
        self._admin.resource("namespaces").label(name, **{"tenant-of": value})

    def allow_namespaces(self):
        metadata = {"name": f"{self._user}-namespaces"}
        rules = [{"apiGroups": [""], "resources": ["namespaces"], "verbs": READ}]
        self._admin.resource("clusterroles", None, RBAC).create(
            {"metadata": metadata, "rules": rules}
        )
        self._admin.resource("clusterrolebindings", None, RBAC).create(
            {
                "metadata": metadata,
                "roleRef": {"kind": "ClusterRole", "name": metadata["name"]},
                "subjects": [{"kind": "User", "name": self._user}],
            }
        )
        eventually_blocking(lambda: self._admin._allows(self._user, "", "namespaces", "list"))


@pytest.fixture
def tenants(admin, user, new_namespace):
    return Tenants(admin, user, new_namespace)


@pytest.fixture
async def limited(new_kubeconfig, user, proxy):
    async with deckwatch.connect(new_kubeconfig(user=user, port=proxy.port)) as cluster:
        yield cluster


@pytest.fixture(params=["namespace_labels", "namespace"])
def selecting(request, tenants):
    """The options that select these namespaces, in either way."""
    if request.param == "namespace":
        return lambda *names: {"namespace": list(names)}
    tenants.allow_namespaces()
    return lambda *names: {"namespace_labels": tenants.labels}


def is_forbidden(watch, namespace):
    with contextlib.suppress(deckwatch.UnavailableError):
        try:
            watch.list(namespace=namespace)
        except deckwatch.ForbiddenError:
            return True
    return False


def finalizing(cluster, tenants):
    """A controller, and the names that it has reconciled and cleaned up."""
    watch = cluster.watch("configmaps", namespace_labels=tenants.labels)
    controller = cluster.controller(watch, name="tenants")
    cleaned = []

    @controller.finalize(FINALIZER)
    async def finalize(obj, ctx):
        cleaned.append(obj.name)

    return watch, controller, record(controller), cleaned


async def test_a_watch_asks_only_in_the_namespaces_that_match(limited, tenants, requests, user):
    tenants.allow_namespaces()
    first, second = tenants.add("configmaps"), tenants.add("configmaps", matches=False)
    watch = limited.watch("configmaps", namespace_labels=tenants.labels)
    await watch.synced(timeout=TIMEOUT)
    assert names(watch.list()) == [first]
    assert watch.get(second, namespace=second) is None

    events = watch.subscribe(initial=False)
    tenants.label(second, True)
    assert story(await take(events, 1)) == [("added", second)]
    tenants.label(first, False)
    assert story(await take(events, 1)) == [("deleted", first)]
    assert watch.health.state == "live"
    asked = [it.namespace for it in requests.listings("configmaps") if it.user == user]
    assert list(dict.fromkeys(asked)) == [first, second]


async def test_without_the_right_to_list_namespaces_nothing_passes_for_empty(limited, tenants):
    watch = limited.watch("configmaps", namespace_labels=tenants.labels)
    with pytest.raises(deckwatch.ForbiddenError, match="list and watch on namespaces"):
        await watch.synced(timeout=TIMEOUT)
    with pytest.raises(deckwatch.ForbiddenError):
        watch.list()
    tenants.allow_namespaces()
    await eventually(lambda: watch.health.state == "live")
    assert watch.list() == []


async def test_with_both_options_a_namespace_must_be_named_and_match(cluster, tenants):
    both, _, named = tenants.add(), tenants.add(), tenants.add(matches=False)
    watch = cluster.watch("configmaps", namespace=[both, named], namespace_labels=tenants.labels)
    await watch.synced(timeout=TIMEOUT)
    assert names(watch.list()) == [both]


async def test_a_forbidden_namespace_is_reported_and_holds_up_no_other(
    limited, tenants, selecting, admin, user, logs
):
    allowed, forbidden = tenants.add("configmaps"), tenants.add()
    # Sharing must not serve the others from this one.
    everywhere = limited.watch("configmaps")
    watch = limited.watch("configmaps", **selecting(allowed, forbidden))
    await watch.synced(timeout=TIMEOUT)
    assert names(watch.list()) == [allowed]
    with pytest.raises(deckwatch.ForbiddenError, match=forbidden):
        watch.get("absent", namespace=forbidden)
    assert is_forbidden(watch, forbidden)
    assert watch.health.state == "retrying" and forbidden in str(watch.health.error)
    await eventually(lambda: f'"{forbidden}" is not current' in logs())

    admin.grant(user, forbidden, "configmaps", READ)
    await eventually(lambda: watch.health.state == "live")
    assert names(watch.list()) == [allowed, forbidden]
    assert everywhere.health.error.kind == "forbidden"


async def test_run_raises_if_all_namespaces_are_forbidden(limited, tenants, selecting):
    watch = limited.watch("configmaps", **selecting(tenants.add(), tenants.add()))
    controller = limited.controller(watch)
    record(controller)
    with pytest.raises(deckwatch.ForbiddenError):
        await asyncio.wait_for(limited.run(controller), TIMEOUT)


@pytest.mark.parametrize("shards", [None, 2])
async def test_a_primary_waits_while_its_children_are_forbidden(
    limited, tenants, selecting, admin, user, namespace, shards
):
    # It sorts first, so it would be the one worker's first.
    blind, allowed = tenants.add("configmaps"), tenants.add("configmaps", "secrets")
    admin.grant(user, namespace, "leases", ["get", "list", "create", "update", "delete"])
    options = selecting(blind, allowed)
    maps = limited.watch("configmaps", shard_by="uid", **options)
    controller = limited.controller(maps, workers=1)
    controller.owns(limited.watch("secrets", shard_by="owner", **options))
    reconciled = record(controller)
    async with serving(limited, controller, lease="l", shards=shards, election=QUICK) as endpoints:
        await eventually(lambda: reconciled)
        tenants.maps(allowed).create(configmap("marker"))
        await eventually(lambda: "marker" in reconciled)
        assert blind not in reconciled
        assert endpoints.get("/readyz")[0] == 200

        admin.grant(user, blind, "secrets", READ)
        await eventually(lambda: blind in reconciled)


async def test_a_revoked_namespace_deletes_nothing_and_its_primaries_wait(
    limited, tenants, selecting, admin, user, proxy
):
    revoked, allowed = tenants.add("configmaps", "secrets"), tenants.add("configmaps", "secrets")
    options = selecting(revoked, allowed)
    secrets = limited.watch("secrets", **options)
    maps = limited.watch("configmaps", **options)
    controller = limited.controller(maps, workers=1)
    controller.owns(secrets)
    seen = {}

    @controller.reconcile
    async def reconcile(obj, ctx):
        seen[obj.name] = names(secrets.list(namespace=obj.namespace))

    stored = admin.resource("secrets", revoked)
    stored.create({"metadata": {"name": "a"}})
    async with running(limited, controller):
        await eventually(lambda: len(seen) == 2)
        admin.revoke(user, revoked, "secrets", READ)
        proxy.reset()
        await eventually(lambda: is_forbidden(secrets, revoked))
        assert names(secrets.list()) == ["a"]

        for name in "bc":
            stored.create({"metadata": {"name": name}})
        tenants.maps(revoked).create(configmap("late"))
        await eventually(lambda: maps.get("late", namespace=revoked))
        tenants.maps(allowed).create(configmap("marker"))
        await eventually(lambda: "marker" in seen)
        assert "late" not in seen

        admin.grant(user, revoked, "secrets", READ)
        assert await eventually(lambda: seen.get("late")) == ["a", "b", "c"]


async def test_a_write_into_a_forbidden_namespace_does_not_hold_up_its_writer(
    limited, tenants, selecting, admin, user
):
    allowed, forbidden = tenants.add("configmaps"), tenants.add()
    admin.grant(user, forbidden, "configmaps", ["create"])
    controller = limited.controller(limited.watch("configmaps", **selecting(allowed, forbidden)))
    calls = []

    @controller.reconcile
    async def reconcile(obj, ctx):
        calls.append(obj.name)
        if len(calls) == 1:
            await ctx.create(child("copy"), namespace=forbidden, owned=False)
            return deckwatch.Requeue(after=0)

    async with running(limited, controller):
        await eventually(lambda: len(calls) == 2)
    assert "copy" in tenants.maps(forbidden).names()


async def test_a_new_namespace_is_not_reconciled_before_its_children_are_listed(
    cluster, tenants, admin
):
    secrets = cluster.watch("secrets", namespace_labels=tenants.labels)
    controller = cluster.controller(cluster.watch("configmaps", namespace_labels=tenants.labels))
    controller.owns(secrets)
    seen = []

    @controller.reconcile
    async def reconcile(obj, ctx):
        seen.append((ctx.attempt, names(secrets.list(namespace=obj.namespace))))

    async with running(cluster, controller):
        await secrets.synced(timeout=TIMEOUT)
        for count in range(1, 9):
            name = tenants.add(matches=False)
            admin.resource("secrets", name).create({"metadata": {"name": "a"}})
            tenants.label(name, True)
            await eventually(lambda count=count: len(seen) == count)
    assert seen == [(1, ["a"])] * 8


async def test_a_deletion_is_cleaned_up_where_rights_outlast_the_label(
    limited, tenants, admin, user
):
    tenants.allow_namespaces()
    name = tenants.add("configmaps")
    admin.grant(user, name, "configmaps", ["patch"])
    watch, controller, reconciled, cleaned = finalizing(limited, tenants)
    async with running(limited, controller):
        await eventually(lambda: reconciled)
        tenants.label(name, False)
        await eventually(lambda: not watch.list())
        assert tenants.maps(name).get(name)["metadata"]["finalizers"] == [FINALIZER]
        assert not cleaned

        tenants.maps(name).delete(name)
        await eventually(lambda: not tenants.maps(name).names())
        assert cleaned == [name]
        await eventually(
            lambda: not any(it.handles for it in limited.explain() if it.kind == "configmaps")
        )


async def test_with_cluster_wide_rights_it_is_cleaned_up_after_a_restart(kubeconfig, tenants):
    name = tenants.add()
    async with deckwatch.connect(kubeconfig) as cluster:
        _, controller, reconciled, _ = finalizing(cluster, tenants)
        async with running(cluster, controller):
            await eventually(lambda: reconciled)
    tenants.label(name, False)
    tenants.maps(name).delete(name)
    async with deckwatch.connect(kubeconfig) as cluster:
        _, controller, _, cleaned = finalizing(cluster, tenants)
        async with running(cluster, controller):
            await eventually(lambda: not tenants.maps(name).names())
    assert cleaned == [name]


async def test_without_rights_the_finalizer_stays_until_the_namespace_is_back(
    limited, tenants, admin, user, proxy, logs
):
    tenants.allow_namespaces()
    name = tenants.add("configmaps")
    admin.grant(user, name, "configmaps", ["patch"])
    watch, controller, reconciled, cleaned = finalizing(limited, tenants)
    async with running(limited, controller):
        await eventually(lambda: reconciled)
        tenants.label(name, False)
        await eventually(lambda: not watch.list())
        admin.revoke(user, name, "configmaps", READ)
        proxy.reset()
        await eventually(lambda: f"leaves its finalizer on {name}/{name}" in logs())
        await eventually(lambda: limited.health.state == "live")
        tenants.maps(name).delete(name)
        assert not cleaned

        admin.grant(user, name, "configmaps", READ)
        tenants.label(name, True)
        await eventually(lambda: not tenants.maps(name).names())
    assert cleaned == [name]


async def test_a_handler_is_cancelled_when_its_namespace_stops_matching(cluster, tenants):
    name = tenants.add()
    controller = cluster.controller(cluster.watch("configmaps", namespace_labels=tenants.labels))
    steps = []

    @controller.reconcile
    async def reconcile(obj, ctx):
        try:
            steps.append("start")
            await asyncio.Event().wait()
        finally:
            steps.append(ctx.cancelled)

    async with running(cluster, controller):
        await eventually(lambda: steps)
        tenants.label(name, False)
        await eventually(lambda: steps == ["start", True])


async def test_a_namespace_is_forbidden_if_its_new_shards_are(
    limited, tenants, admin, user, namespace, kubeconfig
):
    both = [tenants.add("configmaps", "secrets"), tenants.add("configmaps", "secrets")]
    admin.grant(user, namespace, "leases", ["get", "list", "create", "update", "delete"])
    leases = admin.resource("leases", namespace, "coordination.k8s.io/v1")
    options = {"lease": "l", "shards": 2, "election": QUICK}
    # So that either shard lacks some.
    for at in range(24):
        admin.resource("secrets", both[0]).create(secret(f"s{at}"))

    def replica(cluster):
        secrets = cluster.watch("secrets", shard_by="owner", namespace=both)
        maps = cluster.watch("configmaps", shard_by="uid", namespace=both)
        controller = cluster.controller(maps).owns(secrets)
        record(controller)
        return secrets, running(cluster, controller, **options)

    def holders():
        shards = [it for it in leases.names() if "shard" in it]
        return {leases.get(it)["spec"].get("holderIdentity") for it in shards} - {None, ""}

    secrets, ours = replica(limited)
    async with deckwatch.connect(kubeconfig) as other, ours:
        async with replica(other)[1]:
            await eventually(lambda: len(holders()) == 2 and secrets.health.state == "live")
            await eventually(lambda: 0 < len(secrets) < 24)
            admin.revoke(user, both[0], "secrets", READ)
        await eventually(lambda: is_forbidden(secrets, both[0]))


async def test_far_children_go_with_a_namespace_that_took_the_rights_along(
    limited, tenants, admin, user, new_namespace
):
    tenants.allow_namespaces()
    home, far = tenants.add("configmaps"), admin.resource("secrets", new_namespace())
    admin.grant(user, far.namespace, "secrets", [*READ, "create", "patch", "delete"])

    def operator():
        maps = limited.watch("configmaps", namespace_labels=tenants.labels)
        controller = limited.controller(maps, name="tenants")
        controller.owns(limited.watch("secrets", namespace=far.namespace))
        controller.reconcile(lambda obj, ctx: ctx.apply(secret("a"), namespace=far.namespace))
        return running(limited, controller)

    async with operator():
        await eventually(far.names)
    admin.revoke(user, home, "configmaps", READ)
    tenants.maps(home).delete(home)
    admin.resource("namespaces").delete(home)
    emptied = admin.resource("namespaces").get(home) | {"spec": {"finalizers": []}}
    admin.request("PUT", f"/api/v1/namespaces/{home}/finalize", emptied)
    async with operator():
        await eventually(lambda: not far.names())
