"""What a new user does first: install a package, run the README's example, and check types."""

import json
import re
import shutil
import zipfile

import pytest

from tests.support import npm
from tests.support.packages import ROOT, VERSION, built, check_readme_example, python_with

TYPESCRIPT = ROOT / "tests" / "typescript"


def test_every_package_and_manifest_has_the_one_version():
    for name in ["{}-*.whl", "{}.tar.gz", "{}.tgz", "{}.jar"]:
        built(f"deckwatch-{name}")
    for name in ["spring-boot", "micronaut"]:
        built(f"deckwatch-{name}-{{}}.jar")
    for name in ["Deckwatch", "Deckwatch.Hosting"]:
        with zipfile.ZipFile(built(name + ".{}.nupkg")) as package:
            assert f"<version>{VERSION}</version>" in package.read(f"{name}.nuspec").decode()
    assert json.loads((ROOT / "package.json").read_text())["version"] == VERSION
    projects = ["examples/sample", "tests/bench/clients/kotlin"]
    pages = [*ROOT.glob("docs/*.md"), ROOT / "node/README.md"]
    pages += [ROOT / it / "pom.xml" for it in projects]
    named = r"(?i)deckwatch[a-z-]*(?:-|:| --version |</artifactId>\s*<version>)(\d+\.\d+\.\d+)"
    assert {it for page in pages for it in re.findall(named, page.read_text())} == {VERSION}


def test_the_wheel_runs_the_readme_example(tmp_path, admin, namespace, kubeconfig):
    python = python_with(built("deckwatch-{}-cp310-abi3-*.whl"), tmp_path, "--no-index")
    [package] = tmp_path.glob("environment/lib/*/site-packages/deckwatch")
    assert (package / "py.typed").is_file() and (package / "_native.pyi").is_file()
    check_readme_example([python], tmp_path / "example.py", admin, namespace, kubeconfig)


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
