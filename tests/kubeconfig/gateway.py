"""What can stand between a client and the API server, on loopback."""

import contextlib
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.waiting import TIMEOUT
from tools.apiserver import HOST, ApiServer


class Gateway(ThreadingHTTPServer):
    """A CONNECT proxy and a reverse proxy. Whatever is asked for, it dials only `upstream`.

    With `certificate` it speaks TLS. It serves only paths below `prefix`, and redirects those
    below /moved.
    """

    def __init__(
        self, upstream: ApiServer, certificate: Path | None = None, prefix: str = ""
    ) -> None:
        super().__init__((HOST, 0), _Handler)
        self.upstream, self.prefix = upstream, prefix
        self.port = self.server_address[1]
        self.headers_seen: list[dict[str, str]] = []
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.set_ciphers("DEFAULT@SECLEVEL=1")
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(
                self.socket, server_side=True, do_handshake_on_connect=False
            )
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Gateway
    timeout = TIMEOUT

    def handle(self) -> None:
        # Clients hang up, and refuse certificates.
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, *_: object) -> None:
        pass

    def do_CONNECT(self) -> None:
        self._record()
        with socket.create_connection((HOST, self.server.upstream.port)) as far:
            self._answer(200)
            other = {self.connection: far, far: self.connection}
            while ready := select.select(list(other), [], [], TIMEOUT)[0]:
                if not (chunk := ready[0].recv(65536)):
                    return
                other[ready[0]].sendall(chunk)

    def do_GET(self) -> None:
        headers = self._record()
        path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        if path.startswith("/moved/"):
            return self._answer(307, {"Location": path.removeprefix("/moved")})
        if not path.startswith(f"{self.server.prefix}/"):
            return self._answer(404)
        passed = {name: headers[name] for name in ("accept", "authorization") if name in headers}
        with contextlib.closing(self.server.upstream.connection()) as connection:
            connection.request("GET", path.removeprefix(self.server.prefix), headers=passed)
            response = connection.getresponse()
            body = response.read()
        framing = {
            "Content-Type": response.headers["Content-Type"],
            "Content-Length": str(len(body)),
        }
        self._answer(response.status, framing)
        self.wfile.write(body)

    def _record(self) -> dict[str, str]:
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.headers_seen.append(headers)
        return headers

    def _answer(self, status: int, headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
