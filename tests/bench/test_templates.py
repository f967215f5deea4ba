"""The benchmark reads pod templates as people save them."""

import json
from pathlib import Path

import pytest

from . import templates

POD = {"metadata": {"labels": {"app": "a"}}, "spec": {"containers": [{"name": "c", "image": "é"}]}}
LINE = json.dumps(POD, ensure_ascii=False)
LIST = {"kind": "List", "items": [POD, {"kind": "Deployment", "spec": {"template": POD}}]}


@pytest.mark.parametrize(
    "data",
    [
        f"{LINE}\n{LINE}".encode(),
        f"{LINE}\r\n\r\n{LINE}\r\n".encode("utf-8-sig"),
        f"{LINE}\r\n{LINE}\r\n".encode("utf-16"),
        json.dumps(LIST, indent=4).encode(),
    ],
    ids=["plain", "notepad", "powershell", "kubectl"],
)
def test_reads_each_form(tmp_path: Path, data: bytes) -> None:
    (path := tmp_path / "pods").write_bytes(data)
    found = [(it.labels, it.spec) for it in templates.read(path)]
    assert found == [({"app": "a"}, POD["spec"])] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "pods has no pod templates"),
        (f"{LINE}\n\n{LINE[:-1]}", "pods:3 is not JSON"),
        (f'{LINE}\n{{"spec": {{}}}}', "pods:2 is no pod template"),
        ('{"spec": {"containers": [{"name": "c"}]}}', "pods:1: each container needs an image"),
    ],
)
def test_names_the_line_and_the_cause(tmp_path: Path, text: str, cause: str) -> None:
    (path := tmp_path / "pods").write_text(text, encoding="utf-8")
    with pytest.raises(templates.TemplateError, match=cause):
        templates.read(path)
