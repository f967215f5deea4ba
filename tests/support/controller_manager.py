"""A real kube-controller-manager, which listens on no port."""

from contextlib import AbstractContextManager
from pathlib import Path

from tests.support.program import Program, launch
from tools.kube_assets import binary


def controller_manager(kubeconfig: Path, *flags: str) -> AbstractContextManager[Program]:
    """Runs no controller unless `flags` name some."""
    command = [binary("kube-controller-manager"), f"--kubeconfig={kubeconfig}", "--secure-port=0"]
    return launch([*command, "--controllers=", *flags], kubeconfig)
