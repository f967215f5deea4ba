"""Documents the core against the libraries that the tests have already built.

`cargo doc` would first check every dependency again, which takes several times as long.
"""

import json
from pathlib import Path

from tests.api.listers.running import ROOT, run

_BUILD = ["cargo", "build", "-p", "deckwatch", "--features", "fake", "--example", "sample"]


def document(output: Path) -> Path:
    """Returns the crate's folder of pages."""
    built = run(*_BUILD, "--message-format=json")
    messages = map(json.loads, built.splitlines())
    workspace = json.loads(run("cargo", "metadata", "--no-deps", "--format-version=1"))
    [core] = [it for it in workspace["packages"] if it["name"] == "deckwatch"]
    # A crate may be built in two versions, of which the core uses one.
    wanted = [f"#{it['name']}@{_series(it['req'])}." for it in core["dependencies"]]
    externs = {
        message["target"]["name"]: Path(message["filenames"][0])
        for message in messages
        if message["reason"] == "compiler-artifact"
        and message["target"]["kind"] != ["custom-build"]
        and any(it in message["package_id"] for it in wanted)
    }
    run(
        "rustdoc",
        ROOT / "core/src/lib.rs",
        "--crate-name=deckwatch",
        f"--edition={core['edition']}",
        '--cfg=feature="fake"',
        f"--out-dir={output}",
        *{f"-Ldependency={file.parent}" for file in externs.values()},
        *(f"--extern={name}={file}" for name, file in externs.items()),
        CARGO_PKG_VERSION=core["version"],
    )
    return output / "deckwatch"


def _series(requirement: str) -> str:
    """What compatible versions start with: "1" for "^1.4", and "0.22" for "^0.22.1"."""
    numbers = requirement.lstrip("^=~").split(".")
    return ".".join(numbers[: 2 if numbers[0] == "0" else 1])
