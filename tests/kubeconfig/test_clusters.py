"""Reaching and verifying a server."""

import pytest

from tests.kubeconfig.form import ABSENT, Connects, Form, Refuses, config

NO_CA = {"certificate-authority": ABSENT}
ANONYMOUS = "system:anonymous"
PROXY = "http://127.0.0.1:$proxy"
PROXIED = Connects(through="proxy")
# The kernel takes this address to loopback, but proxy rules do not count it as such.
REMOTE = {"server": "https://0.0.0.0:$port", "tls-server-name": "kubernetes"}


def cluster(name, fields, outcome=None, **rest):
    return Form(name, config(fields), outcome or Connects(), **rest)


def bypassing(name, no_proxy, outcome=None):
    return cluster(name, REMOTE, outcome, env={"HTTPS_PROXY": PROXY, "NO_PROXY": no_proxy})


SERVERS = [
    cluster("a trailing slash", {"server": "https://127.0.0.1:$port/"}),
    *(
        cluster(
            f"the path prefix {path}",
            {
                "server": f"https://127.0.0.1:$prefixed{path}",
                "certificate-authority": "$pki/ca.crt",
            },
            Connects(through="prefixed"),
        )
        for path in ["/k8s/clusters/one", "/k8s/clusters/one/"]
    ),
    cluster(
        "a token with an http server",
        {"server": "http://127.0.0.1:$plain"},
        Connects(ANONYMOUS, through="plain"),
    ),
    cluster(
        "a server with no scheme",
        {"server": "127.0.0.1:$plain"} | NO_CA,
        Connects(ANONYMOUS, through="plain"),
    ),
    cluster(
        "an IPv6 server",
        {"server": "https://[::ffff:127.0.0.1]:$port", "tls-server-name": "kubernetes"},
    ),
]

TRUST = [
    cluster("CA data", NO_CA | {"certificate-authority-data": "$ca_data"}),
    cluster("a CA bundle", {"certificate-authority": "ca"}, files={"ca": "$client_ca_pem$ca_pem"}),
    cluster(
        "the server's own certificate as CA",
        {"certificate-authority": "ca"},
        files={"ca": "$leaf_pem"},
    ),
    cluster(
        "a self-signed server that is marked as a CA",
        {
            "server": "https://127.0.0.1:$self_signed",
            "certificate-authority": "$pki/self-signed.crt",
        },
        Connects(through="self_signed"),
    ),
    cluster("insecure-skip-tls-verify", NO_CA | {"insecure-skip-tls-verify": True}),
    cluster("tls-server-name", {"tls-server-name": "kubernetes.default.svc"}),
    cluster(
        "a wrong tls-server-name",
        {"tls-server-name": "wrong"},
        Refuses("not wrong", "not valid for", "unavailable"),
    ),
    cluster(
        "another CA",
        {"certificate-authority": "$pki/ca.crt"},
        Refuses("unknown authority", "(?i)issuer|authority", "unavailable"),
    ),
    cluster(
        "a CA with insecure-skip-tls-verify",
        {"insecure-skip-tls-verify": True},
        Refuses("insecure flag", "insecure-skip-tls-verify"),
    ),
    cluster(
        "a CA as both file and data",
        {"certificate-authority-data": "$ca_data"},
        Refuses("both specified", "both certificate-authority"),
    ),
    cluster(
        "a missing CA file",
        {"certificate-authority": "missing"},
        Refuses("unable to read certificate-authority", "missing"),
    ),
    cluster(
        "a CA that is not PEM",
        {"certificate-authority": "ca"},
        Refuses("root certificates", "certificate"),
        files={"ca": "text"},
    ),
    cluster(
        "CA data that is not base64",
        NO_CA | {"certificate-authority-data": "?"},
        Refuses("base64", "base64"),
    ),
]

PROXIES = [
    cluster("proxy-url, even to loopback", {"proxy-url": PROXY}, PROXIED),
    cluster(
        "proxy-url over the environment",
        REMOTE | {"proxy-url": PROXY},
        PROXIED,
        env={"HTTPS_PROXY": "http://127.0.0.1:$other_proxy", "NO_PROXY": "*"},
    ),
    cluster(
        "proxy-url of an unknown scheme",
        {"proxy-url": "ftp://127.0.0.1:$proxy"},
        Refuses("unsupported scheme", "proxy-url"),
    ),
    cluster("HTTPS_PROXY", REMOTE, PROXIED, env={"HTTPS_PROXY": PROXY}),
    cluster("https_proxy with no scheme", REMOTE, PROXIED, env={"https_proxy": "127.0.0.1:$proxy"}),
    cluster("HTTPS_PROXY and a loopback server", {}, env={"HTTPS_PROXY": PROXY}),
    cluster("HTTP_PROXY and an https server", REMOTE, env={"HTTP_PROXY": PROXY}),
    cluster(
        "HTTP_PROXY and an http server",
        {"server": "http://0.0.0.0:$plain"},
        Connects(ANONYMOUS, through="proxy"),
        env={"HTTP_PROXY": PROXY},
    ),
    bypassing("NO_PROXY with a star", "*"),
    bypassing("NO_PROXY with domains and the address", "example.com, .example.org, 0.0.0.0"),
    bypassing("NO_PROXY with the port", "0.0.0.0:$port"),
    bypassing("NO_PROXY with another port", "0.0.0.0:$plain", PROXIED),
    bypassing("NO_PROXY with the CIDR", "0.0.0.0/8,"),
    bypassing("NO_PROXY with another CIDR", "192.0.2.0/24", PROXIED),
    bypassing("NO_PROXY with the TLS name and a trailing comma", "kubernetes,", PROXIED),
]


@pytest.mark.parametrize("form", SERVERS + TRUST + PROXIES, ids=lambda form: form.name)
def test_a_server_is_reached_as_kubectl_reaches_it(trial, form):
    trial.check(form)


@pytest.mark.parametrize("client", ["kubectl", "deckwatch"])
def test_a_proxy_gets_its_own_login_and_not_the_token(site, trial, client):
    trial.lay_out(cluster("", {"proxy-url": "http://me:p%40ss@127.0.0.1:$proxy"}))
    assert getattr(trial, client)() == PROXIED
    headers = site.gateways["proxy"].headers_seen[0]
    assert headers["proxy-authorization"] == "Basic bWU6cEBzcw=="
    assert "authorization" not in headers
