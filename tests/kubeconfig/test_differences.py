"""The table "Differences from kubectl" in docs/connecting.md."""

import pytest

from tests.kubeconfig.form import ABSENT, Connects, Form, Refuses, config, plugin, reply, script


def falls_back(namespace):
    return Connects("system:anonymous", namespace, through="fallback")


def behind(gateway, path=""):
    return {"server": f"https://127.0.0.1:${gateway}{path}", "certificate-authority": "$pki/ca.crt"}


def nested(depth):
    return [nested(depth - 1)] if depth else []


# The payload is {"exp":9999999999}, so kubectl has no cause to ask the issuer for another.
OIDC = {
    "id-token": "e30.eyJleHAiOjk5OTk5OTk5OTl9.x",
    "client-id": "id",
    "idp-issuer-url": "http://127.0.0.1:$plain",
}

FORMS = [
    Form(
        "no file in KUBECONFIG exists",
        None,
        Refuses(deckwatch="no file named by KUBECONFIG"),
        kubectl=falls_back("default"),
    ),
    Form(
        "no kubeconfig at all",
        None,
        Refuses(deckwatch="cannot find a cluster"),
        env={"KUBECONFIG": None},
        kubectl=falls_back("default"),
    ),
    Form(
        "an empty file",
        "",
        Refuses(deckwatch="current-context is not set"),
        kubectl=falls_back("default"),
    ),
    Form(
        "no current-context",
        config(current_context=ABSENT),
        Refuses(deckwatch="current-context is not set"),
        kubectl=falls_back("default"),
    ),
    Form(
        "a missing cluster",
        config(context={"cluster": "nope"}),
        Refuses(deckwatch='"nope" is not defined'),
        kubectl=falls_back("shop"),
    ),
    Form(
        "a user with no credentials",
        config(user={}),
        Refuses("Please enter Username", "no credentials"),
    ),
    Form(
        "interactiveMode Always",
        config(user=plugin(interactiveMode="Always")),
        Refuses("standard input is not a terminal", "interactiveMode is Always"),
        {"plugin": script(reply(token="$alice"))},
    ),
    Form(
        "an OIDC issuer without TLS",
        config(user={"auth-provider": {"name": "oidc", "config": OIDC}}),
        Refuses("must be logged in", "idp-issuer-url: the scheme must be https"),
    ),
    *(
        Form(
            f"a {key} client key",
            config(user={"client-certificate": f"$pki/{key}.crt", "client-key": f"$pki/{key}.key"}),
            Refuses(deckwatch="key"),
            kubectl=Connects(key),
        )
        for key in ["p521", "rsa1024"]
    ),
    *(
        Form(
            f"a {gateway} server certificate",
            config(behind(gateway)),
            Refuses(deckwatch="(?i)certificate|handshake", kind="unavailable"),
            kubectl=Connects(through=gateway),
        )
        for gateway in ["p521", "rsa1024", "marked"]
    ),
    Form(
        "an https proxy with tls-server-name",
        config(
            {
                "proxy-url": "https://127.0.0.1:$tls",
                "tls-server-name": "kubernetes",
                "certificate-authority": "ca",
            }
        ),
        Connects(through="tls"),
        {"ca": "$client_ca_pem$ca_pem"},
        kubectl=Refuses("proxyconnect.*kubernetes"),
    ),
    Form(
        "a proxy variable that is no URL",
        config({"server": "https://0.0.0.0:$port", "tls-server-name": "kubernetes"}),
        Refuses(deckwatch="HTTPS_PROXY"),
        env={"HTTPS_PROXY": "http://127.0.0.1:$proxy\x7f"},
        kubectl=Connects(),
    ),
    Form(
        "a file over 16 MiB",
        config(),
        Refuses(deckwatch="16 MiB"),
        encode=lambda text: text.encode().ljust(2**24 + 1),
        kubectl=Connects(),
    ),
    Form(
        "YAML over 64 levels",
        config(deep=nested(70)),
        Refuses(deckwatch="limits"),
        encode=lambda text: f"---\n{text}".encode(),
        kubectl=Connects(),
    ),
    Form(
        "a redirect",
        config(behind("tls", "/moved")),
        Refuses(deckwatch="307", kind="unavailable"),
        kubectl=Connects(through="tls"),
    ),
]


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.name)
def test_a_documented_difference_from_kubectl_holds(trial, form):
    trial.check(form)


def test_only_kubectl_asks_for_gzip(site, trial):
    trial.lay_out(Form("", config(behind("tls"))))
    for client, encoding in [(trial.kubectl, "gzip"), (trial.deckwatch, None)]:
        assert client() == Connects(through="tls")
        assert site.gateways["tls"].headers_seen[-1].get("accept-encoding") == encoding


def test_a_plugin_that_hangs_is_ended_while_kubectl_waits(trial):
    hangs = script("", "echo open your browser >&2; exec sleep 40")
    trial.lay_out(Form("", config(user=plugin()), files={"plugin": hangs}))
    with trial.start_kubectl() as kubectl:
        refusal = trial.deckwatch(timeout=35)
        assert kubectl.poll() is None
    assert refusal.kind == "unauthorized"
    assert "25 s" in refusal.deckwatch
    assert "open your browser" in refusal.deckwatch
