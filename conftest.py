"""Fixtures for all Python tests. One real server serves them all; each test has its namespace."""

import itertools
import logging

import pytest

from tests.support.admin import Admin
from tests.support.manifests import crd, database_crd
from tests.support.proxy import Proxy
from tests.support.request_log import RequestLog
from tests.support.waiting import TIMEOUT
from tools import apiserver

_numbers = itertools.count()
_unused_users = iter(apiserver.RIGHTLESS_USERS)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"a test may not skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _no_ambient_cluster(monkeypatch, tmp_path):
    """Keeps a test away from the developer's own cluster, even if it names no kubeconfig."""
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-kubeconfig"))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    monkeypatch.delenv("KUBERNETES_SERVICE_PORT", raising=False)


@pytest.fixture(scope="session")
def server():
    with apiserver.running() as running:
        yield running


@pytest.fixture(scope="session")
def admin(server):
    return Admin(server)


@pytest.fixture
def new_namespace(admin):
    """Makes a namespace. Later ones sort after earlier ones."""
    return lambda: admin.ensure_namespace(f"test-{next(_numbers):05}")


@pytest.fixture
def namespace(new_namespace):
    return new_namespace()


@pytest.fixture
def new_kubeconfig(server, namespace, tmp_path):
    """Writes a kubeconfig for the test's namespace; takes `user`, `port`, `token`, `namespace`."""

    def write(**options):
        path = tmp_path / f"kubeconfig-{next(_numbers)}"
        return str(server.write_kubeconfig(path, **{"namespace": namespace} | options))

    return write


@pytest.fixture
def kubeconfig(new_kubeconfig):
    return new_kubeconfig()


@pytest.fixture
def user():
    """The name of a user who has no rights yet: see `Admin.grant`."""
    return next(_unused_users)


@pytest.fixture
def proxy(server):
    running = Proxy(server.port)
    yield running
    running.close()


@pytest.fixture
def proxied_kubeconfig(new_kubeconfig, proxy):
    return new_kubeconfig(port=proxy.port)


@pytest.fixture
def requests(server):
    return RequestLog(server.audit_log)


@pytest.fixture
def configmaps(admin, namespace):
    return admin.resource("configmaps", namespace)


@pytest.fixture
def secrets(admin, namespace):
    return admin.resource("secrets", namespace)


@pytest.fixture
def pods(admin, namespace):
    return admin.resource("pods", namespace)


@pytest.fixture(scope="session")
def _widget_definition(admin):
    admin.install_crd(crd("example.com", "Widget", versions=["v1", "v1beta1"], short_names=["wd"]))


@pytest.fixture
def widgets(admin, namespace, _widget_definition):
    """A custom resource that takes any fields, served as example.com/v1 and v1beta1."""
    return admin.resource("widgets", namespace, "example.com/v1")


@pytest.fixture(scope="session")
def _database_definition(admin):
    admin.install_crd(database_crd())


@pytest.fixture
def databases(admin, namespace, _database_definition):
    """A custom resource with a schema and a status subresource."""
    return admin.resource("databases", namespace, "example.com/v1")


@pytest.fixture
def synced(cluster, namespace):
    """Opens a watch, by default on ConfigMaps in the test's namespace, and waits for its sync."""

    async def open_watch(kind="configmaps", **options):
        watch = cluster.watch(kind, **{"namespace": namespace} | options)
        await watch.synced(timeout=TIMEOUT)
        return watch

    return open_watch


@pytest.fixture
def logs(caplog):
    """Returns the package's log records so far, from a level up, as text with tracebacks."""
    caplog.set_level(logging.DEBUG, logger="deckwatch")

    def text(level=logging.DEBUG):
        return "\n".join(
            logging.Formatter().format(record)
            for record in list(caplog.records)
            if record.name.partition(".")[0] == "deckwatch" and record.levelno >= level
        )

    return text
