"""One error type, with a subclass for each kind."""

import builtins
from typing import ClassVar


class Error(Exception):
    """A failure. Its message says what failed, on what, and what to do about it."""

    kind: ClassVar[str] = "internal"
    """What kind of thing went wrong, such as "not_found"."""
    retryable: bool = False
    """Whether the same call may succeed later with nothing changed."""
    status: int | None = None
    """The HTTP status, if the server answered."""
    reason: str | None = None
    """The reason in the server's Status, such as "AlreadyExists"."""


class ConfigError(Error):
    """The kubeconfig, or something that it names, cannot be used."""

    kind = "config"


class InvalidError(Error, ValueError):
    """An argument, a request or an object is wrong, and will stay wrong."""

    kind = "invalid"
    original: Exception | None = None
    """What a `decode` function raised. It may quote the object, so it is not chained."""


class UnauthorizedError(Error):
    """The server did not accept the credentials."""

    kind = "unauthorized"


class ForbiddenError(Error):
    """The user lacks the right to do this."""

    kind = "forbidden"


class NotFoundError(Error):
    """There is no such object or kind."""

    kind = "not_found"


class ConflictError(Error):
    """The object changed since it was read, or already exists."""

    kind = "conflict"


class UnavailableError(Error):
    """The server cannot be reached, is overloaded, or answered nonsense."""

    kind = "unavailable"


class TimeoutError(Error, builtins.TimeoutError):
    """A deadline passed."""

    kind = "timeout"


class LaggedError(Error):
    """A subscriber fell further behind than its budget allows."""

    kind = "lagged"


class NotLeaderError(Error):
    """This replica does not hold the Lease."""

    kind = "not_leader"


class ClosedError(Error):
    """The handle was closed, or was made before this process forked."""

    kind = "closed"


class InternalError(Error):
    """A bug in deckwatch."""

    kind = "internal"


_BY_KIND = {subclass.kind: subclass for subclass in Error.__subclasses__()}


def from_core(
    kind: str, message: str, retryable: bool, status: int | None, reason: str | None
) -> Error:
    error = _BY_KIND[kind](message)
    error.retryable, error.status, error.reason = retryable, status, reason
    return error
