"""The working tree takes over a cluster that each release's own build has operated on."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.manifests import database
from tests.support.program import launch
from tests.support.waiting import eventually_blocking

ROOT = Path(__file__).parents[2]
RELEASES = ["90662a8"]
OPERATOR = """
import asyncio, sys
sys.path[:0] = sys.argv[2:]
import deckwatch

async def reconcile(db, ctx):
    own = {"apiVersion": "v1", "metadata": {"name": db.name, "labels": db.labels}}
    pod = {"metadata": {"labels": db.labels}, "spec": {"containers": [{"name": "a", "image": "a"}]}}
    spec = {"selector": {"matchLabels": db.labels}, "template": pod}
    await ctx.apply(own | {"kind": "Secret", "stringData": {"a": "1"}})
    await ctx.apply(own | {"kind": "ConfigMap", "data": {"a": "1"}})
    await ctx.apply(own | {"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec})
    await ctx.status({"phase": "Ready"})
    print("reconciled", db.name)

async def main():
    cluster = deckwatch.connect()
    databases = cluster.watch("databases", namespace=cluster.namespace, labels="app=db")
    controller = cluster.controller(databases, name=sys.argv[1] or None)
    controller.owns(cluster.watch("deployments", namespace=cluster.namespace))
    controller.reconcile(reconcile)
    controller.finalize("example.com/cleanup")(lambda db, ctx: print("cleaned", db.name))
    await cluster.run(controller, lease="db", signals=True)

asyncio.run(main())
"""


@pytest.fixture(scope="module", params=RELEASES)
def released(request, tmp_path_factory):
    """The folder that a release's Python package is installed in."""
    source, installed = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    archive = subprocess.check_output(["git", "archive", request.param], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
    quick = "--config-settings=build-args=--profile=dev"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", quick, "--target", installed]
    subprocess.run([*pip, source / "python"], check=True)
    return installed


@pytest.mark.parametrize("name", ["db", ""], ids=["named", "unnamed"])
def test_no_child_is_refused_rewritten_or_orphaned(
    released, admin, namespace, kubeconfig, databases, name
):
    def operate(*path):
        return launch([sys.executable, "-c", OPERATOR, name, *path], Path(kubeconfig))

    def children():
        kinds = ("secrets", "v1"), ("configmaps", "v1"), ("deployments", "apps/v1")
        return [admin.resource(plural, namespace, version).get("kept") for plural, version in kinds]

    for each in ("kept", "left"):
        databases.create(database(each) | {"metadata": {"name": each, "labels": {"app": "db"}}})
    with operate(released) as old:
        old.expect("reconciled kept")
        old.expect("reconciled left")
        old.interrupt()
    before = children()
    databases.label("left", app="other")

    with operate() as new:
        new.expect("reconciled kept")
        assert children() == before
        databases.delete("kept")
        databases.delete("left")
        eventually_blocking(lambda: not databases.names())
        assert (new.stdout.count("cleaned"), new.stderr) == (2, "")
