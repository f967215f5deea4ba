"""Builds a Spring Boot and a Micronaut application outside the checkout, in one run of Maven.

Each is its example in the docs, with the beans of tests/kotlin/frameworks beside it.
"""

import os
import re
import shutil
from pathlib import Path

from tests.support import maven
from tests.support.markdown import code_blocks
from tools.apiserver import HOST

NAMES = ["spring", "micronaut"]
PAGE = maven.ROOT / "docs/frameworks.md"
WEB_JARS = "tomcat|spring-web|netty|micronaut-.*(netty|http-server|websocket)"
ON_LOOPBACK = [
    f"-Dserver.address={HOST}",
    "-Dserver.port=0",
    f"-Dmicronaut.server.host={HOST}",
    "-Dmicronaut.server.port=-1",
]


def libraries(scratch: Path, framework: str, web: bool = False) -> list[str]:
    """The jars of an application. `scratch` is pytest's base temporary folder.

    Only a `web` one has a web server, which is slow to start.
    """
    project = maven.built_once(scratch, "frameworks", _build)
    listing = project / framework / "target/classpath"
    assert listing.exists(), (project / "log").read_text()
    jars = listing.read_text().split(os.pathsep)
    return [it for it in jars if web or not re.match(WEB_JARS, Path(it).name)]


def java(
    scratch: Path, framework: str, main: str, properties: dict[str, str], web: bool
) -> list[str]:
    """The command that runs a class, with these properties under `deckwatch`."""
    classes = maven.built_once(scratch, "frameworks", _build) / framework / "target/classes"
    path = os.pathsep.join([str(classes), *libraries(scratch, framework, web)])
    options = [f"-Ddeckwatch.{key}={value}" for key, value in properties.items()] + ON_LOOPBACK
    return [shutil.which("java"), *maven.QUICK_START, *options, "-cp", path, f"example.{main}"]


def _build(project: Path) -> None:
    shutil.copytree(maven.ROOT / "tests/kotlin/frameworks", project)
    examples = [it for it in code_blocks(PAGE) if it.language == "java"]
    for name, example in zip(NAMES, examples, strict=True):
        sources = project / name / "src/main/java/example"
        sources.mkdir(parents=True)
        shutil.copy(project / "Copying.java", sources)
        shutil.copy(project / name / "Checks.java", sources)
        (sources / "Example.java").write_text("\n" * (example.line - 1) + example.code)
    listing = "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:build-classpath"
    maven.run(project, "compiler:compile", listing, "-Dmdep.outputFile=target/classpath")
