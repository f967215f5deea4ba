"""Builds one C# project outside the checkout, on the packed package, as a user would.

Starting the compiler is slow, so the project holds every C# program of the tests: the checks, the
scenario driver, the webhooks, the sample and the blocks of the docs.
`scratch` is pytest's base temporary folder.
"""

import fcntl
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.markdown import Block, code_blocks
from tests.support.packages import DIST, VERSION
from tools import dotnet

ROOT = Path(__file__).parents[2]
PACKAGE = DIST / f"Deckwatch.{VERSION}.nupkg"
CHECKS = ROOT / "tests/csharp"
_SAMPLE = ROOT / "examples/sample/Controller.cs"
_DRIVER = ROOT / "tests/scenarios/drivers/csharp.cs"
_API_LISTER = ROOT / "tests/api/listers/AssemblyListing.cs"
_COPIER = ROOT / "tests/command/programs/Copier.cs"
_HOOKS = ROOT / "tests/webhooks/programs/Hooks.cs"
_PODS = ROOT / "tests/pods/drivers/Pods.cs"
_OBSERVED = ROOT / "tests/observing/programs/Observed.cs"
_SCRIPT = re.compile(
    r"((?:(?:using [\w.]+;|//[^\n]*|)\n)*)(.*?)(^(?:record|class) .*)?\Z", re.S | re.M
)


def command(scratch: Path, class_name: str, method: str = "Run") -> list[str | Path]:
    """What calls a static method of the project."""
    return [dotnet.program(), _built(scratch), class_name, method]


def sample_command(scratch: Path) -> list[str | Path]:
    return command(scratch, "Sample.Script")


def block_command(scratch: Path, block: Block) -> list[str | Path]:
    return command(scratch, f"{_name_of(block)}.Script")


def environment(project: Path) -> dict[str, str]:
    # A shared packages folder would keep the first package that it saw of this version.
    return dotnet.environment() | {"NUGET_PACKAGES": str(project / "obj/packages")}


def _built(scratch: Path) -> Path:
    # Under xdist each worker has a folder of its own, inside that of the run.
    project = (scratch.parent if "PYTEST_XDIST_WORKER" in os.environ else scratch) / "csharp"
    project.mkdir(exist_ok=True)
    errors = project / "errors"
    with (project / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not errors.exists():
            _assemble(project)
            errors.write_text(_compile(project))
    assert not errors.read_text(), errors.read_text()
    return project / "bin/Consumer.dll"


def _assemble(project: Path) -> None:
    for source in [*CHECKS.glob("*.cs*"), _DRIVER, _API_LISTER]:
        shutil.copy(source, project)
    # A script returns nothing, and the first three arguments name the assembly and the script.
    sample = _SAMPLE.read_text().replace(
        "return await Command.RunAsync(args,",
        "Environment.ExitCode = await Command.RunAsync(Environment.GetCommandLineArgs()[3..],",
    )
    _write_script(project, "Sample", sample, _SAMPLE, 1)
    _write_script(project, "Copier", _COPIER.read_text(), _COPIER, 1)
    _write_script(project, "Hooks", _HOOKS.read_text(), _HOOKS, 1)
    _write_script(project, "Pods", _PODS.read_text(), _PODS, 1)
    _write_script(project, "Observed", _OBSERVED.read_text(), _OBSERVED, 1)
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]:
        for block in code_blocks(page):
            if block.language == "csharp":
                _write_script(project, _name_of(block), block.code, page, block.line)


def _compile(project: Path) -> str:
    """Returns the errors."""
    options = ["--source", PACKAGE.parent, "--output", "bin", "--verbosity", "quiet"]
    result = subprocess.run(
        [dotnet.program(), "build", *options],
        cwd=project,
        env=environment(project),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    return f"the build failed\n{result.stdout}{result.stderr}" if result.returncode else ""


def _name_of(block: Block) -> str:
    return re.sub(r"\W", "_", f"{block.page.relative_to(ROOT)}:{block.line}")


def _write_script(project: Path, name: str, code: str, origin: Path, line: int) -> None:
    """Only one file may have top-level statements, so these go into `name.Script.Run`."""
    usings, statements, types = _SCRIPT.match(code).groups("")
    first = line + usings.count("\n")
    method = f'public static async Task Run() {{\n#line {first} "{origin}"\n{statements}}}'
    text = f"{usings}namespace {name};\nstatic class Script {{ {method} }} {types}"
    (project / f"{name}.cs").write_text(text, encoding="utf-8")
