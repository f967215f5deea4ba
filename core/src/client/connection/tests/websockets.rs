//! WebSockets, through kube's client and over our transport.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::{SinkExt, StreamExt};
use tokio::net::TcpListener;
use tokio_tungstenite::tungstenite::Message;

use super::proxies::relay;
use super::server::{Authority, Server};
use super::*;
use crate::client::{Client, JSON, Limiter};

const TIMEOUT: Duration = Duration::from_secs(30);

fn client(connection: Connection) -> Client {
    Client::new(connection, TIMEOUT, Limiter::new(Duration::ZERO, 0))
}

fn request(path: &str) -> Request<Vec<u8>> {
    Request::get(path).body(Vec::new()).unwrap()
}

async fn assert_echoes(client: &Client) {
    let mut socket = client.websocket(request("/echo"), None).await.unwrap().into_stream();
    socket.send(Message::binary("hello")).await.unwrap();
    assert_eq!(socket.next().await.unwrap().unwrap(), Message::binary("hello"));
}

#[tokio::test]
async fn a_websocket_has_its_own_connection_with_the_users_credentials() {
    let server = Server::start("h2,http/1.1").await;
    let identity = server.authority.issue("me");
    let user = json!({
        "token": "SECRET",
        "as": "other",
        "client-certificate-data": BASE64_STANDARD.encode(identity.certificate.pem()),
        "client-key-data": BASE64_STANDARD.encode(identity.key.serialize_pem()),
    });
    let client = client(Home::new().connect(server.cluster(&[]), user));
    client.fetch(Ok(request("/")), JSON, TIMEOUT).await.unwrap();

    assert_echoes(&client).await;
    let seen = server.last();
    assert_eq!(seen.head.version, http::Version::HTTP_11);
    assert_eq!(seen.head.headers["authorization"], "Bearer SECRET");
    assert_eq!(seen.head.headers["impersonate-user"], "other");
    assert_eq!(seen.certificate.as_ref(), Some(identity.certificate.der()));

    client.fetch(Ok(request("/")), JSON, TIMEOUT).await.unwrap();
    assert_eq!(server.last().head.version, http::Version::HTTP_2);
    assert_eq!(server.connections().opened, 2);
}

#[tokio::test]
async fn a_websocket_is_asked_for_again_with_a_renewed_token() {
    let server = Server::start("h2,http/1.1").await;
    let home = Home::new();
    let user = json!({ "tokenFile": home.write("token", "stale") });
    let client = client(home.connect(server.cluster(&[]), user));
    home.write("token", "fresh");
    // Handles run their requests as tasks.
    tokio::spawn(async move { assert_echoes(&client).await }).await.unwrap();
    assert_eq!(server.authorizations(), ["Bearer stale", "Bearer fresh"]);
}

#[tokio::test]
async fn a_websocket_tunnels_through_a_proxy_whose_login_the_server_never_sees() {
    for secure in [true, false] {
        let server = if secure {
            Server::start("h2,http/1.1").await
        } else {
            Server::with(Authority::new(), None).await
        };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = format!("http://me:pw@{}", listener.local_addr().unwrap());
        let target = server.address;
        let greeting = format!(
            "CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Basic bWU6cHc=\r\n\r\n"
        );
        let relayed = tokio::spawn(async move {
            let near = listener.accept().await.unwrap().0;
            relay(near, &[(greeting.as_bytes(), b"HTTP/1.1 200 OK\r\n\r\n")], target).await;
        });
        let cluster = server.cluster(&[("proxy-url", &proxy)]);
        assert_echoes(&client(Home::new().connect(cluster, token()))).await;
        relayed.await.unwrap();
        assert_eq!(server.last().head.uri, "/echo");
        assert!(!server.last().head.headers.contains_key("proxy-authorization"));
    }
}

#[tokio::test]
async fn a_websocket_that_fails_says_why_and_is_not_asked_for_again() {
    let server = Server::start("h2,http/1.1").await;
    let client = client(Home::new().connect(server.cluster(&[]), token()));
    for (path, kind, text) in [
        ("/forbidden", ErrorKind::Forbidden, "no exec for you (403 Forbidden)"),
        ("/reset", ErrorKind::Unavailable, "no response from"),
        ("/", ErrorKind::Unavailable, "failed to switch protocol: 200 OK"),
    ] {
        assert_error(&client.websocket(request(path), None).await.err().unwrap(), kind, &[text]);
    }
    assert_eq!(server.authorizations().len(), 3);
}
