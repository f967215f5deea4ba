"""The stand-ins of `FakeCluster(workloads=True)`."""

import itertools

import pytest

from deckwatch.testing import FakeCluster
from tests.fake.rest import api_of, names, version
from tests.support.manifests import CRD_HEAD, database, database_crd, deployment, pod

NEW_IMAGE = {"spec": {"template": {"spec": {"containers": [{"name": "c0", "image": "web:2"}]}}}}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job"]


@pytest.fixture
async def fake():
    async with FakeCluster(workloads=True) as running:
        yield running


@pytest.fixture
def api(fake):
    with api_of(fake) as opened:
        yield opened


@pytest.fixture
def namespace():
    return "default"


def workload(kind, name="a", **spec):
    body = deployment(name) | {"apiVersion": "apps/v1", "kind": kind}
    body["spec"]["template"] = {
        "metadata": {"labels": {"app": name}},
        "spec": {"containers": [{"name": "c0", "image": "web:1"}]},
    }
    if kind == "Job":
        body["apiVersion"] = "batch/v1"
        body["spec"]["template"]["spec"]["restartPolicy"] = "Never"
        del body["spec"]["selector"]
    body["spec"] |= spec
    return body


def images(fake):
    return [it["spec"]["containers"][0]["image"] for it in fake.objects("pods")]


def uids(fake, kind="pods"):
    return {it["metadata"]["uid"] for it in fake.objects(kind)}


async def test_an_operator_finds_each_kind_of_workload_ready(fake):
    async def operate(cluster):
        controller = cluster.controller(cluster.watch("databases"), name="stack", ready="Ready")
        for owned in KINDS:
            controller.owns(cluster.watch(owned))

        @controller.reconcile
        async def reconcile(_, ctx):
            for it in KINDS:
                await ctx.apply(workload(it, it.lower()))

        await cluster.run(controller)

    await fake.load(CRD_HEAD | database_crd())
    async with fake.running(operate):
        await fake.load(database("a"))
        await fake.settle()
        [condition] = fake.objects("databases")[0]["status"]["conditions"]
    assert (condition["type"], condition["status"]) == ("Ready", "True")
    phases = [it["status"]["phase"] for it in fake.objects("pods")]
    assert phases == ["Running", "Running", "Succeeded", "Running", "Running"]


@pytest.mark.parametrize("name", ["Deployment", "ReplicaSet", "StatefulSet"])
def test_pods_follow_scaling_and_deletion(fake, kind, name):
    workloads, pods = kind(f"{name.lower()}s", "apps"), kind("pods")
    made = workloads.create(workload(name, replicas=2)).ok
    assert "readyReplicas" not in made["status"]
    first = uids(fake)
    with workloads.watch(resourceVersion=version(workloads.list().ok)) as events:
        assert pods.delete(names(pods.list())[0]).ok
        ready = (it["object"]["status"]["readyReplicas"] for it in events)
        assert set(itertools.takewhile(lambda it: it < 2, ready)) == {1}
    assert (len(uids(fake)), len(uids(fake) & first)) == (2, 1)
    for replicas in 3, 0, 1:
        assert workloads.patch("a/scale", {"spec": {"replicas": replicas}}).ok
        stored = workloads.get("a").ok
        assert stored["status"].get("readyReplicas", 0) == len(uids(fake)) == replicas
        assert stored["status"]["observedGeneration"] == stored["metadata"]["generation"]
    assert workloads.delete("a").ok
    assert not uids(fake)


@pytest.mark.parametrize(
    ("name", "spec", "expected"),
    [
        ("Deployment", {"replicas": 2}, "22"),
        ("Deployment", {"strategy": {"type": "Recreate"}}, "2"),
        ("ReplicaSet", {}, "1"),
        ("StatefulSet", {"replicas": 2}, "22"),
        ("StatefulSet", {"updateStrategy": {"type": "OnDelete"}}, "1"),
        (
            "StatefulSet",
            {
                "replicas": 2,
                "updateStrategy": {"type": "RollingUpdate", "rollingUpdate": {"partition": 1}},
            },
            "12",
        ),
        ("DaemonSet", {}, "2"),
    ],
)
def test_a_new_template_rolls_out(fake, kind, name, spec, expected):
    workloads = kind(f"{name.lower()}s", "apps")
    assert workloads.create(workload(name, **spec)).ok
    assert workloads.patch("a", NEW_IMAGE).ok
    assert images(fake) == [f"web:{it}" for it in expected]
    assert len(uids(fake, "replicasets")) == (name in KINDS[:2])


def test_a_stateful_set_keeps_its_claims_and_adopts_its_orphans(fake, kind):
    sets = kind("statefulsets", "apps")
    templates = [{"metadata": {"name": "data"}, "spec": CLAIM}]
    body = workload("StatefulSet", replicas=2, volumeClaimTemplates=templates)
    assert sets.create(body).ok
    first = uids(fake)
    assert sets.delete("a", {"propagationPolicy": "Orphan"}).ok
    assert sets.create(body).ok
    assert (uids(fake), sets.get("a").ok["status"]["readyReplicas"]) == (first, 2)
    assert sets.delete("a").ok
    assert not uids(fake)
    claims = {it["metadata"]["name"]: it["status"]["phase"] for it in fake.objects("pvc")}
    assert claims == {"data-a-0": "Bound", "data-a-1": "Bound"}


async def test_loaded_objects_run_and_a_daemon_set_follows_nodes(fake):
    def nodes():
        return sorted(it["spec"]["nodeName"] for it in fake.objects("pods"))

    await fake.load(workload("DaemonSet"))
    assert nodes() == ["fake-node"]
    await fake.load(
        *({"apiVersion": "v1", "kind": "Node", "metadata": {"name": it}} for it in "mn")
    )
    assert nodes() == ["m", "n"]


def test_a_bare_pod_runs_and_keeps_a_status_that_a_test_sets(kind):
    pods = kind("pods")
    assert pods.create(pod("a")).ok["status"]["phase"] == "Pending"
    assert pods.get("a").ok["status"]["containerStatuses"][0]["ready"]
    assert pods.patch("a/status", {"status": {"phase": "Failed"}}).ok
    assert pods.get("a").ok["status"]["phase"] == "Failed"


def test_a_job_completes_once_it_is_resumed(fake, kind):
    jobs = kind("jobs", "batch")
    assert jobs.create(workload("Job", completions=3, parallelism=2, suspend=True)).ok
    assert not uids(fake)
    assert jobs.patch("a", {"spec": {"suspend": False}}).ok
    status = jobs.get("a").ok["status"]
    assert (status["succeeded"], len(uids(fake))) == (3, 3)
    assert status["conditions"][-1]["type"] == "Complete"


def test_a_disruption_budget_counts_ready_pods(api, kind):
    assert kind("statefulsets", "apps").create(workload("StatefulSet", replicas=2)).ok
    budgets = kind("poddisruptionbudgets", "policy")
    spec = {"minAvailable": 2, "selector": {"matchLabels": {"app": "a"}}}
    assert budgets.create({"metadata": {"name": "a"}, "spec": spec}).ok
    eviction = ("POST", f"{kind('pods').path}/a-0/eviction", {"metadata": {"name": "a-0"}})
    assert api.send(*eviction).code == 429
    assert budgets.patch("a", {"spec": {"minAvailable": "50%"}}).ok
    assert [api.send(*eviction).code for _ in range(2)] == [201, 201]


def test_the_number_of_pods_is_bounded(kind):
    sets = kind("replicasets", "apps")
    assert sets.create(workload("ReplicaSet", replicas=2**31 - 1)).ok
    assert sets.get("a").ok["status"]["readyReplicas"] == 1000
