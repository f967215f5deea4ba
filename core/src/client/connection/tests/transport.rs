//! Sharing connections, and noticing that they fail.

use futures::future::try_join_all;
use http::Version;
use http_body_util::BodyExt;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::server::{Authority, MAX_STREAMS, Server};
use super::*;

async fn start(protocol: &str) -> (Server, Connection) {
    let server = Server::start(protocol).await;
    let connection = Home::new().connect(server.cluster(&[]), token());
    (server, connection)
}

fn connect_to(address: std::net::SocketAddr) -> Connection {
    let cluster = json!({"server": format!("https://{address}"), "insecure-skip-tls-verify": true});
    Home::new().connect(cluster, token())
}

#[tokio::test]
async fn requests_go_below_the_servers_path_over_either_protocol() {
    for (protocol, version) in [("h2", Version::HTTP_2), ("http/1.1", Version::HTTP_11)] {
        let server = Server::start(protocol).await;
        let cluster = server.cluster(&[("server", &format!("{}/k8s/c-1/", server.url()))]);
        let connection = Home::new().connect(cluster, token());
        let sending = tokio::spawn(async move { get(&connection, "/api?a=b%2Fc").await });
        assert_eq!(sending.await.unwrap().unwrap().version(), version);
        let head = server.last().head;
        assert_eq!(head.uri.path_and_query().unwrap(), "/k8s/c-1/api?a=b%2Fc");
        assert_eq!(head.headers["user-agent"], concat!("deckwatch/", env!("CARGO_PKG_VERSION")));
        assert!(!head.headers.contains_key("accept-encoding"));
    }
}

#[tokio::test]
async fn many_first_requests_share_one_connection_and_a_separate_one_does_not() {
    let (server, connection) = start("h2").await;
    try_join_all((0..MAX_STREAMS).map(|_| get(&connection, "/"))).await.unwrap();
    assert_eq!(server.connections().opened, 1);
    get(&connection.separate(), "/").await.unwrap();
    assert_eq!(server.connections().opened, 2);
}

#[tokio::test]
async fn watches_past_the_stream_limit_get_more_connections_which_close_afterwards() {
    let (server, connection) = start("h2").await;
    let watches = (0..=2 * MAX_STREAMS).map(|_| get(&connection, "/watch"));
    drop(try_join_all(watches).await.unwrap());
    assert_eq!(server.connections().opened, 3);
    get(&connection, "/").await.unwrap();
    server.closed(2).await;
}

#[tokio::test]
async fn http1_connections_are_reused_but_never_waited_for() {
    let (server, connection) = start("http/1.1").await;
    let _watches = try_join_all((0..3).map(|_| get(&connection, "/watch"))).await.unwrap();
    for _ in 0..5 {
        get(&connection, "/").await.unwrap().into_body().collect().await.unwrap();
    }
    assert_eq!(server.connections().opened, 4);
}

#[tokio::test]
async fn a_connection_that_the_server_winds_down_is_replaced_unseen() {
    let (server, connection) = start("h2").await;
    get(&connection, "/").await.unwrap();
    server.go_away();
    server.closed(1).await;
    get(&connection, "/").await.unwrap();
    assert_eq!(server.connections().opened, 2);
}

#[tokio::test]
async fn dropping_the_last_handle_closes_the_connection() {
    let (server, connection) = start("h2").await;
    get(&connection, "/").await.unwrap();
    drop(connection);
    server.closed(1).await;
}

#[tokio::test]
async fn a_request_that_gets_no_response_may_have_been_sent_and_is_not_repeated() {
    for protocol in ["h2", "http/1.1"] {
        let (server, connection) = start(protocol).await;
        let failure = get(&connection, "/reset").await.unwrap_err();
        assert_error(&failure.error, ErrorKind::Unavailable, &[&server.url()]);
        assert!(failure.maybe_sent);
        assert_eq!(server.authorizations().len(), 1);
    }
}

#[tokio::test]
async fn a_refused_connection_is_named_and_was_not_sent() {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let connection = connect_to(socket.local_addr().unwrap());
    drop(socket);
    let failure = get(&connection, "/").await.unwrap_err();
    assert_error(&failure.error, ErrorKind::Unavailable, &["refused"]);
    assert!(!failure.maybe_sent);
}

#[tokio::test(start_paused = true)]
async fn all_who_wait_for_a_stalled_handshake_time_out_together() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let connection = connect_to(listener.local_addr().unwrap());
    let started = Instant::now();
    for result in futures::future::join_all((0..3).map(|_| get(&connection, "/"))).await {
        assert_error(&result.unwrap_err().error, ErrorKind::Timeout, &[]);
    }
    assert_eq!(started.elapsed().as_secs(), 10);
}

#[tokio::test]
async fn a_silent_connection_fails_within_ten_seconds_and_is_replaced() {
    let server = Server::start("h2").await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let target = server.address;
    let connection = connect_to(listener.local_addr().unwrap());
    let (silence, silenced) = oneshot::channel::<()>();
    tokio::spawn(async move {
        let accept = async || {
            (listener.accept().await.unwrap().0, TcpStream::connect(target).await.unwrap())
        };
        let mut first = accept().await;
        tokio::select! {
            _ = copy_bidirectional(&mut first.0, &mut first.1) => {}
            _ = silenced => {}
        }
        let mut second = accept().await;
        let _ = copy_bidirectional(&mut second.0, &mut second.1).await;
    });

    let watch = get(&connection, "/watch").await.unwrap();
    drop(silence);
    tokio::time::pause();
    let started = Instant::now();
    let error = watch.into_body().collect().await.unwrap_err();
    assert!(started.elapsed() < Duration::from_secs(10));
    assert_error(&error, ErrorKind::Timeout, &["went silent"]);
    tokio::time::resume();
    get(&connection, "/").await.unwrap();
}

/// Answers a connection's first request with `refusal`, and those on later connections with 200.
async fn refusing_server(refusal: &'static [u8]) -> std::net::SocketAddr {
    let authority = Authority::new();
    let tls = authority.acceptor(&authority.issue("127.0.0.1"), "h2");
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        const SETTINGS: &[u8] = &[0, 0, 6, 4, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 100];
        const OK: &[u8] = &[0, 0, 1, 1, 5, 0, 0, 0, 1, 0x88];
        let mut open = Vec::new();
        for answer in [refusal, OK] {
            let mut stream = tls.accept(listener.accept().await.unwrap().0).await.unwrap();
            stream.write_all(SETTINGS).await.unwrap();
            stream.read_exact(&mut [0; 24]).await.unwrap();
            let mut head = [0; 9];
            while head[3] != 1 {
                stream.read_exact(&mut head).await.unwrap();
                stream
                    .read_exact(&mut vec![0; usize::from(head[1]) << 8 | usize::from(head[2])])
                    .await
                    .unwrap();
            }
            stream.write_all(answer).await.unwrap();
            open.push(stream);
        }
        std::future::pending::<()>().await;
    });
    address
}

async fn post(connection: &Connection) -> Result<Response<ResponseBody>, SendError> {
    connection.send(Request::post("/").body(Bytes::new()).unwrap()).await
}

#[tokio::test]
async fn a_write_is_sent_again_only_if_the_server_says_that_it_did_not_process_it() {
    const GO_AWAY_BEFORE_IT: &[u8] = &[0, 0, 8, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    const REFUSED_STREAM: &[u8] = &[0, 0, 4, 3, 0, 0, 0, 0, 1, 0, 0, 0, 7];
    const INTERNAL_ERROR: &[u8] = &[0, 0, 4, 3, 0, 0, 0, 0, 1, 0, 0, 0, 2];
    for refusal in [GO_AWAY_BEFORE_IT, REFUSED_STREAM] {
        assert_eq!(post(&connect_to(refusing_server(refusal).await)).await.unwrap().status(), 200);
    }
    assert!(post(&connect_to(refusing_server(INTERNAL_ERROR).await)).await.unwrap_err().maybe_sent);
}

#[tokio::test]
async fn a_write_outlasts_a_pause_that_fails_a_watch() {
    let server = Server::start("h2").await;
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let target = server.address;
    let connection = connect_to(listener.local_addr().unwrap());
    let (pause, paused) = oneshot::channel::<()>();
    let (resume, resumed) = oneshot::channel::<()>();
    tokio::spawn(async move {
        let mut near = listener.accept().await.unwrap().0;
        let mut far = TcpStream::connect(target).await.unwrap();
        tokio::select! { _ = copy_bidirectional(&mut near, &mut far) => {}, _ = paused => {} }
        _ = resumed.await;
        _ = copy_bidirectional(&mut near, &mut far).await;
    });

    let watch = get(&connection, "/watch").await.unwrap();
    drop(pause);
    tokio::time::pause();
    let (written, ()) = tokio::join!(post(&connection), async {
        watch.into_body().collect().await.unwrap_err();
        tokio::time::sleep(Duration::from_secs(15)).await;
        tokio::time::resume();
        drop(resume);
    });
    assert_eq!(written.unwrap().status(), 200);
}
