"""What a cluster offers with and without an event loop."""

import json
import os
from typing import TypeAlias

from . import _core
from ._bodies import Decoders
from ._closing import Closing
from ._logs import start_relay
from ._native import Query
from ._values import Health, ServedHandle, UpstreamWatch, health_of

Path: TypeAlias = str | os.PathLike[str]


class ClusterBase(Closing):
    def __init__(self, native: _core.Cluster) -> None:
        self._native = native
        self._decoders = Decoders()
        start_relay()

    @property
    def namespace(self) -> str:
        """The namespace of the context or the service account, else "default"."""
        return self._native.home()

    @property
    def health(self) -> Health:
        """The health of whichever open watch is worst off. With no watch it is "live"."""
        return health_of(self._native.health())

    def metrics(self) -> str:
        """This cluster's series of /metrics, in Prometheus' text format."""
        return self._native.metrics()

    def explain(self) -> list[UpstreamWatch]:
        """Each watch that is open on the server, the handles that it serves, and why."""
        watches = json.loads(self._native.explain())
        for it in watches:
            it["query"] = Query(*map(it["query"].get, ("namespace", "labels", "fields")))
            it["handles"] = [ServedHandle(**handle) for handle in it["handles"]]
        return [UpstreamWatch(**it) for it in watches]
