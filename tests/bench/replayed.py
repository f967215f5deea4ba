"""Sets a client up against a replay server of its own."""

import contextlib
import json
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .child import Child, spawn
from .manifest import Client
from .protocol import QUIET_SECONDS, REPLY_SECONDS, Burst, Due, Meter, environment


@dataclass(frozen=True)
class Replay:
    """A running replay server."""

    process: Child
    url: str
    checksums: dict[str, int]


@dataclass(frozen=True)
class Run:
    """A client and a fresh replay server. Call `sync`, then `modify`, once each."""

    meter: Meter
    server: Child
    dues: tuple[Due, Due]

    @property
    def versions(self) -> str:
        return self.meter.versions

    def sync(self, quiet: float = QUIET_SECONDS) -> Burst:
        """Lets the client connect, and checks that its handler saw every pod once."""
        return self.meter.burst(lambda: self.meter.client.send("start"), self.dues[0], quiet)

    def modify(self, quiet: float = QUIET_SECONDS) -> Burst:
        """Sends the changes, and checks that the handler saw each once."""
        return self.meter.burst(lambda: self.server.send("modify"), self.dues[1], quiet)


@contextlib.contextmanager
def replay(kubeconfig: Path, pods: int, events: int, churn: bool = False) -> Iterator[Replay]:
    """Starts a server, and writes a kubeconfig for it."""
    argv = [sys.executable, "-m", f"{__package__}.replay", str(pods), str(events)]
    with spawn("the replay server", [*argv, "churn"] if churn else argv) as server:
        serving = server.expect("serving", REPLY_SECONDS + pods * 0.002)
        kubeconfig.write_text(_kubeconfig(serving["url"]))
        yield Replay(server, serving["url"], serving["checksums"])


@contextlib.contextmanager
def launch(
    client: Client, scenario: str, pods: int, events: int | None = None, churn: bool = False
) -> Iterator[Run]:
    """By default there is one event for each pod."""
    events = events or pods
    with contextlib.ExitStack() as stack:
        kubeconfig = Path(stack.enter_context(tempfile.TemporaryDirectory()), "kubeconfig")
        child, run = None, None
        for _ in range(client.warm_ups + 1):
            if run:
                run.sync()
                run.modify(quiet=0)
            server = stack.enter_context(replay(kubeconfig, pods, events, churn))
            env = environment(kubeconfig, scenario, pods, events) | {"BENCH_URL": server.url}
            dues = (
                Due.calls("the sync", pods, server.checksums["listed"], pods),
                Due.calls("the changes", events, server.checksums["modified"], pods),
            )
            if client.raw:
                server.process.send("sizes")
                sizes = server.process.expect("sizes", REPLY_SECONDS)
                env["BENCH_BYTES"] = f"{sizes['listed']} {sizes['modified']}"
                dues = (
                    Due("the sync", {"bytes": sizes["listed"]}),
                    Due("the changes", {"bytes": sizes["modified"]}),
                )
            child = child or stack.enter_context(spawn("the client", client.argv(), env))
            run = Run(Meter(child, run.meter if run else None), server.process, dues)
        assert run
        yield run


def _kubeconfig(url: str) -> str:
    return json.dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "replay",
            "contexts": [{"name": "replay", "context": {"cluster": "replay", "user": "replay"}}],
            "clusters": [{"name": "replay", "cluster": {"server": url}}],
            "users": [{"name": "replay", "user": {}}],
        }
    )
