import re
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import maven, nuget

from .driver import Driver
from .runner import Runner

HERE = Path(__file__).parent
LANGUAGES = {
    "rust": [HERE.parents[1] / "target/debug/examples/scenario-driver"],
    "python": [sys.executable, HERE / "drivers/python.py"],
    "node": ["node", HERE / "drivers/node.mjs"],
    "kotlin": lambda scratch: maven.java(scratch, "driver.KotlinKt"),
    "csharp": lambda scratch: nuget.command(scratch, "Driver"),
}
SCENARIOS = [
    pytest.param(steps, id=f"{path.stem}: {name}")
    for path in sorted(HERE.glob("topics/*.yaml"))
    for name, steps in yaml.safe_load(path.read_bytes()).items()
]


@pytest.fixture(scope="module", params=LANGUAGES)
def driver(request, tmp_path_factory):
    command = LANGUAGES[request.param]
    running = Driver(command(tmp_path_factory.getbasetemp()) if callable(command) else command)
    yield running
    running.close()


@pytest.mark.parametrize("steps", SCENARIOS)
def test_scenario(driver, tmp_path, steps):
    Runner(driver, tmp_path).run(steps)


@pytest.mark.parametrize(
    ("step", "complaint"),
    [
        ({"list": None, "expect": []}, "not []"),
        ({"list": None, "expect": [{"metadata": {"name": "b"}}]}, "name is 'a', not 'b'"),
        ({"size": None, "expect": True}, "is 1, not True"),
        ({"size": None, "error": {"kind": "closed"}}, "error is '<absent>'"),
        ({"delete": {"name": "b"}, "error": {"message": "unheard of"}}, "not 'unheard of'"),
        ({"delete": {"name": "b"}}, "step 3 (delete): it failed"),
    ],
)
def test_a_wrong_expectation_fails(driver, tmp_path, step, complaint):
    with pytest.raises(AssertionError, match=re.escape(complaint)):
        Runner(driver, tmp_path).run([{"load": [{"name": "a"}]}, {"watch": None}, step])
