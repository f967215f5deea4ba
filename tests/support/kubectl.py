"""Runs kubectl as a test server's admin."""

import subprocess
from pathlib import Path

from tools.kube_assets import binary


def kubectl_in(folder: Path):
    """Gives `kubectl(server, *arguments)`, which finds its files in `folder`."""

    def kubectl(server, *arguments, stdin=None):
        options = [f"--kubeconfig={server.kubeconfig}", f"--cache-dir={server.directory / 'cache'}"]
        command = [binary("kubectl"), *options, *arguments]
        printed = subprocess.check_output(command, cwd=folder, input=stdin, text=True, timeout=60)
        return printed.strip()

    return kubectl
