"""A real kube-apiserver and etcd on loopback, for tests and demos.

    python -m tools.apiserver up DIR [FLAG...]  start both, and print the path of a kubeconfig
    python -m tools.apiserver crash DIR         SIGKILL kube-apiserver and leave etcd running
    python -m tools.apiserver start DIR         start kube-apiserver again, same port and flags
    python -m tools.apiserver compact DIR       make etcd forget its history
    python -m tools.apiserver down DIR          stop both
    python -m tools.apiserver run -- CMD...     run CMD with KUBECONFIG set to a fresh server

DIR/kubeconfig is an admin. DIR/tokens.csv also lists users with no rights until a binding grants
some. DIR/audit.log has a JSON line for each stage of each request.

ConfigMaps bypass the watch cache, so their old versions answer 410 Gone after `compact`, and they
can be listed as a stream whatever the version of etcd.
"""

import argparse
import base64
import contextlib
import http.client
import json
import os
import random
import secrets
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from tools.daemon import Daemon
from tools.kube_assets import DEFAULT_VERSION, binaries

HOST = "127.0.0.1"
ADMIN = "admin"
RIGHTLESS_USERS = [f"user-{number}" for number in range(500)]
START_TIMEOUT = 120

_AUDIT_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "rules": [{"level": "None", "users": ["system:apiserver"]}, {"level": "Metadata"}],
}


def free_ports(count: int) -> list[int]:
    """Picks below the ephemeral range, so that no client takes a port while its server is down."""
    found: list[int] = []
    for port in random.SystemRandom().sample(range(20_000, 32_000), 200):
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind((HOST, port))
            found.append(port)
        if len(found) == count:
            return found
    raise OSError(f"found no free port on {HOST}")


class ApiServer:
    """One control plane. All its state is in `directory`, so any process can act on it."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory.resolve()
        self.kubeconfig = self.directory / "kubeconfig"
        self.audit_log = self.directory / "audit.log"
        self.certificate = self.directory / "certs" / "apiserver.crt"
        self._etcd = Daemon(self.directory, "etcd")
        self._apiserver = Daemon(self.directory, "kube-apiserver")

    @property
    def port(self) -> int:
        return int(self._state["port"])

    @property
    def pid(self) -> int:
        """That of kube-apiserver."""
        return self._apiserver.pid

    @property
    def binaries(self) -> Path:
        return Path(self._state["binaries"])

    def token(self, user: str = ADMIN) -> str:
        return str(self._state["tokens"][user])

    def up(
        self, flags: Sequence[str] = (), version: str = DEFAULT_VERSION, etcd: Path | None = None
    ) -> None:
        """Starts etcd and kube-apiserver, which gets `flags`, and waits until they are ready.

        `etcd` names a program to run in place of the one beside kube-apiserver.
        """
        if self._etcd.running():
            raise RuntimeError(f"a server is already up in {self.directory}")
        folder = binaries(version)
        port, etcd_port, peer_port = free_ports(3)
        tokens = {user: secrets.token_hex(16) for user in [ADMIN, *RIGHTLESS_USERS]}
        self._state = {
            "binaries": str(folder),
            "port": port,
            "etcd_port": etcd_port,
            "flags": list(flags),
            "tokens": tokens,
        }
        self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.directory / "state.json").write_text(json.dumps(self._state))
        (self.directory / "audit-policy.json").write_text(json.dumps(_AUDIT_POLICY))
        (self.directory / "tokens.csv").write_text(
            "".join(
                f"{token},{user},{user}{',system:masters' if user == ADMIN else ''}\n"
                for user, token in tokens.items()
            )
        )
        try:
            self._etcd.start(
                [
                    str(etcd or folder / "etcd"),
                    f"--data-dir={self.directory / 'etcd'}",
                    "--unsafe-no-fsync",
                    f"--listen-client-urls=http://{HOST}:{etcd_port}",
                    f"--advertise-client-urls=http://{HOST}:{etcd_port}",
                    f"--listen-peer-urls=http://{HOST}:{peer_port}",
                ]
            )
            self._await(self._etcd, lambda: bool(self._call_etcd("maintenance/status", {})))
            self.start()
            self.write_kubeconfig(self.kubeconfig)
        except BaseException:
            self.down()
            raise

    def start(self) -> None:
        """Starts kube-apiserver on the running etcd, and waits until it is ready."""
        # The server makes this key before it reads the one for service accounts, which spares
        # the host an openssl.
        key = self.certificate.with_suffix(".key")
        self._apiserver.start(
            [
                str(self.binaries / "kube-apiserver"),
                f"--etcd-servers=http://{HOST}:{self._state['etcd_port']}",
                f"--bind-address={HOST}",
                f"--advertise-address={HOST}",
                f"--secure-port={self.port}",
                f"--cert-dir={self.certificate.parent}",
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=192.0.2.0/24",
                f"--token-auth-file={self.directory / 'tokens.csv'}",
                "--authorization-mode=RBAC",
                f"--service-account-issuer=https://{HOST}",
                f"--service-account-key-file={key}",
                f"--service-account-signing-key-file={key}",
                "--disable-admission-plugins=ServiceAccount",
                f"--audit-policy-file={self.directory / 'audit-policy.json'}",
                f"--audit-log-path={self.audit_log}",
                "--audit-log-maxsize=10000",
                "--watch-cache-sizes=configmaps#0",
                *self._state["flags"],
            ]
        )
        self._await(self._apiserver, self._ready)

    def crash(self) -> None:
        """Kills kube-apiserver, and leaves etcd running."""
        self._apiserver.kill()

    def compact(self) -> None:
        """Expires every resource version handed out so far."""
        # A watch from version N needs only N + 1, so move two past the newest version first.
        marker = {"key": base64.b64encode(b"/deckwatch/compaction").decode()}
        self._call_etcd("kv/put", marker)
        revision = self._call_etcd("kv/put", marker)["header"]["revision"]
        self._call_etcd("kv/compaction", {"revision": revision, "physical": True})

    def down(self) -> None:
        """Stops both processes."""
        self._apiserver.kill()
        self._etcd.kill()

    def write_kubeconfig(
        self,
        path: Path,
        *,
        user: str = ADMIN,
        namespace: str = "default",
        port: int | None = None,
        token: str | None = None,
    ) -> Path:
        """Writes a kubeconfig whose one context is "local". `port` can name a proxy's."""
        cluster = {
            "server": f"https://{HOST}:{port or self.port}",
            "certificate-authority": str(self.certificate),
        }
        context = {"cluster": "local", "user": user, "namespace": namespace}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "local",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": user, "user": {"token": token or self.token(user)}}],
            "contexts": [{"name": "local", "context": context}],
        }
        path.write_text(json.dumps(config, indent=2) + "\n")
        return path

    def connection(self, timeout: float = 30) -> http.client.HTTPSConnection:
        """Returns an unopened connection that trusts this server's certificate only."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.certificate)
        return http.client.HTTPSConnection(HOST, self.port, context=context, timeout=timeout)

    @cached_property
    def _state(self) -> dict[str, Any]:
        return dict(json.loads((self.directory / "state.json").read_text()))

    def _ready(self) -> bool:
        headers = {"Authorization": f"Bearer {self.token()}"}
        # The default namespace is made in the background, sometimes after /readyz answers.
        for path in ("/readyz", "/api/v1/namespaces/default"):
            with contextlib.closing(self.connection(timeout=5)) as connection:
                connection.request("GET", path, headers=headers)
                if connection.getresponse().status != 200:
                    return False
        return True

    def _call_etcd(self, method: str, body: dict[str, Any]) -> Any:
        connection = http.client.HTTPConnection(HOST, self._state["etcd_port"], timeout=30)
        with contextlib.closing(connection):
            connection.request("POST", f"/v3/{method}", json.dumps(body))
            response = connection.getresponse()
            answer = response.read()
        if response.status != 200:
            raise OSError(f"etcd answered {method} with {response.status}: {answer!r}")
        return json.loads(answer)

    @staticmethod
    def _await(daemon: Daemon, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_TIMEOUT
        while daemon.running() and time.monotonic() < deadline:
            with contextlib.suppress(OSError, http.client.HTTPException):
                if ready():
                    return
            time.sleep(0.1)
        raise RuntimeError(f"{daemon.name} did not become ready:\n{daemon.log_tail()}")


@contextlib.contextmanager
def running(
    flags: Sequence[str] = (), version: str = DEFAULT_VERSION, etcd: Path | None = None
) -> Iterator[ApiServer]:
    """A fresh server in a temporary folder. Both are gone afterwards."""
    with tempfile.TemporaryDirectory(prefix="deckwatch-apiserver-") as directory:
        server = ApiServer(Path(directory))
        server.up(flags, version, etcd)
        try:
            yield server
        finally:
            server.down()


def _run(command: Sequence[str], version: str) -> int:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    with running(version=version) as server:
        environment = os.environ | {
            "KUBECONFIG": str(server.kubeconfig),
            # Tests insist on this one, so that a bare `cargo test` cannot reach a real cluster.
            "DECKWATCH_TEST_KUBECONFIG": str(server.kubeconfig),
            "PATH": f"{server.binaries}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        }
        status = subprocess.call(command, env=environment)
    return status if status >= 0 else 128 - status


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.apiserver",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", default=DEFAULT_VERSION, help="of Kubernetes: %(default)s")
    verbs = parser.add_subparsers(dest="verb", required=True)
    for verb in ("up", "crash", "start", "compact", "down"):
        subparser = verbs.add_parser(verb)
        subparser.add_argument("directory", type=Path)
        if verb == "up":
            subparser.add_argument("flags", nargs=argparse.REMAINDER)
    verbs.add_parser("run").add_argument("command", nargs="+")
    arguments = parser.parse_args()

    try:
        if arguments.verb == "run":
            return _run(arguments.command, arguments.version)
        server = ApiServer(arguments.directory)
        if arguments.verb == "up":
            server.up(arguments.flags, arguments.version)
            print(server.kubeconfig)
        else:
            getattr(server, arguments.verb)()
    except (OSError, RuntimeError) as error:
        print(f"apiserver: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
