"""Memory stays bounded. The filler is random, since the cache compresses."""

import base64
import itertools
import json
import random

import pytest

from tests.support.scripted import (
    event,
)

MIB = 1 << 20


def filler():
    return base64.b64encode(random.randbytes(12 << 10)).decode()


async def test_a_consumer_that_reads_nothing_does_not_make_memory_grow(scripted, child):
    code = """
        with connect(streaming_lists=False) as cluster:
            watch = cluster.watch("configmaps", namespace=cluster.namespace)
            watch.synced(timeout=20)
            subscription = watch.subscribe(buffer_bytes=1 << 20)
            before = peak()
            print("ready")
            with watch.subscribe(buffer_bytes=0) as other:
                while not other.next(timeout=60).key.endswith("/end"):
                    pass
            folded = {}
            while not (event := subscription.next(timeout=20)).key.endswith("/end"):
                folded[event.key] = event.object["data"]["step"]
            print(json.dumps([peak() - before, list(folded.values())]))
    """

    def flood():
        """About 80 MiB of changes to ten objects."""
        for step, number in itertools.product(range(500), range(10)):
            body = scripted.put(f"o{number}", step=str(step), filler=filler())
            yield event("MODIFIED" if step else "ADDED", body)
        yield event("ADDED", scripted.put("end"))

    with child(code) as program:
        program.expect("ready")
        await scripted.watched()
        scripted.send(flood())
        program.finish()
        growth, steps = json.loads(program.stdout.splitlines()[-1])
    assert steps == ["499"] * 10
    assert growth < 25 * MIB


@pytest.mark.parametrize("streaming", [True, False], ids=["streaming", "paged"])
async def test_a_relist_does_not_double_a_large_cache(scripted, child, streaming):
    code = f"""
        with connect(streaming_lists={streaming}) as cluster:
            empty = peak()
            watch = cluster.watch("configmaps", namespace=cluster.namespace)
            watch.synced(timeout=60)
            subscription = watch.subscribe(initial=False)
            full = peak()
            print("ready")
            assert subscription.next(timeout=60).key.endswith("/end")
            print(json.dumps([full - empty, peak() - full]))
    """
    for number in range(2000):
        scripted.put(f"o{number}", filler=filler())
    with child(code) as program:
        program.expect("ready")
        await scripted.watched()
        scripted.put("end")
        scripted.expire()
        program.finish()
        cache, growth = json.loads(program.stdout.splitlines()[-1])
    assert cache > 15 * MIB
    assert growth < cache / 2
