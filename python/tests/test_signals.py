"""Python runs a signal's handler on the main thread, whichever thread the signal lands on."""

import subprocess
import sys

from tests.support.waiting import TIMEOUT

PROGRAM = """
import asyncio, signal, threading
from deckwatch.testing import FakeCluster

def terminate_this_thread():
    signal.pthread_kill(threading.get_ident(), signal.SIGTERM)

async def main():
    async with FakeCluster() as fake:
        run = asyncio.create_task(fake.connect().run(signals=True))
        await asyncio.sleep(0.1)
        threading.Timer(0.3, terminate_this_thread).start()
        await run
    print("stopped")

asyncio.run(main())
"""


def test_a_signal_that_lands_on_another_thread_stops_an_idle_run():
    ended = subprocess.run(
        [sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=TIMEOUT
    )
    assert (ended.stdout, ended.stderr) == ("stopped\n", "")
