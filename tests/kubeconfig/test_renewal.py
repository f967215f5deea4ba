"""Credentials change under a running watch, which misses nothing and does not list again."""

import contextlib
import itertools
from datetime import datetime, timedelta, timezone

import pytest

import deckwatch.blocking
from tests.kubeconfig.form import ALICE, BOB, Form, config, plugin, reply
from tests.support.events import story
from tests.support.manifests import configmap
from tests.support.request_log import RequestLog
from tests.support.waiting import TIMEOUT, eventually_blocking

PLUGIN = "#!/bin/sh\necho run >> $here/runs\ncat $here/reply\n"

_numbers = itertools.count()


class Scene:
    """A namespace of its own, and watches on it that make a new request every second."""

    def __init__(self, site, trial, stack):
        self._site, self._trial, self._stack = site, trial, stack
        self.namespace = site.admin.ensure_namespace(f"renewal-{next(_numbers)}")
        self.requests = RequestLog(site.server.audit_log)
        self.accounts = site.admin.resource("serviceaccounts", self.namespace)
        self._subscriptions = []

    def allow(self, *users):
        for user in users:
            self._site.admin.grant(user, self.namespace, "configmaps", ["watch", "list"])

    def account(self, name):
        """The user name and token of a new service account that may watch."""
        self.accounts.create({"metadata": {"name": name}})
        self.allow(user := f"system:serviceaccount:{self.namespace}:{name}")
        path = f"/api/v1/namespaces/{self.namespace}/serviceaccounts/{name}/token"
        return user, self._site.admin.request("POST", path, {"spec": {}})["status"]["token"]

    def watch(self, kubeconfig, **files):
        self._trial.lay_out(Form("", kubeconfig, files=files))
        cluster = self._stack.enter_context(deckwatch.blocking.connect(watch_timeout=1))
        watch = cluster.watch("configmaps", namespace=self.namespace)
        watch.synced(timeout=TIMEOUT)
        self._subscriptions.append(watch.subscribe())

    def watches_by(self, user):
        return [each for each in self.requests.all("configmaps", "watch") if each.user == user]

    def expect_delivery(self, name):
        self._site.admin.resource("configmaps", self.namespace).create(configmap(name))
        for subscription in self._subscriptions:
            assert story([subscription.next(timeout=TIMEOUT)]) == [("added", name)]

    def expect_handover(self, *users):
        self.expect_delivery("before")
        eventually_blocking(lambda: all(map(self.watches_by, users)))
        self.expect_delivery("after")
        assert not [each for each in self.requests.listings("configmaps") if each.user in users]

    def plugin_runs(self):
        return len((self._trial.folder / "runs").read_text().splitlines())


@pytest.fixture
def scene(site, trial):
    with contextlib.ExitStack() as stack:
        yield Scene(site, trial, stack)


def soon():
    return (datetime.now(timezone.utc) + timedelta(seconds=2)).isoformat(timespec="seconds")


def test_a_revoked_token_is_replaced_from_its_file_or_plugin(scene, trial):
    # One test has both, since the server remembers a good token for 10 s.
    _, old = scene.account("old")
    scene.watch(config(user={"tokenFile": "token"}), token=old)
    scene.watch(config(user=plugin()), plugin=PLUGIN, reply=reply(token=old))
    scene.allow(ALICE, BOB)
    trial.write("token", "$alice\n")
    trial.write("reply", reply(token="$bob"))
    scene.accounts.delete("old")
    scene.expect_handover(ALICE, BOB)
    assert scene.plugin_runs() == 2


def test_a_plugins_token_is_renewed_when_it_expires(scene, trial):
    scene.allow(ALICE, BOB)
    first = reply(token="$alice", expirationTimestamp=soon())
    scene.watch(config(user=plugin()), plugin=PLUGIN, reply=first)
    trial.write("reply", reply(token="$bob"))
    scene.expect_handover(BOB)


def test_a_plugins_certificate_is_renewed_when_it_expires(site, scene, trial):
    def certificate(name, **status):
        chain, key = ((site.pki / f"{name}.{end}").read_text() for end in ("crt", "key"))
        return reply(clientCertificateData=chain, clientKeyData=key, **status)

    scene.allow("rsa", "p256")
    first = certificate("rsa", expirationTimestamp=soon())
    scene.watch(config(user=plugin()), plugin=PLUGIN, reply=first)
    trial.write("reply", certificate("p256"))
    scene.expect_handover("p256")


def test_a_plugin_runs_once_for_all_requests(scene):
    scene.allow(ALICE)
    scene.watch(config(user=plugin()), plugin=PLUGIN, reply=reply(token="$alice"))
    eventually_blocking(lambda: len(scene.watches_by(ALICE)) > 1)
    assert scene.plugin_runs() == 1


def test_a_401_is_retried_unseen_if_the_credential_has_changed(scene):
    scene.allow(ALICE)
    rotating = PLUGIN + "cp $here/next $here/reply\n"
    files = {"plugin": rotating, "reply": reply(token="stale"), "next": reply(token="$alice")}
    scene.watch(config(user=plugin()), **files)
    assert scene.plugin_runs() == 2


def test_a_watch_runs_through_one_tunnel_of_its_proxy(site, scene):
    scene.allow(ALICE)
    tunnels = site.gateways["proxy"].headers_seen
    tunnels.clear()
    scene.watch(config({"proxy-url": "http://127.0.0.1:$proxy"}))
    eventually_blocking(lambda: len(scene.watches_by(ALICE)) > 1)
    scene.expect_delivery("tunnelled")
    assert len(tunnels) == 1
