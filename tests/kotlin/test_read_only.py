"""The JVM loads the native library where the generated Deployment lets it write: only in /tmp."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import yaml

from tests.support import maven

POD_USER = {"user": 65532, "group": 65532, "extra_groups": []}


def test_it_runs_with_no_home_and_nothing_writable_but_the_temporary_folder(tmp_path_factory):
    *java, _, path, main = maven.java(
        tmp_path_factory.getbasetemp(), "command.CopierFromJava", "-XX:-UsePerfData"
    )
    # Another user can read neither pytest's folders nor the Maven repository.
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        classes, *jars = path.split(os.pathsep)
        shutil.copytree(classes, root / "classes")
        for jar in jars:
            shutil.copy(jar, root)
        (root / "tmp").mkdir()
        for it in root.rglob("*"):
            it.chmod(0o555)
        (root / "tmp").chmod(0o777)
        root.chmod(0o555)

        options = [f"-Djava.io.tmpdir={root}/tmp", "-Djna.debug_load=true", "-cp", "classes:*"]
        # Root ignores the modes. Anybody else has a home, which the pod's user has not.
        is_root = os.geteuid() == 0
        home = [] if is_root else ["-Duser.home=?"]
        arguments = ["manifests", "--name=copier", "--namespace=ops", "--image=example.com/c:1"]
        ended = subprocess.run(
            [*java, *options, *home, main, *arguments],
            cwd=root,
            env={"HOME": name, "TMPDIR": f"{root}/tmp"},
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
            **(POD_USER if is_root else {}),
        )
    assert ended.returncode == 0, ended.stderr
    assert f"'deckwatch_ffi' at {root}/tmp/" in ended.stderr
    assert "Deployment" in [it["kind"] for it in yaml.safe_load_all(ended.stdout)]
