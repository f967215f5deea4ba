"""Runs a tool in the repository's root."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[3]


def run(*command: str | Path, **environment: str) -> str:
    """Returns its output, or fails with its errors."""
    result = subprocess.run(
        command,
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert result.returncode == 0, f"{command[0]} failed\n{result.stdout}{result.stderr}"
    return result.stdout
