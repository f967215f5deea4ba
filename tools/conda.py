"""Installs programs from conda-forge into `.tools`, with no conda."""

import asyncio
import fcntl
import sys
from pathlib import Path

TOOLS = Path(__file__).resolve().parent.parent / ".tools"


def installed(name: str, *packages: str) -> Path:
    """Returns the prefix `.tools/NAME`, which is filled with `packages` on first use."""
    prefix = TOOLS / name
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        complete = prefix / ".complete"
        if not complete.exists():
            print(f"installing {', '.join(packages)} into {prefix}", file=sys.stderr)
            asyncio.run(_install(packages, prefix))
            complete.touch()
    return prefix


async def _install(packages: tuple[str, ...], prefix: Path) -> None:
    # Imported here so that what needs no install works with the standard library alone.
    import rattler

    cache = TOOLS / "conda-cache"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
