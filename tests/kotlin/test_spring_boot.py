"""The jar runs on the old Kotlin libraries that Spring Boot pins."""

import os
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support import frameworks, maven
from tests.support.program import launch

PINNED = {
    "stdlib": "kotlin-stdlib",
    "coroutines": "kotlinx-coroutines-core-jvm",
    "serialization": "kotlinx-serialization-json-jvm",
}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory) -> list[str]:
    jars = frameworks.libraries(tmp_path_factory.getbasetemp(), "spring")
    # Unless Boot has started, Logback writes every line to stdout.
    return [it for it in jars if not Path(it).name.startswith("logback")]


@pytest.fixture
def program(kubeconfig, libraries, tmp_path_factory):
    def start(main: str):
        *java, path, _ = maven.java(tmp_path_factory.getbasetemp(), main)
        classes = path.split(os.pathsep)[0]
        return launch([*java, os.pathsep.join([classes, *libraries]), main], kubeconfig)

    return start


def test_the_jar_is_compiled_against_the_versions_that_boot_pins(libraries):
    pom = ElementTree.parse(maven.ROOT / "bindings/kotlin/pom.xml")
    oldest = "{*}profiles/{*}profile/{*}properties/{*}"
    jars = {f"{jar}-{pom.findtext(f'{oldest}{it}.version')}.jar" for it, jar in PINNED.items()}
    assert jars <= {Path(it).name for it in libraries}


def test_a_java_operator_runs_on_them(program):
    with program("checks.JavaModels") as running:
        running.finish()
        assert running.stdout == "passed on Kotlin 1.9.25\n"


def test_the_extension_runs_on_the_junit_that_boot_pins(program):
    with program("checks.WithExtension") as running:
        running.finish()
        assert "Exception" not in running.stderr
