"""RBAC, `scale` and eviction. Every test runs on the fake and on the real server."""

import pytest

from tests.fake.bodies import DEFINITIONS, configmap
from tests.fake.rest import APPLY, JSON_PATCH, MERGE, Collection
from tests.support.manifests import crd, deployment, pod
from tests.support.waiting import eventually_blocking

RBAC = "rbac.authorization.k8s.io"
REVIEWS = "/apis/authorization.k8s.io/v1"


def rule(verbs, resource, group="", **more):
    return {"verbs": verbs.split(), "apiGroups": [group], "resources": [resource], **more}


def binding(name, role, subject, kind="Role"):
    reference = {"apiGroup": RBAC, "kind": kind, "name": role}
    return {"metadata": {"name": name}, "roleRef": reference, "subjects": [subject]}


class Account:
    """The ServiceAccount `db` of the test's namespace."""

    def __init__(self, api, namespace, kind):
        self.name = f"system:serviceaccount:{namespace}:db"
        self.subject = {"kind": "ServiceAccount", "name": "db", "namespace": namespace}
        self.headers = {"headers": {"Impersonate-User": self.name}}
        self._api, self._namespace, self._kind = api, namespace, kind

    def may(self, verb, resource, group="", name=""):
        resource, _, subresource = resource.partition("/")
        asked = {"verb": verb, "group": group, "resource": resource, "subresource": subresource}
        spec = {"resourceAttributes": asked | {"namespace": self._namespace, "name": name}}
        path = f"{REVIEWS}/selfsubjectaccessreviews"
        return self._api.send("POST", path, {"spec": spec}, **self.headers).ok["status"]["allowed"]

    def grant(self, *rules, subject=None):
        role = {"metadata": {"generateName": "r-"}, "rules": rules}
        name = self._kind("roles", RBAC).create(role).ok["metadata"]["name"]
        assert (
            self._kind("rolebindings", RBAC).create(binding(name, name, subject or self.subject)).ok
        )
        last = rules[-1]
        asked = [last[it][0] for it in ("verbs", "resources", "apiGroups")]
        eventually_blocking(lambda: self.may(*asked, *last.get("resourceNames", [])))


@pytest.fixture
def account(api, namespace, kind):
    return Account(api, namespace, kind)


def test_a_missing_right_is_a_403_that_names_it(api, account, kind, namespace):
    user = f'User "{account.name}"'
    reply = kind("deployments", "apps").get("a/status", **account.headers)
    assert reply.refusal == (403, "Forbidden")
    assert reply.body["details"] == {"name": "a", "group": "apps", "kind": "deployments"}
    assert reply.body["message"] == (
        f'deployments.apps "a" is forbidden: {user} cannot get resource "deployments/status"'
        f' in API group "apps" in the namespace "{namespace}"'
    )
    account.grant(rule("list", "pods"))
    assert kind("pods").list(**account.headers).code == 200
    assert api.send("GET", "/api/v1/pods", **account.headers).body["message"] == (
        f'pods is forbidden: {user} cannot list resource "pods" in API group ""'
        " at the cluster scope"
    )
    assert kind("pods", namespace="default").list(**account.headers).code == 403
    assert api.send("GET", "/api/v1", **account.headers).code == 200


def test_a_binding_to_an_absent_role_is_named(account, kind):
    assert kind("rolebindings", RBAC).create(binding("a", "typo", account.subject)).ok
    hint = f': RBAC: role.{RBAC} "typo" not found'
    eventually_blocking(lambda: kind("pods").list(**account.headers).body["message"].endswith(hint))


def test_names_and_subresources_limit_a_rule(account, kind):
    account.grant(
        rule("get", "*/status"), rule("get list create", "configmaps", resourceNames=["a"])
    )
    maps, own = kind("configmaps"), account.headers
    assert [maps.get(name, **own).code for name in "ab"] == [404, 403]
    assert [maps.list(fieldSelector=it, **own).code for it in ("metadata.name=a", "")] == [200, 403]
    assert maps.create(configmap("a"), **own).code == 403
    assert [kind("pods").get(it, **own).code for it in ("a/status", "a")] == [404, 403]


def test_a_write_that_creates_needs_create(account, kind):
    group = "coordination.k8s.io"
    maps, leases, own = kind("configmaps"), kind("leases", group), account.headers
    account.grant(rule("patch", "configmaps"), rule("update", "leases", group))
    assert maps.apply("m", configmap("a"), **own).code == 403
    assert leases.replace("a", {"metadata": {"name": "a"}}, **own).code == 403
    assert maps.create(configmap("b")).ok
    assert maps.apply("m", configmap("b"), **own).code == 200
    account.grant(rule("create", "configmaps"))
    assert maps.apply("m", configmap("a"), **own).code == 201


def test_groups_have_rights(api, account, kind, namespace):
    group = f"system:serviceaccounts:{namespace}"
    account.grant(rule("list", "secrets"), subject={"kind": "Group", "name": group})
    ann = {"Impersonate-User": "ann"}
    assert kind("secrets").list(headers=ann).code == 403
    assert kind("secrets").list(headers=ann | {"Impersonate-Group": group}).code == 200
    asked = {"verb": "list", "resource": "secrets", "namespace": namespace}
    review = {"spec": {"user": "ann", "groups": [group], "resourceAttributes": asked}}
    path = f"{REVIEWS}/subjectaccessreviews"
    assert api.send("POST", path, review).ok["status"]["allowed"]
    assert api.send("POST", path, review, headers=ann).code == 403


def test_cluster_roles_aggregate(api, account, kind, namespace):
    roles, label = Collection(api, f"/apis/{RBAC}/v1/clusterroles"), {"part-of": namespace}
    whole = {"aggregationRule": {"clusterRoleSelectors": [{"matchLabels": label}]}}
    assert roles.create(whole | {"metadata": {"name": namespace}}).ok
    metadata = {"name": f"{namespace}-part", "labels": label}
    assert roles.create({"metadata": metadata, "rules": [rule("list", "nodes")]}).ok
    bound = binding(namespace, namespace, account.subject, "ClusterRole")
    assert api.send("POST", f"/apis/{RBAC}/v1/clusterrolebindings", bound).ok
    eventually_blocking(lambda: api.send("GET", "/api/v1/nodes", **account.headers).code == 200)
    assert not account.may("delete", "nodes")


@pytest.mark.parametrize(
    ("role", "count"), [("view", 1), ("edit", 3), ("admin", 4), ("cluster-admin", 5)]
)
def test_the_default_roles_nest(account, kind, role, count):
    assert kind("rolebindings", RBAC).create(binding("a", role, account.subject, "ClusterRole")).ok
    asked = [
        ("watch", "deployments", "apps"),
        ("get", "secrets"),
        ("create", "pods/eviction"),
        ("create", "roles", RBAC),
        ("update", "resourcequotas"),
    ]
    expected = [at < count for at in range(len(asked))]
    eventually_blocking(lambda: [account.may(*it) for it in asked] == expected)


def test_nobody_grants_what_they_lack(account, kind):
    roles, bindings, own = kind("roles", RBAC), kind("rolebindings", RBAC), account.headers
    account.grant(rule("get", "pods"), rule("create", "*", RBAC))
    assert roles.create({"metadata": {"name": "a"}, "rules": [rule("get", "pods")]}, **own).ok
    assert bindings.create(binding("a", "a", account.subject), **own).ok
    wider = {"metadata": {"name": "b"}, "rules": [rule("get delete", "pods")]}
    refused = roles.create(wider, **own)
    assert refused.code == 403
    lacking = 'not currently held:\n{APIGroups:[""], Resources:["pods"], Verbs:["delete"]}'
    assert refused.body["message"].endswith(lacking)
    assert bindings.create(binding("b", "b", account.subject), **own).code == 404
    account.grant(rule("escalate", "roles", RBAC))
    assert roles.create(wider, **own).ok
    assert bindings.create(binding("b", "b", account.subject), **own).code == 403
    account.grant(rule("bind", "roles", RBAC, resourceNames=["b"]))
    assert bindings.create(binding("b", "b", account.subject), **own).ok


def test_scale_reads_and_sets_a_workloads_replicas(kind):
    deployments, body = kind("deployments", "apps"), deployment("a")
    body["spec"]["selector"]["matchExpressions"] = [{"key": "b", "operator": "DoesNotExist"}]
    made = deployments.create(body).ok["metadata"]
    scale = deployments.get("a/scale").ok
    kept = ("name", "namespace", "uid", "resourceVersion", "creationTimestamp")
    assert scale == {
        "apiVersion": "autoscaling/v1",
        "kind": "Scale",
        "metadata": {it: made[it] for it in kept},
        "spec": {"replicas": 1},
        "status": {"replicas": 0, "selector": "app=a,!b"},
    }
    assert deployments.replace("a/scale", scale | {"spec": {}}).ok["spec"] == {}
    assert deployments.replace("a/scale", scale).code == 409
    head = {"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "a"}}
    for replicas, media, patch, query in [
        (2, MERGE, {"spec": {"replicas": 2}}, {}),
        (3, JSON_PATCH, [{"op": "replace", "path": "/spec/replicas", "value": 3}], {}),
        (4, APPLY, head | {"spec": {"replicas": 4}}, {"fieldManager": "m", "force": "true"}),
    ]:
        assert (
            deployments.patch("a/scale", patch, media, **query).ok["spec"]["replicas"] == replicas
        )
    assert deployments.patch("a/scale", {"spec": {"replicas": 9}}, dryRun="All").ok
    assert deployments.patch("a/scale", {"spec": {"replicas": -1}}).code == 422
    failing = [{"op": "test", "path": "/spec/replicas", "value": 9}]
    of_scale, of_whole = (deployments.patch(it, failing, JSON_PATCH) for it in ("a/scale", "a"))
    assert (of_scale.code, of_scale.body["message"]) == (422, of_whole.body["message"])
    assert deployments.patch("a/scale", {"op": "test"}, JSON_PATCH).code == 400
    stored = deployments.get("a").ok
    assert (stored["spec"]["replicas"], stored["metadata"]["generation"]) == (4, 5)
    assert deployments.get("b/scale").code == 404


def test_scale_follows_a_definitions_paths(api, kind):
    definition = crd("scale.example.com", "Herd")
    paths = {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}
    paths["labelSelectorPath"] = ".status.pods"
    definition["spec"]["versions"][0]["subresources"] = {"scale": paths}
    api.define(definition)
    herds = kind("herds", "scale.example.com")
    herd = {"apiVersion": "scale.example.com/v1", "kind": "Herd", "metadata": {"name": "a"}}
    herd |= {"spec": {"size": 1}, "status": {"size": 2, "pods": "a=b"}}
    assert herds.create(herd).ok
    scale = herds.patch("a/scale", {"spec": {"replicas": 5}}).ok
    assert (scale["spec"], scale["status"]) == ({"replicas": 5}, {"replicas": 2, "selector": "a=b"})
    assert herds.get("a").ok["spec"] == {"size": 5}
    assert api.send("DELETE", f"{DEFINITIONS}/herds.scale.example.com").ok


def test_an_eviction_keeps_to_the_disruption_budget(api, kind):
    pods, budgets = kind("pods"), kind("poddisruptionbudgets", "policy")

    def evict(name, **query):
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        return api.send("POST", f"{pods.path}/{name}/eviction", body, **query)

    running = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
    for name, app in {"a": "db", "b": "db", "pending": "db", "free": "web"}.items():
        assert pods.create(pod(name, {"app": app})).ok
        assert name == "pending" or pods.patch(f"{name}/status", running).ok
    spec = {"minAvailable": 1, "selector": {"matchLabels": {"app": "db"}}}
    assert budgets.create({"metadata": {"name": "db"}, "spec": spec}).ok
    assert evict("a").code == 429
    status = {"observedGeneration": 1, "disruptionsAllowed": 1, "currentHealthy": 2}
    status |= {"desiredHealthy": 1, "expectedPods": 2}
    assert budgets.patch("db/status", {"status": status}).ok
    assert evict("b", dryRun="All").code == 201
    assert [evict(it).code for it in ("a", "pending", "free", "absent")] == [201, 201, 201, 404]
    refused = evict("b")
    assert refused.refusal == (429, "TooManyRequests")
    assert refused.body["message"].endswith("would violate the pod's disruption budget.")
    assert refused.body["details"]["causes"][0]["reason"] == "DisruptionBudget"
    assert [it["metadata"]["name"] for it in pods.list().ok["items"]] == ["b"]
