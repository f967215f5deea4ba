"""Runs the .NET 10 SDK, from conda-forge if there is none: `python -m tools.dotnet ARGUMENTS`."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

# No usage reports, and no build servers that outlive the command.
QUIET = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_NOLOGO": "1",
    "MSBUILDDISABLENODEREUSE": "1",
    "UseSharedCompilation": "false",
}


@functools.cache
def program() -> Path:
    """The `dotnet` to use."""
    if found := shutil.which("dotnet"):
        listing = subprocess.run([found, "--list-sdks"], capture_output=True, text=True)
        if any(line.startswith("10.") for line in listing.stdout.splitlines()):
            return Path(found).resolve()
    # Imported here because it does not work on Windows.
    from tools.conda import installed

    # There the SDK lacks ASP.NET Core's runtime, which Deckwatch.Hosting runs on.
    prefix = installed("dotnet-10-aspnet", "dotnet-sdk=10.0", "dotnet-aspnetcore=10.0")
    return prefix / "lib" / "dotnet" / "dotnet"


def environment() -> dict[str, str]:
    """Ours, with what `program` needs."""
    return os.environ | QUIET | {"DOTNET_ROOT": str(program().parent)}


if __name__ == "__main__":
    command = [str(program()), *sys.argv[1:]]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command, env=environment()))
    os.execve(program(), command, environment())
