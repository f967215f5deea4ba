"""The pieces of output that all scenarios share."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = cpuinfo.exists() and re.search(r"model name\s*: (.+)", cpuinfo.read_text())
    return (
        f"{model[1] if model else platform.processor() or 'Unknown CPU'}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB; "
        f"{platform.system()} {platform.machine()}; "
        f"{platform.python_implementation()} {platform.python_version()}; "
        f"load average {psutil.getloadavg()[0]:.1f} at the end."
    )
