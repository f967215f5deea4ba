"""A background process that a later command can find and end."""

import contextlib
import fcntl
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path


class Daemon:
    """Keeps its state in `NAME.pid` and `NAME.log`.

    The process inherits a lock on its pid file. The lock is free exactly when the process is gone,
    so a stale file never makes `kill` hit a stranger that was given the same pid.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self.name = name
        self.log = directory / f"{name}.log"
        self._pid_file = directory / f"{name}.pid"
        self._child: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int:
        return int(self._pid_file.read_text())

    def start(self, command: Sequence[str]) -> None:
        if self.running():
            raise RuntimeError(f"{self.name} is already running in {self.log.parent}")
        with self._pid_file.open("w") as pid_file, self.log.open("ab") as log:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[pid_file.fileno()],
            )
            pid_file.write(str(self._child.pid))

    def running(self) -> bool:
        try:
            with self._pid_file.open() as pid_file:
                fcntl.flock(pid_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def kill(self) -> None:
        """Sends SIGKILL, and returns once the process is gone."""
        if self.running():
            with self._pid_file.open() as pid_file:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(pid_file.read()), signal.SIGKILL)
                fcntl.flock(pid_file, fcntl.LOCK_EX)
        self._pid_file.unlink(missing_ok=True)
        if self._child is not None:
            self._child.wait()
            self._child = None

    def log_tail(self) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-15:])
