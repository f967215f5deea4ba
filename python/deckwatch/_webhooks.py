"""Admission and conversion webhooks."""

from __future__ import annotations

import copy
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _core
from ._bodies import body_text, known_and_changed
from ._calls import Answerer, Call, in_thread, is_async
from ._cluster_base import Path
from ._core import library
from ._errors import InvalidError
from ._logs import logger, start_relay
from ._native import Object, dumps
from ._options import WebhookOptions
from ._plain import is_model

if TYPE_CHECKING:
    from typing_extensions import Unpack

H = TypeVar("H", bound=Callable[["Admission"], object])
C = TypeVar("C", bound=Callable[[Object, str], object])


class Deny(Exception):
    """Raised by a webhook to refuse the request. Whoever asked sees the message."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """The HTTP status of the refusal, from 400 to 599. By default, 403."""


class Admission:
    """A write that the API server is about to make."""

    def __init__(self, fields: Object, new: Object, old: Object) -> None:
        # The core sends `{}` for none, and an Object is truthy even then.
        self.object: Object = new if len(new) else None  # type: ignore[assignment]
        """What is to be stored. None for a deletion."""
        self.old: Object | None = old if len(old) else None
        """What is stored now, for an update or a deletion."""
        self.operation: Literal["CREATE", "UPDATE", "DELETE", "CONNECT"] = fields["operation"]
        self.kind: dict[str, str] = fields["kind"]
        """The "group", "version" and "kind" of `object`. For a subresource it may be a Scale."""
        self.resource: dict[str, str] = fields["resource"]
        """The "group", "version" and "resource" that is written to."""
        self.options: dict[str, Any] = fields["options"]
        """The operation's CreateOptions, UpdateOptions or DeleteOptions. Empty for a CONNECT."""
        self.user: dict[str, Any] = fields["user"]
        """Who asks: "username", and perhaps "uid", "groups" and "extra"."""
        self.dry_run: bool = fields["dryRun"]
        """Whether nothing will be stored, so that the handler must have no side effect."""
        self.name: str | None = fields["name"]
        """None if the server has yet to make one up."""
        self.namespace: str | None = fields["namespace"]
        self.subresource: str | None = fields["subresource"]
        self.uid: str = fields["uid"]
        """Tells this request from others."""
        self._warnings: list[str] = []

    def warn(self, message: str) -> None:
        """Add a line that kubectl shows, whether or not the request passes."""
        self._warnings.append(str(message))

    def __repr__(self) -> str:
        return f"<deckwatch.Admission {self.operation} {self.name}>"


class Webhooks:
    """Admission and conversion webhooks, which every replica of `Cluster.run` serves over TLS.

    A handler that raises anything but `Deny`, or runs past its time, refuses the request.
    A plain `def` runs in a thread.

    Args:
        cert: the PEM file of the certificate chain. It and `key` are read again when they change.
        service: the "namespace/name" of the Service that the API server calls. With no `cert` and
            `key`, the replicas make a certificate for it, share it through a Secret, and renew it.
        client_ca: the PEM file of the CAs that a caller's certificate must come from.
        address: the "host:port" to listen on; by default ":9443".
        timeout: seconds that a handler may take: 9, and always less than the API server waits.
    """

    def __init__(
        self,
        *,
        cert: Path | None = None,
        key: Path | None = None,
        client_ca: Path | None = None,
        **options: Unpack[WebhookOptions],
    ) -> None:
        files = {"cert": cert, "key": key, "client_ca": client_ca}
        self._native = library.new_webhooks({**files, **options})
        self._functions: list[tuple[_core.Calls, Answerer]] = []
        start_relay()

    def validate(self, path: str, *, kind: str | None = None) -> Callable[[H], H]:
        """Decorates `handler(request)`, which raises `Deny` to refuse.

        With `kind`, the manifests hold a configuration that sends it that kind's writes.
        """
        return self._route(path, kind, mutates=False)

    def mutate(self, path: str, *, kind: str | None = None) -> Callable[[H], H]:
        """As `validate`, and the handler may edit the object, or return all of it or a model."""
        return self._route(path, kind, mutates=True)

    def convert(self, path: str, *, kind: str) -> Callable[[C], C]:
        """Decorates `handler(obj, api_version)`, which returns the object in that version.

        `kind` is the name of the CRD, such as "databases.example.com".
        """

        def register(handler: C) -> C:
            self._native.convert(path, kind, calls := library.new_calls())
            self._functions.append((calls, _converter(handler, path)))
            return handler

        return register

    def _route(self, path: str, kind: str | None, mutates: bool) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self._native.route(path, mutates, kind, calls := library.new_calls())
            self._functions.append((calls, _answerer(handler, path, mutates)))
            return handler

        if not isinstance(path, str):
            raise InvalidError('a webhook needs a path, as in validate("/validate")')
        return register


def _answerer(handler: Callable[[Admission], Any], path: str, mutates: bool) -> Answerer:
    async def answer(call: Call) -> None:
        request = Admission(*call.objects)
        try:
            result = await (handler(request) if is_async(handler) else in_thread(handler, request))
            # A slip from `raise` to `return` must not admit the request.
            if isinstance(result, Deny):
                raise result
            verdict = _changes(request, result) if mutates else {}
            verdict |= {"object": False} if result is False else {}
            text = dumps(verdict | {"warnings": request._warnings}, "row")
        except Deny as denial:
            verdict = {"deny": str(denial), "status": denial.status}
            text = dumps(verdict | {"warnings": request._warnings}, "row")
        except Exception:
            logger.exception("the webhook %s failed on %r", path, request)
            raise
        call.calls.answer_json(call.id, text)

    return answer


def _converter(handler: Callable[[Object, str], Any], path: str) -> Answerer:
    async def answer(call: Call) -> None:
        wanted, obj = call.objects
        given = (obj, wanted["apiVersion"])
        try:
            result = await (handler(*given) if is_async(handler) else in_thread(handler, *given))
            text = "null" if result is None else body_text(result)
        except Exception:
            logger.exception("the webhook %s failed on %s", path, obj.key)
            raise
        call.calls.answer_json(call.id, text)

    return answer


def _changes(request: Admission, result: object) -> dict[str, object]:
    """With no result, the answer is the request's object, which may have been edited in place."""
    if is_model(result) and request.object is not None:
        known, changed = known_and_changed(copy.copy(request.object), result)
        return {"object": json.loads(changed), "known": json.loads(known)}
    return {"object": request.object if result is None else json.loads(body_text(result))}
