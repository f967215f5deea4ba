import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import deckwatch
import deckwatch.blocking
from tests.support.events import names, story
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking


@pytest.fixture
def cluster(kubeconfig):
    with deckwatch.blocking.connect(kubeconfig) as connected:
        yield connected


@pytest.fixture
def watch(cluster, namespace, configmaps):
    configmaps.create(configmap("a", {"app": "web"}))
    indexes = {"app": "metadata.labels.app"}
    with cluster.watch("configmaps", namespace=namespace, indexes=indexes) as opened:
        opened.synced(timeout=TIMEOUT)
        yield opened


def test_reads_need_no_event_loop(watch, configmaps):
    assert (len(watch), watch.get("a").name, watch.health.state) == (1, "a", "live")
    assert names(watch.list()) == names(watch.lookup("app", "web")) == ["a"]
    groups = watch.group_by(lambda each: each.labels["app"])
    configmaps.label("a", app="db")
    eventually_blocking(lambda: list(groups) == ["db"])


def test_a_subscription_is_an_iterator_with_a_timed_wait(watch, configmaps):
    with watch.subscribe() as subscription:
        assert story([next(subscription)]) == [("added", "a")]
        with pytest.raises(deckwatch.TimeoutError):
            subscription.next(timeout=0.05)
        configmaps.delete("a")
        assert story([subscription.next(timeout=TIMEOUT)]) == [("deleted", "a")]


def test_closing_from_another_thread_ends_the_iteration(watch, configmaps):
    events = []

    def consume(subscription):
        for event in subscription:
            events.append(event)

    with ThreadPoolExecutor() as threads:
        with watch.subscribe() as subscription:
            consumer = threads.submit(consume, subscription)
            configmaps.create(configmap("b"))
            eventually_blocking(lambda: len(events) == 2)
        consumer.result(timeout=TIMEOUT)


def test_callbacks_run_while_the_caller_does_something_else(watch, configmaps):
    events = []
    handle = watch.on_event(events.append, initial=False)
    configmaps.delete("a")
    assert story(eventually_blocking(lambda: events)) == [("deleted", "a")]
    handle.close()


def test_errors_and_models_are_those_of_the_async_form(cluster, watch, namespace):
    with pytest.raises(deckwatch.NotFoundError, match="sprockets"):
        cluster.watch("sprockets").synced(timeout=TIMEOUT)
    decoded = cluster.watch("configmaps", namespace=namespace, decode=lambda each: each.name)
    assert next(decoded.subscribe()).object == "a"


def test_an_object_with_an_async_call_is_refused_where_nothing_awaits_it(cluster, watch):
    class Awaits:
        async def __call__(self, _):
            pass

    with pytest.raises(deckwatch.InvalidError, match="cannot await its callback"):
        watch.on_event(Awaits())
    with pytest.raises(deckwatch.InvalidError, match="cannot be async"):
        cluster.watch("configmaps", decode=Awaits())


def test_ctrl_c_ends_a_blocking_wait(kubeconfig):
    code = """
import deckwatch.blocking
with deckwatch.blocking.connect() as cluster:
    watch = cluster.watch("pods", namespace=cluster.namespace)
    watch.synced()
    print("waiting")
    for event in watch.subscribe():
        pass
"""
    with launch([sys.executable, "-c", code], kubeconfig) as program:
        program.expect("waiting")
        program.interrupt()
        assert "KeyboardInterrupt" in program.stderr
