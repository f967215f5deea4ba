import subprocess
import sys
from pathlib import Path

import pytest

from tools.check_layers import check


@pytest.fixture
def problems_in(tmp_path):
    def run(path, code):
        (tmp_path / "lib.rs").write_text("mod store; pub use facade::Cluster;")
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(code)
        return check(tmp_path)

    return run


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("facade/watch.rs", "use crate::{sharing::Registry, store::{self, Store}, Error,};"),
        ("store.rs", "use crate::{Error, ErrorKind, Result}; pub(crate) fn f() {}"),
        ("selector/label.rs", "use crate::object::Object; use super::client;"),
        ("store.rs", "mod tests { use super::*; }"),
        ("store.rs", '// crate::client\n/* /* */ crate::client */ const A: &str = "crate::fake";'),
        ("json.rs", "fn f<'a>(_: &'a str) { ('\"', '{', '\\'', r#\"\" crate::client\"#); }"),
        ("fake/mod.rs", "use crate::{fake::Server, object::Object, store::Store};"),
        ("simulation/mod.rs", "use crate::{facade::Cluster, informer::Reflector};"),
    ],
)
def test_imports_that_point_down_pass(problems_in, path, code):
    assert problems_in(path, code) == []


@pytest.mark.parametrize(
    ("path", "code", "complaint"),
    [
        ("store.rs", "\n\nuse crate::client::Client;", "store.rs:3: `store` uses `client`"),
        ("store/index.rs", "use crate::{object::{A, B},\n informer::C};", ":2: `store` uses `inf"),
        ("object.rs", "fn f() { crate::store::g() }", "`object` uses `store`"),
        ("client/mod.rs", "use super::facade::Cluster;", "`client` uses `facade`"),
        ("client/tls.rs", "mod tests { use super::super::super::sharing; }", "uses `sharing`"),
        ("store.rs", "use crate::Cluster;", "`crate::Cluster`"),
        ("store.rs", "use crate::*;", "`crate::*`"),
        ("store.rs", "use crate as root;", "`crate::self`"),
        ("fake.rs", "use crate::client::Client;", "`fake` uses `client`"),
        ("facade.rs", "use crate::fake::Server;", "`facade` uses `fake`"),
        ("informer.rs", "use crate::simulation::Clock;", "`informer` uses `simulation`"),
        ("utils.rs", "", "`utils` is in no layer"),
        ("lib.rs", "mod extras {}", "`extras` is in no layer"),
    ],
)
def test_any_other_import_is_reported(problems_in, path, code, complaint):
    [problem] = problems_in(path, code)
    assert complaint in problem


def test_a_breach_fails_the_command(problems_in, tmp_path):
    problems_in("store.rs", "use crate::client::Client;")
    command = [sys.executable, "-m", "tools.check_layers", tmp_path]
    result = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert result.returncode == 1
    assert "`store` uses `client`" in result.stderr
