"""Living inside an interpreter that forks, exits, is interrupted and runs several loops."""

import asyncio
import contextlib
import random
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import deckwatch
import deckwatch.blocking
from tests.support.events import story, take
from tests.support.manifests import configmap
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking

# `flood` makes events of the core's own, far faster than the server can.
PRELUDE = """
import asyncio, gc, logging, multiprocessing, os, sys, threading, time, warnings
import deckwatch, deckwatch.blocking

# From 3.12 on, Python warns of any fork in a process that has threads.
warnings.filterwarnings("ignore", ".*multi-threaded.*fork")
# Development mode reports slow steps, which any step is on a busy machine.
logging.getLogger("asyncio").addFilter(lambda record: not record.msg.startswith("Executing"))

def configmaps(api):
    cluster = api.connect()
    return cluster, cluster.watch("configmaps", namespace=cluster.namespace)

flood = {"resync": 0.001}
"""

FORKED = """
cluster, watch = configmaps(deckwatch.blocking)
handles = [cluster, watch, watch.subscribe(**flood), watch.on_event(id, **flood)]
kept = next(handles[2]).object
del cluster, watch

def use_inherited(cluster, watch, subscription, listener):
    for use in [
        lambda: cluster.watch("pods"),
        lambda: cluster.health,
        watch.list,
        watch.synced,
        watch.subscribe,
        subscription.next,
        lambda: list(subscription),
    ]:
        try:
            use()
        except deckwatch.ClosedError as error:
            assert "forked" in str(error)
        else:
            raise AssertionError(f"{use} did not raise")
    listener.close()
    cluster.close()

def child():
    use_inherited(*handles)
    handles.clear()
    gc.collect()
    assert kept["metadata"]["name"] == "busy"
    _, watch = configmaps(deckwatch.blocking)
    assert next(watch.subscribe(initial=False)).type == "modified"
    print("child")

def parent():
    assert next(handles[1].subscribe(initial=False)).type == "modified"
    print("parent")
"""


@pytest.fixture
def busy(configmaps):
    """Keeps one ConfigMap changing."""
    configmaps.create(configmap("busy"))
    done = threading.Event()

    def write():
        for turn in range(5000):
            if done.wait(0.01):
                return
            configmaps.label("busy", turn=str(turn))

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        yield
        done.set()
        writing.result()


def strictly(kubeconfig, *parts):
    code = "\n".join(map(textwrap.dedent, [PRELUDE, *parts]))
    return launch([sys.executable, "-W", "error", "-X", "dev", "-c", code], kubeconfig)


def quiet_output(kubeconfig, *parts):
    with strictly(kubeconfig, *parts) as program:
        program.finish(TIMEOUT)
        assert program.stderr == ""
        return program.stdout.split()


FORKS = {
    "os.fork": """
        if (pid := os.fork()) == 0:
            sys.exit(child())
        assert os.waitpid(pid, 0)[1] == 0
    """,
    "multiprocessing": """
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join()
        assert process.exitcode == 0
    """,
}


@pytest.mark.parametrize("fork", FORKS)
def test_a_forked_child_cannot_use_inherited_handles_but_can_connect(kubeconfig, busy, fork):
    assert quiet_output(kubeconfig, FORKED, FORKS[fork], "parent()") == ["child", "parent"]


def test_a_child_forked_from_a_running_loop_can_run_its_own(kubeconfig, busy):
    code = """
        async def follow(name):
            _, watch = configmaps(deckwatch)
            await anext(watch.subscribe(initial=False))
            print(name)
            return watch

        async def main():
            watch = await follow("parent")
            work = lambda: asyncio.run(follow("child"))
            process = multiprocessing.get_context("fork").Process(target=work, daemon=True)
            process.start()
            process.join()
            await anext(watch.subscribe(initial=False))

        asyncio.run(main())
    """
    assert quiet_output(kubeconfig, code) == ["parent", "child"]


EXITS = {
    "an unread subscription": """
        cluster, watch = configmaps(deckwatch.blocking)
        subscription = watch.subscribe(**flood)
        next(subscription)
    """,
    "callback threads": """
        cluster, watch = configmaps(deckwatch.blocking)
        heard = threading.Semaphore(0)
        for _ in range(4):
            watch.on_event(lambda event: (dict(event.object), heard.release()), **flood)
        for _ in range(50):
            heard.acquire()
    """,
    "daemon threads that decode and read": """
        cluster = deckwatch.blocking.connect()
        watch = cluster.watch("configmaps", namespace=cluster.namespace, decode=dict)
        watch.synced()
        def read():
            for event in watch.subscribe(**flood):
                watch.list()
        for _ in range(4):
            threading.Thread(target=read, daemon=True).start()
        next(watch.subscribe(initial=False))
    """,
    "daemon threads that are inside their decode function": """
        def decode(obj):
            entered.release()
            while True:
                time.sleep(0.0001)
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.05)
        entered, sys.slow_to_go = threading.Semaphore(0), SlowToGo()
        cluster = deckwatch.blocking.connect()
        watch = cluster.watch("configmaps", namespace=cluster.namespace, decode=decode)
        for _ in range(4):
            threading.Thread(target=watch.subscribe().next, daemon=True).start()
            entered.acquire()
    """,
    "the traceback of a wait": """
        cluster, watch = configmaps(deckwatch)
        asyncio.run(watch.synced())
        try:
            asyncio.run(cluster.watch("pods", labels="none").subscribe().next(timeout=0.01))
        except deckwatch.TimeoutError as error:
            sys.last_value = error
    """,
    "tasks left on a loop": """
        async def main():
            global cluster, watch, waiting
            cluster, watch = configmaps(deckwatch)
            watch.on_event(id, **flood)
            await anext(watch.subscribe(initial=False))
            waiting = asyncio.create_task(watch.subscribe(initial=False).next())
            watch.on_event(id)
        asyncio.run(main())
    """,
}


@pytest.mark.parametrize("left", EXITS)
def test_the_interpreter_exits_quietly_while_events_flow(kubeconfig, busy, left):
    for _ in range(3):
        assert quiet_output(kubeconfig, EXITS[left], "print('end')") == ["end"]


def test_handles_are_collected_quietly_in_any_order_while_events_flow(kubeconfig, busy):
    code = """
        import itertools, weakref

        async def main():
            for order in itertools.permutations(range(3)):
                handles = dict(enumerate(configmaps(deckwatch)))
                handles[2] = handles[1].subscribe(**flood)
                await anext(handles[2])
                for key in order:
                    handles[key].cycle = handles[key]
                    reference = weakref.ref(handles.pop(key))
                    await asyncio.to_thread(gc.collect)
                    assert reference() is None
                    if 2 in handles:
                        await anext(handles[2])
            print("end")

        asyncio.run(main())
    """
    assert quiet_output(kubeconfig, code) == ["end"]


def test_collecting_every_handle_ends_the_watch_on_the_server(kubeconfig, busy, requests):
    cluster = deckwatch.blocking.connect(kubeconfig)
    subscription = cluster.watch("configmaps", namespace=cluster.namespace).subscribe()
    subscription.next(timeout=TIMEOUT)
    eventually_blocking(lambda: requests.open_watches("configmaps"))
    del cluster, subscription
    eventually_blocking(lambda: not requests.open_watches("configmaps"))


# The thread prints only once the main one has let go of the GIL, which it does to wait.
ANNOUNCE = """
def announce():
    sys.setswitchinterval(60)
    go = threading.Event()
    threading.Thread(target=lambda: (go.wait(), print("waiting")), daemon=True).start()
    go.set()
"""
BLOCKING = """
    cluster, watch = configmaps(deckwatch.blocking)
    {}
    {}
"""
ASYNC = """
    async def main():
        cluster, watch = configmaps(deckwatch)
        {}
        {}
    asyncio.run(main())
"""


def expect_keyboard_interrupt(kubeconfig, statement, announce="pass"):
    code = ASYNC if statement.startswith(("await", "async")) else BLOCKING
    with strictly(kubeconfig, ANNOUNCE, code.format(announce, statement)) as program:
        program.expect("waiting")
        pressed = time.monotonic()
        program.interrupt()
        assert time.monotonic() - pressed < 5
        assert program.stderr.splitlines()[-1] == "KeyboardInterrupt", program.stderr


@pytest.mark.parametrize(
    "wait",
    [
        "watch.synced()",
        "watch.synced(timeout=60)",
        "watch.subscribe().next(timeout=60)",
        "await watch.synced()",
        "await watch.subscribe().next(timeout=60)",
        "async for event in watch.subscribe(): pass",
    ],
)
def test_ctrl_c_ends_a_wait_for_a_silent_server(proxy, proxied_kubeconfig, wait):
    proxy.stall()
    expect_keyboard_interrupt(proxied_kubeconfig, wait, announce="announce()")


@pytest.mark.parametrize(
    "loop",
    [
        "for event in watch.subscribe(**flood): print('waiting')",
        "async for event in watch.subscribe(**flood): print('waiting')",
    ],
)
def test_ctrl_c_ends_a_loop_that_events_keep_busy(kubeconfig, busy, loop):
    expect_keyboard_interrupt(kubeconfig, loop)


async def test_no_event_is_lost_to_hundreds_of_cancelled_waits(synced, configmaps):
    subscription = (await synced()).subscribe()
    written = [f"cm-{number}" for number in range(200)]
    writing = asyncio.create_task(
        asyncio.to_thread(lambda: [configmaps.create(configmap(name)) for name in written])
    )
    events, cancelled, chance = [], 0, random.Random(0)
    while not writing.done():
        waiting = asyncio.ensure_future(anext(subscription))
        for _ in range(chance.randrange(1, 8)):
            await asyncio.sleep(0)
        waiting.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            events.append(await waiting)
        cancelled += waiting.cancelled()
    await writing
    assert events
    assert cancelled > len(written)
    events += await take(subscription, len(written) - len(events))
    assert story(events) == [("added", name) for name in written]


async def hear_of(subscription, create, name):
    """Creates an object only once the running loop waits for its event."""
    creating = asyncio.create_task(asyncio.to_thread(create, configmap(name)))
    events = await take(subscription, 1)
    await creating
    return story(events)


def test_handles_outlive_asyncio_run_and_serve_the_next(kubeconfig, namespace, configmaps):
    with deckwatch.connect(kubeconfig) as cluster:
        watch = cluster.watch("configmaps", namespace=namespace)
        asyncio.run(watch.synced(timeout=TIMEOUT))
        subscription = watch.subscribe()
        for name in "abc":
            assert asyncio.run(hear_of(subscription, configmaps.create, name)) == [("added", name)]


@pytest.mark.parametrize("shared", [True, False], ids=["one cluster", "a cluster each"])
def test_two_loops_in_two_threads_each_get_every_event(kubeconfig, namespace, configmaps, shared):
    written = [f"cm-{number}" for number in range(20)]
    subscribed = threading.Barrier(3, timeout=TIMEOUT)

    async def follow(cluster):
        watch = cluster.watch("configmaps", namespace=namespace)
        await watch.synced(timeout=TIMEOUT)
        subscription = watch.subscribe()
        subscribed.wait()
        return story(await take(subscription, len(written)))

    with (
        deckwatch.connect(kubeconfig) as first,
        deckwatch.connect(kubeconfig) as second,
        ThreadPoolExecutor() as pool,
    ):
        clusters = [first, first if shared else second]
        loops = [pool.submit(asyncio.run, follow(cluster)) for cluster in clusters]
        subscribed.wait()
        for name in written:
            configmaps.create(configmap(name))
        for loop in loops:
            assert loop.result() == [("added", name) for name in written]


def test_a_forked_child_does_not_inherit_a_runs_signal_handlers(kubeconfig):
    code = """
    import signal

    async def main():
        run = asyncio.create_task(deckwatch.connect().run(signals=True))
        while signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
            await asyncio.sleep(0.01)
        if (pid := os.fork()) == 0:
            os.kill(os.getpid(), signal.SIGTERM)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os.kill(os.getpid(), signal.SIGTERM)
        await run

    asyncio.run(main())
    """
    assert quiet_output(kubeconfig, code) == ["-15"]
