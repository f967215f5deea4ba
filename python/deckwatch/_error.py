"""The base of all errors. `_errors.py` has a subclass for each kind."""

from typing import Any, ClassVar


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


def from_core(given: dict[str, Any]) -> Error:
    error = next(it for it in Error.__subclasses__() if it.kind == given["kind"])(given["message"])
    error.retryable, error.status = given["retryable"], given["status"]
    error.reason = given["reason"]
    return error
