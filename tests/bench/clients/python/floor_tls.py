"""The floor on the real server: reads a watch from the TLS socket, and only counts its lines."""

import json
import os
import socket
import ssl
import sys
from pathlib import Path
from urllib.parse import urlsplit

from .floor import BUFFER_BYTES, request

# In HTTP/1.0 the body has no framing, so each line is an event.
REQUEST = (
    "GET /api/v1/pods?watch=true&resourceVersion=0 HTTP/1.0\r\nAuthorization: Bearer {}\r\n\r\n"
)


def read_lines(connection: ssl.SSLSocket, buffer: bytearray, due: int) -> int:
    lines = 0
    while lines < due and (size := connection.recv_into(buffer)):
        # `find` is memchr, which `count` is not.
        position = 0
        while position := buffer.find(b"\n", position, size) + 1:
            lines += 1
    print("done", flush=True)
    return lines


def main() -> None:
    config = json.loads(Path(os.environ["KUBECONFIG"]).read_text())
    cluster = config["clusters"][0]["cluster"]
    url = urlsplit(cluster["server"])
    context = ssl.create_default_context(cafile=cluster["certificate-authority"])
    buffer = bytearray(BUFFER_BYTES)
    print("ready", json.dumps(ssl.OPENSSL_VERSION), flush=True)
    if not sys.stdin.readline():
        return
    plain = socket.create_connection((url.hostname, url.port))
    with context.wrap_socket(plain, server_hostname=url.hostname) as connection:
        request(connection, REQUEST.format(config["users"][0]["user"]["token"]).encode())
        calls = read_lines(connection, buffer, int(os.environ["BENCH_BURST"]))
        for word, *arguments in map(str.split, sys.stdin):
            if word == "expect":
                print("expecting", flush=True)
                calls = read_lines(connection, buffer, int(arguments[0]))
            else:
                print("report", json.dumps({"calls": calls}), flush=True)


if __name__ == "__main__":
    main()
