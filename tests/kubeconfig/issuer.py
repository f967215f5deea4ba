"""An OpenID Connect issuer on loopback, which accepts each refresh token once."""

import base64
import json
import ssl
import subprocess
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote_plus

CLIENT, SECRET, USER = "deckwatch", "a secret+/:", "oidc-user"


def _encoded(data: bytes | dict) -> str:
    raw = data if isinstance(data, bytes) else json.dumps(data).encode()
    return base64.urlsafe_b64encode(raw).decode().rstrip("=")


class Issuer:
    """Signs with `rsa.key` of the `pki` folder, and serves with its `serving.crt`."""

    def __init__(self, pki: Path) -> None:
        self._key = pki / "rsa.key"
        self.refresh_tokens: set[str] = set()
        self.refreshes, self.lifetime, self.takes_header = 0, 3600, True
        self.refusals = 0
        issuer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.answer(200, issuer._keys() if self.path == "/keys" else issuer._discovery())

            def do_POST(self):
                form = dict(
                    parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode())
                )
                assert self.path == "/token?policy=one"
                self.answer(*issuer._refresh(form, self.headers["Authorization"]))

            def answer(self, status, body):
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(text := json.dumps(body).encode())))
                self.end_headers()
                self.wfile.write(text)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pki / "serving.crt", pki / "serving.key")
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"https://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def id_token(self, lifetime: float) -> str:
        claims = {"iss": self.url, "aud": CLIENT, "sub": USER, "exp": int(time.time() + lifetime)}
        signed = _encoded({"alg": "RS256"}) + "." + _encoded(claims | {"jti": uuid.uuid4().hex})
        command = ["openssl", "dgst", "-sha256", "-sign", self._key]
        return f"{signed}.{_encoded(subprocess.check_output(command, input=signed.encode()))}"

    def refresh_token(self) -> str:
        self.refresh_tokens.add(token := f"refresh+{uuid.uuid4().hex}")
        return token

    def _discovery(self) -> dict:
        endpoint = f"{self.url}/token?policy=one"
        return {"issuer": self.url, "jwks_uri": f"{self.url}/keys", "token_endpoint": endpoint}

    def _keys(self) -> dict:
        command = ["openssl", "rsa", "-in", self._key, "-noout", "-modulus"]
        modulus = bytes.fromhex(subprocess.check_output(command, text=True).partition("=")[2])
        return {"keys": [{"kty": "RSA", "alg": "RS256", "n": _encoded(modulus), "e": "AQAB"}]}

    def _refresh(self, form: dict, header: str | None) -> tuple[int, dict]:
        basic = base64.b64encode(f"{CLIENT}:{quote_plus(SECRET)}".encode()).decode()
        in_form = (form.get("client_id"), form.get("client_secret")) == (CLIENT, SECRET)
        if not (header == f"Basic {basic}" if self.takes_header else in_form):
            return 401, {"error": "invalid_client"}
        if (token := form["refresh_token"]) not in self.refresh_tokens:
            self.refusals += 1
            return 400, {"error": "invalid_grant", "error_description": f"{token} is used up"}
        self.refresh_tokens.remove(token)
        self.refreshes += 1
        tokens = {"id_token": self.id_token(self.lifetime), "refresh_token": self.refresh_token()}
        return 200, tokens | {"access_token": "unused", "token_type": "Bearer"}
