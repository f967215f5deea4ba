"""What a handler returns or raises to say what comes next."""

import math
from dataclasses import dataclass
from datetime import timedelta

from ._errors import InvalidError
from ._options import Seconds


def _check(name: str, after: object) -> None:
    seconds = after.total_seconds() if isinstance(after, timedelta) else after
    if not (isinstance(seconds, int | float) and 0 <= seconds < math.inf):
        raise InvalidError(f"{name} takes zero or more seconds, not {after!r}")


@dataclass(frozen=True)
class Requeue:
    """Returned by a handler that wants another call, whether or not anything changes."""

    after: Seconds = 0

    def __post_init__(self) -> None:
        _check("Requeue", self.after)


class Retry(Exception):
    """A failure that is expected to pass. It is logged in one line, and shows on the object.

    The handler is called again `after` so long, or by default with backoff.
    """

    def __init__(self, message: object, after: Seconds | None = None) -> None:
        super().__init__(message)
        _check("Retry", after or 0)
        self.message, self.after = str(message), after


class Permanent(Exception):
    """A failure that is not tried again until something changes. It shows on the object.

    `reason` is one word in camel case, such as "InvalidSpec".
    """

    def __init__(self, reason: str, message: object = "") -> None:
        super().__init__(reason, message)
        self.reason, self.message = str(reason), str(message)
