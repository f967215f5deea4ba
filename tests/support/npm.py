"""Sets up Node projects outside the checkout, as a user would have them.

`scratch` is the temporary folder of the whole test run, which installs only once.
"""

import functools
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.packages import built

PACKAGE = Path(__file__).parents[2] / "node"
NODE = shutil.which("node")


def new_folder(scratch: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=scratch))


@functools.cache
def node_alone(scratch: Path) -> list[str]:
    """The start of a command whose PATH holds node and npm, and so no Rust toolchain."""
    folder = new_folder(scratch)
    for name in ("node", "npm"):
        (folder / name).symlink_to(shutil.which(name))
    return [shutil.which("env"), f"PATH={folder}"]


@functools.cache
def _installed(scratch: Path) -> Path:
    project = new_folder(scratch)
    # With an empty cache and no network, a dependency would fail the install.
    options = ["--offline", "--no-audit", f"--cache={new_folder(scratch)}", f"--prefix={project}"]
    command = [*node_alone(scratch), "npm", "install", *options, built("deckwatch-{}.tgz")]
    subprocess.run(command, cwd=project, check=True)
    return project


def project_with_tarball(scratch: Path) -> Path:
    """A new folder with nothing but the packed package installed."""
    project = new_folder(scratch)
    shutil.copytree(_installed(scratch), project, copy_function=os.link, dirs_exist_ok=True)
    return project


def add_typed_libraries(project: Path) -> None:
    """Links what the examples use beside deckwatch."""
    for name in ("zod", "@kubernetes/client-node", "@types/node"):
        link(project, name, PACKAGE / "node_modules" / name)


def link(project: Path, name: str, package: Path) -> None:
    place = project / "node_modules" / name
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(package)


def tsc(project: Path, *arguments: str | Path) -> str:
    """Compiles strictly, and returns the errors."""
    compiler = [NODE, PACKAGE / "node_modules/typescript/bin/tsc"]
    options = ["--strict", "--target", "es2022", "--module", "nodenext"]
    result = subprocess.run(
        [*compiler, *options, *arguments], cwd=project, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0 or result.stdout, result.stderr
    return result.stdout
