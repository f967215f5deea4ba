"""The packages that `make packages` built, and ways to try one as a new user would."""

import os
import re
import subprocess
import venv
from pathlib import Path

from tests.support.manifests import pod
from tests.support.markdown import code_blocks
from tests.support.program import launch

ROOT = Path(__file__).parents[2]
DIST = ROOT / os.environ.get("DECKWATCH_DIST", "target/dist")
VERSION = re.search(r'^version = "(.+)"', (ROOT / "Cargo.toml").read_text(), re.MULTILINE)[1]


def built(pattern: str) -> Path:
    """The one package of this version. `{}` stands for the version."""
    found = list(DIST.glob(pattern.format(VERSION)))
    assert len(found) == 1, f"expected one {pattern} in {DIST}, not {found}"
    return found[0]


def python_with(requirement: str | Path, folder: Path, *options: str) -> Path:
    """The interpreter of a new environment in which nothing else is installed."""
    venv.create(folder / "environment", with_pip=True, symlinks=True)
    python = folder / "environment/bin/python"
    command = [python, "-m", "pip", "install", "--quiet", *options, requirement]
    subprocess.run(command, cwd=folder, check=True)
    return python


def check_readme_example(command, script: Path, admin, namespace, kubeconfig) -> None:
    """Saves the README's first watch as `script`, and has it follow a pod on the real server."""
    language = {".py": "python", ".mjs": "js"}[script.suffix]
    blocks = code_blocks(ROOT / "README.md")
    script.write_text(next(it.code for it in blocks if it.language == language))
    pods = admin.resource("pods", namespace)
    pods.create(pod("first-run", {"app": "web"}))
    try:
        with launch([*command, script], kubeconfig) as program:
            program.expect(f"added {namespace}/first-run Pending")
            pods.patch("first-run", {"status": {"phase": "Running"}}, subresource="status")
            program.expect(f"modified {namespace}/first-run Running")
            program.interrupt()
    finally:
        pods.delete("first-run")
