"""Finds or installs etcd, kube-apiserver, kube-controller-manager and kubectl.

`python -m tools.kube_assets [VERSION]` prints the folder that holds them.
"""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

DEFAULT_VERSION = os.environ.get("KUBE_VERSION") or "1.34.3"
TOOLS = Path(__file__).resolve().parent.parent / ".tools"


def binaries(version: str = DEFAULT_VERSION) -> Path:
    """Returns `KUBEBUILDER_ASSETS` if set, else a folder in `.tools` filled from conda-forge."""
    if given := os.environ.get("KUBEBUILDER_ASSETS"):
        folder = Path(given).resolve()
        for name in ("etcd", "kube-apiserver"):
            if not os.access(folder / name, os.X_OK):
                raise FileNotFoundError(f"KUBEBUILDER_ASSETS is {folder}, which has no {name}")
        return folder
    return _installed(version)


def binary(name: str, version: str = DEFAULT_VERSION) -> Path:
    """Returns one program, from conda-forge if `KUBEBUILDER_ASSETS` lacks it."""
    path = binaries(version) / name
    return path if os.access(path, os.X_OK) else _installed(version) / name


def _installed(version: str) -> Path:
    prefix = TOOLS / f"kube-{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        complete = prefix / ".complete"
        if not complete.exists():
            print(f"installing Kubernetes {version} and etcd into {prefix}", file=sys.stderr)
            asyncio.run(_install(version, prefix))
            complete.touch()
    return prefix / "bin"


async def _install(version: str, prefix: Path) -> None:
    # Imported here so that KUBEBUILDER_ASSETS works with the standard library alone.
    import rattler

    cache = TOOLS / "conda-cache"
    records = await rattler.solve(
        ["conda-forge"],
        [f"kubernetes-server={version}", f"kubernetes-client={version}", "etcd"],
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


if __name__ == "__main__":
    print(binaries(*sys.argv[1:2]))
