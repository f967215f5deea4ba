"""The process's series, and a program's own metrics and readiness checks."""

import asyncio
import logging
import os
import threading

import prometheus_client
import pytest
from prometheus_client.parser import text_string_to_metric_families

import deckwatch
from deckwatch.testing import FakeCluster
from tests.support.endpoints import serving
from tests.support.waiting import TIMEOUT, eventually

UP = "\ndeckwatch_metrics_functions_up 1\n"
DOWN = "\ndeckwatch_metrics_functions_up 0\n"


@pytest.fixture
def cluster():
    with FakeCluster() as fake:
        yield fake.connect()


@pytest.fixture
def monitoring():
    return deckwatch.Monitoring(readiness_timeout=TIMEOUT, metrics_timeout=TIMEOUT)


async def get(endpoints, path):
    """From a thread, since the functions need the loop."""
    return await asyncio.to_thread(endpoints.get, path)


async def scrape(cluster, monitoring, *texts):
    for text in texts:
        monitoring.metrics(lambda text=text: text)
    async with serving(cluster, monitoring) as endpoints:
        status, served = await get(endpoints, "/metrics")
    assert status == 200
    return served


def values_in(text):
    families = text_string_to_metric_families(text)
    return {it.name: it.value for family in families for it in family.samples}


async def test_the_process_series_agree_with_prometheus_client(cluster):
    async with serving(cluster) as endpoints:
        before = values_in(prometheus_client.generate_latest().decode())
        ours = values_in(endpoints.get("/metrics")[1])
        after = values_in(prometheus_client.generate_latest().decode())
    cpu, start = "process_cpu_seconds_total", "process_start_time_seconds"
    assert before[cpu] - 0.001 <= ours[cpu] <= after[cpu] + 0.001
    assert ours[start] == pytest.approx(before[start], abs=2)
    assert ours["process_max_fds"] == os.sysconf("SC_OPEN_MAX")
    for name in ("process_resident_memory_bytes", "process_virtual_memory_bytes"):
        assert ours[name] == pytest.approx(before[name], rel=0.5)
    assert ours["process_open_fds"] > 3 and ours["process_threads"] > 1
    # Whoever serves that text has these from their own library.
    assert "process_" not in cluster.metrics()


async def test_every_type_of_prometheus_client_is_served_as_it_is(cluster, monitoring):
    registry = prometheus_client.CollectorRegistry()
    odd = prometheus_client.Gauge("odd", 'A "\\\n.', ["text"], registry=registry)
    odd.labels('é {"a"=1},\\\n# ').set(float("-inf"))
    prometheus_client.Histogram("wait", "", registry=registry).observe(1e-9)
    prometheus_client.Summary("size", "Sizes.", registry=registry).observe(1e30)
    prometheus_client.Info("build", "Build.", registry=registry).info({"version": "1"})
    own = prometheus_client.generate_latest(registry)
    served = await scrape(cluster, monitoring, own)
    families = list(text_string_to_metric_families(served))
    assert all(it in families for it in text_string_to_metric_families(own.decode()))
    assert UP in served


async def test_what_is_said_twice_is_served_once(cluster, monitoring, logs):
    first = (
        '# TYPE a histogram\na_sum{x="1",y="2"} 1\nb 2\n# TYPE a histogram\na_sum{y="2",x="1"} 3'
    )
    second = "a_count 4\nb 5\nc NaN 1700000000000\ndeckwatch_metrics_functions_up 7\n# EOF"
    served = await scrape(cluster, monitoring, first, second)
    assert served.endswith('\n# TYPE a histogram\na_sum{x="1",y="2"} 1\nb 2\nc NaN 1700000000000\n')
    assert UP in served
    await eventually(lambda: "left out: a_count, b, deckwatch_metrics_functions_up" in logs())


@pytest.mark.parametrize(
    "line",
    [
        "<html>",
        "a",
        "1a 1",
        "a one",
        "a 1e999",
        "a 1 1.5",
        'a{b="c} 1',
        "a{b=c} 1",
        'a{b="1" c="2"} 1',
        'a{b="1",b="2"} 1',
        'a_total 1 # {trace_id="1"} 1',
        "# TYPE a stateset",
        "# TYPE good gauge",
    ],
)
async def test_text_with_a_bad_line_is_left_out_whole(cluster, monitoring, logs, line):
    bad = f"# TYPE good counter\ngood 1\n{line}\n"
    served = await scrape(cluster, monitoring, bad, "other 2")
    assert DOWN in served and "good" not in served and values_in(served)["other"] == 2
    await eventually(lambda: "metrics function 1 returned text whose line 3 is not" in logs())


async def test_a_metrics_function_must_return_text(cluster, monitoring, logs):
    assert DOWN in await scrape(cluster, monitoring, {"a": 1})
    await eventually(lambda: "it returned a dict, not text" in logs())


async def test_a_thread_that_hangs_is_not_joined_by_more_and_may_recover(cluster, logs):
    monitoring, gate, calls = deckwatch.Monitoring(metrics_timeout=0.2), threading.Event(), []

    @monitoring.metrics
    def render():
        calls.append(None)
        gate.wait(TIMEOUT)
        return "late 1"

    async with serving(cluster, monitoring) as endpoints:
        for _ in range(3):
            status, text = await get(endpoints, "/metrics")
            assert status == 200 and DOWN in text and "process_open_fds" in text
        assert len(calls) == 1
        gate.set()
        while "\nlate 1\n" not in (await get(endpoints, "/metrics"))[1]:
            assert len(calls) < 50
    await eventually(lambda: "metrics function 1 has recovered" in logs())
    assert logs(logging.WARNING) == "metrics function 1 took longer than 200ms"


async def test_our_metrics_are_served_while_the_loop_is_stuck(cluster):
    monitoring = deckwatch.Monitoring(metrics_timeout=0.05)
    monitoring.metrics(lambda: "a 1")
    async with serving(cluster, monitoring) as endpoints:
        assert DOWN in endpoints.get("/metrics")[1]


async def test_a_check_passes_with_something_true_or_nothing(cluster, monitoring, logs):
    results = [True, None, "PONG", False, 0, [], True]
    monitoring.readiness("database")(lambda: results.pop(0))
    async with serving(cluster, monitoring) as endpoints:
        statuses = [(await get(endpoints, "/readyz"))[0] for _ in range(len(results))]
    assert statuses == [200, 200, 200, 503, 503, 503, 200]
    await eventually(lambda: "has recovered" in logs())
    assert logs(logging.WARNING) == 'the readiness check "database" does not pass'


async def test_mistakes_are_refused_with_their_cause(cluster, monitoring):
    with pytest.raises(deckwatch.InvalidError, match=r"readiness_timeout.*more than zero"):
        deckwatch.Monitoring(readiness_timeout=0)
    with pytest.raises(deckwatch.InvalidError, match="needs a name"):
        monitoring.readiness(bool)
    with pytest.raises(deckwatch.InvalidError, match="a function, not a bytes"):
        monitoring.metrics(prometheus_client.generate_latest())
    monitoring.readiness("a")(bool)
    for name, cause in {"a": "another has that name", "": "its name is empty"}.items():
        with pytest.raises(deckwatch.InvalidError, match=cause):
            monitoring.readiness(name)(bool)
    async with serving(cluster, monitoring):
        with pytest.raises(deckwatch.InvalidError, match="the run has begun"):
            monitoring.metrics(str)
        with pytest.raises(deckwatch.InvalidError, match="already running"):
            await cluster.run(monitoring)
    async with serving(cluster, monitoring) as endpoints:
        assert await get(endpoints, "/readyz") == (503, 'the readiness check "a" does not pass\n')
