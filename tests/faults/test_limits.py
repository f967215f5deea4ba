"""Input past a stated limit is refused by name, in a process that could not hold it all."""

import os

import pytest

from tests.support.events import take
from tests.support.scripted import (
    PRIVATE,
    Reply,
    event,
)

MIB = 1 << 20
CAP = 256 * MIB
ENDLESS = 4 * CAP
OBJECT = b'{"metadata":{"name":"big","resourceVersion":"101"},"data":{"a":"' + PRIVATE.encode()

REPLIES = {
    "watch line": ("watch", b'{"type":"ADDED","object":' + OBJECT, b'"}}}\n'),
    "list item": ("list", b'{"metadata":{"resourceVersion":"101"},"items":[' + OBJECT, b'"}}]}'),
    "discovery": ("/api", b'{"versions":["v1"],"padding":"', b'"}'),
}


@pytest.mark.parametrize("size", [33 * MIB, ENDLESS], ids=["just over", "endless"])
@pytest.mark.parametrize(("verb", "head", "tail"), REPLIES.values(), ids=REPLIES)
def test_an_object_over_32_mib_is_refused(scripted, child, verb, head, tail, size):
    scripted.queue(verb, Reply([head, *[b"x" * MIB] * (size // MIB), tail]))
    code = """
        logging.basicConfig(stream=sys.stdout, level=logging.DEBUG)
        with connect(streaming_lists=False) as cluster:
            watch = cluster.watch("configmaps", namespace=cluster.namespace)
            threading.Event().wait(60)
    """
    with child(code, cap=CAP) as program:
        program.expect("limit of 32 MiB")
        assert PRIVATE not in program.stdout


async def test_an_object_just_under_the_limit_is_delivered(scripted, scripted_watch):
    subscription = scripted_watch().subscribe()
    await scripted.watched()
    scripted.send([event("ADDED", scripted.put("big", filler="x" * 31 * MIB))])
    [added] = await take(subscription, 1)
    assert len(added.object["data"]["filler"]) == 31 * MIB


@pytest.mark.parametrize("size", [16 * MIB + 1, ENDLESS], ids=["just over", "endless"])
def test_a_kubeconfig_over_16_mib_is_refused(child, tmp_path, size):
    path = tmp_path / "huge"
    path.touch()
    os.truncate(path, size)
    code = f"""
        try:
            connect({str(path)!r})
        except deckwatch.ConfigError as error:
            print(error)
    """
    with child(code, cap=CAP) as program:
        program.finish()
        assert "limit of 16 MiB" in program.stdout and str(path) in program.stdout
