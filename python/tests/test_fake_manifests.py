"""The fake loads manifests as people save them, whole or not at all."""

import json

import pytest

import deckwatch


def body(name, **metadata):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, **metadata}}


def yaml(name):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n"


A, B = yaml("a"), yaml("b")
AS_JSON = [json.dumps(body(name), indent=2) for name in "ab"]
BOTH = f"{A}---\n{B}"
ITEMS = "".join("- " + it.replace("\n", "\n  ").rstrip(" ") for it in (A, B))
LIST = f"apiVersion: v1\nkind: List\nitems:\n{ITEMS}"
BARE_ITEMS = [{"metadata": {"name": name}} for name in "ab"]

FORMS = {
    "several documents": BOTH,
    "empty documents": f"---\n---\n# Source: chart\n---\n{A}---\n\n---\nnull\n---\n{B}---\n",
    "markers with comments": f"%YAML 1.1\n--- # one\n{A}...\n--- # two\n{B}...\n",
    "no last newline": BOTH.rstrip(),
    "CRLF": BOTH.replace("\n", "\r\n"),
    "a byte order mark": BOTH.encode("utf-8-sig"),
    "UTF-16": BOTH.encode("utf-16"),
    "a repeated label": f"{BOTH}  labels:\n    kind: x\n    kind: z\n",
    "a List": LIST,
    "an empty List": f"apiVersion: v1\nkind: List\nitems: []\n---\n{BOTH}",
    "a typed list": json.dumps({"apiVersion": "v1", "kind": "ConfigMapList", "items": BARE_ITEMS}),
    "a JSON array": f"[{','.join(AS_JSON)}]",
    "a JSON stream": "\n".join(AS_JSON),
    "JSON between markers": "\n---\n".join(AS_JSON),
    "JSON with a comment": f"[{','.join(AS_JSON)}] # both",
    "JSON with a trailing comma": f"[{','.join(AS_JSON)},]",
    "YAML in braces": "\n---\n".join(AS_JSON).replace('"', ""),
    "JSON with tabs": "\n".join(AS_JSON).replace("  ", "\t"),
}

# Each follows a good document of four lines and a marker.
FLAWS = {
    "bad syntax": ("kind: ConfigMap\nmetadata:\n  name: b: c\n", 8, "not valid YAML"),
    "a forgotten marker": (B + yaml("c"), 11, "put `---` between objects"),
    "a tab": (B.replace("  ", "\t"), 9, "not tabs"),
    "a no-break space": (B.replace("kind: ", "kind:\xa0"), 7, "no-break space"),
    "only no-break spaces": (B.replace(" ", "\xa0"), 7, "no-break space"),
    "a Markdown fence": (f"```yaml\n{B}```\n", 6, "Markdown fence"),
    "a template": (yaml("{{ .Release.Name }}"), 9, "render the template"),
    "a number for a string": (f"{B}data: {{port: 80}}\n", 6, "data"),
    "no kind": ("metadata: {name: b}\n", 6, "apiVersion and a kind"),
    "prose": ("Thank you for installing\n", 6, "apiVersion and a kind"),
    "an unknown kind": ("apiVersion: a.io/v1\nkind: Gadget\n", 6, "no Gadget of a.io/v1"),
    "a bad name": (yaml("Not_Valid"), 6, "metadata.name"),
    "a missing namespace": (f"{B}  namespace: absent\n", 6, '"absent" not found'),
    "a bad item": (LIST.replace("name: b", "name: B_"), 6, "item 1"),
}


@pytest.fixture
def maps(fake_cluster):
    return fake_cluster.connect().resource("configmaps")


@pytest.fixture
def save(tmp_path):
    def write(content, name="saved.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


async def names(resource):
    return [it.name for it in await resource.list()]


@pytest.mark.parametrize("form", FORMS)
async def test_a_file_loads_however_it_was_saved(fake_cluster, maps, save, form):
    await fake_cluster.load(save(FORMS[form]))
    assert await names(maps) == ["a", "b"]


@pytest.mark.parametrize("content", ["", "\n", "# nothing\n", "---\n"])
async def test_a_file_without_objects_is_refused_unless_it_is_among_others(
    fake_cluster, maps, save, content
):
    path = save(content)
    with pytest.raises(deckwatch.InvalidError, match=r"saved\.yaml: there are no objects"):
        await fake_cluster.load(path)
    save(A, "other.yaml")
    await fake_cluster.load(path.parent)
    assert await names(maps) == ["a"]


@pytest.mark.parametrize("flaw", FLAWS)
async def test_a_bad_document_is_named_by_file_and_line_and_nothing_is_loaded(
    fake_cluster, maps, save, flaw
):
    content, line, cause = FLAWS[flaw]
    path = save(f"{A}---\n{content}")
    with pytest.raises(deckwatch.InvalidError, match=rf"saved\.yaml:{line}\b") as raised:
        await fake_cluster.load(body("other"), path)
    assert cause in str(raised.value)
    assert await names(maps) == []


async def test_yaml_values_mean_what_they_mean_to_kubectl(fake_cluster, save):
    content = yaml("web").replace("ConfigMap", "Pod") + (
        "  labels: &shared {day: 2024-01-02}\n"
        "  annotations: {<<: *shared, 80: tcp}\n"
        "spec:\n"
        "  hostNetwork: yes\n"
        "  containers: [{name: web, image: web}]\n"
        "  volumes: [{name: key, secret: {secretName: key, defaultMode: 0644}}]\n"
    )
    await fake_cluster.load(save(content))
    pod = await fake_cluster.connect().resource("pods").get("web")
    assert pod["metadata"]["annotations"] == {"day": "2024-01-02", "80": "tcp"}
    assert pod["spec"]["hostNetwork"] is True
    assert pod["spec"]["volumes"][0]["secret"]["defaultMode"] == 0o644


@pytest.mark.parametrize(("before", "line"), [("", 3), ("{}\n", 4), ("{}\n---\n", 5)])
async def test_bad_json_is_named_by_its_line(fake_cluster, save, before, line):
    content = before + '{\n\t"kind": "ConfigMap"\n\t"data": {}\n}\n'
    with pytest.raises(deckwatch.InvalidError) as raised:
        await fake_cluster.load(save(content, "saved.json"))
    assert f"saved.json:{line}: it is not valid JSON" in str(raised.value)
    assert "tabs" not in str(raised.value)


async def test_an_error_does_not_quote_a_secret(fake_cluster, save):
    with pytest.raises(deckwatch.InvalidError) as raised:
        await fake_cluster.load(save('kind: Secret\nstringData:\n  key: "hunter2\n'))
    assert "hunter2" not in str(raised.value)


async def test_a_failed_load_is_not_seen_by_a_watch(fake_cluster):
    events = fake_cluster.connect().watch("configmaps").subscribe()
    await fake_cluster.settle()
    with pytest.raises(deckwatch.InvalidError):
        await fake_cluster.load(body("first"), body("Not_Valid"))
    await fake_cluster.load(body("second"))
    assert (await events.next(timeout=10)).key == "default/second"


async def test_a_folder_gives_its_manifests_and_nothing_else(fake_cluster, maps, save, tmp_path):
    for name, content in {"a.yaml": A, "b.YML": B, "c.json": json.dumps(body("c"))}.items():
        save(content, name)
    (tmp_path / "nested.yaml").mkdir()
    for ignored in ("README.md", ".hidden.yaml", "a.yaml~", "nested.yaml/d.yaml"):
        save("not: [a manifest", ignored)
    await fake_cluster.load(str(tmp_path))
    assert await names(maps) == ["a", "b", "c"]


@pytest.mark.parametrize(("name", "cause"), [("absent.yaml", "No such file"), ("", "holds no")])
async def test_a_path_with_nothing_to_load_is_an_error(fake_cluster, tmp_path, name, cause):
    with pytest.raises(deckwatch.InvalidError, match=cause) as raised:
        await fake_cluster.load(tmp_path / name)
    assert str(tmp_path / name) in str(raised.value)


async def test_namespaces_load_before_what_is_in_them(fake_cluster):
    shop = body("shop") | {"kind": "Namespace"}
    await fake_cluster.load(body("a", namespace="shop"), shop)
    assert await names(fake_cluster.connect().resource("configmaps", "shop")) == ["a"]


async def test_a_saved_object_keeps_its_status_and_uid(fake_cluster):
    uid = "11111111-2222-3333-4444-555555555555"
    spec = {"containers": [{"name": "web", "image": "web"}]}
    saved = body("web", uid=uid, resourceVersion="9000") | {"kind": "Pod", "spec": spec}
    await fake_cluster.load(saved | {"status": {"phase": "Running"}})
    pod = await fake_cluster.connect().resource("pods").get("web")
    assert (pod.uid, pod["status"]["phase"]) == (uid, "Running")


async def test_loading_again_replaces_an_object(fake_cluster, maps):
    await fake_cluster.load(body("a") | {"data": {"old": "1"}})
    before = await maps.get("a")
    await fake_cluster.load(body("a") | {"data": {"new": "2"}})
    after = await maps.get("a")
    assert (after.uid, after["data"]) == (before.uid, {"new": "2"})
