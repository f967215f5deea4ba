"""What a cluster offers with and without an event loop."""

import os
from typing import TypeAlias

from . import _native
from ._bodies import Decoders
from ._closing import Closing
from ._logs import start_relay
from ._values import Health, ServedHandle, UpstreamWatch

Path: TypeAlias = str | os.PathLike[str]


class ClusterBase(Closing):
    def __init__(self, native: _native.Cluster) -> None:
        self._native = native
        self._decoders = Decoders()
        start_relay()

    @property
    def namespace(self) -> str:
        """The namespace of the context or the service account, else "default"."""
        return self._native.namespace()

    @property
    def health(self) -> Health:
        """The health of whichever open watch is worst off. With no watch it is "live"."""
        return Health(*self._native.health())

    def metrics(self) -> str:
        """What /metrics serves, in Prometheus' text format."""
        return self._native.metrics()

    def explain(self) -> list[UpstreamWatch]:
        """Each watch that is open on the server, the handles that it serves, and why."""
        return [
            UpstreamWatch(kind, query, state, objects, [ServedHandle(*it) for it in handles])
            for kind, query, state, objects, handles in self._native.explain()
        ]
