"""What a cluster offers with and without an event loop."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _core
from ._bodies import Decoders
from ._closing import Closing
from ._crd import version_text
from ._errors import InvalidError
from ._kinds import declaration_of, kind_name
from ._logs import start_relay
from ._model import Decode, Model, OnInvalid, model_for
from ._native import Query
from ._values import Health, ServedHandle, UpstreamWatch, health_of

Path: TypeAlias = str | os.PathLike[str]


class ClusterBase(Closing):
    def __init__(self, native: _core.Cluster) -> None:
        self._native = native
        self._decoders = Decoders()
        start_relay()

    def _name_of(self, kind: str | type) -> str:
        """A cluster that is being described also hears of the CRD that a type declares."""
        name = kind_name(kind)
        if isinstance(kind, type) and self._native.is_describing():
            self._define(kind)
        return name

    def _define(self, model: type) -> None:
        if not declaration_of(model).is_external:
            self._native.define(version_text(model))

    def _watch(
        self,
        kind: str | type,
        decode: Decode[Any] | None,
        on_invalid: OnInvalid | None,
        options: Mapping[str, object],
    ) -> tuple[_core.Watch, Model[Any] | None]:
        name = self._name_of(kind)
        if isinstance(kind, type):
            if decode is not None:
                raise InvalidError(f"bad option `decode`: {kind.__name__} is the model already")
            decode = kind
        model = model_for(decode, on_invalid)
        self._decoders.add(name, decode, model)
        return self._native.watch(name, options), model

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
