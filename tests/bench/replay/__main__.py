"""The server's process: `python -m tests.bench.replay PODS`.

It prints `serving` with its address and checksums, changes every pod when it reads the line
`modify`, and exits when stdin closes.
"""

import gc
import json
import sys
import threading

from . import pods
from .history import History
from .server import Server


def main() -> None:
    history = History(pods.render(int(sys.argv[1])))
    gc.freeze()  # A collection over all pods would pause a burst.
    server = Server(history)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    serving = {"url": f"http://127.0.0.1:{server.server_port}", "checksums": history.checksums()}
    print("serving", json.dumps(serving), flush=True)
    for line in sys.stdin:
        if line.strip() == "modify":
            history.modify()


if __name__ == "__main__":
    main()
