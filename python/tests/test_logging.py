import logging
import sys

import deckwatch
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually


async def test_a_failing_watch_logs_what_failed_and_why(logs, user, new_kubeconfig, namespace):
    async with deckwatch.connect(new_kubeconfig(user=user)) as cluster:
        with cluster.watch("pods", namespace=namespace):
            await eventually(lambda: user in logs(logging.WARNING))
    assert all(word in logs(logging.WARNING) for word in ("pods", namespace, "forbidden"))


async def test_logs_hold_no_credential_and_no_body(
    logs, server, proxy, proxied_kubeconfig, namespace, configmaps
):
    configmaps.create(configmap("a", text="private-matter"))
    async with deckwatch.connect(proxied_kubeconfig) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        with proxy.outage():
            await eventually(lambda: namespace in logs(logging.WARNING))
    assert server.token() not in logs() and "private-matter" not in logs()


def test_the_hosts_logging_and_signals_are_left_alone(kubeconfig):
    code = """
import logging, signal
handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
import deckwatch.blocking
with deckwatch.blocking.connect() as cluster:
    cluster.watch("pods", namespace=cluster.namespace).synced(timeout=20)
    assert handlers == [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    assert logging.getLogger().handlers == []
"""
    with launch([sys.executable, "-c", code], kubeconfig) as program:
        program.finish()
        assert program.stdout + program.stderr == ""
