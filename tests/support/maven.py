"""Builds a user's Maven project outside the checkout, on the jar that `make test-jar` installed.

The compiler is slow to start, so one project holds every JVM program of a test run.
"""

import fcntl
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from tests.support.markdown import Block, code_blocks

ROOT = Path(__file__).parents[2]
SOURCES = [
    ROOT / "examples/sample/Controller.kt",
    ROOT / "tests/scenarios/drivers/Kotlin.kt",
    ROOT / "tests/command/programs/Copier.kt",
    ROOT / "tests/command/programs/CopierFromJava.java",
    ROOT / "tests/webhooks/programs/Hooks.kt",
    ROOT / "tests/pods/drivers/Pods.kt",
    ROOT / "tests/pods/drivers/PodsFromJava.java",
    ROOT / "tests/observing/programs/Observed.kt",
    ROOT / "tests/observing/programs/ObservedFromJava.java",
    *sorted(ROOT.glob("tests/kotlin/checks/*")),
]
PAGE = ROOT / "docs/kotlin.md"
SUFFIXES = {"kotlin": ".kt", "java": ".java"}
# These processes are too brief for the optimising compiler to pay.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def java(
    scratch: Path, main: str, *options: str, observed: bool = False, jackson: bool = True
) -> list[str]:
    """The command that runs a class. `scratch` is pytest's base temporary folder.

    Only an `observed` one has OpenTelemetry, and Logback for its MDC. All others do without.
    """
    project = built_once(scratch, "maven", _build)
    left_out = "slf4j-simple" if observed else "opentelemetry|logback"
    return _command(project, main, options, left_out if jackson else f"{left_out}|jackson|junit")


def built_once(scratch: Path, name: str, build: Callable[[Path], None]) -> Path:
    """The folder of a project, which the first test to ask for it builds."""
    # Under xdist `scratch` is a worker's own, inside the one that they share.
    shared = scratch.parent if "PYTEST_XDIST_WORKER" in os.environ else scratch
    project = shared / name
    with (shared / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not project.exists():
            build(project)
    return project


def main_of(block: Block) -> str:
    named = re.search(r"public class (\w+)", block.code)
    return f"{_package(block)}.{named[1] if block.language == 'java' else 'ExampleKt'}"


def _package(block: Block) -> str:
    return f"docs.line{block.line}"


def _build(project: Path) -> None:
    (project / "src").mkdir(parents=True)
    shutil.copy(ROOT / "tests/kotlin/pom.xml", project)
    for source in SOURCES:
        shutil.copy(source, project / "src")
    for block in code_blocks(PAGE):
        if block.language in SUFFIXES:
            name = main_of(block).removesuffix("Kt").replace(".", "/") + SUFFIXES[block.language]
            file = project / "src" / name
            file.parent.mkdir(parents=True)
            # The padding makes an error's line numbers those of the page.
            file.write_text(f"package {_package(block)};" + "\n" * (block.line - 1) + block.code)
    run(project, "kotlin:compile", "compiler:compile", "dependency:build-classpath")


def run(project: Path, *goals: str) -> None:
    """Leaves what Maven says in the project's `log`."""
    with (project / "log").open("wb") as log:
        subprocess.run(
            ["mvn", "--batch-mode", "--quiet", *goals],
            cwd=project,
            env={"MAVEN_OPTS": " ".join(QUICK_START)} | os.environ,
            stdout=log,
            stderr=log,
            check=False,
        )


def _command(project: Path, main: str, options: tuple[str, ...], left_out: str) -> list[str]:
    # The last goal writes it, so a failed build fails each test without being tried again.
    libraries = project / "target/classpath"
    assert libraries.exists(), (project / "log").read_text()
    jars = libraries.read_text().split(os.pathsep)
    kept = [it for it in jars if not re.match(left_out, Path(it).name)]
    path = os.pathsep.join([str(project / "target/classes"), *kept])
    return [shutil.which("java"), *QUICK_START, *options, "-cp", path, main]
