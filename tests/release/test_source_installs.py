"""The install routes that compile the core from nothing. `make test-release` runs them.

A git URL installs what is committed.
"""

import subprocess

import pytest

from tests.support.npm import NODE
from tests.support.packages import ROOT, built, check_readme_example, python_with

pytestmark = pytest.mark.timeout(1800)
GIT_URL = f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("route", ["folder", "sdist", "git"])
def test_pip_builds_a_package_that_watches(route, tmp_path, admin, namespace, kubeconfig):
    requirement = {
        "folder": ROOT / "python",
        "sdist": built("deckwatch-{}.tar.gz"),
        "git": f"{GIT_URL}#subdirectory=python",
    }[route]
    python = python_with(requirement, tmp_path, "--no-cache-dir")
    check_readme_example([python], tmp_path / "example.py", admin, namespace, kubeconfig)


def test_npm_builds_a_package_that_watches_from_a_git_url(tmp_path, admin, namespace, kubeconfig):
    subprocess.run(["npm", "install", f"--prefix={tmp_path}", GIT_URL], cwd=tmp_path, check=True)
    check_readme_example([NODE], tmp_path / "example.mjs", admin, namespace, kubeconfig)
