"""A driver process, and the line protocol that it speaks."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

# Longer than the fake's `settle` waits, whose error says more.
TIME_LIMIT = 20


class Driver:
    """It starts at the first step, and again after it has died, so one crash fails one test."""

    def __init__(self, command):
        self._command = command
        self._process = None
        self._reader = ThreadPoolExecutor(1)

    def ask(self, step):
        if self._process is None:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(self._command, stdin=pipe, stdout=pipe)
        try:
            self._process.stdin.write(json.dumps(step, ensure_ascii=False).encode() + b"\n")
            self._process.stdin.flush()
            line = self._reader.submit(self._process.stdout.readline).result(TIME_LIMIT)
            assert line, f"the driver ended at {step}"
            return json.loads(line)
        except BaseException:
            self._process.kill()
            self.close()
            raise

    def close(self):
        process, self._process = self._process, None
        if process is None:
            return
        try:
            process.communicate(timeout=TIME_LIMIT)
        finally:
            process.kill()
