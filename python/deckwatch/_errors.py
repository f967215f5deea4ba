"""Written by `make bindings` from the declarations in core/src. Do not edit."""

import builtins

from ._error import Error


class ConfigError(Error):
    """The kubeconfig, or something that it names, cannot be used."""

    kind = "config"


class InvalidError(Error, ValueError):
    """An argument or a request is wrong, and will stay wrong."""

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
    """The handle was closed."""

    kind = "closed"


class InternalError(Error):
    """A bug in deckwatch."""

    kind = "internal"


class FailingError(Error):
    """In a test, an operator has died or its handler keeps failing."""

    kind = "failing"
