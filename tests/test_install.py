"""What a new user does first: install the package, and run the README's example."""

import os
import subprocess
import venv
from pathlib import Path

import pytest

from tests.support.manifests import pod
from tests.support.markdown import python_blocks
from tests.support.program import launch

ROOT = Path(__file__).parents[1]


@pytest.mark.timeout(900)
def test_a_fresh_install_runs_the_readme_example(tmp_path, new_kubeconfig, admin):
    environment = tmp_path / "environment"
    venv.create(environment, with_pip=True, symlinks=True)
    python = environment / "bin" / "python"
    # The dev profile reuses what `make develop` left in the workspace's target folder.
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", "./python"],
        cwd=ROOT,
        env=os.environ | {"MATURIN_PEP517_ARGS": "--profile dev"},
        check=True,
    )
    [package] = environment.glob("lib/*/site-packages/deckwatch")
    assert (package / "py.typed").is_file() and (package / "_native.pyi").is_file()
    [wheel] = package.parent.glob("deckwatch-*.dist-info/WHEEL")
    assert "cp310-abi3" in wheel.read_text()

    example = tmp_path / "example.py"
    example.write_text(python_blocks(ROOT / "README.md")[0].code)
    pods = admin.resource("pods", admin.ensure_namespace("shop"))
    pods.create(pod("first-run", {"app": "web", "tier": "api"}))
    try:
        with launch([python, example], new_kubeconfig(namespace="shop")) as program:
            program.expect("added shop/first-run Pending")
            pods.patch("first-run", {"status": {"phase": "Running"}}, subresource="status")
            program.expect("modified shop/first-run Running")
            program.interrupt()
    finally:
        pods.delete("first-run")
