"""Lays out a form, and finds what each client makes of it."""

import contextlib
import json
import os
import re
import signal
import subprocess
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from string import Template

import pytest

import deckwatch.blocking
from tests.kubeconfig.form import Connects, Form, Json, Refuses
from tests.kubeconfig.site import Site
from tests.support.waiting import TIMEOUT, eventually_blocking


class Trial:
    """Both clients ask for ConfigMaps, which nobody may read, with a label that marks the ask."""

    def __init__(self, site: Site, folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
        self.folder = folder
        self._site, self._monkeypatch = site, monkeypatch
        self._arguments: dict[str, str] = {}

    def lay_out(self, form: Form) -> None:
        if form.config is not None:
            self.write("config", form.config, form.encode)
        for name, content in form.files.items():
            self.write(name, content)
        (self.folder / "cwd").mkdir(exist_ok=True)
        self._monkeypatch.chdir(self.folder / "cwd")
        ambient = [name for name in os.environ if re.search(r"(?i)_proxy$|^kube|^pod_", name)]
        usual = {
            "HOME": "$here/home",
            "KUBECONFIG": "$here/config",
            # Takes the place of kubectl's default server, localhost:8080.
            "KUBERNETES_MASTER": "http://127.0.0.1:$fallback",
        }
        for name, value in (dict.fromkeys(ambient) | usual | form.env).items():
            if value is None:
                self._monkeypatch.delenv(name, raising=False)
            else:
                self._monkeypatch.setenv(name, self._fill(value))
        self._arguments = {name: self._fill(value) for name, value in form.arguments.items()}

    def write(
        self, name: str, content: Json | str, encode: Callable[[str], bytes] = str.encode
    ) -> None:
        """Replaces the file in one step, as a kubelet does."""
        text = self._fill(content if isinstance(content, str) else json.dumps(content))
        draft = self.folder / "draft"
        draft.write_bytes(encode(text))
        draft.chmod(0o700 if text.startswith("#!") else 0o600)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        draft.replace(self.folder / name)

    @contextlib.contextmanager
    def start_kubectl(self, *options: str) -> Iterator[subprocess.Popen[str]]:
        flags = [f"--{name}={value}" for name, value in self._arguments.items()]
        with subprocess.Popen(
            [self._site.server.binaries / "kubectl", "get", "configmaps", *flags, *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def kubectl(self) -> Connects | Refuses:
        observe, label = self._observer()
        with self.start_kubectl("--selector", label) as process:
            output = process.communicate(timeout=TIMEOUT)[0]
        return observe() if "configmaps is forbidden" in output else Refuses(kubectl=output)

    def deckwatch(self, timeout: float = TIMEOUT) -> Connects | Refuses:
        observe, label = self._observer()
        try:
            with deckwatch.blocking.connect(**self._arguments) as cluster:
                watch = cluster.watch("configmaps", namespace=cluster.namespace, labels=label)
                # `synced` would wait out a server that cannot be verified; a read tells at once.
                eventually_blocking(lambda: watch.health.error, timeout)
                watch.list()
        except deckwatch.Error as error:
            if "forbidden" in str(error) and error.status == 403:
                return observe()
            return Refuses(deckwatch=str(error), kind=error.kind)
        raise AssertionError("the server let ConfigMaps be read")

    def check(self, form: Form) -> None:
        self.lay_out(form)
        expected, found = form.kubectl or form.outcome, self.kubectl()
        if isinstance(expected, Refuses) and isinstance(found, Refuses):
            assert expected.kubectl
            assert re.search(expected.kubectl, found.kubectl), found.kubectl
        else:
            assert found == expected, f"kubectl: {found}"

        expected, found = form.outcome, self.deckwatch()
        if isinstance(expected, Refuses) and isinstance(found, Refuses):
            assert expected.deckwatch
            assert re.search(expected.deckwatch, found.deckwatch), found.deckwatch
            assert found.kind == expected.kind, found.deckwatch
            assert found.kind != "config" or str(self.folder) in found.deckwatch
            assert self._fill("$alice") not in found.deckwatch
        else:
            assert found == expected, f"deckwatch: {found}"

    def _observer(self) -> tuple[Callable[[], Connects], str]:
        label = f"ask-{uuid.uuid4().hex}"
        audit_log, gateways = self._site.server.audit_log, self._site.gateways
        offset = audit_log.stat().st_size
        for gateway in gateways.values():
            gateway.headers_seen.clear()

        def answered() -> list[Json]:
            with audit_log.open() as log:
                log.seek(offset)
                lines = [line for line in log if label in line and line.endswith("\n")]
            # Impersonation is not yet known when a request is received.
            return [each for each in map(json.loads, lines) if each["stage"] != "RequestReceived"]

        def observe() -> Connects:
            entry = eventually_blocking(answered)[0]
            return Connects(
                user=entry["user"]["username"],
                namespace=entry["objectRef"]["namespace"],
                acting_as=entry.get("impersonatedUser"),
                through=", ".join(name for name in gateways if gateways[name].headers_seen) or None,
            )

        return observe, label

    def _fill(self, text: str) -> str:
        return Template(text).safe_substitute(self._site.values, here=self.folder)
