//! Tokens, passwords and certificate files, and their rotation.

use super::server::{Authority, Identity, Server};
use super::*;

const MINUTE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn a_token_file_wins_is_trimmed_and_is_reread_each_minute() {
    let home = Home::new();
    let server = Server::start("http/1.1").await;
    home.write("token", "one\n");
    let connection = home.connect(server.cluster(&[]), json!({"token": "x", "tokenFile": "token"}));
    home.write("token", "two\r\n");
    get(&connection, "/").await.unwrap();
    skip(MINUTE).await;
    get(&connection, "/").await.unwrap();
    home.write("token", "");
    skip(MINUTE).await;
    get(&connection, "/").await.unwrap();
    assert_eq!(server.authorizations(), ["Bearer one", "Bearer two", "Bearer two"]);
}

#[tokio::test]
async fn a_401_is_retried_once_and_only_with_a_changed_token() {
    let home = Home::new();
    let server = Server::start("h2").await;
    home.write("token", "stale");
    let connection = home.connect(server.cluster(&[]), json!({"tokenFile": "token"}));
    assert_eq!(get(&connection, "/").await.unwrap().status(), 401);
    home.write("token", "new");
    assert_eq!(get(&connection, "/").await.unwrap().status(), 200);
    assert_eq!(server.authorizations(), ["Bearer stale", "Bearer stale", "Bearer new"]);
    assert_eq!(server.connections().opened, 1);
}

#[tokio::test]
async fn a_token_is_not_sent_to_an_http_server() {
    let server = Server::with(Authority::new(), None).await;
    get(&Home::new().connect(server.cluster(&[]), token()), "/").await.unwrap();
    assert_eq!(server.authorizations(), [""]);
}

#[tokio::test]
async fn a_password_and_impersonation_become_headers() {
    let server = Server::start("h2").await;
    let user = json!({
        "username": "me", "password": "pw",
        "as": "bob", "as-uid": "7", "as-groups": ["a", "b"], "as-user-extra": {"x/y": ["z"]},
    });
    get(&Home::new().connect(server.cluster(&[]), user), "/").await.unwrap();
    let headers = server.last().head.headers;
    assert_eq!(headers["authorization"], "Basic bWU6cHc=");
    assert_eq!(headers["impersonate-user"], "bob");
    assert_eq!(headers["impersonate-uid"], "7");
    assert_eq!(headers["impersonate-extra-x%2fy"], "z");
    assert!(headers.get_all("impersonate-group").iter().eq(["a", "b"]));
}

#[tokio::test]
async fn a_rotated_certificate_gets_a_new_connection_and_the_old_one_drains() {
    let home = Home::new();
    let server = Server::start("h2").await;
    let old = server.authority.issue("old");
    let new = server.authority.issue("new");
    let presents =
        |who: &Identity| server.last().certificate.as_ref() == Some(who.certificate.der());
    home.write("crt", old.certificate.pem());
    home.write("key", old.key.serialize_pem());
    let user = json!({"client-certificate": "crt", "client-key": "key"});
    let connection = home.connect(server.cluster(&[]), user);

    home.write("crt", new.certificate.pem());
    skip(MINUTE).await;
    let watch = get(&connection, "/watch").await.unwrap();
    assert!(presents(&old), "half of a rotation is ignored");

    home.write("key", new.key.serialize_pem());
    skip(MINUTE).await;
    get(&connection, "/").await.unwrap();
    assert!(presents(&new));
    assert_eq!(server.connections().closed, 0);
    drop(watch);
    server.closed(1).await;
}
