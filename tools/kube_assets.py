"""Finds or installs etcd, kube-apiserver, kube-controller-manager and kubectl.

`python -m tools.kube_assets [VERSION]` prints the folder that holds them.
"""

import os
import sys
from pathlib import Path

from tools.conda import installed

DEFAULT_VERSION = os.environ.get("KUBE_VERSION") or "1.34.3"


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
    packages = [f"kubernetes-server={version}", f"kubernetes-client={version}", "etcd"]
    return installed(f"kube-{version}", *packages) / "bin"


if __name__ == "__main__":
    print(binaries(*sys.argv[1:2]))
