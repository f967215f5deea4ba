"""Runs a program as a user would, and follows what it prints."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from tests.support.waiting import TIMEOUT, eventually_blocking

_EXEC_WITH_SIGINT = (
    "import os, signal, sys;"
    "signal.signal(signal.SIGINT, signal.SIG_DFL);"
    "os.execv(sys.argv[1], sys.argv[1:])"
)


class Program:
    def __init__(self, process: subprocess.Popen[bytes], folder: Path) -> None:
        self._process = process
        self._folder = folder

    @property
    def stdout(self) -> str:
        return (self._folder / "stdout").read_text()

    @property
    def stderr(self) -> str:
        return (self._folder / "stderr").read_text()

    def expect(self, text: str = "\n") -> None:
        """Waits until the program has printed `text`; by default, any line."""
        with contextlib.suppress(AssertionError):
            eventually_blocking(lambda: text in self.stdout or self._process.poll() is not None)
        assert text in self.stdout, f"did not print {text!r}\n{self._output()}"

    def finish(self, timeout: float = 3 * TIMEOUT) -> None:
        """Waits for the program to end by itself, and successfully."""
        self._expect_exit({0}, timeout)

    def fail(self, timeout: float = 3 * TIMEOUT) -> None:
        """Waits for the program to end by itself, with the exit code 1."""
        self._expect_exit({1}, timeout)

    def send(self, number: signal.Signals) -> None:
        assert self._process.poll() is None, f"had already ended\n{self._output()}"
        self._process.send_signal(number)

    def interrupt(self) -> None:
        """Presses Ctrl-C, which must end the program."""
        self.send(signal.SIGINT)
        self._expect_exit({0, -signal.SIGINT, 128 + signal.SIGINT}, timeout=10)

    def _expect_exit(self, statuses: set[int], timeout: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        status = self._process.returncode
        outcome = f"still runs after {timeout} s" if status is None else f"exited with {status}"
        assert status in statuses, f"{outcome}\n{self._output()}"

    def _output(self) -> str:
        return f"--- stdout\n{self.stdout}--- stderr\n{self.stderr}"


@contextlib.contextmanager
def launch(command: Sequence[str | Path], kubeconfig: Path) -> Iterator[Program]:
    """Starts `command` in an empty folder outside the checkout, and kills it afterwards."""
    environment = os.environ | {"KUBECONFIG": str(kubeconfig), "PYTHONUNBUFFERED": "1"}
    environment.pop("PYTHONPATH", None)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "stdout").open("wb") as out, (folder / "stderr").open("wb") as err:
            # A shell starts background jobs with SIGINT ignored, and children inherit that.
            process = subprocess.Popen(
                [sys.executable, "-c", _EXEC_WITH_SIGINT, *command],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
        try:
            yield Program(process, folder)
        finally:
            process.kill()
            process.wait()
