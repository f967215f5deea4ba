"""Finding, decoding and merging kubeconfig files."""

import codecs

import pytest

from tests.kubeconfig.form import ABSENT, BOB, Connects, Form, Refuses, config

YAML = """\
apiVersion: v1
kind: Config
current-context: main
clusters:
- name: c
  cluster:
    server: https://127.0.0.1:$port
    certificate-authority: $ca
users:
- name: u
  user:
    token: "$alice"
contexts:
- name: main
  context:
    cluster: c
    user: u
    namespace: shop
"""
BOBS = config(user={"token": "$bob"}, context={"namespace": "depot"})
AS_BOB = Connects(BOB, "depot")
BOTH = {"KUBECONFIG": "$here/config:$here/other/config"}
SECOND = {"name": "second", "context": {"cluster": "c", "user": "u", "namespace": "depot"}}


def merged(name, first, second, outcome, **files):
    files = {f"other/{file}": content for file, content in (files | {"config": second}).items()}
    return Form(name, first, outcome, files | {"token": "$alice"}, BOTH)


def twice(part):
    return config(**{part: config()[part] * 2})


SOURCES = [
    Form("~/.kube/config", None, files={"home/.kube/config": YAML}, env={"KUBECONFIG": None}),
    Form("a blank KUBECONFIG", None, files={"home/.kube/config": YAML}, env={"KUBECONFIG": ""}),
    Form("KUBECONFIG over ~/.kube/config", YAML, files={"home/.kube/config": BOBS}),
    Form("a relative KUBECONFIG", YAML, env={"KUBECONFIG": "../config"}),
    Form("an argument", YAML, AS_BOB, {"named": BOBS}, arguments={"kubeconfig": "$here/named"}),
    Form(
        "an argument that names no file",
        YAML,
        Refuses("no such file", "missing"),
        arguments={"kubeconfig": "$here/missing"},
    ),
    Form("a folder", YAML, Refuses("directory", "cwd"), env={"KUBECONFIG": "$here/cwd"}),
    Form(
        "a kubeconfig over a pod's IPv6 variables",
        YAML,
        env={"KUBERNETES_SERVICE_HOST": "::ffff:127.0.0.1", "KUBERNETES_SERVICE_PORT": "$fallback"},
    ),
    Form(
        "a context argument",
        config(contexts=[*config()["contexts"], SECOND]),
        Connects(namespace="depot"),
        arguments={"context": "second"},
    ),
    Form(
        "an unknown context argument", YAML, Refuses("nope", "nope"), arguments={"context": "nope"}
    ),
    Form("an unknown current-context", config(current_context="nope"), Refuses("nope", "nope")),
    Form("no namespace", config(context={"namespace": ABSENT}), Connects(namespace="default")),
]

MERGING = [
    Form("a missing file", YAML, env={"KUBECONFIG": "$here/missing:$here/config"}),
    Form("blank and repeated entries", YAML, env={"KUBECONFIG": ":$here/config::$here/config:"}),
    merged("the first file wins", YAML, BOBS, Connects()),
    merged("an empty first file", "", BOBS, AS_BOB),
    merged(
        "a blank current-context",
        config(current_context=""),
        {"current-context": "second", "contexts": [SECOND]},
        Connects(namespace="depot"),
    ),
    merged("a user from the second file", config(users=ABSENT), BOBS, Connects(BOB)),
    merged(
        "entries are not merged field by field",
        config(context={"namespace": ABSENT}),
        config(user={"tokenFile": "token"}),
        Connects(namespace="default"),
        token="$bob",
    ),
    merged(
        "relative paths follow their own file",
        config(users=ABSENT, clusters=ABSENT),
        config({"certificate-authority": "ca.crt"}, {"tokenFile": "token"}),
        Connects(BOB),
        **{"token": "$bob", "ca.crt": "$ca_pem"},
    ),
    merged("a broken second file", YAML, "users: [", Refuses("other/config", "other/config")),
]

SYNTAX = [
    Form("YAML", YAML),
    Form("JSON", config()),
    Form("CRLF", YAML.replace("\n", "\r\n")),
    Form("CR", YAML.replace("\n", "\r")),
    Form("UTF-8 with a byte order mark", YAML, encode=lambda text: text.encode("utf-8-sig")),
    Form("JSON with a byte order mark", config(), encode=lambda text: text.encode("utf-8-sig")),
    Form("UTF-16 LE", YAML, encode=lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le")),
    Form("UTF-16 BE", YAML, encode=lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be")),
    Form(
        "Latin-1",
        f"# café\n{YAML}",
        Refuses("UTF-8", "UTF-8"),
        encode=lambda text: text.encode("latin-1"),
    ),
    Form("comments and a second document", f"# one\n---\n{YAML}---\ncurrent-context: nope\n"),
    Form(
        "an anchor and a merge key",
        "x: &x {namespace: shop}\n" + YAML.replace("namespace: shop", "<<: *x"),
    ),
    Form("a repeated key", f"current-context: nope\n{YAML}"),
    Form("no apiVersion or kind", config(apiVersion=ABSENT, kind=ABSENT)),
    Form("unknown fields", config({"colour": "red"}, colour="blue")),
    Form("nulls", config({"proxy-url": None}, {"token": "$alice", "exec": None}, preferences=None)),
    Form(
        "blank strings",
        config(
            dict.fromkeys(["proxy-url", "tls-server-name", "certificate-authority-data"], ""),
            {"token": "$alice"}
            | dict.fromkeys(
                ["tokenFile", "client-certificate", "client-key-data", "username", "as"], ""
            ),
            {"namespace": ""},
        ),
        Connects(namespace="default"),
    ),
    Form("an unused context with no cluster", YAML + "- name: unused\n  context: {}\n"),
    Form(
        "an extension with no body",
        config({"extensions": [{"name": "a"}]}, extensions=[{"name": "b"}]),
    ),
    Form("a quoted number as a name", YAML.replace("shop", '"123"'), Connects(namespace="123")),
    Form(
        "a number as a name",
        YAML.replace("shop", "123"),
        Refuses("unmarshal number", "namespace must be"),
    ),
    Form(
        "a YAML 1.1 boolean as a name",
        YAML.replace("shop", "no"),
        Refuses("unmarshal bool", "namespace must be"),
    ),
    Form(
        "a YAML 1.1 boolean",
        YAML.replace("certificate-authority: $ca", "insecure-skip-tls-verify: yes"),
    ),
    Form(
        "tabs as indentation",
        YAML.replace("    ", "\t"),
        Refuses("yaml: line", "line 7: indent with spaces"),
    ),
    Form("no-break spaces", YAML.replace(" ", "\xa0"), Refuses("error", "line 1.* no-break space")),
    Form("a Markdown fence", f"```yaml\n{YAML}```\n", Refuses("yaml", "line 1.* Markdown fence")),
    Form(
        "a template",
        YAML.replace("shop", "{{ .Values.namespace }}"),
        Refuses("error", "line 18.* render the template"),
    ),
    Form("another kind", config(kind="Pod"), Refuses('no kind "Pod"', "kind must be")),
    Form(
        "a mapping for a list",
        config(users={"u": {}}),
        Refuses("unmarshal object", "users must be"),
    ),
    Form("two clusters of one name", twice("clusters"), Refuses("duplicate name", "defined twice")),
    Form("two users of one name", twice("users"), Refuses("duplicate name", "defined twice")),
    Form("two contexts of one name", twice("contexts"), Refuses("duplicate name", "defined twice")),
]


@pytest.mark.parametrize("form", SOURCES + MERGING + SYNTAX, ids=lambda form: form.name)
def test_files_are_read_as_kubectl_reads_them(trial, form):
    trial.check(form)
