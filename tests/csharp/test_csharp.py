"""What is particular to C#. Each public method of a *Checks.cs is a test, in its own process."""

import re
import zipfile

import pytest

from tests.support import nuget
from tests.support.manifests import crd
from tests.support.program import launch

CHECKS = [
    pytest.param(path.stem, name, id=name)
    for path in sorted(nuget.CHECKS.glob("*Checks.cs"))
    for name in re.findall(r"public static (?:async )?Task (\w+)", path.read_text())
]


@pytest.fixture
def command(class_name, method, tmp_path_factory):
    return nuget.command(tmp_path_factory.getbasetemp(), class_name, method)


@pytest.fixture(scope="module")
def _flywheels(admin):
    """A custom resource that takes any fields, and has a status."""
    definition = crd("csharp.example.com", "Flywheel")
    definition["spec"]["versions"][0]["subresources"] = {"status": {}}
    admin.install_crd(definition)


@pytest.mark.usefixtures("_flywheels")
@pytest.mark.parametrize(("class_name", "method"), CHECKS)
def test_check(command, kubeconfig):
    with launch(command, kubeconfig) as program:
        program.finish()
        assert program.stderr == ""


def test_the_package_has_xml_docs_and_the_native_library():
    with zipfile.ZipFile(nuget.PACKAGE) as package:
        assert b'"T:Deckwatch.Cluster"' in package.read("lib/net10.0/Deckwatch.xml")
        library = r"runtimes/\w+-\w+/native/libdeckwatch_ffi\.\w+"
        assert any(re.fullmatch(library, name) for name in package.namelist())
