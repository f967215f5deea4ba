"""Runs each language's lister on what is built. Each takes a folder for temporary files."""

import os
from collections.abc import Callable
from pathlib import Path

from tests.api.listers import cargo, python, rustdoc
from tests.api.listers.running import ROOT, run
from tests.support import maven, nuget

HERE = Path(__file__).parent


def node_package(folder: Path) -> set[str]:
    return set(run("node", HERE / "node.mjs", folder).splitlines())


def _python(_scratch: Path) -> set[str]:
    return python.listing(ROOT / "python/deckwatch")


def _node(_scratch: Path) -> set[str]:
    return node_package(ROOT / "node")


def _kotlin(scratch: Path) -> set[str]:
    # The consumer's libraries include the reader of Kotlin's metadata. Nothing of it is compiled.
    project = scratch / "api-libraries"
    project.mkdir(exist_ok=True)
    (project / "pom.xml").write_bytes((ROOT / "tests/kotlin/pom.xml").read_bytes())
    goal = ["-f", project, "dependency:build-classpath"]
    run("mvn", "--batch-mode", "--quiet", *goal, MAVEN_OPTS=" ".join(maven.QUICK_START))
    libraries = (project / "target/classpath").read_text()
    [jar] = [it for it in libraries.split(os.pathsep) if Path(it).name.startswith("deckwatch-")]
    lister = HERE / "JarListing.java"
    return set(run("java", *maven.QUICK_START, "-cp", libraries, lister, jar).splitlines())


def _csharp(scratch: Path) -> set[str]:
    return set(run(*nuget.command(scratch, "AssemblyListing")).splitlines())


def _rust(scratch: Path) -> set[str]:
    return rustdoc.listing(cargo.document(scratch / "api-rustdoc"))


LISTERS: dict[str, Callable[[Path], set[str]]] = {
    "python": _python,
    "node": _node,
    "kotlin": _kotlin,
    "csharp": _csharp,
    "rust": _rust,
}
