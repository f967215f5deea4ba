//! Choosing a proxy, and going through one.

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use super::server::{Authority, Server};
use super::*;
use crate::client::connection::transport::Proxy;
use crate::client::connection::url::Url;

fn chosen(server: &str, variables: &[(&str, &str)]) -> Option<String> {
    let server = Url::parse(server, &["http", "https"]).unwrap();
    let var = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|v| v.1.to_owned());
    Proxy::from_variables(&server, var).unwrap().map(|proxy| proxy.url.as_str().to_owned())
}

#[test]
fn the_servers_scheme_picks_the_variable() {
    let variables = [("https_proxy", "me:pw@p.test:3"), ("ALL_PROXY", "all.test")];
    assert_eq!(chosen("https://a.test", &variables).unwrap(), "http://p.test:3");
    assert_eq!(chosen("http://a.test", &variables), None);
}

#[test]
fn loopback_and_no_proxy_entries_are_reached_directly() {
    for (host, no_proxy, direct) in [
        ("localhost", "", true),
        ("127.0.0.2", "", true),
        ("[::1]", "", true),
        ("api.a.test", "b.test,", false),
        ("api.a.test", "b.test, A.test,", true),
        ("api.a.test", "*.a.test", true),
        ("a.test", ".a.test", false),
        ("data.test", "a.test", false),
        ("a.test", "a.test:443", true),
        ("a.test:6443", "a.test:443", false),
        ("a.test", "*", true),
        ("192.0.2.7", "192.0.2.0/24", true),
        ("192.0.2.7", "192.0.2.8,2.7", false),
        ("[fd00::1]", "fd00::/8", true),
        ("[fd00::1]", "fd00:0::1", true),
        ("[fd00::1]", "[fd00::1]:443", true),
    ] {
        let variables = [("HTTPS_PROXY", "p.test"), ("NO_PROXY", no_proxy)];
        let proxy = chosen(&format!("https://{host}"), &variables);
        assert_eq!(proxy.is_none(), direct, "{host} with NO_PROXY={no_proxy}");
    }
}

/// Checks the client's side of a proxy's greeting, then relays to `target`.
pub(super) async fn relay(
    mut client: impl AsyncRead + AsyncWrite + Unpin,
    dialogue: &[(&[u8], &[u8])],
    target: std::net::SocketAddr,
) {
    for (expected, answer) in dialogue {
        let mut heard = vec![0; expected.len()];
        client.read_exact(&mut heard).await.unwrap();
        assert_eq!(heard, *expected);
        client.write_all(answer).await.unwrap();
    }
    let _ = copy_bidirectional(&mut client, &mut TcpStream::connect(target).await.unwrap()).await;
}

#[tokio::test]
async fn each_kind_of_proxy_gets_its_login_and_resolves_the_servers_name() {
    const CONNECT: &[(&[u8], &[u8])] = &[(
        b"CONNECT api.test:443 HTTP/1.1\r\nHost: api.test:443\r\n\
          Proxy-Authorization: Basic bWU6cEB3\r\n\r\n",
        b"HTTP/1.1 200 OK\r\n\r\n",
    )];
    const SOCKS: &[(&[u8], &[u8])] = &[
        (b"\x05\x01\x02", b"\x05\x02"),
        (b"\x01\x02me\x03p@w", b"\x01\x00"),
        (b"\x05\x01\x00\x03\x08api.test\x01\xbb", b"\x05\x00\x00\x01\0\0\0\0\0\0"),
    ];
    for (scheme, dialogue) in [("http", CONNECT), ("https", CONNECT), ("socks5", SOCKS)] {
        let server = Server::start("h2").await;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = format!("{scheme}://me:p%40w@{}", listener.local_addr().unwrap());
        let tls = server.authority.acceptor(&server.authority.issue("127.0.0.1"), "http/1.1");
        let target = server.address;
        tokio::spawn(async move {
            let client = listener.accept().await.unwrap().0;
            match scheme {
                "https" => relay(tls.accept(client).await.unwrap(), dialogue, target).await,
                _ => relay(client, dialogue, target).await,
            }
        });

        let mut home = Home::new();
        home.set("NO_PROXY", "*");
        let cluster = server.cluster(&[
            ("server", "https://api.test"),
            ("tls-server-name", "127.0.0.1"),
            ("proxy-url", &proxy),
        ]);
        get(&home.connect(cluster, token()), "/").await.unwrap();
    }
}

#[tokio::test]
async fn a_request_to_an_http_server_is_handed_to_the_proxy_whole() {
    let mut home = Home::new();
    let proxy = Server::with(Authority::new(), None).await;
    home.set("HTTP_PROXY", format!("me:pw@{}", proxy.address));
    get(&home.connect(json!({"server": "http://api.test"}), token()), "/api").await.unwrap();
    let head = proxy.last().head;
    assert_eq!(head.uri, "http://api.test/api");
    assert_eq!(head.headers["proxy-authorization"], "Basic bWU6cHc=");
}
