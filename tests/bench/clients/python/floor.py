"""The floor: reads a watch's bytes from the socket into one buffer, and does nothing with them."""

import json
import os
import socket
import sys
from urllib.parse import urlsplit

REQUEST = b"GET /api/v1/pods?watch=true&sendInitialEvents=true HTTP/1.1\r\nHost: replay\r\n\r\n"
BUFFER_BYTES = 256 * 1024


def request(connection: socket.socket, text: bytes) -> None:
    """Sends a request, and reads up to the body of the answer."""
    connection.sendall(text)
    head = b""
    while not head.endswith(b"\r\n\r\n") and (byte := connection.recv(1)):
        head += byte


def main() -> None:
    url = urlsplit(os.environ["BENCH_URL"])
    print("ready", json.dumps("recv_into"), flush=True)
    if not sys.stdin.readline():
        return
    buffer = bytearray(BUFFER_BYTES)
    with socket.create_connection((url.hostname, url.port)) as connection:
        request(connection, REQUEST)
        for due in map(int, os.environ["BENCH_BYTES"].split()):
            read = 0
            while read < due and (more := connection.recv_into(buffer)):
                read += more
            print("done", flush=True)
            if not sys.stdin.readline():
                return
            print("report", json.dumps({"bytes": read}), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
