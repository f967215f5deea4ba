"""Tokens, certificates, impersonation and exec plugins."""

import pytest

from tests.kubeconfig.form import (
    ABSENT,
    BOB,
    V1,
    Connects,
    Form,
    Refuses,
    config,
    plugin,
    reply,
    script,
)

TOKEN = {"token": "$alice"}
PRINTS_TOKEN = script(reply(token="$alice"))
AUTHENTICATED = "system:authenticated"


def user(name, fields, outcome=None, **files):
    return Form(name, config(user=fields), outcome or Connects(), files)


def pair(certificate, key):
    return {"client-certificate": f"$pki/{certificate}", "client-key": f"$pki/{key}"}


def failing(name, program, kubectl, deckwatch):
    return user(name, plugin(), Refuses(kubectl, deckwatch, "unauthorized"), plugin=program)


TOKENS = [
    user("tokenFile with a trailing newline", {"tokenFile": "token"}, token="$alice\n"),
    user("tokenFile with spaces and CRLF", {"tokenFile": "token"}, token=" $alice \r\n"),
    user("tokenFile over token", TOKEN | {"tokenFile": "token"}, Connects(BOB), token="$bob"),
    user("a missing tokenFile with a token", TOKEN | {"tokenFile": "missing"}),
    user("a missing tokenFile", {"tokenFile": "missing"}, Refuses("no such file", "token file")),
    user(
        "an empty tokenFile",
        {"tokenFile": "token"},
        Refuses("Please enter Username", "empty"),
        token="",
    ),
    user(
        "a wrong token",
        {"token": "wrong"},
        Refuses("must be logged in", "(?i)unauthorized|credentials", "unauthorized"),
    ),
    user(
        "a token with a password",
        TOKEN | {"username": "me", "password": "word"},
        Refuses("more than one authentication", "both a token and"),
    ),
    user(
        "a password, which this server ignores",
        {"username": "me", "password": "word"},
        Connects("system:anonymous"),
    ),
    Form(
        "a missing user",
        config(context={"user": "nope"}),
        Refuses("Please enter Username", '"nope" is not defined'),
    ),
]

CERTIFICATES = [
    user("RSA in PKCS 8", pair("rsa.crt", "rsa.key"), Connects("rsa")),
    user("RSA in PKCS 1", pair("rsa.crt", "rsa-pkcs1.key"), Connects("rsa")),
    user("P-256 in PKCS 8", pair("p256.crt", "p256.key"), Connects("p256")),
    user("P-256 in SEC 1", pair("p256.crt", "p256-sec1.key"), Connects("p256")),
    user("P-256 after its parameters", pair("p256.crt", "p256-parameters.key"), Connects("p256")),
    user("P-256 with no public point", pair("p256.crt", "p256-no-public.key"), Connects("p256")),
    user("P-384", pair("p384.crt", "p384.key"), Connects("p384")),
    user("Ed25519", pair("ed25519.crt", "ed25519.key"), Connects("ed25519")),
    user("an X.509 v1 certificate", pair("v1.crt", "v1.key"), Connects("v1")),
    user("one file for both", pair("p256-both.pem", "p256-both.pem"), Connects("p256")),
    user("text before the PEM", pair("p256-described.crt", "p256.key"), Connects("p256")),
    user(
        "certificate data",
        {"client-certificate-data": "$certificate_data", "client-key-data": "$key_data"},
        Connects("p256"),
    ),
    user(
        "relative certificate files",
        {"client-certificate": "crt", "client-key": "./key"},
        Connects("p256"),
        crt="$certificate_pem",
        key="$key_pem",
    ),
    user("a certificate with a token", TOKEN | pair("p256.crt", "p256.key"), Connects("p256")),
    user("another certificate's key", pair("p256.crt", "v1.key"), Refuses("does not match", "key")),
    user("an encrypted key", pair("p256.crt", "p256-encrypted.key"), Refuses("private key", "key")),
    user(
        "a certificate with no key",
        {"client-certificate": "$pki/p256.crt"},
        Refuses("client-key", "no client-key"),
    ),
]

IMPERSONATION = [
    user(
        "as a name that is not ASCII",
        TOKEN | {"as": "ève"},
        Connects(acting_as={"username": "ève", "groups": [AUTHENTICATED]}),
    ),
    user(
        "as",
        TOKEN | {"as": "eve"},
        Connects(acting_as={"username": "eve", "groups": [AUTHENTICATED]}),
    ),
    user(
        "as with a uid, groups and extras",
        TOKEN
        | {
            "as": "eve",
            "as-uid": "7",
            "as-groups": ["a", "b"],
            "as-user-extra": {"example.com/why": ["x", "y"]},
        },
        Connects(
            acting_as={
                "username": "eve",
                "uid": "7",
                "groups": ["a", "b", AUTHENTICATED],
                "extra": {"example.com/why": ["x", "y"]},
            }
        ),
    ),
    user(
        "as-groups without as",
        TOKEN | {"as-groups": ["a"]},
        Refuses("without impersonating a user", "need `as`"),
    ),
]

PLUGINS = [
    user("a plugin with a relative path", plugin(), plugin=PRINTS_TOKEN),
    Form(
        "a plugin in PATH",
        config(user=plugin(command="plugin")),
        files={"bin/plugin": PRINTS_TOKEN},
        env={"PATH": "$here/bin:/usr/bin:/bin"},
    ),
    user(
        "a plugin with env",
        plugin(env=[{"name": "GIVEN", "value": "$alice"}]),
        plugin=script(reply(token="$GIVEN")),
    ),
    user("a plugin with args", plugin(args=["a b", "$alice"]), plugin=script(reply(token="$2"))),
    user("a plugin with null args and env", plugin(args=None, env=None), plugin=PRINTS_TOKEN),
    user(
        "a v1beta1 plugin",
        plugin(apiVersion=f"{V1}beta1", interactiveMode=ABSENT),
        plugin=script(reply(f"{V1}beta1", token="$alice")),
    ),
    user(
        "a plugin that gives a certificate",
        plugin(),
        Connects("p256"),
        plugin=script(
            reply(clientCertificateData="$certificate_quoted", clientKeyData="$key_quoted")
        ),
    ),
    user(
        "a plugin that is told of the cluster and has no terminal",
        plugin(provideClusterInfo=True, interactiveMode="IfAvailable"),
        plugin=script(
            reply(token="$alice"),
            """test -t 0 && exit 1
            echo "$KUBERNETES_EXEC_INFO" | grep '"interactive":false' | grep -q :$port || exit 1""",
        ),
    ),
    user("a token over a plugin", plugin() | {"token": "$bob"}, Connects(BOB), plugin=PRINTS_TOKEN),
    user(
        "a v1 plugin with no interactiveMode",
        plugin(interactiveMode=ABSENT),
        Refuses("interactiveMode must be", "interactiveMode"),
    ),
    user(
        "a v1alpha1 plugin",
        plugin(apiVersion=f"{V1}alpha1"),
        Refuses("invalid apiVersion", "not supported"),
    ),
    user(
        "a missing plugin",
        plugin(command="no-such-plugin", installHint="see the wiki"),
        Refuses("see the wiki", "see the wiki", "unauthorized"),
    ),
    failing(
        "a plugin that fails",
        script("", "echo log in >&2; exit 3"),
        "exit code 3",
        "stderr: log in",
    ),
    failing(
        "a plugin that prints the wrong version",
        script(reply(f"{V1}beta1", token="$alice"), "echo too old >&2"),
        "plugin returned version",
        "v1beta1.*stderr: too old",
    ),
    failing("a plugin that prints no JSON", script("Welcome!"), "decoding stdout", "bad output"),
    failing(
        "a plugin that gives no credential",
        script(reply()),
        "didn't return a token",
        "needs a token",
    ),
]


@pytest.mark.parametrize(
    "form", TOKENS + CERTIFICATES + IMPERSONATION + PLUGINS, ids=lambda form: form.name
)
def test_a_user_is_who_kubectl_takes_it_for(trial, form):
    trial.check(form)
