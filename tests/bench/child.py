"""A child process that exchanges lines with the driver, and is measured from outside."""

import contextlib
import json
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

ROOT = Path(__file__).resolve().parents[2]


class RunError(Exception):
    """A run gave no figures that can be trusted."""


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads, those that have ended included."""
    if sys.platform == "linux":
        # The id that clock_getcpuclockid(3) gives; /proc counts only in steps of 10 ms.
        return time.clock_gettime((~pid << 3) | 2)
    times = psutil.Process(pid).cpu_times()
    return float(times.user + times.system)


class Child:
    def __init__(self, name: str, process: "subprocess.Popen[str]") -> None:
        self._name = name
        self._process = process
        self._lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        threading.Thread(target=self._read_lines, daemon=True).start()

    def send(self, word: str) -> None:
        assert self._process.stdin
        try:
            self._process.stdin.write(f"{word}\n")
            self._process.stdin.flush()
        except BrokenPipeError:
            raise RunError(f"{self._name} exited before it was told {word!r}") from None

    def expect(self, word: str, timeout: float) -> Any:
        """Waits for the next line, which must begin with `word`, and returns the JSON after it."""
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            raise RunError(f"{self._name} did not say {word!r} in {timeout:.0f} s") from None
        if line is None:
            raise RunError(f"{self._name} exited before it said {word!r}; see its errors above")
        said, _, payload = line.strip().partition(" ")
        if said == word:
            with contextlib.suppress(ValueError):
                return json.loads(payload or "null")
        raise RunError(f"{self._name} said {line.strip()!r} where {word!r} was due")

    def cpu_seconds(self) -> float:
        with self._alive():
            return cpu_seconds(self._process.pid)

    def rss_bytes(self) -> int:
        with self._alive():
            return int(psutil.Process(self._process.pid).memory_info().rss)

    def peak_rss_bytes(self) -> int:
        with self._alive():
            return peak_rss_bytes(self._process.pid)

    def reset_peak_rss(self) -> None:
        with self._alive():
            reset_peak_rss(self._process.pid)

    @contextlib.contextmanager
    def _alive(self) -> Iterator[None]:
        try:
            yield
        except (OSError, psutil.Error) as error:
            raise RunError(f"cannot measure {self._name}: {error}") from None

    def _read_lines(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)


def peak_rss_bytes(pid: int) -> int:
    """The kernel's own high-water mark, which misses no spike. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def reset_peak_rss(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")


@contextlib.contextmanager
def spawn(name: str, argv: list[str], env: dict[str, str] | None = None) -> Iterator[Child]:
    """Runs a program in the repository's root until the block ends. It shares our stderr."""
    try:
        process = subprocess.Popen(
            argv, cwd=ROOT, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        raise RunError(f"cannot start {name}: {error}") from None
    try:
        yield Child(name, process)
    finally:
        process.kill()
        process.wait()
        assert process.stdin
        with contextlib.suppress(BrokenPipeError):
            process.stdin.close()
