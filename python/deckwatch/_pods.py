"""Commands, logs and ports of pods."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from . import _core
from ._closing import Closing
from ._options import ExecOptions, ForwardOptions, LogOptions
from ._reading import Pace
from ._waiting import wait

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True)
class ExecResult:
    """How a command in a pod ended, and what it wrote."""

    code: int
    stdout_bytes: bytes = field(repr=False)
    stderr_bytes: bytes = field(repr=False)

    @cached_property
    def stdout(self) -> str:
        """Its standard output as text. What is not UTF-8 becomes U+FFFD."""
        return self.stdout_bytes.decode(errors="replace")

    @cached_property
    def stderr(self) -> str:
        """Its standard error as text."""
        return self.stderr_bytes.decode(errors="replace")


class LogsBase(Closing):
    def __init__(self, native: _core.LogReader) -> None:
        self._native = native
        self._lines: deque[str] = deque()

    def close(self) -> None:
        """Close the connection, and end the iteration."""
        self._native.close()
        self._lines.clear()

    def _has_line(self, stop: type[Exception]) -> bool:
        if not self._lines:
            if (lines := self._native.take()) is None:
                raise stop
            self._lines.extend(lines)
        return bool(self._lines)


class Logs(LogsBase):
    """The lines of a log. A cancelled wait loses none. Dropping it closes the connection."""

    def __init__(self, native: _core.LogReader) -> None:
        super().__init__(native)
        self._pace = Pace()

    def __aiter__(self) -> Logs:
        return self

    async def __anext__(self) -> str:
        if self._pace.is_due():
            await self._pace.give_way()
        while not self._has_line(StopAsyncIteration):
            await wait(self._native.ready())
        return self._lines.popleft()

    async def aclose(self) -> None:
        """As `close`, for `contextlib.aclosing`."""
        self.close()


class AsyncPodCalls:
    _native: _core.Resource

    async def exec(
        self,
        name: str,
        command: Sequence[str],
        *,
        stdin: str | bytes | None = None,
        **options: Unpack[ExecOptions],
    ) -> ExecResult:
        """Run a program in a pod, with no shell. Any exit code is a result.

        Cancelling closes the connection, which may not end the program.
        """
        return ExecResult(*await wait(self._native.exec(name, command, stdin, options)))

    def logs(self, name: str, **options: Unpack[LogOptions]) -> Logs:
        """The lines of a container's log, without their line feeds."""
        return Logs(self._native.logs(name, options))

    @contextlib.asynccontextmanager
    async def forward(
        self, name: str, port: int, **options: Unpack[ForwardOptions]
    ) -> AsyncIterator[str]:
        """Give an address, "127.0.0.1:port", that leads to a pod's port until the block ends."""
        with contextlib.closing(await wait(self._native.forward(name, port, options))) as forward:
            yield forward.address()
