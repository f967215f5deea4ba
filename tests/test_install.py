"""What a new user does first: install a package, run the README's example, and check types."""

import os
import shutil
import subprocess
import venv
from pathlib import Path

import pytest

from tests.support import npm
from tests.support.manifests import pod
from tests.support.markdown import python_blocks
from tests.support.program import launch

ROOT = Path(__file__).parents[1]
TYPESCRIPT = ROOT / "tests" / "typescript"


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


@pytest.fixture
def project(tmp_path_factory):
    return npm.project_with_tarball(tmp_path_factory.getbasetemp())


def as_both_module_kinds(name, project):
    copies = [f"{name}.mts", f"{name}.cts"]
    for copy in copies:
        shutil.copy(TYPESCRIPT / f"{name}.mts", project / copy)
    return copies


def test_the_tarball_holds_the_build_and_no_sources(project):
    package = project / "node_modules" / "deckwatch"
    assert {each.name for each in package.iterdir()} == {"README.md", "dist", "package.json"}
    assert (package / "dist" / "LICENSE").is_file()


def test_the_tarballs_types_fit_a_strict_program(project):
    npm.add_typed_libraries(project)
    # The next test checks our declarations. This spares it those of the other libraries.
    assert (
        npm.tsc(project, "--noEmit", "--skipLibCheck", *as_both_module_kinds("broad", project))
        == ""
    )


def test_the_tarballs_types_need_no_other_package(project):
    # An empty `typeRoots` hides any @types in the folders above.
    options = ["--noEmit", "--typeRoots", project / "node_modules" / "@types"]
    assert npm.tsc(project, *options, *as_both_module_kinds("minimal", project)) == ""
