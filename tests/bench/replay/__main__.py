"""The server's process: `python -m tests.bench.replay PODS EVENTS [churn]`.

It prints `serving` with its address and checksums, obeys these lines, and exits when stdin closes.

    modify   send the EVENTS changes
    expire   end the watches with 410 Gone; says `relisted` once a client has listed and watches
    sizes    says `sizes`, with the bytes of a streamed list and of the changes
"""

import gc
import json
import sys
import threading

from . import pods, script
from .history import History
from .server import Server

RELIST_SECONDS = 600


def main(count: str, events: str, *flags: str) -> None:
    listed = pods.render(int(count))
    write = script.churn if "churn" in flags else script.modifications
    history = History(listed, write(listed, int(events)))
    gc.freeze()  # A collection over all pods would pause a burst.
    server = Server(history)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    serving = {"url": f"http://127.0.0.1:{server.server_port}", "checksums": history.checksums()}
    print("serving", json.dumps(serving), flush=True)
    for line in sys.stdin:
        match line.strip():
            case "modify":
                history.modify()
            case "expire":
                history.expire()
                print("relisted" if history.rewatched.wait(RELIST_SECONDS) else "idle", flush=True)
            case "sizes":
                print("sizes", json.dumps(history.sizes()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
