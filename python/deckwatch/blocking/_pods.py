"""Commands, logs and ports of pods, for threads."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .. import _core
from .._options import ExecOptions, ForwardOptions, LogOptions
from .._pods import ExecResult, LogsBase
from .._waiting import block

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Logs(LogsBase):
    """As `deckwatch.Logs`, as a plain iterator. Another thread may close it."""

    def __iter__(self) -> Logs:
        return self

    def __next__(self) -> str:
        while True:
            if not self._has_line(StopIteration):
                block(self._native.ready())
            # Another thread may have taken the line, or closed it.
            with contextlib.suppress(IndexError):
                return self._lines.popleft()


class BlockingPodCalls:
    _native: _core.Resource

    def exec(
        self,
        name: str,
        command: Sequence[str],
        *,
        stdin: str | bytes | None = None,
        **options: Unpack[ExecOptions],
    ) -> ExecResult:
        """Run a program in a pod, with no shell. Any exit code is a result."""
        return ExecResult(*block(self._native.exec(name, command, stdin, options)))

    def logs(self, name: str, **options: Unpack[LogOptions]) -> Logs:
        """The lines of a container's log, without their line feeds."""
        return Logs(self._native.logs(name, options))

    @contextlib.contextmanager
    def forward(self, name: str, port: int, **options: Unpack[ForwardOptions]) -> Iterator[str]:
        """Give an address, "127.0.0.1:port", that leads to a pod's port until the block ends."""
        with contextlib.closing(block(self._native.forward(name, port, options))) as forward:
            yield forward.address()
