"""The `oidc` auth provider, beside kubectl, with an issuer that the real server trusts."""

import base64
import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

import deckwatch.blocking
from tests.kubeconfig.form import ALICE, Connects, Form, Refuses, config
from tests.kubeconfig.issuer import CLIENT, SECRET, USER
from tests.support.waiting import eventually_blocking

CONNECTS = Connects(USER)


@pytest.fixture
def issuer(site, trial):
    site.issuer.refreshes, site.issuer.lifetime, site.issuer.takes_header = 0, 3600, True
    site.issuer.refusals = 0
    # The server fetches the issuer's keys some time after it starts.
    trial.lay_out(Form("", config(user={"token": site.issuer.id_token(60)})))
    eventually_blocking(lambda: trial.kubectl() == CONNECTS)
    return site.issuer


def form(issuer, changes=None, user=None, **top):
    settings = {
        "idp-issuer-url": issuer.url,
        "idp-certificate-authority": "$pki/ca.crt",
        "client-id": CLIENT,
        "client-secret": SECRET,
        "id-token": issuer.id_token(-60),
        "refresh-token": issuer.refresh_token(),
    }
    settings = {key: it for key, it in (settings | (changes or {})).items() if it is not None}
    provider = {"auth-provider": {"name": "oidc", "config": settings}}
    return Form("", config(user=provider | (user or {}), **top), CONNECTS)


def saved(trial):
    return yaml.safe_load((trial.folder / "config").read_text())


def settings_in(document):
    return document["users"][0]["user"]["auth-provider"]["config"]


def ask(cluster):
    with pytest.raises(deckwatch.ForbiddenError, match=USER):
        cluster.resource("configmaps").get("any")


def test_a_valid_token_is_sent_and_the_file_is_left_alone(trial, issuer):
    trial.check(form(issuer, {"id-token": issuer.id_token(600)}))
    assert issuer.refreshes == 0 and (trial.folder / "config").read_text().startswith("{")


@pytest.mark.parametrize("takes_header", [True, False])
@pytest.mark.parametrize("changes", [{}, {"id-token": None}], ids=["expired", "absent"])
def test_refreshed_tokens_are_saved_for_kubectl_and_nothing_else_changes(
    trial, issuer, changes, takes_header
):
    odd = {"no": "yes", "0644": ["1e3", "~", "a: b\n#c ", "\N{SHIP}", 1.5, None, {}, []]}
    trial.lay_out(form(issuer, changes, extensions=[{"name": "odd", "extension": odd}]))
    (file := trial.folder / "config").rename(trial.folder / "target")
    file.symlink_to("target")
    file.chmod(0o640)
    before, issuer.takes_header = json.loads(file.read_text()), takes_header

    assert (trial.deckwatch(), trial.kubectl(), issuer.refreshes) == (CONNECTS, CONNECTS, 1)
    after = saved(trial)
    assert settings_in(after)["refresh-token"] in issuer.refresh_tokens
    settings_in(before).update({it: settings_in(after)[it] for it in ("id-token", "refresh-token")})
    assert after == before and file.is_symlink() and file.stat().st_mode & 0o777 == 0o640
    assert not (trial.folder / "config.lock").exists()


def test_the_authority_may_be_inline(site, trial, issuer):
    data = base64.b64encode((site.pki / "ca.crt").read_bytes()).decode()
    changes = {"idp-certificate-authority": None, "idp-certificate-authority-data": data}
    trial.lay_out(form(issuer, changes))
    assert trial.deckwatch() == CONNECTS


def test_a_token_wins(trial, issuer):
    laid_out = form(issuer, user={"token": "$alice"})
    laid_out.outcome = Connects(ALICE)
    trial.check(laid_out)


def test_it_takes_turns_with_kubectl_at_one_refresh_token(trial, issuer):
    issuer.lifetime = 9  # Within the margin, so that each request refreshes.
    trial.lay_out(form(issuer))
    with deckwatch.blocking.connect() as cluster:
        for _ in range(2):
            ask(cluster)
            assert trial.kubectl() == CONNECTS


def test_clusters_on_one_file_refresh_once(trial, issuer):
    trial.lay_out(form(issuer))
    with (
        deckwatch.blocking.connect() as one,
        deckwatch.blocking.connect() as other,
        ThreadPoolExecutor() as pool,
    ):
        list(pool.map(ask, [one, other] * 3))
    assert issuer.refreshes == 1


def test_tokens_that_cannot_be_saved_stay_in_memory(trial, issuer, logs):
    issuer.lifetime = 11
    trial.lay_out(form(issuer))
    before = saved(trial)
    (trial.folder / "config.lock").touch()
    with deckwatch.blocking.connect() as cluster:
        eventually_blocking(lambda: ask(cluster) or issuer.refreshes >= 2)
    eventually_blocking(lambda: "config.lock exists" in logs(logging.WARNING))
    assert saved(trial) == before

    (trial.folder / "config.lock").unlink()
    issuer.lifetime = 3600
    assert (trial.deckwatch(), trial.kubectl()) == (CONNECTS, CONNECTS)


def test_a_new_login_is_picked_up_from_a_file_that_cannot_be_written(trial, issuer):
    issuer.lifetime = 9
    trial.lay_out(form(issuer))
    (trial.folder / "config.lock").touch()
    with deckwatch.blocking.connect() as cluster:
        ask(cluster)
        issuer.refresh_tokens.clear()
        trial.lay_out(form(issuer, {"id-token": issuer.id_token(600)}))
        ask(cluster)


def test_a_refused_token_is_not_sent_again_for_each_request(trial, issuer):
    trial.lay_out(form(issuer, {"refresh-token": "SPENT"}))
    with deckwatch.blocking.connect() as cluster:
        for _ in range(20):
            with pytest.raises(deckwatch.UnauthorizedError, match="invalid_grant"):
                cluster.resource("configmaps").get("any")
        assert issuer.refusals < 10
        trial.lay_out(form(issuer))
        ask(cluster)


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"refresh-token": None}, Refuses("without refresh-token", "no refresh-token")),
        ({"refresh-token": "SPENT"}, Refuses("failed to refresh", "400.*invalid_grant")),
        ({"id-token": "SPENT"}, Refuses("not a valid JWT", "not a JWT")),
        ({"idp-certificate-authority": None}, Refuses("unknown authority", "certificate")),
    ],
)
def test_a_failure_names_its_cause_and_no_token(trial, issuer, changes, outcome):
    kind = "unavailable" if "idp-certificate-authority" in changes else "unauthorized"
    laid_out = form(issuer, changes)
    laid_out.outcome = Refuses(outcome.kubectl, outcome.deckwatch, kind)
    trial.check(laid_out)
    assert "SPENT" not in trial.deckwatch().deckwatch
