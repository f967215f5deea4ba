"""A mutating webhook in Node takes effect or is refused, and erases nothing."""

import shutil
from pathlib import Path

import pytest

from tests.support import npm
from tests.support.manifests import widget
from tests.support.program import launch
from tests.support.waiting import TIMEOUT, eventually_blocking
from tests.webhooks.caller import write

PROGRAM = Path(__file__).parent / "programs" / "node_edits.mjs"
RULE = {"apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets"]}


@pytest.fixture
def create(caller, files, kubeconfig, monkeypatch, register, server, tmp_path, widgets):
    npm.link(tmp_path, "deckwatch", npm.PACKAGE)
    npm.add_typed_libraries(tmp_path)
    for name, value in (files | {"address": caller.address}).items():
        monkeypatch.setenv(name.upper(), str(value))
    path = f"/apis/example.com/v1/namespaces/{widgets.namespace}/widgets"

    def send(name, query="", **spec):
        return write(server, "POST", path + query, widget(name, **spec))

    fields = {"rules": [RULE | {"operations": ["CREATE"]}], "timeoutSeconds": 30}
    with launch([npm.NODE, shutil.copy(PROGRAM, tmp_path)], kubeconfig):
        eventually_blocking(caller.connects, 3 * TIMEOUT)
        register("mutating", {(caller.port, hook): fields for hook in ("plain", "model")})
        # The server learns of the configuration a little later.
        eventually_blocking(lambda: send("trial", "?dryRun=All", size=1).warnings)
        yield send


def test_an_edit_in_place_or_through_a_model_takes_effect_and_keeps_other_fields(create, widgets):
    for name in ("edited", "assigned", "model-edited", "model-returned"):
        assert create(name, size=1, hidden="kept").status == 201, name
        assert widgets.get(name)["spec"] == {"size": 2, "hidden": "kept"}, name


def test_an_answer_that_would_erase_fields_is_refused_as_is_a_misfit(create, widgets):
    for name in ("stripped", "part"):
        assert create(name, size=1, hidden="kept").status == 500, name
    assert create("misfit", hidden="kept").status == 500
    assert widgets.names() == []
