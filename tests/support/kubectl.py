"""Runs kubectl as a test server's admin."""

import subprocess
from pathlib import Path

from tools.kube_assets import binary


def kubectl_in(folder: Path):
    """Gives `kubectl(server, *arguments)`, which finds its files in `folder`."""

    def kubectl(server, *arguments):
        options = [f"--kubeconfig={server.kubeconfig}", f"--cache-dir={server.directory / 'cache'}"]
        command = [binary("kubectl"), *options, *arguments]
        return subprocess.check_output(command, cwd=folder, text=True, timeout=60).strip()

    return kubectl
