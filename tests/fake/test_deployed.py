"""An operator works on the fake with what `deckwatch manifests` prints for it."""

import json
from pathlib import Path

import pytest

import deckwatch
from tests.command.support import DECKWATCH, call, kubectl, naming
from tests.fake import guarded_operator
from tests.support.program import launch
from tests.support.waiting import eventually_blocking
from tools.apiserver import HOST, free_ports
from tools.kube_assets import binary

USER = "system:serviceaccount:ops:db"


def shelf(size):
    metadata = {"name": "a", "namespace": "default"}
    head = {"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": metadata}
    return head | {"spec": {"size": size}}


@pytest.fixture(autouse=True)
def _free_address(monkeypatch):
    monkeypatch.setenv("HOOKS_ADDRESS", f"{HOST}:{free_ports(1)[0]}")


@pytest.fixture(scope="module")
def manifests(tmp_path_factory):
    printed = call(DECKWATCH, "manifests", guarded_operator.__file__, *naming("db", "ops")).stdout
    path = tmp_path_factory.mktemp("manifests") / "all.yaml"
    path.write_text("apiVersion: v1\nkind: Namespace\nmetadata: {name: ops}\n---\n" + printed)
    return path


async def test_it_has_its_webhooks_and_no_more_than_its_rights(fake_cluster, manifests):
    await fake_cluster.load(manifests)
    shelves = fake_cluster.connect().resource("example.com/v1/Shelf")
    async with fake_cluster.running(guarded_operator.operate, user=USER):
        with pytest.raises(deckwatch.Error, match="denied the request: too large"):
            await shelves.create(shelf(10))
        await shelves.create(shelf(2))
        await fake_cluster.settle()
        assert [it["data"] for it in fake_cluster.objects("configmaps")] == [{"count": "2"}]
        refused = [(it.verb, it.kind) for it in fake_cluster.requests if it.status == 403]
        assert refused == [("create", guarded_operator.CRD)]
        await shelves.patch("default/a", {"spec": {"size": 0}})
        with pytest.raises(deckwatch.Error, match='cannot get resource "secrets"'):
            await fake_cluster.settle()
    with pytest.raises(deckwatch.Error, match="no endpoints available"):
        await shelves.patch("default/a", {"spec": {"size": 1}})


def test_kubectl_meets_them_under_run_fake(manifests, tmp_path):
    command = [DECKWATCH, "run", guarded_operator.__file__, "--fake", manifests]
    with launch(command, tmp_path / "none") as operator:
        eventually_blocking(lambda: " leads " in operator.stderr)
        (config := tmp_path / "config").write_bytes(Path(operator.stdout.split()[0]).read_bytes())
        start = [binary("kubectl"), f"--kubeconfig={config}", f"--cache-dir={tmp_path}"]
        denied = call(*start, "create", "-f-", stdin=json.dumps(shelf(10)), code=1)
        assert "too large" in denied.stderr
        kubectl(config, "create", "-f-", stdin=json.dumps(shelf(2)))
        assert kubectl(config, "get", "shelves", f"--as={USER}", "-ojsonpath={..count}") == "2"
        assert "Forbidden" in call(*start, "get", "secrets", f"--as={USER}", code=1).stderr
        assert "scaled" in kubectl(config, "scale", "-nops", "deployment/db", "--replicas=3")
        operator.interrupt()
